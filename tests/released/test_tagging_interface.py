"""A program written against the tagging package of release f73527c gives that release's results."""

import argparse
import json
import re
from pathlib import Path

import pytest

from rmsl_cli.cli.tags_file import add_table_arguments, warn_of_idle_table_options
from rmsl_cli.errors import DataWarning
from tests.released import tagging_program

EXPECTED = json.loads(Path(__file__).with_name("tagging_f73527c.json").read_text())


def comparable(value):
    """A CSV file as its cells, with its scores as numbers, since their last digit may differ."""
    if not isinstance(value, str):
        return value
    cells = re.split("[,\n]", value)
    return [float(cell) if re.fullmatch(r"\d\.\d+", cell) else cell for cell in cells]


def test_the_program_gives_the_releases_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = tagging_program.on_features() | tagging_program.on_photos()
    assert results.keys() == EXPECTED.keys()
    for name, expected in EXPECTED.items():
        assert comparable(results[name]) == pytest.approx(comparable(expected), abs=2e-4), name


def test_a_command_without_photos_can_use_the_table_options():
    parser = argparse.ArgumentParser()
    parser.set_defaults(tags=None, descriptions=None)
    add_table_arguments(parser)
    with pytest.warns(DataWarning, match="--sheet has no effect"):
        warn_of_idle_table_options(parser.parse_args(["--sheet", "first"]))
