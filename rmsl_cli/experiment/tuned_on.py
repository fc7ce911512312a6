"""Which of the tuned values in a dataset's config apply: those of this data and this protocol."""

from dataclasses import replace
from typing import Any

from rmsl_cli.config.chosen_values import ChosenValues, conditions_of, nearest
from rmsl_cli.config.config import Config
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.errors import InputError, warn
from rmsl_cli.experiment.axes import Place
from rmsl_cli.experiment.cell_protocol import protocol_of
from rmsl_cli.experiment.judges import has_one_test_set
from rmsl_cli.experiment.run_datasets import Datasets
from rmsl_cli.experiment.untuned_cell import dataset_params, fixed_params, scaling_of

_FROM_CHOSEN = "searches on validation images, at each number of labels or the nearest one"


def with_applicable_values(place: Place, config: Config, datasets: Datasets) -> DatasetConfig:
    """The dataset's config, with only the values for this place under `params`.

    The values that the user set always remain, and so do those that no search has found.
    """
    dataset = place.dataset
    if dataset.tuned_on and not datasets.is_benchmark(datasets.source(dataset), dataset.tuned_on):
        return _users_part(dataset, config)

    method = config.method(place.method)
    family = method.family
    protocol = protocol_of(place.settings, place.settings.seeds[0], dataset.top_classes)
    conditions = conditions_of(protocol, scaling_of(place, config))
    of_method = [each for each in dataset.chosen_values if each.method == family]
    suited = [each for each in of_method if each.conditions == conditions]
    is_late = (method.params | place.params).get("fusion") == "late" and len(place.views) > 1
    fused_alike = [each for each in suited if each.is_late_fusion == is_late]
    count = protocol.labeled_per_class
    if found := nearest(fused_alike, place.views, count) or nearest(suited, place.views, count):
        _check_seeds(found, place, datasets)
        own = dataset_params(replace(place, dataset=_users_part(dataset, config)), config)
        scaling = {"scaling": conditions["scaling"]} if "scaling" in conditions else {}
        values = method.check(found.params, "dataset.chosen") | scaling | own
        return replace(
            dataset, params={family: values}, network_params={}, views=[], params_from=_FROM_CHOSEN
        )

    general = dataset_params(place, config)
    unusual = [key for key in conditions if key not in ("scaling", "noise_kind")]
    if scaling_of(place, config) != general.get("scaling", "auto"):
        unusual.append("scaling")
    if unusual and (dataset.tuned_on or dataset.params_from):
        dataset = _users_part(dataset, config)
    remaining = dataset_params(replace(place, dataset=dataset), config)
    other = nearest(of_method, place.views, count)
    lost = {*general, *(other.params if other else ())} - {*remaining, *place.vary}
    if lost - fixed_params(place, config) and place.settings.tune.mode == "none":
        _warn_of_other_protocol(datasets.source(dataset).name, unusual)
    return dataset


def _check_seeds(found: ChosenValues, place: Place, datasets: Datasets) -> None:
    """Without a fixed test set, one seed's training images are another's test images."""
    settings = place.settings
    others = [seed for seed in settings.seeds if found.seeds and seed not in found.seeds]
    if others and not has_one_test_set(place, datasets) and settings.tune.mode == "none":
        raise InputError(
            f"dataset.chosen has values for {found.method} that were chosen on the training images "
            f"of seed {found.seeds[0]}. With no fixed test set, seed {others[0]} would be tested "
            "on some of those. Run the search's tuned.yaml itself, or add tune=validation."
        )


def _warn_of_other_protocol(name: str, unusual: list[str]) -> None:
    keys = " and ".join(unusual)
    warn(
        f"the values in the config of {name} were tuned for another protocol, and are not used "
        f"{f'with this {keys}' if keys else 'here'}. Add tune=validation to search for new ones"
    )


def _users_part(dataset: DatasetConfig, config: Config) -> DatasetConfig:
    return replace(
        dataset,
        params=_set_by_user(dataset.params, "params", config),
        network_params=_set_by_user(dataset.network_params, "network_params", config),
        params_from=dataset.params_from if "dataset.params_from" in config.pinned else "",
    )


def _set_by_user(
    values: dict[str, dict[str, Any]], section: str, config: Config
) -> dict[str, dict[str, Any]]:
    own = {}
    for method, params in values.items():
        if keys := config.pinned_under(f"dataset.{section}.{method}."):
            own[method] = {key: value for key, value in params.items() if key in keys}
    return own
