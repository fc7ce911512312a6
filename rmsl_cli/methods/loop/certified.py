"""Thresholds with which a saved model keeps to what an audit has certified."""

import numpy as np

from rmsl_cli.methods.loop.audit import Audit
from rmsl_cli.utils.arrays import Array

# The audit's probabilities were computed in single precision, and the model's are in double.
_SINGLE_ROUNDING = 1e-4
_DOUBLE_ROUNDING = 1e-12


def certified_thresholds(probabilities: Array, audit: Audit | None, min_precision: float) -> Array:
    """For each tag, the least probability at which a keyword is as sure as the certified ones.

    `probabilities` are the model's for the audited collection, with 1 for each yes. A threshold is
    1, which keeps the yeses alone, if nothing is certified. The model may have learnt more since
    the audit, so each threshold also lies above every guess that is not certified.
    """
    pairs = audit.certified(min_precision) if audit else []
    if audit is None or not pairs:
        return np.ones(probabilities.shape[1])
    is_certified = np.zeros(probabilities.shape, bool)
    is_certified[tuple(np.transpose(pairs))] = True
    least_certified = audit.probabilities[is_certified[audit.rows, audit.tags]].min()
    best_left_out = np.where(is_certified | (probabilities == 1), 0, probabilities).max(axis=0)
    return np.clip(best_left_out + _DOUBLE_ROUNDING, least_certified - _SINGLE_ROUNDING, 1)
