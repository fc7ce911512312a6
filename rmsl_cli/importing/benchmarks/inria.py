"""INRIA's features for Corel5k, IAPR TC-12 and ESP Game (Guillaumin et al., ICCV 2009)."""

from dataclasses import replace

import numpy as np

from rmsl_cli.data.matching import match_photos
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.assembly import assemble
from rmsl_cli.importing.arrays.plans.label_coding import reorder
from rmsl_cli.importing.arrays.readers.array_files import read_files
from rmsl_cli.importing.arrays.readers.binary import VECTOR_TYPES
from rmsl_cli.importing.arrays.readers.table_variables import read_names
from rmsl_cli.importing.arrays.variables import Matrix, ReadOptions, Variable
from rmsl_cli.importing.imported import Imported, warn_of_untagged
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.tags.reading import parse_tags
from rmsl_cli.utils.text import listing

OFFICIAL = {
    "corel5k": {"train": 4_500, "test": 499, "classes": 260},
    "iaprtc12": {"train": 17_665, "test": 1_962, "classes": 291},
    "espgame": {"train": 18_689, "test": 2_081, "classes": 268},
}
_TITLES = {"corel5k": "Corel5k", "iaprtc12": "IAPR TC-12", "espgame": "ESP Game"}


def _labels_from_tags(sources: Sources, name: str, part: str) -> Variable:
    """Copies that lack an annot file often carry the same labels as tags.csv."""
    needed = ("tags.csv", f"{name}_{part}_list.txt", f"{name}_dictionary.txt")
    tags_file, image_list, dictionary = map(sources.find, needed)
    if tags_file is None or image_list is None or dictionary is None:
        raise InputError(
            f"{sources} holds no {name}_{part}_annot.hvecs, which has the labels. "
            "Add it, or import one part alone with --part."
        )
    tags, images = parse_tags(tags_file.text(), str(tags_file)), read_names(image_list)
    rows = match_photos(images, tags.images, str(image_list))
    if absent := [image for image, row in zip(images, rows, strict=True) if row is None]:
        raise InputError(f"{tags_file} has no line for {listing(absent)} of {image_list}.")
    labels = reorder(tags.labels[np.array(rows)], tags.classes, read_names(dictionary), tags.source)
    file = replace(tags_file, name=f"{name}_{part}_annot.csv")
    return Variable(file, (part,), Matrix(labels), upright=True)


def import_inria(sources: Sources, options: ReadOptions | None = None) -> Imported:
    """One set's features, labels, lists and dictionary."""
    options = options or ReadOptions()
    suffixes = "|".join(suffix.lstrip(".") for suffix in (*VECTOR_TYPES, ".mat"))
    found = sources.matching(
        rf"(?P<set>[^/]+)_(?P<part>train|test)_(\w+\.(?:{suffixes})|(?:annot|list)\.txt)"
    )
    names = sorted({match["set"] for match, _ in found})
    if len(names) != 1:
        held = f"the sets {listing(names)}" if names else "no file like corel5k_train_annot.hvecs"
        raise InputError(f"{sources} holds {held}. Name the archive or folder of one set.")
    (name,) = names
    parts = [options.part] if options.part else ["train", "test"]
    wanted = dict.fromkeys(file.basename for match, file in found if match["part"].lower() in parts)
    files = list(filter(None, map(sources.find, [*wanted, f"{name}_dictionary.txt"])))
    variables = read_files(files, sources, options)
    for part in parts:
        starts = tuple(f"{name}_{part}_{word}.".lower() for word in ("annot", "label"))
        if not any(file.basename.lower().startswith(starts) for file in files):
            variables.append(_labels_from_tags(sources, name, part))
    imported = assemble(variables, options, str(sources))
    warn_of_untagged(imported.dataset)
    if counts := OFFICIAL.get(name.lower()):
        title = f"INRIA's {_TITLES[name.lower()]}"
        imported.dataset.official = (title, counts["train"] + counts["test"])
        if options.part is None:
            imported.compare_with(title, **counts)
    return imported
