"""The one way into the configs: `compose_run`, from arguments to all that they ask for.

1. `overrides` parses the arguments, with Hydra's parser.
2. `config_files` has Hydra compose the files. `overlay` puts a saved config over the defaults.
3. `points` sets the values of each point of a sweep, and `pins` notes which keys the user set.
4. `hydra_section` reads the output folder and the launcher from Hydra's own keys.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from hydra.types import RunMode
from omegaconf import DictConfig

from rmsl_cli.config.catalog import DEFAULT_CONFIG, Catalog, config_errors, plain
from rmsl_cli.config.compose import hydra_section
from rmsl_cli.config.compose.overrides import parse_arguments, python_arguments, values_by_key
from rmsl_cli.config.compose.points import PointComposer
from rmsl_cli.config.config import Config
from rmsl_cli.config.settings import RUN_KEYS, flatten
from rmsl_cli.errors import warn
from rmsl_cli.runner.engines import Engine
from rmsl_cli.utils.files import digest
from rmsl_cli.utils.limits import CELLS

# What the choice of a method and of a dataset comes to.
_ALWAYS_ASKED = ("method.name", "dataset.name", "dataset.path")


@dataclass(frozen=True)
class ComposedRun:
    """What a command line asks for.

    The output folder and the engine are worked out when they are asked for, so that `--cfg` can
    print a config in which they are wrong.

    Attributes
    ----------
    configs : tuple of Config
        The checked config of each point of the sweep. A single run has one.
    is_sweep : bool
        Whether `-m` or `hydra.mode` asked for a sweep.
    config_file : Path
        The primary config.
    node : DictConfig
        The last point as Hydra holds it, in which the references of Hydra's keys are resolved.
    """

    configs: tuple[Config, ...]
    is_sweep: bool
    config_file: Path
    node: DictConfig = field(repr=False)

    def output_folder(self) -> Path | None:
        """The output folder, if the user set one."""
        return hydra_section.output_folder(self.node, self.configs[0], self.is_sweep)

    def identity(self) -> str:
        """A hash of what the user asked for, less how it is run and where it is written."""
        asked = []
        for config in self.configs:
            keys = {
                key: value
                for key, value in flatten(config.values)
                if key in _ALWAYS_ASKED
                or (key in config.pinned and not key.startswith("exhibits."))
                if key not in RUN_KEYS or key == "against"
            }
            asked.append([config.experiment, keys])
        folders = [str(folder.resolve()) for folder in self.configs[0].catalog.folders]
        return digest(asked, folders, self.config_file.name)

    def engine(self) -> Engine:
        """Where the cells run, as `jobs` and the launcher's options say."""
        return hydra_section.engine(self.node, self.configs[0])

    def hydra_values(self, resolve: bool) -> dict[str, Any]:
        """Hydra's own section, for `--cfg`."""
        return hydra_section.values(self.node, resolve)


def compose_run(
    catalog: Catalog,
    config_name: str = DEFAULT_CONFIG,
    arguments: Sequence[str] | Mapping[str, Any] = (),
    multirun: bool = False,
) -> ComposedRun:
    """Compose and check the config of every point of a run.

    Parameters
    ----------
    catalog : Catalog
        The configs that can be named.
    config_name : str, default="config"
        The primary config.
    arguments : sequence of str, or mapping, default=()
        The key=value arguments of a command line, or the keywords of a Python call.
    multirun : bool, default=False
        Whether `-m` was given.
    """
    composer = PointComposer(catalog, config_name)
    if isinstance(arguments, Mapping):
        parsed = python_arguments(arguments)
    else:
        parsed = parse_arguments(arguments, catalog)

    # A config may ask for a sweep itself, and have keys of its own to sweep.
    first_values = {argument.key: argument.first_value() for argument in parsed}
    hydra = composer.hydra_section(list(first_values.values()))
    if multirun and hydra.mode == RunMode.RUN:
        warn("hydra.mode=RUN has no effect beside -m")
    is_sweep = multirun or hydra.mode == RunMode.MULTIRUN
    if is_sweep:
        parsed = parse_arguments(_sweeper_arguments(hydra), catalog) + parsed

    # Hydra's sweeper would launch a job for each point, but here all points are one experiment.
    values = values_by_key(parsed, is_sweep)
    swept = [key for key in values if len(values[key]) > 1]
    n_points = math.prod(len(each) for each in values.values())
    configs = []
    for overrides in product(*values.values()):
        point = composer.point(overrides, swept)
        configs.append(point.config)
        CELLS.check(n_points * len(configs[0].settings.seeds), "the sweep times its seeds")
    return ComposedRun(tuple(configs), is_sweep, composer.config_file, point.node)


def _sweeper_arguments(hydra: DictConfig) -> list[str]:
    with config_errors():
        params = plain(hydra.sweeper.get("params"), resolve=False) or {}
    return [f"{key}={value}" for key, value in params.items()]
