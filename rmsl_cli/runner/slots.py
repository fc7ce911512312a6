"""From a variant to its cells, one per seed, and the searches that will set their parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rmsl_cli.errors import InputError
from rmsl_cli.runner.axes import Label, Variant
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.dataset_config import DatasetConfig
from rmsl_cli.runner.request import Request
from rmsl_cli.runner.settings import check_settings, protocol_of
from rmsl_cli.runner.tuning import Search, Stage, validation_folds

UNTUNED_NOTE = "tune=validation needs two labels per class; with one, the config's values stand"


@dataclass(frozen=True)
class Slot:
    """One entry of an exhibit, before anything has run. `searches` pairs with `cells`."""

    panel: str
    row: Label
    column: Label
    measure: str
    published_as: str
    cells: tuple[Cell, ...]
    searches: tuple[Search | None, ...]
    tune: str
    vary: tuple[tuple[str, Any], ...]
    scored_on: str
    note: str = ""

    def final_cells(self, chosen: Mapping[Search, Mapping[str, Any]]) -> list[Cell]:
        """The cells whose records fill the entry."""
        return [
            cell.with_params(
                {**(chosen[search] if search else {}), **dict(self.vary)}
            ).with_protocol(scored_on=self.scored_on)
            for cell, search in zip(self.cells, self.searches, strict=True)
        ]


def _stages(variant: Variant, request: Request, fixed: set[str]) -> list[Stage]:
    method = request.method(variant.method)
    stages = method.stages
    if variant.sweep is not None:
        drawn = [number for number, stage in enumerate(stages) if variant.sweep in stage]
        if not drawn:
            raise InputError(f"no stage of {method.name} searches '{variant.sweep}'.")
        stages = stages[: drawn[0]]
    free = [[key for key in stage if key not in fixed] for stage in stages]
    return [tuple((key, tuple(method.grid[key])) for key in stage) for stage in free if stage]


def make_slot(
    place: tuple[str, Label, Label], variant: Variant, dataset: DatasetConfig, request: Request
) -> Slot:
    """Parameters come from the method, the protocol, the dataset, the user and the exhibit."""
    method, settings = request.method(variant.method), variant.settings
    fixed = request.pinned_params(method.name) | set(variant.params)
    if len(variant.views) == 1:
        fixed |= {"fusion"}
    of_dataset = dict(dataset.params_for(method.name, variant.views))
    scaling = of_dataset.pop("scaling", settings["scaling"])
    if "scaling" in request.pinned:
        scaling = settings["scaling"]
    of_dataset = method.check(of_dataset, f"dataset.params.{method.name}")
    suggested = method.check(variant.protocol_params.get(method.name, {})) | of_dataset
    params = method.params | {key: v for key, v in suggested.items() if key not in fixed}
    params |= method.check(variant.params)
    if "fusion" in params and len(variant.views) == 1:
        params["fusion"] = "early"
    cells = [
        Cell(
            dataset.source,
            variant.views,
            check_settings({"scaling": scaling})["scaling"],
            protocol_of(settings, seed, dataset.top_classes),
            method.name,
            method.code,
            tuple(params.items()),
        )
        for seed in range(settings["seeds"])
    ]

    stages, note = tuple(_stages(variant, request, fixed)), ""
    tune = "test" if variant.sweep else settings["tune.mode"] if stages else "none"
    if tune == "validation" and not validation_folds(cells[0], settings):
        tune, note = "none", UNTUNED_NOTE
    if tune != "none":
        start = {key: value for key, value in method.start.items() if key not in fixed}
        cells = [cell.with_params(start) for cell in cells]
    slot = Slot(
        *place,
        measure=check_settings({"measure": variant.measure})["measure"],
        published_as=variant.published_as or "",
        cells=tuple(cells),
        searches=(None,) * len(cells),
        tune=tune,
        vary=tuple(method.check(variant.vary).items()),
        scored_on=variant.scored_on,
        note=note,
    )
    if tune == "none" or not stages:
        return slot
    # Validation is per seed: one seed's training images may be another's test images.
    judges = [slot.cells if tune == "test" else validation_folds(cell, settings) for cell in cells]
    searches = tuple(Search(group, stages, settings["tune.measure"]) for group in judges)
    return replace(slot, searches=searches)
