"""Checking a finished dataset on its own, as a run would check it."""

from collections.abc import Iterable

from rmsl_cli.data.checks.answers import check_no_answers
from rmsl_cli.data.checks.twins import check_own_split
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.describe import check_views
from rmsl_cli.errors import warn


def check_values(dataset: Dataset, allowed: Iterable[str]) -> None:
    """Read every view, and stop at bad values, labels or twins, unless those are `allowed`."""
    dataset.allowed |= set(allowed)
    repeats = check_views(dataset)
    check_no_answers(dataset, dataset.views, _overruling("allow_labels_in_views"))
    if note := check_own_split(dataset, repeats, _overruling("allow_twins")):
        warn(f"{dataset.source}: {note}.")


def _overruling(key: str) -> str:
    return f"give --{key.replace('_', '-')} here and {key}=true to a run"
