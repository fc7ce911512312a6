"""`rmsl_cli.tagging.review` of release f73527c: what cross-validation says of a ridge tagger."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from rmsl_cli._released.tagging_model import Calibration, Context, fit_scorer, score
from rmsl_cli.arrays import Array
from rmsl_cli.evaluation.precision_recall import average_precisions, top_tags
from rmsl_cli.tagging.doubts import (
    FEWEST_TO_DOUBT,
    LIKELY_MISSING,
    Doubt,
    learnt_tags,
    ranked_doubts,
)

# A tag is well learnt if the median score of its examples is above this.
LEARNT_SCORE = 0.15


def held_out_scores(
    views: Sequence[Array],
    labels: Array,
    groups: Sequence[str],
    known: Array | None = None,
    context: Context | None = None,
) -> Array:
    """Each photo's scores from a model that was fitted without the tags of its group."""
    if known is None:
        known = np.ones(labels.shape, bool)
    n_folds = 10 if len(labels) <= 1000 else 5
    _, group_numbers = np.unique(groups, return_inverse=True)
    folds = group_numbers % n_folds
    scores = np.empty(labels.shape)
    for fold in np.unique(folds):
        held = folds == fold
        scorer = fit_scorer(views, labels, known & ~held[:, None], context)
        scores[held] = score(scorer, [view[held] for view in views])
    return scores


@dataclass(frozen=True)
class Review:
    """The tagged photos' labels beside their held-out scores, both photos x tags."""

    labels: Array
    held_out: Array
    calibration: Calibration
    known: Array | None = None

    @property
    def judged(self) -> Array:
        """Where the user said yes or no."""
        return np.ones(self.labels.shape, bool) if self.known is None else self.known

    def summary(self, count: int) -> list[str]:
        """The estimated quality of `count` suggestions a photo, in sentences."""
        if not len(self.labels):
            return [
                "No photo is tagged, so the quality cannot be estimated, and the percentages are "
                "rough. Accept and reject some tags in the contact sheet to improve both."
            ]
        lines = [f"Cross-validated on your {len(self.labels):,} tagged photos:"]
        lines += self._hit_rates(count)
        n_examples = self.labels.sum(axis=0)
        if n_rare := np.count_nonzero(n_examples < FEWEST_TO_DOUBT):
            lines.append(
                f"{n_rare:,} of {len(n_examples):,} tags have fewer than {FEWEST_TO_DOUBT} "
                "examples; more examples of those will help most."
            )
        return lines

    def _hit_rates(self, count: int) -> list[str]:
        labels = self.labels
        best = top_tags(self.held_out, count)
        hits = np.take_along_axis(labels, best, axis=1)
        is_judged = np.take_along_axis(self.judged, best, axis=1)
        first_hits = hits[is_judged[:, 0], 0]
        if not len(first_hits):
            return ["You judged no first suggestion, so the quality cannot be estimated."]

        test = binomtest(int(first_hits.sum()), len(first_hits))
        low, high = test.proportion_ci(method="wilson")
        interval = f"95% interval {low:.0%} to {high:.0%}"
        if not self.judged.all():
            return [
                f"You judged the first suggestion of {len(first_hits):,}, and accepted "
                f"{first_hits.mean():.0%} ({interval}). That holds for other photos only if you "
                "judged wrong suggestions as readily as right ones."
            ]
        commonest_share = labels.sum(axis=0).max() / len(labels)
        lines = [
            f"The first suggestion is one of your tags for {first_hits.mean():.0%} of them "
            f"({interval}; always naming the commonest tag gives {commonest_share:.0%})."
        ]
        if 1 < count < labels.shape[1] and labels.any():
            lines.append(f"The first {count} hold {hits.sum() / labels.sum():.0%} of your tags.")
        return lines

    def precision_by_tag(self) -> Array:
        """Each tag's average precision; NaN for one with a single example, or never rejected."""
        precisions = np.full(self.labels.shape[1], np.nan)
        for tag, rows in enumerate(self.judged.T):
            labels = self.labels[rows, tag, None]
            if labels.sum() > 1 and (rows.all() or not labels.all()):
                (precisions[tag],) = average_precisions(labels, self.held_out[rows, tag, None])
        return precisions

    def doubts(self) -> list[Doubt]:
        """The tags that look wrong, then those that look missing; the clearest cases first."""
        labels, scores = self.labels, self.held_out
        probabilities = self.calibration(scores)
        # Scoring well under the tag's share of all photos is evidence against it.
        threshold = np.maximum(labels.mean(axis=0) / 2, 0.02)
        wrong = labels & (scores < threshold) & learnt_tags(labels, scores, LEARNT_SCORE)
        missing = self.judged & ~labels & (probabilities > LIKELY_MISSING)
        return ranked_doubts(wrong, missing, probabilities)
