"""A method's config, checked: its code, its parameters and its search grid."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

from rmsl_cli.config.command_config import check_command
from rmsl_cli.config.settings import as_list, check_keys
from rmsl_cli.config.signatures import NO_VALUE, NOT_PARAMETERS, Signature
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.rules import COUNT, FLAG, Rule
from rmsl_cli.runner.cell import Code

# What a case of `no_effect` may say of the data, beside the values of parameters.
_FACTS: dict[str, Rule] = {"n_views": COUNT, "all_labeled": FLAG, "single_label": FLAG}


class NoEffect(NamedTuple):
    """The `parameters` change nothing while all values and facts are as in `when`."""

    parameters: list[str]
    when: dict[str, Any]


@dataclass(frozen=True)
class MethodConfig:
    """A method, ready to make cells from.

    Attributes
    ----------
    name : str
        What the run calls it.
    family : str
        The name of its config, under which papers and datasets' configs know it.
    label, latex : str
        What tables show, and any LaTeX to set in its place.
    code : Code
        What gives the scores.
    rules : dict of str to Rule or None
        Every parameter, with the values that it may take if those are stated.
    params : dict
        The parameters' values.
    grid : dict of str to list
        The values that tuning tries.
    stages : list of list of str
        The parameters that each stage of tuning searches together.
    start : dict
        The values that parameters keep until their stage comes.
    rough : dict
        The values with which the candidates of a race are fitted, to be quicker.
    no_effect : list of NoEffect
        The cases in which a parameter changes nothing, and so is not searched.
    """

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
    rough: dict[str, Any]
    no_effect: list[NoEffect]

    @property
    def single_view(self) -> bool:
        """Whether `fusion` says how several views reach it. A program's parameters are its own."""
        return "fusion" in self.rules and not self.code.is_command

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
    """The value with tuples for its lists, since a cell must be hashable."""
    if isinstance(value, list | tuple):
        return tuple(_frozen(part, key) for part in value)
    if value is not None and not isinstance(value, int | float | str):
        raise InputError(f"{key} must be a number, a word or a list of them.")
    return value


def parse_method(node: Mapping[str, Any], signature: Signature, where: str) -> MethodConfig:
    """Check a method's config against its code."""
    name = str(node["name"])
    given = signature.defaults | {
        key: value for key, value in node.items() if key not in NOT_PARAMETERS
    }
    for key, value in given.items():
        if value is NO_VALUE:
            raise InputError(f"{name} needs a value for {key}: add params.{name}.{key}=VALUE.")
    if signature.code.is_command:
        check_command(given, signature, name)

    def checked(section: str, key: str, value: Any) -> Any:
        return _check(name, signature.rules, where + section, key, value)

    for section in ("grid", "start", "rough"):
        if not isinstance(node.get(section) or {}, dict):
            raise InputError(f"{where}.{section} must map parameters to values.")
    grid = {
        key: [checked(".grid", key, value) for value in as_list(values)]
        for key, values in (node.get("grid") or {}).items()
    }
    one_stage_each = [[key] for key in grid]
    stages = [as_list(stage) for stage in as_list(node.get("stages", one_stage_each))]
    for key in chain.from_iterable(stages):
        if not grid.get(key):
            raise InputError(
                f"{where}.stages searches '{key}', but {where}.grid has no values for it."
            )
    start, rough = node.get("start") or {}, node.get("rough") or {}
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
        start={key: checked(".start", key, value) for key, value in start.items()},
        rough={key: checked(".rough", key, value) for key, value in rough.items()},
        no_effect=[
            _parse_no_effect(case, name, signature.rules, f"{where}.no_effect")
            for case in as_list(node.get("no_effect") or [])
        ],
    )


def _parse_no_effect(
    case: Any, method: str, rules: Mapping[str, Rule | None], where: str
) -> NoEffect:
    check_keys(case, ("of", "when"), where)
    if not case.get("of") or not isinstance(case.get("when"), dict):
        raise InputError(f"{where} must list cases such as {{of: [q], when: {{n_views: 1}}}}.")
    for key in as_list(case["of"]):
        if not isinstance(key, str) or key not in rules:
            raise unknown_name(f"parameter of {method} in {where}", str(key), rules)
    known = {**rules, **_FACTS}
    when = {key: _check(method, known, where, key, value) for key, value in case["when"].items()}
    return NoEffect(as_list(case["of"]), when)
