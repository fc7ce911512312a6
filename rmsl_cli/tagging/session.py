"""Keeping a loop and an audit in step with a collection's answers."""

import secrets
from dataclasses import dataclass

import numpy as np

from rmsl_cli.methods.loop.audit import Audit
from rmsl_cli.methods.loop.loop import Loop
from rmsl_cli.tagging.answers import Answers
from rmsl_cli.tagging.encoded import Encoded
from rmsl_cli.tagging.notes import Frozen
from rmsl_cli.tagging.verdicts import AUDIT, tag_key
from rmsl_cli.utils.arrays import Array


@dataclass(frozen=True)
class State:
    """The loop and any audit, with all answers as pictures x tags: 1, -1, and 0 for none.

    `n_taken_back` counts the audit's answers that were taken back, and not given again.
    """

    loop: Loop
    signs: Array
    audit: Audit | None
    n_taken_back: int = 0

    def keywords(self, min_precision: float | None = None) -> Array:
        """The mask of the keywords: every yes, and the loop's keywords where nothing is answered.

        With `min_precision`, the latter are only those that the audit shows to reach it.
        """
        found = np.zeros(self.signs.shape, bool)
        if min_precision is None:
            found = self.loop.keywords()
        elif self.audit is not None:
            for pair in self.audit.certified(min_precision):
                found[pair] = True
        return np.where(self.signs == 0, found, self.signs > 0)

    def n_changed_since_audit(self) -> int:
        """How many unanswered keywords have come or gone since the audit froze them."""
        frozen = np.zeros(self.signs.shape, bool)
        if self.audit is not None:
            frozen[self.audit.rows, self.audit.tags] = True
        return int(np.count_nonzero((frozen != self.loop.keywords()) & (self.signs == 0)))


class Session:
    """A collection's answers, and what follows from them."""

    def __init__(self, answers: Answers, encoded: Encoded) -> None:
        self.answers = answers
        self.encoded = encoded
        self._loop = self._new_loop(answers.classes())

    def _new_loop(self, classes: list[str]) -> Loop:
        loop = self.encoded.loop(classes)
        # A tag that was typed while looking at photos is often the name of a person or a pet.
        for tag in range(len(self.answers.given.classes), len(classes)):
            loop.distrust_name(tag)
        return loop

    def state(self, teach_audit: bool = False) -> State:
        """Teach the loop whatever has changed since the last call.

        An audit's answers are not taught until another answer follows, or `teach_audit` is set,
        so that the keywords of a review that ends with an audit are the ones that it checked.
        """
        answers = self.answers
        classes = answers.classes()
        if classes != self._loop.classes:
            self._loop = self._new_loop(classes)
        signs = answers.signs(classes)
        frozen = answers.notes.frozen
        if frozen is None:
            self._teach(signs)
            return State(self._loop, signs, None)

        # The audit is rebuilt from the verdicts that it has asked for since it began.
        audit = frozen.audit(answers.row_of, classes)
        newer = [verdict for verdict in answers.verdicts() if verdict.time > str(frozen.time)]
        sampled = [verdict for verdict in newer if verdict.asked_by == AUDIT]
        audit_signs = answers.verdict_signs(classes, sampled)
        checked = np.flatnonzero(audit_signs[audit.rows, audit.tags])
        for row, tag in zip(audit.rows[checked], audit.tags[checked], strict=True):
            audit.answer(row, tag, audit_signs[row, tag] > 0)

        has_other_answers = len(newer) > len(checked)
        if has_other_answers or teach_audit:
            self._teach(signs)
        else:
            self._teach(np.where(audit_signs == 0, signs, answers.given_signs(classes)))
        return State(self._loop, signs, audit, self._n_taken_back(audit, str(frozen.time)))

    def _n_taken_back(self, audit: Audit, start: str) -> int:
        answers, classes = self.answers, self._loop.classes
        tags = set(map(tag_key, classes))
        taken_back = [
            verdict
            for verdict in answers.log.read().standing()
            if verdict.present is None and verdict.asked_by == AUDIT and verdict.time > start
            if verdict.pixels in answers.row_of and tag_key(verdict.tag) in tags
        ]
        signs = answers.verdict_signs(classes, taken_back)
        return int(np.count_nonzero(signs[audit.rows, audit.tags]))

    def _teach(self, signs: Array) -> None:
        """Make the loop's answers equal to these."""
        taught = self._loop.answers()
        for row, tag in np.argwhere((taught != 0) & (signs == 0)):
            self._loop.forget(row, tag)
        is_new = (signs != taught) & (signs != 0)
        if is_new.any():
            self._loop.answer_all(signs > 0, is_new)

    def start_audit(self) -> None:
        """Freeze the keywords for a new audit, which replaces the last one."""
        loop = self.state(teach_audit=True).loop
        notes = self.answers.notes
        # A fresh order each time: a person may have seen the start of the last one.
        audit = loop.audit(seed=secrets.randbits(32))
        time = self.answers.log.read().latest_time
        notes.frozen = Frozen.of(audit, self.answers.pictures.keys, loop.classes, time)
        notes.save()
