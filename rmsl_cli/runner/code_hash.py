"""Hashes of this package's code, which are the same under every version of Python.

A module is hashed by its syntax tree, so comments, docstrings and layout do not count.
"""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from rmsl_cli.files import digest

_PACKAGE = Path(__file__).parents[1]


class _Module(NamedTuple):
    digest: str
    imports: list[str]


@cache
def modules_digest(*modules: str) -> str:
    """A hash of some modules, named as below rmsl_cli, and of all of ours that they import."""
    waiting = [f"rmsl_cli.{module}" for module in modules]
    hashes: dict[str, str] = {}
    while waiting:
        name = waiting.pop()
        if name not in hashes:
            module = _read_module(name)
            hashes[name] = module.digest
            waiting += module.imports
    return digest(hashes)


def method_modules() -> list[str]:
    """Every module of the built-in methods and of their numerics."""
    files = sorted([*_PACKAGE.glob("methods/**/*.py"), *_PACKAGE.glob("numerics/*.py")])
    return [".".join(file.relative_to(_PACKAGE).with_suffix("").parts) for file in files]


def imported_names(tree: ast.AST, package: str = "") -> Iterator[str]:
    """Every dotted name that an import statement anywhere in a module may load."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield module
            # In `from a import b`, b may be a module too.
            for alias in node.names:
                yield f"{module}.{alias.name}"


@cache
def _read_module(name: str) -> _Module:
    file = _PACKAGE.parent.joinpath(*name.split(".")).with_suffix(".py")
    if not file.is_file():
        return _Module("", [])
    tree = ast.parse(file.read_bytes())
    imports = [each for each in imported_names(tree) if each.startswith("rmsl_cli.")]
    return _Module(digest(_plain_syntax(tree)), imports)


def _plain_syntax(node: Any) -> Any:
    """A tree as lists and text. `ast.dump` would show the empty fields that each Python adds."""
    if isinstance(node, list):
        return [_plain_syntax(part) for part in node if not _is_docstring(part)]
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = {name: part for name, part in ast.iter_fields(node) if part not in (None, [])}
    if isinstance(node, ast.JoinedStr):
        # Some versions end an f-string's format with an empty piece of text.
        fields["values"] = [part for part in node.values if getattr(part, "value", None) != ""]
    return [type(node).__name__, {name: _plain_syntax(part) for name, part in fields.items()}]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
