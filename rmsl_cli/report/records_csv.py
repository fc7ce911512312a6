"""results.csv: one row for each record, written and read."""

import csv
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.precision_recall import MEASURES
from rmsl_cli.evaluation.record import Record
from rmsl_cli.files import write_text
from rmsl_cli.report.escape import csv_text

_FIRST = (
    *("dataset", "method", "views", "labeled_per_class", "seed", "status", "map"),
    *("fit_seconds", "score_seconds", "tune", "role", "reason"),
)
_LAST = ("warnings", "key")
_ADDED = ("scaling_used", "label", "tuning_seconds", "reconstructed")


def write_results(records: Iterable[Record], path: Path) -> None:
    """Write the records in their order."""
    write_text(Path(path), results_csv(records))


def results_csv(records: Iterable[Record]) -> str:
    """The text of results.csv."""
    return csv_text(results_table(records))


def results_table(records: Iterable[Record]) -> list[list[Any]]:
    """A header and a row a record. Measures are fractions, and None unless the status is ok."""
    records = list(records)
    rows = [_fields(record) for record in records]
    settings = [name for record in records for name in record.setting]
    # The reader takes `scaling` for the last of them.
    settings.sort(key=lambda name: name == "scaling")
    counts = [f"count_{name}" for record in records for name in record.counts]
    measures = [name for record in records for name in record.measures]
    files = [name for record in records for name in record.files]
    learned = [f"learned_{name}" for record in records for name in record.learned]
    # What the first release did not write comes last, so its columns keep their places.
    later = [*settings, *counts, *MEASURES, *_LAST, "scaling_used", *measures, *learned, *files]
    later += ["label", "tuning_seconds", "reconstructed"]
    taken = {*_FIRST, *later}
    parameters = []
    for record, row in zip(records, rows, strict=True):
        for name, value in record.params.items():
            parameters.append(f"method.{name}" if name in taken else name)
            row[parameters[-1]] = value
    header = list(dict.fromkeys([*_FIRST, *parameters, *later]))
    return [header, *([_scalar(row.get(name)) for name in header] for row in rows)]


def _fields(record: Record) -> dict[str, Any]:
    return {
        **record.setting,
        **{name: getattr(record, name) for name in (*_FIRST, *_LAST) if name != "map"},
        **{f"count_{name}": count for name, count in record.counts.items()},
        **(record.measures if record.status == "ok" else {}),
        **{f"learned_{name}": value for name, value in record.learned.items()},
        **record.files,
        "scaling_used": "+".join(record.scalings.values()),
        "label": record.label,
        "tuning_seconds": record.tuning_seconds,
        "reconstructed": record.provenance.get("reconstructed"),
        "views": "+".join(record.views),
        "warnings": "; ".join(record.warnings),
    }


def _scalar(value: Any) -> Any:
    is_nested = isinstance(value, list | tuple | dict)
    return json.dumps(value, ensure_ascii=False, default=str) if is_nested else value


def read_results(path: Path) -> list[Record]:
    """The records of a results.csv of any release, less what it does not hold: AP by class."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            reader = csv.DictReader(file)
            header = list(reader.fieldnames or [])
            if absent := [name for name in (*_FIRST, *_LAST) if name not in header]:
                raise InputError(f"{path} is not a results.csv: it has no column '{absent[0]}'.")
            return [_record(row, header) for row in reader]
        except InputError:
            raise
        except (ValueError, TypeError, AttributeError, csv.Error) as error:
            raise InputError(
                f"{path}, line {reader.line_num}: {error}. Run it again to write it anew."
            ) from error


def _record(row: dict[str, str], header: list[str]) -> Record:
    text: dict[str, Any] = {name: re.sub(r"^'(?=\s*[=+@-])", "", row[name]) for name in header}

    def part(first: str, end: str) -> dict[str, Any]:
        names = header[header.index(first) : header.index(end)]
        return {name: _value(text[name]) for name in names if text[name]}

    counts = [name for name in header[header.index("scaling") :] if name.startswith("count_")]
    settings = header[header.index("n_train") : header.index("scaling") + 1]
    params = part(header[header.index("reason") + 1], "n_train")
    views = tuple(filter(None, text["views"].split("+")))
    later = {name: text[name] for name in header[header.index("key") + 1 :]}
    added = [name for name in later if name not in _ADDED]
    files = [name for name in added if name.endswith("_file")]
    learned = [name for name in added if name.startswith("learned_") and name not in files]
    measures = [
        "map",
        *part("ap_at_1", "warnings"),
        *(n for n in added if n not in files + learned),
    ]
    return Record(
        **{name: text[name] for name in ("dataset", "method", "status", "tune", "role", "reason")},
        views=views,
        labeled_per_class=_value(text["labeled_per_class"]),
        seed=int(text["seed"]),
        params={name.removeprefix("method."): value for name, value in params.items()},
        setting={name: _value(text[name] or "null") for name in settings},
        measures={name: _number(text[name]) for name in measures if text[name]},
        counts={name.removeprefix("count_"): int(text[name]) for name in counts if text[name]},
        fit_seconds=_value(text["fit_seconds"] or "null"),
        score_seconds=_value(text["score_seconds"] or "null"),
        warnings=list(filter(None, [text["warnings"]])),
        key=text["key"],
        label=later.get("label", ""),
        tuning_seconds=_value(later.get("tuning_seconds") or "null"),
        provenance={"reconstructed": _value(text["reconstructed"])}
        if text.get("reconstructed")
        else {},
        scalings=dict(zip(views, text.get("scaling_used", "").split("+"), strict=False))
        if text.get("scaling_used")
        else {},
        files={name: text[name] for name in files},
        learned={
            name.removeprefix("learned_"): float(text[name]) for name in learned if text[name]
        },
    )


def _number(text: str) -> float:
    """A count stays whole, so that it is written again as it was."""
    return int(text) if text.isdecimal() else float(text)


def _value(text: str) -> Any:
    try:
        return json.loads(text.lower() if text in ("True", "False") else text)
    except ValueError:
        return text
