"""How often the audit's intervals and --min-precision hold, on bench_loop.py's collections.

The audits are shared evenly among the collections, each after 10 true answers a tag.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from bench_loop import Collection, ours
from benchlib import verdict

PROMISE = 0.9


def answered_loop(collection, answers_a_tag):
    loop, left = collection.loop(), answers_a_tag * len(collection.classes)
    while left:
        for row, tag in ours(loop, left):
            loop.answer(row, tag, collection.truth[row, tag])
            left -= 1
    return loop


def check(audit, truth, pairs):
    for row, tag in pairs:
        audit.answer(row, tag, truth[row, tag])


def one_audit(loop, truth, tag):
    """The outcomes of an audit of 60 keywords and of 20 of one tag, and of another for PROMISE."""
    audit, found = loop.audit(), {}
    is_right = truth[audit.rows, audit.tags]
    found["holds at each of six looks"] = True
    for _ in range(6):
        check(audit, truth, audit.ask(10))
        _, low, high = audit.precision()
        found["holds after 60"] = low <= is_right.mean() <= high
        found["holds at each of six looks"] &= found["holds after 60"]
    found["width after 60"] = high - low
    check(audit, truth, audit.ask(20, tag))
    if audit.sample_size(tag):
        _, low, high = audit.precision(tag)
        found["holds for a tag"] = low <= is_right[audit.tags == tag].mean() <= high

    audit = loop.audit()
    for _ in range(8):
        check(audit, truth, audit.ask(25, min_precision=PROMISE))
    kept = [truth[pair] for pair in audit.certified(PROMISE)]
    found["promise missed"] = bool(kept) and np.mean(kept) < PROMISE
    found["keywords kept"] = len(kept) / len(is_right)
    found["precision of all"] = is_right.mean()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--audits", type=int, default=500)
    args = parser.parse_args()
    pooled = defaultdict(list)
    for collection in map(Collection.read, args.files):
        loop, own = answered_loop(collection, 10), defaultdict(list)
        for number in range(args.audits // len(args.files)):
            tag = number % len(collection.classes)
            for name, value in one_audit(loop, collection.truth, tag).items():
                own[name].append(value)
                pooled[name].append(value)
        print(collection.name, *(f"{name} {np.mean(own[name]):.1%}" for name in own), sep="; ")
    means = {name: np.mean(values) for name, values in pooled.items()}
    met = [
        verdict(f"the interval {name}: {mean:.1%}, for 94%", mean >= 0.94)
        for name, mean in means.items()
        if name.startswith("holds")
    ]
    missed = means["promise missed"]
    met.append(verdict(f"a precision of {PROMISE} is missed: {missed:.1%}, for 6%", missed <= 0.06))
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
