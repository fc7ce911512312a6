"""The values that searches chose for a dataset, as its config holds them under `chosen`.

An entry is written as a run's tuned.yaml has it.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rmsl_cli.config.settings import COUNT_OR_ALL, as_list, check_keys
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.protocol import Protocol

_NEEDED = ("method", "views", "labeled_per_class", "params")
# These only tell of the search.
_ABOUT = ("dataset", "seeds", "candidates", "race", "seconds", "search", "searched_with")
# Values that were tuned under one of these settings do not suit another.
_PLAIN: dict[str, Any] = {
    "split": "dataset",
    "label_noise": 0,
    "noise_kind": "flip",
    "missing_labels": 0,
    "single_positive": False,
    "missing_views": 0,
    "scaling": "auto",
}


def conditions_of(protocol: Protocol, scaling: str) -> dict[str, Any]:
    """The settings that tuned values are bound to, where they are not the plain ones."""
    settings = vars(protocol) | {"scaling": scaling}
    return _unusual({key: settings[key] for key in _PLAIN})


def _unusual(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value != _PLAIN[key]}


@dataclass(frozen=True)
class ChosenValues:
    """A method's `params` for one group of views and one number of labels per class.

    `seeds` are those whose training images judged the search, if the entry names them.
    """

    method: str
    views: frozenset[str]
    count: int | str
    conditions: dict[str, Any]
    params: dict[str, Any]
    seeds: tuple[Any, ...] = ()

    @property
    def is_late_fusion(self) -> bool:
        """Each fusion of a method has values of its own."""
        return self.params.get("fusion") == "late"


def parse_chosen(entries: Any) -> list[ChosenValues]:
    """Check the entries. One that names several counts or groups of views stands for each."""
    if not isinstance(entries, list):
        raise InputError("dataset.chosen must be a list, like 'chosen' in a run's tuned.yaml.")
    found: dict[tuple, ChosenValues] = {}
    for number, entry in enumerate(entries, start=1):
        where = f"entry {number} of dataset.chosen"
        for each in _parse_entry(entry, where):
            conditions = sorted(each.conditions.items())
            case = (each.method, each.is_late_fusion, each.views, each.count, *conditions)
            if found.setdefault(case, each).params != each.params:
                raise InputError(
                    f"{where} is the second for {each.method} on {entry['views']} at {each.count} "
                    "per class, as when each seed or dataset had its own search. Keep one for "
                    "this dataset. For the searches of several seeds, run tuned.yaml itself."
                )
    return list(found.values())


def _parse_entry(entry: Any, where: str) -> list[ChosenValues]:
    check_keys(entry, (*_NEEDED, "with", "tuned_on", *_ABOUT), where)
    for key in _NEEDED:
        if key not in entry:
            raise InputError(f"{where} needs '{key}'. Copy the whole entry from tuned.yaml.")
    if not isinstance(entry["params"], dict):
        raise InputError(f"{where}: 'params' must map parameters to values.")
    if entry.get("tuned_on", "validation") != "validation":
        raise InputError(
            f"{where} was chosen on the test set, which no output would then say. Search with "
            "tune=validation, or put the values under dataset.params and say so in params_from."
        )
    settings = entry.get("with") or {}
    check_keys(settings, _PLAIN, f"'with' of {where}")
    if any(isinstance(value, list | dict) for value in settings.values()):
        raise InputError(f"{where}: each key under 'with' takes one value.")
    groups = [
        frozenset(view.strip().lower() for view in group.split("+"))
        for group in str(entry["views"]).split(",")
    ]
    counts = [
        COUNT_OR_ALL.check(f"labeled_per_class of {where}", count)
        for count in as_list(entry["labeled_per_class"])
    ]
    seeds = tuple(as_list(entry.get("seeds", [])))
    return [
        ChosenValues(str(entry["method"]), group, count, _unusual(settings), entry["params"], seeds)
        for group in groups
        for count in counts
    ]


def nearest(
    chosen: Iterable[ChosenValues], views: Sequence[str], count: int | str
) -> ChosenValues | None:
    """Of those whose views include these, the one with the fewest and then the nearest count."""
    wanted = {view.lower() for view in views}

    def distance(each: ChosenValues) -> tuple[int, float, float]:
        own = math.inf if each.count == "all" else int(each.count)
        if count == "all":
            return len(each.views), 0, -own
        return len(each.views), abs(own - int(count)), own

    return min((each for each in chosen if wanted <= each.views), key=distance, default=None)
