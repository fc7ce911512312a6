"""The configs of the datasets that `rmsl-data` is given by name."""

import os
from collections.abc import Sequence
from pathlib import Path

from rmsl_cli.config.catalog import Catalog
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.importing.arrays.plans.opening import open_plan


def dataset_to_get(name: str, config_dirs: Sequence[Path]) -> DatasetConfig:
    """The config of a dataset that says where it is downloaded from."""
    catalog = Catalog(config_dirs)
    data_dir = os.environ.get("RMSL_DATA", "data")
    names = catalog.files["dataset"]
    if name not in names:
        known = [each for each in names if catalog.load("dataset", each, data_dir).get("get")]
        raise unknown_name("dataset", name, known)
    dataset = DatasetConfig.parse(catalog.load("dataset", name, data_dir))
    if dataset.origin is None:
        raise InputError(
            f"rmsl knows no confirmed address for {dataset.name}. Fetch it yourself, then run\n"
            f"{dataset.make_command}"
        )
    return dataset


def open_checked_plan(path: Path) -> Dataset:
    """A plan's dataset, after the keys beside `arrays` are checked too."""
    DatasetConfig(path=str(path)).with_plan()
    return open_plan(path, need_views=False)
