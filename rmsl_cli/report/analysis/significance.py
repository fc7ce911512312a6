"""The one procedure behind daggers, wins and losses, claims and intervals. See docs/outputs.md.

A mean lead owes something to two draws: the seeds, and the test images, which the seeds share.
The seeds' variance comes from their spread and the images' from a jackknife. Each is weighted by
the square of its own Student quantile (Banerjee's interval). Pooling their degrees of freedom, as
Welch does, would trust three seeds that happen to agree.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from rmsl_cli.evaluation.jackknife import GROUPS
from rmsl_cli.utils.arrays import Array

SIGNIFICANCE = 0.05
# Leads that vary less than this differ by rounding alone.
NO_SPREAD = 1e-9
SMALLEST_P = 1e-16
_LOG_P_TOLERANCE = 1e-12


class TestBasis(StrEnum):
    """What a test counted."""

    BOTH = "seeds and test images"
    # The lead is the same on every seed, as when all seeds repeat one split.
    IMAGES = "test images only"
    # A time or an objective, in which the test images have no part.
    SEEDS = "seeds"
    NONE = "none"
    # A test over the seeds alone would find too many leads.
    NO_JACKKNIFE = "none: no jackknife"

    @property
    def is_partial(self) -> bool:
        """Whether one of the two sources of chance could not be counted."""
        return self in (TestBasis.IMAGES, TestBasis.NO_JACKKNIFE)


@dataclass(frozen=True)
class PairedMean:
    """A mean over paired seeds, with its standard errors from the seeds and from the images."""

    mean: float
    seeds: int
    basis: TestBasis
    seed_error: float = 0.0
    image_error: float = 0.0
    image_groups: int = GROUPS

    @property
    def is_tested(self) -> bool:
        return self.basis not in (TestBasis.NONE, TestBasis.NO_JACKKNIFE)

    @property
    def error(self) -> float | None:
        """The whole standard error, if there is one."""
        return math.hypot(self.seed_error, self.image_error) if self.is_tested else None

    def interval(self, tries: int = 1) -> tuple[float, float]:
        """The 95% interval, with Bonferroni's correction for `tries`; infinite without a test."""
        if not self.is_tested:
            return -math.inf, math.inf
        half_width = self._half_width(SIGNIFICANCE / tries)
        return self.mean - half_width, self.mean + half_width

    @property
    def p_value(self) -> float | None:
        """Two-sided: the level at which the interval just reaches 0."""

        def overshoot(log_level: float) -> float:
            return self._half_width(math.exp(log_level)) - abs(self.mean)

        if not self.is_tested:
            return None
        if abs(self.mean) < NO_SPREAD or overshoot(0) >= 0:
            return 1.0
        if overshoot(math.log(SMALLEST_P)) <= 0:
            return SMALLEST_P
        # By bisection, since importing SciPy's root finders would be a tenth of a stored run.
        low, high = math.log(SMALLEST_P), 0.0
        while high - low > _LOG_P_TOLERANCE:
            middle = (low + high) / 2
            low, high = (middle, high) if overshoot(middle) > 0 else (low, middle)
        return math.exp((low + high) / 2)

    @property
    def excludes_zero(self) -> bool:
        low, high = self.interval()
        return low > NO_SPREAD or high < -NO_SPREAD

    def _half_width(self, level: float) -> float:
        """Half of Banerjee's interval. `stdtrit` is the quantile of Student's t."""
        from scipy.special import stdtrit

        return math.hypot(
            self.seed_error * stdtrit(self.seeds - 1, level / 2),
            self.image_error * stdtrit(self.image_groups - 1, level / 2),
        )


def sample(value: float, left_out: Sequence[float] | None) -> Array:
    """One seed's value, then its values without each group of test images; NaN if not known."""
    return np.array([value, *(left_out or [np.nan] * GROUPS)])


def estimate(
    samples: Iterable[Array], *, of_images: bool = True, varied: bool = False
) -> PairedMean:
    """The mean of the seeds' samples, or of differences or means of samples.

    `of_images` is false for a quantity that the test images do not affect. `varied` says that the
    compared results themselves differ between seeds, so that a lead of 0 on all of them is exact.
    """
    table = np.array(list(samples))
    by_seed = table[:, 0]
    # The mean over seeds, with each group of test images left out.
    by_group = table[:, 1:].mean(axis=0)
    mean = float(by_seed.mean())
    seeds = len(by_seed)
    if seeds < 2:
        return PairedMean(mean, seeds, TestBasis.NONE)
    seed_error = float(by_seed.std(ddof=1)) / math.sqrt(seeds)
    image_error = 0.0
    groups = GROUPS
    if not of_images:
        basis = TestBasis.SEEDS
    elif np.isnan(by_group).any():
        return PairedMean(mean, seeds, TestBasis.NO_JACKKNIFE)
    else:
        basis = TestBasis.BOTH
        image_error = math.sqrt((GROUPS - 1) * by_group.var())
        # A small test set leaves some groups empty, and those are no degrees of freedom.
        groups = max(2, int(np.count_nonzero(np.abs(by_group - mean) >= NO_SPREAD)))
    if seed_error < NO_SPREAD:
        is_exact_tie = varied and abs(mean) < NO_SPREAD
        if image_error >= NO_SPREAD:
            basis = TestBasis.IMAGES
        elif not is_exact_tie:
            basis = TestBasis.NONE
    return PairedMean(mean, seeds, basis, seed_error, image_error, groups)


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values corrected for their number by Holm's step-down rule, in the given order."""
    order = np.argsort(p_values)
    # Of n p-values the smallest is multiplied by n, the next by n - 1, and so on.
    stepped = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(p_values))
    corrected[order] = np.minimum(np.maximum.accumulate(stepped), 1)
    return corrected.tolist()


def tests_notes(estimates: Iterable[PairedMean]) -> Iterator[str]:
    """Which tests stand behind an exhibit's marks or intervals."""
    estimates = list(estimates)
    bases = {each.basis for each in estimates}
    untested = [each for each in estimates if each.basis is TestBasis.NONE]
    where = "Some tests" if len(bases) > 1 else "Tests"
    if TestBasis.BOTH in bases:
        yield f"{where} are paired, and count the chance of both the seeds and the test images."
    if TestBasis.SEEDS in bases:
        yield f"{where} are paired t-tests over seeds, as test images do not affect what they test."
    if TestBasis.IMAGES in bases:
        yield (
            f"{where} are over the test images alone, as the seeds repeat one result; they hold "
            "for this training set only."
        )
    if TestBasis.NO_JACKKNIFE in bases:
        which = "Some leads are" if len(bases) > 1 else "Leads are"
        yield (
            f"{which} not tested, as the scores were not at hand to resample the test images; a "
            "run with rerun=true tests them."
        )
    if any(each.seeds == 1 for each in untested):
        yield "A lead on one seed cannot be tested."
    if any(each.seeds > 1 for each in untested):
        yield "No paired test where the lead does not vary with the seed."
