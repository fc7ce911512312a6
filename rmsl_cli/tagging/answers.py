"""All that a person has said about a collection."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.tagging.answer_log import AnswerLog
from rmsl_cli.tagging.history import History, LogEntry
from rmsl_cli.tagging.notes import Notes
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.verdicts import Verdict, tag_key
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import tidy

_LONGEST_TAG = 200


class GivenTags(NamedTuple):
    """The tags that the command line gives. `signs` is pictures x classes."""

    classes: list[str]
    signs: Array


class Answers:
    """What was said about a collection's pictures: on the command line, and in its verdicts.

    The verdicts are in the `log`. `row_of` has each picture's row by its key.
    """

    def __init__(self, pictures: Pictures, given: GivenTags, source: Path, out: Path) -> None:
        self.pictures = pictures
        self.given = given
        self.row_of = pictures.row_of
        folder = out.with_suffix(".review")
        self.log = AnswerLog(folder / "answers.jsonl", out.with_suffix(".verdicts.csv"), pictures)
        self.notes = Notes.find(folder, source, pictures)

    def verdicts(self) -> list[Verdict]:
        """The verdicts about this collection's photos."""
        return [each for each in self.log.read().answers() if each.pixels in self.row_of]

    def waiting(self) -> list[Verdict]:
        """The verdicts whose photos are not here."""
        return [each for each in self.log.read().answers() if each.pixels not in self.row_of]

    def withdrawn(self) -> dict[int, list[str]]:
        """By a picture's row, the tags whose answer was taken back. They may be gone by now."""
        tags: dict[int, list[str]] = {}
        for verdict in self.log.read().standing():
            if verdict.present is None and verdict.pixels in self.row_of:
                tags.setdefault(self.row_of[verdict.pixels], []).append(verdict.tag)
        return tags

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
        signs = np.zeros((len(self.pictures.keys), len(classes)), np.int8)
        for verdict in verdicts:
            pair = self.row_of[verdict.pixels], tag_of[tag_key(verdict.tag)]
            signs[pair] = 1 if verdict.present else -1
        return signs

    def spelling(self, typed: str) -> str:
        """A typed tag in the spelling that it has already, or tidied if it is new."""
        name = _tidied(typed)
        for known in self.classes():
            if tag_key(known) == tag_key(name):
                return known
        return name

    def verdict(self, row: int, tag: str) -> Verdict | None:
        """The verdict about a picture and a tag, if there is one."""
        return self.log.read().answer((self.pictures.keys[row], tag_key(tag)))

    def say(self, row: int, tag: str, present: bool | None, asked_by: str) -> None:
        """Write an answer to disk, or with None take one back."""
        verdict = self.pictures.about(row, Verdict("", tag, present, asked_by=asked_by))
        with self.log.editing() as history:
            history.add(LogEntry(verdict))

    def add_tag(self, typed: str) -> str:
        """Add a tag, and return its spelling."""
        tag = self.spelling(typed)
        self.notes.replace_tag(tag, tag)
        return tag

    def remove_tag(self, tag: str) -> None:
        """Remove a tag, and take back its answers."""
        self._check_not_given(tag)
        with self.log.editing() as history:
            for verdict in self._verdicts_on(tag, history):
                history.add(LogEntry(verdict._replace(present=None)))
        self.notes.replace_tag(tag, None)

    def rename_tag(self, tag: str, typed: str) -> str:
        """Move a tag's answers to another name, and return that. Its own answers, if any, stay."""
        self._check_not_given(tag)
        is_respelt = tag_key(_tidied(typed)) == tag_key(tag)
        name = _tidied(typed) if is_respelt else self.spelling(typed)
        with self.log.editing() as history:
            for verdict in self._verdicts_on(tag, history):
                history.add(LogEntry(verdict._replace(present=None)))
                moved = verdict._replace(tag=name)
                if history.answer(moved.key) is None:
                    history.add(LogEntry(moved))
        self.notes.replace_tag(tag, name)
        return name

    def _verdicts_on(self, tag: str, history: History) -> list[Verdict]:
        here = (each for each in history.answers() if each.pixels in self.row_of)
        return [each for each in here if tag_key(each.tag) == tag_key(tag)]

    def _check_not_given(self, tag: str) -> None:
        if tag_key(tag) in map(tag_key, self.given.classes):
            raise InputError(f"'{tag}' comes from the command line. Change it there.")


def _tidied(typed: str) -> str:
    name = " ".join(tidy(typed).split())
    if not (name and name.isprintable() and len(name) <= _LONGEST_TAG):
        raise InputError(f"a tag must be 1 to {_LONGEST_TAG} printable characters.")
    return name
