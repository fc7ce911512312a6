"""Published rows of methods that we do not run, for the benchmark with incomplete data."""

import csv
from dataclasses import dataclass
from importlib.resources import files

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.grouping import distinct, grouped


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
    records = [record for record in exhibit.records if record.status == "ok"]
    if not (exhibit.cited and exhibit.kind == "table" and records):
        return []
    text = (files("rmsl_cli.report.analysis") / "papers/incomplete.csv").read_text(encoding="utf-8")
    return [
        Cited(row["method"], float(row["missing"]), row["source"], row)
        for row in csv.DictReader(text.splitlines())
        if all(exhibit.papers.get(r.dataset) == row["dataset"] and _fits(r, row) for r in records)
    ]


def _fits(record: Record, row: dict[str, str]) -> bool:
    """Whether a record was made under the protocol of a published row."""
    setting = record.setting
    missing = float(row["missing"])
    if setting["split"] == "folds":
        # The shares of a file's own folds are unknown; the note says what the published ones are.
        lacks_as_much = missing > 0
    else:
        shares = [setting.get("missing_views") or 0, setting.get("missing_labels") or 0]
        lacks_as_much = shares == [missing, missing]
    return (
        lacks_as_much
        and record.labeled_per_class == "all"
        and setting["n_train"] == "all"
        and setting["scored_on"] == "test"
        and not setting["label_noise"]
        and not setting.get("single_positive")
        and record.counts["classes"] == int(row["classes"])
    )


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


def short_cited_note(cited: list[Cited]) -> list[str]:
    """The same in a few words."""
    if not cited:
        return []
    sources = "; ".join(distinct(row.source for row in cited))
    return [f"Published rows have their authors' own views and folds ({sources})."]
