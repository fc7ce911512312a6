"""`Loop`: a collection, the answers about it so far, and what to ask next."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError
from rmsl_cli.limits import check_memory
from rmsl_cli.methods.base import _check_names, check_views, signed_labels
from rmsl_cli.methods.loop.audit import Audit, sign_of
from rmsl_cli.methods.loop.keyworder import Keyworder, Memory
from rmsl_cli.methods.loop.photo_space import Settings, Space
from rmsl_cli.methods.loop.posterior import Posterior, Process, best_cut, fit_posterior, held_out
from rmsl_cli.methods.loop.questions import WHOLE_POOL, Pool, Question, Queue, ranked_questions
from rmsl_cli.numerics.scaling import Scaler, fit_scaler
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import SEED, Number

# A tag has settled if its next answer promises less F1 than this. That promise is believed
# after so many yeses and so many noes, or so many answers in all.
_SETTLED_GAIN, _SETTLED_EACH, _SETTLED_ANSWERS = 0.002, 5, 30
# No keyword is less likely than this, even if nothing better is to be had. A tag that has neither
# a name nor a no to bound it needs more, or one yes would spread far.
_LOWEST_THRESHOLD, _LOWEST_UNBOUNDED = 0.2, 0.4
_QUESTIONS, _AUDITS = range(2)


class _Scores(NamedTuple):
    """One tag's probability for every photo, and the least that a keyword has."""

    probabilities: Array
    threshold: float


@dataclass
class _Beliefs:
    """What follows from one tag's answers. The parts beyond the posterior are made when needed."""

    posterior: Posterior
    scores: _Scores | None = None
    questions: Queue | None = None

    def __getstate__(self) -> dict[str, Any]:
        # A queue holds a generator, which cannot be copied or pickled.
        return vars(self) | {"questions": None}


class Loop:
    """Finds a collection's keywords from few yes-or-no answers, and chooses the questions.

    Each tag is a Gaussian process classifier that starts from the tag's name. A tag's results
    depend on its own answers alone, and not on their order.

    Parameters
    ----------
    features : array of shape (n, d), or a list of them
        One row for each photo, in one view or several.
    classes : list of str
        The c tags' names.
    class_vectors : array of shape (c, d), optional
        The names as the photos' encoder embeds them. With several views, a list that has such an
        array or None for each. Without names, a tag has no keyword until it has a yes.
    seed : int, default 0
        Seeds the choice of questions and the audits.
    scaling : str, default "unit"
        How each view is scaled first, as in `rmsl-run`. "auto" suits tables and histograms.
    settings : Settings, optional
        The model's constants, for research.

    Attributes
    ----------
    classes : list of str
        As given.
    scalers : list of Scaler
        What was applied to each view.

    Examples
    --------
    >>> loop = Loop(features, ["dog", "cat"], class_vectors)
    >>> for row, tag in loop.ask(20):
    ...     loop.answer(row, tag, truth[row, tag])
    >>> keywords = loop.keywords()
    """

    def __init__(
        self,
        features: Any,
        classes: Sequence[str],
        class_vectors: Any = None,
        seed: int = 0,
        *,
        scaling: str = "unit",
        settings: Settings | None = None,
    ) -> None:
        self.classes = [] if isinstance(classes, str) else [str(name) for name in classes]
        if not self.classes or len(set(self.classes)) < len(self.classes):
            raise InputError("classes must be a list of one or more names, all different.")
        self._seed = SEED.check("seed", seed)
        given = check_views(features)
        shape = len(given[0]), len(self.classes)
        width = sum(view.shape[1] for view in given)
        check_memory(shape[0] * (4 * width + 40 * shape[1]), f"a loop on {shape[0]:,} photos")
        self.scalers = [fit_scaler(view, scaling) for view in given]
        views = list(map(_scaled, given, self.scalers))
        names = _check_names(class_vectors, given, len(self.classes))
        if scaling != "none":
            pairs = zip(names, self.scalers, strict=True)
            names = [vectors and replace(vectors, scaler=scaler) for vectors, scaler in pairs]
        self._space = Space.fit(views, names, len(self.classes), settings or Settings())
        self._points = self._space.points(views)
        self._signs = np.zeros(shape, np.int8, order="F")
        self._beliefs: dict[int, _Beliefs] = {}
        self._skipped = np.zeros(shape, bool)
        self._started: dict[int, _Scores] = {}
        self._audit_rng = np.random.default_rng([self._seed, _AUDITS])

    def answer(self, row: int, tag: int, present: bool) -> None:
        """Say whether a photo has a tag. A second answer replaces the first.

        Parameters
        ----------
        row, tag : int
            The numbers of a photo and of a class, from 0. The pair need not have been asked.
        present : bool
        """
        self._set(row, tag, sign_of(present))

    def forget(self, row: int, tag: int) -> None:
        """Take back the answer about a photo and a tag, or a skip."""
        self._set(row, tag, 0)
        self._skipped[self._checked(row, tag)] = False

    def skip(self, row: int, tag: int) -> None:
        """Leave a pair unknown, and do not ask about it again."""
        self._skipped[self._checked(row, tag)] = True

    def answer_all(self, labels: Any, known: Any = None) -> None:
        """Give many answers at once, such as those of a tags file.

        Parameters
        ----------
        labels : array of shape (n, c)
            1 for yes, -1 for no and 0 for unknown; with `known`, 1 or 0.
        known : array of bool of shape (n, c), optional
            Where `labels` holds an answer.
        """
        if np.shape(labels) != self._signs.shape:
            raise InputError(
                f"labels have the shape {np.shape(labels)}; they must be photos x classes, "
                f"{self._signs.shape}."
            )
        if known is None:
            if np.min(labels) >= 0 and not np.all(labels):
                raise InputError(
                    "labels hold 0 and no -1, so 0 could mean absent or unknown. "
                    "Pass known=<mask of the known labels>."
                )
            known = np.not_equal(labels, 0)
        signs = signed_labels(labels, None, len(self._signs), known, may_be_empty=True)
        np.copyto(self._signs, signs, where=signs != 0, casting="unsafe")
        for tag in np.flatnonzero(signs.any(axis=0)).tolist():
            self._beliefs.pop(tag, None)

    def start_from(self, tag: int, probabilities: Array, threshold: float) -> None:
        """Let a tag start from another model's opinion, in place of its name.

        Parameters
        ----------
        tag : int
        probabilities : array of shape (n,)
            They are the tag's own until it has an answer.
        threshold : float
            The least probability of a keyword until then.
        """
        deviations = np.sqrt(1 + self._space.variance(self._checked_tag(tag), self._points))
        self._points.means[:, tag] = deviations * ndtri(np.clip(probabilities, 1e-4, 1 - 1e-4))
        self._started[tag] = _Scores(probabilities, threshold)
        self._beliefs.pop(tag, None)

    def ask(self, count: int, tag: int | None = None) -> list[tuple[int, int]]:
        """The questions that promise the largest rise in the mean F1 over tags, best first.

        Asking changes nothing: the same questions come until some are answered or skipped.

        Parameters
        ----------
        count : int
            How many. Fewer are returned if fewer are left.
        tag : int, optional
            Ask about this tag alone.

        Returns
        -------
        list of (int, int)
            The numbers of a photo and of a class.
        """
        count = Number(0, whole=True).check("count", count)
        tags = range(len(self.classes)) if tag is None else [self._checked_tag(tag)]
        self._plan(tags)

        def ranked(tag: int) -> Iterator[tuple[float, int, int]]:
            return ((-question.gain, question.row, tag) for question in self._questions(tag))

        return [(row, tag) for _, row, tag in islice(heapq.merge(*map(ranked, tags)), count)]

    def gains(self) -> Array:
        """For each tag, the rise in its F1 that its best question promises; 0 if none is left."""
        tags = range(len(self.classes))
        self._plan(tags)
        return np.array([next(self._questions(tag), Question(-1, 0.0)).gain for tag in tags])

    def settled(self) -> Array:
        """For each tag, whether further answers promise little. That is no measure of quality."""
        n_yes, n_no = (self._signs > 0).sum(axis=0), (self._signs < 0).sum(axis=0)
        has_both = np.minimum(n_yes, n_no) >= _SETTLED_EACH
        has_many = n_yes + n_no >= min(_SETTLED_ANSWERS, len(self._signs))
        return (has_both | has_many) & (self.gains() < _SETTLED_GAIN)

    def answers(self) -> Array:
        """An n x c matrix with 1 for yes, -1 for no and 0 for no answer."""
        return self._signs.copy()

    def probabilities(self) -> Array:
        """The n x c probabilities that a photo has a tag; 1 or 0 where that was answered."""
        return np.array([self._scored(tag).probabilities for tag in range(len(self.classes))]).T

    def thresholds(self) -> Array:
        """For each tag, the least probability of a keyword: the one with the best expected F1."""
        return np.array([self._scored(tag).threshold for tag in range(len(self.classes))])

    def keywords(self) -> Array:
        """An n x c mask of the keywords. Answered pairs are as answered."""
        scored = map(self._scored, range(len(self.classes)))
        return np.array([each.probabilities >= each.threshold for each in scored]).T

    def held_out(self) -> Array:
        """For each answered pair, its probability without that answer; NaN for the others."""
        chances = np.full(self._signs.shape, np.nan)
        for tag, signs in enumerate(self._signs.T):
            rows, posterior = np.flatnonzero(signs), self._believed(tag).posterior
            chances[rows, tag] = held_out(self._space, tag, posterior, self._points, rows)
        return chances

    def audit(self, seed: int | None = None) -> Audit:
        """Freeze the keywords that nobody has answered, for a check on a random sample.

        Parameters
        ----------
        seed : int, optional
            Seeds the sample. By default each call draws a new one, from the loop's seed.
        """
        rng = self._audit_rng if seed is None else np.random.default_rng(seed)
        probabilities = self.probabilities()
        rows, tags = np.nonzero((probabilities >= self.thresholds()) & (self._signs == 0))
        order = rng.permutation(len(rows))
        return Audit(rows[order], tags[order], probabilities[rows, tags][order])

    def keyworder(self, signs: Array | None = None) -> Keyworder:
        """What has been learnt, in the form that a saved model holds.

        It repeats the answers in `signs`, by default `answers()`, for the photos that they are of.
        """
        if self._started:
            raise InputError("a loop that started from another model cannot be saved without it.")
        posteriors = [self._believed(tag).posterior for tag in range(len(self.classes))]
        used = np.unique(np.concatenate([posterior.rows for posterior in posteriors]))
        renumbered = [replace(each, rows=np.searchsorted(used, each.rows)) for each in posteriors]
        signs = self._signs if signs is None else signs
        answered = signs.any(axis=1)
        memory = Memory.of(self._points.coordinates[answered], signs[answered])
        return Keyworder(self._space, self._points[used], renumbered, self.thresholds(), memory)

    def _checked_tag(self, tag: int) -> int:
        return Number(0, len(self.classes) - 1, whole=True).check("tag", tag)

    def _checked(self, row: int, tag: int) -> tuple[int, int]:
        return Number(0, len(self._signs) - 1, whole=True).check("row", row), self._checked_tag(tag)

    def _set(self, row: int, tag: int, sign: int) -> None:
        row, tag = self._checked(row, tag)
        if self._signs[row, tag] != sign:
            self._signs[row, tag] = sign
            self._beliefs.pop(tag, None)

    def _believed(self, tag: int) -> _Beliefs:
        if tag not in self._beliefs:
            posterior = fit_posterior(self._space, tag, self._points, self._signs[:, tag])
            self._beliefs[tag] = _Beliefs(posterior)
        return self._beliefs[tag]

    def _process(self, tag: int) -> Process:
        return Process(self._space, tag, self._believed(tag).posterior, self._points)

    def _scored(self, tag: int) -> _Scores:
        beliefs, signs = self._believed(tag), self._signs[:, tag]
        if tag in self._started and not signs.any():
            return self._started[tag]
        if beliefs.scores is None:
            chances = self._process(tag).moments(self._points).probabilities()
            chances = np.where(signs == 0, chances, signs > 0)
            is_bounded = self._space.names is not None or (signs < 0).any()
            lowest = _LOWEST_THRESHOLD if is_bounded else _LOWEST_UNBOUNDED
            beliefs.scores = _Scores(chances, max(best_cut(chances).threshold, lowest))
        return beliefs.scores

    def _plan(self, tags: Sequence[int]) -> None:
        """Give each of these tags its queue of questions, if its answers have changed."""
        stale = {tag: self._process(tag) for tag in tags if self._believed(tag).questions is None}
        rough = {}
        if stale and len(self._points) > WHOLE_POOL:
            answered = {tag: (each.answered, each.weights) for tag, each in stale.items()}
            rough = dict(zip(stale, self._space.rough_means(self._points, answered), strict=True))
        for tag, process in stale.items():
            signs = self._signs[:, tag]
            n_answers = int(np.count_nonzero(signs))
            rng = np.random.default_rng([self._seed, _QUESTIONS, tag, n_answers])
            pool = Pool.sampled(rough[tag], signs > 0, rng) if rough else Pool.whole(len(signs))
            weight = self._space.settings.teaching_weight
            questions = ranked_questions(process, self._points, pool, signs, weight, rng)
            self._beliefs[tag].questions = Queue(questions)

    def _questions(self, tag: int) -> Iterator[Question]:
        queue = self._beliefs[tag].questions or ()
        return (question for question in queue if not self._skipped[question.row, tag])


def _scaled(view: View, scaler: Scaler) -> View:
    return View(lambda rows: scaler(view.rows(rows, dtype=None)), view.shape)
