"""Scores that were made elsewhere: finding a cell's file, and matching it to the split."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.splits import Split
from rmsl_cli.runner.cell import Cell
from rmsl_cli.utils.archives import read_arrays
from rmsl_cli.utils.arrays import Array

_HOW_TO_WRITE = "Write it with numpy.savez(path, rows=split['test'], scores=scores)"
_MOST_ROWS_NAMED = 5
_NOT_IN_PATHS = ("method", "params", "scaling", "fold", "n_folds", "n_reference")


class GivenScores(NamedTuple):
    """Scores in the order of the split's scored rows, and the times that their file reports."""

    scores: Array
    seconds: float | None
    tuning_seconds: float | None


class _Fault(Exception):
    """What is wrong with a scores file, and how to mend it."""

    def __init__(self, cause: str, fix: str = _HOW_TO_WRITE) -> None:
        super().__init__(f"{cause}. {fix}.")


def path_values(cell: Cell) -> dict[str, Any]:
    """What the path of a cell's scores may hold in braces: all that says how it was trained."""
    # `described` leaves out the newer settings where they have their defaults.
    values = asdict(cell.protocol) | cell.described() | {"views": "+".join(cell.views)}
    return {key: values[key] for key in values if key not in _NOT_IN_PATHS}


def named_scores_path(cell: Cell) -> Path:
    """The parameter `path`, with the cell's values in its braces."""
    pattern, values = str(dict(cell.params)["path"]), path_values(cell)
    try:
        return Path(pattern.format(**values)).expanduser()
    except (KeyError, IndexError, ValueError, AttributeError, TypeError):
        allowed = ", ".join(f"{{{key}}}" for key in values)
        raise InputError(f"the path {pattern} may hold only these in braces: {allowed}.") from None


def scores_path(cell: Cell) -> Path:
    """A cell's file of scores. The copy in a pack that is being run comes first."""
    path = named_scores_path(cell)
    if cell.code.folder and (cell.code.folder / path).is_file():
        return cell.code.folder / path
    if not path.is_file():
        raise InputError(
            f"the scores file {path} is not there. Write one for each split, or narrow seeds= "
            "and labeled_per_class= to those that you have."
        )
    return path.absolute()


def external_scores(cell: Cell, split: Split) -> Array:
    """The scores in a cell's file, in the order of the split's scored rows."""
    return read_given_scores(scores_path(cell), cell, split).scores


def read_given_scores(path: Path, cell: Cell, split: Split, name: str = "") -> GivenScores:
    """Read and check a scores file. An error calls it by `name`, or else by its path."""
    try:
        try:
            arrays = read_arrays(path)
        except ValueError as error:
            raise _Fault(f"it is not a whole NumPy archive of numbers ({error})") from error
        rows, scores = _rows_and_scores(arrays, split)
        order = _order_of_split(rows, split, cell.protocol.seed)
        _check_values(rows, scores, split, bool(dict(cell.params).get("probabilities")))
        return GivenScores(
            scores[order].astype(np.float64),
            _seconds(arrays, "seconds"),
            _seconds(arrays, "tuning_seconds"),
        )
    except _Fault as fault:
        raise InputError(f"{name or path}: {fault}") from fault


def _rows_and_scores(arrays: dict[str, Array], split: Split) -> tuple[Array, Array]:
    for name in ("rows", "scores"):
        if name not in arrays:
            raise _Fault(f"it has no '{name}', only {', '.join(arrays) or 'nothing'}")
    rows, scores = np.atleast_1d(arrays["rows"].squeeze()), arrays["scores"]
    if rows.ndim != 1 or rows.dtype.kind not in "iuf" or (rows % 1 != 0).any():
        raise _Fault("'rows' is not a list of whole numbers")
    shape = (len(rows), len(split.classes))
    if scores.shape != shape:
        raise _Fault(
            f"'scores' has the shape {scores.shape}, and must be rows x classes, {shape}",
            "Give a column for each class of the split, in its order",
        )
    if scores.dtype.kind not in "biuf":
        raise _Fault(f"'scores' has the type {scores.dtype}, not numbers")
    if "classes" in arrays and arrays["classes"].astype(str).tolist() != split.classes:
        raise _Fault("its 'classes' are not the split's", "Give the split's, in its order")
    for name, own in (("train", split.train), ("train_labels", split.train_labels)):
        if name in arrays and not np.array_equal(arrays[name], own):
            raise _Fault(
                f"its '{name}' is not the split's, so it was trained on other images or labels",
                "Run with the settings that its split was saved with",
            )
    return rows.astype(np.int64), scores


def _order_of_split(rows: Array, split: Split, seed: int) -> Array:
    """For each scored row of the split, its place among the file's rows."""
    distinct, places, counts = np.unique(rows, return_index=True, return_counts=True)
    wrong_rows = {
        "repeated": distinct[counts > 1],
        "unknown": np.setdiff1d(distinct, split.test),
        "missing": np.setdiff1d(split.test, distinct),
    }
    for kind, wrong in wrong_rows.items():
        if len(wrong):
            named = ", ".join(map(str, wrong[:_MOST_ROWS_NAMED]))
            if len(wrong) > _MOST_ROWS_NAMED:
                named += f" and {len(wrong) - _MOST_ROWS_NAMED:,} more"
            raise _Fault(
                f"{kind} rows: {named}",
                f"Give each row of 'test' in the split of seed {seed} once, counting from 0",
            )
    return places[np.searchsorted(distinct, split.test)]


def _check_values(rows: Array, scores: Array, split: Split, are_probabilities: bool) -> None:
    if not np.isfinite(scores).all():
        place, column = np.argwhere(~np.isfinite(scores))[0]
        value = "NaN" if np.isnan(scores[place, column]) else scores[place, column]
        raise _Fault(
            f"the score of row {rows[place]}, class '{split.classes[column]}' is {value}",
            "Every score must be finite",
        )
    if are_probabilities and not 0 <= scores.min() <= scores.max() <= 1:
        raise _Fault(
            f"its scores run from {scores.min():g} to {scores.max():g}",
            "With probabilities=true they must lie between 0 and 1",
        )


def _seconds(arrays: dict[str, Array], name: str) -> float | None:
    if name not in arrays:
        return None
    given = arrays[name]
    if given.size != 1 or given.dtype.kind not in "iuf" or not 0 <= given.item() < np.inf:
        raise _Fault(f"'{name}' is not one number of seconds", "Give one, or leave it out")
    return float(given.item())
