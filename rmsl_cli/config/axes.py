"""The axes of a table or figure. Each place on an axis changes something about its cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

from rmsl_cli.config.config import Config
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.config.run_datasets import Datasets
from rmsl_cli.config.settings import Settings, as_list, cell_rules, check_keys, check_settings
from rmsl_cli.errors import InputError, unknown_name, warn
from rmsl_cli.rules import Choice

Label = str | float

_SIZE_NAMES = {1: "Single views", 2: "Two views", 3: "Three views", 4: "Four views"}
# These take one value, so setting one places the other exhibits and leaves a curve whole.
_ONE_SHARE = ("missing_views", "missing_labels")
_AXIS_KEYS = ("variants", "methods", "setting", "param", "measure", "views", "values", "label")
_VARIANT_KEYS = (
    *("label", "with", "pair", "method", "measure", "params", "vary", "sweep", "scored_on"),
    *("published_as", "n_views"),
)


@dataclass(frozen=True)
class Place:
    """One place in an exhibit, built up axis by axis.

    `params` are fixed before tuning and `vary` is applied after it. `sweep` names a parameter
    whose stage of the search is drawn, so that only the stages before it are run.
    `shared` has the settings before any exhibit changed them, `protocol_params` the values that
    the exhibit's protocol gives each method, and `set_here` the keys that the exhibit set.
    """

    dataset: DatasetConfig
    views: tuple[str, ...]
    method: str
    settings: Settings
    shared: Settings
    protocol_params: Mapping[str, Mapping[str, Any]]
    set_here: frozenset[str]
    params: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, Any] = field(default_factory=dict)
    sweep: str | None = None
    published_as: str | None = None
    n_views: int = 1


def view_pairs(views: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Neighbouring views in twos, as LLC+FK and FC6+FC7; an odd last one joins the one before."""
    return [
        views[start : start + 2] if start + 2 <= len(views) else views[-2:]
        for start in range(0, len(views), 2)
    ]


def exhibit_settings(node: Mapping[str, Any], where: str) -> Settings:
    """What a `with` sets, checked. `dataset` and `method` stay as names."""
    checked = {k: v for k, v in check_settings(node, where).items() if k in cell_rules()}
    checked |= {key: str(node[key]) for key in ("dataset", "method") if key in node}
    for key in node.keys() - checked.keys() - {"tune"}:
        warn(f"{key} has no effect in {where}; it holds for a whole run")
    return checked


@dataclass
class AxisWalker:
    """Lays out the axes of one config's exhibits."""

    config: Config
    datasets: Datasets

    def moved(self, place: Place, settings: Settings) -> Place:
        """The place with these checked settings, which may name another dataset or views."""
        place = replace(
            place,
            method=settings.get("method", place.method),
            settings=place.settings | settings,
            set_here=place.set_here.union(settings),
        )
        if "dataset" in settings:
            place = replace(place, dataset=self.config.dataset(settings["dataset"]))
        if "dataset" in settings or "views" in settings:
            return replace(place, views=self.datasets.views(place.dataset, place.settings["views"]))
        return place

    def changed(self, place: Place, variant: Mapping[str, Any]) -> Place:
        """The place with the changes that a variant spells out."""
        check_keys(variant, _VARIANT_KEYS, "a variant")
        short = {key: variant[key] for key in ("method", "measure", "scored_on") if key in variant}
        settings = exhibit_settings(variant.get("with", {}), "a variant")
        place = self.moved(place, settings | exhibit_settings(short, "a variant"))
        own = {key: variant[key] for key in ("sweep", "published_as", "n_views") if key in variant}
        own["params"] = place.params | variant.get("params", {})
        own["vary"] = place.vary | variant.get("vary", {})
        if "pair" in variant:
            own["views"] = view_pairs(place.views)[Choice(0, -1).check("pair", variant["pair"])]
        return replace(place, **own)

    def expand(self, axis: Mapping[str, Any] | None, place: Place) -> list[tuple[Label, Place]]:
        """The labelled places along one axis."""
        if not axis:
            return [("", place)]
        check_keys(axis, _AXIS_KEYS, "an axis")
        for key in ("variants", "methods", "values"):
            if not isinstance(axis.get(key, []), list):
                raise InputError(f"an axis's {key} must be a list, not {axis[key]!r}.")
        if "views" in axis:
            return self._by_views(axis["views"], place)
        if "variants" in axis or "methods" in axis:
            places: list[tuple[Label, Place]] = [
                (variant.get("label", ""), self.changed(place, variant))
                for variant in axis.get("variants", [])
            ]
            taken = {each.method for _, each in places}
            names = self.config.methods(axis["methods"]) if "methods" in axis else []
            return places + [
                (self.config.method(name).label, replace(place, method=name))
                for name in names
                if name not in taken
            ]
        return [
            (axis["label"].format(value) if "label" in axis else value, changed)
            for value, changed in self._by_values(axis, place)
        ]

    def _by_values(self, axis: Mapping[str, Any], place: Place) -> list[tuple[Any, Place]]:
        if "measure" in axis:
            values = axis.get("values", [axis["measure"]])
            named = {value: axis["measure"].format(value) for value in values}
            return [(v, self.changed(place, {"measure": name})) for v, name in named.items()]
        if "setting" in axis:
            return self._by_setting(axis, place)
        if "param" not in axis:
            raise InputError(f"an axis needs one of {', '.join(_AXIS_KEYS[:6])}.")
        key = str(place.sweep if axis["param"] == "sweep" else axis["param"])
        grid = self.config.method(place.method).grid
        own = "values" not in axis or f"grid.{key}" in self.config.pinned_params(place.method)
        if own and key not in grid:
            raise unknown_name(f"grid of {place.method}", key, grid)
        values = grid[key] if own else axis["values"]
        return [(value, self.changed(place, {"vary": {key: value}})) for value in values]

    def _by_setting(self, axis: Mapping[str, Any], place: Place) -> list[tuple[Any, Place]]:
        """The axis's values, unless the user has set the key."""
        config, key = self.config, {"tune": "tune.mode"}.get(axis["setting"], axis["setting"])
        if key not in (known := [*cell_rules(), "dataset", "method"]):
            raise unknown_name("setting of an axis", str(key), known)
        if key == "dataset":
            named = config.named_datasets() or map(config.dataset, map(str, axis.get("values", [])))
            here = replace(place, set_here=place.set_here | {key})
            wanted = place.settings["views"]
            return [
                (self.datasets.source(d).name, replace(here, dataset=d, views=views))
                for d in named
                for views in [self.datasets.views(d, wanted)]
            ]
        if key == "labeled_per_class" and place.settings["labeled_fraction"]:
            raise InputError(
                "this table or figure runs over labeled_per_class, which labeled_fraction "
                "replaces. Leave out labeled_fraction, or use an axis over it."
            )
        if key == "method":
            values = config.methods(axis.get("values", []))
        elif (key in config.pinned and key not in _ONE_SHARE) or "values" not in axis:
            own = place.settings[key]
            values = [own] if key in ("views", "seeds") else as_list(own)
        else:
            values = axis["values"]
        shown = ["+".join(map(str, v)) if isinstance(v, list) else v for v in values]
        places = [self.changed(place, {"with": {key: value}}) for value in values]
        return list(zip(shown, places, strict=True))

    def _by_views(self, kind: str, place: Place) -> list[tuple[Label, Place]]:
        Choice("sizes", "combinations", "singles_and_pairs", "kinds").check("an axis's views", kind)
        views = place.views
        if kind == "sizes":
            return [
                (_SIZE_NAMES.get(size, f"{size} views"), replace(place, n_views=size))
                for size in range(1, len(views) + 1)
            ]
        if kind == "kinds":
            dataset = self.datasets.open(place.dataset)
            kinds = {view: dataset.view_kind(view) for view in views if dataset.view_kind(view)}
            known = kinds if len(set(kinds.values())) > 1 else {}
            return [(f"{known[view]}: {view}", replace(place, views=(view,))) for view in known]
        groups: list[tuple[str, ...]] = list(combinations(views, place.n_views))
        if kind == "singles_and_pairs":
            groups = [group for pair in view_pairs(views) for group in (*zip(pair), pair)]
        fused = kind == "singles_and_pairs" and self.config.method(place.method).single_view
        places: list[tuple[Label, Place]] = []
        for group in dict.fromkeys(groups):
            label, here = "+".join(group), replace(place, views=group)
            if fused and len(group) > 1:
                for fusion, mark in (("early", "ef"), ("late", "lf")):
                    params = here.params | {"fusion": fusion}
                    places.append((f"{label} ({mark})", replace(here, params=params)))
            else:
                places.append((label, here))
        return places
