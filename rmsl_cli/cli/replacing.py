"""Whether a command that makes a dataset file may replace the one that is there."""

from collections.abc import Iterable
from pathlib import Path

from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.errors import InputError


def check_replaceable(out: Path, remade: Iterable[str]) -> None:
    """An import can be run again at will, but must not cost a foreign file or hours of encoding."""
    if not out.exists() or out.stat().st_size == 0:
        return
    remade = [name.lower() for name in remade]
    try:
        with open_dataset(out, need_views=False) as old:
            lost = [name for name in old.views if name.lower() not in remade]
            costly = [name for name in lost if "encoder_version" in old.recipe(name)]
        problem = costly and f"holds views made from photos ({', '.join(costly)})"
    except InputError:
        problem = "exists and is not a dataset file"
    if problem:
        raise InputError(f"{out} {problem}. Name another file, or give --overwrite.")
