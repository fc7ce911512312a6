"""From the objects that are marked in photos to the photos' tags."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.tag_labels import with_difficult
from rmsl_cli.importing.tags.tag_vocabulary import label_matrix, vocabulary
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.text import tidy


class MarkedObject(NamedTuple):
    """An object's class, and whether its annotator found it too hard to recognise."""

    name: str
    is_difficult: bool = False


def tags_of_objects(
    source: str, objects: Mapping[str, Sequence[MarkedObject]], options: TableOptions
) -> Tags:
    """A photo has the class of each of its objects. `--difficult` decides on the difficult ones."""
    counts = Counter(each.name for own in objects.values() for each in own)
    classes, column_of = vocabulary(counts, source)
    plain = [[each.name for each in own if not each.is_difficult] for own in objects.values()]
    difficult = [[each.name for each in own if each.is_difficult] for own in objects.values()]
    labels, known, reading = label_matrix(plain, column_of, source), None, ""
    if any(difficult):
        marked = label_matrix(difficult, column_of, source)
        labels, known, reading = with_difficult(labels, marked, options.use_difficult(), source)
    images = list(objects)
    lines, labeled = [0] * len(images), np.ones(len(images), bool)
    return Tags(source, images, lines, classes, labels, labeled, None, known, reading)


def as_tag(name: object) -> str:
    """A name with single blanks between its words. HDF5 could not store a NUL."""
    return " ".join(tidy(str(name)).replace("\0", " ").split())


def is_set(flag: object) -> bool:
    """Whether a mark such as `difficult` says yes. Programs write 1 or true."""
    return str(flag).strip().lower() in ("1", "1.0", "true", "yes")
