"""The four steps of `rmsl_auto`: weigh the views, regress, teach, and link. See docs/auto.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit, softmax

from rmsl_cli.arrays import Array
from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.auto.diffusion import diffusion_features, graph_of
from rmsl_cli.methods.auto.evidence import weigh
from rmsl_cli.methods.auto.held_out import HeldOutScores, with_names, without_names
from rmsl_cli.methods.auto.link import ClassLink, TagLink, own_log_odds
from rmsl_cli.methods.auto.masked_ridge import ridge, weighted_ridge_held_out
from rmsl_cli.methods.auto.view_kernels import WeightedKernel
from rmsl_cli.methods.base import NEEDS_LABELS, Annotator, labeled_rows
from rmsl_cli.methods.filling import ABSENT_VIEWS, UNKNOWN_LABELS
from rmsl_cli.methods.names.prior import NamePrior
from rmsl_cli.numerics.calibration import HeldOut, reference_rows
from rmsl_cli.numerics.kernels import spread_rows
from rmsl_cli.numerics.labels import has_one_class_each
from rmsl_cli.numerics.linalg import cholesky, triangular_solve
from rmsl_cli.numerics.memory import require_memory
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import FLAG, Rule

# No step takes more images than this as its centres, so the cost is linear in the rest.
LABELED_CENTRES, CENTRES, GRAPH_CENTRES = 4000, 2000, 512
EVIDENCE_ROWS, LINK_ROWS = 1000, 10_000
# Features of more values than this are held in single precision.
MAX_DOUBLE_VALUES = 2**22

# Beyond this many labelled images, the kernel narrows.
NARROWING_IMAGES, NARROWEST = 500, 0.5
TRUSTS, PRIOR_TRUST = np.array([0.01, 0.03, 0.1, 0.3, 1.0, 3.0]), 0.3
# Held-out scores are not independent, so each positive label counts as this much evidence.
EVIDENCE_PER_POSITIVE = 0.2
SHARPNESS, SHARPENED_SHARE = 2.0, 0.5
TAUGHT_PENALTY, LABELED_WEIGHT = 0.2, 3.0
# Beyond this many images both grow, or the taught scores would drown the labels and the penalty.
TAUGHT_IMAGES = 4000
_PARTS = ("weigh", "graph", "sharpen", "link", "names")


@dataclass(eq=False, repr=False)
class AutoRMSL(Annotator):
    """Kernel regression that weighs its views and its unlabelled images by the labels.

    It has nothing to tune. The flags switch off one part each, for the ablation.
    After a fit, `view_weights_`, `noise_` and `trust_` say what it chose.
    """

    rules: ClassVar[dict[str, Rule]] = dict.fromkeys(_PARTS, FLAG)
    handles = (ABSENT_VIEWS, UNKNOWN_LABELS)
    takes_names = gives_log_odds = True

    weigh: bool = True
    graph: bool = True
    sharpen: bool = True
    link: bool = True
    names: bool = True

    def predict_proba(self, views: Any, present: Any = None) -> Array:
        """Each class's own calibrated probability.

        Parameters
        ----------
        views : array of shape (n_images, n_columns), or a list of them
            The views, in the order of fitting.
        present : boolean array of shape (n_images, n_views), optional
            False where an image lacks a view.

        Returns
        -------
        array of shape (n_images, n_classes)
            Rows need not sum to 1. Where every image has one class, they do so on average.
        """
        return expit(self.decision_function(views, present))

    def learned(self, view_names: Sequence[str]) -> dict[str, float]:
        if not self.has_labels_:
            return {}
        weights = zip(view_names, self.view_weights_.tolist(), strict=True)
        named = {f"weight_{name}": weight for name, weight in weights}
        slope = {"names": float(self.names_.slopes.mean())} if self.names_ else {}
        return named | {"noise": self.noise_, "trust": self.trust_} | slope

    def _fit(self, views: list[View], Y: Array) -> None:
        named = self.names and any(self.class_vectors_)
        names_alone = NamePrior.adapted(self.class_vectors_, views) if named else None
        self.names_ = names_alone.given(views, Y) if names_alone else None
        self.has_labels_ = bool(Y.any())
        if self.has_labels_:
            self._fit_labels(views, Y, names_alone)
        elif not named:
            raise NotApplicable(NEEDS_LABELS)

    def _fit_labels(self, views: list[View], Y: Array, names_alone: NamePrior | None) -> None:
        is_labelled = labeled_rows(Y)
        labelled, unlabelled = np.flatnonzero(is_labelled), np.flatnonzero(~is_labelled)
        first = labelled[spread_rows(len(labelled), LABELED_CENTRES)]
        teaches = len(unlabelled) > 0 and (self.graph or self.sharpen)
        room = max(0, CENTRES - len(first)) * teaches
        centres = np.append(first, unlabelled[spread_rows(len(unlabelled), room)])
        _require_room(views, Y, len(labelled), len(centres))
        dtype = np.float64 if len(Y) * len(centres) <= MAX_DOUBLE_VALUES else np.float32

        Y = Y[labelled]
        known, is_single = Y != 0, has_one_class_each(Y)
        self.rates_ = ((Y > 0).sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)
        lift = self._lift(views)
        targets = np.where(known, (Y > 0) - self.rates_ - lift[labelled], 0.0)
        width = float(np.clip((NARROWING_IMAGES / len(Y)) ** (1 / 3), NARROWEST, 1))
        sample = spread_rows(len(Y), EVIDENCE_ROWS)
        self.view_weights_, self.noise_ = weigh(
            views, labelled[sample], targets[sample] / self._spread(), width, not self.weigh
        )
        self.kernel_ = WeightedKernel.fit(views, centres, self.view_weights_, width, dtype)
        X, factor = self._features(views, centres, dtype)

        # The factor is triangular, so the first columns belong to the labelled centres alone.
        features, self.trust_ = X[:, : len(first)], 0.0
        if teaches and self.graph:
            features = self._with_graph(views, features, labelled, targets, known)
        reference = reference_rows(unlabelled)
        typical = reference if len(reference) else labelled
        mean = features[typical].mean(axis=0)
        regress = partial(ridge, features[labelled], known=known, noise=self.noise_, typical=mean)
        fit = regress(targets)
        if names_alone:
            held = with_names(names_alone, views, labelled, typical, Y, self.rates_, regress)
        else:
            held = without_names(fit)

        coef, self.intercept_, scores = fit.coef, fit.intercept, held.scores
        regressed = unseen = features[reference] @ fit.coef + fit.intercept
        if teaches:
            taught = features @ fit.coef.astype(dtype) + fit.intercept
            if is_single and self.sharpen:
                taught = self._sharpened(taught + lift, labelled, Y) - lift
            growth = max(1.0, len(X) / TAUGHT_IMAGES)
            weights = np.where(is_labelled, LABELED_WEIGHT * growth, 1.0)
            penalty = TAUGHT_PENALTY * growth**1.5
            coef, self.intercept_, unseen = weighted_ridge_held_out(
                X, taught, weights, penalty, reference
            )
            scores = X @ coef.astype(dtype) + self.intercept_ + lift
        self.dual_coef_ = triangular_solve(factor, coef, transposed=True).astype(np.float64)

        gain = _gain(regressed, unseen)
        unseen = unseen + lift[reference]
        self.link_ = self._fitted_link(held, gain, unseen, scores, Y, dtype) if self.link else None

    def _scores(self, views: list[View]) -> Array:
        if self.names_ and not self.has_labels_:
            return self.names_.log_odds(views)
        log_odds, lift = np.empty((len(views[0]), len(self.rates_))), self._lift(views)
        for block, K in self.kernel_.blocks(views, np.float64):
            scores = K @ self.dual_coef_ + self.intercept_ + lift[block]
            log_odds[block] = (
                self.link_(scores) if self.link_ else own_log_odds(scores, self.rates_)
            )
        return log_odds

    def _lift(self, views: list[View]) -> Array:
        """What the names add to each class's rate, for each image."""
        return self.names_(views) - self.rates_ if self.names_ else np.zeros((len(views[0]), 1))

    def _spread(self) -> Array:
        return np.sqrt(self.rates_ * (1 - self.rates_))

    def _features(self, views: list[View], centres: Array, dtype: type) -> tuple[Array, Array]:
        """Nyström features X, with X X^T close to the kernel, and the factor that made them."""
        K = self.kernel_(views, centres, dtype)
        jitter = 1e-8 if dtype is np.float64 else 1e-4
        factor: Array = cholesky(K.astype(np.float64), jitter, max_lift=1e-2).astype(dtype)
        X: Array = np.empty((len(views[0]), len(centres)), dtype)
        whole = np.array_equal(centres, np.arange(len(X)))
        for block, rows in [(slice(None), K)] if whole else self.kernel_.blocks(views, dtype):
            X[block] = triangular_solve(factor, rows.T).T
        return X, factor

    def _with_graph(
        self, views: list[View], X: Array, labelled: Array, targets: Array, known: Array
    ) -> Array:
        """X beside the graph's features, which count as far as held-out scores bear them out."""
        scales = np.array([part.scale for part in self.kernel_.parts])
        graph = graph_of(views, np.sqrt(self.view_weights_ / scales))
        centres = labelled[spread_rows(len(labelled), GRAPH_CENTRES)]
        along = diffusion_features(graph, centres).astype(X.dtype)
        truth, support = (targets / self._spread())[known], []
        for trust in TRUSTS:
            both = np.hstack([X[labelled], float(trust) ** 0.5 * along[labelled]])
            guess = (ridge(both, targets, known, self.noise_).held_out / self._spread())[known]
            cosine = guess @ truth / (np.linalg.norm(guess) * np.linalg.norm(truth) or 1.0)
            support.append(-np.log1p(-(np.clip(cosine, 0, 0.999) ** 2)) / 2)
        evidence = EVIDENCE_PER_POSITIVE * np.count_nonzero(targets > 0) * np.array(support)
        posterior = softmax(evidence - np.log(TRUSTS / PRIOR_TRUST) ** 2 / 2)
        self.trust_ = float(np.exp(posterior @ np.log(TRUSTS)))
        return np.hstack([X, self.trust_**0.5 * along])

    def _standardising(self, scores: Array) -> tuple[Array, Array]:
        """A factor and a shift that put the classes' scores on one scale, rates included."""
        relative = self._spread() / self._spread().mean()
        deviation = np.maximum(scores.std(axis=0), 1e-6)
        factor = relative / np.maximum(deviation, 0.1 * deviation.mean())
        return factor, (self.rates_ - self.rates_.mean()) / self._spread().mean()

    def _sharpened(self, scores: Array, labelled: Array, Y: Array) -> Array:
        """Scores moved part of the way to one class an image."""
        factor, shift = self._standardising(scores)
        decided = softmax(SHARPNESS * (scores * factor + shift), axis=1)
        decided[labelled] = np.where(Y == 0, decided[labelled], Y > 0)
        decided -= decided.mean(axis=0)
        decided *= scores.std(axis=0) / np.maximum(decided.std(axis=0), 1e-6)
        return scores + SHARPENED_SHARE * (decided + scores.mean(axis=0) - scores)

    def _fitted_link(
        self,
        held: HeldOutScores,
        gain: Array | float,
        reference: Array,
        scores: Array,
        Y: Array,
        dtype: type,
    ) -> ClassLink | TagLink:
        """`scores` are of the training images, and `reference` of unseen ones, if there are any."""
        rows = spread_rows(len(Y), LINK_ROWS)
        if len(reference):
            levelled = held.levelled(gain, reference.mean(axis=0))[rows]
        else:
            levelled = reference = held.levelled(gain, scores.mean(axis=0))[rows]
        # A class's only image is held out of a fit that then knows nothing of it but its name.
        is_learnt = ((Y > 0).sum(axis=0) > 1) | bool(self.names_)
        evidence = HeldOut(levelled, Y[rows], reference, is_learnt)
        if has_one_class_each(Y):
            return ClassLink.calibrated(*self._standardising(scores), evidence)
        return TagLink.calibrated(self.rates_, held.scores[rows], evidence, dtype)


def _gain(regressed: Array, taught: Array) -> Array | float:
    """How much teaching has widened each class's scores."""
    if not len(taught):
        return 1.0
    return taught.std(axis=0) / np.maximum(regressed.std(axis=0), 1e-12)


def _require_room(views: list[View], Y: Array, n_labelled: int, n_centres: int) -> None:
    (n, c), width = Y.shape, sum(view.shape[1] for view in views)
    features = (n + 3 * n_labelled) * n_centres + n_centres * (2 * width + 6 * n_centres)
    graph = (n > n_labelled) * n * (width + 10 * min(n_labelled, GRAPH_CENTRES))
    needed = 4.0 * (features + graph + 12 * n * c)
    require_memory(needed, f"rmsl_auto on {n:,} images", "lower n_train")
