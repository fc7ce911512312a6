"""Which folders and files are named after a part of the split, as train2017 is.

A word alone does not settle it, since train is also a class of VOC and COCO. What settles it is
the folders beside it: train/ beside test/ is a part, and train/ beside cat/ and dog/ is a class.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Literal, NamedTuple

from rmsl_cli.utils.text import count_shared_start

Part = Literal["train", "validation", "test"]
Folders = tuple[str, ...]

_PART_WORDS: dict[Part, str] = {
    "train": "train|training|trainval",
    "validation": "val|valid|validation",
    "test": "test|testing",
}
# A capital may begin a word, as in TrainImages. Digits, as in train2017, are no word.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


class _Name(NamedTuple):
    """The part that a name mentions, and its other words."""

    part: Part | None
    rest: tuple[str, ...]


@lru_cache(maxsize=10_000)
def _parsed(name: str) -> _Name:
    words = [word.lower() for word in _WORD.findall(name)]
    for place, word in enumerate(words):
        for part, pattern in _PART_WORDS.items():
            if re.fullmatch(f"({pattern})(set|data)?", word):
                return _Name(part, (*words[:place], *words[place + 1 :]))
    return _Name(None, tuple(words))


def part_mentioned(name: str) -> Part | None:
    """The part that any word of a name stands for, as in instances_val2017."""
    return _parsed(name).part


def part_named(name: str) -> Part | None:
    """The part that a name stands for with no other word, as val2017 does."""
    parsed = _parsed(name)
    return None if parsed.rest else parsed.part


class Evidence(IntEnum):
    """How sure it is that a folder is a part of the split."""

    NONE = 0
    # The word alone, as with train/ beside cat/ and dog/.
    WORD = 1
    # The word, above further folders or with only parts beside it.
    PLACE = 2
    # It lies beside its counterpart, as seg_train/ beside seg_test/, and beside other folders.
    COUNTERPART = 3
    # It lies beside its counterpart, and only parts lie beside it.
    ONLY_PARTS = 4


class FolderTree:
    """The folders above some files, below those that hold them all.

    Attributes
    ----------
    folders : list of tuple of str
        For each file, its folders from the outermost inwards.
    """

    def __init__(self, paths: Sequence[str]) -> None:
        above = [tuple(path.split("/")[:-1]) for path in paths]
        n_enclosing = count_shared_start(above)
        self.folders: list[Folders] = [own[n_enclosing:] for own in above]
        self._inside: dict[Folders, set[str]] = defaultdict(set)
        for own in set(self.folders):
            for depth, name in enumerate(own):
                self._inside[own[:depth]].add(name)
        self._paired = {parent: _with_counterparts(own) for parent, own in self._inside.items()}
        self._paired_anywhere = set().union(*self._paired.values())
        self._holding_only_parts = {
            parent for parent, own in self._inside.items() if all(map(part_mentioned, own))
        }

    def inside(self, folder: Folders) -> set[str]:
        """The names of the folders that lie directly in one."""
        return self._inside.get(folder, set())

    def part_depth(self, folders: Folders, least: Evidence) -> int | None:
        """Which of a file's folders is its part: the surest, and of equals the outermost."""
        evidence = [self._evidence(folders[: depth + 1]) for depth in range(len(folders))]
        best = max(evidence, default=Evidence.NONE)
        return evidence.index(best) if best >= least else None

    def parts(self, least: Evidence) -> list[Part | None]:
        """Each file's part, where there is at least this much evidence of one."""
        part_of: dict[Folders, Part | None] = {}
        for own in set(self.folders):
            depth = self.part_depth(own, least)
            part_of[own] = None if depth is None else part_mentioned(own[depth])
        return [part_of[own] for own in self.folders]

    def _evidence(self, folder: Folders) -> Evidence:
        parent, name = folder[:-1], folder[-1]
        is_among_parts = parent in self._holding_only_parts
        if name in self._paired[parent]:
            return Evidence.ONLY_PARTS if is_among_parts else Evidence.COUNTERPART
        if not part_named(name) and name not in self._paired_anywhere:
            return Evidence.NONE
        return Evidence.PLACE if is_among_parts or self.inside(folder) else Evidence.WORD


def _with_counterparts(names: set[str]) -> set[str]:
    """The names that differ from another one only in the part that they mention."""
    mentioning = {name: _parsed(name) for name in names if part_mentioned(name)}
    parts_by_rest = defaultdict(set)
    for part, rest in mentioning.values():
        parts_by_rest[rest].add(part)
    return {name for name, parsed in mentioning.items() if len(parts_by_rest[parsed.rest]) > 1}


def parts_of_files(names: Sequence[str]) -> list[Part | None]:
    """The part that each file's name or folder mentions. Words that all begin with say nothing."""
    as_folders = [re.sub(r"[-_. ]", "/", name) + "/" for name in names]
    mentioned = (map(part_mentioned, words) for words in FolderTree(as_folders).folders)
    return [next(filter(None, parts), None) for parts in mentioned]
