"""The precision of a frozen set of keywords, from answers about a random sample of them.

Every bound holds whenever the person stops, even if they stop because it looks good. It is the
prior-posterior ratio martingale for sampling without replacement, of Waudby-Smith and Ramdas,
Confidence sequences for sampling without replacement (2020).
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, logsumexp
from scipy.stats import betabinom

from rmsl_cli.errors import InputError
from rmsl_cli.rules import FRACTION, Number
from rmsl_cli.utils.arrays import Array

RISK = 0.05
# The working prior on the precision. Any gives valid intervals; this one leans towards high ones.
_PRIOR = (2, 1)
# To certify a precision, these shares of the surest keywords are tested in turn. Each starts with
# a part of the risk, and one that passes hands all that it has on to the next (Wiens's fallback).
_LEVELS = {0.1: RISK / 2, 0.25: 0.0, 0.5: 0.0, 0.75: 0.0, 1.0: RISK / 2}
# A smaller level is not worth its part of the risk.
_FEWEST_KEYWORDS = 30
# A level with less evidence than this is not asked about any further.
_HOPELESS = 0.05
# math.exp overflows a little above this.
_LARGEST_EXPONENT = 700


class Precision(NamedTuple):
    """The share of right keywords in a sample, and a 95% interval for that share among all."""

    estimate: float
    low: float
    high: float


class _Tally(NamedTuple):
    """The numbers of keywords, of those in the sample, and of the right ones in the sample."""

    keywords: int
    answered: int
    right: int

    def log_likelihoods(self, totals: Array) -> Array:
        """The sample's hypergeometric log-probability, if `totals` of all keywords are right."""
        wrong = self.answered - self.right
        return (
            _log_choose(totals, self.right)
            + _log_choose(self.keywords - totals, wrong)
            - _log_choose(self.keywords, self.answered)
        )

    def possible_totals(self) -> Array:
        """Every number of right keywords that the sample leaves possible."""
        return np.arange(self.right, self.right + self.keywords - self.answered + 1)

    def evidence(self, precision: float) -> float:
        """An e-value against the hypothesis that the keywords fall short of this precision."""
        needed = math.ceil(round(precision * self.keywords, 9))
        totals = self.possible_totals()
        if totals[0] >= needed:
            return math.inf
        if totals[-1] < needed:
            return 0.0
        # The mean likelihood of the totals that reach it, over that of the best one that does not.
        enough = logsumexp(self.log_likelihoods(totals[totals >= needed]))
        ratio = enough - math.log(self.keywords - needed + 1)
        ratio = ratio - self.log_likelihoods(np.array(needed - 1))
        return math.exp(min(ratio, _LARGEST_EXPONENT))


def _log_choose(n: Array | int, k: int) -> Array:
    return -np.log(n + 1) - betaln(n - k + 1, k + 1)


class Audit:
    """A random check of keywords that no longer change. `Loop.audit` makes one.

    Its answers do not reach the loop. Give them to `Loop.answer` too, if it should learn from them.
    The audit still speaks of the keywords as they were.

    Parameters
    ----------
    rows : array of int of shape (n_keywords,)
        The photo of each keyword. The keywords must be in a uniformly random order.
    tags : array of int of shape (n_keywords,)
        The tag of each keyword.
    probabilities : array of shape (n_keywords,)
        How sure the model was of each.

    Attributes
    ----------
    rows, tags, probabilities : array of shape (n_keywords,)
        As given.

    Notes
    -----
    The sample is as much of the random order as has been answered without a gap. The interval is a
    confidence sequence for sampling without replacement (Waudby-Smith and Ramdas, 2020). It holds
    whenever you stop, even if you stop because it looks good. In return it is about 1.4 times as
    wide as an interval for a sample size that was fixed beforehand.

    Each tag's interval holds at 95% on its own, and so does each new audit's. So do not begin
    audits until one looks good.

    Examples
    --------
    An audit of 200 keywords of one tag, of which nine in ten are right:

    >>> import numpy as np
    >>> from rmsl_cli.methods.loop.audit import Audit
    >>> rows = np.random.default_rng(0).permutation(200)
    >>> audit = Audit(rows, np.zeros(200, int), np.full(200, 0.8))
    >>> for row, tag in audit.ask(60):
    ...     audit.answer(row, tag, row % 10 != 0)
    >>> estimate, low, high = audit.precision()
    >>> audit.sample_size(), 0.7 < low < 0.9 < high
    (60, True)
    """

    def __init__(self, rows: Array, tags: Array, probabilities: Array) -> None:
        self.rows = rows
        self.tags = tags
        self.probabilities = probabilities
        self._signs = np.zeros(len(rows), np.int8)

    def ask(
        self, count: int, tag: int | None = None, *, min_precision: float | None = None
    ) -> list[tuple[int, int]]:
        """The next keywords to check. Each must be answered before those after it count.

        Parameters
        ----------
        count : int
            How many keywords. Fewer are returned if fewer are left.
        tag : int, default=None
            Take this tag's keywords alone. None takes all.
        min_precision : float, default=None
            Take the keywords that `certified` tests next for this precision. There are none once it
            can keep no more. It cannot be given together with `tag`.

        Returns
        -------
        list of (int, int)
            Pairs of `row` and `tag`: the numbers of a photo and of a class.
        """
        count = Number(0, whole=True).check("count", count)
        chosen = self._of_tag(tag)
        if min_precision is not None:
            if tag is not None:
                raise InputError("min_precision holds for all tags together; leave out the tag.")
            _, chosen = self._test_levels(min_precision)
        places = np.flatnonzero(chosen & (self._signs == 0))[:count]
        return list(zip(self.rows[places].tolist(), self.tags[places].tolist(), strict=True))

    def answer(self, row: int, tag: int, present: bool) -> None:
        """Say whether a keyword is right. A second answer replaces the first.

        Parameters
        ----------
        row : int
            The number of a photo, from 0.
        tag : int
            The number of a class, from 0.
        present : bool
            True if the photo has the tag.
        """
        self._signs[self._place(row, tag)] = sign_of(present)

    def forget(self, row: int, tag: int) -> None:
        """Take an answer back.

        Parameters
        ----------
        row : int
            The number of a photo, from 0.
        tag : int
            The number of a class, from 0.
        """
        self._signs[self._place(row, tag)] = 0

    def answers(self) -> Array:
        """The answers so far, whether or not they are part of a sample.

        Returns
        -------
        array of shape (n_keywords,)
            1 for a right keyword, -1 for a wrong one and 0 for no answer.
        """
        return self._signs.copy()

    def sample_size(self, tag: int | None = None) -> int:
        """The number of answers behind `precision`.

        Parameters
        ----------
        tag : int, default=None
            Take this tag's keywords alone. None takes all.

        Returns
        -------
        int
            The answers up to the first gap in the random order.
        """
        return self._tally(self._of_tag(tag)).answered

    def precision(self, tag: int | None = None) -> Precision:
        """The share of the frozen keywords that are right.

        Parameters
        ----------
        tag : int, default=None
            Take this tag's keywords alone. None takes all.

        Returns
        -------
        Precision
            The named tuple (estimate, low, high), with the ends of a 95% interval. With no answer,
            they are NaN, 0 and 1.
        """
        tally = self._tally(self._of_tag(tag))
        if not tally.answered:
            return Precision(math.nan, 0.0, 1.0)
        totals = tally.possible_totals()
        on_average = betabinom.logpmf(tally.right, tally.answered, *_PRIOR)
        plausible = totals[tally.log_likelihoods(totals) > on_average + math.log(RISK)]
        low, high = plausible[[0, -1]] / tally.keywords
        return Precision(tally.right / tally.answered, float(low), float(high))

    def certified(self, min_precision: float) -> list[tuple[int, int]]:
        """The largest set of the surest keywords that the answers show to reach a precision.

        The surest 10%, 25%, 50%, 75% and 100% of the keywords are tested in turn. The chance that
        those returned fall short is at most 5%.

        Parameters
        ----------
        min_precision : float
            The wanted precision, from 0 to 1. Choose it before you look at the answers.

        Returns
        -------
        list of (int, int)
            Pairs of `row` and `tag`. There are none if the answers show too little.
        """
        passed, _ = self._test_levels(min_precision)
        return list(zip(self.rows[passed].tolist(), self.tags[passed].tolist(), strict=True))

    def _test_levels(self, min_precision: float) -> tuple[Array, Array]:
        """Masks of the widest level that passes, and of the next one that still may."""
        FRACTION.check("min_precision", min_precision)
        # Ties are broken by the photo and the tag, since the order of drawing must have no say.
        surest_first = np.lexsort((self.tags, self.rows, -self.probabilities))
        ranks = np.argsort(surest_first)
        nothing = np.zeros(len(ranks), bool)
        passed = nothing
        pending = None
        risk = 0.0
        for share, own_risk in _LEVELS.items():
            risk += own_risk
            level = ranks < share * len(ranks)
            if share < 1 and level.sum() < _FEWEST_KEYWORDS:
                continue
            evidence = self._tally(level).evidence(min_precision)
            if risk > 0 and evidence >= 1 / risk:
                passed = level
                pending = None
            else:
                risk = 0.0
                if pending is None:
                    pending = level if evidence > _HOPELESS else nothing
        if pending is None:
            return passed, nothing
        return passed, pending

    def _tally(self, chosen: Array) -> _Tally:
        """The answers about some keywords, as far as they run without a gap in the random order.

        That is a uniform sample of those keywords, whichever other ones were asked about.
        """
        signs = self._signs[chosen]
        gaps = np.flatnonzero(signs == 0)
        sample = signs[: gaps[0]] if len(gaps) else signs
        return _Tally(len(signs), len(sample), int((sample > 0).sum()))

    def _of_tag(self, tag: int | None) -> Array:
        if tag is None:
            return np.ones(len(self.tags), bool)
        return self.tags == Number(0, whole=True).check("tag", tag)

    def _place(self, row: int, tag: int) -> int:
        places = np.flatnonzero((self.rows == row) & (self.tags == tag))
        if not len(places):
            raise InputError(
                f"photo {row} with tag {tag} is not among the audit's keywords. "
                "Answer the pairs that its ask() returns."
            )
        return int(places[0])


def sign_of(present: object) -> int:
    """1 for a yes, and -1 for a no."""
    if not np.isscalar(present) or present not in (0, 1):
        raise InputError(f"an answer is True or False, not {present!r}.")
    return 1 if present else -1
