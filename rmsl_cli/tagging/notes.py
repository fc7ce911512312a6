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
# A collection is recognised by its landmarks: this many pictures, those with the lowest digests.
_LANDMARKS = 100
_GONE = -1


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
        return cls(
            pictures=np.array(pictures, dtype=bytes),
            classes=np.array(classes),
            rows=audit.rows,
            tags=audit.tags,
            probabilities=audit.probabilities,
            time=np.array(now()),
        )

    def audit(self, row_of: dict[str, int], classes: Sequence[str]) -> Audit:
        """The audit, without answers, of the keywords whose photo and tag are still there."""
        tag_of = {tag_key(name): tag for tag, name in enumerate(classes)}
        rows_now = np.array([row_of.get(picture.decode(), _GONE) for picture in self.pictures])
        tags_now = np.array([tag_of.get(tag_key(name), _GONE) for name in self.classes])
        rows, tags = rows_now[self.rows], tags_now[self.tags]
        kept = (rows != _GONE) & (tags != _GONE)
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
        present = set(pictures)
        landmarks = sorted(pictures)[:_LANDMARKS]
        newest_first = sorted(folder.glob("*.npz"), key=lambda path: -path.stat().st_mtime)
        for path in newest_first:
            notes = cls._read(path)
            n_found = len(present.intersection(notes.landmarks))
            if n_found > len(notes.landmarks) / 2:
                notes.landmarks = landmarks
                return notes
        return cls(folder / f"{uuid.uuid4().hex[:12]}.npz", landmarks)

    @classmethod
    def _read(cls, path: Path) -> "Notes":
        try:
            arrays = read_arrays(path)
            version = int(arrays.pop("format_version"))
            if version != FORMAT_VERSION:
                raise ValueError(f"it has format version {version}, not {FORMAT_VERSION}")
            landmarks = arrays.pop("landmarks").tolist()
            added_tags = arrays.pop("added_tags").tolist()
            # Any arrays that are left are those of an audit.
            frozen = Frozen(**arrays) if arrays else None
            return cls(path, landmarks, added_tags, frozen)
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
