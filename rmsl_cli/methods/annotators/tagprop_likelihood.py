"""TagProp's leave-one-out likelihood, and the three steps that raise it."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse
from scipy.special import softmax

from rmsl_cli.utils.arrays import Array

# A neighbour without a tag still gives it this probability, which keeps the logarithm finite.
EPSILON = 1e-5
# With one image per tag the likelihood wants equal weights, which would rank nothing.
MIN_DISTANCE_WEIGHT = 1e-3
# A rare tag's few images may be separable, or get no vote at all: its slope is kept finite by a
# small penalty (beside pair weights whose mean is 1), and positive by a bound.
SIGMOID_PENALTY = 1e-4
MIN_SLOPE = 1.0
_NEWTON_STEPS = 30


@dataclass(frozen=True)
class Sigmoids:
    """One logistic curve per tag, from its weighted vote to its probability."""

    slope: Array
    intercept: Array

    def logits(self, votes: Array) -> Array:
        """The log-odds of each tag."""
        return votes * self.slope + self.intercept


def _logistic(margins: Array) -> tuple[Array, Array]:
    """log(1 + exp(-margin)), and the probability of the wrong side."""
    small = np.exp(-np.abs(margins))
    losses = np.log1p(small) - np.minimum(margins, 0)
    return losses, np.where(margins > 0, small, 1) / (1 + small)


class Likelihood:
    """The loss -sum c_iw ln p(y_iw), in which present and absent tags weigh the same in all.

    `truth` is images x tags, and `index` holds each image's neighbours as rows of `tags`.
    """

    def __init__(self, truth: Array, index: Array, tags: sparse.csr_array) -> None:
        self.sign = np.where(truth, 1.0, -1.0)
        present = int(truth.sum())
        self.weight = np.where(truth, 0.5 / max(present, 1), 0.5 / max(truth.size - present, 1))
        self.n, self.k = index.shape
        # Row (i, j) has a one in column (i, w) if neighbour j of image i carries tag w.
        carried = tags[index.ravel()]
        offsets = np.repeat(np.arange(self.n) * tags.shape[1], np.diff(carried.indptr[:: self.k]))
        self.ballots = sparse.csr_array(
            (carried.data, carried.indices + offsets, carried.indptr), (index.size, truth.size)
        )

    def votes(self, weights: Array) -> Array:
        """Each image's weighted vote for each tag, from images x k neighbour weights."""
        return (self.ballots.T @ weights.ravel()).reshape(self.sign.shape)

    def loss(self, weights: Array, sigmoids: Sigmoids | None = None) -> tuple[float, Array]:
        """The loss, and its gradient in the neighbour weights."""
        votes = self.votes(weights)
        if sigmoids is None:
            gain = self.sign * (1 - 2 * EPSILON)
            chance = 0.5 + gain * (votes - 0.5)
            losses = -np.log(chance)
            slopes = -gain / chance
        else:
            losses, wrong = _logistic(self.sign * sigmoids.logits(votes))
            slopes = wrong * self.sign * -sigmoids.slope
        gradient = self.ballots @ (self.weight * slopes).ravel()
        return float(np.vdot(self.weight, losses)), gradient.reshape(weights.shape)

    def rank_step(self, theta: Array) -> tuple[float, Array]:
        """The loss at rank weights theta, and the weights after one step of EM."""
        loss, gradient = self.loss(np.tile(theta, (self.n, 1)))
        # Rank r's summed share of the probabilities is theta_r (total weight - centred gradient).
        by_rank = gradient.sum(axis=0)
        shares = theta * np.maximum(self.weight.sum() - by_rank + theta @ by_rank, 0.0)
        return loss, shares / shares.sum()

    def distance_loss(
        self, theta: Array, similarity: Array, sigmoids: Sigmoids | None = None
    ) -> tuple[float, Array]:
        """The loss at weights softmax(similarity theta), and its gradient in theta."""
        weights = distance_weights(theta, similarity)
        loss, gradient = self.loss(weights, sigmoids)
        gradient -= np.einsum("ij,ij->i", weights, gradient)[:, None]
        return loss, np.tensordot(weights * gradient, similarity, axes=2)

    def fit_distance_weights(
        self, theta: Array, similarity: Array, sigmoids: Sigmoids | None, tol: float
    ) -> tuple[float, Array]:
        """The least loss over theta from this start, and its theta."""
        # Good weights are some tens; L-BFGS takes a first step of length 1.
        unit = 10.0

        def objective(scaled: Array) -> tuple[float, Array]:
            loss, gradient = self.distance_loss(scaled * unit, similarity, sigmoids)
            return loss, gradient * unit

        best = optimize.minimize(
            objective,
            theta / unit,
            jac=True,
            method="L-BFGS-B",
            bounds=[(MIN_DISTANCE_WEIGHT / unit, None)] * len(theta),
            options={"ftol": tol / 100, "gtol": tol, "maxiter": 100},
        )
        return float(best.fun), best.x * unit

    def penalty(self, sigmoids: Sigmoids) -> Array:
        """Each tag's penalty on its curve, on the scale of the loss."""
        return SIGMOID_PENALTY / self.sign.size / 2 * (sigmoids.slope**2 + sigmoids.intercept**2)

    def fit_sigmoids(self, votes: Array, start: Sigmoids | None, tol: float) -> Sigmoids:
        """Each tag's best curve, by Newton steps that are shortened until they help."""
        ridge = SIGMOID_PENALTY / self.sign.size
        present = np.sum(self.weight, axis=0, where=self.sign > 0)
        odds = (present + ridge) / (self.weight.sum(axis=0) - present + 2 * ridge)
        # Two rows: each tag's slope, and its intercept.
        if start is None:
            curve = np.array([np.full(len(odds), MIN_SLOPE), np.log(odds)])
        else:
            curve = np.array([start.slope, start.intercept])
        by_tag = [np.ascontiguousarray(part.T) for part in (votes, self.sign, self.weight)]

        def evaluate(trial: Array, tags: Array) -> tuple[Array, Array]:
            """The loss of some tags at trial curves a x + b, and the Newton step from there."""
            x, sign, weight = (part[tags] for part in by_tag)
            a, b = trial
            losses, wrong = _logistic(sign * (x * a[:, None] + b[:, None]))
            pull = weight * wrong * sign
            bend = weight * wrong * (1 - wrong)
            # g is minus the gradient, and h the 2 x 2 Hessian.
            g_a = np.vecdot(pull, x) - ridge * a
            g_b = pull.sum(axis=1) - ridge * b
            h_aa = np.vecdot(bend * x, x) + ridge
            h_ab = np.vecdot(bend, x)
            h_bb = bend.sum(axis=1) + ridge
            step_a = (h_bb * g_a - h_ab * g_b) / (h_aa * h_bb - h_ab**2)
            step_a = np.maximum(step_a, MIN_SLOPE - a)
            step_b = (g_b - h_ab * step_a) / h_bb
            loss = np.vecdot(weight, losses) + self.penalty(Sigmoids(a, b))
            return loss, np.array([step_a, step_b])

        active = np.arange(len(odds))
        loss, step = evaluate(curve, active)
        for _ in range(_NEWTON_STEPS):
            trial = curve[:, active] + step[:, active]
            trial_loss, trial_step = evaluate(trial, active)
            gain = loss[active] - trial_loss
            better, worse = active[gain >= 0], active[gain < 0]
            curve[:, better] = trial[:, gain >= 0]
            loss[better] = trial_loss[gain >= 0]
            step[:, better] = trial_step[:, gain >= 0]
            step[:, worse] /= 4
            active = active[np.abs(gain) > tol * loss[active]]
            if not len(active):
                break
        return Sigmoids(*curve)


def distance_weights(theta: Array, similarity: Array) -> Array:
    """Neighbour weights from minus their distances, which are images x k x views."""
    return softmax(similarity @ theta, axis=1)
