"""`rmsl_auto`, in four steps: weigh the views, regress, teach, and link."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.auto.diffusion import diffusion_features, graph_of
from rmsl_cli.methods.auto.evidence import weigh
from rmsl_cli.methods.auto.held_out import HeldOutScores, with_names, without_names
from rmsl_cli.methods.auto.link import ClassLink, TagLink, own_log_odds
from rmsl_cli.methods.auto.masked_ridge import ridge, weighted_ridge_held_out
from rmsl_cli.methods.auto.region_teaching import taught_regions
from rmsl_cli.methods.auto.rehearsal import rehearsed
from rmsl_cli.methods.auto.view_kernels import WeightedKernel
from rmsl_cli.methods.base import NEEDS_LABELS, Annotator
from rmsl_cli.methods.filling import ABSENT_VIEWS, SINGLE_POSITIVES, UNKNOWN_LABELS, filled_labels
from rmsl_cli.methods.names.prior import NamePrior
from rmsl_cli.numerics.calibration import HeldOut, reference_rows
from rmsl_cli.numerics.labels import has_one_class_each, has_positives_alone, labeled_rows
from rmsl_cli.numerics.linalg import cholesky, triangular_solve
from rmsl_cli.numerics.memory import require_memory
from rmsl_cli.numerics.region_scores import RegionScores
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import FLAG, Rule
from rmsl_cli.utils.arrays import Array, spread_rows

# These limits keep the cost linear in the number of images. The kernel's centres are up to
# LABELED_CENTRES labelled images, topped up to CENTRES with unlabelled ones.
LABELED_CENTRES = 4000
CENTRES = 2000
GRAPH_CENTRES = 512
# The labelled images that weigh the views, and those that fit the link.
EVIDENCE_ROWS = 1000
LINK_ROWS = 10_000
# Features of more values than this are held in single precision.
MAX_DOUBLE_VALUES = 2**22

# Beyond this many labelled images the kernel's width falls from 1, as far as NARROWEST.
NARROWING_IMAGES = 500
NARROWEST = 0.5

# The trust is the weight of the graph's kernel. These values are tried, under a log-normal prior.
TRUSTS = np.array([0.01, 0.03, 0.1, 0.3, 1.0, 3.0])
PRIOR_TRUST = 0.3
# Held-out scores are not independent, so each positive label counts as this much evidence.
EVIDENCE_PER_POSITIVE = 0.2

# Sharpening moves the scores this share of the way to a softmax of this inverse temperature.
SHARPENED_SHARE = 0.5
SHARPNESS = 2.0
# The ridge penalty in teaching, and the weight of a labelled image beside an unlabelled one.
TAUGHT_PENALTY = 0.2
LABELED_WEIGHT = 3.0
# Beyond this many images both grow, or the taught scores would drown the labels and the penalty.
TAUGHT_IMAGES = 4000

# Above this trust, the names alone are taken to say something of every class.
TRUSTED_NAMES = 0.1
# With single positives, the labels that are taken for absent multiply the noise by this.
ASSUMED_NOISE = 6.0
# The names' matches are then added to the scores, at this share of the scores' deviation.
ASSUMED_NAMES = 0.3

_PARTS = ("weigh", "graph", "sharpen", "link", "names", "regions")


@dataclass(eq=False, repr=False)
class AutoRMSL(Annotator):
    """Kernel regression that chooses its own settings from the labels (`method=rmsl_auto`).

    This method is ours. Like RMSL it uses several views and the unlabelled images, but it lets the
    labels decide how much each counts, so there is nothing to tune. It leaves out absent views and
    unknown labels by itself, uses the classes' names where a view has them, and gives
    probabilities. Its parameters only switch off one part each, for an ablation.

    Parameters
    ----------
    weigh : bool, default=True
        Learn each view's weight. False weighs the views equally.
    graph : bool, default=True
        Add a kernel that follows the neighbour graph of all training images.
    sharpen : bool, default=True
        Where every labelled image has one class, move the training images' scores toward one class
        each before they are taught.
    link : bool, default=True
        Calibrate the scores on held-out ones. False maps them to log-odds by a fixed curve.
    names : bool, default=True
        Take the class vectors, if there are any, as a prior.
    regions : bool, default=True
        Also score each image's best region, in the views that have regions.

    Attributes
    ----------
    view_weights_ : array of shape (n_views,)
        Each view's weight. They sum to 1.
    noise_ : float
        The labels' noise variance, which is the regression's ridge penalty.
    trust_ : float
        The weight of the graph's kernel; 0 if it was not used.
    rates_ : array of shape (n_classes,)
        Each class's smoothed rate among its known labels.
    kernel_ : WeightedKernel
        The views' kernel, with its centres.
    dual_coef_ : array of shape (n_centres, n_classes)
        The weights of the kernel values to the centres.
    intercept_ : array of shape (n_classes,)
        The regression's intercepts.
    link_ : ClassLink, TagLink or None
        The map from the regression's scores to log-odds.
    names_ : NamePrior or None
        The prior from the classes' names.
    regions_ : list of RegionScores
        What was taught to the regions of each view that has any.
    name_weights_ : array of shape (n_classes,) or None
        With single positives, the weights of the names' matches, which are added to the scores.
    has_labels_ : bool
        False if no image was labelled. The names alone then give the scores, and the attributes
        from `view_weights_` to `link_` are not set.
    class_vectors_ : list of ClassVectors or None
        Each view's class vectors, or None for a view that has none.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The targets are each known label, 1 or 0, less its class's rate or what its name predicts. The
    fit has four steps.

    1. Weigh the views. Each view has one RBF kernel, centred over the images that have the view.
       Its scale is the view's mean squared distance, falling to half of that between 500 and 4,000
       labelled images. Two images' kernel is the weighted sum over the views that they share,
       divided by the root of the product of their shares of the views. The weights and the noise
       maximise the Gaussian process marginal likelihood of the standardised targets. A normal prior
       on their logarithms, with a deviation of 0.4, draws the weights toward equal when labels are
       few.
    2. Regress. Kernel ridge regression fits the labelled images. An unknown label is replaced by
       its leave-one-out score, four times over. With unlabelled images the kernel gains trust (I -
       0.9 S)^-2, where S is the normalised graph of each image's 15 nearest neighbours. The trust
       is a mean of six values from 0.01 to 3, weighted by how well their leave-one-out scores fit
       the labels, and by a prior around 0.3.
    3. Teach. If there are unlabelled images, a second regression fits step 2's scores of all
       training images, with the views' kernel alone. So a new image needs no graph. Where every
       labelled image has one class, those scores first move halfway to their softmax.
    4. Link. The scores become log-odds through a fit to step 2's leave-one-out scores. With one
       class for each image, the log-odds are a line in a class's lead over its rivals. With tags, a
       kernel logistic regression on all of an image's scores corrects each tag's own log-odds, and
       so learns which tags go together. The sum is then calibrated on up to three folds.

    With one class for each image and under 20 labels a class, held-out scores say little of the
    accuracy. So the fit is rehearsed: its own classes for the training images stand in for the
    truth, and a quick learner gets as many of them as there are labels. The mean top probability
    moves toward that learner's accuracy, and with one label a class it equals it.

    If tagged images are known by their positives alone, as with `single_positive=true`, their other
    labels count as absent. The noise is then six times as large, the classes are not taken to
    exclude each other, and the names count for more.

    Regions are used twice. An image's match with a name includes that of its best region. And after
    step 3, multiple-instance ridge regression finds a direction for each class, from the labels and
    the scores of up to 3,000 images. The best region's product with it is added to the score.

    The names' prior is a logistic curve in each image's standardised cosine with the name. The
    labels first decide, by their likelihood under five slopes, whether the names say anything. Then
    they move each class's curve. For step 4 the prior is fitted again without each of five folds.
    Only the views' weights, the noise and the trust have seen all the labels. With no label at all,
    the probabilities assume about three classes for each image.

    The kernel's centres are up to 4,000 labelled images, topped up to 2,000 with unlabelled ones.
    Beyond that it is a Nyström approximation, so time and memory are linear in the images, apart
    from the neighbour search. Step 1 looks at up to 1,000 labelled images, the graph's kernel at
    512, and step 4 at 10,000.

    Its limits:

    - The graph's kernel is local. It does not carry a label along a long, thin cluster, as label
      spreading can.
    - The graph sees an absent view as its mean row.
    - The probabilities reflect the labelled images, so a fixed number of labels for each class
      makes rare tags look common, and single positives make all tags look rare.
    - There is no robust loss against wrong labels. `RMSL` has one, in its `p`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_digits
    >>> X, digit = load_digits(return_X_y=True)
    >>> X = X / 32  # about a total variance of 1, which the defaults assume
    >>> Y = np.where(digit[:300, None] == np.arange(10), 1, -1)
    >>> Y[50:] = 0  # of the 300 training images, 250 are unlabelled
    >>> from rmsl_cli.methods.auto.estimator import AutoRMSL
    >>> noise = np.random.default_rng(0).normal(size=(len(X), 8))  # a second view, of no use
    >>> model = AutoRMSL().fit([X[:300], noise[:300]], Y)
    >>> of_pixels, of_noise = model.view_weights_
    >>> bool(of_pixels > 2 * of_noise)
    True
    >>> probabilities = model.predict_proba([X[300:], noise[300:]])
    >>> bool(np.mean(probabilities.argmax(axis=1) == digit[300:]) > 0.7)
    True
    """

    rules: ClassVar[dict[str, Rule]] = dict.fromkeys(_PARTS, FLAG)
    handles = (ABSENT_VIEWS, UNKNOWN_LABELS, SINGLE_POSITIVES)
    takes_names = True
    takes_regions = True
    gives_log_odds = True

    weigh: bool = True
    graph: bool = True
    sharpen: bool = True
    link: bool = True
    names: bool = True
    regions: bool = True

    def predict_proba(self, views: Any, present: Any = None, regions: Any = None) -> Array:
        """Each class's own calibrated probability. `decision_function` gives its log-odds.

        Parameters
        ----------
        views : array of shape (n_images, n_columns), or a list of them
            The new images' features, with the same views in the same order as in `fit`.
        present : array of bool of shape (n_images, n_views), default=None
            False where an image lacks a view. None means that every image has every view.
        regions : list of arrays of shape (n_images, n_regions, n_columns), default=None
            The new images' regions, if the method was fitted with regions.

        Returns
        -------
        array of shape (n_images, n_classes)
            Rows need not sum to 1. Where every image has one class, they do so on average.
        """
        return expit(self.decision_function(views, present, regions))

    def learned(self, view_names: Sequence[str]) -> dict[str, float]:
        """What the fit chose by itself, for a run to report.

        Parameters
        ----------
        view_names : list of str
            The views' names, in the order of fitting.

        Returns
        -------
        dict of str to float
            `weight_<view>` for each view, `noise` and `trust`. With class vectors, `names` is the
            mean slope of their prior, which is 1.5 before any label and about 0 if they were
            dropped. `regions` is the number of regions of an image, if they were read.
        """
        read = [*getattr(self, "regions_", []), *(self.names_.regions if self.names_ else ())]
        regions = {"regions": float(read[0].count)} if read else {}
        if not self.has_labels_:
            return regions
        weights = zip(view_names, self.view_weights_.tolist(), strict=True)
        learned = {f"weight_{name}": weight for name, weight in weights}
        learned["noise"] = self.noise_
        learned["trust"] = self.trust_
        if self.names_:
            learned["names"] = self.names_.trust * float(self.names_.slopes.mean())
        return learned | regions

    def _fit(self, views: list[View], Y: Array) -> None:
        # Positives alone teach nothing, so their images' other labels are taken for absent.
        assumes_absent = has_positives_alone(Y)
        if assumes_absent:
            Y = filled_labels(Y)
        # The names' prior before any label, and `names_` after them.
        names_alone = None
        self.names_: NamePrior | None = None
        if self.names and any(self.class_vectors_):
            names_alone = NamePrior.adapted(self.class_vectors_, views)
            if self.regions:
                names_alone = names_alone.with_regions(views)
            self.names_ = names_alone.doubted(views, Y).given(views, Y)
        self.regions_: list[RegionScores] = []
        self.name_weights_: Array | None = None
        self.has_labels_ = bool(Y.any())
        if self.has_labels_:
            self._fit_labels(views, Y, names_alone, assumes_absent)
        elif names_alone is None:
            raise NotApplicable(NEEDS_LABELS)

    def _fit_labels(
        self, views: list[View], Y: Array, names_alone: NamePrior | None, assumes_absent: bool
    ) -> None:
        is_labeled = labeled_rows(Y)
        labeled, unlabeled = np.flatnonzero(is_labeled), np.flatnonzero(~is_labeled)
        teaches = len(unlabeled) > 0 and (self.graph or self.sharpen)
        centres = labeled[spread_rows(len(labeled), LABELED_CENTRES)]
        n_labeled_centres = len(centres)
        if teaches:
            n_more = max(0, CENTRES - n_labeled_centres)
            centres = np.append(centres, unlabeled[spread_rows(len(unlabeled), n_more)])
        _require_memory(views, Y, len(labeled), len(centres))
        dtype = np.float64 if len(Y) * len(centres) <= MAX_DOUBLE_VALUES else np.float32

        # The targets are what the classes' rates and names leave unexplained.
        labels = Y[labeled]
        known = labels != 0
        is_one_class_each = has_one_class_each(labels) and not assumes_absent
        self.rates_ = ((labels > 0).sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)
        lift = self._lift(views)
        targets = np.where(known, (labels > 0) - self.rates_ - lift[labeled], 0.0)

        # Step 1: weigh the views.
        width = float(np.clip((NARROWING_IMAGES / len(labels)) ** (1 / 3), NARROWEST, 1))
        sample = spread_rows(len(labels), EVIDENCE_ROWS)
        standardised = targets[sample] / self._label_deviations()
        self.view_weights_, self.noise_ = weigh(
            views, labeled[sample], standardised, width, equally=not self.weigh
        )
        if assumes_absent:
            self.noise_ *= ASSUMED_NOISE
        self.kernel_ = WeightedKernel.fit(views, centres, self.view_weights_, width, dtype)
        X, factor = self._features(views, centres, dtype)

        # Step 2: regress. The factor is triangular, so X's first columns are the Nyström features
        # of the labelled centres alone.
        features = X[:, :n_labeled_centres]
        self.trust_ = 0.0
        graph = self._graph(views) if teaches and self.graph else None
        if graph is not None:
            features = self._with_graph(graph, features, labeled, targets, known)
        reference = reference_rows(unlabeled)
        typical = reference if len(reference) else labeled
        mean = features[typical].mean(axis=0)
        regress = partial(ridge, features[labeled], known=known, noise=self.noise_, typical=mean)
        fit = regress(targets)
        if names_alone:
            held = with_names(names_alone, views, labeled, typical, labels, self.rates_, regress)
        else:
            held = without_names(fit)
        regressed = features[reference] @ fit.coef + fit.intercept

        # Step 3: teach. `unseen` has the reference images' scores as if they were new images.
        if teaches:
            taught = features @ fit.coef.astype(dtype) + fit.intercept
            if self.sharpen and is_one_class_each:
                taught = self._sharpened(taught + lift, labeled, labels) - lift
            coef, self.intercept_, unseen = _teach(X, taught, is_labeled, reference)
            scores = X @ coef.astype(dtype) + self.intercept_ + lift
        else:
            coef, self.intercept_ = fit.coef, fit.intercept
            unseen = regressed
            scores = held.scores
        self.dual_coef_ = triangular_solve(factor, coef, transposed=True).astype(np.float64)

        gain = _gain(regressed, unseen)
        unseen = unseen + lift[reference]
        added = np.zeros(Y.shape)
        if assumes_absent and self.names_ and self._trusts_names():
            # Assumed labels teach that a tag is rare beside others. Names have no such bias.
            self.name_weights_ = ASSUMED_NAMES * scores.std(axis=0)
            added += self.name_weights_ * self.names_.matches(views)
        if self.regions and any(view.regions is not None for view in views):
            believed = scores
            if not teaches:
                believed = X @ coef.astype(dtype) + self.intercept_ + lift
                believed[labeled] = held.scores
            has_matched = self._trusts_names() and bool(self.names_ and self.names_.regions)
            self.regions_, best = taught_regions(views, Y, believed + self.rates_, has_matched)
            added += best
        if added.any():
            held = held.plus(added[labeled])
            unseen = unseen + added[reference]
            scores = scores + (added if teaches else added[labeled])

        # Step 4: link.
        self.link_: ClassLink | TagLink | None = None
        if self.link:
            self.link_ = self._fitted_link(
                held, gain, unseen, scores, labels, dtype, assumes_absent
            )
        # Names give held-out scores even for a class's only image, and a rehearsal has no names.
        can_rehearse = len(reference) and not self._trusts_names()
        if isinstance(self.link_, ClassLink) and graph is not None and can_rehearse:
            self.link_ = rehearsed(self.link_, X, graph, scores, unseen, labels, self.noise_)

    def _trusts_names(self) -> bool:
        return self.names_ is not None and self.names_.trust > TRUSTED_NAMES

    def _scores(self, views: list[View]) -> Array:
        if self.names_ and not self.has_labels_:
            return self.names_.log_odds(views)
        log_odds = np.empty((len(views[0]), len(self.rates_)))
        # A model that was saved by 0.1.0 lacks both attributes.
        lift = self._lift(views) + sum(each(views) for each in getattr(self, "regions_", []))
        if self.names_ and getattr(self, "name_weights_", None) is not None:
            lift = lift + self.name_weights_ * self.names_.matches(views)
        for block, K in self.kernel_.blocks(views, np.float64):
            scores = K @ self.dual_coef_ + self.intercept_ + lift[block]
            if self.link_:
                log_odds[block] = self.link_(scores)
            else:
                log_odds[block] = own_log_odds(scores, self.rates_)
        return log_odds

    def _lift(self, views: list[View]) -> Array:
        """What the names add to each class's rate, for each image."""
        if self.names_ is None:
            return np.zeros((len(views[0]), 1))
        return self.names_(views) - self.rates_

    def _label_deviations(self) -> Array:
        """The standard deviation of each class's 0/1 label."""
        return np.sqrt(self.rates_ * (1 - self.rates_))

    def _features(self, views: list[View], centres: Array, dtype: type) -> tuple[Array, Array]:
        """Nyström features X, with X X^T close to the kernel, and the factor that made them."""
        K = self.kernel_(views, centres, dtype)
        jitter = 1e-8 if dtype is np.float64 else 1e-4
        factor: Array = cholesky(K.astype(np.float64), jitter, max_lift=1e-2).astype(dtype)
        X: Array = np.empty((len(views[0]), len(centres)), dtype)
        if np.array_equal(centres, np.arange(len(X))):
            # Every image is a centre, so K is the whole kernel already.
            X[:] = triangular_solve(factor, K.T).T
        else:
            for block, rows in self.kernel_.blocks(views, dtype):
                X[block] = triangular_solve(factor, rows.T).T
        return X, factor

    def _graph(self, views: list[View]) -> sparse.csr_array:
        scales = np.array([part.scale for part in self.kernel_.parts])
        return graph_of(views, np.sqrt(self.view_weights_ / scales))

    def _with_graph(
        self, graph: sparse.csr_array, X: Array, labeled: Array, targets: Array, known: Array
    ) -> Array:
        """X beside the graph's features, which count as far as held-out scores bear them out."""
        centres = labeled[spread_rows(len(labeled), GRAPH_CENTRES)]
        along = diffusion_features(graph, centres).astype(X.dtype)
        truth = (targets / self._label_deviations())[known]
        support = []
        for trust in TRUSTS:
            both = np.hstack([X[labeled], float(trust) ** 0.5 * along[labeled]])
            held_out = ridge(both, targets, known, self.noise_).held_out
            guess = (held_out / self._label_deviations())[known]
            cosine = guess @ truth / (np.linalg.norm(guess) * np.linalg.norm(truth) or 1.0)
            # What one label gains in log-likelihood from a normal regression on the guess.
            support.append(-np.log1p(-(np.clip(cosine, 0, 0.999) ** 2)) / 2)
        evidence = EVIDENCE_PER_POSITIVE * np.count_nonzero(targets > 0) * np.array(support)
        posterior = softmax(evidence - np.log(TRUSTS / PRIOR_TRUST) ** 2 / 2)
        self.trust_ = float(np.exp(posterior @ np.log(TRUSTS)))
        return np.hstack([X, self.trust_**0.5 * along])

    def _standardising(self, scores: Array) -> tuple[Array, Array]:
        """A factor and a shift that put the classes' scores on one scale, rates included."""
        relative = self._label_deviations() / self._label_deviations().mean()
        deviation = np.maximum(scores.std(axis=0), 1e-6)
        factor = relative / np.maximum(deviation, 0.1 * deviation.mean())
        return factor, (self.rates_ - self.rates_.mean()) / self._label_deviations().mean()

    def _sharpened(self, scores: Array, labeled: Array, Y: Array) -> Array:
        """Scores moved part of the way to one class an image."""
        factor, shift = self._standardising(scores)
        decided = softmax(SHARPNESS * (scores * factor + shift), axis=1)
        decided[labeled] = np.where(Y == 0, decided[labeled], Y > 0)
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
        assumes_absent: bool,
    ) -> ClassLink | TagLink:
        """`scores` are of the training images, and `reference` of unseen ones, if there are any."""
        rows = spread_rows(len(Y), LINK_ROWS)
        if len(reference):
            levelled = held.levelled(gain, reference.mean(axis=0))[rows]
        else:
            levelled = held.levelled(gain, scores.mean(axis=0))[rows]
            reference = levelled
        # A class's only image is held out of a fit that then knows nothing of it but its name.
        is_learnt = ((Y > 0).sum(axis=0) > 1) | self._trusts_names()
        evidence = HeldOut(levelled, Y[rows], reference, is_learnt)
        if assumes_absent:
            # The correction would learn from such labels that no two tags go together.
            return TagLink.uncorrected(self.rates_, evidence)
        if has_one_class_each(Y):
            return ClassLink.calibrated(*self._standardising(scores), evidence)
        return TagLink.calibrated(self.rates_, held.scores[rows], evidence, dtype)


def _teach(
    X: Array, taught: Array, is_labeled: Array, reference: Array
) -> tuple[Array, Array, Array]:
    """Regress all images' scores on X: coefficients, intercept, and `reference` held out."""
    growth = max(1.0, len(X) / TAUGHT_IMAGES)
    weights = np.where(is_labeled, LABELED_WEIGHT * growth, 1.0)
    return weighted_ridge_held_out(X, taught, weights, TAUGHT_PENALTY * growth**1.5, reference)


def _gain(regressed: Array, taught: Array) -> Array | float:
    """How much teaching has widened each class's scores."""
    if not len(taught):
        return 1.0
    return taught.std(axis=0) / np.maximum(regressed.std(axis=0), 1e-12)


def _require_memory(views: list[View], Y: Array, n_labeled: int, n_centres: int) -> None:
    """Decline a fit whose peak, counted in single-precision values, would not fit in memory."""
    n, c = Y.shape
    width = sum(view.shape[1] for view in views)
    n_values = (n + 3 * n_labeled) * n_centres + n_centres * (2 * width + 6 * n_centres)
    n_values += 12 * n * c
    if n > n_labeled:
        # The neighbour search, and the graph's features.
        n_values += n * (width + 10 * min(n_labeled, GRAPH_CENTRES))
    require_memory(4.0 * n_values, f"rmsl_auto on {n:,} images", "lower n_train")
