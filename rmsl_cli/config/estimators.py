"""The signature of an estimator: our class, a user's file, or one of scikit-learn's."""

import inspect
import re
import sys
import uuid
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator, clone

from rmsl_cli.config.settings import as_list
from rmsl_cli.config.signatures import NOT_PARAMETERS, Signature, config_name
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.fusion import FUSIONS
from rmsl_cli.methods.registry import method_class
from rmsl_cli.methods.scikit import ScikitLearn, check_predictor
from rmsl_cli.numerics.view import fingerprint
from rmsl_cli.rules import Choice
from rmsl_cli.runner.building import python_name
from rmsl_cli.runner.cell import Code
from rmsl_cli.runner.outside.user_code import UserCode
from rmsl_cli.utils.files import digest

# Hydra's options beside `_target_`, with the values that describe what is done here anyway.
_HYDRA_OPTIONS = {
    "_convert_": ("none", "partial", "object", "all"),
    "_recursive_": (True,),
    "_partial_": (False,),
}


def _fused_if(single_view: bool, signature: Signature) -> Signature:
    """With the parameter `fusion`, which extends a single-view method to several."""
    if not single_view:
        return signature
    rules = signature.rules | {"fusion": Choice(*FUSIONS)}
    return Signature(signature.code, rules, signature.defaults | {"fusion": "early"})


def _of_class(cls: type[Annotator], code: Code) -> Signature:
    parameters = inspect.signature(cls).parameters
    defaults = {
        config_name(name): parameter.default
        for name, parameter in parameters.items()
        if name != "random_state"
    }
    rules = {key: cls.rules.get(python_name(key)) for key in defaults}
    return _fused_if(cls.single_view, Signature(code, rules, defaults))


def from_name(name: str) -> Signature:
    """One of our methods."""
    cls = method_class(name)
    return _of_class(cls, Code(cls.__module__, cls.__name__))


def from_file(file: Path) -> Signature:
    """The one method that a user's file defines."""
    user_code = UserCode.read(file)
    with user_code.running() as module:
        own = [
            value
            for value in vars(module).values()
            if inspect.isclass(value)
            and issubclass(value, Annotator)
            and value.__module__ == module.__name__
        ]
    # A class that another one in the file derives from is only its base.
    leaves = [cls for cls in own if not any(cls in other.__bases__ for other in own)]
    if len(leaves) != 1:
        raise InputError(
            f"{file} must define one subclass of rmsl_cli.Annotator; it has {len(leaves)}."
        )
    (cls,) = leaves
    return _of_class(cls, Code("", cls.__name__, file, user_code.digest, user_code=user_code))


def from_target(node: Mapping[str, Any], where: str) -> tuple[Signature, dict[str, Any]]:
    """The estimator that a config's `_target_` describes, and the keys that it did not take."""
    left = {key: node[key] for key in (*NOT_PARAMETERS, "fusion") if key in node}
    # A name such as clf__C reaches into a pipeline, and is set once that exists.
    left |= {key: value for key, value in node.items() if "__" in key}
    taken = {key: value for key, value in node.items() if key not in left}
    return from_object(instantiate(taken, where), where), left


def from_object(estimator: Any, where: str) -> Signature:
    """An estimator that is copied for each fit. Any of its parameters can be set or searched."""
    is_ours = isinstance(estimator, Annotator)
    if not is_ours:
        check_predictor(estimator, where)
    try:
        prototype = clone(estimator)
    except (TypeError, RuntimeError, AttributeError) as error:
        raise InputError(f"{where} cannot be copied by sklearn.base.clone: {error}") from error
    identity = digest(_described(prototype), sklearn.__version__)
    code = Code(ScikitLearn.__module__, ScikitLearn.__name__, None, identity, prototype=prototype)
    own_rules = estimator.rules if is_ours else {}
    rules = {config_name(key): own_rules.get(key) for key in prototype.get_params()}
    shown = {
        config_name(key): value
        for key, value in prototype.get_params(deep=False).items()
        if isinstance(value, int | float | str) and key != "random_state"
    }
    return _fused_if(not is_ours or estimator.single_view, Signature(code, rules, shown))


def _described(value: Any) -> Any:
    """Plain values that stand for an estimator in a cell's key.

    An edit to anyone else's code could not be seen, so such code gets a random description, and is
    trained in every run.
    """
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        return fingerprint(np.asarray(value))
    if isinstance(value, list | tuple):
        return [_described(part) for part in value]
    if isinstance(value, dict):
        return [[_described(key), _described(part)] for key, part in value.items()]
    named = value if inspect.isfunction(value) or inspect.isclass(value) else type(value)
    name = f"{named.__module__}.{named.__qualname__}"
    # A wrapper or a closure may carry a library's name without being the library's.
    is_importable = getattr(sys.modules.get(named.__module__), named.__qualname__, None) is named
    if name.startswith(("sklearn.", "rmsl_cli.", "numpy.")) and is_importable:
        if named is value:
            return name
        if hasattr(value, "get_params"):
            # Cloning leaves what is inside a FrozenEstimator fitted.
            is_fitted = any(attribute.endswith("_") for attribute in vars(value))
            return [name, _described(vars(value) if is_fitted else value.get_params(deep=False))]
    return uuid.uuid4().hex


def instantiate(node: Any, where: str) -> Any:
    """A config's value, with each `_target_` in it made into its scikit-learn estimator.

    Hydra's own `instantiate` would import and call whatever a config names.
    """
    if isinstance(node, list):
        parts = [instantiate(part, where) for part in node]
        # A step of a pipeline is a tuple (name, estimator), which YAML can only write as a list.
        is_step = len(parts) > 1 and isinstance(parts[1], BaseEstimator)
        return tuple(parts) if is_step else parts
    if not isinstance(node, Mapping):
        return node
    for key in node.keys() & _HYDRA_OPTIONS.keys():
        if node[key] not in _HYDRA_OPTIONS[key]:
            raise InputError(
                f"{where}: {key}: {node[key]} cannot be followed, since every estimator is made "
                "whole from plain values. Remove it."
            )
    special = ("_target_", "_args_", *_HYDRA_OPTIONS)
    values = {key: instantiate(value, where) for key, value in node.items() if key not in special}
    if "_target_" not in node:
        return values
    arguments = [instantiate(value, where) for value in as_list(node.get("_args_", []))]
    cls = _estimator_class(str(node["_target_"]), where)
    valid = inspect.signature(cls).parameters
    for key in values:
        if key not in valid:
            unknown = unknown_name(f"parameter of {cls.__name__}", key, valid)
            raise InputError(f"{where}: {unknown}")
    try:
        return cls(*arguments, **values)
    except TypeError as error:
        raise InputError(f"{where}: {error}. Add it beside _target_.") from error


def _estimator_class(target: str, where: str) -> type[BaseEstimator]:
    module, _, name = target.rpartition(".")
    cls = None
    # Checked before the import, since importing a module runs it.
    if re.fullmatch(r"sklearn(\.\w+){1,2}", module) and module.split(".")[1] in sklearn.__all__:
        with suppress(ImportError):
            cls = getattr(import_module(module), name, None)
    if not (inspect.isclass(cls) and issubclass(cls, BaseEstimator)):
        raise InputError(
            f"{where}: _target_ {target} is not an estimator class of scikit-learn, such as "
            "sklearn.linear_model.LogisticRegression. Other code goes in a method's own file."
        )
    return cls
