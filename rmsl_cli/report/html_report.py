"""report.html: one file without scripts, which links only to the files beside it."""

import base64
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.boxes import aligned, panels_of
from rmsl_cli.report.captions import dataset_notes
from rmsl_cli.report.drawing import drawing_of
from rmsl_cli.report.escape import encodable
from rmsl_cli.report.exhibit import TABLE_KINDS, Exhibit
from rmsl_cli.report.summary import TUNED_ON_TEST, Summary
from rmsl_cli.report.values import distinct, grouped
from rmsl_cli.report.words import listed, shortened

_MAX_LISTED = 100
_TEMPLATES = Environment(
    loader=PackageLoader("rmsl_cli.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["shortened"] = lambda text: shortened(str(text), 1000)


def to_html(
    title: str,
    summaries: Sequence[Summary],
    images: Mapping[str, bytes],
    classes: Mapping[str, list[list[str]]],
    records: Sequence[Record],
    config_yaml: str,
    *,
    notices: Sequence[str] = (),
    links: Mapping[str, Sequence[str]] | None = None,
    run_files: Sequence[str] = (),
) -> str:
    """The page. `images` has each figure's PNG and `links` its files, by the exhibit's name."""
    on_test = {record.tune == "test" for record in records}
    return filled(
        "report.html",
        summaries,
        images,
        title=title,
        notices=notices,
        links=links or {},
        run_files=run_files,
        datasets=distinct(record.dataset for record in records),
        data_notes=dataset_notes(records),
        statuses=Counter(record.status for record in records),
        tuned_on_test=TUNED_ON_TEST * (True in on_test),
        only_some=False in on_test,
        classes=classes,
        failures=list(_failures(records)),
        warnings=list(_warnings(records)),
        provenance=list(_provenance(records)),
        most=_MAX_LISTED,
        config_yaml=config_yaml,
    )


def report_title(exhibits: Sequence[Exhibit], records: Sequence[Record]) -> str:
    """What a run is about: its one exhibit's title, or else its methods, on its datasets."""
    shown = [each for each in exhibits if each.kind != "convergence"] or exhibits
    datasets = listed((record.dataset for record in records), 4)
    if len(shown) == 1 and shown[0].name != "summary":
        title = shown[0].title.rstrip(". ")
        return title if datasets in title else f"{title}, on {datasets}"
    methods = distinct(record.label or record.method for record in records)
    if len(methods) > 3:
        return f"{methods[0]} and {len(methods) - 1} other methods on {datasets}"
    *others, last = methods
    return f"{', '.join(others)} and {last} on {datasets}" if others else f"{last} on {datasets}"


def filled(
    template: str, summaries: Iterable[Summary], images: Mapping[str, bytes], **others: Any
) -> str:
    """A template of templates/, filled with the exhibits."""
    exhibits = [
        {
            "summary": summary,
            "panels": aligned(panels_of(summary)),
            "is_table": summary.exhibit.kind in TABLE_KINDS,
            "drawing": drawing_of(summary),
            "png": base64.b64encode(images.get(summary.exhibit.name, b"")).decode(),
        }
        for summary in summaries
    ]
    return encodable(_TEMPLATES.get_template(template).render(exhibits=exhibits, **others))


def _where(records: Sequence[Record]) -> tuple[str, str, int]:
    datasets = listed((record.dataset for record in records), 4)
    return datasets, listed((record.method for record in records), 4), len(records)


def _failures(records: Sequence[Record]) -> Iterator[tuple[object, ...]]:
    bad = sorted((r for r in records if r.status != "ok"), key=lambda r: r.status != "failed")
    for (status, reason), group in grouped(bad, lambda r: (r.status, r.reason)).items():
        yield status, *_where(group), reason


def _warnings(records: Sequence[Record]) -> Iterator[tuple[object, ...]]:
    pairs = ((text, record) for record in records for text in distinct(record.warnings))
    for text, group in grouped(pairs, lambda pair: pair[0]).items():
        yield *_where([record for _, record in group]), text


def _provenance(records: Sequence[Record]) -> Iterator[tuple[str, str, str]]:
    """A value that is not the same everywhere is given with the cells that have it."""
    facts = ((name, str(value), r) for r in records for name, value in r.provenance.items())
    for name, group in grouped(facts, lambda fact: fact[0]).items():
        by_value = grouped(group, lambda fact: fact[1])
        if name == "finished" and len(by_value) > 1:
            by_value = {f"{min(by_value)} to {max(by_value)}": group}
        for value, holders in list(by_value.items())[:_MAX_LISTED]:
            cells = [record for _, _, record in holders]
            yield name, "all" if len(cells) == len(records) else _scope(name, cells), value
        if len(by_value) > _MAX_LISTED:
            yield name, "others", f"{len(by_value) - _MAX_LISTED} more values"


def _scope(item: str, records: Sequence[Record]) -> str:
    datasets, methods, _ = _where(records)
    what = listed(("+".join(r.views) for r in records), 4) if item == "data" else methods
    return f"{what} on {datasets}"
