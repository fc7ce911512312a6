"""Filling a planned table or figure with its records."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.runner.plan import Sheet
from rmsl_cli.runner.slots import Slot

_CURVES_PER_PANEL = 10
_MOST_PANELS = 12


def fill(sheet: Sheet, records: Mapping[Slot, tuple[Record, ...]]) -> Iterator[Exhibit]:
    """The sheet's exhibit, then the convergence plots of its RMSL fits if it asks for them."""
    entries = tuple(
        Entry(slot.panel, slot.row, slot.column, records[slot], slot.measure, slot.published_as)
        for slot in sheet.slots
    )
    caption = f"{sheet.exhibit.caption} {_setting_caption(entries)}".strip()
    yield replace(sheet.exhibit, entries=entries, caption=caption)
    if sheet.with_convergence:
        yield from _convergence(sheet.exhibit.name, entries)


def _setting_caption(entries: Sequence[Entry]) -> str:
    """What all entries of a dataset have in common, which the axes therefore do not show."""
    records = [r for entry in entries for r in entry.records if r.status == "ok"]
    datasets = list(dict.fromkeys(record.dataset for record in records))
    sentences = []
    for dataset in datasets:
        facts = [_facts(record) for record in records if record.dataset == dataset]
        common = [same[0] for same in zip(*facts, strict=True) if len(set(same)) == 1]
        opening = f"{dataset}: " if len(datasets) > 1 else "Setting: "
        sentences.append(opening + ", ".join(common) + "." if common else "")
    return " ".join(filter(None, sentences))


def _facts(record: Record) -> list[str]:
    per_class = record.labeled_per_class
    return [
        "views " + "+".join(record.views),
        f"{record.counts['classes']} classes",
        f"{record.counts['train']} training images",
        "all labelled" if per_class == "all" else f"{per_class} labelled per class",
        f"{record.counts['test']} test images",
        f"scaling {record.setting['scaling']}",
    ]


def _convergence(name: str, entries: Sequence[Entry]) -> Iterator[Exhibit]:
    """A curve per fit, a panel per view set; what does not fit goes on in further figures."""
    groups: dict[str, list[tuple[str, Record]]] = {}
    for entry in entries:
        for record in entry.records:
            if record.method.startswith("rmsl") and record.objective:
                panel = f"{record.dataset}, {record.method}, {'+'.join(record.views)}"
                column = [] if entry.column == "+".join(record.views) else [str(entry.column)]
                parts = [str(entry.row), *column, f"seed {record.seed}"]
                groups.setdefault(panel, []).append((", ".join(parts), record))
    panels: list[list[Entry]] = []
    for panel, curves in groups.items():
        curves.sort(key=lambda curve: curve[1].seed)
        per_seed = sum(record.seed == 0 for _, record in curves)
        size = len(curves) if len(curves) <= _CURVES_PER_PANEL else per_seed
        size = min(max(size, 1), _CURVES_PER_PANEL)
        for start in range(0, len(curves), size):
            title = panel if size == len(curves) else f"{panel} ({start // size + 1})"
            panels.append([Entry(title, row, "", (r,)) for row, r in curves[start : start + size]])
    for start in range(0, len(panels), _MOST_PANELS):
        stem = "convergence" if name == "summary" else f"{name}-convergence"
        yield Exhibit(
            name=f"{stem}-{start // _MOST_PANELS + 1}" if start else stem,
            kind="convergence",
            title="Convergence of RMSL",
            entries=tuple(e for panel in panels[start : start + _MOST_PANELS] for e in panel),
        )
