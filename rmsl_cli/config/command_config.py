"""The config of a method that is a program: its arguments, and the parameters that they name."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rmsl_cli.config.settings import as_list
from rmsl_cli.config.signatures import NO_VALUE, NOT_PARAMETERS, Signature
from rmsl_cli.errors import InputError
from rmsl_cli.rules import FLAG, POSITIVE, Rule
from rmsl_cli.runner.cell import COMMAND
from rmsl_cli.runner.outside.command.arguments import FILLED_BY_RUNNER, as_argument, placeholders

_RULES: dict[str, Rule | None] = {
    "run": None,
    "files": None,
    "timeout": POSITIVE,
    "probabilities": FLAG,
}
_DEFAULTS = {"run": NO_VALUE, "files": [], "timeout": 3600, "probabilities": False}
COMMAND_HELP = """Any program, in any language, as a method.

Parameters
----------
run : list of str
    The program and its arguments. No shell reads them. `{data}`, `{split}` and `{scores}` become
    the paths of its files, `{seed}` the seed, and any other `{name}` the value of that parameter.
files : list of str
    Files and folders that the program reads, and that its code does not name. An edit to one of
    them trains it again, and a pack takes them along.
timeout : float
    The seconds after which the program is stopped, and its cell fails.
probabilities : bool
    Whether the scores are probabilities, which thresholded measures then cut at 0.5.
"""
_EXAMPLE = '[python, train.py, "{data}", "{split}", "{scores}"]'


def command_signature(
    node: Mapping[str, Any], folder: Path, config_file: Path | None = None
) -> tuple[Signature, dict[str, Any]]:
    """The signature of a program that runs in `folder`, and its config in canonical form."""
    node = dict(node)
    if node.get("method") == "command":
        del node["method"]
    rules = dict(_RULES)
    defaults = dict(_DEFAULTS)
    if "files" in node:
        node["files"] = [str(name) for name in as_list(node["files"] or [])]
    if "run" in node:
        node["run"] = _arguments(node["run"], node["name"])
        for name in placeholders(node["run"]):
            if name in NOT_PARAMETERS:
                raise InputError(
                    f"the run of {node['name']} has {{{name}}}, but `{name}` has another meaning "
                    "in a method's config, so it cannot be a parameter. Rename it."
                )
            if name not in FILLED_BY_RUNNER and name not in rules:
                rules[name] = None
                defaults[name] = _middle_of_grid(node, name)
    return Signature(replace(COMMAND, file=config_file, folder=folder), rules, defaults), node


def check_command(given: Mapping[str, Any], signature: Signature, name: str) -> None:
    """Refuse a program that cannot hand over its scores, or a setting that cannot reach it."""
    if "scores" not in placeholders(given["run"]):
        raise InputError(
            f"the run of {name} has no {{scores}}, so the program cannot know where to write "
            f"them. Add it, as in {_EXAMPLE}."
        )
    for key in given:
        if key in FILLED_BY_RUNNER:
            raise InputError(f"{name} sets {key}, but rmsl-run fills {{{key}}} itself; rename it.")
        if key not in signature.rules:
            raise InputError(
                f"{name} sets {key}, which would not reach the program. Put {{{key}}} into its "
                f"run, or use one of {', '.join(signature.rules)}."
            )


def _arguments(run: Any, method: str) -> list[str]:
    if not isinstance(run, list | tuple) or not run:
        raise InputError(
            f"the run of {method} must list a program and its arguments, as in {_EXAMPLE}, "
            f"not {run!r}. No shell reads it."
        )
    return [_argument(each, method) for each in run]


def _argument(value: Any, method: str) -> str:
    # Without quotes, YAML reads the placeholder {data} as a mapping with one empty key.
    if isinstance(value, Mapping) and list(value.values()) == [None]:
        (name,) = value
        return f"{{{name}}}"
    if isinstance(value, Mapping | list):
        raise InputError(f"the run of {method} has the argument {value!r}; put it in quotes.")
    return as_argument(value)


def _middle_of_grid(node: Mapping[str, Any], parameter: str) -> Any:
    """The default of a parameter that has a grid and no value of its own."""
    grid = node.get("grid")
    values = as_list(grid.get(parameter, [])) if isinstance(grid, Mapping) else []
    return values[len(values) // 2] if values else NO_VALUE
