"""Published rows of methods that we do not run, for the benchmark with incomplete data."""

import csv
from dataclasses import dataclass
from importlib.resources import files

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.values import grouped


@dataclass(frozen=True)
class Cited:
    """`values` are in percent, as text, by measure. `missing` is the share of views and of tags."""

    method: str
    missing: float
    source: str
    values: dict[str, str]

    @property
    def label(self) -> str:
        return f"{self.method} (published)"


def cited_rows(exhibit: Exhibit) -> list[Cited]:
    """The rows that were published for the protocol of all the exhibit's records."""
    records = [r for entry in exhibit.entries for r in entry.records if r.status == "ok"]
    if not (exhibit.cited and exhibit.kind == "table" and records):
        return []
    text = (files("rmsl_cli.report") / "papers/incomplete.csv").read_text(encoding="utf-8")
    return [
        Cited(row["method"], float(row["missing"]), row["source"], row)
        for row in csv.DictReader(text.splitlines())
        if all(exhibit.papers.get(r.dataset) == row["dataset"] and _fits(r, row) for r in records)
    ]


def _fits(record: Record, row: dict[str, str]) -> bool:
    setting, missing = record.setting, float(row["missing"])
    shares = {setting.get(key) or 0 for key in ("missing_views", "missing_labels")}
    # We cannot tell the shares of a file's own folds; the note says what the published ones are.
    is_alike = missing > 0 if setting["split"] == "folds" else shares == {missing}
    is_whole = (record.labeled_per_class, setting["n_train"]) == ("all", "all")
    is_clean = not setting["label_noise"] and setting["scored_on"] == "test"
    is_clean = is_clean and not setting.get("single_positive")
    return is_alike and is_whole and is_clean and record.counts["classes"] == int(row["classes"])


def cited_note(cited: list[Cited]) -> list[str]:
    """Where the rows come from, and how their data differs from ours."""
    if not cited:
        return []
    by_source = grouped(cited, lambda row: row.source).items()
    sources = (f"{', '.join(row.method for row in rows)}: {source}" for source, rows in by_source)
    return [
        f"Published rows have {cited[0].missing:.0%} of views and tags missing, six views (Gist, "
        "Hsv, Rgb, Lab, DenseHue, DenseSift) and their authors' own folds; ours have the views "
        f"and splits of the caption. {'. '.join(sources)}."
    ]
