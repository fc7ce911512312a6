"""The axes of a table or figure. Each place on an axis changes something about its cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from itertools import combinations
from typing import Any

from rmsl_cli.config.config import Config
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.config.settings import (
    CELL_KEYS,
    CellSettings,
    CountOrAll,
    SettingChanges,
    as_list,
    check_keys,
    check_settings,
    full_key,
)
from rmsl_cli.errors import InputError, unknown_name, warn
from rmsl_cli.experiment.run_datasets import Datasets
from rmsl_cli.rules import Choice

Label = str | float

_SIZE_NAMES = {1: "Single views", 2: "Two views", 3: "Three views", 4: "Four views"}
# One share that the user gives holds for the other exhibits, and an axis over the key keeps its own
# values. Only a list of several replaces them.
MISSING_KEYS = ("missing_views", "missing_labels")
_VARIANT_KEYS = (
    "label",
    "with",
    "pair",
    "method",
    "measure",
    "params",
    "vary",
    "sweep",
    "scored_on",
    "published_as",
    "n_views",
)
# How the RMSL paper's tables mark early and late fusion.
_FUSION_MARKS = {"early": "ef", "late": "lf"}


class _AxisKind(StrEnum):
    """What an axis runs over. Each value is the key that says so."""

    VARIANTS = auto()
    METHODS = auto()
    SETTING = auto()
    PARAM = auto()
    MEASURE = auto()
    VIEWS = auto()


@dataclass(frozen=True)
class Place:
    """One place in an exhibit, built up axis by axis.

    Attributes
    ----------
    dataset, views, method
        What its cells run.
    settings : CellSettings
        The run's settings, as the exhibit and its axes have changed them.
    shared : CellSettings
        The run's settings under the exhibit's protocol, before those changes.
    protocol_params : mapping of str to mapping
        The values that the exhibit's protocol gives each method.
    set_here : frozenset of str
        The keys that the exhibit or its axes set.
    params, vary : dict
        Parameters that are fixed before tuning, and those that are set after it.
    sweep : str or None
        A parameter whose stage of the search is drawn, so that only the stages before it are run.
    published_as : str or None
        The method's name in the published tables.
    n_views : int
        The size of the groups on an axis over combinations of views.
    counts : tuple
        The labels per class along its axis, if it is on one over them.
    """

    dataset: DatasetConfig
    views: tuple[str, ...]
    method: str
    settings: CellSettings
    shared: CellSettings
    protocol_params: Mapping[str, Mapping[str, Any]]
    set_here: frozenset[str]
    params: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, Any] = field(default_factory=dict)
    sweep: str | None = None
    published_as: str | None = None
    n_views: int = 1
    counts: tuple[CountOrAll, ...] = ()


def view_pairs(views: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Neighbouring views in twos, as LLC+FK and FC6+FC7; an odd last one joins the one before."""
    pairs = [views[start : start + 2] for start in range(0, len(views) - 1, 2)]
    if len(views) % 2 == 1:
        pairs.append(views[-2:])
    return pairs


def exhibit_settings(node: Mapping[str, Any], where: str) -> SettingChanges:
    """What a `with` sets, checked. `dataset` and `method` stay as names."""
    settings = check_settings(node, where)
    checked = {key: value for key, value in settings.items() if key in CELL_KEYS}
    checked |= {key: str(node[key]) for key in ("dataset", "method") if key in node}
    for key in node.keys() - checked.keys() - {"tune"}:
        warn(f"{key} has no effect in {where}; it holds for a whole run")
    return checked


@dataclass
class AxisWalker:
    """Lays out the axes of one config's exhibits."""

    config: Config
    datasets: Datasets

    def moved(self, place: Place, settings: SettingChanges) -> Place:
        """The place with these checked settings, which may name another dataset or views."""
        place = replace(
            place,
            method=settings.get("method", place.method),
            settings=place.settings.changed(settings),
            set_here=place.set_here.union(settings),
        )
        if "dataset" in settings:
            place = replace(place, dataset=self.config.dataset(settings["dataset"]))
        if "dataset" in settings or "views" in settings:
            return replace(place, views=self.datasets.views(place.dataset, place.settings.views))
        return place

    def changed(self, place: Place, variant: Mapping[str, Any]) -> Place:
        """The place with the changes that a variant spells out."""
        check_keys(variant, _VARIANT_KEYS, "a variant")
        for key in ("params", "vary"):
            if not isinstance(variant.get(key, {}), Mapping):
                raise InputError(f"a variant's {key} must map parameters to values.")
        # These keys may stand outside the variant's `with`.
        outside = _only(variant, ("method", "measure", "scored_on"))
        settings = exhibit_settings(variant.get("with", {}), "a variant")
        place = self.moved(place, settings | exhibit_settings(outside, "a variant"))
        changes = _only(variant, ("sweep", "published_as", "n_views"))
        changes["params"] = place.params | variant.get("params", {})
        changes["vary"] = place.vary | variant.get("vary", {})
        if "pair" in variant:
            first_or_last = Choice(0, -1).check("pair", variant["pair"])
            changes["views"] = view_pairs(place.views)[first_or_last]
        return replace(place, **changes)

    def expand(self, axis: Mapping[str, Any] | None, place: Place) -> list[tuple[Label, Place]]:
        """The labelled places along one axis."""
        if not axis:
            return [("", place)]
        match _checked_kind(axis):
            case _AxisKind.VIEWS:
                return self._by_views(axis["views"], place)
            case _AxisKind.VARIANTS | _AxisKind.METHODS:
                return self._by_variants_and_methods(axis, place)
            case _AxisKind.MEASURE:
                return _with_labels(axis, self._by_measure(axis, place))
            case _AxisKind.SETTING:
                return _with_labels(axis, self._by_setting(axis, place))
            case _AxisKind.PARAM:
                return _with_labels(axis, self._by_param(axis, place))

    def _by_variants_and_methods(
        self, axis: Mapping[str, Any], place: Place
    ) -> list[tuple[Label, Place]]:
        """The variants, and then the methods that no variant shows."""
        places: list[tuple[Label, Place]] = [
            (variant.get("label", ""), self.changed(place, variant))
            for variant in axis.get("variants", [])
        ]
        if "methods" in axis:
            shown = {each.method for _, each in places}
            for name in self.config.methods(axis["methods"]):
                if name not in shown:
                    places.append((self.config.method(name).label, replace(place, method=name)))
        return places

    def _by_measure(self, axis: Mapping[str, Any], place: Place) -> list[tuple[Any, Place]]:
        """One measure, or a pattern such as ap_at_{} with each of the values in it."""
        pattern = axis["measure"]
        return [
            (value, self.changed(place, {"measure": pattern.format(value)}))
            for value in dict.fromkeys(axis.get("values", [pattern]))
        ]

    def _by_param(self, axis: Mapping[str, Any], place: Place) -> list[tuple[Any, Place]]:
        """The axis's values, unless it has none or the user has set the parameter's grid."""
        key = str(place.sweep if axis["param"] == "sweep" else axis["param"])
        grid = self.config.method(place.method).grid
        if "values" in axis and f"grid.{key}" not in self.config.pinned_params(place.method):
            values = axis["values"]
        elif key in grid:
            values = grid[key]
        else:
            raise unknown_name(f"grid of {place.method}", key, grid)
        return [(value, self.changed(place, {"vary": {key: value}})) for value in values]

    def _by_setting(self, axis: Mapping[str, Any], place: Place) -> list[tuple[Any, Place]]:
        """The axis's values, unless it has none or the user has set the key."""
        key = full_key(axis["setting"])
        known = [*CELL_KEYS, "dataset", "method"]
        if key not in known:
            raise unknown_name("setting of an axis", str(key), known)
        if key == "dataset":
            return self._by_dataset(axis, place)
        if key == "labeled_per_class" and place.settings.labeled_fraction:
            raise InputError(
                "this table or figure runs over labeled_per_class, which labeled_fraction "
                "replaces. Leave out labeled_fraction, or use an axis over it."
            )
        is_one_share = key in MISSING_KEYS and len(place.settings.value_of(key)) == 1
        is_users = key in self.config.pinned and not is_one_share
        if key == "method":
            values = self.config.methods(axis.get("values", []))
        elif "values" in axis and not is_users:
            values = axis["values"]
        elif key in ("views", "seeds"):
            # A list of these is one value.
            values = [place.settings.value_of(key)]
        else:
            values = as_list(place.settings.value_of(key))
        if key == "labeled_per_class":
            place = replace(place, counts=tuple(CELL_KEYS[key].check(key, values)))
        return [(_label(value), self.changed(place, {"with": {key: value}})) for value in values]

    def _by_dataset(self, axis: Mapping[str, Any], place: Place) -> list[tuple[Any, Place]]:
        datasets = self.config.named_datasets()
        if not datasets:
            datasets = [self.config.dataset(str(name)) for name in axis.get("values", [])]
        set_here = place.set_here | {"dataset"}
        places = []
        for dataset in datasets:
            views = self.datasets.views(dataset, place.settings.views)
            there = replace(place, dataset=dataset, views=views, set_here=set_here)
            places.append((self.datasets.source(dataset).name, there))
        return places

    def _by_views(self, kind: str, place: Place) -> list[tuple[Label, Place]]:
        Choice("sizes", "combinations", "singles_and_pairs", "kinds").check("an axis's views", kind)
        if kind == "sizes":
            return [
                (_SIZE_NAMES.get(size, f"{size} views"), replace(place, n_views=size))
                for size in range(1, len(place.views) + 1)
            ]
        if kind == "combinations":
            groups = combinations(place.views, place.n_views)
            return [("+".join(group), replace(place, views=group)) for group in groups]
        if kind == "singles_and_pairs":
            return self._by_singles_and_pairs(place)
        return self._by_kind_of_view(place)

    def _by_singles_and_pairs(self, place: Place) -> list[tuple[Label, Place]]:
        """Each pair's views alone and then together; a single-view method fuses them both ways."""
        groups: list[tuple[str, ...]] = []
        for pair in view_pairs(place.views):
            groups += [(view,) for view in pair]
            groups.append(pair)
        needs_fusion = self.config.method(place.method).single_view
        places: list[tuple[Label, Place]] = []
        for group in dict.fromkeys(groups):
            label = "+".join(group)
            if needs_fusion and len(group) > 1:
                for fusion, mark in _FUSION_MARKS.items():
                    fused = replace(place, views=group, params=place.params | {"fusion": fusion})
                    places.append((f"{label} ({mark})", fused))
            else:
                places.append((label, replace(place, views=group)))
        return places

    def _by_kind_of_view(self, place: Place) -> list[tuple[Label, Place]]:
        """Each view whose kind is known, unless there is only one kind to compare."""
        dataset = self.datasets.open(place.dataset)
        kinds = {view: dataset.view_kind(view) for view in place.views if dataset.view_kind(view)}
        if len(set(kinds.values())) < 2:
            return []
        return [(f"{kind}: {view}", replace(place, views=(view,))) for view, kind in kinds.items()]


def _with_labels(
    axis: Mapping[str, Any], places: list[tuple[Any, Place]]
) -> list[tuple[Label, Place]]:
    """Each place under its value, or under the axis's `label` with the value in it."""
    if "label" not in axis:
        return places
    return [(axis["label"].format(value), place) for value, place in places]


def _checked_kind(axis: Mapping[str, Any]) -> _AxisKind:
    """What an axis runs over. One of which a part would not be read is refused."""
    check_keys(axis, (*_AxisKind, "values", "label"), "an axis")
    for key in ("variants", "methods", "values"):
        if not isinstance(axis.get(key, []), list):
            raise InputError(f"an axis's {key} must be a list, not {axis[key]!r}.")
    kinds = [kind for kind in _AxisKind if kind in axis]
    if not kinds:
        raise InputError(f"an axis needs one of {', '.join(_AxisKind)}.")
    if len(kinds) > 1 and kinds != [_AxisKind.VARIANTS, _AxisKind.METHODS]:
        raise InputError(
            f"an axis runs over one thing, not over {' and '.join(kinds)}. Keep one, and put the "
            "other on another axis or under `with`."
        )
    kind = kinds[0]
    if kind in (_AxisKind.VARIANTS, _AxisKind.METHODS, _AxisKind.VIEWS):
        for key in _only(axis, ("values", "label")):
            raise InputError(f"an axis over {kind} takes no `{key}`; remove it.")
    if kind is _AxisKind.MEASURE and "values" in axis and "{" not in str(axis["measure"]):
        raise InputError("an axis over a measure with values needs a pattern, as in ap_at_{}.")
    return kind


def _only(node: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: node[key] for key in keys if key in node}


def _label(value: Any) -> Any:
    return "+".join(map(str, value)) if isinstance(value, list) else value
