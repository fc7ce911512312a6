"""results.csv: one row for each record, written and read.

The columns come in this order, by which the reader tells their groups apart:

1. `_FIRST`, which ends with `reason`
2. the methods' parameters
3. the setting, from `n_train` to `scaling`
4. the counts, as `count_...`
5. the measures of `precision_recall.py` after MAP, from `ap_at_1`
6. `_LAST`, which ends with `key`
7. all that the first release did not write, so that its columns keep their places
"""

import csv
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.precision_recall import MEASURES
from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.grouping import distinct
from rmsl_cli.report.text.escape import csv_text

_FIRST = (
    "dataset",
    "method",
    "views",
    "labeled_per_class",
    "seed",
    "status",
    "map",
    "fit_seconds",
    "score_seconds",
    "tune",
    "role",
    "reason",
)
_LAST = ("warnings", "key")
# The columns after `_LAST` that are no measure, no learned value and no file.
_ADDED = ("scaling_used", "label", "tuning_seconds", "reconstructed")


def results_csv(records: Iterable[Record]) -> str:
    """The text of results.csv."""
    return csv_text(results_table(records))


def results_table(records: Iterable[Record]) -> list[list[Any]]:
    """A header, and a row for each record. Measures are fractions, and None unless it is ok."""
    records = list(records)
    later_columns = _columns_after_parameters(records)
    taken = {*_FIRST, *later_columns}
    parameter_columns = []
    rows = []
    for record in records:
        row = _fields(record)
        for name, value in record.params.items():
            column = f"method.{name}" if name in taken else name
            parameter_columns.append(column)
            row[column] = value
        rows.append(row)
    header = distinct([*_FIRST, *parameter_columns, *later_columns])
    return [header, *([_scalar(row.get(name)) for name in header] for row in rows)]


def _columns_after_parameters(records: list[Record]) -> list[str]:
    """A name may be there several times; its first place counts."""
    settings = [name for record in records for name in record.setting]
    # The reader takes `scaling` for the last of them.
    settings.sort(key=lambda name: name == "scaling")
    return [
        *settings,
        *(f"count_{name}" for record in records for name in record.counts),
        *MEASURES,
        *_LAST,
        "scaling_used",
        *(name for record in records for name in record.measures),
        *(f"learned_{name}" for record in records for name in record.learned),
        *(name for record in records for name in record.files),
        "label",
        "tuning_seconds",
        "reconstructed",
    ]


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


class _Columns(NamedTuple):
    """The names in a file's header, by the field of a record that they fill."""

    params: list[str]
    setting: list[str]
    counts: list[str]
    measures: list[str]
    learned: list[str]
    files: list[str]
    added: list[str]


def _columns(header: list[str]) -> _Columns:
    place = header.index
    after_setting = header[place("scaling") + 1 :]
    after_key = header[place("key") + 1 :]
    files = [name for name in after_key if name.endswith("_file")]
    learned = [name for name in after_key if name.startswith("learned_") and name not in files]
    added = [name for name in after_key if name in _ADDED]
    later_measures = [name for name in after_key if name not in (*files, *learned, *added)]
    return _Columns(
        params=header[place("reason") + 1 : place("n_train")],
        setting=header[place("n_train") : place("scaling") + 1],
        counts=[name for name in after_setting if name.startswith("count_")],
        measures=["map", *header[place("ap_at_1") : place("warnings")], *later_measures],
        learned=learned,
        files=files,
        added=added,
    )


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
    columns = _columns(header)
    text = {name: _unguarded(row[name]) for name in header}
    # A file of an earlier release lacks some of these, and may have a parameter of that name.
    added = dict.fromkeys(_ADDED, "") | {name: text[name] for name in columns.added}

    def filled(names: list[str], prefix: str = "") -> dict[str, str]:
        return {name.removeprefix(prefix): text[name] for name in names if text[name]}

    views = tuple(view for view in text["views"].split("+") if view)
    scalings = {}
    if added["scaling_used"]:
        scalings = dict(zip(views, added["scaling_used"].split("+"), strict=False))
    provenance = {}
    if added["reconstructed"]:
        provenance = {"reconstructed": _value(added["reconstructed"])}
    return Record(
        dataset=text["dataset"],
        method=text["method"],
        views=views,
        labeled_per_class=_value(text["labeled_per_class"]),
        seed=int(text["seed"]),
        status=text["status"],
        params={name: _value(cell) for name, cell in filled(columns.params, "method.").items()},
        setting={name: _value(text[name]) for name in columns.setting},
        tune=text["tune"],
        role=text["role"],
        reason=text["reason"],
        measures={name: _number(cell) for name, cell in filled(columns.measures).items()},
        counts={name: int(cell) for name, cell in filled(columns.counts, "count_").items()},
        fit_seconds=_value(text["fit_seconds"]),
        score_seconds=_value(text["score_seconds"]),
        warnings=[text["warnings"]] if text["warnings"] else [],
        provenance=provenance,
        key=text["key"],
        scalings=scalings,
        files={name: text[name] for name in columns.files},
        learned={name: float(cell) for name, cell in filled(columns.learned, "learned_").items()},
        label=added["label"],
        tuning_seconds=_value(added["tuning_seconds"]),
    )


def _unguarded(cell: str) -> str:
    """A cell without the quote that `csv_cell` puts before what looks like a formula."""
    return re.sub(r"^'(?=\s*[=+@-])", "", cell)


def _number(text: str) -> float:
    """A count stays whole, so that it is written again as it was."""
    return int(text) if text.isdecimal() else float(text)


def _value(text: str) -> Any:
    """A cell as a number, a boolean or a list if it is one, else as text; None if empty."""
    if not text:
        return None
    try:
        return json.loads(text.lower() if text in ("True", "False") else text)
    except ValueError:
        return text
