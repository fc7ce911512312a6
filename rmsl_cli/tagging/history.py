"""Everything that was ever said about some photos, in the order in which rmsl-tag heard it."""

from collections.abc import Iterable
from copy import copy
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from rmsl_cli.errors import InputError
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.verdicts import AUDIT, Pair, Verdict
from rmsl_cli.utils.text import listing

# The ways by which an entry comes.
PAGE = "page"  # the review page
HAND = "hand"  # an edit of the verdicts file
TYPED = "typed"  # a row without a time, in a file of --verdicts
SHEET = "sheet"  # an edit in a sheet's download
DATED = "dated"  # a row that rmsl-tag wrote elsewhere, or that an older release wrote


class AmbiguousName(InputError):
    """A row names several photos. The message lacks the row's file."""


class LogEntry(NamedTuple):
    """An answer or a take-back, and where it came from.

    For a sheet, `author` names the browser, and `version` sorts its edits. For a typed row, they
    are its file's path and hash. For a dated row, `version` is the time that it bore.

    An entry that does not count is kept so that its file is known when it comes again.
    """

    verdict: Verdict
    way: str = PAGE
    author: str = ""
    version: str = ""
    counts: bool = True
    former_names: tuple[str, ...] = ()


class History:
    """The entries, oldest first. A pair's answer is its last entry that counts.

    Each entry's time is later than all before it, whatever the clock says.
    """

    def __init__(self, pictures: Pictures, entries: Iterable[LogEntry] = ()) -> None:
        self.pictures = pictures
        self.entries: list[LogEntry] = []
        self.latest_time = ""
        self._of_pair: dict[Pair, list[LogEntry]] = {}
        self._standing: dict[Pair, Verdict] = {}
        self._of_name: dict[str, Verdict] = {}
        for entry in entries:
            self.restore(entry)

    def copy(self) -> "History":
        """A history that later entries of this one do not change."""
        other = copy(self)
        other.entries = list(self.entries)
        other._of_pair = dict(self._of_pair)
        other._standing = dict(self._standing)
        other._of_name = dict(self._of_name)
        return other

    def restore(self, entry: LogEntry) -> None:
        """Append an entry with the time that it has, under its photo's name of today."""
        verdict = self._located_if_clear(entry.verdict)
        former_names = entry.former_names
        if entry.verdict.image not in (verdict.image, *former_names):
            former_names += (entry.verdict.image,)
        entry = entry._replace(verdict=verdict, former_names=former_names)
        self.entries.append(entry)
        self.latest_time = max(self.latest_time, verdict.time)
        # A new list, since a copy may share the old one.
        self._of_pair[verdict.key] = [*self.about(verdict.key), entry]
        self._of_name |= dict.fromkeys([*former_names, verdict.image], verdict)
        if entry.counts:
            self._standing.pop(verdict.key, None)
            self._standing[verdict.key] = verdict

    def add(self, entry: LogEntry) -> None:
        """Append an entry as the newest."""
        verdict = entry.verdict._replace(time=self._next_time())
        before = self._standing.get(verdict.key)
        if before and before.asked_by == AUDIT:
            # An audit's answer that is corrected, or taken back and given again, is in its sample.
            verdict = verdict._replace(asked_by=AUDIT)
        self.restore(entry._replace(verdict=verdict))

    def _next_time(self) -> str:
        time = datetime.now(UTC)
        if self.latest_time:
            time = max(time, datetime.fromisoformat(self.latest_time) + timedelta(milliseconds=1))
        return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def located(self, row: Verdict) -> Verdict:
        """A file's row, with the name and the hashes of the photo that it means.

        A name that could mean several photos raises `AmbiguousName`.
        """
        verdict = self._located_if_clear(row)
        if not (verdict.pixels or verdict.digest) and (names := self.pictures.ending_in(row.image)):
            raise AmbiguousName(
                f"the row for '{row.tag}' on '{row.image}' could mean any of "
                f"{listing(list(names.values()))}. Write the photo's name with its folder."
            )
        return verdict

    def _located_if_clear(self, row: Verdict) -> Verdict:
        verdict = self.pictures.located(row)
        if verdict.pixels or verdict.digest:
            return verdict
        known = self._of_name.get(row.image)
        if known and (known.pixels or known.digest):
            # The photo that had this name has been renamed, or is away.
            return row._replace(image=known.image, digest=known.digest, pixels=known.pixels)
        rows = list(self.pictures.ending_in(row.image))
        return self.pictures.about(rows[0], row) if len(rows) == 1 else row

    def about(self, pair: Pair) -> list[LogEntry]:
        """A pair's entries, oldest first."""
        return self._of_pair.get(pair, [])

    def standing(self) -> list[Verdict]:
        """The last word on each pair, oldest first. It may be a take-back."""
        return list(self._standing.values())

    def answers(self) -> list[Verdict]:
        """The answers that stand, oldest first."""
        return [verdict for verdict in self._standing.values() if verdict.present is not None]

    def answer(self, pair: Pair) -> Verdict | None:
        """A pair's answer, if it has one."""
        verdict = self._standing.get(pair)
        return None if verdict is None or verdict.present is None else verdict

    def present(self, pair: Pair) -> bool | None:
        """Whether the picture has the tag, or None if that is unknown."""
        verdict = self._standing.get(pair)
        return None if verdict is None else verdict.present
