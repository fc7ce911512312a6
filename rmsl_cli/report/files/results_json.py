"""results.json: a run's records and exhibits whole, written and read.

A record may be in several exhibits. So each is written once, in the list `records`, and the
results and the exhibits' entries give their records' places in that list.
"""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.example_photos import Example
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.files.pack_manifest import is_plain_name
from rmsl_cli.report.quoted import Quoted
from rmsl_cli.report.text.captions import captioned

# Version 1 has no jackknife in its records, and version 2 no labels, tuning times or examples.
# Up to version 3, an exhibit's caption ends with its setting.
FORMAT_VERSION = 4


class SavedResults(NamedTuple):
    """The attributes of `Results` that results.json holds."""

    records: list[Record]
    exhibits: list[Exhibit]
    title: str
    config_yaml: str
    notices: list[str]


class _RecordList:
    """The distinct records, in the order in which they are first named."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self._place_by_id: dict[int, int] = {}

    def places_of(self, records: Iterable[Record]) -> list[int]:
        """Each record's place in the list, to which a new one is added."""
        places = []
        for record in records:
            if id(record) not in self._place_by_id:
                self._place_by_id[id(record)] = len(self.records)
                self.records.append(record)
            places.append(self._place_by_id[id(record)])
        return places


def to_json(saved: SavedResults) -> str:
    """The text of results.json."""
    record_list = _RecordList()
    results = record_list.places_of(saved.records)
    exhibits = [_exhibit_to_json(exhibit, record_list) for exhibit in saved.exhibits]
    content = {
        "format_version": FORMAT_VERSION,
        "title": saved.title,
        "config_yaml": saved.config_yaml,
        "results": results,
        "notices": saved.notices,
        "exhibits": exhibits,
        "records": [vars(record) for record in record_list.records],
    }
    return json.dumps(content) + "\n"


def _exhibit_to_json(exhibit: Exhibit, record_list: _RecordList) -> dict[str, Any]:
    entries = [
        vars(entry) | {"records": record_list.places_of(entry.records)} for entry in exhibit.entries
    ]
    examples = [vars(example) for example in exhibit.examples]
    return vars(exhibit) | {"entries": entries, "examples": examples}


def read_json(file: Path) -> SavedResults:
    """A results.json of this format version or an earlier one."""
    try:
        content = json.loads(file.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise InputError(f"{file} was written by a newer rmsl; upgrade to read it.")
        records = [_record_from_json(saved) for saved in content["records"]]
        return SavedResults(
            exhibits=[_exhibit_from_json(saved, records) for saved in content["exhibits"]],
            records=[records[place] for place in content["results"]],
            title=content["title"],
            config_yaml=content["config_yaml"],
            notices=content.get("notices", []),
        )
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"{file} is damaged ({error}); delete it to read results.csv alone."
        ) from error


def _record_from_json(saved: dict[str, Any]) -> Record:
    return replace(Record(**saved), views=tuple(saved["views"]))


def _exhibit_from_json(saved: dict[str, Any], records: list[Record]) -> Exhibit:
    # A report writes files under this name, and the folder may have come from someone else.
    if not is_plain_name(saved["name"]):
        raise ValueError(f"the name of the exhibit '{saved['name']}' leads out of the folder")
    entries = tuple(
        replace(Entry(**entry), records=tuple(records[place] for place in entry["records"]))
        for entry in saved["entries"]
    )
    examples = tuple(Example.from_json(example) for example in saved.get("examples", []))
    quoted = tuple(Quoted(*row) for row in saved.get("quoted", []))
    quoted = tuple(row._replace(values=tuple(row.values)) for row in quoted)
    exhibit = replace(Exhibit(**saved), entries=entries, examples=examples, quoted=quoted)
    return exhibit if "setting" in saved else _with_setting_apart(exhibit)


def _with_setting_apart(exhibit: Exhibit) -> Exhibit:
    setting = captioned(exhibit).setting
    if not exhibit.caption.endswith(setting):
        return exhibit
    return replace(exhibit, caption=exhibit.caption.removesuffix(setting).strip(), setting=setting)
