"""What a review keeps beside the verdicts: the tags that were added, and the frozen audit."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.methods.loop.audit import Audit
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.verdicts import tag_key
from rmsl_cli.utils.archives import read_arrays, write_arrays
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.files import digest

FORMAT_VERSION = 2
# A collection is recognised by its landmarks: this many pictures, those with the lowest digests.
_LANDMARKS = 100
_GONE = -1


@dataclass(frozen=True)
class Frozen:
    """An audit's keywords, by picture and by tag name, so that they outlast the run.

    `rows` and `tags` are places in `pictures` and `classes`. Answers that are later than `time`
    were given since the audit began.
    """

    pictures: Array
    classes: Array
    rows: Array
    tags: Array
    probabilities: Array
    time: Array

    @classmethod
    def of(
        cls, audit: Audit, pictures: Sequence[str], classes: Sequence[str], time: str
    ) -> "Frozen":
        """The keywords of an audit that starts now."""
        return cls(
            pictures=np.array(pictures, dtype=bytes),
            classes=np.array(classes),
            rows=audit.rows,
            tags=audit.tags,
            probabilities=audit.probabilities,
            time=np.array(time),
        )

    def audit(self, row_of: dict[str, int], classes: Sequence[str]) -> Audit:
        """The audit, without answers, of the keywords whose photo and tag are still there."""
        tag_of = {tag_key(name): tag for tag, name in enumerate(classes)}
        rows_now = np.array([row_of.get(picture.decode(), _GONE) for picture in self.pictures])
        tags_now = np.array([tag_of.get(tag_key(name), _GONE) for name in self.classes])
        rows, tags = rows_now[self.rows], tags_now[self.tags]
        # Copies that differ in their EXIF flag were once two pictures.
        _, firsts = np.unique(np.column_stack([rows, tags]), axis=0, return_index=True)
        kept = (rows != _GONE) & (tags != _GONE) & np.isin(np.arange(len(rows)), firsts)
        return Audit(rows[kept], tags[kept], self.probabilities[kept])

    def with_keys_of(self, pictures: Pictures) -> "Frozen":
        """The same audit, in which a picture that format 1 knew upright has today's key."""
        row_of = pictures.row_of
        keys = [key.decode() for key in self.pictures]
        today = [pictures.keys[row_of[key]] if key in row_of else key for key in keys]
        return replace(self, pictures=np.array(today, dtype=bytes))

    def renamed(self, old: str, new: str) -> "Frozen":
        """The same audit, in which a tag has another name."""
        if tag_key(new) in map(tag_key, self.classes):
            # The two tags may share a keyword, which must not be drawn twice.
            return self
        names = [new if tag_key(name) == tag_key(old) else name for name in self.classes]
        return replace(self, classes=np.array(names))


@dataclass
class Notes:
    """One collection's notes. Each collection has its own file in the folder.

    `source` is where its photos were last seen. Notes of format 1 do not say.
    """

    path: Path
    source: str
    landmarks: list[str]
    added_tags: list[str] = field(default_factory=list)
    frozen: Frozen | None = None

    @property
    def collection(self) -> str:
        """A short name for the collection, which it keeps when photos come and go."""
        return self.path.stem

    @classmethod
    def find(cls, folder: Path, source: Path, pictures: Pictures) -> "Notes":
        """The notes of the collection at `source`, or else new ones."""
        place = str(source.resolve())
        landmarks = sorted(pictures.keys)[:_LANDMARKS]
        newest_first = sorted(folder.glob("*.npz"), key=lambda path: -path.stat().st_mtime)
        for notes in sorted(map(cls._read, newest_first), key=lambda each: each.source != place):
            n_found = sum(key in pictures.row_of for key in notes.landmarks)
            # Another folder may share most photos, and still be another collection.
            is_elsewhere = notes.source != place and os.path.exists(notes.source)
            if notes.landmarks == landmarks or (
                n_found > len(notes.landmarks) / 2 and not is_elsewhere
            ):
                frozen = notes.frozen and notes.frozen.with_keys_of(pictures)
                return replace(notes, source=place, landmarks=landmarks, frozen=frozen)
        # Not random, so that a sheet still finds its edits if this folder was deleted.
        name = digest(str(folder.resolve()), place, landmarks)[:12]
        while (folder / f"{name}.npz").exists():
            name = digest(name)[:12]
        return cls(folder / f"{name}.npz", place, landmarks)

    @classmethod
    def _read(cls, path: Path) -> "Notes":
        try:
            arrays = read_arrays(path)
            version = int(arrays.pop("format_version"))
            if not 1 <= version <= FORMAT_VERSION:
                raise ValueError(f"it has format version {version}, not {FORMAT_VERSION}")
            source = "" if version == 1 else str(arrays.pop("source"))
            landmarks = arrays.pop("landmarks").tolist()
            added_tags = arrays.pop("added_tags").tolist()
            # Any arrays that are left are those of an audit.
            frozen = Frozen(**arrays) if arrays else None
            return cls(path, source, landmarks, added_tags, frozen)
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"{path} cannot be read ({error}). Delete it: the audit and the added tags "
                "without answers are then lost, but no answer is."
            ) from error

    def replace_tag(self, old: str, new: str | None) -> None:
        """Put a tag among the added ones in place of another, or with None remove that. Save."""
        self.added_tags = [name for name in self.added_tags if tag_key(name) != tag_key(old)]
        if new is not None:
            self.added_tags.append(new)
            self.frozen = self.frozen and self.frozen.renamed(old, new)
        self.save()

    def save(self) -> None:
        """Write the notes."""
        own = {
            "format_version": FORMAT_VERSION,
            "source": self.source,
            "landmarks": self.landmarks,
            "added_tags": np.array(self.added_tags, str),
        }
        write_arrays(self.path, own | (vars(self.frozen) if self.frozen else {}))
