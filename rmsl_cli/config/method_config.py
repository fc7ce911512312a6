"""A method's config, checked: its code, its parameters and its search grid."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rmsl_cli.config.command_config import check_command
from rmsl_cli.config.settings import as_list
from rmsl_cli.config.signatures import NO_VALUE, Signature
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.rules import Rule
from rmsl_cli.runner.cell import Code

NOT_PARAMETERS = ("name", "label", "latex", "reconstructed", "grid", "stages", "start", "_convert_")


@dataclass(frozen=True)
class MethodConfig:
    """`family` is the name under which papers and datasets' configs know the method, if any."""

    name: str
    family: str
    label: str
    latex: str
    code: Code
    rules: dict[str, Rule | None]
    params: dict[str, Any]
    grid: dict[str, list[Any]]
    stages: list[list[str]]
    start: dict[str, Any]

    @property
    def single_view(self) -> bool:
        return "fusion" in self.rules

    def check(self, values: Mapping[str, Any], where: str = "method") -> dict[str, Any]:
        """Parameter values in canonical form, or an error that names the key."""
        return {key: _check(self.name, self.rules, where, key, values[key]) for key in values}


def _check(method: str, rules: Mapping[str, Rule | None], where: str, key: str, value: Any) -> Any:
    if key not in rules:
        valid = [f"{where}.{each}" for each in rules]
        raise unknown_name(f"parameter of {method}", f"{where}.{key}", valid)
    rule = rules[key]
    return _frozen(value, f"{where}.{key}") if rule is None else rule.check(f"{where}.{key}", value)


def _frozen(value: Any, key: str) -> Any:
    if isinstance(value, list | tuple):
        return tuple(_frozen(part, key) for part in value)
    if value is not None and not isinstance(value, int | float | str):
        raise InputError(f"{key} must be a number, a word or a list of them.")
    return value


def parse_method(node: Mapping[str, Any], signature: Signature, where: str) -> MethodConfig:
    """Check a method's config against its code."""
    name = str(node["name"])
    given = signature.defaults | {k: v for k, v in node.items() if k not in NOT_PARAMETERS}
    for key in (key for key, value in given.items() if value is NO_VALUE):
        raise InputError(f"{name} needs a value for {key}: add params.{name}.{key}=VALUE.")
    if signature.code.is_command:
        check_command(given, signature, name)

    def checked(section: str, key: str, value: Any) -> Any:
        return _check(name, signature.rules, where + section, key, value)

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
        family=name,
        label=str(node.get("label") or name),
        latex=str(node.get("latex") or ""),
        code=replace(signature.code, reconstructed=bool(node.get("reconstructed"))),
        rules=signature.rules,
        params={key: checked("", key, value) for key, value in given.items()},
        grid=grid,
        stages=stages,
        start={key: checked(".start", key, v) for key, v in (node.get("start") or {}).items()},
    )
