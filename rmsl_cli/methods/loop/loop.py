"""`Loop`: a collection, the answers about it so far, and what to ask next."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from rmsl_cli.errors import InputError
from rmsl_cli.methods.input_checks import check_names, check_views, signed_labels
from rmsl_cli.methods.loop.audit import Audit, sign_of
from rmsl_cli.methods.loop.keyworder import Keyworder, Memory
from rmsl_cli.methods.loop.name_support import supported_counts, with_references
from rmsl_cli.methods.loop.photo_space import Settings, Space
from rmsl_cli.methods.loop.posterior import (
    Moments,
    Posterior,
    Process,
    best_cut,
    fit_posterior,
    held_out,
)
from rmsl_cli.methods.loop.questions import (
    WHOLE_POOL,
    Pool,
    Question,
    Queue,
    ranked_questions,
    weighted,
)
from rmsl_cli.methods.loop.restraint import (
    LOWEST_THRESHOLD,
    Restraint,
    allowed_keywords,
    limiting_threshold,
    restrain,
)
from rmsl_cli.numerics.scaling import Scaler, fit_scaler
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import SEED, Number
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.limits import check_memory

# A tag has settled if its next answer promises less F1 than this.
_SETTLED_GAIN = 0.002
# That promise is believed after this many yeses and this many noes, or this many answers in all.
_SETTLED_EACH = 5
_SETTLED_ANSWERS = 30
# A tag that has neither a name nor a no to bound it needs more, or one yes would spread far.
_LOWEST_UNBOUNDED = 0.4
# These join the seed, so that questions and audits draw from different random streams.
_QUESTIONS = 0
_AUDITS = 1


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
    """Find a collection's keywords from few yes-or-no answers, and choose the questions.

    An answer says whether one photo has one tag. Each tag is a Gaussian process classifier that
    starts from the tag's name. A tag's results depend on its own answers alone, and not on their
    order.

    Parameters
    ----------
    features : array of shape (n_photos, n_columns), or a list of them
        One row for each photo, in one view or several.
    classes : list of str
        The tags' names, all different.
    class_vectors : array of shape (n_tags, n_columns), default=None
        The names as the photos' encoder embeds them. With several views, a list that has such an
        array or None for each. Without names, a tag has no keyword until it has a yes.
    seed : int, default=0
        Seeds the choice of questions and the audits.
    scaling : str, default="unit"
        How each view is scaled first, as in `rmsl-run`. "auto" suits tables and histograms.
    settings : Settings, default=None
        The model's constants, for research. None takes those of `Settings()`.
    reference_vectors : array of shape (n_words, n_columns), default=None
        Everyday words, embedded as the names are, against which each name is judged. Use about a
        hundred. With several views, a list as for `class_vectors`. None takes the package's own
        if the class vectors come from the view siglip or siglip2. Without any, or with `[None]`,
        every name is presumed to fit some photos.
    regions : array of shape (n_photos, n_regions, n_columns), default=None
        Vectors for parts of each photo, with which the names are matched too. With several views,
        a list as for `class_vectors`.

    Attributes
    ----------
    classes : list of str
        The tags' names.
    scalers : list of Scaler
        The scaling that was applied to each view.
    unfound : array of bool of shape (n_tags,)
        True for a tag whose name found nothing in these photos, and that has no yes yet. It has no
        keyword, and is still asked about.

    Notes
    -----
    The classifiers have a probit likelihood, and are fitted by expectation propagation. A
    likelihood conditions on which photos were asked about. So answers that were chosen by their
    score do not pass for a sample of the collection, as they would in a regression. A tag with more
    than 400 answers learns from 400 of them, and is calibrated on all.

    A name gives at most three keywords for each photo on which it is well ahead of the reference
    words, beyond the number that chance explains. The first yes adds its own photo to that limit,
    and each further one doubles it. If the name vouches for nothing, yeses without a no give at
    most as many guesses as there are yeses.

    Each tag takes the threshold with the highest expected F1 under its own probabilities. A
    question's value is the expected rise in that F1: from its own photo, and from the other photos
    that its answer may carry across the threshold. The best questions of all tags compete.

    The probabilities are rough, above all before the first answers. Only an `audit` can say how
    many keywords are right.

    Examples
    --------
    Here the true labels of scikit-learn's digits stand in for a person.

    >>> from sklearn.datasets import load_digits
    >>> from rmsl_cli import Loop
    >>> X, digit = load_digits(return_X_y=True)
    >>> truth = digit[:500, None] == [0, 1]
    >>> loop = Loop(X[:500], ["zero", "one"])
    >>> loop.answer(0, 0, True)  # without class vectors, start from an example of each tag
    >>> loop.answer(1, 1, True)
    >>> for _ in range(5):
    ...     for row, tag in loop.ask(10):
    ...         loop.answer(row, tag, truth[row, tag])
    >>> loop.keywords().shape
    (500, 2)
    >>> bool((loop.keywords() == truth).mean() > 0.95)
    True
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
        reference_vectors: Any = None,
        regions: Any = None,
    ) -> None:
        self.classes = [] if isinstance(classes, str) else [str(name) for name in classes]
        if not self.classes or len(set(self.classes)) < len(self.classes):
            raise InputError("classes must be a list of one or more names, all different.")
        self._seed = SEED.check("seed", seed)
        given = check_views(features, regions=regions)
        n_photos, n_tags = shape = len(given[0]), len(self.classes)
        width = sum(view.shape[1] for view in given)
        check_memory(n_photos * (4 * width + 40 * n_tags), f"a loop on {n_photos:,} photos")
        self.scalers = [fit_scaler(view, scaling) for view in given]
        views = list(map(_scaled, given, self.scalers))
        names = check_names(class_vectors, given, len(self.classes))
        if scaling != "none":
            names = [
                None if vectors is None else replace(vectors, scaler=scaler)
                for vectors, scaler in zip(names, self.scalers, strict=True)
            ]
        words = with_references(names, reference_vectors)
        self._supported = supported_counts(words, views, n_tags)
        self._is_distrusted = np.zeros(n_tags, bool)
        self._space = Space.fit(views, names, self._supported > 0, settings or Settings())
        self._points = self._space.points(views)
        self._restraints: dict[tuple[int, int], Restraint] = {}
        self._signs = np.zeros(shape, np.int8, order="F")
        self._beliefs: dict[int, _Beliefs] = {}
        self._skipped = np.zeros(shape, bool)
        self._started: dict[int, _Scores] = {}
        self._strict_thresholds = np.zeros(n_tags)
        self._audit_rng = np.random.default_rng([self._seed, _AUDITS])

    @property
    def unfound(self) -> Array:
        """Which tags' names found nothing, and have no yes yet."""
        return (self._supported == 0) & ~(self._signs > 0).any(axis=0)

    def answer(self, row: int, tag: int, present: bool) -> None:
        """Say whether a photo has a tag. A second answer replaces the first.

        The pair need not have been asked about.

        Parameters
        ----------
        row : int
            The number of a photo, from 0.
        tag : int
            The number of a class, from 0.
        present : bool
            True if the photo has the tag.
        """
        self._set(row, tag, sign_of(present))

    def forget(self, row: int, tag: int) -> None:
        """Take back the answer about a photo and a tag, or a skip.

        Parameters
        ----------
        row : int
            The number of a photo, from 0.
        tag : int
            The number of a class, from 0.
        """
        self._set(row, tag, 0)
        self._skipped[self._checked(row, tag)] = False

    def skip(self, row: int, tag: int) -> None:
        """Leave a pair unknown, and do not ask about it again.

        Parameters
        ----------
        row : int
            The number of a photo, from 0.
        tag : int
            The number of a class, from 0.
        """
        self._skipped[self._checked(row, tag)] = True

    def answer_all(self, labels: Any, known: Any = None) -> None:
        """Give many answers at once, such as those of a tags file.

        Parameters
        ----------
        labels : array of shape (n_photos, n_tags)
            1 for yes, -1 for no and 0 for no answer. With `known`, it may hold 1 and 0 instead.
        known : array of bool of shape (n_photos, n_tags), default=None
            True where `labels` holds an answer.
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

    def start_from(
        self, tag: int, probabilities: Array, threshold: float, *, strict: bool = False
    ) -> None:
        """Let a tag start from another model's opinion, in place of its name.

        Parameters
        ----------
        tag : int
            The number of a class, from 0.
        probabilities : array of shape (n_photos,)
            The other model's probabilities. They are the tag's own until it has an answer.
        threshold : float
            The least probability of a keyword until then.
        strict : bool, default=False
            Whether no answer may lower that threshold.
        """
        deviations = np.sqrt(1 + self._space.variance(self._checked_tag(tag), self._points))
        self._points.means[:, tag] = deviations * ndtri(np.clip(probabilities, 1e-4, 1 - 1e-4))
        self._started[tag] = _Scores(probabilities, threshold)
        self._strict_thresholds[tag] = threshold if strict else 0.0
        self._supported[tag] = len(self._points)
        self._beliefs.pop(tag, None)

    def distrust_name(self, tag: int) -> None:
        """Let only a tag's yeses vouch for keywords. Its name still guides the questions.

        Use it for a name that the encoder may not know, such as that of a person or a pet. Such a
        name matches many photos a little, and so can pass for one that was found.

        Parameters
        ----------
        tag : int
            The number of a class, from 0.
        """
        self._is_distrusted[self._checked_tag(tag)] = self._space.names is not None
        self._beliefs.pop(tag, None)

    def ask(self, count: int, tag: int | None = None) -> list[tuple[int, int]]:
        """The questions that promise the largest rise in the mean F1 over tags, best first.

        Asking changes nothing: the same questions come until some are answered or skipped.

        Parameters
        ----------
        count : int
            How many questions. Fewer are returned if fewer are left.
        tag : int, default=None
            Ask about this tag alone. None asks about all.

        Returns
        -------
        list of (int, int)
            Pairs of `row` and `tag`: the numbers of a photo and of a class.
        """
        count = Number(0, whole=True).check("count", count)
        tags = range(len(self.classes)) if tag is None else [self._checked_tag(tag)]
        self._plan(tags)

        def ranked(tag: int) -> Iterator[tuple[float, int, int]]:
            return ((-question.gain, question.row, tag) for question in self._questions(tag))

        best_first = heapq.merge(*map(ranked, tags))
        return [(row, tag) for _, row, tag in islice(best_first, count)]

    def gains(self) -> Array:
        """The rise in each tag's F1 that its best question promises.

        Returns
        -------
        array of shape (n_tags,)
            0 for a tag with no question left.
        """
        tags = range(len(self.classes))
        self._plan(tags)
        best = [next(self._questions(tag), None) for tag in tags]
        return np.array([0.0 if question is None else question.gain for question in best])

    def settled(self) -> Array:
        """Whether further answers promise little for each tag. That is no measure of quality.

        Returns
        -------
        array of bool of shape (n_tags,)
            True if the tag's best question promises under 0.2 points of F1, once it has five yeses
            and five noes, or 30 answers.
        """
        n_yes = (self._signs > 0).sum(axis=0)
        n_no = (self._signs < 0).sum(axis=0)
        has_both = np.minimum(n_yes, n_no) >= _SETTLED_EACH
        has_many = n_yes + n_no >= min(_SETTLED_ANSWERS, len(self._signs))
        return (has_both | has_many) & (self.gains() < _SETTLED_GAIN)

    def answers(self) -> Array:
        """The answers so far.

        Returns
        -------
        array of shape (n_photos, n_tags)
            1 for yes, -1 for no and 0 for no answer.
        """
        return self._signs.copy()

    def probabilities(self) -> Array:
        """The probability that each photo has each tag.

        Returns
        -------
        array of shape (n_photos, n_tags)
            An answered pair has 1 or 0.
        """
        return np.array([self._scored(tag).probabilities for tag in range(len(self.classes))]).T

    def thresholds(self) -> Array:
        """The least probability of a keyword, for each tag.

        Returns
        -------
        array of shape (n_tags,)
            The threshold with the best expected F1. It is at least 0.2, or 0.4 for a tag that has
            neither a name nor a no. It is higher where the tag would exceed its limit of keywords.
        """
        return np.array([self._scored(tag).threshold for tag in range(len(self.classes))])

    def keywords(self) -> Array:
        """The tags that each photo gets.

        Returns
        -------
        array of bool of shape (n_photos, n_tags)
            True where the probability reaches the tag's threshold. Answered pairs are as answered.
        """
        scored = map(self._scored, range(len(self.classes)))
        return np.array([each.probabilities >= each.threshold for each in scored]).T

    def held_out(self) -> Array:
        """Each answered pair's probability without that answer, which can show wrong answers.

        Returns
        -------
        array of shape (n_photos, n_tags)
            NaN for a pair with no answer.
        """
        chances = np.full(self._signs.shape, np.nan)
        for tag, signs in enumerate(self._signs.T):
            rows = np.flatnonzero(signs)
            posterior = self._believed(tag).posterior
            chances[rows, tag] = held_out(self._space, tag, posterior, self._points, rows)
        return chances

    def audit(self, seed: int | None = None) -> Audit:
        """Freeze the keywords that nobody has answered, for a check on a random sample.

        Parameters
        ----------
        seed : int, default=None
            Seeds the sample. With None, each call draws a new one from the loop's seed.

        Returns
        -------
        Audit
            The keywords as they are now. Later answers to the loop do not change it.
        """
        rng = self._audit_rng if seed is None else np.random.default_rng(seed)
        probabilities = self.probabilities()
        rows, tags = np.nonzero((probabilities >= self.thresholds()) & (self._signs == 0))
        order = rng.permutation(len(rows))
        return Audit(rows[order], tags[order], probabilities[rows, tags][order])

    def keyworder(self, signs: Array | None = None) -> Keyworder:
        """What has been learnt, in the form that a saved model holds.

        Parameters
        ----------
        signs : array of shape (n_photos, n_tags), default=None
            The answers that the model repeats when it meets the same photos again. None takes
            `answers()`.

        Returns
        -------
        Keyworder
            It gives probabilities for any photos, without the collection.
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
            drop = self._restraint(tag).drop
            posterior = fit_posterior(self._space, tag, self._points, self._signs[:, tag], drop)
            self._beliefs[tag] = _Beliefs(posterior)
        return self._beliefs[tag]

    def _n_yes(self, tag: int) -> int:
        return int(np.count_nonzero(self._signs[:, tag] > 0))

    def _n_vouched_by_name(self, tag: int) -> int:
        return 0 if self._is_distrusted[tag] else int(self._supported[tag])

    def _restraint(self, tag: int) -> Restraint:
        allowed = allowed_keywords(self._n_vouched_by_name(tag), self._n_yes(tag))
        if allowed >= len(self._points):
            return Restraint()
        if (tag, allowed) not in self._restraints:
            prior = Moments(self._points.means[:, tag], self._space.variance(tag, self._points))
            self._restraints[tag, allowed] = restrain(prior, allowed)
        return self._restraints[tag, allowed]

    def _process(self, tag: int) -> Process:
        return Process(self._space, tag, self._believed(tag).posterior, self._points)

    def _scored(self, tag: int) -> _Scores:
        beliefs = self._believed(tag)
        signs = self._signs[:, tag]
        if tag in self._started and not signs.any():
            return self._started[tag]
        if beliefs.scores is None:
            chances = self._process(tag).moments(self._points).probabilities()
            if self._strict_thresholds[tag]:
                # The yeses that the other model remembers must stay above any threshold.
                chances[self._started[tag].probabilities == 1] = 1
            chances = np.where(signs == 0, chances, signs > 0)
            threshold = max(best_cut(chances).threshold, self._lowest_threshold(tag, chances))
            beliefs.scores = _Scores(chances, threshold)
        return beliefs.scores

    def _lowest_threshold(self, tag: int, chances: Array) -> float:
        n_no = int(np.count_nonzero(self._signs[:, tag] < 0))
        is_bounded = self._space.names is not None or n_no > 0
        lowest = LOWEST_THRESHOLD if is_bounded else _LOWEST_UNBOUNDED
        # Until the first yes, the restraint of the prior is enough.
        if n_yes := self._n_yes(tag):
            vouched = self._n_vouched_by_name(tag) if is_bounded or tag in self._started else 0
            lowest = max(lowest, limiting_threshold(chances, vouched, n_yes, n_no))
        return max(lowest, self._strict_thresholds[tag])

    def _plan(self, tags: Sequence[int]) -> None:
        """Give each of these tags its queue of questions, if its answers have changed."""
        stale = {tag: self._process(tag) for tag in tags if self._believed(tag).questions is None}
        # In a large collection, rough scores pick the photos that a tag's questions come from.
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
            if not (signs > 0).any():
                questions = weighted(questions, self._restraint(tag).question_weight(n_answers))
            self._beliefs[tag].questions = Queue(questions)

    def _questions(self, tag: int) -> Iterator[Question]:
        queue = self._beliefs[tag].questions or ()
        return (question for question in queue if not self._skipped[question.row, tag])


def _scaled(view: View, scaler: Scaler) -> View:
    scaled = View(lambda rows: scaler(view.rows(rows, dtype=None)), view.shape)
    scaled.regions = view.regions
    return scaled
