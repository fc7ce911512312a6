"""Configs that repeat a run, and the choices of tuning that they carry."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import yaml

from rmsl_cli.config.chosen_values import conditions_of
from rmsl_cli.config.compose.references import Unresolved, escaped
from rmsl_cli.config.config import CONFIG_VERSION, Config
from rmsl_cli.errors import InputError
from rmsl_cli.rules import Number
from rmsl_cli.runner.cell import Search
from rmsl_cli.runner.tuning import Chosen
from rmsl_cli.utils.files import digest

_SECONDS = Number(0, also=(None,))
_STRING_TAG = "tag:yaml.org,2002:str"
_MAPPING_TAG = "tag:yaml.org,2002:map"
_NO_FOLDING = 2**30
# OmegaConf reads text such as 1e3 as a number, where PyYAML would see no need for quotes.
_LIKE_A_NUMBER = re.compile(r"[-+]?[\d._]+[eE][-+]?\d+")


class _Dumper(yaml.CSafeDumper):
    """Writes what OmegaConf reads back as it was, many times faster than OmegaConf does."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: Any, text: str) -> yaml.ScalarNode:
    quote = "'" if _LIKE_A_NUMBER.fullmatch(text) else None
    return dumper.represent_scalar(_STRING_TAG, escaped(text), quote)


def _unresolved_text(dumper: Any, text: Unresolved) -> yaml.ScalarNode:
    return dumper.represent_scalar(_STRING_TAG, str(text), "'")


class _OnOneLine(dict):
    """A mapping that is written on one line, so that it is easy to copy."""


def _one_line(dumper: Any, mapping: _OnOneLine) -> yaml.MappingNode:
    return dumper.represent_mapping(_MAPPING_TAG, mapping, flow_style=True)


_Dumper.add_representer(_OnOneLine, _one_line)
_Dumper.add_representer(str, _text)
_Dumper.add_representer(Unresolved, _unresolved_text)


def to_yaml(values: Mapping[str, Any]) -> str:
    """Resolved values as a config file."""
    return yaml.dump(
        dict(values), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NO_FOLDING
    )


def _identity(search: Search) -> str:
    """A hash of what was searched. Saved files carry it, so it must never change.

    A search on the test set holds for any seeds, and one on validation only for its own.
    """
    cell = search.judges[0]
    protocol = cell.protocol if cell.protocol.fold else replace(cell.protocol, seed=0)
    what = (cell.source.name, cell.method, cell.views, cell.scaling, dict(cell.params))
    # These join the hash only when they are used, as the first saved files knew none of them.
    optional: list[Any] = []
    if search.budget or search.per != "cell":
        optional += [search.budget, search.per]
    optional += search.counts[1:]
    return digest(what, protocol.values(), search.stages, search.measure, *optional)[:12]


def saved_choices(config: Config, searches: Iterable[Search]) -> dict[Search, Chosen]:
    """The values under `chosen` for those of the searches that were run before."""
    entries = config.values.get("chosen") or []
    if not entries:
        return {}
    if not all(isinstance(entry, dict) and {"search", "params"} <= set(entry) for entry in entries):
        raise InputError("each entry of 'chosen' needs the 'search' and 'params' that were saved.")
    if not all(isinstance(entry.get("searched_with") or {}, dict) for entry in entries):
        raise InputError("'searched_with' in an entry of 'chosen' is not as it was saved.")
    by_identity = {(entry["search"], bool(entry.get("race"))): entry for entry in entries}
    choices = {}
    for search in searches:
        identity = _identity(search)
        # A search in full stands in for a race, but not the other way round.
        entry = by_identity.get((identity, search.race)) or by_identity.get((identity, False))
        if entry is not None:
            choices[search] = Chosen(
                config.method(search.judges[0].method).check(entry["params"], "chosen"),
                entry.get("candidates"),
                entry.get("searched_with") or {},
                _SECONDS.check("the seconds of an entry of 'chosen'", entry.get("seconds")),
                raced=bool(entry.get("race")),
            )
    return choices


def saved_config(config: Config, choices: Mapping[Search, Chosen]) -> dict[str, Any]:
    """The whole config, with the keys that the user set and what tuning chose."""
    saved = {"format_version": CONFIG_VERSION} | config.values
    saved["params"] = config.params_in_effect()
    if not config.uses_datasets:
        saved["datasets"] = None
    # Leave to overwrite is given for one command, and not to whoever repeats it.
    saved["overwrite"] = False
    not_saved = ("hydra", "exhibits.", "overwrite")
    saved["pinned"] = sorted(key for key in config.pinned if not key.startswith(not_saved))
    saved["chosen"] = [_entry(search, choice, config) for search, choice in choices.items()]
    return saved


def _entry(search: Search, choice: Chosen, config: Config) -> dict[str, Any]:
    """An entry of `chosen`. A run goes by its `search`, and a dataset's config by its start."""
    cell = search.judges[0]
    views = dict.fromkeys("+".join(judge.views) for judge in search.judges)
    conditions = conditions_of(cell.protocol, cell.scaling)
    pinned = config.pinned_params(cell.method)
    set_by_user = {key: value for key, value in cell.params if key in pinned}
    fusion = {"fusion": "late"} if ("fusion", "late") in cell.params else {}
    entry = {
        "method": cell.method,
        "views": ", ".join(views),
        "labeled_per_class": search.counts if len(search.counts) > 1 else search.counts[0],
        **({"with": conditions} if conditions else {}),
        "params": choice.values | fusion | set_by_user,
        "tuned_on": "validation" if cell.protocol.fold else "test",
        "dataset": cell.source.name,
        "seeds": sorted({judge.protocol.seed for judge in search.judges}),
        "candidates": choice.candidates,
        "race": choice.raced,
        "seconds": choice.seconds,
        "search": _identity(search),
        "searched_with": choice.searched_with,
    }
    return _OnOneLine(entry)
