"""A folder of label files: YOLO's or VOC's for each photo, or COCO's or CVAT's for each part."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

from rmsl_cli.data.matching import FILE_SUFFIX
from rmsl_cli.errors import InputError
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.given_split import split_of_parts
from rmsl_cli.importing.tags.part_names import Evidence, FolderTree, part_mentioned
from rmsl_cli.importing.tags.readers.objects import MarkedObject, tags_of_objects
from rmsl_cli.importing.tags.readers.safe_xml import parse_xml
from rmsl_cli.importing.tags.readers.several_files import read_several
from rmsl_cli.importing.tags.readers.split_lists import ListedRows
from rmsl_cli.importing.tags.readers.voc import voc_objects, with_voc_split
from rmsl_cli.importing.tags.readers.yolo import class_names, yolo_objects
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.text import listing

_OTHER_TEXT_FILE = re.compile(r"(classes|train|val|valid|test|readme.*|licen[cs]e.*)\.txt", re.I)


def read_label_files(folder: Path, options: TableOptions, blank_unlabeled: bool = False) -> Tags:
    """The tags in a folder's XML files, or else its YOLO files, or else its JSON, at any depth.

    A file without objects says that its photo shows none, so `blank_unlabeled` changes nothing
    for the files of one photo.
    """
    with Sources([folder], encoding=options.encoding) as sources:
        found = sources.files
        if files := [file for file in found if file.suffix == ".xml"]:
            if parse_xml(files[0].text(), str(files[0])).tag == "annotations":
                tags = read_several(str(folder), files, options, blank_unlabeled)
            else:
                tags = _read_voc(folder, files, found, options)
        elif files := list(filter(_is_yolo_file, found)):
            tags = _read_yolo(folder, files, found, options)
        elif files := _coco_files(found):
            tags = read_several(str(folder), files, options, blank_unlabeled)
        else:
            raise InputError(
                f"{folder} holds no label file of YOLO (.txt), VOC or CVAT (.xml) or COCO (.json). "
                "Name their folder or a tags file; for a folder for each class, see --tags-from."
            )
    labeling = set(files)
    others = (file.name for file in found if file not in labeling)
    if unread := [name for name in others if not FILE_SUFFIX.search(name)]:
        tags = tags.with_note(f"not read as labels: {listing(unread, 5)}")
    return tags


def _coco_files(found: list[SourceFile]) -> list[SourceFile]:
    """COCO's own download also has captions and keypoints for the photos of its instances."""
    files = [file for file in found if file.suffix == ".json"]
    return [file for file in files if file.basename.startswith("instances_")] or files


def _read_voc(
    folder: Path, files: list[SourceFile], found: list[SourceFile], options: TableOptions
) -> Tags:
    objects = [voc_objects(parse_xml(file.text(), str(file)), file) for file in files]
    tags = _tags_of_photos(folder, files, objects, options).with_note(f"{len(files):,} VOC files")
    return _split_by_folders(with_voc_split(tags, files, found))


def _read_yolo(
    folder: Path, files: list[SourceFile], found: list[SourceFile], options: TableOptions
) -> Tags:
    names, origin = class_names(folder, options)
    tags = _tags_of_photos(folder, files, yolo_objects(files, names, origin, options), options)
    tags = _split_by_folders(
        tags.with_note(f"{len(files):,} YOLO files, with class names from {origin}")
    )
    if tags.split is not None:
        return tags
    # Darknet keeps its lists beside the folder of photos and labels.
    beside = sorted(path for path in folder.resolve().parent.glob("[!.]*.txt") if path.is_file())
    nearby = (SourceFile.at(path, options.encoding) for path in beside)
    lists = ListedRows(tags)
    part_lists = list(filter(_is_part_list, found)) or filter(_is_part_list, nearby)
    lists.add(part_lists, range(len(files)))
    return lists.applied()


def _is_yolo_file(file: SourceFile) -> bool:
    if file.suffix != ".txt" or _OTHER_TEXT_FILE.fullmatch(file.basename):
        return False
    return not _is_part_list(file)


def _is_part_list(file: SourceFile) -> bool:
    """Whether it lists a part's photos, as val2017.txt does. test1.txt may label a photo."""
    if file.suffix != ".txt" or not part_mentioned(file.basename):
        return False
    lines = file.lines()
    return bool(lines) and all(FILE_SUFFIX.search(line) for _, line in lines)


def _tags_of_photos(
    folder: Path, files: list[SourceFile], objects: list[list[MarkedObject]], options: TableOptions
) -> Tags:
    by_photo = dict(zip(map(_photo_of, files), objects, strict=True))
    if len(by_photo) < len(files):
        raise InputError(f"{folder} holds two label files for one photo. Name one folder of them.")
    return tags_of_objects(str(folder), by_photo, options)


def _photo_of(file: SourceFile) -> str:
    """The photo's path without a suffix. YOLO keeps labels/ beside images/."""
    path = PurePosixPath(file.name)
    folders = ["images" if folder == "labels" else folder for folder in path.parent.parts]
    return "/".join([*folders, path.stem])


def _split_by_folders(tags: Tags) -> Tags:
    """The tags with the split that their files' folders give, unless they have one."""
    if tags.split is not None:
        return tags
    parts = FolderTree(tags.images).parts(Evidence.WORD)
    return replace(tags, split=split_of_parts(parts, tags.labeled, tags.source))
