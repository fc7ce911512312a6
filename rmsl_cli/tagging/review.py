"""Which of a person's answers look wrong to a model that has not seen them."""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.arrays import Array

# A yes is doubted below this probability, but only if its tag is learnt: it has so many yeses,
# and their median probability is above this.
UNLIKELY = 0.1
FEWEST_TO_DOUBT, LEARNT = 4, 0.25
LIKELY_MISSING = 0.9
NO_ESTIMATE = "The keywords' quality is unknown until you check some in the audit of --review."


@dataclass(frozen=True)
class Doubt:
    """A tag that a photo has and probably should not (wrong), or the reverse (missing)."""

    photo: int
    tag: int
    kind: str
    probability: float


@dataclass(frozen=True)
class Review:
    """Photos x tags: the yeses, and each answer's probability without itself, or else NaN."""

    labels: Array
    held_out: Array

    def summary(self, count: int = 5) -> list[str]:
        """What the answers say of the quality: nothing, as they are no random sample."""
        return [NO_ESTIMATE]

    def doubts(self) -> list[Doubt]:
        """The tags that look wrong, then those that look missing; the clearest cases first."""
        is_learnt = [
            is_yes.sum() >= FEWEST_TO_DOUBT and np.median(chances[is_yes]) > LEARNT
            for is_yes, chances in zip(self.labels.T, self.held_out.T, strict=True)
        ]
        wrong = self.labels & (self.held_out < UNLIKELY) & np.array(is_learnt)
        missing = ~self.labels & (self.held_out > LIKELY_MISSING)
        doubts = []
        for kind, mask, direction in (("wrong", wrong, 1), ("missing", missing, -1)):
            clearest_first = np.argsort(direction * self.held_out[mask], kind="stable")
            for photo, tag in np.argwhere(mask)[clearest_first].tolist():
                doubts.append(Doubt(photo, tag, kind, float(self.held_out[photo, tag])))
        return doubts
