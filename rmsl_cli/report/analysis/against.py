"""One method against each other in every setting of an exhibit, with Holm's correction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.report.analysis.averages import averages_of
from rmsl_cli.report.analysis.significance import SIGNIFICANCE, PairedMean, holm
from rmsl_cli.report.analysis.values import Value, values_of
from rmsl_cli.report.exhibit import COMPARED_KINDS, Exhibit
from rmsl_cli.report.text.units import direction, scale
from rmsl_cli.report.text.words import counted, label, listed

if TYPE_CHECKING:
    from pandas import DataFrame

BETTER, WORSE = "↑", "↓"
_COLUMNS = (
    "method",
    "effect",
    "low",
    "high",
    "p",
    "p_holm",
    "measure",
    "dataset",
    "views",
    "labeled_per_class",
    "seeds",
    "test",
    "against",
    "exhibit",
    "panel",
    "row",
    "column",
)


@dataclass(frozen=True)
class Comparison:
    """`effect` is the value's measure less the reference's, in the unit in which it is shown."""

    value: Value
    reference: Value
    effect: PairedMean
    p_holm: float | None = None

    @property
    def mark(self) -> str:
        """An arrow, if the effect is significant after the correction."""
        if self.p_holm is None or self.p_holm >= SIGNIFICANCE:
            return ""
        return BETTER if direction(self.value.measure) * self.effect.mean > 0 else WORSE


def comparisons(values: Sequence[Value], against: str) -> list[Comparison]:
    """Each value against its reference. `against` is a row's label or a method's name."""
    is_label = any(label(value.row) == against for value in values)

    def is_reference(value: Value) -> bool:
        return against == (label(value.row) if is_label else value.method)

    references = [value for value in values if is_reference(value)]
    found = []
    for value in values:
        reference = None if is_reference(value) else _reference_of(value, references)
        if reference and value.mean is not None and reference.mean is not None:
            found.append(Comparison(value, reference, value.less(reference)))
    return _with_holm(found)


def _with_holm(compared: list[Comparison]) -> list[Comparison]:
    """The comparisons with corrected p-values. Those that have no test are not counted."""
    p_values = [each.effect.p_value for each in compared]
    corrected = iter(holm([p for p in p_values if p is not None]))
    return [
        each if p is None else replace(each, p_holm=next(corrected))
        for each, p in zip(compared, p_values, strict=True)
    ]


def _reference_of(value: Value, references: Sequence[Value]) -> Value | None:
    """The nearest of the references that share the value's protocol or stand in its column."""

    def is_eligible(other: Value) -> bool:
        is_in_column = other.panel == value.panel and other.column == value.column
        return (is_in_column or _protocol(other) == _protocol(value)) and other.is_comparable(value)

    def nearness(other: Value) -> tuple[bool, ...]:
        """What the two share, the most important first."""
        return (
            other.setting == value.setting,
            _protocol(other) == _protocol(value),
            other.views == value.views,
            other.column == value.column,
            other.panel == value.panel,
            other.row == value.row,
        )

    return max(filter(is_eligible, references), key=nearness, default=None)


def _protocol(value: Value) -> dict[str, Any]:
    """The setting without the scaling, which a dataset's config may choose for each method."""
    return {key: part for key, part in value.setting.items() if key != "scaling"}


def against_note(compared: Sequence[Comparison], against: str) -> str:
    """What the arrows mean."""
    if not compared:
        return f"Nothing is marked against {against}: no entry here can be compared with it."
    tested = [each for each in compared if each.p_holm is not None]
    name = _reference_name(compared, against)
    if not tested:
        return f"Nothing is marked against {name}: no lead could be tested."
    return (
        f"{BETTER}, {WORSE}: better or worse than {name} in the same setting, at p < "
        f"{SIGNIFICANCE} after Holm's correction for {counted(len(tested), 'comparison')}."
    )


def short_against_note(compared: Sequence[Comparison], against: str) -> Iterator[str]:
    """The same in a few words, if anything was tested."""
    if any(each.p_holm is not None for each in compared):
        name = _reference_name(compared, against)
        yield f"{BETTER}, {WORSE}: better, worse than {name} (p < {SIGNIFICANCE}, Holm)."


def _reference_name(compared: Sequence[Comparison], against: str) -> str:
    if all(each.reference.row != each.value.row for each in compared):
        return listed((label(each.reference.row) for each in compared), 3, "; ")
    return against


def tests_frame(exhibits: Sequence[Exhibit], against: str) -> "DataFrame":
    """The comparisons of all exhibits. An exhibit that only repeats earlier ones is left out."""
    from pandas import DataFrame

    exhibits = [exhibit for exhibit in exhibits if exhibit.kind in (*COMPARED_KINDS, "ranks")]
    if not exhibits:
        raise InputError("these results have no table, curves or bars whose methods to compare.")
    entries = [entry for exhibit in exhibits for entry in exhibit.entries]
    names = [label(entry.row) for entry in entries]
    names += [record.method for entry in entries for record in entry.records]
    if against not in names:
        raise unknown_name("method or row for against", against, names)
    rows: list[dict[str, Any]] = []
    seen: set[tuple] = set()
    for exhibit in exhibits:
        values = values_of(exhibit)
        compared = comparisons([*values, *averages_of(exhibit, values)], against)
        own = {(c.value.method, c.value.dataset, c.value.measure, c.effect) for c in compared}
        if not own <= seen:
            rows += _rows(exhibit.name, compared)
            seen |= own
    numbers = dict.fromkeys(("effect", "low", "high", "p", "p_holm"), float)
    return DataFrame(rows, columns=list(_COLUMNS)).astype(numbers)


def _rows(exhibit: str, compared: Sequence[Comparison]) -> Iterator[dict[str, Any]]:
    for each in compared:
        value, effect = each.value, each.effect
        shown = {"effect": effect.mean}
        if effect.is_tested:
            shown["low"], shown["high"] = effect.interval()
        as_recorded = {name: number / scale(value.measure) for name, number in shown.items()}
        yield as_recorded | {
            "method": value.method,
            "p": effect.p_value,
            "p_holm": each.p_holm,
            "measure": value.measure,
            "dataset": value.dataset,
            "views": "+".join(value.views),
            "labeled_per_class": value.setting.get("labeled_per_class"),
            "seeds": effect.seeds,
            "test": str(effect.basis),
            "against": each.reference.method,
            "exhibit": exhibit,
            "panel": value.panel,
            "row": value.row,
            "column": value.column,
        }
