"""A method's config, checked: its class, its parameters and its search grid."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.fusion import FUSIONS
from rmsl_cli.methods.registry import method_class
from rmsl_cli.rules import Choice, Rule
from rmsl_cli.runner.cell import Code
from rmsl_cli.runner.estimators import load_user_module, python_name

NOT_PARAMETERS = ("name", "label", "reconstructed", "grid", "stages", "start")


@dataclass(frozen=True)
class MethodConfig:
    """`rules` has an entry for each parameter; None where the class sets no rule."""

    name: str
    label: str
    code: Code
    single_view: bool
    reconstructed: bool
    rules: dict[str, Rule | None]
    params: dict[str, Any]
    grid: dict[str, list[Any]]
    stages: list[list[str]]
    start: dict[str, Any]

    def check(self, values: Mapping[str, Any], where: str = "method") -> dict[str, Any]:
        """Parameter values in canonical form, or an error that names the key."""
        return {key: _check(self.name, self.rules, where, key, values[key]) for key in values}


def _check(method: str, rules: Mapping[str, Rule | None], where: str, key: str, value: Any) -> Any:
    if key not in rules:
        raise InputError(f"{where}.{key}: {unknown_name(f'parameter of {method}', key, rules)}")
    rule = rules[key]
    if rule is not None:
        return rule.check(f"{where}.{key}", value)
    if isinstance(value, dict):
        raise InputError(f"{where}.{key} must be a number, a word or a list of them.")
    return tuple(value) if isinstance(value, list) else value


def _user_class(file: Path) -> type[Annotator]:
    module = load_user_module(file)
    own = [
        value
        for value in vars(module).values()
        if inspect.isclass(value)
        and issubclass(value, Annotator)
        and value.__module__ == module.__name__
    ]
    leaves = [cls for cls in own if not any(cls in other.__bases__ for other in own)]
    if len(leaves) != 1:
        raise InputError(
            f"{file} must define one subclass of rmsl_cli.Annotator; it has {len(leaves)}."
        )
    return leaves[0]


def parse_method(node: Mapping[str, Any], user_file: Path | None, where: str) -> MethodConfig:
    """Check a method's config. `user_file` holds its class, unless it is built in."""
    name = str(node["name"])
    cls = method_class(name) if user_file is None else _user_class(user_file)
    signature = inspect.signature(cls).parameters
    keys = ["lambda" if key == "lam" else key for key in signature if key != "random_state"]
    rules: dict[str, Rule | None] = {key: cls.rules.get(python_name(key)) for key in keys}
    given = {key: signature[python_name(key)].default for key in keys}
    if cls.single_view:
        rules["fusion"], given["fusion"] = Choice(*FUSIONS), "early"
    given |= {key: value for key, value in node.items() if key not in NOT_PARAMETERS}
    for key in (key for key, value in given.items() if value is inspect.Parameter.empty):
        raise InputError(f"{where}.{key} has no value; add it to the config of {name}.")

    def checked(section: str, key: str, value: Any) -> Any:
        return _check(name, rules, where + section, key, value)

    for section in ("grid", "start"):
        if not isinstance(node.get(section) or {}, dict):
            raise InputError(f"{where}.{section} must map parameters to values.")
    grid = {
        key: [checked(".grid", key, value) for value in as_list(values)]
        for key, values in (node.get("grid") or {}).items()
    }
    stages = [as_list(stage) for stage in as_list(node.get("stages", [[key] for key in grid]))]
    for key in (key for stage in stages for key in stage if not grid.get(key)):
        raise InputError(f"{where}.stages searches '{key}', but {where}.grid has no values for it.")
    return MethodConfig(
        name=name,
        label=str(node.get("label") or name),
        code=Code("" if user_file else cls.__module__, cls.__name__, user_file),
        single_view=cls.single_view,
        reconstructed=bool(node.get("reconstructed")),
        rules=rules,
        params={key: checked("", key, value) for key, value in given.items()},
        grid=grid,
        stages=stages,
        start={key: checked(".start", key, v) for key, v in (node.get("start") or {}).items()},
    )


def as_list(value: Any) -> list[Any]:
    """A config value that may be one item or several."""
    return list(value) if isinstance(value, list | tuple) else [value]
