"""A module's source as definitions: what each one does, and the names that it uses.

What cannot change a number is left out: comments, docstrings, layout, annotations, and the text
of errors and warnings. The hashes are the same under every version of Python.
"""

import ast
from collections.abc import Iterator, Sequence
from copy import copy
from importlib.util import resolve_name
from typing import Any, NamedTuple

from rmsl_cli.utils.files import digest

# The name of a module's statements that define nothing. They may affect all that it defines.
LOOSE = ""


class Definition(NamedTuple):
    """The hash of a function, a class, a method or a constant, and the dotted names in it."""

    digest: str
    uses: list[str]


class Module:
    """The definitions in a source file, and what its imported names stand for."""

    def __init__(self, source: bytes, package: str) -> None:
        tree = ast.parse(source)
        self.imports: dict[str, list[str]] = {}
        for name, target in _imports(tree, package):
            self.imports.setdefault(name, []).append(target)
        self.statements: dict[str, list[ast.stmt]] = {}
        for statement in filter(_has_effect, tree.body):
            for name in _defined_names(statement):
                self.statements.setdefault(name, []).append(statement)
            if isinstance(statement, ast.ClassDef):
                for member in statement.body:
                    if isinstance(member, ast.FunctionDef):
                        name = f"{statement.name}.{member.name}"
                        self.statements.setdefault(name, []).append(member)
        self._definitions: dict[str, Definition] = {}

    def definition(self, name: str) -> Definition:
        """What a name in `statements` stands for. A method is named as in `Dataset.read`."""
        if name not in self._definitions:
            uses: list[str] = []
            syntax = plain_syntax(self.statements[name], uses)
            owner, is_method, _ = name.partition(".")
            if is_method:
                uses += [use.replace("self", owner, 1) for use in uses if use.startswith("self.")]
            self._definitions[name] = Definition(digest(syntax), sorted(set(uses)))
        return self._definitions[name]


def imported_names(tree: ast.AST, package: str = "") -> Iterator[str]:
    """Every dotted name that an import statement anywhere in a module may load."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = _source_of(node, package)
            yield module
            # In `from a import b`, b may be a module too.
            for alias in node.names:
                yield f"{module}.{alias.name}"


def _imports(tree: ast.AST, package: str) -> Iterator[tuple[str, str]]:
    """Each name that an import binds anywhere in a module, with the full name behind it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                first = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (first, first)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield alias.asname or alias.name, f"{_source_of(node, package)}.{alias.name}"


def _source_of(node: ast.ImportFrom, package: str) -> str:
    return resolve_name("." * node.level + (node.module or ""), package)


def _defined_names(statement: ast.stmt) -> list[str]:
    targets: Sequence[ast.expr]
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign(targets=[ast.Tuple(elts=targets)] | targets):
            pass
        case ast.AnnAssign(target=target):
            targets = [target]
        case _:
            # It may bind names all the same, as an `if` or a `try` does.
            return [LOOSE]
    return [target.id if isinstance(target, ast.Name) else LOOSE for target in targets]


def _has_effect(node: Any) -> bool:
    """False for a docstring, and for imports, which count through the names that are used."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Import() | ast.ImportFrom():
            return False
        case ast.If(test=ast.Name(id="TYPE_CHECKING"), orelse=[]):
            return False
    return True


def plain_syntax(node: Any, uses: list[str]) -> Any:
    """A tree as lists and text. Adds the dotted names that are in it to `uses`.

    `ast.dump` would show the empty fields that each Python adds.
    """
    if isinstance(node, list):
        return [plain_syntax(part, uses) for part in node if _has_effect(part)]
    if not isinstance(node, ast.AST):
        return ascii(node)
    if name := _dotted_name(node):
        uses.append(name)
        return ["Name", name]
    fields = {
        name: part for name, part in ast.iter_fields(_trimmed(node)) if part not in (None, [])
    }
    return [type(node).__name__, {name: plain_syntax(part, uses) for name, part in fields.items()}]


def _dotted_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute) and (owner := _dotted_name(node.value)):
        return f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def _trimmed(node: ast.AST) -> ast.AST:
    """A node without those of its parts that change no number."""
    match node:
        case ast.Raise(exc=ast.Call(func=kind)):
            return _with(node, exc=kind)
        case ast.Expr(value=ast.Call() as call) if _is_warning(call):
            return _with(node, value=_with(call, args=call.args[1:]))
        case ast.FunctionDef():
            return _with(node, returns=None)
        case ast.arg():
            return _with(node, annotation=None)
        case ast.AnnAssign(annotation=annotation):
            # Its words may still matter to a dataclass, as ClassVar does.
            words = [part.id for part in ast.walk(annotation) if isinstance(part, ast.Name)]
            return _with(node, annotation=sorted(words))
        case ast.JoinedStr(values=values):
            # Some versions end an f-string's format with an empty piece of text.
            return _with(node, values=[v for v in values if getattr(v, "value", None) != ""])
    return node


def _is_warning(call: ast.Call) -> bool:
    return _dotted_name(call.func) in ("warn", "warnings.warn")


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy(node)
    vars(changed).update(fields)
    return changed
