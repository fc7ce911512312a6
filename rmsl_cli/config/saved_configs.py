"""Configs that repeat a run, and the choices of tuning that they carry."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import yaml

from rmsl_cli.config.config import CONFIG_VERSION, Config
from rmsl_cli.errors import InputError
from rmsl_cli.files import digest
from rmsl_cli.rules import Number
from rmsl_cli.runner.cell import Search
from rmsl_cli.runner.tuning import Chosen

_SECONDS = Number(0, also=(None,))


class _Dumper(yaml.CSafeDumper):
    """Writes what OmegaConf reads back as it was, many times faster than OmegaConf does."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


class Unresolved(str):
    """Text whose `${...}` are to stay references in a saved config."""


def escaped(text: str) -> str:
    """Text in which OmegaConf finds no reference."""
    return re.sub(r"(\\*)\$\{", lambda match: match[1] * 2 + "\\${", text)


def _text(dumper: Any, text: str) -> yaml.ScalarNode:
    # OmegaConf reads 1e3 as a number.
    style = "'" if re.fullmatch(r"[-+]?[\d._]+[eE][-+]?\d+", text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", escaped(text), style)


def _unresolved_text(dumper: Any, text: Unresolved) -> yaml.ScalarNode:
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(text), "'")


_Dumper.add_representer(str, _text)
_Dumper.add_representer(Unresolved, _unresolved_text)


def to_yaml(values: Mapping[str, Any]) -> str:
    """Resolved values as a config file."""
    return yaml.dump(dict(values), Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def _identity(search: Search) -> str:
    """What was searched. A search on test holds for any seeds; one on validation, for its own."""
    cell = search.judges[0]
    protocol = cell.protocol if cell.protocol.fold else replace(cell.protocol, seed=0)
    what = (cell.source.name, cell.method, cell.views, cell.scaling, dict(cell.params))
    # Released files carry this hash, so later options join it only when they are used.
    later: list[Any] = [search.budget, search.per] if search.budget or search.per != "cell" else []
    later += search.counts[1:]
    return digest(what, protocol.values(), search.stages, search.measure, *later)[:12]


def saved_choices(config: Config, searches: Iterable[Search]) -> dict[Search, Chosen]:
    """The values under `chosen` for those of the searches that were run before."""
    entries = config.values.get("chosen") or []
    if not all(isinstance(entry, dict) and {"search", "params"} <= set(entry) for entry in entries):
        raise InputError("each entry of 'chosen' needs the 'search' and 'params' that were saved.")
    if not all(isinstance(entry.get("searched_with") or {}, dict) for entry in entries):
        raise InputError("'searched_with' in an entry of 'chosen' is not as it was saved.")
    saved = {entry["search"]: entry for entry in entries}
    return {
        search: Chosen(
            config.method(search.judges[0].method).check(entry["params"], "chosen"),
            entry.get("candidates"),
            entry.get("searched_with") or {},
            _SECONDS.check("the seconds of an entry of 'chosen'", entry.get("seconds")),
        )
        for search in (searches if saved else ())
        if (entry := saved.get(_identity(search)))
    }


def saved_config(config: Config, choices: Mapping[Search, Chosen]) -> dict[str, Any]:
    """The whole config, with the keys that the user set and what tuning chose."""
    entries = []
    for search, choice in choices.items():
        cell = search.judges[0]
        entries.append(
            {
                "dataset": cell.source.name,
                "method": cell.method,
                "views": ", ".join(dict.fromkeys("+".join(j.views) for j in search.judges)),
                "labeled_per_class": search.counts if search.counts[1:] else search.counts[0],
                "seeds": sorted({judge.protocol.seed for judge in search.judges}),
                "tuned_on": "validation" if cell.protocol.fold else "test",
                "params": choice.values,
                "candidates": choice.candidates,
                "seconds": choice.seconds,
                "search": _identity(search),
                "searched_with": choice.searched_with,
            }
        )
    ours = sorted(key for key in config.pinned if not key.startswith(("hydra", "exhibits.")))
    values = config.values | {"params": config.params_in_effect()}
    if not config.uses_datasets:
        values["datasets"] = None
    return {"format_version": CONFIG_VERSION} | values | {"pinned": ours, "chosen": entries}
