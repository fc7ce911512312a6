"""Methods that buy their labels one answer at a time, for `experiment=loop`.

The training labels play the person. A method sees one only when it asks about that pair.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from rmsl_cli.methods.base import RANDOM_STATE, Annotator, seed_of
from rmsl_cli.methods.filling import UNKNOWN_LABELS
from rmsl_cli.methods.loop.keyworder import Memory, finite_log_odds
from rmsl_cli.methods.loop.loop import Loop
from rmsl_cli.methods.loop.photo_space import Points, Space
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, FRACTION, POSITIVE, Choice, Number, Rule
from rmsl_cli.utils.arrays import Array

_RULES: dict[str, Rule] = {
    "answers": Number(0, whole=True),
    "per_round": COUNT,
    "wrong": FRACTION,
    "random_state": RANDOM_STATE,
}


@dataclass(eq=False, repr=False)
class _Asking(Annotator):
    """A score is the log-odds less those of the tag's threshold, so keywords score 0 or more."""

    handles = (UNKNOWN_LABELS,)
    takes_names = True
    takes_regions = True
    decides_at_zero = True

    answers: int = 10
    per_round: int = 2
    wrong: float = 0.0
    random_state: int | None = None

    def learned(self, view_names: Sequence[str]) -> dict[str, float]:
        """`regions` is the number of regions of an image, if they were read."""
        names = self._space().names
        return {"regions": float(names.regions[0].count)} if names and names.regions else {}

    def _space(self) -> Space:
        raise NotImplementedError

    def _loop(self, views: list[View], n_tags: int) -> Loop:
        names = [str(tag) for tag in range(n_tags)]
        return Loop(views, names, self.class_vectors_, seed_of(self), scaling="none")

    def _replies(self, Y: Array, rng: np.random.Generator) -> Array:
        """What the person would say of each pair: 1, -1, or 0 if they cannot tell."""
        return np.where(rng.random(Y.shape) < self.wrong, -Y, Y).astype(np.int8)

    def _rounds(self) -> list[int]:
        """For each round, how many answers it gives to each tag."""
        starts = range(0, self.answers, self.per_round)
        return [min(self.per_round, self.answers - start) for start in starts]


@dataclass(eq=False, repr=False)
class SimulatedLoop(_Asking):
    """`Loop` as a method, with its questions answered from the training labels (`method=loop`).

    The training labels play the person: the method sees one only when it asks about that pair. A
    score is the log-odds less those of the tag's threshold, so keywords score 0 or more.

    Parameters
    ----------
    answers : int, default=10
        The number of answers for each tag, on average.
    per_round : int, default=2
        The number of answers for each tag between two fits.
    wrong : float, default=0.0
        The share of the answers that are wrong.
    random_state : int, default=None
        Seeds the questions and the wrong answers.
        With None, a run gives its own seed, and any other fit uses 0.
    questions : {"gain", "random"}, default="gain"
        "gain" asks what `Loop.ask` chooses. "random" asks about photos drawn at random for each
        tag.

    Attributes
    ----------
    keyworder_ : Keyworder
        What the loop has learnt.
    class_vectors_ : list of ClassVectors or None
        Each view's class vectors, or None for a view that has none.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.
    """

    rules: ClassVar = _RULES | {"questions": Choice("gain", "random")}

    questions: str = "gain"

    def _fit(self, views: list[View], Y: Array) -> None:
        rng = np.random.default_rng(seed_of(self))
        loop = self._loop(views, Y.shape[1])
        replies = self._replies(Y, rng)
        if self.questions == "random":
            is_drawn = _lowest(rng.random(Y.shape), replies != 0, self.answers)
            loop.answer_all(replies > 0, is_drawn)
        else:
            for row, tag in np.argwhere(replies == 0):
                loop.skip(row, tag)
            for size in self._rounds():
                for row, tag in loop.ask(size * Y.shape[1]):
                    loop.answer(row, tag, replies[row, tag] > 0)
        self.keyworder_ = loop.keyworder()

    def _space(self) -> Space:
        return self.keyworder_.space

    def _scores(self, views: list[View]) -> Array:
        return self.keyworder_.margins(views)


@dataclass(eq=False, repr=False)
class UncertaintySampling(_Asking):
    """Active learning with a logistic regression for each tag (`method=uncertainty_sampling`).

    This is the baseline for `Loop`. Each round asks, for each tag, about the photos whose
    probability is nearest to a half.

    The training labels play the person: the method sees one only when it asks about that pair. A
    score is the log-odds less those of the tag's threshold, so keywords score 0 or more.

    Parameters
    ----------
    answers : int, default=10
        The number of answers for each tag, on average.
    per_round : int, default=2
        The number of answers for each tag between two fits.
    wrong : float, default=0.0
        The share of the answers that are wrong.
    random_state : int, default=None
        Seeds the questions and the wrong answers.
        With None, a run gives its own seed, and any other fit uses 0.
    C : float, default=100.0
        The inverse strength of the regression's penalty.

    Attributes
    ----------
    regressions_ : dict of int to (array, float)
        The weights and the intercept of each tag that has had both a yes and a no.
    start_ : Keyworder
        A `Loop` before any answer, which scores the other tags.
    memory_ : Memory
        The answers, which are repeated for the photos that they were about.
    class_vectors_ : list of ClassVectors or None
        Each view's class vectors, or None for a view that has none.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    It starts from the same keywords as `Loop`. Until a tag has both a yes and a no, it keeps the
    keywords of its name and asks near their threshold, or at random without a name. The name's
    match is also a feature of the regression.
    """

    rules: ClassVar = _RULES | {"C": POSITIVE}

    C: float = 100.0

    def _fit(self, views: list[View], Y: Array) -> None:
        rng = np.random.default_rng(seed_of(self))
        self.start_ = self._loop(views, Y.shape[1]).keyworder()
        replies = self._replies(Y, rng)
        signs = np.zeros(Y.shape, np.int8)
        points = self.start_.space.points(views, np.float64)
        start = self.start_.margins(views)
        self.regressions_: dict[int, tuple[Array, float]] = {}
        for size in self._rounds():
            doubts = np.abs(self._regressed(points, start))
            if not any(self.class_vectors_):
                waiting = [tag for tag in range(Y.shape[1]) if tag not in self.regressions_]
                doubts[:, waiting] = rng.random((len(Y), len(waiting)))
            asked = _lowest(doubts, (replies != 0) & (signs == 0), size)
            signs[asked] = replies[asked]
            has_yes_and_no = (signs > 0).any(axis=0) & (signs < 0).any(axis=0)
            for tag in np.flatnonzero(has_yes_and_no).tolist():
                rows = np.flatnonzero(signs[:, tag])
                regression = _logistic_regression(self.C)
                regression.fit(_features(points[rows], tag), signs[rows, tag])
                self.regressions_[tag] = regression.coef_[0], float(regression.intercept_[0])
        answered = signs.any(axis=1)
        self.memory_ = Memory.of(points.coordinates[answered], signs[answered])

    def _space(self) -> Space:
        return self.start_.space

    def _regressed(self, points: Points, start: Array) -> Array:
        scores = start.copy()
        for tag, (weights, intercept) in self.regressions_.items():
            scores[:, tag] = _features(points, tag) @ weights + intercept
        return scores

    def _scores(self, views: list[View]) -> Array:
        points = self.start_.space.points(views, np.float64)
        probabilities = expit(self._regressed(points, self.start_.margins(views)))
        return finite_log_odds(self.memory_.recall(points.coordinates, probabilities))


def _features(points: Points, tag: int) -> Array:
    """The photos' coordinates, beside their match with the tag's name if there are names."""
    return np.hstack([points.coordinates, points.matches[:, tag : tag + 1]])


def _lowest(values: Array, allowed: Array, count: int) -> Array:
    """A mask of the `count` allowed entries with the lowest values in each column."""
    rows = np.argsort(np.where(allowed, values, np.inf), axis=0, kind="stable")[:count]
    chosen = np.zeros(values.shape, bool)
    np.put_along_axis(chosen, rows, True, axis=0)
    return chosen & allowed


def _logistic_regression(C: float) -> LogisticRegression:
    regression = LogisticRegression(max_iter=1000)
    # scikit-learn 1.10 replaced C by its inverse.
    if "alpha" in regression.get_params():
        return regression.set_params(alpha=1 / C)
    return regression.set_params(C=C)
