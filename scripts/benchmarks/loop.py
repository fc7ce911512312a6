"""F1 against answers for `Loop`, on collections with true labels and SigLIP's features.

F1 is the mean over tags, for the whole collection with its answered pairs. For each collection in
turn, the settings are chosen on the others.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np
from benchlib.figures import Figure
from benchlib.settings import SEEDS
from benchlib.tagged_photos import (
    TaggedPhotos,
    add_files_argument,
    answer_up_to,
    best_questions,
    f1_by_tag,
)
from sklearn.linear_model import LogisticRegression

from rmsl_cli.methods.loop.photo_space import Settings, tail_lengths

MARKS = (0, 10, 20, 40)
# The settings to choose from, as changes to the defaults.
CANDIDATES = ({}, {"level_variance": 0.5}, {"names_variance": 0.0}, {"teaching_weight": 0.75})
# Turns the log-odds of a logistic regression into a prior mean, whose variance flattens them.
LATENT_SCALE = 1.67


def add_arguments(parser):
    add_files_argument(parser)
    parser.add_argument("--seeds", type=int, default=SEEDS)
    parser.add_argument("--settling", action="store_true", help="only check which tags settle")


def as_the_page(loop, left):
    """Six photos of the tag that has the best question."""
    ((_, tag),) = loop.ask(1)
    return loop.ask(min(left, 6), tag)


@cache
def simulate(collection, settings, seed, ask=best_questions, wrong=0.0, marks=MARKS):
    """At each mark: each tag's F1, which tags have settled, and how overconfident keywords are."""
    loop, truth = collection.loop(seed, settings=settings), collection.truth
    replies = truth ^ (np.random.default_rng(seed).random(truth.shape) < wrong)
    found = defaultdict(list)
    for _ in answer_up_to(marks, loop, replies, ask):
        unanswered = loop.keywords() & (loop.answers() == 0)
        found["f1"].append(f1_by_tag(loop.keywords(), truth))
        found["settled"].append(loop.settled())
        found["excess"].append(100 * (loop.probabilities() - truth)[unanswered].mean())
    return {name: np.array(values) for name, values in found.items()}


@cache
def prior_features(collection):
    matches = collection.loop()._points.matches
    tails = np.broadcast_to(tail_lengths(matches), matches.shape)
    return np.column_stack([matches.ravel(), tails.ravel()])


def fitted_prior(collections):
    """The prior's line, by logistic regression on all pairs of these collections."""
    features = np.vstack([prior_features(each) for each in collections])
    truth = np.hstack([each.truth.ravel() for each in collections])
    fit = LogisticRegression(solver="newton-cholesky").fit(features, truth)
    line = LATENT_SCALE * np.append(fit.coef_, fit.intercept_)
    return dict(zip(("match_weight", "tail_weight", "offset"), line.round(2).tolist(), strict=True))


def chosen_without(held_out, collections):
    """The line that is fitted to the other collections, and the candidate that is best on them."""
    others = [each for each in collections if each is not held_out]

    def merit(changes):
        return np.mean([simulate(each, Settings(**changes), 0)["f1"][1:].mean() for each in others])

    changes = max(CANDIDATES, key=merit) | fitted_prior(others)
    print(f"without {held_out.name}: {changes}")
    return replace(Settings(), **changes)


def table(title, rows):
    for name, values in (rows | {"mean": np.mean(list(rows.values()), axis=0)}).items():
        columns = (f"{mark} answers" for mark in MARKS)
        yield Figure(f"{title}, {name}", dict(zip(columns, values, strict=True)))


def held_out_tables(collections, seeds):
    settings = {each: chosen_without(each, collections) for each in collections}

    def mean_of(measure, seeds, **how):
        return {
            each.name: np.mean(
                [measure(simulate(each, settings[each], seed, **how)) for seed in range(seeds)], 0
            )
            for each in collections
        }

    def f1(run):
        return run["f1"].mean(axis=1)

    yield from table("F1, our questions", mean_of(f1, seeds))
    yield from table("F1, one answer in ten wrong", mean_of(f1, seeds, wrong=0.1))
    yield from table("F1, as the page asks (one seed)", mean_of(f1, 1, ask=as_the_page))
    yield from table(
        "keywords' probability less precision", mean_of(lambda run: run["excess"], seeds)
    )


def settling(collections, seeds):
    marks = 40, 60
    runs = [
        simulate(each, None, seed, marks=marks) for each in collections for seed in range(seeds)
    ]
    settled = np.hstack([run["settled"][0] for run in runs])
    before, after = np.hstack([run["f1"] for run in runs])
    rise = after - before
    yield Figure(f"tags settled after {marks[0]} answers (%)", 100 * settled.mean())
    rises = {"settled": rise[settled].mean(), "others": rise[~settled].mean()}
    yield Figure(f"rise in F1 by {marks[1]} answers", rises)


def run(args):
    if len(args.files) < 2 and not args.settling:
        raise SystemExit("Name at least two collections: each gets its settings from the others.")
    tables = settling if args.settling else held_out_tables
    return tables([TaggedPhotos.read(path) for path in args.files], args.seeds)
