"""A run that lacks its dataset: on a terminal an offer to get it, and otherwise the command."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from rmsl_cli.errors import InputError, MissingDataset


def getting_datasets(run: Callable[[], int]) -> int:
    """Run, and run again after each dataset that it lacked and the user agreed to get."""
    while True:
        try:
            return run()
        except MissingDataset as missing:
            if not (missing.dataset.origin and sys.stdin.isatty() and sys.stdout.isatty()):
                raise InputError(_runnable(str(missing))) from None
            # The photos' libraries load slowly, and most runs never need them.
            from rmsl_cli.cli.data.get import offer

            print(
                _runnable(
                    f"There is no {missing.dataset.path} yet. If you have its features, answer no "
                    f"and write a plan for them:\n{missing.dataset.own_features_command}\n"
                    "If not, the dataset must be fetched.\n"
                )
            )
            if not offer(missing.dataset):
                raise InputError(_runnable(str(missing))) from None


def _runnable(message: str) -> str:
    """The message with a path to rmsl-data where its name would not be found, as under make."""
    beside = Path(sys.argv[0]).parent / "rmsl-data"
    if shutil.which("rmsl-data") or not beside.is_file():
        return message
    return message.replace("  rmsl-data ", f"  {shlex.quote(os.path.relpath(beside))} ")
