"""The released `config.composer` and `config.hydra_keys`. New code calls `compose_run`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rmsl_cli.config import hydra_section
from rmsl_cli.config.catalog import DEFAULT_CONFIG, Catalog
from rmsl_cli.config.composed_run import compose_run
from rmsl_cli.config.config import Config
from rmsl_cli.config.overrides import Override
from rmsl_cli.config.points import PointComposer
from rmsl_cli.config.references import resolved
from rmsl_cli.runner.engines import Engine


class Composer:
    """Turns overrides into checked configs. `composed` is the last one, as Hydra holds it."""

    def __init__(self, catalog: Catalog, config_name: str = DEFAULT_CONFIG) -> None:
        self._points = PointComposer(catalog, config_name)
        self.catalog = catalog
        self.name = self._points.config_name
        self.multirun = False

    def from_arguments(self, arguments: Sequence[str], multirun: bool = False) -> list[Config]:
        """One config for each point of the command line's sweep, and of the config's own."""
        run = compose_run(self.catalog, self.name, arguments, multirun)
        self.multirun = run.is_sweep
        self.composed = run.node
        return list(run.configs)

    def config(self, overrides: Sequence[Override], swept: Sequence[str] = ()) -> Config:
        """The config of one point."""
        point = self._points.point(overrides, swept)
        self.composed = point.node
        return point.config

    @staticmethod
    def resolved(config: Any, key: str | None = None) -> Any:
        """The value of a key, or all but Hydra's own, with ${...} filled in."""
        return resolved(config, key)

    def hydra_node(self, resolve: bool) -> dict[str, Any]:
        """Hydra's own part of the config."""
        return hydra_section.values(self.composed, resolve)


def output_folder(composer: Composer, config: Config) -> Path | None:
    """`out`, or else Hydra's folder if the user set it."""
    return hydra_section.output_folder(composer.composed, config, composer.multirun)


def engine_of(composer: Composer, config: Config) -> Engine:
    """Where the cells run."""
    return hydra_section.engine(composer.composed, config)
