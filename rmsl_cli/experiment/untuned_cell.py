"""The cell of one place and seed before any tuning, with its parameters from every layer."""

from dataclasses import replace
from typing import Any

from rmsl_cli.config.config import Config
from rmsl_cli.config.settings import check_settings
from rmsl_cli.evaluation.partition import settled_by_fold
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.experiment.axes import Place
from rmsl_cli.experiment.cell_protocol import protocol_of
from rmsl_cli.experiment.run_datasets import Datasets
from rmsl_cli.runner.cell import Cell


def untuned_cell(place: Place, seed: int, config: Config, datasets: Datasets) -> Cell:
    """The cell of one seed, before any tuning."""
    method = config.method(place.method)
    params = _params(place, config)
    views = place.views
    scaling = scaling_of(place, config)
    if method.code.is_external:
        # We cannot know what made the scores, unless their files are told apart by it.
        scaling = "none"
        if "{views}" not in str(params["path"]):
            views = ()
    protocol = _protocol(place, seed, datasets)
    return Cell(
        datasets.source(place.dataset),
        views,
        check_settings({"scaling": scaling})["scaling"],
        protocol,
        method.name,
        method.code,
        tuple(params.items()),
    )


def _params(place: Place, config: Config) -> dict[str, Any]:
    """Parameters come in layers: the method, the dataset, the protocol, the user, the exhibit."""
    method = config.method(place.method)
    of_dataset = dataset_params(place, config)
    of_dataset.pop("scaling", None)
    suggested = method.check(of_dataset, f"dataset.params.{method.family}")
    if not _is_estimator(place, config):
        suggested |= method.check(place.protocol_params.get(method.family, {}))
    # The user's values are already among the method's.
    fixed = fixed_params(place, config)
    params = method.params | {key: value for key, value in suggested.items() if key not in fixed}
    params |= method.check(place.params)
    if "fusion" in params and _has_nothing_to_fuse(place, config):
        # Both fusions then give the same cell.
        params["fusion"] = "early"
    return params


def scaling_of(place: Place, config: Config) -> Any:
    """The dataset's scaling for this method, unless the user or the exhibit has set one."""
    if "scaling" in config.pinned or "scaling" in place.set_here:
        return place.settings.scaling
    return dataset_params(place, config).get("scaling", place.settings.scaling)


def _protocol(place: Place, seed: int, datasets: Datasets) -> Protocol:
    """The protocol, with 0 for each share that the file's own fold stands in for."""
    protocol = protocol_of(place.settings, seed, place.dataset.top_classes)
    settled = settled_by_fold(datasets.open(place.dataset), protocol)
    zeros: dict[str, Any] = dict.fromkeys(settled, 0.0)
    return replace(protocol, **zeros)


def _is_estimator(place: Place, config: Config) -> bool:
    """Whether a Python caller passed the method as an object, whose parameters are its own."""
    given = config.methods_given.get(place.method)
    return given is not None and given.is_estimator


def _has_nothing_to_fuse(place: Place, config: Config) -> bool:
    return config.method(place.method).single_view and len(place.views) == 1


def fixed_params(place: Place, config: Config) -> set[str]:
    """The parameters that no lower layer and no search may change."""
    fixed = {*config.pinned_params(place.method), *place.params}
    if place.method in config.methods_given:
        fixed.update(config.methods_given[place.method].changed)
    if _has_nothing_to_fuse(place, config):
        fixed.add("fusion")
    return fixed


def dataset_params(place: Place, config: Config) -> dict[str, Any]:
    """The values that the dataset's config has for the method. They may include a `scaling`."""
    if _is_estimator(place, config):
        return {}
    family = config.method(place.method).family
    set_by_user = config.pinned_under(f"dataset.params.{family}.")
    return dict(place.dataset.params_for(family, place.views, set_by_user))


def at_start(cell: Cell, place: Place, config: Config) -> Cell:
    """The cell with the values that parameters keep until their stage comes."""
    start = config.method(place.method).start
    fixed = fixed_params(place, config)
    return cell.with_params({key: value for key, value in start.items() if key not in fixed})
