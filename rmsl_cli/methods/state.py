"""A fitted estimator as plain JSON and arrays, and back, without pickle.

Reading runs no code of the file's choosing: it can name only this package's estimators and
dataclasses, whose attributes are then filled with data.
"""

import re
from collections.abc import Mapping
from dataclasses import is_dataclass
from importlib import import_module
from typing import Any

import numpy as np
from scipy import sparse

from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError
from rmsl_cli.methods.base import Annotator
from rmsl_cli.numerics.view import View

_OUR_MODULE = re.compile(r"rmsl_cli\.(methods|numerics)(\.[a-z][a-z0-9_]*)+")


def _is_ours(cls: Any) -> bool:
    plain = isinstance(cls, type) and (issubclass(cls, Annotator) or is_dataclass(cls))
    return plain and bool(_OUR_MODULE.fullmatch(cls.__module__))


def _class_name(cls: type) -> str:
    if not _is_ours(cls):
        raise InputError(
            f"only built-in methods can be saved, since a model holds no code; this one has a "
            f"{cls.__name__}. Save its scores instead."
        )
    return f"{cls.__module__}:{cls.__name__}"


def _named_class(name: str) -> Any:
    module, _, attribute = name.partition(":")
    cls = getattr(import_module(module), attribute) if _OUR_MODULE.fullmatch(module) else None
    if not _is_ours(cls):
        raise ValueError(f"{name} is not a part of a method")
    return cls


def to_state(value: Any) -> tuple[Any, dict[str, Array]]:
    """A JSON tree, and the arrays that it refers to by name."""
    arrays: dict[str, Array] = {}
    names: dict[int, str] = {}

    def kept(array: Array) -> str:
        """Keep the array, once however often it occurs, and return its name."""
        name = names.setdefault(id(array), f"state/{len(names)}")
        arrays[name] = array
        return name

    def encode(part: Any) -> Any:
        if isinstance(part, np.generic):
            return part.item()
        if part is None or isinstance(part, bool | int | float | str):
            return part
        if isinstance(part, list):
            return [encode(item) for item in part]
        if isinstance(part, tuple):
            return {"tuple": [encode(item) for item in part]}
        if isinstance(part, dict):
            return {"dict": [[encode(key), encode(item)] for key, item in part.items()]}
        if isinstance(part, np.ndarray):
            return {"array": kept(part)}
        if isinstance(part, View):
            return {"view": kept(part.matrix())}
        if sparse.issparse(part):
            rows = sparse.csr_array(part)
            return {"sparse": [kept(rows.data), kept(rows.indices), kept(rows.indptr), rows.shape]}
        if isinstance(part, type):
            return {"class": _class_name(part)}
        name = _class_name(type(part))
        return {"object": [name, {key: encode(item) for key, item in vars(part).items()}]}

    return encode(value), arrays


def from_state(tree: Any, arrays: Mapping[str, Array]) -> Any:
    """The value that `to_state` took apart."""
    if isinstance(tree, list):
        return [from_state(item, arrays) for item in tree]
    if not isinstance(tree, dict):
        return tree
    ((kind, content),) = tree.items()
    match kind:
        case "tuple":
            return tuple(from_state(content, arrays))
        case "dict":
            return dict(from_state(content, arrays))
        case "array":
            return arrays[content]
        case "view":
            return View.of(arrays[content])
        case "sparse":
            data, indices, indptr, shape = content
            matrix = sparse.csr_array((arrays[data], arrays[indices], arrays[indptr]), shape)
            matrix.check_format()
            return matrix
        case "class":
            return _named_class(content)
        case "object":
            class_name, attributes = content
            built = object.__new__(_named_class(class_name))
            vars(built).update({key: from_state(item, arrays) for key, item in attributes.items()})
            return built
    raise ValueError(f"'{kind}' is not a kind of value")
