"""From the regression's scores, which estimate label minus rate, to log-odds."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from rmsl_cli.methods.auto.held_out import folds
from rmsl_cli.numerics.calibration import (
    HeldOut,
    Lines,
    class_lines,
    confident_line,
    leads,
    tag_lines,
)
from rmsl_cli.numerics.linalg import cholesky, triangular_solve
from rmsl_cli.utils.arrays import Array, spread_rows

# An image's profile is the vector of all its scores, at unit length. The correction is a kernel
# regression on profiles, with at most this many centres.
PROFILE_CENTRES = 1000
PROFILE_SHARPNESS = 2.0
# The correction's penalty is this over the number of labelled images, and at least the floor.
PENALTY_IMAGES = 300
PENALTY_FLOOR = 0.1
# Keeps a rare tag's noise from being magnified by 1 over its variance.
VARIANCE_FLOOR = 0.05
# The iterations of L-BFGS.
STEPS = 30
# The correction is fitted again without each fold, until this many images have been held out.
CORRECTION_FOLDS = 3
CALIBRATION_IMAGES = 1000
# From this many labelled images on, one line calibrates all tags.
ONE_LINE_IMAGES = 1000
_IDENTITY = Lines(1.0, 0.0)


@dataclass(frozen=True)
class ClassLink:
    """For images of one class each: a class's lead over its rivals, on a fitted line."""

    factor: Array
    shift: Array
    slope: Array | float = 1.0
    intercept: Array | float = 0.0

    @classmethod
    def fit(cls, factor: Array, shift: Array, held_out: Array, Y: Array) -> "ClassLink":
        """The link from held-out scores alone, with no reference images."""
        is_learnt = np.ones(Y.shape[1], bool)
        return cls.calibrated(factor, shift, HeldOut(held_out, Y, held_out, is_learnt))

    @classmethod
    def calibrated(cls, factor: Array, shift: Array, held: HeldOut) -> "ClassLink":
        """The factor and the shift put the classes' scores on one scale."""
        scores = held.scores * factor + shift
        reference = held.reference * factor + shift
        lines = class_lines(held._replace(scores=scores, reference=reference))
        return cls(factor, shift, lines.slope, lines.intercept)

    def drawn_toward(self, accuracy: float, share: float, reference: Array) -> "ClassLink":
        """The link whose confidence in the `reference` scores moves this share of the way."""
        confidence = expit(self(reference).max(axis=1)).mean()
        target = np.clip(confidence + share * (accuracy - confidence), 1 / len(self.factor), 0.999)
        line = confident_line(leads(reference * self.factor + self.shift), target)
        return replace(self, slope=line.slope, intercept=line.intercept)

    def __call__(self, scores: Array) -> Array:
        return Lines(self.slope, self.intercept).log_odds(leads(scores * self.factor + self.shift))


def _profiles(scores: Array, rates: Array) -> Array:
    weighted = scores / rates**0.25
    return weighted / np.maximum(np.linalg.norm(weighted, axis=1, keepdims=True), 1e-12)


def _profile_kernel(profiles: Array, centres: Array) -> Array:
    return np.exp(PROFILE_SHARPNESS * (profiles @ centres.T - 1)) + 1


def own_log_odds(scores: Array, rates: Array) -> Array:
    """logit(rate + score) for a small score, and logarithmic for a large one."""
    return logit(rates) + np.arcsinh(scores / (rates * (1 - rates) + VARIANCE_FLOOR))


@dataclass(frozen=True)
class TagLink:
    """For images of several tags: a tag's own log-odds, corrected by what all the scores say.

    The correction is a kernel logistic regression on an image's scores at unit length. `lines`
    then calibrate the sum, and change no tag's ranking of the images.
    """

    rates: Array
    centres: Array
    coef: Array
    lines: Lines = _IDENTITY

    @classmethod
    def fit(cls, rates: Array, held_out: Array, Y: Array, dtype: type) -> "TagLink":
        """Fit to the known labels of Y."""
        profiles = _profiles(held_out, rates)
        centres = profiles[spread_rows(len(profiles), PROFILE_CENTRES)]
        factor = cholesky(_profile_kernel(centres, centres), 1e-4)
        # Nyström features, turned to their principal axes.
        X = triangular_solve(factor, _profile_kernel(profiles, centres).T).T
        energy, axes = linalg.eigh(X.T @ X, driver="evd")
        X = (X @ axes).astype(dtype)
        offset = own_log_odds(held_out, rates).astype(X.dtype)
        signs = Y.astype(X.dtype)
        penalty = max(PENALTY_IMAGES / len(Y), PENALTY_FLOOR)
        curvature = np.outer(np.maximum(energy, 0), rates * (1 - rates) * (Y != 0).mean())
        # In these units the loss is about equally curved in every direction.
        unit = (curvature + penalty) ** -0.5

        def loss(flat: Array) -> tuple[float, Array]:
            W = flat.reshape(unit.shape) * unit
            # An unknown label has a margin of 0 whatever W is.
            margins = signs * (X @ W.astype(dtype) + offset)
            value = penalty / 2 * np.vdot(W, W) - log_expit(margins).sum(dtype=float)
            gradient = penalty * W - X.T @ (signs * expit(-margins))
            return float(value), (gradient * unit).ravel()

        options = {"maxiter": STEPS, "maxcor": 5}
        found = minimize(loss, np.zeros(unit.size), jac=True, method="L-BFGS-B", options=options)
        W = axes @ (found.x.reshape(unit.shape) * unit)
        return cls(rates, centres, triangular_solve(factor, W, transposed=True))

    @classmethod
    def calibrated(cls, rates: Array, held_out: Array, held: HeldOut, dtype: type) -> "TagLink":
        """The correction is fitted to `held_out`, and the lines to `held`, of the same images."""
        Y = held.signs
        log_odds = []
        signs = []
        link = cls.fit(rates, held_out, Y, dtype)
        for fold in folds(len(Y), CORRECTION_FOLDS):
            # With a single image there is none to fit to once it is held out.
            without = link if fold.all() else cls.fit(rates, held_out[~fold], Y[~fold], dtype)
            log_odds.append(without(held.scores[fold]))
            signs.append(Y[fold])
            if sum(map(len, signs)) >= CALIBRATION_IMAGES:
                break
        crossed = HeldOut(
            np.vstack(log_odds), np.vstack(signs), link(held.reference), held.is_learnt
        )
        # The correction finds each tag's level as labels grow, until one line serves all tags.
        own_share = 0.0
        if len(Y) < ONE_LINE_IMAGES:
            own_share = PENALTY_IMAGES / (PENALTY_IMAGES + len(Y))
        return replace(link, lines=tag_lines(crossed, own_share))

    @classmethod
    def uncorrected(cls, rates: Array, held: HeldOut) -> "TagLink":
        """Each tag's own log-odds, on the lines that `held` gives."""
        link = cls(rates, *np.zeros((2, 0, len(rates))))
        as_log_odds = held._replace(scores=link(held.scores), reference=link(held.reference))
        return replace(link, lines=tag_lines(as_log_odds))

    def __call__(self, scores: Array) -> Array:
        correction = _profile_kernel(_profiles(scores, self.rates), self.centres) @ self.coef
        return self.lines.log_odds(own_log_odds(scores, self.rates) + correction)
