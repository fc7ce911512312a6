"""Whether a command that makes a dataset file may replace the one that is there."""

from collections.abc import Iterable
from pathlib import Path

from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.errors import InputError

OVERWRITE_HELP = "replace the output even if it is no dataset file, or has other views from photos"


def check_replaceable(out: Path, remade: Iterable[str]) -> None:
    """Refuse to replace a file that is no dataset, or that has views from photos not `remade`.

    Anything else that an import writes is quickly made again.
    """
    if not out.exists() or out.stat().st_size == 0:
        return
    fix = "Name another file, or give --overwrite."
    remade = [name.lower() for name in remade]
    try:
        with open_dataset(out, need_views=False) as old:
            lost = [name for name in old.views if name.lower() not in remade]
            from_photos = [name for name in lost if "encoder_version" in old.recipe(name)]
    except InputError:
        raise InputError(f"{out} exists and is not a dataset file. {fix}") from None
    if from_photos:
        raise InputError(f"{out} holds views made from photos ({', '.join(from_photos)}). {fix}")
