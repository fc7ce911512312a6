"""The table of measures: what each is called, how it is shown, and how it is computed.

To add a built-in measure, write a function that takes a `Scored` and returns a number, and give it
an entry in `BUILT_IN`. Runs, results.csv, tuning, the tests of significance and the manual all
read that table.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, partial

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.precision_recall import TOP_RANKS, annotation_measures, average_precisions
from rmsl_cli.evaluation.record import Record
from rmsl_cli.evaluation.tag_ranking import macro_auc, ranking_measures
from rmsl_cli.rules import Choice
from rmsl_cli.utils.arrays import Array


@dataclass
class Scored:
    """A method's scores beside the truth, and the work that several measures share.

    Attributes
    ----------
    truth : ndarray of bool, of shape (n_images, n_classes)
        The true labels. An unknown label is False.
    scores : ndarray of shape (n_images, n_classes)
        Higher means more likely. An unknown label scores below all known ones.
    tag_frequency : ndarray of shape (n_classes,)
        How often each tag occurs in training, which breaks ties between an image's tags.
    known : ndarray of bool, of shape (n_images, n_classes), or None
        False where a label is unknown. None means that all are known.
    """

    truth: Array
    scores: Array
    tag_frequency: Array
    known: Array | None = None

    def n_known(self, axis: int) -> Array:
        """The number of known labels of each class (axis 0) or image (axis 1)."""
        if self.known is not None:
            return self.known.sum(axis=axis)
        n_images, n_classes = self.truth.shape
        return np.full(n_classes, n_images) if axis == 0 else np.full(n_images, n_classes)

    @cached_property
    def class_ap(self) -> Array:
        """Each class's average precision; NaN without a positive."""
        return average_precisions(self.truth, self.scores)

    @cached_property
    def annotation(self) -> dict[str, float]:
        """The measures of each image's first tags."""
        return annotation_measures(self.truth, self.scores, self.tag_frequency, known=self.known)

    @cached_property
    def ranking(self) -> dict[str, float]:
        """The measures of each image's whole ranking of tags."""
        return ranking_measures(self.truth, self.scores, self.n_known(axis=1))


@dataclass(frozen=True)
class Measure:
    """One entry of the table of measures.

    Attributes
    ----------
    name : str
        What `measure=` calls it, and its column in `results.csv`.
    label : str
        What tables and figures call it.
    unit : {"percent", "count", "seconds", "number"}
        A measure in percent is recorded as a fraction, and shown times 100.
    higher_is_better : bool
        False for a loss or a time.
    decimals : int or None
        The decimals that tables print. None means three significant digits.
    function : callable or None
        Computes the measure from a `Scored`. It returns NaN where the measure is undefined, and
        the record then lacks it. Times, measures of decisions and complements have none.
    of_decisions : bool
        Whether it needs a yes or no for each tag. `decisions.py` computes such measures.
    complement : str
        If this measure is 1 minus another, the name of that one.
    of_probabilities : bool
        Whether it needs calibrated scores even if each image has one class. Such a measure is
        also `of_decisions`.
    needs_every_label : bool
        Whether it has no way to leave out an unknown label.
    meaning : str
        One sentence that defines it, for the manual.
    """

    name: str
    label: str
    unit: str = "percent"
    higher_is_better: bool = True
    decimals: int | None = 1
    function: Callable[[Scored], float] | None = None
    of_decisions: bool = False
    complement: str = ""
    of_probabilities: bool = False
    needs_every_label: bool = False
    meaning: str = ""

    def check_labels(self, known: Array | None, where: str) -> None:
        """Refuse scored images whose unknown labels the measure would take for negatives."""
        if self.needs_every_label and known is not None and not known.all():
            raise InputError(
                f"{where}: {np.count_nonzero(~known):,} labels of the scored images are unknown, "
                f"and the measure '{self.name}' would count them as negatives. Give its function "
                "a third parameter, `known`: it gets the mask of the known labels."
            )


def _map(scored: Scored) -> float:
    return float(np.nanmean(scored.class_ap))


def _one_error(scored: Scored) -> float:
    return 1 - scored.annotation["ap_at_1"]


def _macro_auc(scored: Scored) -> float:
    return macro_auc(scored.truth, scored.scores, scored.n_known(axis=0))


def _of_annotation(name: str, scored: Scored) -> float:
    return scored.annotation[name]


def _of_ranking(name: str, scored: Scored) -> float:
    return scored.ranking[name]


def _annotation(name: str, label: str, meaning: str, unit: str = "percent") -> Measure:
    """One of the measures that `annotation_measures` computes together."""
    return Measure(name, label, unit, function=partial(_of_annotation, name), meaning=meaning)


def _at_each_rank(kind: str, meaning: str) -> list[Measure]:
    """A measure of each image's top t tags, for every t."""
    return [
        _annotation(f"{kind}_at_{t}", f"{kind.upper()}@{t}", meaning.format(t=t)) for t in TOP_RANKS
    ]


def _ranking(name: str, label: str, meaning: str, higher_is_better: bool = True) -> Measure:
    """One of the measures that `ranking_measures` computes together."""
    function = partial(_of_ranking, name)
    return Measure(name, label, "percent", higher_is_better, function=function, meaning=meaning)


def _decision(name: str, meaning: str) -> Measure:
    """One of the six measures that papers on multi-label images print in capitals."""
    return Measure(name, name.upper(), of_decisions=True, meaning=meaning)


def _probability_loss(name: str, label: str, meaning: str) -> Measure:
    return Measure(
        name,
        label,
        higher_is_better=False,
        decimals=2,
        of_decisions=True,
        of_probabilities=True,
        meaning=meaning,
    )


def _one_minus(loss: str, label: str) -> Measure:
    meaning = f"One minus `{loss}`, so that higher is better."
    return Measure(f"one_minus_{loss}", label, complement=loss, meaning=meaning)


def _time(name: str, label: str, meaning: str) -> Measure:
    """A time is the attribute of a `Record` that has its name."""
    return Measure(name, label, "seconds", higher_is_better=False, decimals=None, meaning=meaning)


BUILT_IN = (
    Measure(
        "map",
        "MAP",
        decimals=2,
        function=_map,
        meaning="The mean of the classes' average precisions, without interpolation, over the "
        "classes that have a positive test image.",
    ),
    *_at_each_rank("ap", "The share of an image's top {t} that is right, averaged over images."),
    *_at_each_rank(
        "ar",
        "The share of an image's true tags that are in its top {t}, averaged over the images "
        "that have tags.",
    ),
    *_at_each_rank("f1", "The harmonic mean of `ap_at_{t}` and `ar_at_{t}`."),
    _annotation(
        "tag_precision",
        "tag precision",
        "Each tag's precision when every image gets five tags, averaged over the tags that occur "
        "in the test set.",
    ),
    _annotation(
        "tag_recall",
        "tag recall",
        "Each tag's recall when every image gets five tags, averaged over the tags that occur in "
        "the test set.",
    ),
    _annotation("tag_f1", "tag F1", "The harmonic mean of `tag_precision` and `tag_recall`."),
    _annotation(
        "n_plus",
        "N+",
        "The number of tags that are recalled at least once when every image gets five tags.",
        unit="count",
    ),
    _ranking(
        "label_ranking_ap",
        "label ranking AP",
        "Each image's average precision over its ranked tags, averaged over images.",
    ),
    _ranking(
        "ranking_loss",
        "ranking loss",
        "The share of an image's pairs of a true and a false tag in which the false one scores at "
        "least as high, averaged over images.",
        higher_is_better=False,
    ),
    Measure(
        "one_error",
        "one-error",
        higher_is_better=False,
        function=_one_error,
        meaning="The share of images whose first tag is wrong.",
    ),
    _ranking(
        "coverage",
        "coverage",
        "The rank of an image's worst true tag, minus 1, divided by the number of classes and "
        "averaged over images.",
        higher_is_better=False,
    ),
    _ranking(
        "pooled_auc",
        "pooled AUC",
        "The area under the ROC curve that all images' first k tags trace as k goes from 1 to the "
        "number of classes, divided by the curve's width.",
    ),
    Measure(
        "macro_auc",
        "macro AUC",
        function=_macro_auc,
        meaning="The area under each class's ROC curve, averaged over the classes that have both "
        "positive and negative images.",
    ),
    Measure(
        "hamming_loss",
        "Hamming loss",
        higher_is_better=False,
        decimals=2,
        of_decisions=True,
        meaning="The share of (image, class) pairs that are decided wrongly.",
    ),
    Measure(
        "macro_f1",
        "macro F1",
        of_decisions=True,
        meaning="Each class's F1, averaged over the classes that have a positive test image.",
    ),
    Measure(
        "micro_f1",
        "micro F1",
        of_decisions=True,
        meaning="The F1 of the decisions on all (image, class) pairs together.",
    ),
    _decision("op", "Overall precision: the share of all given tags that are right."),
    _decision("or", "Overall recall: the share of all true tags that are given."),
    _decision("of1", "The harmonic mean of `op` and `or`, which equals `micro_f1`."),
    _decision(
        "cp",
        "Each class's precision, averaged over the classes that have a positive test image; a "
        "class that is never given counts as 0.",
    ),
    _decision(
        "cr", "Each class's recall, averaged over the classes that have a positive test image."
    ),
    _decision("cf1", "The harmonic mean of `cp` and `cr`, which is not the same as `macro_f1`."),
    Measure(
        "accuracy",
        "accuracy",
        of_decisions=True,
        meaning="The share of images whose classes are all decided rightly.",
    ),
    _probability_loss(
        "brier",
        "Brier score",
        "The squared difference between probability and label, averaged over (image, class) pairs.",
    ),
    _probability_loss(
        "calibration_error",
        "calibration error",
        "The gap between the mean probability and the share of true labels in each of 15 bins of "
        "equal width, weighted by the bins' sizes; if every image has one class, only each "
        "image's best class counts.",
    ),
    _one_minus("hamming_loss", "1-HL"),
    _one_minus("ranking_loss", "1-RL"),
    _one_minus("one_error", "1-OE"),
    _one_minus("coverage", "1-Cov"),
    _time(
        "fit_seconds",
        "training time",
        "The time of training, including shared work that another cell did first; for a command, "
        "the time of the whole program.",
    ),
    _time("score_seconds", "scoring time", "The time of scoring the test images."),
    _time("run_seconds", "training and scoring time", "The time of training and scoring together."),
    _time(
        "tuning_seconds",
        "tuning time",
        "The time of training and scoring all candidates of the search that chose the parameters.",
    ),
    _time("total_seconds", "total time", "The time of tuning, training and scoring together."),
)
MEASURES = {measure.name: measure for measure in BUILT_IN}


def _mask_parameter(function: Callable[..., float]) -> str | None:
    """The name of the parameter by which a function takes the mask of the known labels."""
    try:
        after_truth_and_scores = list(inspect.signature(function).parameters.values())[2:]
    except ValueError:
        # A function written in C may have no signature.
        return None
    for parameter in after_truth_and_scores:
        is_named = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        is_required = parameter.default is parameter.empty
        if is_named and (is_required or parameter.name in ("known", "mask")):
            return parameter.name
    return None


def add_measure(
    name: str,
    function: Callable[..., float],
    *,
    label: str | None = None,
    unit: str = "percent",
    higher_is_better: bool = True,
) -> None:
    """Add a measure that `measure=` and `tune.measure` can name.

    Parameters
    ----------
    name : str
        The measure's key, and its column in `results.csv`.
    function : callable
        `function(truth, scores)` takes two matrices of images x classes and returns a number.
        If it requires a third argument, or has one named `known` or `mask`, it also gets the
        boolean mask of the known labels, and must leave the others out. If it has none, a run
        whose scored images have unknown labels stops before it trains.
    label : str, default=None
        What tables call the measure. None means its name.
    unit : {"percent", "count", "number"}, default="percent"
        With percent, the function returns a fraction and tables show it times 100.
    higher_is_better : bool, default=True
        False for a loss.

    Examples
    --------
    >>> import rmsl_cli as rmsl
    >>> def top_class_accuracy(truth, scores):
    ...     return (truth.argmax(axis=1) == scores.argmax(axis=1)).mean()
    >>> rmsl.metrics.add_measure("top_class", top_class_accuracy, label="top class accuracy")
    >>> results = rmsl.compare("digits", "ridge", measure="top_class", seeds=1, store=None)
    >>> results.records[0].measures["top_class"] > 0.5
    True
    """
    taken = {each.name for each in BUILT_IN} | {part.name for part in fields(Record)}
    if name in taken:
        raise InputError(f"'{name}' is a built-in measure or column; give yours another name.")
    if not callable(function):
        raise InputError(f"the measure '{name}' needs a function(truth, scores), not {function!r}.")
    unit = Choice("percent", "count", "number").check("unit", unit)
    mask_parameter = _mask_parameter(function)

    def of_scored(scored: Scored) -> float:
        if mask_parameter is None:
            return float(function(scored.truth, scored.scores))
        known = np.ones(scored.truth.shape, bool) if scored.known is None else scored.known.copy()
        return float(function(scored.truth, scored.scores, **{mask_parameter: known}))

    MEASURES[name] = Measure(
        name,
        label or name,
        unit,
        higher_is_better,
        decimals=2 if unit == "percent" else None,
        function=of_scored,
        needs_every_label=mask_parameter is None,
    )


def measure_named(name: str) -> Measure:
    """A measure's entry. One that only stored results know is shown as a plain number."""
    return MEASURES.get(name) or Measure(name, name, "number", decimals=None)
