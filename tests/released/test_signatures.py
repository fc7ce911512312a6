"""Calls that fitted a function, class or method of release f73527c still fit it.

A line of signatures.txt is `module:name(required optional= * keyword_only=)`.
"""

import inspect
from pathlib import Path
from pkgutil import resolve_name

LINES = Path(__file__).with_name("signatures.txt").read_text().splitlines()


def check_still_fits(line):
    name, _, parameters = line.removesuffix(")").partition("(")
    signature = inspect.signature(resolve_name(name))
    words = parameters.replace("*", "").split()
    signature.bind(**{word.removesuffix("="): None for word in words})
    signature.bind(**{word: None for word in words if not word.endswith("=")})

    positional = parameters.partition("*")[0].replace("=", "").split()
    bound = signature.bind_partial(*positional)
    if list(bound.arguments) != positional:
        raise TypeError("the order of the arguments has changed")


def test_released_calls_still_fit():
    broken = {}
    for line in LINES:
        try:
            check_still_fits(line)
        except (AttributeError, ImportError, TypeError) as error:
            broken[line] = str(error)
    assert not broken
