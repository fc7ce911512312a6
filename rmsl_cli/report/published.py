"""The values that the papers print, from the files in papers/."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Published:
    """A value as its paper gives it, in percent or seconds."""

    printed: str
    deviation: str
    read_off_plot: bool
    source: str

    @property
    def value(self) -> float:
        return float(self.printed)

    @property
    def citation(self) -> str:
        return self.source + " (read off the plot)" * self.read_off_plot


def find_published(
    dataset: str, method: str, measure: str, views: tuple[str, ...], labeled_per_class: int | str
) -> Published | None:
    """The published value of a setting. One that names no views holds for any."""
    method = method.lower()
    if len(views) == 1:
        method = method.removesuffix("/early").removesuffix("/late")
    by_views = _values().get((dataset, method, measure, str(labeled_per_class)), {})
    return by_views.get(_views_key("+".join(views)), by_views.get(""))


def _views_key(views: str) -> str:
    return "+".join(sorted(views.lower().split("+")))


@cache
def _values() -> dict[tuple[str, ...], dict[str, Published]]:
    values: dict[tuple[str, ...], dict[str, Published]] = {}
    for paper in ("rmsl", "rkml"):
        text = (files("rmsl_cli.report") / "papers" / f"{paper}.csv").read_text(encoding="utf-8")
        for row in csv.DictReader(text.splitlines()):
            key = row["dataset"], row["method"].lower(), row["measure"], row["labeled_per_class"]
            value = Published(
                row["value"], row["deviation"], row["read_off_plot"] == "1", row["source"]
            )
            # Of two reports of one setting the first counts; tables come before plots.
            values.setdefault(key, {}).setdefault(_views_key(row["views"]), value)
    return values
