"""A fitted estimator as plain JSON and arrays, and back, without pickle.

Reading runs no code of the file's choosing: it can name only the classes in
`stored_classes.py`, whose attributes are then filled with data.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from rmsl_cli.errors import InputError
from rmsl_cli.methods.stored_classes import tag_of, tagged_class
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array


def _required_tag(cls: type) -> str:
    tag = tag_of(cls)
    if tag is None:
        raise InputError(
            f"only built-in methods can be saved, since a model holds no code; this one has a "
            f"{cls.__name__}. Save its scores instead."
        )
    return tag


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
            return {"class": _required_tag(part)}
        tag = _required_tag(type(part))
        return {"object": [tag, {key: encode(item) for key, item in vars(part).items()}]}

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
            return tagged_class(content)
        case "object":
            tag, attributes = content
            built = object.__new__(tagged_class(tag))
            vars(built).update({key: from_state(item, arrays) for key, item in attributes.items()})
            return built
    raise ValueError(f"'{kind}' is not a kind of value")
