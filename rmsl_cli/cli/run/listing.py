"""`rmsl-run --list`: the configs by paper, and a method's parameters."""

import inspect
import shutil
import textwrap
from fnmatch import fnmatchcase

import docstring_parser

from rmsl_cli.config.catalog import GROUPS, Catalog, is_built_in
from rmsl_cli.config.command_config import COMMAND_HELP
from rmsl_cli.config.signatures import (
    EXTERNAL_HELP,
    NO_VALUE,
    NOT_PARAMETERS,
    Signature,
    config_name,
)
from rmsl_cli.errors import unknown_name
from rmsl_cli.experiment.papers import OTHERS, PAPERS
from rmsl_cli.runner.building import running
from rmsl_cli.runner.outside.command.arguments import as_argument

_WIDEST = 100
_YOURS = "Yours"
_FUSION = "How several views reach the method: early joins their columns, late averages its scores."


def list_configs(catalog: Catalog) -> str:
    """Every name that a run can choose, under the paper that it belongs to."""
    sections: dict[str, dict[str, list[str]]] = {title: {} for title in (*PAPERS, OTHERS, _YOURS)}
    for group in GROUPS:
        for name, file in catalog.files[group].items():
            title = paper_of(group, name) if is_built_in(file) else _YOURS
            sections[title].setdefault(group, []).append(name)
    blocks = []
    for title, groups in sections.items():
        lines = [
            _wrapped(f"{group}: {', '.join(names)}", indent=2, hanging=2)
            for group, names in groups.items()
        ]
        if lines:
            blocks.append("\n".join([title, *lines]))
    return "\n\n".join([*blocks, "rmsl-run --list METHOD shows a method's parameters."])


def paper_of(group: str, name: str) -> str:
    """The heading under which a built-in config is listed."""
    for title, patterns in PAPERS.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns.get(group, "").split()):
            return title
    return OTHERS


def describe_method(catalog: Catalog, name: str) -> str:
    """What a method is, then each parameter with its default, its meaning and its grid."""
    if name not in catalog.files["method"]:
        raise unknown_name("method", name, catalog.files["method"])
    signature, node = catalog.signature(catalog.method_as_written(name))
    docstring = docstring_parser.parse(_docstring(signature), docstring_parser.Style.NUMPYDOC)
    meanings = _meanings(docstring)
    if not signature.code.is_command:
        meanings.setdefault("fusion", _FUSION)
    own_values = {key: value for key, value in node.items() if key not in NOT_PARAMETERS}
    grid = node.get("grid") or {}

    lines = [_wrapped(f"{node.get('label') or name}: {docstring.short_description or ''}")]
    if node.get("reconstructed"):
        lines.append("It is a reconstruction, made without the original source.")
    for key, value in (signature.defaults | own_values).items():
        default = " (no default)" if value is NO_VALUE else f"={_spelt(value)}"
        lines += ["", f"  method.{key}{default}"]
        if meanings.get(key):
            lines.append(_wrapped(meanings[key], indent=6))
        if key in grid:
            lines.append(_wrapped(f"Tuning tries {_spelt(grid[key])}.", indent=6))
    return "\n".join(lines)


def _meanings(docstring: docstring_parser.Docstring) -> dict[str, str]:
    """What a docstring says of each parameter, by its name in configs."""
    meanings = {}
    for entry in docstring.params:
        # The parser lists fitted attributes beside the parameters.
        if entry.args[0] == "param":
            # One entry may explain several, as in "p, q : float".
            for name in entry.arg_name.split(","):
                meanings[config_name(name.strip())] = entry.description or ""
    return meanings


def _docstring(signature: Signature) -> str:
    code = signature.code
    if code.is_command:
        return COMMAND_HELP
    if code.is_external:
        return EXTERNAL_HELP
    if code.prototype is not None:
        return inspect.getdoc(code.prototype) or ""
    with running(code) as module:
        # A class with no docstring of its own must not show that of its base.
        return inspect.cleandoc(getattr(module, code.class_name).__doc__ or "")


def _spelt(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_spelt, value))}]"
    return f"{value:g}" if isinstance(value, float) else as_argument(value)


def _wrapped(text: str, indent: int = 0, hanging: int = 0) -> str:
    """Text that fits the terminal. The lines after the first are indented by `hanging` more."""
    return textwrap.fill(
        " ".join(text.split()),
        min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST),
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + hanging),
        break_on_hyphens=False,
    )
