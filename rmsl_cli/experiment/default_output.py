"""Where a command writes if it has no `out`."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from rmsl_cli.config.compose.composed_run import ComposedRun
from rmsl_cli.config.config import Config
from rmsl_cli.experiment.pipeline import writable_folder
from rmsl_cli.report.files.default_folder import claimed_folder


def default_output(run: ComposedRun, datasets: Sequence[str]) -> AbstractContextManager[Path]:
    """The command's own folder under results/, which is held while the block lasts."""
    config = run.configs[0]
    first_choice = _first_choice(config, datasets)
    writable_folder("out", first_choice.parent)
    return claimed_folder(first_choice, run.identity(), config.run_settings.overwrite)


def _first_choice(config: Config, datasets: Sequence[str]) -> Path:
    data = "+".join(datasets).replace("/", "-")
    mode = config.settings.tune.mode
    tuned = "" if mode == "none" else f"-tune-{mode}"
    if config.experiment:
        return Path("results", data, f"{config.experiment}{tuned}")
    name = "sweep" if config.swept else config.main_method
    return Path("results", "runs", f"{data}-{name}{tuned}")
