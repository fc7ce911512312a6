"""What names that fit no photo get, and what judging them costs the true ones.

Each collection gets its 20 names from absent_names.toml, which are embedded by the view that made
its file. The baseline has the true names alone, and judges none.
"""

import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
from benchlib.figures import Figure
from benchlib.tagged_photos import TaggedPhotos, add_files_argument, answer_up_to, f1_by_tag

from rmsl_cli import Loop
from rmsl_cli.features.views import Options, plan_views

MARKS = (0, 10, 40)
ABSENT_NAMES = Path(__file__).with_name("absent_names.toml")


def with_absent_names(collection, word_set, siglip):
    listed = tomllib.loads(ABSENT_NAMES.read_text())[collection.name][word_set]
    names = [" ".join(name.split()) for name in listed.split(",")]
    return replace(
        collection,
        vectors=np.vstack([collection.vectors, siglip.embed(names, Options().workspace)]),
        truth=np.pad(collection.truth, [(0, 0), (0, len(names))]),
        classes=collection.classes + names,
    )


def new_loop(collection, rows, seed, judge):
    return Loop(
        collection.features[rows],
        collection.classes,
        collection.vectors,
        seed,
        reference_vectors=None if judge else [None],
    )


def f1_at_marks(loop, truth, marks):
    """The mean F1 of the tags that have a photo. The absent names get their share of answers."""
    has_photos = truth.any(axis=0)
    return np.array(
        [
            f1_by_tag(loop.keywords()[:, has_photos], truth[:, has_photos]).mean()
            for _ in answer_up_to(marks, loop, truth)
        ]
    )


def measure(plain, extended, n_photos, seed):
    """One seed's figures, by their titles."""
    rows = np.sort(np.random.default_rng(seed).permutation(len(plain.truth))[:n_photos])
    marks = MARKS if n_photos is None else MARKS[:1]
    absent = slice(len(plain.classes), None)
    unjudged, judged = (new_loop(extended, rows, seed, judge) for judge in (False, True))
    figures = {
        "photos an absent name, unjudged (%)": 100 * unjudged.keywords()[:, absent].mean(),
        "photos an absent name, judged (%)": 100 * judged.keywords()[:, absent].mean(),
        "absent names that found nothing": judged.unfound[absent].sum(),
        "true names that found nothing": judged.unfound[extended.truth[rows].any(axis=0)].sum(),
    }
    baseline = f1_at_marks(new_loop(plain, rows, seed, False), plain.truth[rows], marks)
    alone = f1_at_marks(new_loop(plain, rows, seed, True), plain.truth[rows], marks)
    beside = f1_at_marks(judged, extended.truth[rows], marks)
    return figures | {
        "F1 of the baseline": baseline,
        "change in F1, true names alone": alone - baseline,
        "change in F1, beside the absent names": beside - baseline,
    }


def add_arguments(parser):
    add_files_argument(parser)
    parser.add_argument("--words", choices=["design", "report"], default="report")
    parser.add_argument("--view", choices=["siglip", "siglip2"], default="siglip")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--photos", type=int, help="draw this many photos, and give no answer")


def run(args):
    siglip = plan_views([args.view], Options())[args.view]
    for plain in map(TaggedPhotos.read, args.files):
        extended = with_absent_names(plain, args.words, siglip)
        runs = [measure(plain, extended, args.photos, seed) for seed in range(args.seeds)]
        for title in runs[0]:
            mean = np.mean([figures[title] for figures in runs], axis=0)
            if np.ndim(mean):
                mean = {f"{mark} answers": f1 for mark, f1 in zip(MARKS, mean, strict=False)}
            yield Figure(f"{plain.name}, {title}", mean)
