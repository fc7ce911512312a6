"""From a cell's method and parameters to an estimator."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from rmsl_cli.runner.cell import Cell, Code

# The estimators load scikit-learn, so they are imported only when one is built.
if TYPE_CHECKING:
    from rmsl_cli.methods.base import Annotator


def python_name(key: str) -> str:
    """`lambda` is a keyword in Python, so estimators call it `lam`."""
    return "lam" if key == "lambda" else key


@contextmanager
def running(code: Code) -> Iterator[Any]:
    """The module of a method's class; a user's method must be fitted and scored in this block."""
    if code.user_code is None:
        yield import_module(code.module)
    else:
        with code.user_code.running() as module:
            yield module


def build_estimator(cell: Cell) -> "Annotator":
    """The unfitted estimator of a cell, seeded, and fused if it takes a single view."""
    return build(cell.code, dict(cell.params), cell.protocol.seed)


def build(code: Code, values: Mapping[str, Any], seed: int | None) -> "Annotator":
    """The unfitted estimator of some code, with parameters as configs spell them."""
    from rmsl_cli.methods.base import Annotator
    from rmsl_cli.methods.fusion import FUSIONS

    params = {python_name(key): value for key, value in values.items()}
    with running(code) as module:
        # A prototype of scikit-learn's is wrapped in our adapter, which `code` names.
        is_annotator = isinstance(code.prototype, Annotator)
        cls = type(code.prototype) if is_annotator else getattr(module, code.class_name)
        fusion = params.pop("fusion", "early") if cls.single_view else None
        if code.prototype is None:
            estimator = cls(**params)
            if "random_state" in estimator.get_params(deep=False):
                estimator.set_params(random_state=seed)
        elif is_annotator:
            estimator = _copied(code.prototype, params, seed)
        else:
            estimator = cls(_copied(code.prototype, params, seed))
    return estimator if fusion is None else FUSIONS[fusion](estimator)


def _copied(prototype: Any, params: dict[str, Any], seed: int | None) -> Any:
    """A copy with these parameters, and the seed in each `random_state` that was left open."""
    from sklearn.base import clone

    estimator = clone(prototype).set_params(**params)
    for key, value in estimator.get_params().items():
        if key.rpartition("__")[2] == "random_state" and value is None:
            estimator.set_params(**{key: seed})
    return estimator
