"""What the review page can ask for and do. It knows nothing of HTTP.

Each public method of `LiveReview` answers one request of templates/review.js, with a dict that
becomes JSON. There, a photo is named by its picture's key, and a tag by its name.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.methods.loop.audit import Audit
from rmsl_cli.tagging.changes import counted
from rmsl_cli.tagging.outcome import Result, percent_interval, quality
from rmsl_cli.tagging.page import catalogue
from rmsl_cli.tagging.session import Session, State
from rmsl_cli.tagging.turns import Turns

ROUND_PHOTOS = 6
Reply = dict[str, Any]


class LiveReview:
    """One review. `write` writes the command's files, and returns their names.

    Threads must call its methods in their `turns`.
    """

    def __init__(
        self, session: Session, top: int, min_precision: float | None, write: Callable[[], str]
    ) -> None:
        self._session = session
        self._answers = session.answers
        self._top = top
        self._min_precision = min_precision
        self._write = write
        self._skipped: set[tuple[int, str]] = set()
        self.turns = Turns(session.answers.log)

    def questions(self, tag: str = "") -> Reply:
        """The next photos of a tag: by default, of the one that has the best question."""
        state = self._session.state()
        loop = state.loop
        # Adding or removing a tag makes a new loop, which does not know the skips.
        for row, name in self._skipped:
            if name in loop.classes:
                loop.skip(row, loop.classes.index(name))
        # An audit's answers are not taught at once, and must not be asked for again meanwhile.
        for row, number in np.argwhere(state.signs != loop.answers()):
            loop.skip(row, number)
        pairs = loop.ask(1, self._number(state, tag))
        if pairs:
            _, best_tag = pairs[0]
            pairs = loop.ask(ROUND_PHOTOS, best_tag)
        return self._round(state, pairs)

    def audit(self, tag: str = "") -> Reply:
        """The audit's next keywords, and its results so far."""
        state = self._session.state()
        audit = state.audit
        if audit is None:
            return self._round(state, []) | {"audit": None}

        chosen = self._number(state, tag)
        pairs = []
        if chosen is None and self._min_precision is not None:
            pairs = audit.ask(ROUND_PHOTOS, min_precision=self._min_precision)
        results = [_audit_row(audit, None, "All tags")]
        for number, name in enumerate(state.loop.classes):
            results.append(_audit_row(audit, number, name))
        if not pairs:
            pairs = audit.ask(ROUND_PHOTOS, chosen)
        reply = self._round(state, pairs)
        summary = quality(state, self._min_precision) if audit.answers().any() else []
        summary += _audit_scope(audit, chosen, tag, has_ended=not pairs)
        return reply | {"audit": results, "summary": " ".join(summary)}

    def catalogue(self) -> Reply:
        """All photos, keywords and answers."""
        result = Result.of(self._session, self._top, self._min_precision)
        return catalogue(result, self._answers) | self.tags()

    def tags(self) -> Reply:
        """The list beside the questions."""
        return {"tags": self._tags(self._session.state())}

    def answer(self, photo: str, tag: str, present: bool | None, asked_by: str) -> Reply:
        """Put an answer on disk, or with None take one back. The reply has the one before."""
        row = self._row(photo)
        tag = self._answers.spelling(tag)
        before = self._answers.verdict(row, tag)
        self._answers.say(row, tag, present, asked_by)
        previous = None
        if before:
            previous = {"present": before.present, "askedBy": before.asked_by}
        return {"tag": tag, "previous": previous}

    def undo(
        self, photo: str, tag: str, present: bool | None, asked_by: str, undone: bool | None
    ) -> Reply:
        """Go back to an earlier answer, unless another tab has changed the `undone` one since."""
        row = self._row(photo)
        verdict = self._answers.verdict(row, tag)
        current = verdict.present if verdict else None
        if current != undone:
            raise InputError("that answer has been changed elsewhere since, so it stays.")
        self._answers.say(row, self._answers.spelling(tag), present, asked_by)
        return {}

    def skip(self, photo: str, tag: str, is_skipped: bool) -> Reply:
        """Leave a pair out of this review's questions, or let it back in."""
        row = self._row(photo)
        pair = (row, self._answers.spelling(tag))
        if is_skipped:
            self._skipped.add(pair)
            return {}
        self._skipped.discard(pair)
        state = self._session.state()
        number = self._number(state, tag)
        if number is not None and not state.signs[row, number]:
            state.loop.forget(row, number)
        return {}

    def add_tag(self, tag: str) -> Reply:
        """Add a tag. The reply has its spelling."""
        return {"tag": self._answers.add_tag(tag)}

    def rename_tag(self, tag: str, name: str) -> Reply:
        """Give a tag another name, or merge it into a tag that has that name."""
        return {"tag": self._answers.rename_tag(tag, name)}

    def remove_tag(self, tag: str) -> Reply:
        """Remove a tag, with its answers."""
        self._answers.remove_tag(tag)
        return {"tag": ""}

    def start_audit(self) -> Reply:
        """Freeze the keywords for a new audit."""
        self._session.start_audit()
        return {}

    def write(self) -> Reply:
        """Write the files, as the command does when it ends."""
        return {"written": self._write()}

    def _row(self, photo: str) -> int:
        if photo not in self._answers.row_of:
            raise InputError("this photo is not in the collection. Reload the page.")
        return self._answers.row_of[photo]

    def _number(self, state: State, tag: str) -> int | None:
        """A tag's index, or None for an unknown tag and for the empty name."""
        classes = state.loop.classes
        return classes.index(tag) if tag in classes else None

    def _round(self, state: State, pairs: list[tuple[int, int]]) -> Reply:
        """A round of questions: a card for each pair of a picture and a tag."""
        pictures = self._answers.pictures
        cards = [
            {
                "id": pictures.keys[row],
                "name": pictures.distinct.photos[row].name,
                "chips": [{"tag": state.loop.classes[tag]}],
            }
            for row, tag in pairs
        ]
        return {"photos": cards, "tags": self._tags(state)}

    def _tags(self, state: State) -> list[Reply]:
        """What the list beside the questions says about each tag."""
        # Each copy of a photo gets the keywords.
        n_keywords = state.keywords(self._min_precision)[self._answers.pictures.rows].sum(axis=0)
        settled, unfound = state.loop.settled(), state.loop.unfound
        n_answers = np.count_nonzero(state.signs, axis=0)
        return [
            {
                "name": name,
                "answers": int(n_answers[tag]),
                "keywords": int(n_keywords[tag]),
                "isSettled": bool(settled[tag]),
                "isUnfound": bool(unfound[tag]),
                "canChange": tag >= len(self._answers.given.classes),
            }
            for tag, name in enumerate(state.loop.classes)
        ]


def _audit_scope(audit: Audit, tag: int | None, name: str, has_ended: bool) -> list[str]:
    """Sentences on why the audit asks about only some keywords, or about no more."""
    if tag is None:
        if not len(audit.tags):
            return ["There is nothing to audit, since no keyword is left without an answer."]
        return ["The audit is complete."] if has_ended else []
    keywords = counted(int(np.count_nonzero(audit.tags == tag)), "keyword")
    scope = f"The audit has {keywords} for '{name}'"
    if has_ended:
        return [f"{scope}, and none is left to check. Choose All tags to go on."]
    return [f"{scope}, and asks only about those while that tag is chosen."]


def _audit_row(audit: Audit, tag: int | None, name: str) -> Reply:
    """A row of the audit's table, for one tag or, with None, for all."""
    answers = audit.answers() if tag is None else audit.answers()[audit.tags == tag]
    n_checked, n_sampled = int(np.count_nonzero(answers)), audit.sample_size(tag)
    precision = percent_interval(*audit.precision(tag)) if n_sampled else ""
    if 0 < n_sampled < n_checked:
        precision += f", by a random {n_sampled:,}"
    return {"name": name, "keywords": len(answers), "checked": n_checked, "precision": precision}
