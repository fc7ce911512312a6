"""Teaching the regions: multiple-instance learning from what is believed of whole images.

An image has a class if one of its regions does. Each round picks every image's likeliest regions,
and regresses the images' beliefs on them. The images that lack a class so contribute the regions
that come nearest to it.
"""

import numpy as np
from scipy.special import softmax

from rmsl_cli.methods.auto.held_out import folds
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.linalg import cholesky, cholesky_solve
from rmsl_cli.numerics.region_scores import RegionScores, region_products, unit_regions
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, spread_rows

# The regions of this many images are held at once, of which this many may be labelled.
IMAGES = 3000
LABELED_IMAGES = 2000
COVARIANCE_REGIONS = 12_000
# The ridge penalty, as a share of the regions' total variance.
PENALTY = 0.001
ROUNDS = 2
# The inverse temperature at which regions are picked, by their standardised products.
PICKING = 2.0
FOLDS = 3
# The taught regions count as much as the whole image. Beside names that have matched the regions
# already, they count less: half as much for a class with this many positives.
HALF_POSITIVES = 30


def taught_regions(
    views: list[View], Y: Array, chances: Array, names_have_matched: bool
) -> tuple[list[RegionScores], Array]:
    """What each view's regions add to the scores, and its held-out sum for the training images.

    `chances` has the whole images' scores, as estimates of their labels of 1 and 0.
    """
    # Squaring keeps the many images of a low chance from outweighing the likely ones.
    beliefs = np.where(Y != 0, Y > 0, np.clip(chances, 0, 1) ** 2)
    places = [place for place, view in enumerate(views) if view.regions is not None]
    weights = chances.std(axis=0) / len(places)
    if names_have_matched:
        positives = (Y > 0).sum(axis=0)
        weights *= positives / (positives + HALF_POSITIVES)
    taught, added = [], np.zeros(chances.shape)
    for place in places:
        rows = _teaching_rows(views[place], labeled_rows(Y))
        if len(rows) < FOLDS:
            continue
        scores, held_out = _teach(place, views[place].subset(rows), beliefs[rows])
        taught.append(scores.times(weights))
        added[rows] += weights * held_out
        if len(others := np.setdiff1d(np.arange(len(Y)), rows)):
            added[others] += taught[-1]([view.subset(others) for view in views])
    return taught, added


def _teaching_rows(view: View, is_labeled: Array) -> Array:
    """The images that teach a view's regions: the labelled ones, topped up with others."""
    present = view.present_rows()
    labeled, unlabeled = present[is_labeled[present]], present[~is_labeled[present]]
    labeled = labeled[spread_rows(len(labeled), max(LABELED_IMAGES, IMAGES - len(unlabeled)))]
    unlabeled = unlabeled[spread_rows(len(unlabeled), IMAGES - len(labeled))]
    return np.sort(np.append(labeled, unlabeled))


def _teach(place: int, view: View, beliefs: Array) -> tuple[RegionScores, Array]:
    """The scores of the regions, and each image's own from a fit that left the image out.

    `beliefs` has, for each image of the view, how likely each class is.
    """
    regions = unit_regions(view, slice(None))
    factor = view.memo("regions' covariance", lambda: _covariance_factor(regions))
    means = regions.mean(axis=1)

    def directions_from(is_used: Array) -> Array:
        centred = (beliefs - beliefs[is_used].mean(axis=0)) * is_used[:, None]
        # At first, all regions of an image count alike.
        directions = cholesky_solve(factor, means.T @ centred)
        for _ in range(ROUNDS):
            products = region_products(regions, directions)
            spread = np.maximum(products.std(axis=(0, 1)), 1e-12)
            weights = softmax(PICKING * products / spread, axis=1)
            weights *= centred[:, None]
            picked = np.tensordot(regions, weights, ((0, 1), (0, 1)))
            directions = cholesky_solve(factor, picked.astype(np.float64))
        # About a deviation of 1 over all regions, however many images taught them.
        return directions / np.maximum(np.linalg.norm(factor.T @ directions, axis=0), 1e-12)

    directions = directions_from(np.ones(len(regions), bool))
    held_out = np.empty(beliefs.shape)
    for fold in folds(len(regions), FOLDS):
        without = directions_from(~fold)
        best = region_products(regions[fold], without).max(axis=1)
        # A score must not show its image's fold, so all get the final directions' level.
        held_out[fold] = best + means.mean(axis=0) @ (directions - without)
    scores = RegionScores.fit(place, regions.shape[1], directions, held_out)
    return scores, scores.standardised(held_out)


def _covariance_factor(regions: Array) -> Array:
    flat = regions.reshape(-1, regions.shape[2])
    # At random, since an even stride could meet the same few places of every image.
    sample = flat[np.random.default_rng(0).permutation(len(flat))[:COVARIANCE_REGIONS]]
    sample -= sample.mean(axis=0)
    covariance = (sample.T @ sample).astype(np.float64) / len(sample)
    return cholesky(covariance, PENALTY * covariance.trace() + 1e-12)
