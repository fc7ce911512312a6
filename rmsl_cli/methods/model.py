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

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.input_checks import check_views
from rmsl_cli.methods.state import from_state, to_state
from rmsl_cli.numerics.calibration import Lines
from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.numerics.view import View, presence
from rmsl_cli.utils.archives import read_arrays, write_arrays
from rmsl_cli.utils.arrays import Array, row_blocks
from rmsl_cli.utils.written import Output

# Raise it when the layout changes, or what an estimator's attributes stand for.
FORMAT_VERSION = 3
# The least probability of a keyword, for a saved tagger that has a calibration line.
RELEASED_THRESHOLD = 0.5
_BLOCK_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Model:
    """A fitted method with all that it needs to score new images: its scalers and its classes.

    `load_model` reads one that a run saved with `save=[models]`, or that `rmsl-tag --save-model`
    wrote. Unlike an estimator, a model takes unscaled features, and scales them as its run did.

    Parameters
    ----------
    estimator : Annotator
        The fitted method.
    scalers : dict of str to Scaler
        Each view's scaler by the view's name, in the order of fitting.
    classes : list of str
        The classes' names, in the order of the scores' columns.
    encoders : dict, default={}
        For each view of a tagger, the recipe and the arrays that make the view from a photo.
    about : dict, default={}
        Plain JSON: the cell that was fitted, or a tagger's calibration or wanted precision.

    Attributes
    ----------
    views : list of str
        The names of the views, in the order in which the model takes them.

    Examples
    --------
    >>> import tempfile
    >>> import numpy as np
    >>> from rmsl_cli import Model, load_model
    >>> from rmsl_cli.methods.ridge import Ridge
    >>> from rmsl_cli.numerics.scaling import Scaler
    >>> X = np.array([[9.0, 1.0], [1.0, 9.0]])
    >>> unit = Scaler("unit")
    >>> ridge = Ridge().fit(unit(X), [[1, -1], [-1, 1]])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Model(ridge, {"colour": unit}, ["sand", "sea"]).save(f"{folder}/beach.model")
    ...     model = load_model(f"{folder}/beach.model")
    >>> model.views, model.classes
    (['colour'], ['sand', 'sea'])
    >>> model.predict({"colour": [[20.0, 700.0]]}).tolist()
    [[0, 1]]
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

    def decision_function(self, views: Any, present: Any = None, regions: Any = None) -> Array:
        """Score each class for new images.

        Parameters
        ----------
        views : list or dict of arrays of shape (n_images, n_columns)
            The unscaled features: a list in the order of the model's `views`, or a dict by their
            names.
        present : array of bool of shape (n_images, n_views), default=None
            False where an image lacks a view. None means that every image has every view.
        regions : list or dict of arrays of shape (n_images, n_regions, n_columns), default=None
            The new images' regions, if the method was fitted with regions.

        Returns
        -------
        array of shape (n_images, n_classes)
            Higher means likelier.
        """
        return self._in_blocks(self.estimator.decision_function, views, present, regions)

    def predict(self, views: Any, present: Any = None, regions: Any = None) -> Array:
        """Decide which classes new images have.

        Parameters
        ----------
        views : list or dict of arrays of shape (n_images, n_columns)
            The unscaled features: a list in the order of the model's `views`, or a dict by their
            names.
        present : array of bool of shape (n_images, n_views), default=None
            False where an image lacks a view. None means that every image has every view.
        regions : list or dict of arrays of shape (n_images, n_regions, n_columns), default=None
            The new images' regions, if the method was fitted with regions.

        Returns
        -------
        array of int of shape (n_images, n_classes)
            1 or 0. Most methods mark an image's best classes, as many as a labelled image had on
            average. A tagger marks its keywords.
        """
        if "calibration" in self.about:
            return (self.predict_proba(views, present, regions) >= RELEASED_THRESHOLD).astype(int)
        return self._in_blocks(self.estimator.predict, views, present, regions)

    def predict_proba(self, views: Any, present: Any = None, regions: Any = None) -> Array:
        """Each class's own probability, from a tagger or from `rmsl_auto`.

        Parameters
        ----------
        views : list or dict of arrays of shape (n_images, n_columns)
            The unscaled features: a list in the order of the model's `views`, or a dict by their
            names.
        present : array of bool of shape (n_images, n_views), default=None
            False where an image lacks a view. None means that every image has every view.
        regions : list or dict of arrays of shape (n_images, n_regions, n_columns), default=None
            The new images' regions, if the method was fitted with regions.

        Returns
        -------
        array of shape (n_images, n_classes)
            Rows need not sum to 1.

        Raises
        ------
        InputError
            If the method gives scores and no probabilities.
        """
        line = self.about.get("calibration")
        if line:
            # Such a tagger's ridge scores, from 0 to 1, enter its line by their logarithm.
            scores = (self.decision_function(views, present, regions) + 1) / 2
            return Lines(line["slope"], line["offset"]).probabilities(np.arcsinh(scores / 0.1))
        if not hasattr(self.estimator, "predict_proba"):
            raise InputError(
                f"{type(self.estimator).__name__} gives scores and no probabilities; "
                "call decision_function, or fit rmsl_auto."
            )
        return self._in_blocks(self.estimator.predict_proba, views, present, regions)

    def _in_blocks(
        self, method: Callable[[list[View]], Array], views: Any, present: Any, regions: Any
    ) -> Array:
        """One of the estimator's methods, on the scaled views."""
        if isinstance(views, Mapping):
            absent = [name for name in self.scalers if name not in views]
            if absent:
                raise InputError(f"the model needs the view {absent[0]}; it takes {self.views}.")
            views = [views[name] for name in self.scalers]
        if isinstance(regions, Mapping):
            for name in regions.keys() - self.scalers.keys():
                raise InputError(f"regions: {unknown_name('view', name, self.views)}")
            regions = [regions.get(name) for name in self.scalers]
        given = self.estimator._check_views(views, present, regions)
        widths = [view.shape[1] for view in given]
        if widths != self.estimator.view_widths_:
            raise InputError(
                f"the model takes the views {self.views}, of {self.estimator.view_widths_} "
                f"columns, and got {widths} columns."
            )
        has_view = presence(given)
        pairs = list(zip(self.scalers.values(), given, strict=True))
        scores = []
        for block in row_blocks(len(has_view), sum(widths), _BLOCK_BYTES):
            # As views, the rows are not checked a second time.
            scaled = [View.of(scale(view.rows(block, dtype=None))) for scale, view in pairs]
            parts = [view.subset(block).regions for view in given]
            scores.append(method(check_views(scaled, has_view[block], parts)))
        return np.vstack(scores)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the model as a NumPy archive of plain arrays, with no pickle.

        Only built-in methods can be saved. A network's weights are named, and not included.

        Parameters
        ----------
        path : str or path
            The file to write. It may be a model that was saved there before.
        overwrite : bool, default=False
            Whether any other file may be replaced, too.

        Raises
        ------
        InputError
            If the file exists, and rmsl did not write it as a model or it was changed since.
        """
        with Output("model", overwrite, "overwrite=True").writing(Path(path)):
            write_model(Path(path), self)


def write_model(path: Path, model: Model) -> None:
    """Write a model's file in the place of whatever is there. `Model.save` guards that."""
    state, arrays = to_state(vars(model))
    header = json.dumps({"format_version": FORMAT_VERSION, "model": state})
    write_arrays(path, {"header": np.frombuffer(header.encode(), np.uint8), **arrays})


def _format_1_fit(examples: Mapping[str, Array], labels: Array, classes: Sequence[str]) -> Model:
    """The fit that the examples in a tagger of format 1 stand for."""
    from rmsl_cli.methods.ridge import KernelRidge

    unit = Scaler("unit")
    estimator = KernelRidge(alpha=0.1, kernel="rbf", width=1.0)
    estimator.fit([unit(rows) for rows in examples.values()], np.where(labels, 1, -1))
    return Model(estimator, dict.fromkeys(examples, unit), list(classes))


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that a run or `rmsl-tag` saved, with this release or an earlier one.

    The file holds no pickle, and reading it runs none of its own code.

    Parameters
    ----------
    path : str or path
        A file from `save=[models]`, from `rmsl-tag --save-model`, or from `Model.save`.

    Returns
    -------
    Model
        The fitted method, with its scalers and its classes.

    Raises
    ------
    InputError
        If the file is missing, damaged, or of a newer format.
    """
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
        if header["format_version"] not in range(2, FORMAT_VERSION + 1):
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
    examples = {}
    encoders = {}
    for number, (name, recipe) in enumerate(header["views"].items()):
        prefix = f"encoders/{number}/"
        own = {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
        examples[name] = arrays[f"examples/{number}"]
        encoders[name] = (recipe, own)
    fitted = _format_1_fit(examples, arrays["labels"], header["classes"])
    about = {"calibration": header["calibration"]}
    return Model(fitted.estimator, fitted.scalers, fitted.classes, encoders, about)
