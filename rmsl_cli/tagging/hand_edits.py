"""Finding what a person has changed in the verdicts file, and entering it in the history."""

from rmsl_cli.tagging.changes import Changes, counted
from rmsl_cli.tagging.history import DATED, HAND, History, LogEntry
from rmsl_cli.tagging.verdicts import Pair, Verdict


def take_up_edits(history: History, rows: list[Verdict]) -> str:
    """Make the history agree with the verdicts file's rows. Return what changed, if anything did.

    A row that was written or changed is the newest word on its pair, wherever it stands. A row
    that was deleted is a take-back.
    """
    if not history.entries:
        _restore_dated_rows(history, rows)
    rows = [_located(history, row) for row in rows]
    ours = [row for row in rows if _is_ours(history, row)]
    # Among several on one pair, a row that was typed whole comes after one that was changed.
    edited = sorted((row for row in rows if not _is_ours(history, row)), key=_is_undated)

    # An editor that was open for a while saves a copy that lacks the answers since.
    opened = max((row.time for row in rows), default="")
    wanted = {verdict.key: verdict._replace(present=None) for verdict in history.answers()}
    wanted |= {row.key: row for row in sorted(ours, key=lambda row: row.time)}
    unseen = {pair for pair in wanted if edited and _is_answered_since(history, pair, opened)}
    wanted = {
        pair: row
        for pair, row in wanted.items()
        if pair not in unseen and row.present != history.present(pair)
    }
    wanted |= {row.key: row for row in edited}

    changes = Changes()
    for pair, row in wanted.items():
        changes.count(history.present(pair), row.present)
        history.add(LogEntry(row, HAND))
    if not wanted:
        return ""
    remark = f"your edits added {changes}."
    if n_kept := len(unseen - wanted.keys()):
        remark += (
            f" It lacked the newest {counted(n_kept, 'answer')}, as if it was open meanwhile. "
            "Those are back in it; delete them again if you meant to."
        )
    return remark


def _restore_dated_rows(history: History, rows: list[Verdict]) -> None:
    """Begin the history of a verdicts file that has no log. The times tell an audit's answers."""
    for row in sorted(rows, key=lambda row: row.time):
        if row.time:
            history.restore(LogEntry(row, DATED, version=row.time))


def _is_undated(row: Verdict) -> bool:
    return not row.time


def _located(history: History, row: Verdict) -> Verdict:
    """The row's photo. If only its name was changed, as in a copied row, the name decides."""
    by_hashes = history.located(row)
    if by_hashes.image == row.image:
        return by_hashes
    entries = [entry for entry in history.about(by_hashes.key) if entry.verdict.time == row.time]
    if not entries or row.image in entries[0].former_names:
        return by_hashes
    by_name = history.located(Verdict(row.image, row.tag, row.present))
    return by_name if by_name.pixels not in ("", by_hashes.pixels) else by_hashes


def _is_ours(history: History, row: Verdict) -> bool:
    """Whether the row is as rmsl-tag once wrote it."""
    said = (entry.verdict for entry in history.about(row.key))
    return any((each.time, each.present) == (row.time, row.present) for each in said)


def _is_answered_since(history: History, pair: Pair, time: str) -> bool:
    """Whether the last word on a pair is later than this, and did not come from the file itself."""
    counting = [entry for entry in history.about(pair) if entry.counts]
    return bool(counting) and counting[-1].verdict.time > time and counting[-1].way != HAND
