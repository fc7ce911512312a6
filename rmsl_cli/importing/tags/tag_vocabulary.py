"""From tags as people spell them to a sorted list of classes, and a matrix of labels."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from rmsl_cli.errors import InputError, warn
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.limits import check_labels
from rmsl_cli.utils.text import check_legible, listing, natural_key


def tag_key(tag: str) -> str:
    """What two spellings of one tag have in common: letter case and a final full stop are gone."""
    folded = unicodedata.normalize("NFKC", tag).casefold()
    return folded.removesuffix(".") or folded


def unescaped(cell: str) -> str:
    """A name without the apostrophe that kept a spreadsheet from taking it for a formula."""
    return re.sub(r"^'(?='*[=+@-])", "", cell) if cell.startswith("'") else cell


def encode_tags(tag_lists: Sequence[Sequence[str]], source: str) -> tuple[list[str], Array]:
    """The sorted vocabulary and a 0/1 matrix; case and a final full stop make no new tag."""
    classes, column_of = vocabulary(Counter(tag for tags in tag_lists for tag in tags), source)
    return classes, label_matrix(tag_lists, column_of, source)


def vocabulary(counts: Counter[str], source: str) -> tuple[list[str], dict[str, int]]:
    """The sorted classes, and each spelling's place among them."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for tag, count in counts.items():
        spellings[tag_key(tag)][tag] = count
    if not spellings:
        raise InputError(f"{source} holds no tags. Write some beside each photo's name.")
    check_legible(counts, source)
    if merged := ["/".join(forms) for forms in spellings.values() if len(forms) > 1]:
        warn(
            f"{source}: tags that differ only in letter case or a final full stop are merged: "
            f"{listing(merged)}."
        )
    keys = sorted(spellings, key=lambda key: (natural_key(key), key))
    classes = [_usual_spelling(key, spellings[key]) for key in keys]
    column_of = {form: place for place, key in enumerate(keys) for form in spellings[key]}
    return classes, column_of


def _usual_spelling(key: str, counts: Counter[str]) -> str:
    """The commonest. A tie goes to the plain one, so that the order of the rows does not matter."""
    return min(counts, key=lambda form: (-counts[form], form != key, form))


def label_matrix(
    tag_lists: Sequence[Sequence[str]], column_of: dict[str, int], source: str
) -> Array:
    """A row for each list of tags, true in the columns of its tags."""
    n_classes = max(column_of.values()) + 1
    check_labels(len(tag_lists), n_classes, source)
    labels = np.zeros((len(tag_lists), n_classes), bool)
    rows = np.repeat(np.arange(len(tag_lists)), [len(tags) for tags in tag_lists])
    labels[rows, [column_of[tag] for tags in tag_lists for tag in tags]] = True
    return labels
