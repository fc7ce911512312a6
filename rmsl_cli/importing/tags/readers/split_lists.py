"""The split that lists such as train.txt and val.txt give to a folder of label files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rmsl_cli.data.matching import match_photos
from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tags.given_split import split_of_parts
from rmsl_cli.importing.tags.part_names import Part, part_mentioned
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.text import listing


class ListedRows:
    """Which rows of some tags each list names."""

    def __init__(self, tags: Tags) -> None:
        self._tags = tags
        self._rows_in: dict[SourceFile, set[int]] = {}

    def add(self, lists: Iterable[SourceFile], rows: Sequence[int]) -> None:
        """Look these rows' photos up in some lists, each of which is named after its part."""
        photos = [self._tags.images[row] for row in rows]
        for file in lists:
            listed = list(dict.fromkeys(line for _, line in file.lines()))
            places = match_photos(photos, listed, str(file))
            found = {row for row, place in zip(rows, places, strict=True) if place is not None}
            if found:
                self._rows_in[file] = found

    def applied(self) -> Tags:
        """The tags with the lists' split, if they give one. A photo in no list is unlabelled."""
        tags = self._tags
        tested: Part = "test" if self._lists_of("test") else "validation"
        self._check_apart(tested)
        parts: list[Part | None] = [None] * len(tags.images)
        # A later part overrules an earlier one, since trainval.txt also lists the validation part.
        in_order: tuple[Part, ...] = ("train", "validation", "test")
        for part in in_order:
            for file in self._lists_of(part):
                for row in self._rows_in[file]:
                    parts[row] = part
        split = split_of_parts(parts, tags.labeled, tags.source)
        if split is None:
            return tags
        lists = listing([file.basename for file in self._rows_in])
        folders = listing(sorted({str(Path(file.origin).parent) for file in self._rows_in}))
        tags = replace(tags, split=split).with_note(f"the split is that of {lists} in {folders}")
        if not self._lists_of("train"):
            return tags
        is_listed = np.array([part is not None for part in parts])
        if unlisted := [tags.images[row] for row in np.flatnonzero(~is_listed)]:
            warn(
                f"{tags.source}: {len(unlisted):,} photos are in no list of the split, so they "
                f"are unlabelled: {listing(unlisted)}. To use their labels, add them to a list."
            )
        return tags.only_labeled(is_listed)

    def _lists_of(self, part: Part) -> list[SourceFile]:
        return [file for file in self._rows_in if part_mentioned(file.basename) == part]

    def _check_apart(self, tested: Part) -> None:
        for training in self._lists_of("train"):
            if tested == "validation" and "val" in Path(training.basename).stem.lower():
                continue
            for testing in self._lists_of(tested):
                if both := sorted(self._rows_in[training] & self._rows_in[testing]):
                    photos = listing([self._tags.images[row] for row in both])
                    raise InputError(
                        f"{training} and {testing} both list {len(both):,} photos: {photos}. "
                        "Remove each from one of the lists."
                    )
