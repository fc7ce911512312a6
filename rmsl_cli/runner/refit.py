"""Fitting a finished cell once more, for a caller who wants the estimator itself."""

from contextlib import closing
from dataclasses import dataclass
from typing import Any

from rmsl_cli.errors import InputError
from rmsl_cli.methods.model import Model
from rmsl_cli.runner.building import build_estimator, running
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.shared import Shared


@dataclass(frozen=True)
class Refitted(Model):
    """A model that also has its estimator's attributes, even those inside an early fusion."""

    def __getattr__(self, name: str) -> Any:
        # Pickling asks for attributes before there is an estimator.
        inner = None if name.startswith("_") else vars(self).get("estimator")
        while inner is not None:
            if hasattr(inner, name):
                found = getattr(inner, name)
                # The estimator's own methods would take features for scaled that are not.
                if not callable(found) or name == "get_params":
                    return found
                raise AttributeError(f"call estimator.{name}, which takes scaled features")
            inner = getattr(inner, "estimator_", None)
        raise AttributeError(f"the fitted estimator has no attribute '{name}'")


def refit(cell: Cell) -> Model:
    """The estimator of a cell whose parameters are settled, with the cell's scalers and classes."""
    if cell.code.is_external or cell.code.is_command:
        raise InputError(
            f"{cell.method} has no estimator, as its scores are made outside rmsl. "
            "save=['scores'] keeps those."
        )
    with closing(Shared()) as shared:
        split, estimator = shared.split(cell), build_estimator(cell)
        views = shared.views(cell, split.train)
        keywords = shared.fit_keywords(cell, estimator)
        with running(cell.code):
            estimator.fit(views, split.train_labels, **keywords)
        scalers = [scaler for _, scaler in shared.scalers(cell)]
    by_view = dict(zip(cell.views, scalers, strict=True))
    return Refitted(estimator, by_view, list(split.classes), about={"cell": cell.described()})
