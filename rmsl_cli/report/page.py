"""report.html: one file without scripts or links to anything outside it."""

import base64
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.escape import html
from rmsl_cli.report.grid import Cell, Panel, panels_of
from rmsl_cli.report.summary import TUNED_ON_TEST, Summary, caveats, listed, shortened
from rmsl_cli.report.values import distinct, grouped

_MAX_LISTED = 100
_MAX_MESSAGE_LENGTH = 1000


def to_html(
    title: str,
    summaries: Sequence[Summary],
    images: Mapping[str, bytes],
    classes: Sequence[Panel],
    records: Sequence[Record],
    config_yaml: str,
) -> str:
    """The page. `images` holds each figure's PNG by the exhibit's name."""
    sections = [
        (summary.exhibit.name, summary.title, _exhibit(summary, images.get(summary.exhibit.name)))
        for summary in summaries
    ]
    for heading, body in {
        "Per-class AP": _classes(classes),
        "Failed and skipped": _failures(records),
        "Warnings": _warnings(records),
        "Config": f"<pre>{html(config_yaml)}</pre>",
        "Provenance": _provenance(records),
    }.items():
        sections.append((heading, heading, body))
    links = (f'<a href="#s{i}">{html(name)}</a>' for i, (name, _, _) in enumerate(sections))
    style = (files("rmsl_cli.report") / "page.css").read_text(encoding="utf-8")
    lines = [
        "<!DOCTYPE html>",
        '<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{html(title)}</title>",
        f"<style>\n{style}</style></head><body>",
        f"<h1>{html(title)}</h1>",
        _overview(records),
        f"<nav>{' '.join(links)}</nav>",
        *(
            f'<section id="s{i}"><h2>{html(heading)}</h2>\n{body}</section>'
            for i, (_, heading, body) in enumerate(sections)
        ),
        "</body></html>\n",
    ]
    return "\n".join(lines)


def _overview(records: Sequence[Record]) -> str:
    statuses = Counter(record.status for record in records)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.items()) or "none"
    datasets = ", ".join(distinct(record.dataset for record in records)) or "none"
    lines = [(f"Datasets: {datasets}. Cells: {counts}.", "failed" in statuses)]
    only_some = any(record.tune != "test" for record in records)
    where = " This holds for the tables and figures that say so." if only_some else ""
    for note in caveats(records):
        lines.append((note + where, True) if note == TUNED_ON_TEST else (note, False))
    return "\n".join(
        ('<p class="alert">' if alert else "<p>") + f"{html(text)}</p>" for text, alert in lines
    )


def _exhibit(summary: Summary, png: bytes | None) -> str:
    caption = f"<p>{html(summary.exhibit.caption)}</p>" if summary.exhibit.caption else ""
    numbers = "".join(
        f"<h3>{html(panel.title)}</h3>" * bool(panel.title) + _table(panel.rows)
        for panel in panels_of(summary)
    )
    notes = "".join(f"<li>{html(note)}</li>" for note in summary.table_notes())
    numbers += f'<ul class="notes">{notes}</ul>'
    if png is None:
        return caption + numbers
    source = "data:image/png;base64," + base64.b64encode(png).decode()
    image = f'<img alt="{html(summary.title)}" src="{source}">'
    return caption + image + _folded("Numbers", numbers)


def _folded(heading: str, body: str) -> str:
    return f"<details><summary>{html(heading)}</summary>{body}</details>\n"


def _cell(cell: Cell, tag: str) -> str:
    text = cell.written(html, bold="<b>{}</b>", small=" <small>{}</small>")
    hint = f' title="{html(shortened(cell.hint, _MAX_MESSAGE_LENGTH))}"' if cell.hint else ""
    return f"<{tag}{hint}>{f'<i>{text}</i>' if cell.muted else text}</{tag}>"


def _table(rows: list[list[Cell]], style: str = "") -> str:
    header = "".join(_cell(cell, "th") for cell in rows[0]).replace("+", "+<wbr>")
    body = "\n".join(
        f"<tr>{_cell(name, 'th')}{''.join(_cell(cell, 'td') for cell in cells)}</tr>"
        for name, *cells in rows[1:]
    )
    table = f"<table><thead><tr>{header}</tr></thead>\n<tbody>{body}</tbody></table>"
    return f'<div class="{style or "scroll"}">{table}</div>\n'


def _listing(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[Cell(shortened(str(x), _MAX_MESSAGE_LENGTH)) for x in row] for row in (header, *rows)]
    if len(cells) == 1:
        return "<p>None.</p>"
    hidden = len(cells) - 1 - _MAX_LISTED
    rest = f"<p>{hidden} more are in results.csv.</p>" if hidden > 0 else ""
    return _table(cells[: 1 + _MAX_LISTED], "prose") + rest


def _classes(panels: Sequence[Panel]) -> str:
    if not panels:
        return "<p>None.</p>"
    note = "<p>In percent, the mean over seeds; empty for a class without a test positive.</p>"
    return note + "".join(_folded(panel.title, _table(panel.rows)) for panel in panels)


def _where(records: Sequence[Record]) -> tuple[str, str, int]:
    datasets = listed((record.dataset for record in records), 4)
    return datasets, listed((record.method for record in records), 4), len(records)


def _failures(records: Sequence[Record]) -> str:
    bad = sorted((r for r in records if r.status != "ok"), key=lambda r: r.status != "failed")
    groups = grouped(bad, lambda record: (record.status, record.reason))
    rows = ((status, *_where(group), reason) for (status, reason), group in groups.items())
    return _listing(("status", "dataset", "method", "cells", "reason"), rows)


def _warnings(records: Sequence[Record]) -> str:
    pairs = ((text, record) for record in records for text in distinct(record.warnings))
    groups = grouped(pairs, lambda pair: pair[0])
    rows = ((*_where([record for _, record in group]), text) for text, group in groups.items())
    return _listing(("dataset", "method", "cells", "warning"), rows)


def _provenance(records: Sequence[Record]) -> str:
    """A value that is not the same everywhere is given with the cells that have it."""
    facts = ((name, str(value), r) for r in records for name, value in r.provenance.items())
    rows = [("item", "cells", "value")]
    for name, group in grouped(facts, lambda fact: fact[0]).items():
        by_value = grouped(group, lambda fact: fact[1])
        if name == "finished" and len(by_value) > 1:
            by_value = {f"{min(by_value)} to {max(by_value)}": group}
        for value, holders in list(by_value.items())[:_MAX_LISTED]:
            cells = [record for _, _, record in holders]
            rows.append((name, "all" if len(cells) == len(records) else _scope(name, cells), value))
        if len(by_value) > _MAX_LISTED:
            rows.append((name, "others", f"{len(by_value) - _MAX_LISTED} more values"))
    return _table([[Cell(text) for text in row] for row in rows], "prose")


def _scope(item: str, records: Sequence[Record]) -> str:
    datasets, methods, _ = _where(records)
    what = listed(("+".join(r.views) for r in records), 4) if item == "data" else methods
    return f"{what} on {datasets}"
