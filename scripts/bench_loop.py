"""F1 against answers for `Loop`, on collections with true labels and SigLIP's features.

Each .npz file holds `images`, `prompted` (the class vectors), `labels` and `classes`. A collection
keeps its 40 commonest tags. F1 is the mean over tags, for the whole collection with its answered
pairs. For each collection in turn, the settings are chosen on the others.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from rmsl_cli.methods.loop.loop import Loop
from rmsl_cli.methods.loop.photo_space import Settings, tail_lengths

MARKS = (0, 10, 20, 40)
MOST_TAGS = 40
# The settings to choose from, as changes to the defaults.
CANDIDATES = ({}, {"level_variance": 0.5}, {"names_variance": 0.0}, {"teaching_weight": 0.75})
# Turns the log-odds of a logistic regression into a prior mean, whose variance flattens them.
LATENT_SCALE = 1.67


@dataclass(frozen=True, eq=False)
class Collection:
    name: str
    features: np.ndarray
    vectors: np.ndarray
    truth: np.ndarray
    classes: list

    @classmethod
    def read(cls, path):
        with np.load(path) as file:
            tags = np.argsort(-file["labels"].sum(axis=0, dtype=int), kind="stable")[:MOST_TAGS]
            truth, classes = file["labels"][:, tags] > 0, file["classes"][tags].tolist()
            return cls(path.stem, file["images"], file["prompted"][tags], truth, classes)

    def loop(self, seed=0, settings=None):
        return Loop(self.features, self.classes, self.vectors, seed, settings=settings)


def f1_by_tag(keywords, truth):
    return 200 * (keywords & truth).sum(axis=0) / (keywords.sum(axis=0) + truth.sum(axis=0))


def ours(loop, left):
    """Two and a half questions a tag at a time."""
    return loop.ask(min(left, int(2.5 * len(loop.classes))))


def as_the_page(loop, left):
    """Six photos of the tag that has the best question."""
    ((_, tag),) = loop.ask(1)
    return loop.ask(min(left, 6), tag)


def surest(loop, left):
    """Each tag's five surest photos."""
    chances = np.where(loop.answers() == 0, loop.probabilities(), -1)
    rows = np.argsort(-chances, axis=0)[:5]
    return [(row, tag) for best in rows for tag, row in enumerate(best)][:left]


@cache
def simulate(collection, settings, seed, ask=ours, wrong=0.0, marks=MARKS):
    """At each mark: each tag's F1, which tags have settled, and how overconfident keywords are."""
    loop, truth = collection.loop(seed, settings), collection.truth
    replies = truth ^ (np.random.default_rng(seed).random(truth.shape) < wrong)
    found, asked = defaultdict(list), 0
    for mark in marks:
        while (left := mark * len(loop.classes) - asked) > 0:
            for row, tag in ask(loop, left):
                loop.answer(row, tag, replies[row, tag])
                asked += 1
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


def show(title, rows):
    print(f"\n{title:34}" + "".join(f"{mark:7}" for mark in MARKS))
    for name, values in (rows | {"mean": np.mean(list(rows.values()), axis=0)}).items():
        print(f"  {name:32}" + "".join(f"{value:7.1f}" for value in values), flush=True)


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

    show("F1, our questions", mean_of(f1, seeds))
    # No random choice enters this one.
    show("F1, each tag's surest photos", mean_of(f1, 1, ask=surest))
    show("F1, one answer in ten wrong", mean_of(f1, seeds, wrong=0.1))
    show("F1, as the page asks (one seed)", mean_of(f1, 1, ask=as_the_page))
    show("Keywords' probability less precision", mean_of(lambda run: run["excess"], seeds))


def settling(collections, seeds):
    marks = 40, 60
    runs = [
        simulate(each, None, seed, marks=marks) for each in collections for seed in range(seeds)
    ]
    settled = np.hstack([run["settled"][0] for run in runs])
    before, after = np.hstack([run["f1"] for run in runs])
    print(
        f"After {marks[0]} answers a tag, {settled.mean():.0%} of tags had settled. By {marks[1]}, "
        f"their F1 rose by {(after - before)[settled].mean():.1f}, and the others' by "
        f"{(after - before)[~settled].mean():.1f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--settling", action="store_true", help="only check which tags settle")
    args = parser.parse_args()
    tables = settling if args.settling else held_out_tables
    tables([Collection.read(path) for path in args.files], args.seeds)


if __name__ == "__main__":
    main()
