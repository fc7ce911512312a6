"""report.html: one file without scripts, which links only to the files beside it."""

import base64
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.analysis.summary import Summary
from rmsl_cli.report.exhibit import TABLE_KINDS, Exhibit
from rmsl_cli.report.figures.sizes import drawing_of
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.tables.boxes import aligned, panels_of
from rmsl_cli.report.text.captions import dataset_notes
from rmsl_cli.report.text.caveats import TUNED_ON_TEST
from rmsl_cli.report.text.escape import encodable
from rmsl_cli.report.text.words import in_words, listed, mentions, shortened
from rmsl_cli.utils.files import digest

_MAX_LISTED = 100
_TEMPLATES = Environment(
    loader=PackageLoader("rmsl_cli.report.files"),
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
    n_tuned_on_test = sum(record.tune == "test" for record in records)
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
        tuned_on_test=TUNED_ON_TEST if n_tuned_on_test else "",
        only_some=n_tuned_on_test < len(records),
        classes=classes,
        failures=list(_failures(records)),
        warnings=list(_warnings(records)),
        provenance=list(_provenance(records)),
        config_yaml=config_yaml,
    )


def page_build() -> str:
    """Names the templates, so that a page tells whether it was made with today's."""
    loader = _TEMPLATES.loader
    assert loader is not None
    texts = [
        loader.get_source(_TEMPLATES, name)[0].splitlines() for name in loader.list_templates()
    ]
    return f"rmsl report {digest(texts)[:12]}"


def report_title(exhibits: Sequence[Exhibit], records: Sequence[Record]) -> str:
    """What a run is about: its one exhibit's title, or else its methods, on its datasets."""
    shown = [each for each in exhibits if each.kind != "convergence"] or exhibits
    datasets = distinct(record.dataset for record in records)
    if len(shown) == 1 and shown[0].name != "summary":
        title = shown[0].title.rstrip(". ")
        if all(mentions(title, dataset) for dataset in datasets):
            return title
        return f"{title}, on {listed(datasets, 4)}"
    if not records:
        return "Results"
    methods = distinct(record.label or record.method for record in records)
    return f"{_methods_in_words(methods)} on {listed(datasets, 4)}"


def _methods_in_words(methods: list[str]) -> str:
    if len(methods) > 3:
        return f"{methods[0]} and {len(methods) - 1} other methods"
    return in_words(methods)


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
    return rendered(template, exhibits=exhibits, **others)


def rendered(template: str, **values: Any) -> str:
    """A template of templates/, with these values."""
    page = _TEMPLATES.get_template(template).render(build=page_build(), most=_MAX_LISTED, **values)
    return encodable(page)


def _datasets(records: Sequence[Record]) -> str:
    return listed((record.dataset for record in records), 4)


def _methods(records: Sequence[Record]) -> str:
    return listed((record.method for record in records), 4)


def _failures(records: Sequence[Record]) -> Iterator[tuple[object, ...]]:
    """A row for each reason, those of failures first: status, datasets, methods, cells, reason."""
    failed = [record for record in records if record.status == "failed"]
    skipped = [record for record in records if record.status not in ("ok", "failed")]
    by_reason = grouped([*failed, *skipped], lambda record: (record.status, record.reason))
    for (status, reason), same in by_reason.items():
        yield status, _datasets(same), _methods(same), len(same), reason


def _warnings(records: Sequence[Record]) -> Iterator[tuple[object, ...]]:
    """A row for each warning: datasets, methods, cells, text."""
    by_text: dict[str, list[Record]] = {}
    for record in records:
        for text in distinct(record.warnings):
            by_text.setdefault(text, []).append(record)
    for text, same in by_text.items():
        yield _datasets(same), _methods(same), len(same), text


def _provenance(records: Sequence[Record]) -> Iterator[tuple[str, str, str]]:
    """A row for each value of each item: the item, the cells that have the value, and the value."""
    for item in distinct(item for record in records for item in record.provenance):
        by_value = _by_value(item, [record for record in records if item in record.provenance])
        for value, holders in list(by_value.items())[:_MAX_LISTED]:
            cells = "all" if len(holders) == len(records) else _scope(item, holders)
            yield item, cells, value
        if len(by_value) > _MAX_LISTED:
            yield item, "others", f"{len(by_value) - _MAX_LISTED} more values"


def _by_value(item: str, records: list[Record]) -> dict[str, list[Record]]:
    by_value = grouped(records, lambda record: str(record.provenance[item]))
    # Every cell ends at its own time, so only the first and the last are given.
    if item == "finished" and len(by_value) > 1:
        return {f"{min(by_value)} to {max(by_value)}": records}
    return by_value


def _scope(item: str, records: Sequence[Record]) -> str:
    """Which cells these are. The hash of the data depends on their views, not their methods."""
    if item == "data":
        what = listed(("+".join(record.views) for record in records), 4)
    else:
        what = _methods(records)
    return f"{what} on {_datasets(records)}"
