"""The tags of photos, from any source, and their way onto a dataset's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.describe import counted_classes
from rmsl_cli.data.masks import Masks
from rmsl_cli.data.matching import FILE_SUFFIX, PHOTO_SUFFIX, match_photos
from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.tags.tag_labels import PhotoRows, labels_of, split_of
from rmsl_cli.importing.tags.tag_table import TagTable
from rmsl_cli.importing.tags.tag_vocabulary import encode_tags, tag_key
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.limits import check_labels
from rmsl_cli.utils.text import listing


@dataclass(frozen=True)
class Tags:
    """The tags of some photos, with one row for each photo, in the order of their source.

    Attributes
    ----------
    source : str
        What messages call the file or folder.
    images : list of str
        The photos, as the source names them.
    lines : list of int
        The first line that names each photo, or 0 if the source has no lines.
    classes : list of str
        The distinct tags.
    labels : ndarray of shape (n_photos, n_classes)
        True where a photo has a tag.
    labeled : ndarray of shape (n_photos,)
        False for a photo that is still to be tagged.
    split : ndarray of shape (n_photos,) or None
        0 for a training photo and 1 for a test photo, if the source says.
    known : ndarray of shape (n_photos, n_classes) or None
        False where the source does not say whether a photo has a tag.
    reading : str
        How the source was understood, to be shown to the user.
    lists_verdicts : bool
        Whether the source judges single tags, so that a tag which it never names is unknown.
    """

    source: str
    images: list[str]
    lines: list[int]
    classes: list[str]
    labels: Array
    labeled: Array
    split: Array | None
    known: Array | None = None
    reading: str = ""
    lists_verdicts: bool = False

    @classmethod
    def from_rows(cls, rows: TagTable, blank_unlabeled: bool = False, reading: str = "") -> "Tags":
        """From the rows of a tags file."""
        photos = PhotoRows(rows)
        split = split_of(rows, photos)
        classes, labels, labeled, known, note = labels_of(rows, photos, blank_unlabeled)
        reading = "\n".join(filter(None, [reading, note]))
        images = list(photos.first_row)
        lines = [rows.lines[row] for row in photos.first_rows()]
        tags = cls(rows.source, images, lines, classes, labels, labeled, split, known, reading)
        return replace(tags, lists_verdicts=bool(rows.present))

    @classmethod
    def from_lists(
        cls, source: str, lists: Mapping[str, Sequence[str]], blank_unlabeled: bool = False
    ) -> "Tags":
        """From each photo's tags, for a source that has no lines."""
        classes, labels = encode_tags(list(lists.values()), source)
        labeled = np.asarray(labels.any(axis=1)) if blank_unlabeled else np.ones(len(labels), bool)
        return cls(source, list(lists), [0] * len(lists), classes, labels, labeled, None)

    @classmethod
    def empty(cls, source: str) -> "Tags":
        """No photo and no tag."""
        return cls.unlabeled(source, [])

    @classmethod
    def unlabeled(cls, source: str, images: list[str]) -> "Tags":
        """Photos that are all still to be tagged."""
        n_photos = len(images)
        labels, labeled = np.zeros((n_photos, 0), bool), np.zeros(n_photos, bool)
        return cls(source, images, [0] * n_photos, [], labels, labeled, None)

    def only_labeled(self, keep: Array) -> "Tags":
        """These tags, with every photo unlabelled for which `keep` is false."""
        return replace(self, labels=self.labels & keep[:, None], labeled=self.labeled & keep)

    def without_blanks(self) -> "Tags":
        """These tags, with every photo unlabelled that has none."""
        return self.only_labeled(np.asarray(self.labels.any(axis=1)))

    def with_note(self, note: str) -> "Tags":
        """These tags, with one more line on how their source was understood."""
        return replace(self, reading=f"{self.reading}\n{self.source}: {note}".lstrip("\n"))

    def with_classes(self, names: Sequence[str]) -> "Tags":
        """These tags and further ones, which nobody has judged."""
        seen = set(map(tag_key, self.classes))
        new = []
        for name in names:
            if tag_key(name) not in seen:
                seen.add(tag_key(name))
                new.append(name)
        if not new:
            return self
        known = np.ones(self.labels.shape, bool) if self.known is None else self.known
        new_columns = ((0, 0), (0, len(new)))
        return replace(
            self,
            classes=self.classes + new,
            labels=np.pad(self.labels, new_columns),
            known=np.pad(known, new_columns),
        )

    def __str__(self) -> str:
        counts = counted_classes(self.classes, self.labels)
        return f"{self.source}: {self.labeled.sum():,} photos, {len(self.classes):,} tags: {counts}"

    def dataset(self) -> Dataset:
        """The labels as a dataset with no views."""
        # The mask of a dataset hides nothing in an unlabelled row.
        known = None if self.known is None else self.known | ~self.labeled[:, None]
        return Dataset(
            self.source,
            views={},
            labels=self.labels,
            classes=self.classes,
            labeled=self.labeled,
            split=self.split,
            ids=self.images,
            masks=Masks.of({}, known),
        )

    def align(
        self, photos: Sequence[str], skip_absent: bool = False, other_files: Sequence[str] = ()
    ) -> Dataset:
        """Put the tags in the order of some photos.

        Parameters
        ----------
        photos : sequence of str
            The photos' paths, which become the ids. A photo that the source does not name is
            unlabelled, and joins the training split.
        skip_absent : bool, default=False
            Whether it is only a warning, and no error, if the source names another photo.
        other_files : sequence of str, default=()
            The files that lie beside the photos, in formats that are not read. Messages use them.

        Returns
        -------
        Dataset
            The labels, with a row for each of `photos` and no views.
        """
        check_labels(len(photos), len(self.classes), self.source)
        places = match_photos(self.images, photos, self.source)
        absent = [row for row, place in enumerate(places) if place is None]
        self._report_absent(absent, other_files, skip_absent)
        row_of = self._row_of_each_photo(places)

        def spread(values: Array) -> Array:
            result = np.zeros((len(photos), *values.shape[1:]), values.dtype)
            for place, row in row_of.items():
                result[place] = values[row]
            return result

        aligned = replace(
            self,
            images=list(photos),
            labels=spread(self.labels),
            labeled=spread(self.labeled),
            split=None if self.split is None else spread(self.split),
            known=None if self.known is None else spread(self.known),
        )
        return aligned.dataset()

    def _row_of_each_photo(self, places: list[int | None]) -> dict[int, int]:
        """By a photo's place, the first row that names it. Its other rows must say the same."""
        row_of: dict[int, int] = {}
        for row, place in enumerate(places):
            if place is None:
                continue
            first = row_of.setdefault(place, row)
            if first != row and self._differ(first, row):
                raise InputError(
                    f"{self.source}: {self._cite(first)} and {self._cite(row)} are one photo "
                    "with different tags. Keep one line."
                )
        return row_of

    def _differ(self, row: int, other: int) -> bool:
        if self.known is not None and (self.known[row] != self.known[other]).any():
            return True
        return bool((self.labels[row] != self.labels[other]).any())

    def _report_absent(self, absent: list[int], other_files: Sequence[str], skip: bool) -> None:
        """Stop at, or warn of, the rows of photos that cannot be read and of those not there."""

        def report(rows: list[int], state: str, fix: str) -> None:
            named = listing(list(map(self._cite, rows)))
            count = f"{len(rows):,} of {len(self.images):,}"
            problem = f"{self.source} names {count} photos {state}: {named}."
            if not skip:
                raise InputError(f"{problem} {fix} or remove these lines.")
            warn(f"{problem} They are left out.")

        unread_names = _names_of_unread(other_files)
        unread = [row for row in absent if _file_name(self.images[row]) in unread_names]
        if unread:
            report(unread, "in a format that is not read, such as RAW", "Export them as JPEG,")
        fix = "Correct the names"
        if len(absent) == len(self.images) and any(self.lines):
            fix = "If another column names the photos, give --image-column; else correct the names"
        if missing := sorted(set(absent) - set(unread)):
            report(missing, "that are not there", fix)

    def _cite(self, row: int) -> str:
        if not self.lines[row]:
            return self.images[row]
        return f"{self.images[row]} (line {self.lines[row]})"


def _file_name(path: str) -> str:
    return path.rpartition("/")[2].lower()


def _names_of_unread(files: Sequence[str]) -> set[str]:
    """The names under which a tags file may list these files: a RAW file also without a suffix."""
    names = set()
    for file in files:
        path = PurePosixPath(file.lower())
        if path.suffix and not PHOTO_SUFFIX.search(path.name):
            names.add(path.name)
            if FILE_SUFFIX.search(path.name):
                names.add(path.stem)
    return names
