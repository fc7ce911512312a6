"""CVAT's XML for images as tags: a photo has the label of each of its shapes and tags."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from rmsl_cli.errors import InputError
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.given_split import split_of_parts
from rmsl_cli.importing.tags.part_names import part_mentioned
from rmsl_cli.importing.tags.readers.objects import MarkedObject, as_tag, is_set, tags_of_objects
from rmsl_cli.importing.tags.readers.safe_xml import parse_xml
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.text import text_of, tidy


def read_cvat(data: bytes, source: str, options: TableOptions) -> Tags:
    """One row for each of the file's images. Their subsets give the split."""
    root = parse_xml(text_of(data, source, options.encoding), source)
    images = _images(root, source)
    subsets = [tidy(image.get("subset", "")) for image in images]
    names = _photo_names(images, subsets, source)
    objects = {
        name: _objects(image, f"{source}: the image {name}", options)
        for name, image in zip(names, images, strict=True)
    }
    tags = tags_of_objects(source, objects, options)
    parts = list(map(part_mentioned, subsets))
    return replace(tags, split=split_of_parts(parts, tags.labeled, source))


def _images(root: Element, source: str) -> list[Element]:
    if root.tag == "annotation":
        raise InputError(
            f"{source} is a VOC file, which labels one photo. Give the folder of all such files: "
            f"--tags {Path(source).parent}"
        )
    if root.tag == "annotations" and root.find("track") is not None:
        raise InputError(
            f"{source} holds the tracks of a video, and names no photos. In CVAT, export it as "
            "'CVAT for images'."
        )
    images = root.findall("image")
    if root.tag != "annotations" or not images:
        raise InputError(
            f"{source} is XML that starts with <{root.tag}>, but not CVAT's <annotations> with an "
            "<image> for each photo. Export the labels as 'CVAT for images', Pascal VOC or COCO."
        )
    return images


def _photo_names(images: list[Element], subsets: list[str], source: str) -> list[str]:
    """A project's export has a folder for each subset, which tells namesakes apart."""
    given = [tidy(image.get("name", "")).replace("\\", "/") for image in images]
    if "" in given:
        raise InputError(f"{source}: <image> number {given.index('') + 1} has no name. Add it.")
    counts = Counter(given)
    names = [
        f"{subset}/{name}" if subset and counts[name] > 1 else name
        for name, subset in zip(given, subsets, strict=True)
    ]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{source} has {count} images named {name}. Keep one <image> for it.")
    return names


def _objects(image: Element, where: str, options: TableOptions) -> list[MarkedObject]:
    objects = []
    for shape in image:
        name = as_tag(shape.get("label", ""))
        if not name:
            raise InputError(f"{where} has a <{shape.tag}> with no label. Give it one.")
        own = {each.get("name", "").lower(): each.text for each in shape.findall("attribute")}
        marks = own | shape.attrib
        # A track goes on in the frames that its object has left, and is marked as outside there.
        if not is_set(marks.get("outside")) and _is_sure(marks.get("score"), where, options):
            objects.append(MarkedObject(name, is_set(marks.get("difficult"))))
    return objects


def _is_sure(score: str | None, where: str, options: TableOptions) -> bool:
    try:
        value = float(score or "")
    except ValueError:
        # Attributes are the user's own, so one that is named score may hold a word.
        return True
    return options.is_sure_enough(value, where)
