"""What a caption says of the setting and the data, taken from the records."""

from collections.abc import Sequence
from dataclasses import replace

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.text.words import capitalised, sentence

_NOISES = {
    "flip": "{} of the training tags flipped",
    "missing": "{} of the training tags dropped",
    "add": "a false tag added for {} of the training tags",
}
_SPLITS = {"kfold": "cross-validation", "folds": "the file's own folds"}
_SCORED_IMAGES = {"train": "training", "unlabeled": "unlabelled"}


def captioned(exhibit: Exhibit) -> Exhibit:
    """The exhibit with what all entries of a dataset have in common as its `setting`."""
    records = (record for record in exhibit.records if record.status == "ok")
    by_dataset = grouped(records, lambda record: record.dataset)
    sentences = []
    for dataset, group in by_dataset.items():
        facts = _common_facts(group)
        if facts:
            heading = dataset if len(by_dataset) > 1 else "Setting"
            sentences.append(f"{heading}: {', '.join(facts)}.")
    return replace(exhibit, setting=" ".join(sentences))


def dataset_notes(records: Sequence[Record]) -> list[str]:
    """What every caption must say of the data."""
    several = len({record.dataset for record in records}) > 1
    return [
        sentence(f"{dataset}: {note}" if several else capitalised(note))
        for dataset, note in distinct((record.dataset, record.dataset_note) for record in records)
        if note
    ]


def _common_facts(records: Sequence[Record]) -> list[str]:
    """The facts on which all the records agree."""
    facts = []
    for versions in zip(*map(_facts, records), strict=True):
        if len(set(versions)) == 1:
            facts.append(versions[0])
    facts.append(_common_scaling(records))
    return [fact for fact in facts if fact]


def _common_scaling(records: Sequence[Record]) -> str:
    """The scaling that all were given, with what `auto` chose if that was always the same."""
    # Scores that were made elsewhere have no views, and were not scaled.
    asked = {record.setting.get("scaling") if record.views else None for record in records}
    scaling = asked.pop() if len(asked) == 1 else None
    if not scaling:
        return ""
    if scaling == "auto" and all(record.scalings for record in records):
        applied = {name for record in records for name in record.scalings.values()}
        if len(applied) == 1:
            return f"scaling auto ({applied.pop()})"
    return f"scaling {scaling}"


def _facts(record: Record) -> list[str]:
    """Phrases for a record's setting, always in the same order; empty where one does not apply."""
    setting = record.setting

    def count(key: str, what: str) -> str:
        return f"{record.counts[key]} {what}" if key in record.counts else ""

    def share(key: str, phrase: str) -> str:
        return phrase.format(f"{100 * setting[key]:g}%") if setting.get(key) else ""

    scored_on = setting.get("scored_on", "test")
    if scored_on == "test":
        scored = count("test", "test images")
    else:
        scored = f"scored on the {_SCORED_IMAGES.get(scored_on, scored_on)} images"
    return [
        f"views {'+'.join(record.views)}" if record.views else "",
        count("classes", "classes"),
        count("train", "training images"),
        labeled(record),
        scored,
        _SPLITS.get(setting.get("split", ""), ""),
        share("validation_fraction", "{} set aside for validation"),
        share("missing_views", "each view absent for up to {} of the images"),
        share("missing_labels", "{} of the training labels hidden"),
        "one tag kept for each labelled image" if setting.get("single_positive") else "",
        share("label_noise", _NOISES.get(setting.get("noise_kind", ""), "label noise {}")),
    ]


def labeled(record: Record) -> str:
    """How many of the training images had labels."""
    if isinstance(record.labeled_per_class, int) and not record.setting.get("labeled_fraction"):
        return f"{record.labeled_per_class} labelled per class"
    count = record.counts.get("labeled")
    if count is None:
        return ""
    return "all labelled" if count == record.counts.get("train") else f"{count} labelled"
