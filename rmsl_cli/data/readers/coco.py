"""COCO's annotation files as tags: a photo has each category of which it shows an instance."""

import json
from dataclasses import replace
from typing import Any

from rmsl_cli.data.table import TableOptions
from rmsl_cli.data.tags import Tags
from rmsl_cli.data.text import text_of, tidy
from rmsl_cli.errors import InputError, warn
from rmsl_cli.limits import NESTING, check_memory

# Parsed JSON takes this many times its size in memory.
_JSON_COPIES = 12


def read_coco(data: bytes, source: str, options: TableOptions) -> Tags:
    """One row for each of the file's images."""
    text = text_of(data, source, options.encoding)
    tags = Tags.from_lists(source, categories_by_photo(text, source, options))
    return replace(tags, images=[name.replace("\\", "/") for name in tags.images])


def categories_by_photo(text: str, source: str, options: TableOptions) -> dict[str, list[str]]:
    """For each of the file's images, the category of each of its annotations."""
    check_memory(_JSON_COPIES * len(text), source)
    try:
        content = json.loads(text)
    except RecursionError:
        raise NESTING.error(source) from None
    except ValueError as error:
        raise InputError(f"{source} is not one whole JSON document: {error}. Correct it.") from None
    try:
        return _categories_by_photo(content, source, options)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{source} is JSON, but not COCO's images, categories and annotations ({error!r}). "
            "Export it as COCO or as CSV."
        ) from None


def _categories_by_photo(content: Any, source: str, options: TableOptions) -> dict[str, list[str]]:
    photos = {image["id"]: str(image["file_name"]) for image in content["images"]}
    names = {each["id"]: _as_tag(each["name"]) for each in content["categories"]}
    if len(photos) < len(content["images"]) or len(names) < len(content["categories"]):
        raise InputError(f"{source}: two images, or two categories, share an id. Correct one.")
    tags: dict[str, list[str]] = {name: [] for name in photos.values()}
    for number, annotation in enumerate(content["annotations"], 1):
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
            tags[photos[photo]].append(names[category])
    if unused := set(names.values()).difference(*tags.values()):
        warn(f"{source}: {len(unused):,} categories have no annotation, and are not used.")
    return tags


def _as_tag(name: object) -> str:
    """A name with single blanks between its words. HDF5 could not store a NUL."""
    return " ".join(tidy(str(name)).replace("\0", " ").split())
