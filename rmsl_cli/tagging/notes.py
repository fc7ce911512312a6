"""What a review keeps beside the verdicts: the tags that were added, and the frozen audit."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rmsl_cli.archives import read_arrays, write_arrays
from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError
from rmsl_cli.methods.loop.audit import Audit
from rmsl_cli.tagging.verdicts import now, tag_key

FORMAT_VERSION = 1
# A collection is recognised by so many of its pictures. Their digests make them a random sample.
_LANDMARKS = 100


@dataclass(frozen=True)
class Frozen:
    """An audit's keywords, by picture and by tag name, so that they outlast the run.

    `rows` and `tags` are places in `pictures` and `classes`.
    """

    pictures: Array
    classes: Array
    rows: Array
    tags: Array
    probabilities: Array
    time: Array

    @classmethod
    def of(cls, audit: Audit, pictures: Sequence[str], classes: Sequence[str]) -> "Frozen":
        """The keywords of an audit that starts now."""
        names = np.array(pictures, "S"), np.array(classes)
        return cls(*names, audit.rows, audit.tags, audit.probabilities, np.array(now()))

    def audit(self, row_of: dict[str, int], classes: Sequence[str]) -> Audit:
        """The audit, without answers, of the keywords whose photo and tag are still there."""
        tag_of = {tag_key(name): tag for tag, name in enumerate(classes)}
        rows = np.array([row_of.get(picture.decode(), -1) for picture in self.pictures])[self.rows]
        tags = np.array([tag_of.get(tag_key(name), -1) for name in self.classes])[self.tags]
        kept = (rows >= 0) & (tags >= 0)
        return Audit(rows[kept], tags[kept], self.probabilities[kept])


@dataclass
class Notes:
    """One collection's notes. Each collection has its own file in the folder."""

    path: Path
    landmarks: list[str]
    added_tags: list[str] = field(default_factory=list)
    frozen: Frozen | None = None

    @classmethod
    def find(cls, folder: Path, pictures: Sequence[str]) -> "Notes":
        """The latest notes whose photos are mostly among these, or else new ones."""
        present, landmarks = set(pictures), sorted(pictures)[:_LANDMARKS]
        for path in sorted(folder.glob("*.npz"), key=lambda each: -each.stat().st_mtime):
            notes = cls._read(path)
            if 2 * len(present.intersection(notes.landmarks)) > len(notes.landmarks):
                notes.landmarks = landmarks
                return notes
        return cls(folder / f"{uuid.uuid4().hex[:12]}.npz", landmarks)

    @classmethod
    def _read(cls, path: Path) -> "Notes":
        try:
            arrays = read_arrays(path)
            if (version := int(arrays.pop("format_version"))) != FORMAT_VERSION:
                raise ValueError(f"it has format version {version}, not {FORMAT_VERSION}")
            landmarks, added = arrays.pop("landmarks").tolist(), arrays.pop("added_tags").tolist()
            return cls(path, landmarks, added, Frozen(**arrays) if arrays else None)
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"{path} cannot be read ({error}). Delete it: the audit and the added tags "
                "without answers are then lost, but no answer is."
            ) from error

    def save(self) -> None:
        """Write the notes."""
        lists = {"landmarks": self.landmarks, "added_tags": np.array(self.added_tags, str)}
        frozen = vars(self.frozen) if self.frozen else {}
        write_arrays(self.path, {"format_version": FORMAT_VERSION, **lists, **frozen})
