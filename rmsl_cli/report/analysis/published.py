"""The values that the papers print, from the files in papers/."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

# The RMSL paper's network is AlexNet. These are the same layers of another.
_STANDS_IN_FOR = {"vgg16_fc6": "fc6", "vgg16_fc7": "fc7"}
OTHER_NETWORK_MARK = "‡"
DIFFERENCES = "In brackets: the difference, ours minus published."


@dataclass(frozen=True)
class Published:
    """A value as its paper gives it, in percent or seconds.

    `other_network` says that it is for AlexNet's layers, where ours is for VGG-16's. `other_images`
    says that ours is for a part of the dataset that is no fair sample of it.
    """

    printed: str
    deviation: str
    read_off_plot: bool
    source: str
    other_network: bool = False
    other_images: bool = False

    @property
    def is_comparable(self) -> bool:
        """Whether its difference from ours means anything."""
        return not (self.other_network or self.other_images)

    @property
    def value(self) -> float:
        return float(self.printed)

    @property
    def citation(self) -> str:
        citation = self.source
        if self.read_off_plot:
            citation += " (read off the plot)"
        if self.other_network:
            citation += " (another network's: AlexNet's FC6 and FC7)"
        return citation


def find_published(
    dataset: str, method: str, measure: str, views: tuple[str, ...], labeled_per_class: int | str
) -> Published | None:
    """The published value of a setting. A value that names no views holds for any."""
    method = method.lower()
    if len(views) == 1:
        # With one view, early and late fusion are the same method.
        method = method.removesuffix("/early").removesuffix("/late")
    by_views = _values().get((dataset, method, measure, str(labeled_per_class)), {})
    theirs = [_STANDS_IN_FOR.get(view.lower(), view) for view in views]
    if found := by_views.get(_views_key("+".join(theirs))):
        return replace(found, other_network=theirs != list(views))
    return by_views.get("")


def published_notes(values: Sequence[Published], with_differences: bool) -> Iterator[str]:
    """What a table must say of the marks on its published values, and of their differences."""
    if any(value.read_off_plot for value in values):
        yield "≈: read off a plot."
    if any(value.other_network for value in values):
        yield (
            f"{OTHER_NETWORK_MARK}: published for another network, AlexNet, where ours is VGG-16; "
            "no difference is given."
        )
    if any(value.other_images for value in values):
        yield "No difference from a published value is given where our images are no fair sample."
    if with_differences and any(value.is_comparable for value in values):
        yield DIFFERENCES


def short_published_notes(values: Sequence[Published], with_marks: bool = True) -> Iterator[str]:
    """The sources in a few words, and what a table's marks on them mean."""
    if values:
        sources = ", ".join(dict.fromkeys(value.source for value in values))
        yield f"Published: {sources}, on its own features and splits."
    if with_marks and any(value.read_off_plot for value in values):
        yield "≈: read off a plot."
    if with_marks and any(value.other_network for value in values):
        yield f"{OTHER_NETWORK_MARK}: for AlexNet, where ours is VGG-16."


def _views_key(views: str) -> str:
    return "+".join(sorted(views.lower().split("+")))


@cache
def _values() -> dict[tuple[str, ...], dict[str, Published]]:
    """By dataset, method, measure and labelled count, and then by views."""
    values: dict[tuple[str, ...], dict[str, Published]] = {}
    for paper in ("rmsl", "rkml"):
        text = (files("rmsl_cli.report.analysis") / "papers" / f"{paper}.csv").read_text(
            encoding="utf-8"
        )
        for row in csv.DictReader(text.splitlines()):
            key = row["dataset"], row["method"].lower(), row["measure"], row["labeled_per_class"]
            value = Published(
                row["value"], row["deviation"], row["read_off_plot"] == "1", row["source"]
            )
            # Of two reports of one setting the first counts; tables come before plots.
            values.setdefault(key, {}).setdefault(_views_key(row["views"]), value)
    return values
