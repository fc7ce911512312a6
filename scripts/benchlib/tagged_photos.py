"""Collections of photos with true tags, which answer a `Loop`'s questions in a user's place."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rmsl_cli import Loop

MOST_TAGS = 40


@dataclass(frozen=True, eq=False)
class TaggedPhotos:
    name: str
    features: np.ndarray
    vectors: np.ndarray
    truth: np.ndarray
    classes: list

    @classmethod
    def read(cls, path):
        with np.load(path) as file:
            tags = np.argsort(-file["labels"].sum(axis=0, dtype=int), kind="stable")[:MOST_TAGS]
            truth, classes = file["labels"][:, tags] > 0, file["classes"][tags].tolist()
            return cls(path.stem, file["images"], file["prompted"][tags], truth, classes)

    def loop(self, seed=0, **options):
        return Loop(self.features, self.classes, self.vectors, seed, **options)


def add_files_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        type=Path,
        nargs="+",
        help="an .npz for each collection, with `images` (SigLIP's features), `prompted` (the "
        f"class vectors), `labels` and `classes`; its {MOST_TAGS} commonest tags are kept",
    )


def f1_by_tag(keywords, truth):
    return 200 * (keywords & truth).sum(axis=0) / (keywords.sum(axis=0) + truth.sum(axis=0))


def best_questions(loop, left):
    """Two and a half questions a tag at a time."""
    return loop.ask(min(left, int(2.5 * len(loop.classes))))


def answer_up_to(marks, loop, replies, ask=best_questions) -> Iterator[int]:
    """Answer the loop's questions, and pause at each mark, which is a count of answers a tag."""
    asked = 0
    for mark in marks:
        while (left := mark * len(loop.classes) - asked) > 0:
            for row, tag in ask(loop, left):
                loop.answer(row, tag, replies[row, tag])
                asked += 1
        yield mark
