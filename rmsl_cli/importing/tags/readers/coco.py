"""COCO's annotation files as tags: a photo has each category of which it shows an instance."""

import json
from typing import Any

from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.readers.objects import MarkedObject, as_tag, is_set, tags_of_objects
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.limits import NESTING, check_memory
from rmsl_cli.utils.text import text_of

# Parsed JSON takes this many times its size in memory.
_JSON_COPIES = 12


def read_coco(data: bytes, source: str, options: TableOptions) -> Tags:
    """One row for each of the file's images. With no annotation at all, they are unlabelled."""
    content = _parsed(text_of(data, source, options.encoding), source)
    try:
        objects = _objects_by_photo(content, source, options)
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{source} is JSON, but not COCO's images, categories and annotations ({error!r}). "
            "Export it as COCO or as CSV, or move it away if it holds no labels."
        ) from None
    if not content.get("annotations"):
        return Tags.unlabeled(source, list(objects))
    return tags_of_objects(source, objects, options)


def _parsed(text: str, source: str) -> Any:
    check_memory(_JSON_COPIES * len(text), source)
    try:
        return json.loads(text)
    except RecursionError:
        raise NESTING.error(source) from None
    except ValueError as error:
        raise InputError(f"{source} is not one whole JSON document: {error}. Correct it.") from None


def _objects_by_photo(
    content: Any, source: str, options: TableOptions
) -> dict[str, list[MarkedObject]]:
    photos = {each["id"]: str(each["file_name"]).replace("\\", "/") for each in content["images"]}
    names = {each["id"]: as_tag(each["name"]) for each in content["categories"]}
    if len(photos) < len(content["images"]) or len(names) < len(content["categories"]):
        raise InputError(f"{source}: two images, or two categories, share an id. Correct one.")
    objects: dict[str, list[MarkedObject]] = {name: [] for name in photos.values()}
    for number, annotation in enumerate(content.get("annotations", ()), 1):
        where = f"{source}: annotation {number}"
        photo, category = annotation["image_id"], annotation["category_id"]
        if photo not in photos or category not in names:
            raise InputError(
                f"{where} names image {photo} and category {category}, and one of them is "
                "not listed. Correct it."
            )
        score = annotation.get("score")
        is_sure = score is None or options.is_sure_enough(float(score), where)
        if is_sure and names[category]:
            objects[photos[photo]].append(MarkedObject(names[category], _is_difficult(annotation)))
    used = {each.name for own in objects.values() for each in own}
    if used and (unused := set(names.values()) - used):
        warn(f"{source}: {len(unused):,} categories have no annotation, and are not used there.")
    return objects


def _is_difficult(annotation: dict[str, Any]) -> bool:
    """Files that were converted from VOC keep its mark, and CVAT does so among the attributes."""
    attributes = annotation.get("attributes")
    marks = attributes if isinstance(attributes, dict) else {}
    return is_set(annotation.get("difficult", marks.get("difficult")))
