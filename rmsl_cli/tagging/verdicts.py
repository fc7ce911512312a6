"""The file of a person's answers, `predicted.verdicts.csv`. It is also a tags file."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from rmsl_cli.data import tag_vocabulary
from rmsl_cli.data.numbers import flag_of
from rmsl_cli.data.text import text_of, tidy
from rmsl_cli.errors import InputError
from rmsl_cli.files import file_stamp, write_text
from rmsl_cli.report.escape import csv_text

COLUMNS = ("image", "tag", "present", "digest", "pixels", "asked_by", "time")
# The `asked_by` of the verdicts that belong to an audit's random sample.
AUDIT = "audit"
_TIME = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z)?")
# Spellings of a tag that differ in nothing but case and the like are one tag, as in a tags file.
tag_key = lru_cache(maxsize=2**14)(tag_vocabulary.tag_key)


class Verdict(NamedTuple):
    """An answer about a photo and a tag. In a sheet's download, None takes an answer back.

    `image` is the photo's name, and `digest` a hash of its file. `pixels` is a hash of its picture,
    which outlasts edits to metadata. `asked_by` names the part of the page that took the answer.
    """

    image: str
    tag: str
    present: bool | None
    digest: str
    pixels: str
    asked_by: str
    time: str

    @property
    def key(self) -> tuple[str, str]:
        """What the verdict is about."""
        photo = self.pixels or self.digest or self.image
        return photo, tag_key(self.tag)


def now() -> str:
    """The time as the file and the browser write it, so that later times sort later."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def holds_verdicts(path: Path) -> bool:
    """Whether a tags file has the headings of a verdicts file."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        # Without its zero bytes, UTF-16 reads like ASCII.
        start = file.read(200).replace(b"\0", b"")
    return re.search(rb"(?i)present\W+digest\W+pixels", start) is not None


def read_verdicts(path: Path) -> list[Verdict]:
    """The rows of a verdicts file, or of a sheet's download."""
    if not path.is_file():
        raise InputError(f"the verdicts file {path} is missing.")
    text = text_of(path.read_bytes(), str(path)).lstrip("\n")
    # A spreadsheet may have saved it with its own separator.
    first_separator = re.search("[,;\t]", text[:40])
    separator = first_separator.group() if first_separator else ","
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    verdicts = []
    try:
        headings = _without_padding([tidy(cell).lower() for cell in next(reader, [])])
        if headings != list(COLUMNS):
            raise ValueError(f"the headings must be {','.join(COLUMNS)}")
        for row in reader:
            if cells := _without_padding([tidy(cell) for cell in row]):
                verdicts.append(_verdict_of(cells))
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Correct it.") from error
    return verdicts


def _without_padding(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _verdict_of(cells: list[str]) -> Verdict:
    if len(cells) > len(COLUMNS):
        raise ValueError(f"it has {len(cells)} cells, and the headings {len(COLUMNS)}")
    padding = [""] * (len(COLUMNS) - len(cells))
    image, tag, said, digest, pixels, asked_by, time = cells + padding
    if not (image and tag):
        raise ValueError("it must name a photo and a tag")
    if flag_of(said) is None:
        raise ValueError(f"write 1 or 0 for whether the photo has the tag, not '{said}'")
    if not _TIME.fullmatch(time):
        raise ValueError(f"the time '{time}' must be empty, or like 2026-01-31T09:30:00.000Z")
    present = (flag_of(said) == 1) if said else None
    image = tag_vocabulary.unescaped(image)
    tag = tag_vocabulary.unescaped(tag)
    return Verdict(image, tag, present, digest, pixels, asked_by, time)


@lru_cache(maxsize=2**17)
def _line(verdict: Verdict) -> str:
    # Cached, since each answer writes the whole file again.
    cells = verdict._asdict() | {"present": 1 if verdict.present else 0}
    return csv_text([cells.values()])


class VerdictFile:
    """The verdicts on disk, by their keys. Several processes may read and change them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path.with_name(f".{path.name}.lock"))
        self._stamp: tuple[int, ...] = ()
        self._verdicts: dict[tuple[str, str], Verdict] = {}

    def read(self) -> dict[tuple[str, str], Verdict]:
        """The verdicts as they are now. The dict is never changed; a change makes a new one."""
        stamp = file_stamp(self.path)
        if stamp != self._stamp:
            verdicts: dict[tuple[str, str], Verdict] = {}
            if stamp:  # It is empty if the file has been deleted.
                for verdict in read_verdicts(self.path):
                    merge(verdicts, verdict)
            self._stamp, self._verdicts = stamp, verdicts
        return self._verdicts

    @contextmanager
    def editing(self) -> Iterator[dict[tuple[str, str], Verdict]]:
        """A copy of the verdicts to change, which is on disk when the block has ended."""
        with self._lock:
            verdicts = dict(self.read())
            yield verdicts
            if verdicts != self._verdicts:
                lines = map(_line, verdicts.values())
                write_text(self.path, "".join([csv_text([COLUMNS]), *lines]))
                self._stamp, self._verdicts = file_stamp(self.path), verdicts


def merge(verdicts: dict[tuple[str, str], Verdict], verdict: Verdict) -> None:
    """Add a verdict, unless there is a later one about the same photo and tag."""
    earlier = verdicts.get(verdict.key)
    if earlier is not None and earlier.time > verdict.time:
        return
    if verdict.present is None:
        verdicts.pop(verdict.key, None)
    else:
        verdicts[verdict.key] = verdict
