"""All that a person has said about a collection."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.data.text import tidy
from rmsl_cli.errors import InputError
from rmsl_cli.tagging.notes import Notes
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.verdicts import Verdict, VerdictFile, merge, now, tag_key

_LONGEST_TAG = 200


class Given(NamedTuple):
    """The tags that the command line gives. `signs` is pictures x classes."""

    classes: list[str]
    signs: Array


class Answers:
    """What was said about a collection's pictures: on the command line, and in its verdicts.

    Verdicts are kept in their file alone, which is read again whenever anyone has changed it.
    `row_of` has each picture's row by its key.
    """

    def __init__(self, pictures: Pictures, given: Given, out: Path) -> None:
        self.pictures = pictures
        self.given = given
        self.file = VerdictFile(out.with_suffix(".verdicts.csv"))
        self.notes = Notes.find(out.with_suffix(".review"), pictures.keys)
        self.row_of = {key: row for row, key in enumerate(pictures.keys)}

    def take_up(self, brought: Iterable[Verdict]) -> None:
        """Add verdicts from other files, and update all verdicts for renamed or edited photos."""
        photos = self.pictures.photos
        rows = self.pictures.rows.tolist()
        by_digest = dict(zip(photos.digests, rows, strict=True))
        by_name = {photo.name: row for photo, row in zip(photos.photos, rows, strict=True)}

        def updated(verdict: Verdict) -> Verdict:
            # A name counts only in a verdict without digests: another photo may bear it by now.
            if verdict.digest in by_digest:
                row: int | None = by_digest[verdict.digest]
            elif verdict.digest or verdict.pixels:
                row = self.row_of.get(verdict.pixels)
            else:
                row = by_name.get(verdict.image)
            return verdict if row is None else verdict._replace(**self._identity(row))

        brought = list(brought)
        if not brought and not self.file.read():
            return
        with self.file.editing() as verdicts:
            old_and_new = [*verdicts.values(), *brought]
            verdicts.clear()
            for verdict in old_and_new:
                merge(verdicts, updated(verdict))

    def _identity(self, row: int) -> dict[str, Any]:
        """The fields by which a verdict names a picture."""
        distinct = self.pictures.distinct
        return {
            "image": distinct.photos[row].name,
            "digest": distinct.digests[row],
            "pixels": self.pictures.keys[row],
        }

    def verdicts(self) -> list[Verdict]:
        """The verdicts about this collection's photos. Any others stay in the file."""
        return [verdict for verdict in self.file.read().values() if verdict.pixels in self.row_of]

    def n_waiting(self) -> int:
        """The number of verdicts whose photos are not here."""
        return len(self.file.read()) - len(self.verdicts())

    def classes(self) -> list[str]:
        """The given tags, then those that were added or answered."""
        names = {tag_key(name): name for name in self.given.classes}
        answered = {verdict.tag for verdict in self.verdicts()}
        for name in sorted(answered.union(self.notes.added_tags)):
            names.setdefault(tag_key(name), name)
        return list(names.values())

    def given_signs(self, classes: Sequence[str]) -> Array:
        """The given tags as pictures x classes."""
        n_further_tags = len(classes) - len(self.given.classes)
        return np.pad(self.given.signs, ((0, 0), (0, n_further_tags)))

    def signs(self, classes: Sequence[str]) -> Array:
        """All answers as pictures x classes. A verdict outranks a given tag."""
        said = self.verdict_signs(classes, self.verdicts())
        return np.where(said == 0, self.given_signs(classes), said)

    def verdict_signs(self, classes: Sequence[str], verdicts: Iterable[Verdict]) -> Array:
        """These verdicts as pictures x classes."""
        tag_of = {tag_key(name): tag for tag, name in enumerate(classes)}
        signs = np.zeros((len(self.row_of), len(classes)), np.int8)
        for verdict in verdicts:
            pair = self.row_of[verdict.pixels], tag_of[tag_key(verdict.tag)]
            signs[pair] = 1 if verdict.present else -1
        return signs

    def spelling(self, typed: str) -> str:
        """A typed tag in the spelling that it has already, or tidied if it is new."""
        name = " ".join(tidy(typed).split())
        if not (name and name.isprintable() and len(name) <= _LONGEST_TAG):
            raise InputError(f"a tag must be 1 to {_LONGEST_TAG} printable characters.")
        for known in self.classes():
            if tag_key(known) == tag_key(name):
                return known
        return name

    def verdict(self, row: int, tag: str) -> Verdict | None:
        """The verdict about a picture and a tag, if there is one."""
        return self.file.read().get((self.pictures.keys[row], tag_key(tag)))

    def say(self, row: int, tag: str, present: bool | None, asked_by: str) -> None:
        """Write an answer to disk, or with None take one back."""
        verdict = Verdict(
            tag=tag, present=present, asked_by=asked_by, time=now(), **self._identity(row)
        )
        with self.file.editing() as verdicts:
            # This one wins even if the earlier one bears a later time, from another clock.
            verdicts.pop(verdict.key, None)
            merge(verdicts, verdict)

    def set_added(self, tag: str, is_added: bool) -> None:
        """Add a tag, or take back one that was added."""
        others = [name for name in self.notes.added_tags if name != tag]
        self.notes.added_tags = [*others, tag] if is_added else others
        self.notes.save()
