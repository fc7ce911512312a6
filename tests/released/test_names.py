"""The functions and classes of releases 235f000 and f73527c, by module, as listed in names.txt."""

from importlib import import_module
from pathlib import Path

LINES = Path(__file__).with_name("names.txt").read_text().splitlines()


def test_released_names_still_import():
    gone = [
        f"{module}.{name}"
        for module, *names in map(str.split, LINES)
        for name in names
        if not hasattr(import_module(module), name)
    ]
    assert not gone
