"""Entering a file of --verdicts in the history, so that twice, or an older one, changes nothing."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rmsl_cli.errors import InputError
from rmsl_cli.tagging.changes import Changes, counted
from rmsl_cli.tagging.history import (
    DATED,
    HAND,
    PAGE,
    SHEET,
    TYPED,
    AmbiguousName,
    History,
    LogEntry,
)
from rmsl_cli.tagging.verdicts import Verdict
from rmsl_cli.utils.files import digest
from rmsl_cli.utils.text import listing

# The `asked_by` of a download's row, as templates/sheet.js writes it.
_SHEET_EDIT = re.compile(r"sheet/(?P<author>\w+)/(?P<version>\d+)/(?P<known_until>\S*)")
# The ways of the person who runs the command.
_OWN_WAYS = (PAGE, HAND, TYPED)


class _Offer(NamedTuple):
    """A row as an entry, and the time of the last entry that its author can have known of."""

    entry: LogEntry
    known_until: str


def take_up_file(history: History, path: Path, rows: list[Verdict]) -> str:
    """Enter what is new in a file, and return a sentence or two about that."""
    before = {verdict.key: verdict.present for verdict in history.answers()}
    n_entries = len(history.entries)
    overruled = []
    for offer in _offers(history, path, rows):
        verdict = offer.entry.verdict
        present = history.present(verdict.key)
        gives_way = _gives_way(history, offer)
        if gives_way and verdict.present != present:
            overruled.append(f"{verdict.tag} on {verdict.image}")
        is_idle = verdict.present is None and present is None
        counts = offer.entry.counts and not (gives_way or is_idle)
        history.add(offer.entry._replace(counts=counts))

    changes = Changes()
    for pair in {entry.verdict.key for entry in history.entries[n_entries:]}:
        changes.count(before.get(pair), history.present(pair))
    remark = f"{path}: its {counted(len(rows), 'row')} added {changes}."
    if overruled:
        remark += (
            f" Left out, since they were answered or taken back after its sheet was made: "
            f"{listing(overruled)}. To change those, answer them on today's sheet."
        )
    return remark


def _offers(history: History, path: Path, rows: list[Verdict]) -> Iterator[_Offer]:
    """The rows that the history has not met. Typed rows are the newest, and so come last."""
    typed = []
    for row in rows:
        try:
            verdict = history.located(row)
        except AmbiguousName as error:
            raise InputError(f"{path}: {error}") from error
        if edit := _SHEET_EDIT.fullmatch(row.asked_by):
            entry = LogEntry(
                verdict._replace(asked_by=SHEET), SHEET, edit["author"], edit["version"]
            )
            offer = _Offer(entry, edit["known_until"])
        elif row.time or row.pixels:
            # A log gave the row its time, unless it came from a browser, whose clock says nothing.
            # One with hashes and no time is a row by hand that an older release has passed on.
            known_until = "" if row.asked_by == SHEET else row.time
            offer = _Offer(LogEntry(verdict, DATED, version=row.time), known_until)
        else:
            typed.append(row)
            continue
        if not _is_known(history, offer.entry):
            yield offer
    for entry in _new_typed_entries(history, str(path.resolve()), typed):
        yield _Offer(entry, history.latest_time)


def _is_known(history: History, new: LogEntry) -> bool:
    """Whether the history has this very edit, or a later one by the same author."""
    for old in history.about(new.verdict.key):
        agrees = old.verdict.present == new.verdict.present
        if agrees and old.verdict.time == new.version:
            return True
        is_same_author = (old.way, old.author) == (new.way, new.author)
        is_covered = old.version > new.version or (old.version == new.version and agrees)
        if is_same_author and is_covered:
            return True
    return False


def _new_typed_entries(history: History, author: str, rows: list[Verdict]) -> list[LogEntry]:
    """The typed rows that are new or changed since the file at this path was last given."""
    version = digest([(row.image, row.tag, row.present) for row in rows])
    earlier = [entry for entry in history.entries if entry.way == TYPED]
    last_versions = {entry.author: entry.version for entry in earlier}
    is_a_copy = any(entry.version == version and entry.author != author for entry in earlier)
    if not rows or is_a_copy or last_versions.get(author) == version:
        return []
    said = {each.verdict.key: each.verdict.present for each in earlier if each.author == author}
    last_rows = {verdict.key: verdict for verdict in map(history.located, rows)}
    entries = [LogEntry(verdict, TYPED, author, version) for verdict in last_rows.values()]
    new = [each for each in entries if (each.verdict.key, each.verdict.present) not in said.items()]
    # Even a version that says nothing new must be known when a copy of it comes.
    return new or [entries[0]._replace(counts=False)]


def _gives_way(history: History, offer: _Offer) -> bool:
    """Whether something that the author could not have known outranks the offer.

    Of two people's answers on sheets, the one that is brought last stands.
    """
    new = offer.entry
    unseen = [
        old
        for old in history.about(new.verdict.key)
        if old.counts
        and old.verdict.time > offer.known_until
        and (old.way, old.author) != (new.way, new.author)
    ]
    if new.way == DATED or new.verdict.present is None:
        return bool(unseen)
    return any(old.way in _OWN_WAYS or old.verdict.present is None for old in unseen)
