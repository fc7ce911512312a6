"""results.csv: one row for each record."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rmsl_cli.evaluation.metrics import MEASURES
from rmsl_cli.evaluation.record import Record
from rmsl_cli.files import write_text
from rmsl_cli.report.escape import csv_text

_FIRST = (
    *("dataset", "method", "views", "labeled_per_class", "seed", "status", "map"),
    *("fit_seconds", "score_seconds", "tune", "role", "reason"),
)
_LAST = ("warnings", "key")


def write_results(records: Iterable[Record], path: Path) -> None:
    """Write the records in their order. Measures are fractions, and empty unless status is ok."""
    records = list(records)
    rows = [_fields(record) for record in records]
    settings = [name for record in records for name in record.setting]
    counts = [f"count_{name}" for record in records for name in record.counts]
    measures = [*MEASURES, *(name for record in records for name in record.measures)]
    taken = {*_FIRST, *settings, *counts, *measures, *_LAST}
    parameters = []
    for record, row in zip(records, rows, strict=True):
        for name, value in record.params.items():
            parameters.append(f"method.{name}" if name in taken else name)
            row[parameters[-1]] = value
    header = list(dict.fromkeys([*_FIRST, *parameters, *settings, *counts, *measures, *_LAST]))
    body = ([_scalar(row.get(name)) for name in header] for row in rows)
    write_text(Path(path), csv_text([header, *body]))


def _fields(record: Record) -> dict[str, Any]:
    return {
        **record.setting,
        **{name: getattr(record, name) for name in (*_FIRST, *_LAST) if name != "map"},
        **{f"count_{name}": count for name, count in record.counts.items()},
        **(record.measures if record.status == "ok" else {}),
        "views": "+".join(record.views),
        "warnings": "; ".join(record.warnings),
    }


def _scalar(value: Any) -> Any:
    is_nested = isinstance(value, list | tuple | dict)
    return json.dumps(value, ensure_ascii=False, default=str) if is_nested else value
