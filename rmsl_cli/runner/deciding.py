"""A cell's decisions and probabilities, and the extra cells that calibrate them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from rmsl_cli.errors import NotApplicable
from rmsl_cli.evaluation.decisions import Predictions
from rmsl_cli.evaluation.evaluate import first_tags
from rmsl_cli.evaluation.splits import Split
from rmsl_cli.methods.fusion import EarlyFusion, LateFusion
from rmsl_cli.numerics.calibration import (
    HeldOut,
    class_lines,
    deviation,
    leads,
    reference_rows,
    standardised_tag_lines,
)
from rmsl_cli.numerics.labels import has_one_class_each, labeled_rows
from rmsl_cli.runner.building import build_estimator
from rmsl_cli.runner.cell import Cell
from rmsl_cli.utils.arrays import Array

# The labelled images are scored in this many folds, each by a model that did not see it.
CALIBRATION_FOLDS = 3
# At most one unlabelled image in this many leaves training to serve as the reference.
REFERENCE_STRIDE = 4
# A class further than this below the best one, in standard deviations, is simply ruled out.
FURTHEST = 20.0


class _Fitted(NamedTuple):
    """A calibrating cell's scores of labelled images, their labels, and its reference scores."""

    scores: Array
    signs: Array
    reference: Array
    is_learnt: Array


class _Traits(NamedTuple):
    """What a method's scores are, and whether it can score a class from its name alone."""

    gives_probabilities: bool = False
    gives_log_odds: bool = False
    decides_at_zero: bool = False
    takes_names: bool = False


def _traits(cell: Cell) -> _Traits:
    if cell.code.is_external or cell.code.is_command:
        return _Traits(gives_probabilities=bool(dict(cell.params).get("probabilities")))
    method = build_estimator(cell)
    if isinstance(method, EarlyFusion | LateFusion):
        method = method.estimator
    return _Traits(
        gives_log_odds=method.gives_log_odds,
        decides_at_zero=method.decides_at_zero,
        takes_names=method.takes_names,
    )


def calibrating_cells(cell: Cell, split: Split, needs_probabilities: bool = False) -> list[Cell]:
    """The cells whose scores calibrate this one's, if it needs any.

    They are the folds of the labelled images. A fit to all of them comes last, if there are
    unlabelled images to show how its scores spread, or if no fold could tell anything.
    """
    labels, traits = split.train_labels, _traits(cell)
    if traits.gives_probabilities or traits.gives_log_odds or traits.decides_at_zero:
        return []
    if cell.code.is_external or not labels.any():
        return []
    if has_one_class_each(labels) and not needs_probabilities:
        return []
    unlabeled = np.flatnonzero(~labeled_rows(labels))
    n_reference = len(reference_rows(unlabeled[::REFERENCE_STRIDE]))
    whole = cell.with_protocol(scored_on="train", n_reference=n_reference)
    most_positives = int((labels > 0).sum(axis=0).max())
    if most_positives < 2 and not traits.takes_names:
        return [whole]
    # With two images a class, two folds keep the classes balanced.
    count = 2 if most_positives == 2 else CALIBRATION_FOLDS
    folds = [whole.with_protocol(fold=(fold, count), scored_on="test") for fold in range(count)]
    return [*folds, whole] if n_reference else folds


def predicted(
    cell: Cell,
    split_of: Callable[[Cell], Split],
    scores_of: Callable[[Cell], Array],
    needs_probabilities: bool,
) -> Predictions:
    """What a cell says of its scored images. Only training images have a say in the calibration."""
    split, scores = split_of(cell), scores_of(cell)
    is_single = has_one_class_each(split.train_labels)
    traits = _traits(cell)
    if traits.decides_at_zero:
        if needs_probabilities:
            raise NotApplicable("its scores are distances from its thresholds, not probabilities")
        return Predictions(scores >= 0, None, is_single)
    if is_single and not needs_probabilities:
        return Predictions(first_tags(split, scores), None, is_single)
    if traits.gives_probabilities:
        probabilities = scores
    elif cell.code.is_external:
        raise NotApplicable(
            "scores from elsewhere cannot be calibrated; if they are probabilities, "
            f"set params.{cell.method}.probabilities=true"
        )
    elif traits.gives_log_odds:
        probabilities = expit(scores)
    else:
        # A fold that holds no tagged image is not fitted.
        extra = calibrating_cells(cell, split, needs_probabilities)
        cells = [each for each in extra if split_of(each).test_labels.any()]
        if not cells:
            raise NotApplicable("its scores cannot be calibrated with no labelled image")
        held = _held_out(cells, split_of, scores_of)
        if is_single:
            probabilities = _of_classes(held, scores)
        else:
            probabilities = standardised_tag_lines(held).probabilities(scores)
    decisions = first_tags(split, scores) if is_single else probabilities > 0.5
    return Predictions(decisions, probabilities, is_single)


def decided(
    cell: Cell, split_of: Callable[[Cell], Split], scores_of: Callable[[Cell], Array]
) -> dict[str, float]:
    """A cell's measures of decisions, over all its scored images."""
    split = split_of(cell)
    said = predicted(cell, split_of, scores_of, needs_probabilities=False)
    return said.measures(split.test_labels, split.test_known)


def _held_out(
    cells: Sequence[Cell], split_of: Callable[[Cell], Split], scores_of: Callable[[Cell], Array]
) -> HeldOut:
    """The labelled images' scores, each from a fit that did not see it, where there are folds."""

    def fitted(cell: Cell) -> _Fitted:
        # The reference images are scored after the labelled ones.
        split, scores = split_of(cell), scores_of(cell)
        n = len(scores) - cell.protocol.n_reference
        is_learnt = np.logical_or((split.train_labels > 0).any(axis=0), _traits(cell).takes_names)
        return _Fitted(scores[:n], split.signed_test_labels()[:n], scores[n:], is_learnt)

    folds = [fitted(cell) for cell in cells if cell.protocol.fold]
    whole = next((fitted(cell) for cell in cells if not cell.protocol.fold), None)
    if whole and not folds:
        reference = whole.reference if len(whole.reference) else whole.scores
        return HeldOut(whole.scores, whole.signs, reference, np.zeros_like(whole.is_learnt))
    signs = np.vstack([fold.signs for fold in folds])
    is_learnt = np.all([fold.is_learnt for fold in folds], axis=0)
    if whole:
        # All of a class's scores sink when some of its few images are left out; this undoes it.
        scores = np.vstack([fold.scores - fold.reference.mean(axis=0) for fold in folds])
        return HeldOut(scores + whole.reference.mean(axis=0), signs, whole.reference, is_learnt)
    # What a fit gives to a class that it never saw says nothing of how the others score it.
    unseen = np.vstack([np.broadcast_to(~fold.is_learnt, fold.scores.shape) for fold in folds])
    scores = np.vstack([fold.scores for fold in folds])
    means = np.ma.array(scores, mask=unseen).mean(axis=0).filled(scores.mean(axis=0))
    # Scores that differ between the folds, and between no two images of one, tell nothing either.
    is_flat = np.all([np.ptp(fold.scores, axis=0) == 0 for fold in folds], axis=0)
    is_flat &= len(scores) > len(folds)
    scores = np.where(unseen | is_flat, means, scores)
    return HeldOut(scores, signs, scores, is_learnt)


def _of_classes(held: HeldOut, scores: Array) -> Array:
    """The classes share one unit, so the best score gets the highest probability."""
    unit = deviation(held.reference - held.reference.mean(axis=1, keepdims=True))

    def standardised(values: Array) -> Array:
        below_best = (values - values.max(axis=1, keepdims=True)) / unit
        kept = np.maximum(below_best, -FURTHEST)
        return kept - kept.mean(axis=1, keepdims=True)

    held = held._replace(scores=standardised(held.scores), reference=standardised(held.reference))
    return class_lines(held).probabilities(leads(standardised(scores)))
