"""The tags of photos, from any source, and their way onto a dataset's rows."""

import re
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.describe import counted_classes
from rmsl_cli.data.file_format import decode_labels
from rmsl_cli.data.formats import read_table_file
from rmsl_cli.data.masks import Masks
from rmsl_cli.data.matching import FILE_SUFFIX, PHOTO_SUFFIX, match_photos
from rmsl_cli.data.numbers import flag_of
from rmsl_cli.data.readers.delimited import text_table
from rmsl_cli.data.roles import Roles, decide_roles
from rmsl_cli.data.table import Table, TableOptions
from rmsl_cli.data.tag_table import BLANK, TagTable, split_cells, tag_table
from rmsl_cli.data.text import check_legible, listing, natural_key, read_whole
from rmsl_cli.errors import DataWarning, InputError, warn
from rmsl_cli.limits import check_labels

_SPLITS = {"train": 0, "training": 0, "0": 0, "test": 1, "testing": 1, "1": 1}
_VALIDATION = {"val", "valid", "validation", "dev"}
PARTS = {"train", "training", "val", "valid", "validation", "test", "testing"}


@dataclass(frozen=True)
class Tags:
    """A tags file, with one row for each photo that it names, in the file's order."""

    source: str
    images: list[str]
    lines: list[int]
    classes: list[str]
    labels: Array
    labeled: Array
    split: Array | None
    known: Array | None = None
    """False where the file does not say whether a photo has a tag."""
    reading: str = ""
    """How the source was understood, to be shown to the user."""

    @classmethod
    def from_lists(
        cls, source: str, lists: Mapping[str, Sequence[str]], blank_unlabeled: bool = False
    ) -> "Tags":
        """From each photo's tags, for a source that has no lines."""
        classes, labels = encode_tags(list(lists.values()), source)
        labeled = np.logical_or(labels.any(axis=1), not blank_unlabeled)
        return cls(source, list(lists), [0] * len(lists), classes, labels, labeled, None)

    @classmethod
    def empty(cls, source: str) -> "Tags":
        """No photo and no tag."""
        return cls(source, [], [], [], np.zeros((0, 0), bool), np.zeros(0, bool), None)

    def with_classes(self, names: Sequence[str]) -> "Tags":
        """These tags and further ones, which nobody has judged."""
        by_key: dict[str, str] = {}
        for name in names:
            by_key.setdefault(_key(name), name)
        old = set(map(_key, self.classes))
        if not (new := [name for key, name in by_key.items() if key not in old]):
            return self
        known = np.ones(self.labels.shape, bool) if self.known is None else self.known
        labels, known = (np.pad(part, ((0, 0), (0, len(new)))) for part in (self.labels, known))
        return replace(self, classes=self.classes + new, labels=labels, known=known)

    def __str__(self) -> str:
        counts = counted_classes(self.classes, self.labels)
        return f"{self.source}: {self.labeled.sum():,} photos, {len(self.classes):,} tags: {counts}"

    def dataset(self) -> Dataset:
        """The labels as a dataset with no views."""
        return self._dataset(self.labels, self.labeled, self.split, self.known, self.images)

    def _dataset(
        self,
        labels: Array,
        labeled: Array,
        split: Array | None,
        known: Array | None,
        ids: list[str],
    ) -> Dataset:
        masks = Masks.of({}, None if known is None else known | ~labeled[:, None])
        return Dataset(self.source, {}, labels, self.classes, labeled, split, ids, masks=masks)

    def align(
        self, photos: Sequence[str], skip_absent: bool = False, other_files: Sequence[str] = ()
    ) -> Dataset:
        """The labels of these photos (paths, which become the ids) as a dataset with no views.

        A photo that the file does not name is unlabelled, and joins the training split. Naming
        a photo that is absent is an error, or with `skip_absent` a warning. `other_files` lie
        beside the photos, in formats that are not read.
        """
        check_labels(len(photos), len(self.classes), self.source)
        places = match_photos(self.images, photos, self.source)
        absent = [row for row, place in enumerate(places) if place is None]
        for rows, state, fix in self._faults(absent, other_files):
            named = listing(list(map(self._cite, rows)))
            problem = (
                f"{self.source} names {len(rows):,} of {len(places):,} photos {state}: {named}."
            )
            if not skip_absent:
                raise InputError(f"{problem} {fix} or remove these lines.")
            warnings.warn(f"{problem} They are left out.", DataWarning, stacklevel=2)
        row_of: dict[int, int] = {}
        for row, place in enumerate(places):
            if place is not None:
                first = row_of.setdefault(place, row)
                parts = [self.labels] if self.known is None else [self.labels, self.known]
                if first != row and any((part[first] != part[row]).any() for part in parts):
                    raise InputError(
                        f"{self.source}: {self._cite(first)} and {self._cite(row)} are one photo "
                        "with different tags. Keep one line."
                    )

        def spread(values: Array) -> Array:
            result = np.zeros((len(photos), *values.shape[1:]), values.dtype)
            for place, row in row_of.items():
                result[place] = values[row]
            return result

        labels, labeled = spread(self.labels), spread(self.labeled)
        split, known = (None if part is None else spread(part) for part in (self.split, self.known))
        return self._dataset(labels, labeled, split, known, list(photos))

    def _faults(
        self, absent: list[int], other_files: Sequence[str]
    ) -> list[tuple[list[int], str, str]]:
        """The rows of photos that cannot be read and of those that are gone, with cause and fix."""
        paths = (PurePosixPath(name.lower()) for name in other_files)
        there = {
            name
            for path in paths
            if path.suffix and not PHOTO_SUFFIX.search(path.name)
            for name in ([path.name, path.stem] if FILE_SUFFIX.search(path.name) else [path.name])
        }
        unread = [row for row in absent if self.images[row].rpartition("/")[2].lower() in there]
        fix = "Correct the names"
        if len(absent) == len(self.images) and any(self.lines):
            fix = "If another column names the photos, give --image-column; else correct the names"
        faults = [
            (unread, "in a format that is not read, such as RAW", "Export them as JPEG,"),
            (sorted({*absent} - {*unread}), "that are not there", fix),
        ]
        return [fault for fault in faults if fault[0]]

    def _cite(self, row: int) -> str:
        if not self.lines[row]:
            return self.images[row]
        return f"{self.images[row]} (line {self.lines[row]})"


def read_tags(
    path: Path,
    *,
    separator: str | None = None,
    blank_unlabeled: bool = False,
    options: TableOptions | None = None,
) -> Tags:
    """Read a tags file in any of its layouts.

    Tags in one cell are split at `separator`: by default at ; | or , if the file uses one, and
    otherwise at spaces. A photo listed without tags has none of them, unless `blank_unlabeled`
    says that it is still to be tagged.
    """
    if not path.is_file():
        raise InputError(f"the tags file {path} is {'a folder' if path.is_dir() else 'missing'}.")
    options = options or TableOptions()
    options = replace(options, tag_separator=separator or options.tag_separator)
    with path.open("rb") as stream:
        found = read_table_file(read_whole(stream, path), str(path), options)
    if isinstance(found, Table):
        found = tags_of(decide_roles(found, options), options, blank_unlabeled)
    elif blank_unlabeled:
        found = replace(found, labeled=np.asarray(found.labels.any(axis=1)))
    options.check_applied(path)
    return found


def parse_tags(
    text: str, source: str, separator: str | None = None, blank_unlabeled: bool = False
) -> Tags:
    """`read_tags` for a file's text."""
    options = TableOptions(tag_separator=separator)
    roles = decide_roles(text_table(text, source, options), options)
    return tags_of(roles, options, blank_unlabeled)


def tags_of(roles: Roles, options: TableOptions, blank_unlabeled: bool = False) -> Tags:
    """The tags in a table whose columns have their roles."""
    table = tag_table(roles, options)
    images = [_unescaped(name).replace("\\", "/") for name in table.images]
    split, rows = _split_and_first_rows(table, images)
    if not table.present and table.layout != "columns":
        table = split_cells(table)
    known = None
    if table.present:
        classes, labels, known = _from_verdicts(table, images, list(rows))
        labeled = np.ones(len(rows), bool)
    elif table.layout == "columns":
        classes, labels, labeled = _from_flags(table, images, rows)
    else:
        classes, labels = _from_lists(table, images)
        labeled = np.logical_or(labels.any(axis=1), not blank_unlabeled)
        if table.unlabeled:
            labeled &= [row not in table.unlabeled for row in rows.values()]
    lines = [table.lines[row] for row in rows.values()]
    return Tags(table.source, list(rows), lines, classes, labels, labeled, split, known, str(roles))


def _from_lists(table: TagTable, images: list[str]) -> tuple[list[str], Array]:
    if table.layout == "lists":
        _check_repeats(table, images, lambda row: set(map(_key, table.cells[row])))
    merged: dict[str, list[str]] = {}
    for image, tags in zip(images, table.cells, strict=True):
        merged[image] = merged[image] + tags if image in merged else tags
    if not table.classes:
        return encode_tags(list(merged.values()), table.source)
    column = {name: place for place, name in enumerate(table.classes)}
    return table.classes, _label_matrix(list(merged.values()), column, table.source)


def _split_and_first_rows(
    table: TagTable, images: list[str]
) -> tuple[Array | None, dict[str, int]]:
    """Each photo's part of the split, if the file has one, and its first row."""
    split = None if table.split is None else parse_split(table.split, table.lines, table.source)
    rows: dict[str, int] = {}
    for row, image in enumerate(images):
        first = rows.setdefault(image, row)
        if split is not None and split[first] != split[row]:
            raise InputError(f"{_twice(table, first, row)} in both splits. Keep it in one.")
    return None if split is None else split[[*rows.values()]], rows


def _twice(table: TagTable, first: int, row: int) -> str:
    lines = f"lines {table.lines[first]} and {table.lines[row]}"
    return f"{table.source}, {lines}: {table.images[row]} is listed"


def _check_repeats(table: TagTable, images: list[str], tags: Callable[[int], object]) -> None:
    rows: dict[str, int] = {}
    for row, image in enumerate(images):
        if (first := rows.setdefault(image, row)) != row and tags(first) != tags(row):
            raise InputError(
                f"{_twice(table, first, row)} twice with different tags. Keep one line, or for "
                "one row per tag, head the columns image,tag."
            )


def _from_verdicts(
    table: TagTable, images: list[str], distinct: list[str]
) -> tuple[list[str], Array, Array]:
    """Classes, labels and which are known, from a row for each photo and tag that was judged."""
    source = table.source
    for cells, cell, line in zip(table.cells, table.present, table.lines, strict=True):
        if len(cells) != 1:
            raise InputError(f"{source}, line {line} must name one tag. Correct it, or remove it.")
        if not cell or flag_of(cell) is None:
            raise InputError(
                f"{source}, line {line}: write 1 or 0 for whether the photo has the tag, not "
                f"'{cell}'. If it is a score, give --min-score; if every listed tag is right, "
                "leave that column out with --ignore-columns."
            )
    names = [_unescaped(cells[0]) for cells in table.cells]
    classes, column = _vocabulary(Counter(names), source)
    check_labels(len(distinct), len(classes), source, 2)
    place = {image: number for number, image in enumerate(distinct)}
    labels, known = np.zeros((2, len(distinct), len(classes)), bool)
    for image, name, cell, line in zip(images, names, table.present, table.lines, strict=True):
        pair, verdict = (place[image], column[name]), flag_of(cell) == 1
        if known[pair] and labels[pair] != verdict:
            raise InputError(
                f"{source}, line {line}: an earlier line says the opposite of {image} and "
                f"'{name}'. Keep one."
            )
        labels[pair], known[pair] = verdict, True
    return classes, labels, known


def _unescaped(cell: str) -> str:
    """A name without the apostrophe that kept a spreadsheet from running it."""
    return re.sub(r"^'(?='*[=+@-])", "", cell) if cell.startswith("'") else cell


def parse_split(cells: Sequence[str], lines: Sequence[int], source: str) -> Array | None:
    """0 (train) or 1 (test) for each word of a split column; None if the column is empty."""
    if not any(cells):
        return None
    folded = (unicodedata.normalize("NFKC", cell).lower() for cell in cells)
    words = [word.removesuffix(".0").removesuffix(".") for word in folded]
    for word, cell, line in zip(words, cells, lines, strict=True):
        if word not in _SPLITS and word not in _VALIDATION:
            raise InputError(f"{source}, line {line}: the split is '{cell}'. Write train or test.")
    if n_validation := sum(word in _VALIDATION for word in words):
        message = f"{source}: {n_validation:,} validation rows join the training split."
        warnings.warn(message, DataWarning, stacklevel=2)
    return np.array([_SPLITS.get(word, 0) for word in words], np.int8)


def split_by_folders(paths: Sequence[str], source: str) -> Array | None:
    """0 (train) or 1 (test) for each path, if folders such as train/ and test/ say so."""
    folders = [set(path.lower().split("/")[:-1]) for path in paths]
    is_test = np.array([not own.isdisjoint({"test", "testing"}) for own in folders])
    is_validation = np.array([not own.isdisjoint(_VALIDATION & PARTS) for own in folders])
    if is_validation.any() and is_test.any():
        warn(f"{source}: {is_validation.sum():,} validation photos join the training split.")
    elif is_validation.any() and not is_validation.all():
        warn(f"{source} has no test folder, so its validation photos are the test split.")
        is_test = is_validation
    return is_test.astype(np.int8) if 0 < is_test.sum() < len(paths) else None


def _key(tag: str) -> str:
    folded = unicodedata.normalize("NFKC", tag).casefold()
    return folded.removesuffix(".") or folded


def encode_tags(tag_lists: Sequence[Sequence[str]], source: str) -> tuple[list[str], Array]:
    """The sorted vocabulary and a 0/1 matrix; case and a final full stop make no new tag."""
    classes, column = _vocabulary(Counter(tag for tags in tag_lists for tag in tags), source)
    return classes, _label_matrix(tag_lists, column, source)


def _label_matrix(tag_lists: Sequence[Sequence[str]], column: dict[str, int], source: str) -> Array:
    n_classes = max(column.values()) + 1
    check_labels(len(tag_lists), n_classes, source)
    labels = np.zeros((len(tag_lists), n_classes), bool)
    rows = np.repeat(np.arange(len(tag_lists)), [len(tags) for tags in tag_lists])
    labels[rows, [column[tag] for tags in tag_lists for tag in tags]] = True
    return labels


def _vocabulary(counts: Counter[str], source: str) -> tuple[list[str], dict[str, int]]:
    """The sorted tags, and each spelling's place among them."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for tag, count in counts.items():
        spellings[_key(tag)][tag] = count
    if not spellings:
        raise InputError(f"{source} holds no tags. Write some beside each photo's name.")
    check_legible(counts, source)
    if merged := ["/".join(forms) for forms in spellings.values() if len(forms) > 1]:
        message = (
            f"{source}: tags that differ only in letter case or a final full stop are merged: "
            f"{listing(merged)}."
        )
        warnings.warn(message, DataWarning, stacklevel=2)
    keys = sorted(spellings, key=lambda key: (natural_key(key), key))
    column = {form: place for place, key in enumerate(keys) for form in spellings[key]}
    # The commonest spelling names a tag; a tie goes to the plain one, whatever the rows' order.
    ranked = (((-n, form != key, form) for form, n in spellings[key].items()) for key in keys)
    return [min(forms)[2] for forms in ranked], column


def _from_flags(
    table: TagTable, images: list[str], rows: dict[str, int]
) -> tuple[list[str], Array, Array]:
    values = np.frombuffer(table.flags, np.int8).reshape(len(table.lines), -1)
    blank = values == BLANK
    values[blank] = 0
    # Where absence is written out, a row left wholly blank is still to be tagged.
    writes_absence = np.count_nonzero(values < 1) > np.count_nonzero(blank)
    labeled = ~blank.all(axis=1) | (not writes_absence)
    del blank
    fix = "Write 1 or 0 in every cell, and leave a row blank if its photo is not tagged yet."
    labels, labeled = decode_labels(values, np.asarray(labeled), table.source, fix)
    if len(rows) < len(images):
        _check_repeats(table, images, lambda row: labels[row].tobytes())
        for row, image in enumerate(images):
            labeled[rows[image]] |= labeled[row]
        labels, labeled = labels[list(rows.values())], labeled[list(rows.values())]
    return table.classes, labels, labeled
