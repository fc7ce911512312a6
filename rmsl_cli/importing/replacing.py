"""Whether a command that makes a dataset file may replace the one that is there."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.errors import InputError
from rmsl_cli.utils.written import Output

DATASETS = Output("dataset")
_LEFT_OUT = "list of left-out photos"


def check_replaceable(out: Path, remade: Iterable[str]) -> None:
    """Refuse to replace a file of the user's, or one with views from photos not `remade`.

    Anything else that an import writes is quickly made again. Once the file is written,
    `DATASETS.note(out)` lets a later command replace it.
    """
    DATASETS.check(out)
    Output(_LEFT_OUT).check(_left_out_file(out))
    if not out.exists() or out.stat().st_size == 0:
        return
    remade = [name.lower() for name in remade]
    with open_dataset(out, need_views=False) as old:
        lost = [name for name in old.views if name.lower() not in remade]
        from_photos = [name for name in lost if "encoder_version" in old.recipe(name)]
    if from_photos:
        raise InputError(
            f"{out} holds views made from photos ({', '.join(from_photos)}). "
            "Name another file, or give --overwrite."
        )


def write_left_out(out: Path, lines: Sequence[str], say: Callable[[str], None]) -> None:
    """List the photos that lost their rows beside a dataset file, or remove an earlier list."""
    # Either `check_replaceable` has passed, or the user gave --overwrite.
    lists = Output(_LEFT_OUT, overwrite=True)
    file = _left_out_file(out)
    if lines:
        lists.write_text(file, "".join(f"{line}\n" for line in lines))
        say(f"the {len(lines):,} photos left out are listed in {file}")
    else:
        lists.remove(file)


def _left_out_file(out: Path) -> Path:
    return out.with_name(f"{out.stem}.left-out.txt")
