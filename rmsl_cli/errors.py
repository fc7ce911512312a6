"""The errors and warnings that users are meant to read."""

import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class InputError(ValueError):
    """The data, a file or an option is wrong.

    The message names the file, the place, the cause and the fix. The commands print it without a
    traceback, and exit with status 2.
    """


class MissingDataset(InputError):
    """A run needs a dataset whose file has not been made yet.

    Parameters
    ----------
    message : str
        What is missing, and how to make it.
    dataset : object, default=None
        The dataset's config. It is kept as the attribute `dataset`.
    """

    def __init__(self, message: str, dataset: Any = None) -> None:
        super().__init__(message)
        self.dataset = dataset


class NotApplicable(ValueError):
    """The input is valid, but this method cannot handle it.

    A method raises it in `fit`, for example if it needs two views and gets three. A run then skips
    that cell, shows the message as the reason, and goes on with the others.
    """


class DiskFull(OSError):
    """A file could not be written whole. The message names it."""


class DataWarning(UserWarning):
    """Something in the data is odd, and was handled. The message says how."""


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a mistyped name, with the nearest valid one and then all of them."""
    options = list({option.lower(): option for option in valid}.values())
    return InputError(f"{name_hint(kind, name, options)} Valid: {', '.join(options) or 'none'}.")


def name_hint(kind: str, name: str, valid: Iterable[str]) -> str:
    """The words that a name is unknown, with the nearest valid one."""
    by_lower_case = {option.lower(): option for option in valid}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.3)
    hint = f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
    return f"unknown {kind} '{name}'.{hint}"


def warn(message: str) -> None:
    """Issue a DataWarning, which tells the user of something that was handled."""
    warnings.warn(message, DataWarning, stacklevel=2)
