"""Configs that repeat a run, and the choices of tuning that they carry."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any

from rmsl_cli.errors import InputError
from rmsl_cli.runner.keys import digest
from rmsl_cli.runner.request import CONFIG_VERSION, Request
from rmsl_cli.runner.tuning import Search


def _identity(search: Search) -> str:
    """What was searched. A search on test holds for any seeds; one on validation, for its own."""
    cell = search.judges[0]
    protocol = cell.protocol if cell.protocol.fold else replace(cell.protocol, seed=0)
    what = (cell.source.name, cell.method, cell.views, cell.scaling, dict(cell.params))
    return digest(what, asdict(protocol), search.stages, search.measure)[:12]


def saved_choices(request: Request, searches: Iterable[Search]) -> dict[Search, dict[str, Any]]:
    """The values under `chosen` for those of the searches that were run before."""
    entries = request.config.get("chosen") or []
    if not all(isinstance(entry, dict) and {"search", "params"} <= set(entry) for entry in entries):
        raise InputError("each entry of 'chosen' needs the 'search' and 'params' that were saved.")
    saved = {entry["search"]: entry["params"] for entry in entries}
    return {
        search: request.method(search.judges[0].method).check(saved[_identity(search)], "chosen")
        for search in (searches if saved else ())
        if _identity(search) in saved
    }


def saved_config(request: Request, chosen: Mapping[Search, Mapping[str, Any]]) -> dict[str, Any]:
    """The whole config, with what tuning chose."""
    entries = []
    for search, values in chosen.items():
        cell = search.judges[0]
        entries.append(
            {
                "dataset": cell.source.name,
                "method": cell.method,
                "views": "+".join(cell.views),
                "labeled_per_class": cell.protocol.labeled_per_class,
                "seeds": sorted({judge.protocol.seed for judge in search.judges}),
                "tuned_on": "validation" if cell.protocol.fold else "test",
                "params": dict(values),
                "search": _identity(search),
            }
        )
    added = {"pinned": sorted(request.pinned), "chosen": entries}
    return {"format_version": CONFIG_VERSION} | request.config | added
