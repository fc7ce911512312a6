"""Tagging from a tags file: the loop's suggestions against kernel ridge's, and its doubts.

Each seed tags some random photos of each collection in full, and scores the others.
"""

from collections import defaultdict

import numpy as np
from benchlib.figures import Figure
from benchlib.tagged_photos import TaggedPhotos, add_files_argument

from rmsl_cli import Loop
from rmsl_cli.methods.anchored_ridge import AnchoredRidge
from rmsl_cli.metrics import mean_average_precision
from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.tagging.doubts import find_doubts


def taught_loop(collection, vectors, labels, is_tagged):
    loop = Loop(collection.features, collection.classes, vectors)
    loop.answer_all(labels, np.broadcast_to(is_tagged[:, None], labels.shape))
    return loop


def qualities(collection, is_tagged):
    """By estimator: how often the first suggestion is right, and MAP, on the other photos."""
    truth, unit = collection.truth, Scaler("unit")(collection.features)
    for naming, vectors in (("with names", collection.vectors), ("without", None)):
        ridge = AnchoredRidge().fit(unit, truth, is_tagged, class_vectors=vectors)
        loop = taught_loop(collection, vectors, truth, is_tagged)
        for name, scores in (
            ("Loop", loop.probabilities()),
            ("ridge", ridge.decision_function(unit)),
        ):
            others, scores = truth[~is_tagged], scores[~is_tagged]
            first = others[np.arange(len(others)), scores.argmax(axis=1)].mean()
            yield f"{name}, {naming}", (100 * first, 100 * mean_average_precision(others, scores))


def planted_errors(collection, is_tagged, rng):
    """Add a wrong tag to every tenth tagged photo: how many are added, doubted, and both."""
    truth, planted = collection.truth, np.zeros_like(collection.truth)
    for row in np.flatnonzero(is_tagged)[::10]:
        odds = truth.sum(axis=0) * ~truth[row]
        planted[row, rng.choice(len(odds), p=odds / odds.sum())] = True
    loop = taught_loop(collection, None, truth | planted, is_tagged)
    doubts = find_doubts(loop.answers() > 0, loop.held_out())
    found = [planted[doubt.photo, doubt.tag] for doubt in doubts if doubt.kind == "wrong"]
    return planted.sum(), len(found), sum(found)


def add_arguments(parser):
    add_files_argument(parser)
    parser.add_argument("--tagged", type=int, nargs="+", default=[30, 200])
    parser.add_argument("--seeds", type=int, default=1)


def run(args):
    for count in args.tagged:
        measured, errors = defaultdict(list), []
        for collection in map(TaggedPhotos.read, args.files):
            for rng in map(np.random.default_rng, range(args.seeds)):
                is_tagged = rng.permutation(len(collection.truth)) < count
                for name, values in qualities(collection, is_tagged):
                    measured[name].append(values)
                errors.append(planted_errors(collection, is_tagged, rng))
        for name, values in measured.items():
            first, mean_map = np.mean(values, axis=0)
            yield Figure(f"{count} tagged, {name}", {"first right": first, "MAP": mean_map})
        planted, doubted, both = np.sum(errors, axis=0)
        counts = {"planted": planted, "doubted": doubted, "both": both}
        yield Figure(f"{count} tagged, wrong tags", counts)
