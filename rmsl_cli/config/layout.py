"""From a config to the exhibits that it asks for, with the cells behind each entry."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rmsl_cli.config.axes import AxisWalker, Label, Place, exhibit_settings
from rmsl_cli.config.cells import cells_at
from rmsl_cli.config.config import Config
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.config.run_datasets import Datasets
from rmsl_cli.config.settings import check_keys
from rmsl_cli.errors import InputError, warn
from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.evaluation.record import Record
from rmsl_cli.limits import CELLS
from rmsl_cli.report.captions import captioned
from rmsl_cli.report.convergence import convergence_plots
from rmsl_cli.report.example_photos import PICKS
from rmsl_cli.report.exhibit import KINDS, LOOKS, MAP_KINDS, Entry, Exhibit
from rmsl_cli.report.rule import read_rule
from rmsl_cli.report.values import label as label_text
from rmsl_cli.rules import FLAG, Choice, Number, Rule
from rmsl_cli.runner.cell import Cell

_AXES = ("with", "base", "rows", "columns")
# The looks that only one kind of exhibit has: that kind, and the values that they may take.
_OWN_LOOKS: dict[str, tuple[str, Rule]] = {
    "sort": ("table", FLAG),
    "pick": ("examples", Choice(*PICKS)),
    "n_photos": ("examples", Number(1, 36, whole=True)),
    "n_tags": ("examples", Number(1, 20, whole=True)),
}
_SPEC_KEYS = (
    *("kind", "title", "protocol", "datasets", "dataset_in", "panels", "claims"),
    *("published", "convergence", *_AXES, *LOOKS, *_OWN_LOOKS),
)
# A place under its panel's, row's and column's labels.
Located = tuple[dict[str, Label], Place]


@dataclass(frozen=True)
class Planned:
    """An entry that has no records yet, the cells that will give them, and where they came from."""

    entry: Entry
    cells: tuple[Cell, ...]
    place: Place = field(compare=False)
    method_label: str = field(default="", compare=False)

    def at(self, **labels: Any) -> "Planned":
        """The same cells under another panel, row or column."""
        return replace(self, entry=replace(self.entry, **labels))


@dataclass(frozen=True)
class Layout:
    """An exhibit before anything has run. `at_home` if it is on the datasets that it names."""

    exhibit: Exhibit
    entries: tuple[Planned, ...]
    with_convergence: bool = False
    at_home: bool = False

    def entries_with(self, records: Mapping[Cell, Record]) -> tuple[Entry, ...]:
        """The entries, each with the records of its cells."""
        return tuple(
            replace(each.entry, records=tuple(records[cell] for cell in each.cells))
            for each in self.entries
        )

    def filled(self, records: Mapping[Cell, Record]) -> Iterator[Exhibit]:
        """The exhibit, then the convergence plots of its RMSL fits if it asks for them."""
        exhibit = captioned(replace(self.exhibit, entries=self.entries_with(records)))
        yield exhibit
        if self.with_convergence:
            yield from convergence_plots(exhibit)


def joined(*labels: Label) -> str:
    """Several labels as one."""
    return ", ".join(str(label) for label in labels if label != "")


def layouts_of(config: Config, datasets: Datasets) -> list[Layout]:
    """The config's exhibits; without any, one table of what it names."""
    config.check_methods()
    specs = config.values["exhibits"] or {"summary": _summary_spec(config)}
    axes = AxisWalker(config, datasets)
    return [layout for name, spec in specs.items() for layout in _layouts(name, spec, axes)]


def _summary_spec(config: Config) -> dict[str, Any]:
    settings = config.settings
    columns: dict[str, Any] = {"setting": "labeled_per_class", "label": "{} per class"}
    if settings["labeled_fraction"]:
        columns = {"setting": "labeled_fraction", "label": "{:g} labelled"}
    if len(settings["measure"]) > 1 == len(settings[columns["setting"]]):
        named = [{"label": MEASURES[name].label, "measure": name} for name in settings["measure"]]
        columns = {"variants": named}
    several_rates = len(settings["label_noise"]) > 1
    return {
        "title": "Results",
        "panels": {"setting": "label_noise", "label": "label noise {}"} if several_rates else None,
        "rows": {"methods": [config.main_method]},
        "columns": columns,
        "published": True,
        "convergence": True,
    }


def _datasets(names: list[str], config: Config) -> list[DatasetConfig]:
    """Those that the user named; else the paper's that are at hand; else the built-in one."""
    if named := config.named_datasets():
        return named
    wanted = [config.dataset(name) for name in names]
    present = [dataset for dataset in wanted if dataset.is_at_hand]
    for dataset in (dataset for dataset in wanted if not dataset.is_at_hand):
        instead = "leaving it out" if present else f"using {config.main_dataset.name} instead"
        warn(f"no {dataset.name or dataset.file.stem} file at {dataset.file}; {instead}")
    return present or [config.main_dataset]


def _layouts(name: str, spec: Mapping[str, Any], axes: AxisWalker) -> Iterator[Layout]:
    config, datasets = axes.config, axes.datasets
    check_keys(spec, _SPEC_KEYS, f"exhibits.{name}")
    usual_kind = "claims" if "claims" in spec else "table"
    kind = Choice(*KINDS).check(f"exhibits.{name}.kind", spec.get("kind", usual_kind))
    _check_claims(name, kind, spec)
    usual_place = "file" if kind == "claims" else "panel"
    where = Choice("panel", "row", "column", "file").check(
        f"exhibits.{name}.dataset_in",
        spec.get("dataset_in", usual_place),
    )
    protocols = config.values["protocols"]
    protocol = protocols.get(Choice(None, *protocols).check("protocol", spec.get("protocol")), {})
    check_keys(protocol, ("datasets", "with", "params"), f"protocols.{spec.get('protocol')}")
    of_protocol = config.unpinned(exhibit_settings(protocol.get("with", {}), "a protocol's 'with'"))
    own = config.unpinned(exhibit_settings(spec.get("with", {}), "an exhibit's 'with'"))
    if kind in MAP_KINDS:
        own["measure"] = ["map"]
    shared, named = config.settings | of_protocol, (of_protocol | own).pop("dataset", None)
    own = {key: value for key, value in (of_protocol | own).items() if key != "dataset"}
    listed = [named] if named else spec.get("datasets", protocol.get("datasets", []))
    chosen = _datasets(listed, config)

    for group in [[dataset] for dataset in chosen] if where == "file" else [chosen]:
        entries: list[Planned] = []
        # A claim has a panel for each measure, and for each dataset unless those are files.
        panels: dict[Label, list[str]] = {}
        for dataset in group:
            views = datasets.views(dataset, (shared | own)["views"])
            params = protocol.get("params", {})
            start = Place(dataset, views, config.main_method, shared, shared, params, frozenset())
            for labels, place in _counted(name, _places(spec, axes.moved(start, own), axes)):
                says = labels["panel"]
                if where != "file" and "dataset" not in place.set_here:
                    labels[where] = joined(datasets.source(dataset).name, labels[where])
                planned = list(_planned(labels, place, bool(spec.get("published")), axes))
                if kind == "examples":
                    planned = [replace(each, cells=each.cells[:1]) for each in planned]
                panels.setdefault(says, []).extend(each.entry.panel for each in planned)
                entries += planned
        suffix = re.sub(r"[/\\]", "-", f"-{datasets.source(group[0]).name}")
        methods = [config.method(each.place.method) for each in entries]
        looks = _axis_names(kind, spec) | {key: spec[key] for key in LOOKS if key in spec}
        looks |= _own_looks(name, kind, spec)
        looks["against"] = label_text(looks.get("against") or "")
        looks["latex"] = {m.label: m.latex for m in methods if m.latex} | looks.get("latex", {})
        exhibit = Exhibit(
            name=name if len(group) == len(chosen) else name + suffix,
            kind=kind,
            title=spec.get("title", name),
            entries=(),
            papers=datasets.papers,
            rules={
                panel: claim["rule"]
                for claim in spec.get("claims", [])
                for panel in panels.get(claim["says"], [claim["says"]])
            },
            **looks,
        )
        at_home = all((each.published_as or each.name) in listed for each in group)
        yield Layout(exhibit, tuple(dict.fromkeys(entries)), bool(spec.get("convergence")), at_home)


def _own_looks(name: str, kind: str, spec: Mapping[str, Any]) -> dict[str, Any]:
    looks = {}
    for key, (its_kind, rule) in _OWN_LOOKS.items():
        if key in spec and kind == its_kind:
            looks[key] = rule.check(f"exhibits.{name}.{key}", spec[key])
        elif key in spec:
            warn(f"exhibits.{name}.{key} has no effect: it is for the kind {its_kind}")
    return looks


def _check_claims(name: str, kind: str, spec: Mapping[str, Any]) -> None:
    """Refuse what would leave a claim unjudged after all the training."""
    claims = spec.get("claims")
    if kind != "claims" and claims is None:
        return
    if not claims or not isinstance(claims, list):
        raise InputError(f"exhibits.{name} needs a list under `claims:`, each with says and rule.")
    if kind != "claims":
        warn(f"the claims of {name} are not judged, as its kind is {kind}; write kind: claims")
    for axis in ("panels", "rows", "columns"):
        if spec.get(axis):
            warn(f"exhibits.{name}.{axis} has no effect: each claim has its own rows and columns")
    said = Counter(str(claim.get("says")) for claim in claims if isinstance(claim, Mapping))
    for says, count in said.items():
        if count > 1:
            raise InputError(f"exhibits.{name} has {count} claims that say '{says}'; reword them.")


def _axis_names(kind: str, spec: Mapping[str, Any]) -> dict[str, Any]:
    """A figure's axis over a parameter or a setting is named after it."""
    names = {}
    for axis, label in (("rows", "row_label"), ("columns", "column_label")):
        along = spec.get(axis) or {}
        name = along.get("param") or along.get("setting")
        if name and name != "sweep" and kind in ("lines", "bars", "surface"):
            names[label] = name
    return names


def _places(spec: Mapping[str, Any], start: Place, axes: AxisWalker) -> Iterator[Located]:
    base = axes.changed(start, spec.get("base", {}))
    panels = [(label, place, spec) for label, place in axes.expand(spec.get("panels"), base)]
    if "claims" in spec:
        panels = [_claim(claim, base, axes) for claim in spec["claims"]]
    for panel, in_panel, own in panels:
        for row, in_row in axes.expand(own.get("rows"), in_panel):
            for column, place in axes.expand(own.get("columns"), in_row):
                yield {"panel": panel, "row": row, "column": column}, place


def _counted(name: str, places: Iterator[Located]) -> list[Located]:
    """The places, unless their cells would be too many."""
    counted, n_cells = [], 0
    for labels, place in places:
        CELLS.check(n_cells := n_cells + len(place.settings["seeds"]), f"exhibit {name}")
        counted.append((labels, place))
    return counted


def _claim(claim: Any, base: Place, axes: AxisWalker) -> tuple[Label, Place, Mapping[str, Any]]:
    """A claim is a panel with axes of its own."""
    check_keys(claim, ("says", "rule", *_AXES), "a claim")
    if not {"says", "rule"} <= claim.keys():
        raise InputError("a claim needs 'says' and 'rule'.")
    read_rule(claim["says"], claim["rule"])
    own = axes.config.unpinned(exhibit_settings(claim.get("with", {}), "a claim's 'with'"))
    return claim["says"], axes.changed(axes.moved(base, own), claim.get("base", {})), claim


def _planned(
    labels: dict[str, Label], place: Place, published: bool, axes: AxisWalker
) -> Iterator[Planned]:
    """A place's entry; with several measures, one in each measure's panel."""
    cells, measures = cells_at(place, axes.config, axes.datasets), place.settings["measure"]
    name = place.published_as or (_published_name(place, axes.config) if published else "")
    for measure in measures:
        panel = joined(labels["panel"], MEASURES[measure].label if len(measures) > 1 else "")
        entry = Entry(panel, labels["row"], labels["column"], (), measure, name)
        yield Planned(entry, cells, place, axes.config.method(place.method).label)


def _published_name(place: Place, config: Config) -> str:
    settings = place.settings
    if settings["label_noise"] != [0] or settings["scored_on"] != "test":
        return ""
    other_protocols = ("labeled_fraction", "missing_views", "missing_labels", "single_positive")
    if any(settings[key] for key in other_protocols):
        return ""
    method = config.method(place.method)
    if method.code.prototype is not None:
        return ""
    fusion = (method.params | place.params).get("fusion")
    return f"{method.family}/{fusion}" if fusion and len(place.views) > 1 else method.family
