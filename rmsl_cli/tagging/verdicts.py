"""The format of `predicted.verdicts.csv` and of a sheet's download. Both are also tags files."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from rmsl_cli.errors import InputError
from rmsl_cli.importing.tables.numbers import flag_of
from rmsl_cli.importing.tags import tag_vocabulary
from rmsl_cli.report.text.escape import csv_text
from rmsl_cli.utils.text import text_of, tidy

COLUMNS = ("image", "tag", "present", "digest", "pixels", "asked_by", "time")
_NEEDED_COLUMNS = COLUMNS[:3]
# The `asked_by` of the verdicts that belong to an audit's random sample.
AUDIT = "audit"
_TIME = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z)?")
# Spellings of a tag that differ in nothing but case and the like are one tag, as in a tags file.
tag_key = lru_cache(maxsize=2**14)(tag_vocabulary.tag_key)
# A picture and a tag, each by its key.
Pair = tuple[str, str]


class Verdict(NamedTuple):
    """An answer about a photo and a tag. None takes an answer back.

    `image` is the photo's name, and `digest` a hash of its file. `pixels` is a hash of its picture,
    which outlasts edits to metadata. `asked_by` names the part of the page that took the answer.
    """

    image: str
    tag: str
    present: bool | None
    digest: str = ""
    pixels: str = ""
    asked_by: str = ""
    time: str = ""

    @property
    def key(self) -> Pair:
        """What the verdict is about."""
        photo = self.pixels or self.digest or self.image
        return photo, tag_key(self.tag)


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
    # A spreadsheet may have saved it with its own separator, which Excel may name first.
    n_skipped_lines = 1 if re.match("sep=.\n", text) else 0
    first_separator = re.search("[,;\t]", text)
    separator = first_separator.group() if first_separator else ","
    text = text.split("\n", n_skipped_lines)[-1]
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = filter(None, (_without_padding([tidy(cell) for cell in row]) for row in reader))
    try:
        first = next(rows, [])
        if len(first) == len(_NEEDED_COLUMNS) and flag_of(first[-1]) is not None:
            return [_verdict_of(cells, _NEEDED_COLUMNS) for cells in chain([first], rows)]
        headings = _checked_headings(first)
        return [_verdict_of(cells, headings) for cells in rows]
    except (ValueError, csv.Error) as error:
        line = max(1, reader.line_num + n_skipped_lines)
        raise InputError(f"{path}, line {line}: {error}. Correct it.") from error


def _without_padding(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _checked_headings(cells: list[str]) -> list[str]:
    headings = [cell.lower() for cell in cells]
    distinct = set(headings)
    if len(distinct) < len(headings) or not set(_NEEDED_COLUMNS) <= distinct <= set(COLUMNS):
        raise ValueError(
            f"the headings must be {','.join(_NEEDED_COLUMNS)}, and may go on with "
            f"{','.join(COLUMNS[len(_NEEDED_COLUMNS) :])}"
        )
    return headings


def _verdict_of(cells: list[str], headings: Sequence[str]) -> Verdict:
    if len(cells) > len(headings):
        raise ValueError(f"it has {len(cells)} cells, and the headings {len(headings)}")
    if any("\n" in cell for cell in cells[1:]):
        raise ValueError("a quote is left open, here or above")
    row = dict(zip(headings, cells, strict=False))
    image, tag, said, digest, pixels, asked_by, time = (row.get(name, "") for name in COLUMNS)
    if not (image and tag):
        raise ValueError("it must name a photo and a tag")
    if flag_of(said) is None:
        raise ValueError(f"write 1 or 0 for whether the photo has the tag, not '{said}'")
    if not _TIME.fullmatch(time):
        raise ValueError(f"the time '{time}' must be empty, or like 2026-01-31T09:30:00.000Z")
    if time:
        datetime.fromisoformat(time)
    present = (flag_of(said) == 1) if said else None
    image = tag_vocabulary.unescaped(image)
    tag = " ".join(tag_vocabulary.unescaped(tag).split())
    return Verdict(image, tag, present, digest, pixels, asked_by, time)


def verdicts_text(verdicts: Iterable[Verdict]) -> str:
    """The file for these answers."""
    return "".join([csv_text([COLUMNS]), *map(_line, verdicts)])


@lru_cache(maxsize=2**17)
def _line(verdict: Verdict) -> str:
    # Cached, since each answer writes the whole file again.
    cells = verdict._asdict() | {"present": 1 if verdict.present else 0}
    return csv_text([cells.values()])
