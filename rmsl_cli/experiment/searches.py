"""What a search tries: the stages of a method's grid that are open and can change its scores."""

from collections.abc import Collection
from typing import Any

from rmsl_cli.config.config import Config
from rmsl_cli.errors import InputError
from rmsl_cli.experiment.axes import Place
from rmsl_cli.experiment.run_datasets import Datasets
from rmsl_cli.experiment.untuned_cell import fixed_params
from rmsl_cli.runner.cell import Cell, Search

# As `Search` holds them: each stage lists parameters, each with its values.
Stages = tuple[tuple[tuple[str, tuple[Any, ...]], ...], ...]


def open_stages(place: Place, config: Config) -> Stages:
    """The stages to search. Fixed parameters are left out."""
    method = config.method(place.method)
    stages = method.stages
    if place.sweep is not None:
        drawn = [number for number, stage in enumerate(stages) if place.sweep in stage]
        if not drawn:
            raise InputError(f"no stage of {method.name} searches '{place.sweep}'.")
        stages = stages[: drawn[0]]
    grids = tuple(tuple((key, tuple(method.grid[key])) for key in stage) for stage in stages)
    return _without(grids, fixed_params(place, config))


def with_effect(
    stages: Stages, judges: tuple[Cell, ...], place: Place, config: Config, datasets: Datasets
) -> Stages:
    """The stages, less the parameters that would change the scores of no judge."""
    searched = _parameters(stages)
    dataset = datasets.open(place.dataset)
    cases = config.method(place.method).no_effect
    # Only a few methods ask, and the answer takes a pass over all labels.
    asks_for_classes = any("single_label" in case.when for case in cases)
    has_one_class_each = asks_for_classes and dataset.labels.sum(axis=1).max() <= 1

    def idle_for(judge: Cell) -> set[str]:
        protocol = judge.protocol
        hides_labels = protocol.labeled_fraction or protocol.missing_labels
        lacks_labels = dataset.masks.known is not None or protocol.split == "folds"
        adds_tags = protocol.label_noise and protocol.noise_kind == "add"
        facts = {key: value for key, value in judge.params if key not in searched} | {
            "n_views": len(judge.views),
            "all_labeled": protocol.labeled_per_class == "all"
            and not (hides_labels or lacks_labels)
            and bool(dataset.labeled.all()),
            "single_label": not adds_tags and bool(has_one_class_each),
        }
        holding = [case for case in cases if case.when.items() <= facts.items()]
        return {key for case in holding for key in case.parameters}

    return _without(stages, set.intersection(*map(idle_for, judges)))


def search_of(judges: tuple[Cell, ...], stages: Stages, place: Place, config: Config) -> Search:
    """The search. One on the test set is the RMSL paper's, and never a race."""
    tune = place.settings.tune
    is_race = tune.race and judges[0].protocol.fold is not None
    settled = fixed_params(place, config) | _parameters(stages)
    rough = config.method(place.method).rough if is_race else {}
    quicker = tuple((key, value) for key, value in rough.items() if key not in settled)
    return Search(judges, stages, tune.measure, tune.budget, tune.per, is_race, quicker)


def _parameters(stages: Stages) -> set[str]:
    return {key for stage in stages for key, _ in stage}


def _without(stages: Stages, keys: Collection[str]) -> Stages:
    shortened = (tuple(grid for grid in stage if grid[0] not in keys) for stage in stages)
    return tuple(stage for stage in shortened if stage)
