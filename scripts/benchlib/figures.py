"""What a benchmark reports: named figures, some of them with a target."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean


@dataclass(frozen=True)
class Figure:
    """A number, or a row of numbers by their columns' titles. A target holds for each of them.

    With `agrees_within`, no number may differ by more than that from the other commit's.
    """

    name: str
    value: float | dict[str, float]
    at_least: float | None = None
    at_most: float | None = None
    agrees_within: float | None = None

    def numbers(self) -> dict[str, float]:
        """Each number by its full name."""
        if isinstance(self.value, dict):
            return {f"{self.name}: {column}": number for column, number in self.value.items()}
        return {self.name: self.value}

    @property
    def meets_target(self) -> bool:
        return all(
            (self.at_least is None or number >= self.at_least)
            and (self.at_most is None or number <= self.at_most)
            for number in self.numbers().values()
        )

    def __str__(self) -> str:
        if self.agrees_within is not None:
            shown = f"{len(self.numbers())} numbers, which --beside compares"
        elif isinstance(self.value, dict):
            shown = "; ".join(f"{column} = {written(n)}" for column, n in self.value.items())
        else:
            shown = written(self.value)
        limits = {"at least": self.at_least, "at most": self.at_most}
        target = ", ".join(f"{kind} {n:g}" for kind, n in limits.items() if n is not None)
        verdict = f"  [{'met' if self.meets_target else 'MISSED'}: {target}]" if target else ""
        return f"{self.name}: {shown}{verdict}"


def written(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def mean_of(turns: list[Figure]) -> Figure:
    """One figure's mean over several runs of its benchmark."""
    first = turns[0]
    if isinstance(first.value, dict):
        means = {column: fmean(turn.value[column] for turn in turns) for column in first.value}
        return replace(first, value=means)
    return replace(first, value=fmean(turn.value for turn in turns))


def save(figures: list[Figure], path: Path) -> None:
    path.write_text(json.dumps([asdict(figure) for figure in figures], indent=1, default=float))


def load(path: Path) -> list[Figure]:
    return [Figure(**fields) for fields in json.loads(path.read_text())]
