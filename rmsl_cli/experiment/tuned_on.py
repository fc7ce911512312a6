"""Keeping the parameters that were tuned on a benchmark away from other data under its name."""

from dataclasses import replace
from typing import Any

from rmsl_cli.config.config import Config
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.experiment.run_datasets import Datasets


def with_applicable_values(
    dataset: DatasetConfig, config: Config, datasets: Datasets
) -> DatasetConfig:
    """The dataset's config. If the data is not what it was `tuned_on`, the user's values remain."""
    if not dataset.tuned_on or datasets.is_benchmark(datasets.source(dataset), dataset.tuned_on):
        return dataset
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
