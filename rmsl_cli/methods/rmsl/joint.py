"""The default solver: reweighting, with all views moved at once.

An iteration fixes the weights, lowers their quadratic bound by preconditioned conjugate
gradients, and then minimises the objective itself over that step and the one before it.
Every part can only lower the objective. The preconditioner is the bound's Hessian with each
Laplacian cut to its diagonal, which leaves a small network per image and one ridge regression.
"""

import numpy as np

from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.methods.rmsl.classifier_space import Space
from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.methods.rmsl.objective import Problem, Solution, row_dots

MAX_CG_STEPS = 12
# Conjugate gradients stop at a step that gains less than this share of the gain so far.
CG_GAIN = 0.1
FIRST_CG_GAIN = 1e-3
SEARCH_ROUNDS = 5
# Single steps go on while each iteration gains at most this share of the one before.
QUICK = 0.2


def _add_multiple(total: Array, factor: float, part: Array) -> None:
    """total += factor * part, without a temporary of their size."""
    for block in row_blocks(len(total), total.shape[1], 2**20):
        total[block] += factor * part[block]


def _variance(Z: Array) -> float:
    """Of the views' mean score, summed over the classes."""
    return float(Z.mean(axis=0).var(axis=0).sum())


class JointSolver:
    """A point is one matrix that stacks F, Z and w; a force on it has the same layout."""

    def __init__(self, problem: Problem, space: Space) -> None:
        self.problem, self.space = problem, space
        self._shape = (problem.n_views, *problem.Y.shape)
        self._ground = np.stack([L.diagonal() + problem.U for L in problem.laplacians])
        # Once a second step of conjugate gradients has added little, the first will do alone.
        self._one_step = False

    def solve(self, max_iter: int, tol: float, start: Array | None = None) -> Solution:
        """Iterate from F = Y, W = 0 and unit weights; or from F = `start` and its weights."""
        problem, (m, n, c) = self.problem, self._shape
        point = np.zeros((2 * m * n + self.space.size, c))
        F, Z, w = self._split(point)
        if start is None:
            F[:] = problem.Y
            point += self._bound_step(point, problem.unit_weights(), FIRST_CG_GAIN)
        else:
            F[:], Z[:] = start, start.mean(axis=1, keepdims=True)
            weights = self._evaluate(point)[1]
            point += self._bound_step(point, weights, CG_GAIN)
        value, weights = self._evaluate(point)
        floor = problem.robust_terms(np.zeros_like(weights))[0]
        objective, calm, last_gain = [value], 0, np.inf
        steps: list[Array] = []
        while len(objective) < max_iter and calm < 2:
            steps.insert(0, self._bound_step(point, weights, CG_GAIN))
            steps = [self._best_combination(point, steps, weights)]
            point += steps[0]
            value, weights = self._evaluate(point)
            if not value <= objective[-1] * (1 + 1e-12):
                # Only rounding can cause a rise, so the point before it is as good as it gets.
                point -= steps[0]
                calm = 2 if value <= objective[-1] * (1 + max(tol, 1e-9)) else 0
                break
            gain, small_gain = objective[-1] - value, tol * (value - floor) + 1e-14 * value
            # With a small mu the classifiers hardly count in the objective: watch them too.
            move, small_move = _variance(self._split(steps[0])[1]), tol * _variance(Z) + 1e-28
            calm = calm + 1 if gain <= small_gain and move <= small_move else 0
            quick = gain <= QUICK * min(last_gain, small_gain) and move <= QUICK * small_move
            if quick and self._one_step:
                calm = 2
            if gain > QUICK * max(last_gain, small_gain):
                self._one_step = False
            objective.append(value)
            last_gain = gain
        return Solution(*self.space.classifiers(w, Z), list(F.copy()), objective, calm == 2)

    def _split(self, point: Array) -> tuple[Array, Array, Array]:
        rows = self._shape[0] * self._shape[1]
        F, Z = point[: 2 * rows].reshape(2, *self._shape)
        return F, Z, point[2 * rows :]

    def _evaluate(self, point: Array) -> tuple[float, Array]:
        F, Z, w = self._split(point)
        return self.problem.evaluate(F, Z, self.space.inner(w, w, Z))

    def _work(self, force: Array, move: Array) -> float:
        rows = len(move) - self.space.size
        on_w = self.space.inner(force[rows:], move[rows:], self._split(move)[1])
        return float(np.vdot(force[:rows], move[:rows])) + on_w

    def _gradient(self, point: Array, weights: Array, Y: Array | None = None) -> Array:
        """Half the bound's gradient; without Y, its Hessian times `point`."""
        problem, m = self.problem, self.problem.n_views
        F, Z, w = self._split(point)
        gradient = np.empty_like(point)
        on_F, on_Z, on_w = self._split(gradient)
        tensions = problem.gaps(F, Z)
        tensions *= weights[:, :, None]
        on_Z[:] = tensions[:m]
        np.multiply(problem.U[:, None], F if Y is None else F - Y, out=on_F)
        on_F += problem.smoothness(F)
        on_F -= on_Z
        for (t, s), tension in zip(problem.pairs, tensions[m:], strict=True):
            on_F[t] += tension
            on_F[s] -= tension
        np.multiply(w, problem.ridge, out=on_w)
        return gradient

    def _precondition(self, force: Array, coupling: Coupling) -> Array:
        on_F, on_Z, on_w = self._split(force)
        move = np.empty_like(force)
        F, Z, w = self._split(move)
        loss = coupling.loss[:, :, None]
        # F's place holds each force in turn, since on large data every temporary counts.
        np.multiply(loss, coupling.solve(on_F), out=F)
        F += on_Z
        w[:], Z[:] = self.space.solve(F, on_w)
        np.multiply(loss, Z, out=F)
        F += on_F
        F[:] = coupling.solve(F)
        return move

    def _bound_step(self, point: Array, weights: Array, enough: float) -> Array:
        """A step that lowers the quadratic bound with these weights."""
        coupling = Coupling(self.problem, self._ground, weights)
        self.space.prepare(coupling)
        residual = self._gradient(point, weights, self.problem.Y)
        step, gained = np.zeros_like(point), 0.0
        direction = self._precondition(residual, coupling)
        if self._one_step:
            return direction
        for remaining in reversed(range(MAX_CG_STEPS)):
            response = self._gradient(direction, weights)
            slope, curvature = self._work(residual, direction), self._work(response, direction)
            if not curvature > 0:
                break
            length = slope / curvature
            _add_multiple(step, -length, direction)
            gained += length * slope
            if length * slope <= enough * gained or not remaining:
                self._one_step = self.problem.convex and remaining >= MAX_CG_STEPS - 2
                break
            _add_multiple(residual, -length, response)
            fresh = self._precondition(residual, coupling)
            direction *= -self._work(response, fresh) / curvature
            direction += fresh
            del fresh, response
        return step

    def _best_combination(self, point: Array, steps: list[Array], weights: Array) -> Array:
        """The mix of `steps` with the lowest objective, by reweighting in their span.

        A few inner products per image make each round cost nothing next to a step.
        """
        problem, count = self.problem, len(steps) + 1
        parts = [self._split(each) for each in (point, *steps)]
        gaps = [problem.gaps(F, Z) for F, Z, _ in parts]
        misfits = [parts[0][0] - problem.Y, *(F for F, _, _ in parts[1:])]
        quadratic, rows = np.zeros((count, count)), np.empty((count, count, *weights.shape))
        rows[0, 0] = row_dots(gaps[0], gaps[0])
        for i, (F, Z, w) in enumerate(parts[1:], start=1):
            smoothness = problem.smoothness(F)
            for j in range(i + 1):
                rows[i, j] = rows[j, i] = row_dots(gaps[i], gaps[j])
                quadratic[i, j] = quadratic[j, i] = (
                    np.vdot(parts[j][0], smoothness)
                    + (row_dots(F, misfits[j]) @ problem.U).sum()
                    + problem.ridge * self.space.inner(parts[j][2], w, Z)
                )
        del gaps, misfits
        flat_rows = rows.reshape(count, count, -1)
        for _ in range(SEARCH_ROUNDS):
            bound = quadratic + flat_rows @ weights.ravel()
            scale = 1 / np.sqrt(np.maximum(bound.diagonal()[1:], np.finfo(float).tiny))
            system = bound[1:, 1:] * scale * scale[:, None]
            mix = -scale * np.linalg.lstsq(system, scale * bound[0, 1:], rcond=1e-10)[0]
            full = np.append(1.0, mix)
            sq_gaps = np.tensordot(np.outer(full, full), rows)
            weights = problem.robust_terms(np.maximum(sq_gaps, 0.0))[1]
        combined = np.zeros_like(point)
        for share, step in zip(mix, steps, strict=True):
            _add_multiple(combined, share, step)
        return combined
