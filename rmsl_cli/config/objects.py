"""Methods that a Python caller passes as names or estimators, in the terms of a config."""

from collections.abc import Mapping, Sequence
from typing import Any

from rmsl_cli.config.catalog import Catalog
from rmsl_cli.config.given_method import GivenMethod
from rmsl_cli.config.signatures import config_name
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.methods.registry import METHODS


def given_methods(methods: Any, catalog: Catalog) -> dict[str, GivenMethod]:
    """By name, from a mapping of names to methods, a list of methods, or one method."""
    if isinstance(methods, Mapping):
        return {
            str(name): _given(str(name), method, catalog, is_labeled=True)
            for name, method in methods.items()
        }
    is_list = isinstance(methods, Sequence) and not isinstance(methods, str)
    listed = list(methods) if is_list else [methods]
    names = [each if isinstance(each, str) else type(each).__name__ for each in listed]
    if len(set(names)) < len(names):
        raise InputError(f"two methods share a name in {names}; pass a dict of names to them.")
    return {
        name: _given(name, method, catalog, is_labeled=not isinstance(method, str))
        for name, method in zip(names, listed, strict=True)
    }


def _given(name: str, method: Any, catalog: Catalog, is_labeled: bool) -> GivenMethod:
    label = {"label": name, "latex": ""} if is_labeled else {}
    if isinstance(method, str):
        if method not in catalog.files["method"]:
            raise unknown_name("method", method, catalog.files["method"])
        return GivenMethod(catalog.load("method", method, "") | label, is_plain=not is_labeled)

    # This loads scikit-learn, which a method's name does not need.
    from rmsl_cli.config.estimators import from_name, from_object

    # One of our estimators is its config with other values, so that it shares that one's grid and
    # stored cells. A config cannot hold a seed, so any other is copied as an object.
    estimator, fusion = _unfused(method)
    configs = _configs_of_class(type(estimator), catalog)
    if not configs or getattr(estimator, "random_state", None) is not None:
        signature = from_object(method, f"the method '{name}'")
        return GivenMethod({"name": name} | label, signature, is_estimator=True)

    params = {config_name(key): value for key, value in estimator.get_params().items()}
    params.pop("random_state", None)
    if fusion:
        params["fusion"] = fusion
    defaults = from_name(configs[0]["name"]).defaults

    def changed_from(config: dict[str, Any]) -> list[str]:
        return [key for key, value in params.items() if (defaults | config)[key] != value]

    # One class may stand behind several methods, as RKML does behind rlml.
    nearest = min(configs, key=lambda config: len(changed_from(config)))
    return GivenMethod(nearest | params | label, is_estimator=True, changed=changed_from(nearest))


def _unfused(method: Any) -> tuple[Any, str | None]:
    """The single-view estimator inside a fusion, and that fusion's name; else the method itself."""
    from rmsl_cli.methods.fusion import FUSIONS

    for fusion, cls in FUSIONS.items():
        if type(method) is cls and getattr(method.estimator, "single_view", False):
            return method.estimator, fusion
    return method, None


def _configs_of_class(cls: type, catalog: Catalog) -> list[dict[str, Any]]:
    """The configs of the built-in methods that this class stands behind."""
    path = f"{cls.__module__}:{cls.__name__}"
    return [catalog.load("method", name, "") for name in METHODS if METHODS[name] == path]
