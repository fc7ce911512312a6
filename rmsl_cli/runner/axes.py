"""The axes of a table or figure. Each place on an axis changes something about the cell."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import combinations
from typing import Any

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.rules import Choice
from rmsl_cli.runner.method_config import as_list
from rmsl_cli.runner.request import Request
from rmsl_cli.runner.settings import Settings, check_keys, check_settings

Label = str | float

_SIZE_NAMES = {1: "Single views", 2: "Two views", 3: "Three views", 4: "Four views"}
_AXIS_KEYS = ("variants", "methods", "setting", "param", "measure", "views", "values", "label")


@dataclass(frozen=True)
class Variant:
    """One place in an exhibit, built up axis by axis.

    `params` are fixed before tuning and `vary` is applied after it. `sweep` names a parameter
    whose stage of the paper's search is drawn, so that the stages before it are run on test.
    """

    settings: Settings
    views: tuple[str, ...]
    protocol_params: Mapping[str, Mapping[str, Any]]
    method: str
    measure: str
    params: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, Any] = field(default_factory=dict)
    sweep: str | None = None
    scored_on: str = "test"
    published_as: str | None = None
    n_views: int = 1


def view_pairs(views: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Neighbouring views in twos, as LLC+FK and FC6+FC7; an odd last one joins the one before."""
    return [
        views[start : start + 2] if start + 2 <= len(views) else views[-2:]
        for start in range(0, len(views), 2)
    ]


def changed(variant: Variant, changes: Mapping[str, Any]) -> Variant:
    """A variant with the changes that an experiment's config spells out."""
    direct = [part.name for part in fields(Variant)[3:]]
    check_keys(changes, [*direct, "label", "with", "pair"], "a variant")
    own = {key: changes[key] for key in direct if key in changes}
    own["params"] = variant.params | changes.get("params", {})
    own["vary"] = variant.vary | changes.get("vary", {})
    own["settings"] = variant.settings | check_settings(changes.get("with", {}), "a variant")
    if "pair" in changes:
        own["views"] = view_pairs(variant.views)[Choice(0, -1).check("pair", changes["pair"])]
    return replace(variant, **own)


def expand(
    axis: Mapping[str, Any] | None, variant: Variant, request: Request
) -> list[tuple[Label, Variant]]:
    """The labelled places along one axis."""
    if not axis:
        return [("", variant)]
    check_keys(axis, _AXIS_KEYS, "an axis")
    if "views" in axis:
        return _view_places(axis["views"], variant, request)
    if "variants" in axis or "methods" in axis:
        places: list[tuple[Label, Variant]] = [
            (changes.get("label", ""), changed(variant, changes))
            for changes in axis.get("variants", [])
        ]
        taken = {place.method for _, place in places}
        names = request.methods(axis["methods"]) if "methods" in axis else []
        return places + [
            (request.method(name).label, replace(variant, method=name))
            for name in names
            if name not in taken
        ]
    return [
        (axis["label"].format(value) if "label" in axis else value, changed(variant, how))
        for value, how in _value_changes(axis, variant, request)
    ]


def _value_changes(
    axis: Mapping[str, Any], variant: Variant, request: Request
) -> list[tuple[Any, dict[str, Any]]]:
    if "measure" in axis:
        return [(value, {"measure": axis["measure"].format(value)}) for value in axis["values"]]
    if "setting" in axis:
        key = axis["setting"]
        own = key in request.pinned or "values" not in axis
        values = as_list(variant.settings[key] if own else axis["values"])
        return [(value, {"with": {key: value}}) for value in values]
    if "param" not in axis:
        raise InputError(f"an axis needs one of {', '.join(_AXIS_KEYS[:6])}.")
    key = str(variant.sweep if axis["param"] == "sweep" else axis["param"])
    grid = request.method(variant.method).grid
    own = "values" not in axis or f"grid.{key}" in request.pinned_params(variant.method)
    if own and key not in grid:
        raise unknown_name(f"grid of {variant.method}", key, grid)
    return [(value, {"vary": {key: value}}) for value in (grid[key] if own else axis["values"])]


def _view_places(kind: str, variant: Variant, request: Request) -> list[tuple[Label, Variant]]:
    Choice("sizes", "combinations", "singles_and_pairs").check("an axis's views", kind)
    views = variant.views
    if kind == "sizes":
        return [
            (_SIZE_NAMES.get(size, f"{size} views"), replace(variant, n_views=size))
            for size in range(1, len(views) + 1)
        ]
    groups: list[tuple[str, ...]] = list(combinations(views, variant.n_views))
    if kind == "singles_and_pairs":
        groups = [group for pair in view_pairs(views) for group in (*zip(pair), pair)]
    fused = kind == "singles_and_pairs" and request.method(variant.method).single_view
    places: list[tuple[Label, Variant]] = []
    for group in dict.fromkeys(groups):
        label, place = "+".join(group), replace(variant, views=group)
        if fused and len(group) > 1:
            for fusion, mark in (("early", "ef"), ("late", "lf")):
                params = place.params | {"fusion": fusion}
                places.append((f"{label} ({mark})", replace(place, params=params)))
        else:
            places.append((label, place))
    return places
