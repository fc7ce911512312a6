"""The exhibits of each class's AP, of its gain, and of example photos."""

import base64
import json
from dataclasses import replace

import pytest

from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.example_photos import RIGHT, UNKNOWN, WRONG, Example, PredictedTag
from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.figures.figure import compose
from rmsl_cli.report.files.html_report import report_title
from rmsl_cli.report.files.results_json import SavedResults, to_json
from rmsl_cli.report.results import Results
from tests.report.examples import exhibit, record, seeds


def method(name, problem="same", **class_ap):
    mean = sum(class_ap.values()) / len(class_ap)
    records = seeds(mean, mean, method=name, class_ap=class_ap, problem=problem)
    return Entry("", name.upper(), "", records)


def photos(*examples, **changes):
    return exhibit(method("a", sky=0.5), kind="examples", examples=examples, **changes)


def photo(predicted, panel="", jpeg=""):
    return Example("toy", panel, "1.jpg", jpeg, ["sky"], predicted)


def texts_of(shown):
    return [text.get_text() for text in compose(summarise(shown)).texts]


def test_classes_judged_on_other_images_are_not_compared():
    entries = method("a", sky=0.5, sea=0.2), method("b", problem="other", sky=0.9)
    summary = summarise(exhibit(*entries, kind="classes", against="b"))
    assert not any(value.best for value in summary.values)
    notes = " ".join(summary.table_notes())
    assert "different images or classes" in notes and "No gain is shown" in notes


def test_a_class_that_a_setting_lacks_is_not_said_to_have_no_positive():
    entries = method("a", sky=0.5, sea=0.2), method("b", problem="other", sky=0.9)
    values = summarise(exhibit(*entries, kind="classes")).values
    (gap,) = (value for value in values if value.mean is None)
    assert (gap.row, gap.column) == ("sea", "B") and "not among" in gap.reason


@pytest.mark.parametrize(("focus", "panels"), [("a", ["A"]), ("c", ["A", "B"]), ("", ["A", "B"])])
def test_gains_are_shown_even_if_the_method_under_study_is_the_reference(focus, panels):
    entries = method("a", sky=0.5), method("b", sky=0.3), method("c", sky=0.4)
    summary = summarise(exhibit(*entries, kind="gains", against="c", focus=focus))
    assert list(summary.panels) == panels
    assert summary.values[0].mean == pytest.approx(10)


def test_examples_without_entries_get_a_note():
    assert "no examples" in summarise(exhibit(kind="examples")).notes[0]


def test_the_note_names_each_method_whose_failures_are_shown():
    tags = [PredictedTag("sea", WRONG)]
    shown = photos(photo({"A": tags, "B": tags}, "one"), photo({"B": tags}, "two"), pick="worst")
    assert "A or B ranks lowest" in summarise(shown).notes[0]


def test_a_long_tag_keeps_the_mark_of_its_verdict():
    tags = [PredictedTag("railway level crossing", verdict) for verdict in (WRONG, UNKNOWN)]
    wrong, unknown = texts_of(photos(photo({"A": tags})))[-2:]
    assert wrong.endswith("...]") and unknown.endswith("...?")


def test_methods_whose_long_names_differ_at_the_end_can_be_told_apart():
    tags = [PredictedTag("sky", RIGHT), PredictedTag("sea", WRONG)]
    predicted = {f"Kernel ridge, alpha={alpha}": tags for alpha in (1, 10)}
    assert {"alpha=1", "alpha=10"} <= set(texts_of(photos(photo(predicted))))


@pytest.mark.parametrize("jpeg", ["cut", base64.b64encode(b"no photo").decode()])
def test_a_damaged_photo_gives_way_to_its_name(jpeg):
    with pytest.warns(DataWarning, match=r"1\.jpg .* damaged"):
        assert "1.jpg" in texts_of(photos(photo({"A": [PredictedTag("sky", RIGHT)]}, jpeg=jpeg)))


@pytest.mark.parametrize(
    ("shown", "cause"),
    [
        (photos(photo({"A": [PredictedTag("sky", "maybe")]})), "maybe"),
        (exhibit(name="../beside"), "leads out of the folder"),
    ],
)
def test_a_damaged_exhibit_is_refused_when_it_is_read(tmp_path, shown, cause):
    (tmp_path / "results.json").write_text(to_json(SavedResults([], [shown], "", "", [])))
    with pytest.raises(InputError, match=f"results.json is damaged .*{cause}"):
        Results.read(tmp_path)


def test_a_results_file_without_its_title_is_called_damaged(tmp_path):
    content = json.loads(to_json(SavedResults([], [], "", "", [])))
    del content["title"]
    (tmp_path / "results.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=r"results\.json is damaged"):
        Results.read(tmp_path)


@pytest.mark.parametrize(
    ("title", "expected"), [("MAP on toy.", "MAP on toy"), ("Ten toys", "Ten toys, on toy")]
)
def test_the_reports_title_names_the_dataset_once(title, expected):
    assert report_title([exhibit(title=title)], [record()]) == expected


def test_a_run_without_records_has_a_title():
    assert report_title([exhibit(), replace(exhibit(), name="other")], []) == "Results"
