"""From class ids, class words or a matrix in any coding to 0/1 labels and class names."""

import re

import numpy as np

from rmsl_cli.data.file_format import check_finite, decode_labels
from rmsl_cli.errors import InputError
from rmsl_cli.importing.tables.numbers import MISSING, looks_numeric
from rmsl_cli.importing.tables.roles.role_words import NAME_LIST_HEADING
from rmsl_cli.importing.tags.tag_vocabulary import encode_tags
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.limits import check_labels
from rmsl_cli.utils.text import listing

# "none" may well be the name of a class.
_NO_CLASS = MISSING - {"none"}
_TRUTH = {"true": "1", "false": "0"}
_CODING = (
    "Say which value marks an unknown label: --unknown-label -1, --unknown-label 0, "
    "or --unknown-label none."
)


def with_unknowns(
    values: Array, where: str, unknown: str | None, fix: str = "Use 1 and 0."
) -> tuple[Array, Array]:
    """Labels from one column per class, and which of them are known. NaN is always unknown."""
    if values.dtype == bool and unknown != "0":
        return values, np.broadcast_to(True, values.shape)
    known: Array = ~np.isnan(values) if values.dtype.kind == "f" else np.ones(values.shape, bool)
    if unknown not in (None, "none"):
        known &= values != int(unknown)
    # Once the user has said what marks an unknown label, any other -1 means "no".
    kept = known if unknown is None else known & (values != -1)
    values = np.where(kept, values, 0)
    if values.min() == -1 and values.max() <= 1:
        fix = _CODING
    labels, labeled = decode_labels(values, np.asarray(known.any(axis=1)), where, fix, known)
    known[~labeled] = False
    return labels, known


def from_ids(
    ids: Array, where: str, unknown: str | None, names: list[str] | None
) -> tuple[Array, Array, list[str]]:
    """Labels, labelled rows and class names from one class number or word per image."""
    if ids.dtype.kind != "U":
        return _from_numbers(ids, np.ones(len(ids), bool), where, unknown, names)
    words = ids.tolist()
    labeled = np.array([word.lower() not in _NO_CLASS for word in words])
    if labeled.any() and all(map(looks_numeric, ids[labeled].tolist())):
        numbers = [_TRUTH.get(word.lower(), word.replace(",", ".")) for word in words]
        return _from_numbers(np.where(labeled, numbers, "0"), labeled, where, unknown, names)
    lists = [[word] if is_labeled else [] for word, is_labeled in zip(words, labeled, strict=True)]
    classes, labels = encode_tags(lists, where)
    return reorder(labels, classes, names, where), labeled, names or classes


def _from_numbers(
    ids: Array, labeled: Array, where: str, unknown: str | None, names: list[str] | None
) -> tuple[Array, Array, list[str]]:
    try:
        ids = ids.astype(np.float64)
    except ValueError as error:
        raise InputError(f"{where} holds something that is no class number ({error}).") from error
    labeled &= ~np.isnan(ids)
    ids = np.where(labeled, ids, 0)
    check_finite(ids[:, None], where)
    fractions = np.flatnonzero(ids % 1)
    if len(fractions):
        raise InputError(
            f"{where}, row {fractions[0] + 1} is {ids[fractions[0]]:g}, which is no class number. "
            "Name the labels with --labels."
        )
    present = set(ids[labeled].tolist())
    if unknown is None and -1 in present and present != {-1, 1}:
        raise InputError(f"{where}: is -1 a class, or does it mark an unknown label? {_CODING}")
    if unknown not in (None, "none"):
        labeled &= ids != int(unknown)
    numbers = np.unique(ids[labeled]).astype(np.int64)
    if names is not None and len(names) != len(numbers):
        numbers = _numbers_for(names, numbers, where)
    check_labels(len(ids), len(numbers), where)
    labels = (ids[:, None] == numbers) & labeled[:, None]
    return labels, labeled, names or list(map(str, numbers))


def _numbers_for(names: list[str], numbers: Array, where: str) -> Array:
    """The class numbers that a list of names stands for, when some class has no image."""
    fitting = [start for start in (0, 1) if set(numbers) <= set(range(start, start + len(names)))]
    # With a heading taken for a name, every class would get that of the one before.
    has_heading = all(map(NAME_LIST_HEADING.fullmatch, re.split(r"[,;\t ]+", names[0])))
    if len(fitting) != 1 or has_heading:
        raise InputError(
            f"{where} holds the {len(numbers)} class numbers {listing(numbers.tolist())}, but "
            f"there are {len(names)} class names: {listing(names, 4)}. "
            "Give one name for each, and no heading, with --classes."
        )
    return np.arange(len(names)) + fitting[0]


def reorder(labels: Array, classes: list[str], names: list[str] | None, where: str) -> Array:
    """Labels with named columns, rearranged into the columns `names`."""
    if names is None or names == classes:
        return labels
    column = {name.casefold(): place for place, name in enumerate(names)}
    if absent := [name for name in classes if name.casefold() not in column]:
        raise InputError(f"{where} has classes that the class list lacks: {listing(absent)}.")
    result = np.zeros((len(labels), len(names)), bool)
    result[:, [column[name.casefold()] for name in classes]] = labels
    return result
