"""The notes that go on every output of an exhibit, CSV files included."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from rmsl_cli.evaluation.record import Record
from rmsl_cli.methods.filling import ABSENT_VIEWS, UNKNOWN_LABELS
from rmsl_cli.report.analysis.fairness import (
    NOT_ALIKE,
    borrowing_notes,
    methods_differ,
    parameters_note,
)
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.text.words import in_words, listed

TUNED_ON_TEST = "Parameters were tuned on the test set (tune=test), so results are optimistic."
_SHORT_TUNED_ON_TEST = "Tuned on the test set (tune=test)."
# The entry of `Record.learned` by which a method says that it read regions.
_REGIONS = "regions"
_FILLING = {
    ABSENT_VIEWS: "An absent view is filled with its training mean",
    UNKNOWN_LABELS: "An unknown label counts as absent",
}


def caveats(records: Sequence[Record], labels: Mapping[str, str] | None = None) -> list[str]:
    """What a reader must know before trusting these records. `labels` are the methods'."""
    labels = labels or {}
    notes = []
    if any(record.tune == "test" for record in records):
        notes.append(TUNED_ON_TEST)
    notes += parameters_note(records, labels)
    notes += _filling_notes(records, labels)
    notes += _regions_notes(records, labels)
    notes += _learned_notes(records, labels)
    if names := _reconstructed(records, labels):
        notes.append(f"Reconstructed without the original source: {', '.join(names)}.")
    return notes


def short_caveats(records: Sequence[Record], labels: Mapping[str, str]) -> list[str]:
    """Those that bear on whether the comparison is fair, in a few words."""
    notes = [NOT_ALIKE] if methods_differ(records) else []
    notes += borrowing_notes(records)
    if names := _reconstructed(records, labels):
        what = "is a reconstruction" if len(names) == 1 else "are reconstructions"
        notes.append(f"{in_words(names)} {what}.")
    if filled := [labels.get(r.method, r.method) for r in records if r.filled]:
        notes.append(f"Missing data is filled in for {listed(filled, 4)}.")
    return [*notes, *_regions_notes(records, labels)]


def optimism_notes(records: Sequence[Record]) -> list[str]:
    """What a caption says even where no notes are wanted."""
    return [_SHORT_TUNED_ON_TEST] if any(record.tune == "test" for record in records) else []


def sweep_note(records: Sequence[Record]) -> str:
    """A sweep judges its points on the images whose results it shows."""
    is_on_test = all(record.setting.get("scored_on", "test") == "test" for record in records)
    images = "test images" if is_on_test else "scored images"
    return f"The best point is picked on the {images}, so its result is optimistic."


def _reconstructed(records: Sequence[Record], labels: Mapping[str, str]) -> list[str]:
    methods = distinct(r.method for r in records if r.provenance.get("reconstructed"))
    return [labels.get(method, method) for method in methods]


def _filling_notes(records: Sequence[Record], labels: Mapping[str, str]) -> Iterator[str]:
    """The methods that could not leave out what the data lack, and what they got in its place."""
    for what, rule in _FILLING.items():
        names = [labels.get(r.method, r.method) for r in records if what in r.filled]
        if names:
            yield f"{rule}, for {listed(names, 8)}."


def _regions_notes(records: Sequence[Record], labels: Mapping[str, str]) -> Iterator[str]:
    """Regions are more input than the other methods get."""
    for method in distinct(record.method for record in records if _REGIONS in record.learned):
        own = [record for record in records if record.method == method and record.status == "ok"]
        is_always = all(_REGIONS in record.learned for record in own)
        where = "" if is_always else ", where they are given and not switched off"
        yield f"{labels.get(method, method)} also reads the images' regions{where}."


def _learned_notes(records: Sequence[Record], labels: Mapping[str, str]) -> Iterator[str]:
    """What a method chose by itself, if all its records differ by their seed alone."""
    by_method = grouped((record for record in records if record.learned), lambda r: r.method)
    for method, own in by_method.items():
        first = own[0]
        has_chosen = first.learned.keys() - {_REGIONS}
        if has_chosen and all(_differ_by_seed_alone(record, first) for record in own):
            names = [name for name in first.learned if name != _REGIONS]
            means = {name: fmean(record.learned[name] for record in own) for name in names}
            chosen = (f"{name.replace('_', ' ', 1)} {mean:.2f}" for name, mean in means.items())
            yield f"{labels.get(method, method)} chose, on average: {', '.join(chosen)}."


def _differ_by_seed_alone(record: Record, other: Record) -> bool:
    shared = ("dataset", "views", "labeled_per_class", "params", "setting")
    is_same_cell = all(getattr(record, name) == getattr(other, name) for name in shared)
    return is_same_cell and record.learned.keys() == other.learned.keys()
