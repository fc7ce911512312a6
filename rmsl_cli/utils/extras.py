"""Importing the optional libraries, with a message that names the extra to install."""

from importlib import import_module
from typing import Any

from rmsl_cli.errors import InputError


def require(module: str, extra: str) -> Any:
    """Import an optional module. If it is absent, the error says which extra to install."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"this needs the '{extra}' extra, since {module} cannot be imported ({error}). "
            f"In rmsl's folder, run: pip install '.[{extra}]'"
        ) from error
