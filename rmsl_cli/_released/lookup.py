"""How a module that is still in use offers the released names that it no longer defines."""

from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any


def released_names(module: str, adapters: str, names: Collection[str]) -> Callable[[str], Any]:
    """A `__getattr__` for a module, which takes these names from `adapters` in this package.

    The adapters are imported only when a name is asked for, so they may import the module.
    """

    def find(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(import_module(f"rmsl_cli._released.{adapters}"), name)

    return find
