"""The files of a run's tables and figures, and its report.html."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from rmsl_cli.evaluation.measures import measure_named
from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.analysis.summary import Summary, summarise
from rmsl_cli.report.exhibit import TABLE_KINDS, Exhibit
from rmsl_cli.report.figures.sizes import drawing_of
from rmsl_cli.report.files.class_ap import class_tables
from rmsl_cli.report.files.html_report import to_html
from rmsl_cli.report.grouping import distinct
from rmsl_cli.report.tables.csv_tables import to_csv
from rmsl_cli.report.tables.latex import figure_to_latex, label_names, to_latex
from rmsl_cli.report.tables.markdown import to_markdown

# How a whole file of each format ends. One that was cut short is drawn again.
_ENDS = {"pdf": b"%%EOF\n", "png": b"IEND\xaeB`\x82"}


def report_files(
    out: Path,
    exhibits: Iterable[Exhibit],
    records: Iterable[Record],
    *,
    title: str,
    config_yaml: str,
    notices: Sequence[str] = (),
    run_files: Sequence[str] = (),
) -> dict[str, bytes]:
    """Each exhibit's files and then report.html, by their names in the folder `out`.

    The page shows the `notices`, and links to `run_files`, which are names in `out`.
    """
    out = Path(out)
    exhibits = list(exhibits)
    records = list(records)
    summaries = [summarise(exhibit) for exhibit in exhibits]
    labels = label_names([exhibit.name for exhibit in exhibits])
    files: dict[str, bytes] = {}
    images = {}
    links = {}
    for summary in summaries:
        name = summary.exhibit.name
        contents = _text_files(summary, labels[name])
        drawing = drawing_of(summary)
        if drawing:
            figure = _figure_files(summary, out, drawing.name)
            figure["tex"] = figure_to_latex(summary, drawing, labels[name]).encode()
            contents |= {f"{drawing.name}.{suffix}": data for suffix, data in figure.items()}
            images[name] = figure["png"]
        files |= contents
        links[name] = list(contents)
    classes = class_tables(exhibits, records)
    page = to_html(
        title,
        summaries,
        images,
        classes,
        records,
        config_yaml,
        notices=notices,
        links=links,
        run_files=run_files,
    )
    return files | {"report.html": page.encode()}


def expected_files(exhibit: Exhibit) -> list[str]:
    """The names of an exhibit's files, as far as they are known before its results."""
    suffixes = ("csv", "tex", "md") if exhibit.kind in TABLE_KINDS else ("csv", "tex", *_ENDS)
    return [f"{exhibit.name}.{suffix}" for suffix in suffixes]


def _text_files(summary: Summary, label: str) -> dict[str, bytes]:
    """An exhibit's files by name, apart from those of its figure."""
    name, kind = summary.exhibit.name, summary.exhibit.kind
    texts = {f"{name}.csv": to_csv(summary)}
    if kind in TABLE_KINDS or kind == "examples":
        texts[f"{name}.md"] = to_markdown(summary)
    if kind in TABLE_KINDS:
        texts[f"{name}.tex"] = to_latex(summary, label)
    return {file: text.encode() for file, text in texts.items()}


def _figure_files(summary: Summary, out: Path, name: str) -> dict[str, bytes]:
    """The PDF and the PNG by suffix.

    Drawing is most of a rerun's time, so files that carry the stamp of the same input are kept.
    """
    stamp = _stamp(summary)
    kept = {suffix: _read(out / f"{name}.{suffix}") for suffix in _ENDS}
    if all(
        stamp.encode() in data and data.endswith(_ENDS[suffix]) for suffix, data in kept.items()
    ):
        return kept
    # Matplotlib is slow to import, so that waits until something must be drawn.
    from rmsl_cli.report.figures.figure import draw

    return draw(summary, stamp)


def _stamp(summary: Summary) -> str:
    """A hash of all that a figure depends on: its numbers, its measures and the drawing code."""
    measures = [measure_named(name) for name in distinct(v.measure for v in summary.values)]
    # A function's text has its address, which differs from run to run.
    looks = [replace(measure, function=None) for measure in measures]
    digest = hashlib.sha256(f"{summary!a} {looks!a} {version('matplotlib')}".encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    return f"rmsl figure {digest.hexdigest()[:32]}"


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
