"""COCO 2014 and 2017: trained on the photos of train, and tested on those of val."""

from functools import partial

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.importing.imported import Imported, labeled_dataset
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.readers.coco import read_coco
from rmsl_cli.importing.tags.tags import Tags

N_CLASSES = 80
# The official numbers of photos in train and val, by what becomes of those that show no object.
SIZES = {
    2014: {"keep": (82_783, 40_504), "drop": (82_081, 40_137)},
    2017: {"keep": (118_287, 5_000), "drop": (117_266, 4_952)},
}


def _import(year: int, sources: Sources, empty_photos: str = "drop") -> Imported:
    """A photo has each category of which it shows an instance or a crowd."""
    train, val = (_read_part(sources, year, part) for part in ("train", "val"))
    if both := sorted(set(train.images) & set(val.images)):
        raise InputError(f"{train.source} and {val.source} both list {both[0]}. Get them again.")
    classes = sorted({*train.classes, *val.classes})
    names = np.array(train.images + val.images)
    is_test = np.arange(len(names)) >= len(train.images)
    labels = np.zeros((len(names), len(classes)), bool)
    for rows, tags in ((~is_test, train), (is_test, val)):
        labels[np.ix_(rows, np.searchsorted(classes, tags.classes))] = tags.labels
    kept = labels.any(axis=1) | (empty_photos == "keep")
    ids = names[kept].tolist()
    imported = Imported(labeled_dataset(sources, labels[kept], classes, is_test[kept], ids))
    imported.notes.append(f"trained on train{year} and tested on val{year}")
    if not kept.all():
        imported.notes.append(
            f"{np.count_nonzero(~kept):,} photos show no object, and are left out (--empty-photos)"
        )
    n_train, n_test = SIZES[year][empty_photos]
    imported.dataset.official = (f"COCO {year} (train and val)", n_train + n_test)
    imported.compare_with(f"COCO {year}", train=n_train, test=n_test, classes=N_CLASSES)
    photos = [sources.find(name) for name in ids]
    for part, rows in (("train", ~is_test[kept]), ("val", is_test[kept])):
        if any(photos) and not any(photos[row] for row in np.flatnonzero(rows)):
            raise InputError(f"{sources} holds no photo of {part}. Add {part}{year}.zip.")
    imported.attach(photos)
    return imported


def _read_part(sources: Sources, year: int, part: str) -> Tags:
    file = sources.find(f"instances_{part}{year}.json")
    if file is None:
        raise InputError(
            f"{sources} holds no instances_{part}{year}.json. "
            f"Add annotations_trainval{year}.zip, zipped or unpacked."
        )
    tags = read_coco(file.read_bytes(), str(file), TableOptions(encoding=sources.encoding))
    if not tags.classes:
        raise InputError(f"{file} holds no annotation. Download it again.")
    return tags


import_coco2014 = partial(_import, 2014)
import_coco2017 = partial(_import, 2017)
