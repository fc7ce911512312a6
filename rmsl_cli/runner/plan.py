"""From a config to the tables and figures that it asks for, each a list of slots."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.rules import Choice
from rmsl_cli.runner.axes import Label, Variant, changed, expand
from rmsl_cli.runner.cell import Source
from rmsl_cli.runner.dataset_config import DatasetConfig
from rmsl_cli.runner.request import Request
from rmsl_cli.runner.settings import check_keys
from rmsl_cli.runner.slots import Slot, make_slot

Opener = Callable[[Source], Dataset]

_LOOKS = ("caption", "row_label", "column_label", "value_label", "log_x", "compare")
_SPEC_KEYS = (
    *("kind", "title", "protocol", "datasets", "dataset_in", "with", "base"),
    *("panels", "rows", "columns", "published", "convergence", *_LOOKS),
)


@dataclass(frozen=True)
class Sheet:
    """An exhibit without entries, and the slots that will fill it."""

    exhibit: Exhibit
    slots: tuple[Slot, ...]
    with_convergence: bool


def plan(requests: Sequence[Request], open_source: Opener) -> list[Sheet]:
    """The sheets of all jobs of a sweep. Plain runs share one table; repeats are left out."""
    sheets: list[Sheet] = []
    for number, request in enumerate(requests):
        specs = request.config["exhibits"] or {"summary": _summary_spec(request)}
        own = [
            sheet
            for name, spec in specs.items()
            for sheet in _sheets(name, spec, request, open_source)
        ]
        _check_method_is_used(request, own)
        sheets += [_marked(sheet, request, number) for sheet in own] if request.swept else own
    distinct: dict[Any, Sheet] = {}
    for sheet in _merged_summaries(sheets):
        first = distinct.setdefault((sheet.exhibit.kind, sheet.slots), sheet)
        if first is not sheet:
            _notify(f"{sheet.exhibit.name} is left out: here it would repeat {first.exhibit.name}")
    return list(distinct.values())


def _notify(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=1)


def _summary_spec(request: Request) -> dict[str, Any]:
    several_rates = len(request.settings["label_noise"]) > 1
    return {
        "kind": "table",
        "title": "Results",
        "panels": {"setting": "label_noise", "label": "label noise {}"} if several_rates else None,
        "rows": {"methods": [request.main_method]},
        "columns": {"setting": "labeled_per_class", "label": "{} per class"},
        "value_label": request.settings["measure"].replace("_at_", "@").upper(),
        "published": True,
        "convergence": True,
    }


def _datasets(names: list[str], request: Request) -> list[DatasetConfig]:
    """Those that the user named; else the paper's that are at hand; else the built-in one."""
    if named := request.named_datasets():
        return named
    wanted = [request.dataset(name) for name in names]
    present = [dataset for dataset in wanted if dataset.builtin or dataset.file.is_file()]
    for dataset in (dataset for dataset in wanted if dataset not in present):
        instead = "leaving it out" if present else f"using {request.main_dataset.name} instead"
        _notify(f"no {dataset.name} file at {dataset.file}; {instead}")
    return present or [request.main_dataset]


def _sheets(
    name: str, spec: Mapping[str, Any], request: Request, open_source: Opener
) -> Iterator[Sheet]:
    check_keys(spec, _SPEC_KEYS, f"exhibits.{name}")
    kinds = Choice("table", "lines", "bars", "surface", "convergence")
    kind = kinds.check(f"exhibits.{name}.kind", spec.get("kind", "table"))
    where = Choice("panel", "row", "column", "file").check(
        f"exhibits.{name}.dataset_in", spec.get("dataset_in", "panel")
    )
    protocols = request.config["protocols"]
    protocol = protocols.get(Choice(None, *protocols).check("protocol", spec.get("protocol")), {})
    settings = request.settings | request.unpinned(protocol.get("with", {}))
    settings |= request.unpinned(spec.get("with", {}))
    datasets = _datasets(spec.get("datasets", protocol.get("datasets", [])), request)
    names = [dataset.source.name for dataset in datasets]
    if len(set(names)) < len(names):
        raise InputError(f"two datasets share a name: {', '.join(names)}. Rename one file.")

    for group in [[dataset] for dataset in datasets] if where == "file" else [datasets]:
        slots = []
        for dataset in group:
            views = dataset.select_views(open_source(dataset.source), settings["views"])
            params = protocol.get("params", {})
            start = Variant(settings, views, params, request.main_method, settings["measure"])
            for labels, variant in _places(spec, changed(start, spec.get("base", {})), request):
                if where != "file":
                    labels[where] = _joined(dataset.source.name, labels[where])
                if spec.get("published") and not variant.published_as:
                    variant = replace(variant, published_as=_published_name(variant, request))
                place = (str(labels["panel"]), labels["row"], labels["column"])
                slots.append(make_slot(place, variant, dataset, request))
        exhibit = Exhibit(
            name=name if len(group) == len(datasets) else f"{name}-{group[0].source.name}",
            kind=kind,
            title=spec.get("title", name),
            entries=(),
            papers={d.source.name: d.published_as for d in group if d.published_as},
            **{key: spec[key] for key in _LOOKS if key in spec},
        )
        yield Sheet(exhibit, tuple(slots), bool(spec.get("convergence")))


def _places(
    spec: Mapping[str, Any], base: Variant, request: Request
) -> Iterator[tuple[dict[str, Label], Variant]]:
    for panel, in_panel in expand(spec.get("panels"), base, request):
        for row, in_row in expand(spec.get("rows"), in_panel, request):
            for column, variant in expand(spec.get("columns"), in_row, request):
                yield {"panel": panel, "row": row, "column": column}, variant


def _joined(*labels: Label) -> str:
    return ", ".join(str(label) for label in labels if label != "")


def _published_name(variant: Variant, request: Request) -> str:
    if variant.settings["label_noise"] != [0]:
        return ""
    fusion = (request.method(variant.method).params | variant.params).get("fusion")
    return f"{variant.method}/{fusion}" if fusion and len(variant.views) > 1 else variant.method


def _check_method_is_used(request: Request, sheets: Sequence[Sheet]) -> None:
    used = {slot.cells[0].method for sheet in sheets for slot in sheet.slots}
    for key in sorted(key for key in request.pinned if key.startswith("method.")):
        if request.main_method not in used:
            raise InputError(
                f"{key} is a setting of {request.main_method}, which this run does not use. "
                f"For another method write params.NAME.{key.removeprefix('method.')}=VALUE."
            )


def _marked(sheet: Sheet, request: Request, number: int) -> Sheet:
    """Tell one job of a sweep from the others."""
    if request.config["exhibits"]:
        values = _joined(*(f"{key}={value}" for key, value in request.swept.items()))
        name, title = f"{sheet.exhibit.name}-{number}", f"{sheet.exhibit.title} ({values})"
        return replace(sheet, exhibit=replace(sheet.exhibit, name=name, title=title))
    on_axes = ("method", "dataset", "datasets", "labeled_per_class")
    values = _joined(
        *(f"{k.removeprefix('method.')}={v}" for k, v in request.swept.items() if k not in on_axes)
    )
    slots = tuple(replace(slot, row=_joined(slot.row, values)) for slot in sheet.slots)
    return replace(sheet, slots=slots)


def _merged_summaries(sheets: Sequence[Sheet]) -> Iterator[Sheet]:
    for _, same in groupby(sheets, lambda sheet: sheet.exhibit.name):
        parts = list(same)
        papers = {name: as_in for part in parts for name, as_in in part.exhibit.papers.items()}
        slots = tuple(dict.fromkeys(slot for part in parts for slot in part.slots))
        yield replace(parts[0], exhibit=replace(parts[0].exhibit, papers=papers), slots=slots)
