"""The signatures of our own methods, without importing them.

Their classes need scikit-learn, whose import would be most of a run that trains nothing. So each
signature is read from its class once, and then kept as plain values until our code changes.
"""

import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from rmsl_cli.config.signatures import NO_VALUE, Signature
from rmsl_cli.rules import FLAG, Choice, Number, Rule
from rmsl_cli.runner.cell import EXTERNAL, Code
from rmsl_cli.runner.store.code_hash import our_package

# The types that JSON gives back as they were.
_PLAIN = (bool, int, float, str, type(None))


def signature_reader() -> Callable[[str], Signature]:
    """A function that gives the signature of one of our methods, by its name."""
    # Classes that are loaded already cost little, and may no longer be what their files say.
    return _from_class if "rmsl_cli.methods.base" in sys.modules else _remembered


def external_signature(folder: Path | None) -> Signature:
    """The signature of given scores, whose files lie in `folder` or else in the working folder."""
    rules: dict[str, Rule | None] = {"path": None, "probabilities": FLAG}
    defaults = {"path": NO_VALUE, "probabilities": False}
    return Signature(replace(EXTERNAL, folder=folder), rules, defaults)


def _remembered(name: str) -> Signature:
    kept = our_package().remembered(f"signature of {name}", lambda: _as_plain(_from_class(name)))
    return _from_class(name) if kept is None else _from_plain(kept)


def _from_class(name: str) -> Signature:
    from rmsl_cli.config.estimators import from_name

    return from_name(name)


def _as_plain(signature: Signature) -> dict[str, Any] | None:
    """None if plain values cannot stand for it, as for a rule with checks of its own."""
    values = list(signature.defaults.values())
    rules: dict[str, Any] = {}
    for key, rule in signature.rules.items():
        if type(rule) is Number:
            rules[key] = asdict(rule)
        elif type(rule) is Choice:
            rules[key] = list(rule.options)
            values += rule.options
        elif rule is None:
            rules[key] = None
        else:
            return None
    if any(type(value) not in _PLAIN for value in values):
        return None
    code = [signature.code.module, signature.code.class_name]
    return {"code": code, "rules": rules, "defaults": signature.defaults}


def _from_plain(kept: dict[str, Any]) -> Signature:
    rules = {key: _rule(rule) for key, rule in kept["rules"].items()}
    return Signature(Code(*kept["code"]), rules, kept["defaults"])


def _rule(kept: dict[str, Any] | list[Any] | None) -> Rule | None:
    if isinstance(kept, dict):
        return replace(Number(**kept), also=tuple(kept["also"]))
    return None if kept is None else Choice(*kept)
