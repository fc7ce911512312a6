"""A fitted method with all that it needs to score new images, and its file.

The file is a NumPy archive of plain arrays with a JSON header. It holds no pickle.
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from rmsl_cli.archives import read_arrays, write_arrays
from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.errors import InputError
from rmsl_cli.methods.base import Annotator, check_views
from rmsl_cli.methods.state import from_state, to_state
from rmsl_cli.numerics.calibration import Lines
from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.numerics.view import View

# Raise it when the layout changes, or what an estimator's attributes stand for.
FORMAT_VERSION = 2
# The least probability of a keyword, for the taggers of releases 235f000 and f73527c.
RELEASED_THRESHOLD = 0.5


@dataclass(frozen=True)
class Model:
    """`scalers` has each view's scaler by the view's name, in the order of fitting.

    `encoders` has the recipe and arrays that make a view from a photo, for a tagger's views.
    `about` is plain JSON: the cell that was fitted, or a released tagger's calibration.
    """

    estimator: Annotator
    scalers: dict[str, Scaler]
    classes: list[str]
    encoders: dict[str, tuple[dict[str, Any], dict[str, Array]]] = field(default_factory=dict)
    about: dict[str, Any] = field(default_factory=dict)

    @property
    def views(self) -> list[str]:
        """The names of the views, in the order in which the model takes them."""
        return list(self.scalers)

    def decision_function(self, views: Any, present: Any = None) -> Array:
        """Class scores, n x c, from unscaled views: a list in the order of `views`, or by name.

        `present` is n x views, and false where an image lacks a view.
        """
        return self._in_blocks(self.estimator.decision_function, views, present)

    def predict(self, views: Any, present: Any = None) -> Array:
        """The estimator's 1 or 0 for each image and class.

        Most give an image its best classes, as many as a labelled image had on average. A tagger
        gives its keywords.
        """
        if "calibration" in self.about:
            return (self.predict_proba(views, present) >= RELEASED_THRESHOLD).astype(int)
        return self._in_blocks(self.estimator.predict, views, present)

    def predict_proba(self, views: Any, present: Any = None) -> Array:
        """Each class's own probability, n x c, if the estimator gives any, as `rmsl_auto` does."""
        if line := self.about.get("calibration"):
            # A released tagger's ridge scores, from 0 to 1, enter its line by their logarithm.
            scores = (self.decision_function(views, present) + 1) / 2
            return Lines(line["slope"], line["offset"]).probabilities(np.arcsinh(scores / 0.1))
        if not hasattr(self.estimator, "predict_proba"):
            raise InputError(
                f"{type(self.estimator).__name__} gives scores and no probabilities; "
                "call decision_function, or fit rmsl_auto."
            )
        return self._in_blocks(self.estimator.predict_proba, views, present)

    def _in_blocks(self, method: Callable[[list[View]], Array], views: Any, present: Any) -> Array:
        """One of the estimator's methods, on the scaled views."""
        if isinstance(views, Mapping):
            if absent := [name for name in self.scalers if name not in views]:
                raise InputError(f"the model needs the view {absent[0]}; it takes {self.views}.")
            views = [views[name] for name in self.scalers]
        given = check_views(views, present)
        widths = [view.shape[1] for view in given]
        if widths != self.estimator.view_widths_:
            raise InputError(
                f"the model takes the views {self.views}, of {self.estimator.view_widths_} "
                f"columns, and got {widths} columns."
            )
        has_view = np.column_stack(
            [np.ones(len(view), bool) if view.present is None else view.present for view in given]
        )
        pairs, scores = list(zip(self.scalers.values(), given, strict=True)), []
        for block in row_blocks(len(has_view), sum(widths)):
            scaled = [scale(view.rows(block)) for scale, view in pairs]
            scores.append(method(check_views(scaled, has_view[block])))
        return np.vstack(scores)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model. A network's weights are named and not included."""
        state, arrays = to_state(vars(self))
        header = json.dumps({"format_version": FORMAT_VERSION, "model": state})
        write_arrays(Path(path), {"header": np.frombuffer(header.encode(), np.uint8), **arrays})


def _format_1_fit(examples: Mapping[str, Array], labels: Array, classes: Sequence[str]) -> Model:
    """The fit that the examples in a tagger of format 1 stand for."""
    from rmsl_cli.methods.ridge import KernelRidge

    unit = Scaler("unit")
    estimator = KernelRidge(alpha=0.1, kernel="rbf", width=1.0)
    estimator.fit([unit(rows) for rows in examples.values()], np.where(labels, 1, -1))
    return Model(estimator, dict.fromkeys(examples, unit), list(classes))


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that a run saved, or rmsl-tag."""
    path = Path(path)
    if not path.is_file():
        raise InputError(
            f"the model {path} is not there; save=[models] or rmsl-tag --save-model writes one."
        )
    try:
        arrays = read_arrays(path)
        header = json.loads(arrays["header"].tobytes())
        if header["format_version"] == 1:
            return _from_format_1(header, arrays)
        if header["format_version"] != FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {header['format_version']}, and this rmsl reads up "
                f"to version {FORMAT_VERSION}. Use the release that wrote it, or save it again."
            )
        return Model(**from_state(header["model"], arrays))
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ImportError) as error:
        raise InputError(
            f"{path} is not a whole model saved by rmsl ({error}). Save it again."
        ) from error


def _from_format_1(header: dict[str, Any], arrays: dict[str, Array]) -> Model:
    """Format 1 held a tagger's examples in place of its fit."""
    examples, encoders = {}, {}
    for number, (name, recipe) in enumerate(header["views"].items()):
        prefix = f"encoders/{number}/"
        own = {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
        examples[name], encoders[name] = arrays[f"examples/{number}"], (recipe, own)
    fitted = _format_1_fit(examples, arrays["labels"], header["classes"])
    about = {"calibration": header["calibration"]}
    return Model(fitted.estimator, fitted.scalers, fitted.classes, encoders, about)
