"""How a measure is shown: its name, its unit, its direction and its digits."""

import re
from collections.abc import Iterable

from rmsl_cli.evaluation.measures import measure_named
from rmsl_cli.report.grouping import distinct
from rmsl_cli.report.text.words import listed


def unit(measure: str) -> str:
    """percent, count, seconds or number."""
    return measure_named(measure).unit


def scale(measure: str) -> int:
    """What a recorded measure is multiplied by to be shown."""
    return 100 if unit(measure) == "percent" else 1


def direction(measure: str) -> int:
    """1 where more is better, else -1."""
    return 1 if measure_named(measure).higher_is_better else -1


def number(value: float, measure: str, sign: str = "") -> str:
    """A value with its measure's digits; `sign` is + to show the sign always."""
    decimals = measure_named(measure).decimals
    if decimals is not None:
        # The z turns -0.00 into 0.00.
        return format(value, f"{sign}z.{decimals}f")
    if abs(value) >= 100:
        return format(value, f"{sign}.0f")
    return format(value, f"{sign}.3g")


def measures_label(measures: Iterable[str]) -> str:
    """What some measures are called together: AP@1 and AP@4 are AP@t."""
    labels = [measure_named(name).label for name in distinct(measures)]
    stems = {name.partition("@")[0] for name in labels}
    if len(labels) > 1 and len(stems) == 1:
        return f"{stems.pop()}@t"
    return listed(labels, 3)


def names_its_unit(value_label: str) -> bool:
    """Whether a label such as "Seconds" or "MAP (%)" needs no unit added."""
    return bool(re.search(r"%|\(s\)|seconds|percent", value_label, re.IGNORECASE))
