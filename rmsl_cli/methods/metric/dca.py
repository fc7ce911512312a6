"""Discriminative component analysis (Hoi, Liu, Lyu and Ma, CVPR 2006), reconstructed."""

import numpy as np
from scipy import linalg

from rmsl_cli.arrays import Array
from rmsl_cli.methods.metric.scatter import ScatterLearner, group_means, whitening, with_ridge


class DCA(ScatterLearner):
    """Whitens the groups' mean covariance inside the span of the differences of their means."""

    reg: float = 3.0

    def _components(self, Z: Array, groups: Array) -> Array:
        means, sizes = group_means(Z, groups), np.bincount(groups)
        residuals = (Z - means[groups]) / np.sqrt(len(sizes) * sizes[groups])[:, None]
        within = with_ridge(residuals.T @ residuals, self.reg)
        # The paper's further rotation, which makes the between-group scatter diagonal,
        # changes no distance.
        span = linalg.orth((means - means.mean(axis=0)).T, rcond=1e-8)
        return span @ whitening(span.T @ within @ span) if span.size else np.eye(Z.shape[1])
