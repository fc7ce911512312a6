"""Where each method's parameters came from, and what its times include."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

from rmsl_cli.evaluation.measures import measure_named
from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.text.units import unit
from rmsl_cli.report.text.words import in_words, listed, span

NOT_ALIKE = "Parameters were not chosen alike."
_MOST_NAMES = 6
_JUDGES = {"validation": "the training images", "test": "the test set"}
# A saved choice, by what has changed since its search.
_SAVED = {
    "data": "not tuned on these data, but chosen on an earlier version of the dataset{}",
    "code": "not tuned for this code, but chosen for an earlier version of the method{}",
    "unknown": "tuned{}, in an earlier run that did not record its data",
}
# What may tell apart the records of one method that were treated differently.
_PARTS: dict[str, Callable[[Record], str]] = {
    "on {}": lambda record: record.dataset,
    "at {} per class": lambda record: str(record.labeled_per_class),
    "with {}": lambda record: "+".join(record.views),
}


def parameters_note(records: Sequence[Record], labels: Mapping[str, str]) -> list[str]:
    """One note, which names the methods if they were not all treated alike."""
    records = [record for record in records if record.status == "ok"]
    treatments = grouped(records, _treatment)
    if not methods_differ(records):
        return [" ".join(_alike(records, labels))] if records else []
    by_method = grouped(records, lambda record: record.method)
    # The treatment of most methods comes last, where they can go unnamed.
    ordered = sorted(treatments, key=lambda how: len({r.method for r in treatments[how]}))
    parts = []
    for how in ordered:
        same = treatments[how]
        names = [
            labels.get(method, method) + _which(own, by_method[method])
            for method, own in grouped(same, lambda record: record.method).items()
        ]
        is_the_rest = how == ordered[-1] and len(names) > _MOST_NAMES
        who = "The rest" if is_the_rest else ", ".join(names)
        parts.append(f"{who}: {how}{_effort(same, labels)}")
    return [f"{NOT_ALIKE} {'. '.join(parts)}."]


def _alike(records: Sequence[Record], labels: Mapping[str, str]) -> Iterator[str]:
    """A sentence for each treatment. Searches that differ only in their images share one."""
    for how, same in grouped(records, lambda r: _treatment(r, with_images=False)).items():
        by_images = grouped(same, lambda r: _judged_on(r) if r.tuning.get("on") else "")
        if len(by_images) == 1:
            how = _treatment(same[0])
        yield f"Parameters{_which(same, records)}: {how}{_effort(same, labels)}."
        if len(by_images) > 1:
            parts = (f"{_which(own, same)} on {images}" for images, own in by_images.items())
            yield f"Searches were judged{';'.join(parts)}."


def borrowing_notes(records: Sequence[Record]) -> Iterator[str]:
    """The counts that have no search of their own, though tune.per=count suggests one."""
    per_count = (record for record in records if record.tuning.get("per") == "count")
    for lender, same in grouped(per_count, _judged_count).items():
        if lender:
            counts = in_words(distinct(str(record.labeled_per_class) for record in same))
            yield f"At {counts} per class, parameters are those tuned at {lender}."


def short_parameters_note(records: Sequence[Record]) -> str:
    """In a few words, where the parameters came from; empty if the methods differ in that."""
    records = [record for record in records if record.status == "ok"]
    if not records or methods_differ(records):
        return ""
    origins = grouped(records, _short_treatment).items()
    return " ".join(f"Parameters{_which(same, records)}: {how}." for how, same in origins)


def methods_differ(records: Sequence[Record]) -> bool:
    """Whether any two methods got their parameters in different ways, where they meet."""
    finished = (record for record in records if record.status == "ok")
    methods = [
        _treatments_by_setting(own) for own in grouped(finished, lambda r: r.method).values()
    ]
    for ours, theirs in combinations(methods, 2):
        shared = ours.keys() & theirs.keys()
        narrowest = max(map(len, shared))
        if any(ours[key] != theirs[key] for key in shared if len(key) == narrowest):
            return True
    return False


def _treatments_by_setting(records: Sequence[Record]) -> dict[tuple[str, ...], set[str]]:
    """One method's treatments in all, on each dataset, at each count there, and with each views."""
    treatments: dict[tuple[str, ...], set[str]] = {}
    for record in records:
        setting = tuple(part(record) for part in _PARTS.values())
        how = _treatment(record)
        for length in range(len(setting) + 1):
            treatments.setdefault(setting[:length], set()).add(how)
    return treatments


def time_notes(entries: Sequence[Entry], labels: Mapping[str, str]) -> Iterator[str]:
    """What a reader must know to compare the times that some entries show."""
    timed = [entry for entry in entries if unit(entry.measure) == "seconds"]
    records = [record for entry in timed for record in entry.records if record.status == "ok"]

    def names(estimator: str) -> str:
        methods = (r.method for r in records if r.provenance.get("estimator") == estimator)
        return listed((labels.get(method, method) for method in methods), _MOST_NAMES)

    if any(entry.measure in ("tuning_seconds", "total_seconds") for entry in timed):
        yield (
            "Tuning time is what the search would take alone, with work that its candidates share "
            "counted once. A search that serves several seeds or settings counts whole for each."
        )
    if programs := names("command"):
        yield f"Timed as whole programs, with start-up, reading and scoring: {programs}."
    if given := names("external"):
        yield f"Timed elsewhere, as the scores' files report: {given}."


def _treatment(record: Record, with_images: bool = True) -> str:
    """How a record's parameters were chosen, as a phrase."""
    tuning = record.tuning
    source = tuning.get("source", "search" if record.tune in _JUDGES else "")
    if not record.views or record.method == "external":
        return "unknown, as the scores were made elsewhere"
    if source == "search":
        return _search(record, with_images)
    if source == "dataset":
        note = str(tuning.get("note") or "").rstrip(". ")
        return f"from the dataset's config ({note})" if note else "from the dataset's config"
    if record.tune == "test":
        return "as given, with no search in this run"
    if source == "no_grid":
        return "defaults or as given, with no grid to search"
    return "defaults or as given, with no search" if source else "no search in this run"


def _short_treatment(record: Record) -> str:
    source = record.tuning.get("source", "search" if record.tune in _JUDGES else "")
    if not record.views or record.method == "external":
        return "unknown"
    if source == "search":
        if record.tuning.get("changed"):
            return "from an earlier search"
        how = "tuned on the test set" if record.tune == "test" else "tuned by validation"
        if record.tuning.get("per") == "dataset":
            count = _judged_count(record)
            return f"{how}, once at {count} per class" if count else f"{how}, once"
        return f"{how}, for each count" if record.tuning.get("per") == "count" else how
    if source == "dataset":
        return "from the dataset's config"
    return "defaults or as given" if source else "no search in this run"


def _judged_on(record: Record) -> str:
    return record.tuning.get("on") or _JUDGES.get(record.tune, "unknown images")


def _judged_count(record: Record) -> str:
    """The labels per class of a search that serves other counts too; else empty."""
    found = re.search(r" at ([\w ]+) per class$", _judged_on(record))
    return found[1] if found else ""


def _search(record: Record, with_images: bool) -> str:
    tuning = record.tuning
    how = ""
    if tuning.get("per"):
        how += " per count of labels" if tuning["per"] == "count" else f" per {tuning['per']}"
    if tuning.get("measure"):
        how += f" for {measure_named(tuning['measure']).label}"
    if with_images:
        how += f" on {_judged_on(record)}"
    how += f" (tune={record.tune})"
    if tuning.get("budget"):
        how += f", budget {tuning['budget']}"
    return _SAVED.get(tuning.get("changed", ""), "tuned{}").format(how)


def _effort(records: Sequence[Record], labels: Mapping[str, str]) -> str:
    """How many candidates the searches tried; by method, if that differs among a few."""
    searched = [record for record in records if record.tuning.get("candidates")]
    if not searched:
        return ""
    counts = {
        labels.get(method, method): span(record.tuning["candidates"] for record in own)
        for method, own in grouped(searched, lambda record: record.method).items()
    }
    if len(set(counts.values())) > 1 and len(counts) <= _MOST_NAMES:
        tried = "candidates: " + ", ".join(f"{name} {count}" for name, count in counts.items())
    else:
        tried = f"{span(r.tuning['candidates'] for r in searched)} candidates"
    if any(record.tuning.get("race") for record in searched):
        tried += "; those clearly behind were dropped early"
    return f"; {tried}"


def _which(some: Sequence[Record], every: Sequence[Record]) -> str:
    """A phrase that picks out `some` among all records of a method, such as " on corel5k"."""
    if len(some) == len(every):
        return ""
    for phrase, part in _PARTS.items():
        own = distinct(map(part, some))
        matching = [record for record in every if part(record) in own]
        if len(matching) == len(some):
            return " " + phrase.format(listed(own, 5) if len(own) > 5 else in_words(own))
    return " in part"
