"""From a config to the exhibits that it asks for, with the cells behind each entry."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from rmsl_cli.config.config import Config
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.config.settings import check_keys
from rmsl_cli.errors import InputError, warn
from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.evaluation.record import Record
from rmsl_cli.experiment.axes import AxisWalker, Label, Place, exhibit_settings
from rmsl_cli.experiment.cells import cells_at
from rmsl_cli.experiment.exhibit_spec import PLACING_KEYS, ExhibitSpec, summary_node
from rmsl_cli.experiment.run_datasets import Datasets
from rmsl_cli.report.analysis.convergence import convergence_plots
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.rule import read_rule
from rmsl_cli.report.text.captions import captioned
from rmsl_cli.report.text.words import joined
from rmsl_cli.runner.cell import Cell
from rmsl_cli.utils.limits import CELLS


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


class _PanelSpec(NamedTuple):
    """`node` has the panel's `rows` and `columns`: it is that of the exhibit, or of a claim."""

    label: Label
    place: Place
    node: Mapping[str, Any]


class _Position(NamedTuple):
    """Where in an exhibit a place is shown."""

    panel: Label
    row: Label
    column: Label

    def under(self, dataset_name: str, axis: str) -> "_Position":
        """With a dataset's name before its panel, its row or its column."""
        return self._replace(**{axis: joined(dataset_name, getattr(self, axis))})


class _ShownPlace(NamedTuple):
    position: _Position
    place: Place


@dataclass(frozen=True)
class PlannedPoint:
    """A single run, or one point of a sweep, with the exhibits that it asks for."""

    config: Config
    layouts: list[Layout]

    @property
    def entries(self) -> list[Planned]:
        return [each for layout in self.layouts for each in layout.entries]


def layouts_of(config: Config, datasets: Datasets) -> list[Layout]:
    """The config's exhibits; without any, one table of what it names."""
    config.check_methods()
    nodes = config.values["exhibits"] or {"summary": summary_node(config)}
    axes = AxisWalker(config, datasets)
    layouts = []
    for name, node in nodes.items():
        spec = ExhibitSpec.parse(name, node, config)
        chosen = _datasets_to_show(spec.datasets, config)
        if spec.dataset_in == "file" and len(chosen) > 1:
            for dataset in chosen:
                in_file_name = re.sub(r"[/\\]", "-", datasets.source(dataset).name)
                layouts.append(_layout(f"{name}-{in_file_name}", spec, [dataset], axes))
        else:
            layouts.append(_layout(name, spec, chosen, axes))
    return layouts


def _datasets_to_show(names: list[str], config: Config) -> list[DatasetConfig]:
    """Those that the user named; else the exhibit's that are at hand; else the built-in one."""
    if named := config.named_datasets():
        return named
    wanted = [config.dataset(name) for name in names]
    present = [dataset for dataset in wanted if dataset.is_at_hand]
    for dataset in wanted:
        if not dataset.is_at_hand:
            instead = "leaving it out" if present else f"using {config.main_dataset.name} instead"
            # The paper's first dataset stands for all in naming the way of one's own features.
            is_first = not present and dataset is wanted[0]
            ways = dataset.both_ways if is_first else f"Make it with\n{dataset.make_command}"
            name = dataset.name or dataset.file.stem
            warn(f"no {name} file at {dataset.file}; {instead}. {ways}")
    return present or [config.main_dataset]


def _layout(name: str, spec: ExhibitSpec, shown: list[DatasetConfig], axes: AxisWalker) -> Layout:
    """The exhibit on these datasets."""
    entries: list[Planned] = []
    # A panel becomes one for each dataset and measure, and a claim's rule holds for them all.
    panels_of: dict[Label, list[str]] = {}
    for dataset in shown:
        dataset_name = axes.datasets.source(dataset).name
        for position, place in _places(spec, dataset, axes):
            panels = panels_of.setdefault(position.panel, [])
            if spec.dataset_in != "file" and "dataset" not in place.set_here:
                position = position.under(dataset_name, spec.dataset_in)
            for planned in _entries_at(position, place, spec, axes):
                entries.append(planned)
                panels.append(planned.entry.panel)

    rules = {}
    for claim in spec.node.get("claims", []):
        for panel in panels_of.get(claim["says"], [claim["says"]]):
            rules[panel] = claim["rule"]
    methods = [axes.config.method(each.place.method) for each in entries]
    latex = {method.label: method.latex for method in methods if method.latex}
    looks = spec.looks(axes.config)
    if looks.get("focus") and looks["focus"] not in [method.name for method in methods]:
        warn(f"focus: {looks['focus']} has no effect on {name}: it has no such method")
    looks["latex"] = latex | looks.get("latex", {})
    exhibit = Exhibit(
        name=name,
        kind=spec.kind,
        title=str(spec.node.get("title", spec.name)),
        entries=(),
        papers=axes.datasets.papers,
        rules=rules,
        **looks,
    )
    return Layout(
        exhibit,
        tuple(dict.fromkeys(entries)),
        with_convergence=bool(spec.node.get("convergence")),
        at_home=all((each.published_as or each.name) in spec.datasets for each in shown),
    )


def _places(spec: ExhibitSpec, dataset: DatasetConfig, axes: AxisWalker) -> list[_ShownPlace]:
    """Every place of an exhibit on one dataset, unless their cells would be too many."""
    located = []
    n_cells = 0
    for panel in _panels(spec, dataset, axes):
        for row, in_row in axes.expand(panel.node.get("rows"), panel.place):
            for column, place in axes.expand(panel.node.get("columns"), in_row):
                n_cells += len(place.settings.seeds)
                CELLS.check(n_cells, f"exhibit {spec.name}")
                located.append(_ShownPlace(_Position(panel.label, row, column), place))
    return located


def _panels(spec: ExhibitSpec, dataset: DatasetConfig, axes: AxisWalker) -> list[_PanelSpec]:
    start = Place(
        dataset,
        views=axes.datasets.views(dataset, spec.shared.changed(spec.own).views),
        method=axes.config.main_method,
        settings=spec.shared,
        shared=spec.shared,
        protocol_params=spec.protocol_params,
        set_here=frozenset(),
    )
    base = axes.changed(axes.moved(start, spec.own), spec.node.get("base", {}))
    if "claims" in spec.node:
        return [_claim_panel(claim, base, axes) for claim in spec.node["claims"]]
    places = axes.expand(spec.node.get("panels"), base)
    return [_PanelSpec(label, place, spec.node) for label, place in places]


def _claim_panel(claim: Any, base: Place, axes: AxisWalker) -> _PanelSpec:
    """A claim is a panel with axes of its own."""
    check_keys(claim, ("says", "rule", *PLACING_KEYS), "a claim")
    if "says" not in claim or "rule" not in claim:
        raise InputError("a claim needs 'says' and 'rule'.")
    read_rule(claim["says"], claim["rule"])
    own = axes.config.unpinned(exhibit_settings(claim.get("with", {}), "a claim's 'with'"))
    place = axes.changed(axes.moved(base, own), claim.get("base", {}))
    return _PanelSpec(claim["says"], place, claim)


def _entries_at(
    position: _Position, place: Place, spec: ExhibitSpec, axes: AxisWalker
) -> Iterator[Planned]:
    """A place's entry; with several measures, one in each measure's panel."""
    cells = cells_at(place, axes.config, axes.datasets)
    if spec.kind == "examples":
        # The photos are those of the first seed.
        cells = cells[:1]
    published_as = place.published_as or ""
    if not published_as and spec.node.get("published"):
        published_as = _published_name(place, axes.config)
    n_classes = len(axes.datasets.open(place.dataset).classes)
    if any((cell.protocol.top_classes or n_classes) < n_classes for cell in cells):
        # The papers' values are means over all of a benchmark's classes.
        published_as = ""
    measures = place.settings.measure
    for measure in measures:
        panel = joined(position.panel, MEASURES[measure].label if len(measures) > 1 else "")
        entry = Entry(panel, position.row, position.column, (), measure, published_as)
        yield Planned(entry, cells, place, axes.config.method(place.method).label)


def _published_name(place: Place, config: Config) -> str:
    """The method's name in the published tables; empty if none can have this setting."""
    settings = place.settings
    if settings.has_noise or settings.scored_on != "test":
        return ""
    if settings.labeled_fraction or settings.is_incomplete:
        return ""
    method = config.method(place.method)
    if method.code.prototype is not None:
        return ""
    fusion = (method.params | place.params).get("fusion")
    return f"{method.family}/{fusion}" if fusion and len(place.views) > 1 else method.family
