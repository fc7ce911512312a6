"""Scores that were made elsewhere: finding a cell's file, and matching it to the split."""

from pathlib import Path

import numpy as np

from rmsl_cli.archives import read_arrays
from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.splits import Split
from rmsl_cli.runner.cell import Cell


def scores_path(cell: Cell) -> Path:
    """The file that the parameter `path` names, with the cell's values in its braces."""
    pattern, described = str(dict(cell.params)["path"]), cell.described()
    names = {key: described[key] for key in ("dataset", "seed", "labeled_per_class")}
    try:
        path = Path(pattern.format(**names, views="+".join(cell.views))).expanduser()
    except (KeyError, IndexError, ValueError, AttributeError):
        raise InputError(
            f"the path {pattern} may hold only {{seed}}, {{labeled_per_class}}, {{dataset}} and "
            "{views} in braces."
        ) from None
    if not path.is_file():
        raise InputError(
            f"the scores file {path} is not there. Write one for each split, or narrow seeds= "
            "and labeled_per_class= to those that you have."
        )
    return path.absolute()


def _some(rows: Array) -> str:
    return ", ".join(map(str, rows[:5])) + (f" and {len(rows) - 5:,} more" if len(rows) > 5 else "")


def external_scores(cell: Cell, split: Split) -> Array:
    """The file's scores, in the order of the split's scored rows."""
    path = scores_path(cell)

    def refusal(cause: str, fix: str) -> InputError:
        return InputError(f"{path}: {cause}. {fix}.")

    layout = "Write it with numpy.savez(path, rows=split['test'], scores=scores)"
    try:
        arrays = read_arrays(path)
    except ValueError as error:
        raise refusal(f"it is not a whole NumPy archive of numbers ({error})", layout) from error
    if absent := [name for name in ("rows", "scores") if name not in arrays]:
        raise refusal(f"it has no '{absent[0]}', only {', '.join(arrays) or 'nothing'}", layout)
    rows, scores = np.atleast_1d(arrays["rows"].squeeze()), arrays["scores"]
    if rows.ndim != 1 or rows.dtype.kind not in "iuf" or (rows % 1 != 0).any():
        raise refusal("'rows' is not a list of whole numbers", layout)
    if scores.shape != (shape := (len(rows), len(split.classes))):
        cause = f"'scores' has the shape {scores.shape}, and must be rows x classes, {shape}"
        raise refusal(cause, "Give a column for each class of the split, in its order")
    if scores.dtype.kind not in "biuf":
        raise refusal(f"'scores' has the type {scores.dtype}, not numbers", layout)
    if "classes" in arrays and arrays["classes"].astype(str).tolist() != split.classes:
        raise refusal("its 'classes' are not the split's", "Give the split's, in its order")

    distinct, first, counts = np.unique(rows.astype(np.int64), True, return_counts=True)
    for kind, wrong in (
        ("repeated", distinct[counts > 1]),
        ("unknown", np.setdiff1d(distinct, split.test)),
        ("missing", np.setdiff1d(split.test, distinct)),
    ):
        if len(wrong):
            fix = f"Give each row of 'test' in the split of seed {cell.protocol.seed} once"
            raise refusal(f"{kind} rows: {_some(wrong)}", f"{fix}, counting from 0")
    if not np.isfinite(scores).all():
        at, column = np.argwhere(~np.isfinite(scores))[0]
        value = "NaN" if np.isnan(scores[at, column]) else scores[at, column]
        cause = f"the score of row {int(rows[at])}, class '{split.classes[column]}' is {value}"
        raise refusal(cause, "Every score must be finite")
    if dict(cell.params).get("probabilities") and not 0 <= scores.min() <= scores.max() <= 1:
        cause = f"its scores run from {scores.min():g} to {scores.max():g}"
        raise refusal(cause, "With probabilities=true they must lie between 0 and 1")
    return scores[first[np.searchsorted(distinct, split.test)]].astype(np.float64)
