"""What cross-validation says: how good the suggestions are, and which given tags look wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.evaluation.metrics import average_precisions, top_tags
from rmsl_cli.tagging.model import Calibration, fit_scorer, score

# A low score counts against a given tag only if that tag is learnt: it has this many examples,
# and most of them score above this.
FEWEST_TO_DOUBT, LEARNT_SCORE = 4, 0.15
LIKELY_MISSING = 0.9


def held_out_scores(views: Sequence[Array], labels: Array, groups: Sequence[str]) -> Array:
    """Each photo's scores from a model fitted without it, and without the rest of its group."""
    _, group = np.unique(groups, return_inverse=True)
    fold = group % (10 if len(labels) <= 1000 else 5)
    scores = np.empty(labels.shape)
    for number in np.unique(fold):
        held = fold == number
        scorer = fit_scorer([view[~held] for view in views], labels[~held])
        scores[held] = score(scorer, [view[held] for view in views])
    return scores


@dataclass(frozen=True)
class Doubt:
    """A tag that a tagged photo has and probably should not (wrong), or the reverse (missing)."""

    photo: int
    tag: int
    kind: str
    probability: float


@dataclass(frozen=True)
class Review:
    """The tagged photos' labels beside their held-out scores."""

    labels: Array
    held_out: Array
    calibration: Calibration

    def summary(self, count: int) -> list[str]:
        """The estimated quality of `count` suggestions a photo, in sentences."""
        labels, examples = self.labels, self.labels.sum(axis=0)
        hits = np.take_along_axis(labels, top_tags(self.held_out, count), axis=1)
        low, high = _wilson_interval(int(hits[:, 0].sum()), len(labels))
        lines = [
            f"Cross-validated on your {len(labels):,} tagged photos:",
            f"The first suggestion is one of your tags for {hits[:, 0].mean():.0%} of them "
            f"(95% interval {low:.0%} to {high:.0%}; always naming the commonest tag gives "
            f"{examples.max() / len(labels):.0%}).",
        ]
        if 1 < count < labels.shape[1]:
            lines.append(f"The first {count} hold {hits.sum() / labels.sum():.0%} of your tags.")
        if rare := int((examples < FEWEST_TO_DOUBT).sum()):
            lines.append(
                f"{rare:,} of {len(examples):,} tags have fewer than {FEWEST_TO_DOUBT} examples; "
                "more examples of those will help most."
            )
        return lines

    def precision_by_tag(self) -> Array:
        """Each tag's average precision; NaN for a tag with one example, which cannot be tested."""
        precisions = average_precisions(self.labels, self.held_out)
        return np.where(self.labels.sum(axis=0) > 1, precisions, np.nan)

    def doubts(self) -> list[Doubt]:
        """The tags that look wrong, then those that look missing; the clearest cases first."""
        labels, probabilities = self.labels, self.calibration(self.held_out)
        # Scoring well under the tag's share of all photos is evidence against it.
        floor = np.maximum(labels.mean(axis=0) / 2, 0.02)
        learnt = [
            given.sum() >= FEWEST_TO_DOUBT and np.median(scores[given]) > LEARNT_SCORE
            for given, scores in zip(labels.T, self.held_out.T, strict=True)
        ]
        wrong = labels & (self.held_out < floor) & np.array(learnt)
        missing = ~labels & (probabilities > LIKELY_MISSING)
        doubts = []
        for kind, mask, direction in (("wrong", wrong, 1), ("missing", missing, -1)):
            clearest_first = np.argsort(direction * self.held_out[mask], kind="stable")
            for photo, tag in np.argwhere(mask)[clearest_first]:
                doubts.append(Doubt(photo, tag, kind, probabilities[photo, tag]))
        return doubts


def _wilson_interval(hits: int, trials: int, z: float = 1.96) -> tuple[float, float]:
    middle, spread = hits + z * z / 2, z * (hits * (1 - hits / trials) + z * z / 4) ** 0.5
    return max(0, (middle - spread) / (trials + z * z)), (middle + spread) / (trials + z * z)
