"""Methods that a Python caller passes as names or estimators, in the terms of a config."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rmsl_cli.config import signatures
from rmsl_cli.config.catalog import Catalog
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.methods.fusion import FUSIONS
from rmsl_cli.methods.registry import METHODS


@dataclass(frozen=True)
class Given:
    """`node` is the method's config, and `signature` its code where no config has it.

    An estimator's parameters are its own, so `is_estimator` keeps a dataset's values away;
    `changed` are those that differ from their defaults, which tuning leaves alone.
    """

    node: dict[str, Any]
    signature: signatures.Signature | None = None
    is_estimator: bool = False
    changed: list[str] = field(default_factory=list)
    # A config's own name, with no other label.
    is_plain: bool = False


def given_methods(methods: Any, catalog: Catalog) -> dict[str, Given]:
    """By name, from a mapping of names to methods, a list of methods, or one method."""
    if not isinstance(methods, Mapping):
        is_list = isinstance(methods, Sequence) and not isinstance(methods, str)
        listed = list(methods) if is_list else [methods]
        names = [each if isinstance(each, str) else type(each).__name__ for each in listed]
        if len(set(names)) < len(names):
            raise InputError(f"two methods share a name in {names}; pass a dict of names to them.")
        pairs = zip(names, listed, strict=True)
        return {name: _given(name, each, catalog, name != each) for name, each in pairs}
    return {str(name): _given(str(name), each, catalog, True) for name, each in methods.items()}


def _given(name: str, method: Any, catalog: Catalog, labelled: bool) -> Given:
    label = {"label": name, "latex": ""} if labelled else {}
    if isinstance(method, str):
        if method not in catalog.files["method"]:
            raise unknown_name("method", method, catalog.files["method"])
        return Given(catalog.load("method", method, "") | label, is_plain=not labelled)
    fusion = next((key for key, cls in FUSIONS.items() if type(method) is cls), None)
    inner = (
        method.estimator if fusion and getattr(method.estimator, "single_view", False) else method
    )
    path = f"{type(inner).__module__.removeprefix('rmsl_cli.methods.')}:{type(inner).__name__}"
    configs = [catalog.load("method", each, "") for each in METHODS if METHODS[each] == path]
    if not configs or getattr(inner, "random_state", 0) != 0:
        signature = signatures.from_object(method, f"the method '{name}'")
        return Given({"name": name} | label, signature, is_estimator=True)

    params = {signatures.config_name(key): value for key, value in inner.get_params().items()}
    params.pop("random_state", None)
    params |= {"fusion": fusion} if inner is not method else {}
    defaults = signatures.built_in(configs[0]["name"]).defaults

    def changed(config: dict[str, Any]) -> list[str]:
        return [key for key, value in params.items() if (defaults | config)[key] != value]

    # One class may stand behind several methods, as RKML does behind rlml.
    nearest = min(configs, key=lambda config: len(changed(config)))
    return Given(nearest | params | label, None, True, changed(nearest))
