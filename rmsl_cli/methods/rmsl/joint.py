"""The default solver: iteratively reweighted least squares, with all views moved at once.

The symbols are those of `objective`. "Eq. 6" is the paper's equation, whereas (1) to (3) are below
and (4) to (6) are in `dual`.

The paper's Algorithm 1 updates one view at a time, and stalls when lambda ties the views tightly.
This solver lowers the same bound over all views together. Each iteration has three parts, and none
can raise the objective.

Reweight (`_evaluate`)
----------------------
With the weights D of the present point held fixed, the objective becomes the quadratic of Eq. 6,

    sum_t [ tr F_t^T L_t F_t + tr (F_t - Y)^T U (F_t - Y)
            + tr (Z_t - F_t)^T mu D_t (Z_t - F_t) + rho |W_t|^2 ]
        + sum_{t<s} tr (F_t - F_s)^T lambda D_ts (F_t - F_s).                          (1)

Up to a constant, (1) lies above the objective and touches it at the present point. So whatever
lowers (1) lowers the objective, as in the paper's Theorem 1.

Lower the bound (`_bound_step`)
-------------------------------
A few steps of preconditioned conjugate gradients (CG) lower (1). Half of its gradient is

    on_F[t] = L_t F_t + U (F_t - Y) - mu D_t (Z_t - F_t) + sum_s lambda D_ts (F_t - F_s)
    on_Z[t] = mu D_t (Z_t - F_t)                                                       (2)
    on_w    = rho w

Z depends on W and b, but it is stored beside them. A `point`, a step and a gradient are each one
matrix that stacks F, Z and w, where w is the classifiers in the form that the `ClassifierSpace`
chooses. Z is linear in W and b, so every sum of steps keeps it right with no product with the
features.

The preconditioner (`_precondition`) is the Hessian of (1) with each L_t cut to its diagonal. Then
nothing but the classifiers joins one image to another, and block elimination solves the system.
Its right-hand side is a gradient, and its unknowns F, Z, W and b are a step, not the point itself:

1. For given Z, each image's rows of F solve N F = on_F + l Z. Here l has its mu D_t of each view,
   and N is an m x m matrix that holds the whole lambda term. `coupling` factors N.
2. Putting that F back leaves a weighted ridge regression, which the `ClassifierSpace` solves:

       minimise  <Z, S Z> / 2 + rho |W|^2 / 2 - <r, Z> - <on_w, W>  over W and b.      (3)

   S is each image's Schur complement (`Coupling.stiffness`), and r = on_Z + l N^-1 on_F.
   <P, Q> is the sum of the products of two matrices' entries, over all views.
3. The Z of that regression gives F, by the first equation.

Search a plane (`_best_combination`)
------------------------------------
The bound is more curved than the objective, so its steps are too short. The solver therefore
minimises the objective itself over the span of this step and the last move.

Stopping
--------
An iteration is calm if the objective fell by less than `tol` of itself, and the training images'
mean scores changed by a variance below `tol` of their own. Two calm iterations in a row end the
fit. In a convex problem one is enough, if a single CG step suffices and progress is dying fast.
"""

from typing import NamedTuple

import numpy as np

from rmsl_cli.methods.rmsl.classifier_space import ClassifierSpace
from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.methods.rmsl.objective import Problem, Solution, row_dots
from rmsl_cli.utils.arrays import Array, row_blocks

MAX_CG_STEPS = 12
# Conjugate gradients stop at a step that gains less than this share of the gain so far.
CG_GAIN = 0.1
# The same for the first iteration from F = Y, which has much further to go.
FIRST_CG_GAIN = 1e-3
# The rounds of reweighting in `_best_combination`.
SEARCH_ROUNDS = 5
# Progress is dying fast while each iteration gains at most this share of the one before.
QUICK = 0.2
CALM_ITERATIONS = 2


class _Blocks(NamedTuple):
    """Views into a stacked point, step or gradient. F and Z are m x n x c."""

    F: Array
    Z: Array
    w: Array


def _add_multiple(total: Array, factor: float, part: Array) -> None:
    """total += factor * part, without a temporary of their size."""
    for block in row_blocks(len(total), total.shape[1], 2**20):
        total[block] += factor * part[block]


def _variance(Z: Array) -> float:
    """The variance over images of the views' mean score (Eq. 17), summed over the classes."""
    return float(Z.mean(axis=0).var(axis=0).sum())


class JointSolver:
    """Minimises a `Problem`, with the classifiers in the form that `space` gives them."""

    def __init__(self, problem: Problem, space: ClassifierSpace) -> None:
        self.problem, self.space = problem, space
        self._shape = (problem.n_views, *problem.Y.shape)
        # The diagonal of L_t + U, as m x n.
        self._ground = np.stack([L.diagonal() + problem.U for L in problem.laplacians])
        # Set once a second CG step has added little. Iterations then take the first alone.
        self._one_step = False
        # Products with L are slow. These are L F at the point, and <M, L M> for the last move M.
        self._LF = np.zeros(0)
        self._roughness_of_move = 0.0

    def solve(self, max_iter: int, tol: float, start: Array | None = None) -> Solution:
        """Iterate from F = Y, W = 0 and unit weights; or from F = `start` and its weights."""
        point = self._first_iterate(start)
        F, Z, w = self._split(point)
        value, weights = self._evaluate(point)
        # What eps adds to the objective even where every gap is 0.
        floor, _ = self.problem.robust_terms(np.zeros_like(weights))
        objective = [value]
        last_gain = np.inf
        n_calm = 0
        converged = False
        # Holds the last move, and for a moment the new step before it.
        steps: list[Array] = []
        while len(objective) < max_iter and not converged:
            steps.insert(0, self._bound_step(point, weights, CG_GAIN))
            move = self._best_combination(point, steps, weights)
            steps = [move]
            point += move
            moved = self._split(move)
            pull_before = np.vdot(moved.F, self._LF)
            value, weights = self._evaluate(point)
            self._roughness_of_move = float(np.vdot(moved.F, self._LF) - pull_before)
            # Written with `not`, so that NaN counts as a rise.
            if not value <= objective[-1] * (1 + 1e-12):
                # Only rounding can cause a rise, so the point before it is as good as it gets.
                point -= move
                converged = value <= objective[-1] * (1 + max(tol, 1e-9))
                break

            gain = objective[-1] - value
            small_gain = tol * (value - floor) + 1e-14 * value
            # With a small mu the classifiers hardly count in the objective: watch them too.
            change = _variance(moved.Z)
            small_change = tol * _variance(Z) + 1e-28
            is_calm = gain <= small_gain and change <= small_change
            n_calm = n_calm + 1 if is_calm else 0
            is_dying = gain <= QUICK * min(last_gain, small_gain) and change <= QUICK * small_change
            converged = n_calm == CALM_ITERATIONS or (is_dying and self._one_step)
            if gain > QUICK * max(last_gain, small_gain):
                self._one_step = False
            objective.append(value)
            last_gain = gain
        coef, intercept = self.space.classifiers(w, Z)
        return Solution(coef, intercept, list(F.copy()), objective, converged)

    def _first_iterate(self, start: Array | None) -> Array:
        m, n, c = self._shape
        point = np.zeros((2 * m * n + self.space.size, c))
        F, Z, _ = self._split(point)
        if start is None:
            F[:] = self.problem.Y
            self._LF = self.problem.smoothness(F)
            point += self._bound_step(point, self.problem.unit_weights(), FIRST_CG_GAIN)
        else:
            F[:] = start
            # W is 0, and the intercepts are the means of F.
            Z[:] = start.mean(axis=1, keepdims=True)
            _, weights = self._evaluate(point)
            point += self._bound_step(point, weights, CG_GAIN)
        return point

    def _split(self, point: Array) -> _Blocks:
        m, n, _ = self._shape
        F, Z = point[: 2 * m * n].reshape(2, *self._shape)
        return _Blocks(F, Z, point[2 * m * n :])

    def _evaluate(self, point: Array) -> tuple[float, Array]:
        """The objective at this point, and the weights of the bound that touches it there."""
        F, Z, w = self._split(point)
        self._LF = self.problem.smoothness(F)
        return self.problem.evaluate(F, Z, self.space.inner(w, w, Z), self._LF)

    def _inner(self, gradient: Array, step: Array) -> float:
        """The inner product of a gradient and a step. Only the space can take w's part."""
        rows = len(step) - self.space.size
        of_w = self.space.inner(gradient[rows:], step[rows:], self._split(step).Z)
        return float(np.vdot(gradient[:rows], step[:rows])) + of_w

    def _gradient(self, point: Array, weights: Array, Y: Array | None = None) -> Array:
        """Half the bound's gradient (2), at the point that was last evaluated.

        Without Y, `point` is any direction, and this is half the Hessian times it.
        """
        problem, m = self.problem, self.problem.n_views
        F, Z, w = self._split(point)
        gradient = np.empty_like(point)
        on_F, on_Z, on_w = self._split(gradient)
        weighted_gaps = problem.gaps(F, Z)
        weighted_gaps *= weights[:, :, None]
        on_Z[:] = weighted_gaps[:m]
        np.multiply(problem.U[:, None], F if Y is None else F - Y, out=on_F)
        on_F += problem.smoothness(F) if Y is None else self._LF
        on_F -= on_Z
        for (t, s), between_views in zip(problem.pairs, weighted_gaps[m:], strict=True):
            on_F[t] += between_views
            on_F[s] -= between_views
        np.multiply(w, problem.ridge, out=on_w)
        return gradient

    def _precondition(self, gradient: Array, coupling: Coupling) -> Array:
        """The preconditioner's inverse times `gradient`."""
        on_F, on_Z, on_w = self._split(gradient)
        solved = np.empty_like(gradient)
        F, Z, w = self._split(solved)
        loss = coupling.loss[:, :, None]
        # F's memory holds each right-hand side in turn, since on large data every copy counts.
        side = F
        # r = on_Z + l N^-1 on_F
        np.multiply(loss, coupling.solve(on_F), out=side)
        side += on_Z
        w[:], Z[:] = self.space.solve(side, on_w)
        # F = N^-1 (on_F + l Z)
        np.multiply(loss, Z, out=side)
        side += on_F
        F[:] = coupling.solve(side)
        return solved

    def _bound_step(self, point: Array, weights: Array, least_gain: float) -> Array:
        """A step that lowers the bound with these weights, by conjugate gradients.

        They stop once a CG step adds less than the share `least_gain` to the fall so far.
        """
        coupling = Coupling(self.problem, self._ground, weights)
        self.space.prepare(coupling)
        # The gradient at point + step. Directions lead uphill, so steps subtract them.
        residual = self._gradient(point, weights, self.problem.Y)
        direction = self._precondition(residual, coupling)
        if self._one_step:
            # `_best_combination` finds its sign and length.
            return direction
        step = np.zeros_like(point)
        gained = 0.0
        for n_steps in range(1, MAX_CG_STEPS + 1):
            hessian_direction = self._gradient(direction, weights)
            slope = self._inner(residual, direction)
            curvature = self._inner(hessian_direction, direction)
            if not curvature > 0:
                break
            length = slope / curvature
            _add_multiple(step, -length, direction)
            gain = length * slope
            gained += gain
            if gain <= least_gain * gained or n_steps == MAX_CG_STEPS:
                self._one_step = self.problem.convex and n_steps <= 2
                break
            _add_multiple(residual, -length, hessian_direction)
            # The next direction is made conjugate to this one explicitly (flexible CG), which
            # holds even though the preconditioner may work in single precision.
            fresh = self._precondition(residual, coupling)
            direction *= -self._inner(hessian_direction, fresh) / curvature
            direction += fresh
            del fresh, hessian_direction
        return step

    def _best_combination(self, point: Array, steps: list[Array], weights: Array) -> Array:
        """The mix of `steps` with the lowest objective, by reweighting in their span.

        With x = (1, mix), the smooth terms are x^T quadratic x plus a constant, and each row's
        squared gap is x^T gap_products x. So a round is a system of one or two unknowns.
        """
        quadratic, gap_products = self._products_in_span(point, steps)
        by_row = gap_products.reshape(*quadratic.shape, -1)
        for _round in range(SEARCH_ROUNDS):
            bound = quadratic + by_row @ weights.ravel()
            # At a unit diagonal, least squares can tell nearly parallel steps from short ones.
            scale = 1 / np.sqrt(np.maximum(bound.diagonal()[1:], np.finfo(float).tiny))
            system = bound[1:, 1:] * scale * scale[:, None]
            solution, *_ = np.linalg.lstsq(system, scale * bound[0, 1:], rcond=1e-10)
            mix = -scale * solution
            x = np.append(1.0, mix)
            sq_gaps = np.tensordot(np.outer(x, x), gap_products)
            _, weights = self.problem.robust_terms(np.maximum(sq_gaps, 0.0))
        combined = np.zeros_like(point)
        for share, step in zip(mix, steps, strict=True):
            _add_multiple(combined, share, step)
        return combined

    def _products_in_span(self, point: Array, steps: list[Array]) -> tuple[Array, Array]:
        """`quadratic` and `gap_products`. Index 0 is the point, 1 the step and 2 the last move."""
        problem = self.problem
        here = self._split(point)
        moves = [self._split(step) for step in steps]
        parts = [here, *moves]
        gaps = [problem.gaps(part.F, part.Z) for part in parts]
        misfits = [here.F - problem.Y, *(move.F for move in moves)]
        quadratic = np.zeros((len(parts), len(parts)))
        sq_gaps = row_dots(gaps[0], gaps[0])
        gap_products = np.empty(quadratic.shape + sq_gaps.shape)
        gap_products[0, 0] = sq_gaps
        pulls = [self._LF, problem.smoothness(moves[0].F)]
        for i, move in enumerate(moves, start=1):
            for j in range(i + 1):
                gap_products[i, j] = gap_products[j, i] = row_dots(gaps[i], gaps[j])
                roughness = np.vdot(pulls[j], move.F) if j < 2 else self._roughness_of_move
                quadratic[i, j] = quadratic[j, i] = (
                    roughness
                    + (row_dots(move.F, misfits[j]) @ problem.U).sum()
                    + problem.ridge * self.space.inner(parts[j].w, move.w, move.Z)
                )
        return quadratic, gap_products
