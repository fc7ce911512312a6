"""The errors and warnings that users are meant to read."""

import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class InputError(ValueError):
    """Bad input. The message names the file, the place, the cause and the fix."""


class MissingDataset(InputError):
    """A run needs a dataset whose file has not been made. `dataset` is that dataset's config."""

    def __init__(self, message: str, dataset: Any = None) -> None:
        super().__init__(message)
        self.dataset = dataset


class NotApplicable(ValueError):
    """A method declines a sound problem; its cell is skipped with this reason."""


class DiskFull(OSError):
    """A file could not be written whole. The message names it."""


class DataWarning(UserWarning):
    """Something odd in the data that was handled, and how."""


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a mistyped name, with the nearest valid one."""
    by_lower_case = {option.lower(): option for option in valid}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.3)
    hint = f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
    options = ", ".join(by_lower_case.values()) or "none"
    return InputError(f"unknown {kind} '{name}'.{hint} Valid: {options}.")


def warn(message: str) -> None:
    """Tell the user of something that was handled."""
    warnings.warn(message, DataWarning, stacklevel=2)
