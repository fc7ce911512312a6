"""PASCAL VOC 2007 and 2012: the photos, and each class's lists in ImageSets/Main."""

import re

import numpy as np

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.masks import Masks
from rmsl_cli.errors import InputError
from rmsl_cli.importing.imported import Imported
from rmsl_cli.importing.source_files import Sources, only_one
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tags.readers.voc import marks_in
from rmsl_cli.importing.tags.tag_labels import with_difficult
from rmsl_cli.utils.arrays import Array

CLASSES = [
    *("aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow"),
    *("diningtable", "dog", "horse", "motorbike", "person", "pottedplant", "sheep", "sofa"),
    *("train", "tvmonitor"),
]
# A network that reads names, and a table's reader, need the words apart.
READABLE = {"diningtable": "dining table", "pottedplant": "potted plant", "tvmonitor": "TV monitor"}
SIZES = {
    2007: {"train": 2_501, "val": 2_510, "trainval": 5_011, "test": 4_952},
    2012: {"train": 5_717, "val": 5_823},
}
_PHOTO_NAME = {2007: r"\d{6}", 2012: r"\d{4}_\d{6}"}
_TRAINED_FOR = {"test": "trainval", "val": "train"}


def import_voc2007(sources: Sources, test_on: str = "test", difficult: str = "unknown") -> Imported:
    """Trained on trainval and tested on test, or else trained on train and tested on val."""
    return _import(sources, 2007, test_on, difficult)


def import_voc2012(sources: Sources, difficult: str = "unknown") -> Imported:
    """Trained on train and tested on val, since the test labels were never published."""
    return _import(sources, 2012, "val", difficult)


def _import(sources: Sources, year: int, tested: str, difficult: str) -> Imported:
    trained = _TRAINED_FOR[tested]
    train_names, train_marks = _read_part(sources, year, trained)
    test_names, test_marks = _read_part(sources, year, tested)
    if both := sorted(set(train_names) & set(test_names)):
        raise InputError(
            f"{sources}: the lists of {trained} and of {tested} both name {both[0]}. "
            "Download them again."
        )
    names, marks = train_names + test_names, np.vstack([train_marks, test_marks])
    labels, known, note = with_difficult(marks == 1, marks == 0, difficult, f"VOC {year}")
    dataset = Dataset(
        str(sources),
        views={},
        labels=labels,
        classes=[READABLE.get(name, name) for name in CLASSES],
        labeled=np.ones(len(names), bool),
        split=np.arange(len(names)) >= len(train_names),
        ids=[f"{name}.jpg" for name in names],
        masks=Masks.of({}, known),
    )
    sizes = {"train": SIZES[year][trained], "test": SIZES[year][tested]}
    dataset.official = (f"VOC {year} ({trained} and {tested})", sum(sizes.values()))
    imported = Imported(dataset, notes=[f"trained on {trained} and tested on {tested}", note])
    imported.compare_with(f"VOC {year}", **sizes, classes=len(CLASSES))
    photos = [sources.find(f"{name}.jpg") for name in names]
    if any(photos) and not any(photos[len(train_names) :]):
        raise InputError(f"{sources} holds no photo of {tested}. {_how_to_get(year, tested)}")
    imported.attach(photos)
    return imported


def _how_to_get(year: int, part: str) -> str:
    if part == "test":
        return "Add VOCtest_06-Nov-2007.tar, or give --test-on val to train on train alone."
    return f"Add VOC {year}'s archive VOCtrainval, packed or unpacked."


def _read_part(sources: Sources, year: int, part: str) -> tuple[list[str], Array]:
    """The photos' names, and their marks as photos x classes: 1, -1, or 0 for difficult."""
    files = [_class_list(sources, year, name, part) for name in CLASSES]
    marks = [marks_in(file) for file in files]
    names = list(marks[0])
    for name in names:
        if not re.fullmatch(_PHOTO_NAME[year], name):
            raise InputError(
                f"{files[0]} lists {name}, which is no photo of VOC {year}. Import the right "
                "year, or use rmsl-data extract for data of your own in VOC's layout."
            )
    for file, own in zip(files, marks, strict=True):
        if different := sorted(own.keys() ^ set(names)):
            raise InputError(
                f"only one of {files[0]} and {file} lists {different[0]}. Download them again."
            )
    return names, np.array([[int(own[name]) for name in names] for own in marks]).T


def _class_list(sources: Sources, year: int, name: str, part: str) -> SourceFile:
    # One VOCdevkit often holds both years, whose lists have the same names.
    of_other_year = re.compile(rf"(?:^|/)VOC(?!{year})\d{{4}}/", re.IGNORECASE)
    found = [file for _, file in sources.matching(rf"{name}_{part}\.txt")]
    if copies := [file for file in found if not of_other_year.search(file.name)]:
        return only_one(copies)
    raise InputError(
        f"{sources} holds no ImageSets/Main/{name}_{part}.txt of VOC {year}. "
        f"{_how_to_get(year, part)}"
    )
