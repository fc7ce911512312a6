"""What the manual is generated from: the table of measures, and the docstrings beside it."""

import doctest
import re
from dataclasses import fields
from unittest.mock import patch

import pytest

from rmsl_cli.evaluation import measures, precision_recall
from rmsl_cli.evaluation.record import Record
from rmsl_cli.report import results


def test_every_built_in_measure_has_a_meaning_of_one_sentence():
    for measure in measures.BUILT_IN:
        assert measure.meaning.endswith(".") and ". " not in measure.meaning, measure.name


@pytest.mark.parametrize("kind", [Record, results.Results, measures.Measure])
def test_every_field_is_explained(kind):
    explained = re.findall(r"^\s*(\w+) : ", kind.__doc__, re.MULTILINE)
    assert explained == [field.name for field in fields(kind)]


@pytest.mark.slow
@pytest.mark.parametrize("module", [measures, precision_recall, results])
def test_the_examples_run(module, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    # An example adds a measure, which must not outlive the test.
    with patch.dict(measures.MEASURES):
        failed, attempted = doctest.testmod(module)
    assert attempted and not failed
    assert not list(tmp_path.iterdir())
