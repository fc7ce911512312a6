"""How often the audit's intervals and --min-precision hold.

The audits are shared evenly among the collections, each after 10 true answers a tag.
"""

from collections import defaultdict

import numpy as np
from benchlib.figures import Figure
from benchlib.tagged_photos import TaggedPhotos, add_files_argument, answer_up_to

PROMISE = 0.9


def add_arguments(parser):
    add_files_argument(parser)
    parser.add_argument("--audits", type=int, default=500)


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


def run(args):
    pooled = defaultdict(list)
    for collection in map(TaggedPhotos.read, args.files):
        loop, own = collection.loop(), defaultdict(list)
        next(answer_up_to([10], loop, collection.truth))
        for number in range(args.audits // len(args.files)):
            tag = number % len(collection.classes)
            for name, value in one_audit(loop, collection.truth, tag).items():
                own[name].append(100 * value)
                pooled[name].append(100 * value)
        yield Figure(f"{collection.name} (%)", {name: np.mean(own[name]) for name in own})
    for name, values in pooled.items():
        if name.startswith("holds"):
            yield Figure(f"the interval {name} (%)", np.mean(values), at_least=94)
    missed = np.mean(pooled["promise missed"])
    yield Figure(f"a precision of {PROMISE} is missed (%)", missed, at_most=6)
