"""The table of measures: what each is called, how it is shown, and how it is computed."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, partial

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.precision_recall import TOP_RANKS, annotation_measures, average_precisions
from rmsl_cli.evaluation.record import Record
from rmsl_cli.evaluation.tag_ranking import macro_auc, ranking_measures
from rmsl_cli.rules import Choice


@dataclass
class Scored:
    """Scores beside the truth, both images x classes, and the work that measures share.

    Where `known` is false, the truth must be false and the score below all others.
    """

    truth: Array
    scores: Array
    tag_frequency: Array
    known: Array | None = None

    def n_known(self, axis: int) -> Array:
        """The known labels of each class (axis 0) or image (axis 1)."""
        if self.known is None:
            return np.full(self.truth.shape[1 - axis], self.truth.shape[axis])
        return self.known.sum(axis=axis)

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
        return ranking_measures(self.truth, self.scores, self.n_known(1))


@dataclass(frozen=True)
class Measure:
    """`unit` is percent (a fraction, shown times 100), count, seconds or number.

    `decimals` is None for three significant digits. A time has no `function`, nor has a measure
    `of_decisions`, which needs calibration, nor one that shows 1 minus its `complement`.
    One `of_probabilities` is also `of_decisions`, and needs calibration even with one class each.
    One that `needs_every_label` has no way to leave out an unknown label.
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


def _of_annotation(name: str, scored: Scored) -> float:
    return scored.annotation[name]


def _annotation(name: str, label: str, unit: str = "percent") -> Measure:
    return Measure(name, label, unit, function=partial(_of_annotation, name))


def _of_ranking(name: str, scored: Scored) -> float:
    return scored.ranking[name]


def _ranking(name: str, label: str, higher_is_better: bool = True) -> Measure:
    return Measure(name, label, "percent", higher_is_better, function=partial(_of_ranking, name))


def _probability_loss(name: str, label: str) -> Measure:
    return Measure(
        name, label, higher_is_better=False, decimals=2, of_decisions=True, of_probabilities=True
    )


def _time(name: str, label: str) -> Measure:
    return Measure(name, label, "seconds", higher_is_better=False, decimals=None)


def _one_error(scored: Scored) -> float:
    return 1 - scored.annotation["ap_at_1"]


def _macro_auc(scored: Scored) -> float:
    return macro_auc(scored.truth, scored.scores, scored.n_known(0))


_LOSSES = {"hamming_loss": "HL", "ranking_loss": "RL", "one_error": "OE", "coverage": "Cov"}
BUILT_IN = (
    Measure("map", "MAP", decimals=2, function=_map),
    *(
        _annotation(f"{kind}_at_{t}", f"{kind.upper()}@{t}")
        for kind in ("ap", "ar", "f1")
        for t in TOP_RANKS
    ),
    _annotation("tag_precision", "tag precision"),
    _annotation("tag_recall", "tag recall"),
    _annotation("tag_f1", "tag F1"),
    _annotation("n_plus", "N+", "count"),
    _ranking("label_ranking_ap", "label ranking AP"),
    _ranking("ranking_loss", "ranking loss", higher_is_better=False),
    Measure("one_error", "one-error", higher_is_better=False, function=_one_error),
    _ranking("coverage", "coverage", higher_is_better=False),
    _ranking("pooled_auc", "pooled AUC"),
    Measure("macro_auc", "macro AUC", function=_macro_auc),
    Measure("hamming_loss", "Hamming loss", higher_is_better=False, decimals=2, of_decisions=True),
    Measure("macro_f1", "macro F1", of_decisions=True),
    Measure("micro_f1", "micro F1", of_decisions=True),
    Measure("accuracy", "accuracy", of_decisions=True),
    _probability_loss("brier", "Brier score"),
    _probability_loss("calibration_error", "calibration error"),
    *(Measure(f"one_minus_{n}", f"1-{short}", complement=n) for n, short in _LOSSES.items()),
    _time("fit_seconds", "training time"),
    _time("score_seconds", "scoring time"),
    _time("run_seconds", "training and scoring time"),
    _time("tuning_seconds", "tuning time"),
    _time("total_seconds", "total time"),
)
MEASURES = {measure.name: measure for measure in BUILT_IN}


def _mask_parameter(function: Callable[..., float]) -> str | None:
    """The name of the parameter by which a function takes the mask of the known labels."""
    try:
        later = list(inspect.signature(function).parameters.values())[2:]
    except ValueError:
        # A function written in C may have no signature.
        return None
    for parameter in later:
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
    label : str, optional
        What tables call the measure. The default is its name.
    unit : {"percent", "count", "number"}, default "percent"
        With percent, the function returns a fraction and tables show it times 100.
    higher_is_better : bool, default True
        False for a loss.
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
