"""The placeholders in a command's arguments."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

# The runner fills these. Every other placeholder is a parameter of the method.
FILLED_BY_RUNNER = ("data", "split", "scores", "seed")
# {name} is a placeholder, and {{name}} stands for the text {name}. Other braces are plain text.
_PLACEHOLDER = re.compile(r"\{(?P<text>\{[A-Za-z_]\w*\})\}|\{(?P<name>[A-Za-z_]\w*)\}")


def placeholders(run: Iterable[str]) -> list[str]:
    """The names in braces, each once."""
    names = (match["name"] for argument in run for match in _PLACEHOLDER.finditer(argument))
    return list(dict.fromkeys(name for name in names if name))


def filled(run: Iterable[str], values: Mapping[str, Any]) -> list[str]:
    """The arguments with these values in their placeholders. Other placeholders stay."""

    def replacement(match: re.Match[str]) -> str:
        if match["text"]:
            return match["text"]
        if match["name"] in values:
            return as_argument(values[match["name"]])
        return match[0]

    return [_PLACEHOLDER.sub(replacement, argument) for argument in run]


def as_argument(value: Any) -> str:
    """A value as a config spells it. A list is joined by commas."""
    if isinstance(value, list | tuple):
        return ",".join(as_argument(part) for part in value)
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)
