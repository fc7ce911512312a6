"""What a caption says of the setting and the data, taken from the records."""

from collections.abc import Sequence
from dataclasses import replace

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.values import distinct, grouped
from rmsl_cli.report.words import sentence

_NOISES = {
    "flip": "{} of the training tags flipped",
    "missing": "{} of the training tags dropped",
    "add": "a false tag added for {} of the training tags",
}


def captioned(exhibit: Exhibit) -> Exhibit:
    """The exhibit with what all entries of a dataset have in common added to its caption."""
    records = (r for entry in exhibit.entries for r in entry.records if r.status == "ok")
    by_dataset = grouped(records, lambda record: record.dataset)
    sentences = [
        f"{dataset if len(by_dataset) > 1 else 'Setting'}: {', '.join(facts)}."
        for dataset, group in by_dataset.items()
        if (facts := _common_facts(group))
    ]
    return replace(exhibit, caption=" ".join([exhibit.caption, *sentences]).strip())


def dataset_notes(records: Sequence[Record]) -> list[str]:
    """What every caption must say of the data."""
    several = len({record.dataset for record in records}) > 1
    return [
        sentence(f"{dataset}: {note}" if several else note[0].upper() + note[1:])
        for dataset, note in distinct((r.dataset, r.dataset_note) for r in records)
        if note
    ]


def _common_facts(records: Sequence[Record]) -> list[str]:
    facts = [same[0] for same in zip(*map(_facts, records), strict=True) if len(set(same)) == 1]
    applied = {scaling for r in records for scaling in r.scalings.values() or [None]}
    asked = {r.setting.get("scaling") if r.views else None for r in records}
    if len(asked) == 1 and (scaling := asked.pop()):
        chosen = applied.pop() if len(applied) == 1 and scaling == "auto" else None
        facts.append(f"scaling {scaling}" + f" ({chosen})" * bool(chosen))
    return list(filter(None, facts))


def _facts(record: Record) -> list[str]:
    def counted(key: str, what: str) -> str:
        return f"{record.counts[key]} {what}" if key in record.counts else ""

    def share(key: str, phrase: str) -> str:
        return phrase.format(f"{100 * record.setting[key]:g}%") if record.setting.get(key) else ""

    split = {"kfold": "cross-validation", "folds": "the file's own folds"}
    scored_on = record.setting.get("scored_on", "test")
    scored = {"train": "training", "unlabeled": "unlabelled"}.get(scored_on, scored_on)
    return [
        "views " + "+".join(record.views) if record.views else "",
        counted("classes", "classes"),
        counted("train", "training images"),
        labelled(record),
        counted("test", "test images") if scored == "test" else f"scored on the {scored} images",
        split.get(record.setting.get("split", ""), ""),
        share("validation_fraction", "{} set aside for validation"),
        share("missing_views", "each view absent for up to {} of the images"),
        share("missing_labels", "{} of the training labels hidden"),
        "one tag kept for each labelled image" if record.setting.get("single_positive") else "",
        share("label_noise", _NOISES.get(record.setting.get("noise_kind", ""), "label noise {}")),
    ]


def labelled(record: Record) -> str:
    """How many of the training images had labels."""
    if isinstance(record.labeled_per_class, int) and not record.setting.get("labeled_fraction"):
        return f"{record.labeled_per_class} labelled per class"
    if (count := record.counts.get("labeled")) is None:
        return ""
    return "all labelled" if count == record.counts.get("train") else f"{count} labelled"
