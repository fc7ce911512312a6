"""Write a run's tables, figures and report.html."""

import hashlib
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from rmsl_cli.evaluation.record import Record
from rmsl_cli.files import atomic_path
from rmsl_cli.report.class_ap import class_panels
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.markup import to_latex, to_markdown
from rmsl_cli.report.page import to_html
from rmsl_cli.report.sheets import to_csv
from rmsl_cli.report.summary import Summary, summarise

# How a whole file of each format ends.
_ENDS = {"pdf": b"%%EOF\n", "png": b"IEND\xaeB`\x82"}


def write_report(
    out: Path,
    exhibits: Iterable[Exhibit],
    records: Iterable[Record],
    *,
    title: str,
    config_yaml: str,
) -> list[Path]:
    """Write each exhibit's files and report.html into `out`, and return their paths."""
    out, exhibits, records = Path(out), list(exhibits), list(records)
    summaries = [summarise(exhibit) for exhibit in exhibits]
    paths, images = [], {}
    for summary in summaries:
        name = summary.exhibit.name
        contents = {"csv": to_csv(summary).encode()}
        if summary.exhibit.kind == "table":
            contents |= {"md": to_markdown(summary).encode(), "tex": to_latex(summary).encode()}
        else:
            contents |= _figure_files(summary, out)
            images[name] = contents["png"]
        paths += [_write(out / f"{name}.{suffix}", data) for suffix, data in contents.items()]
    page = to_html(title, summaries, images, class_panels(exhibits, records), records, config_yaml)
    return [*paths, _write(out / "report.html", page.encode())]


def _figure_files(summary: Summary, out: Path) -> dict[str, bytes]:
    """Drawing is most of a rerun's time, so files that carry the stamp of their input are kept."""
    digest = hashlib.sha256(f"{summary!r} {version('matplotlib')}".encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    stamp = f"rmsl figure {digest.hexdigest()[:32]}"
    kept = {suffix: _read(out / f"{summary.exhibit.name}.{suffix}") for suffix in _ENDS}
    if all(stamp.encode() in data and data.endswith(_ENDS[s]) for s, data in kept.items()):
        return kept
    from rmsl_cli.report.figures import draw

    return draw(summary, stamp)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _write(path: Path, data: bytes) -> Path:
    if _read(path) != data:
        with atomic_path(path) as temporary:
            temporary.write_bytes(data)
    return path
