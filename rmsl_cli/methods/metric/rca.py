"""Relevant component analysis (Bar-Hillel, Hertz, Shental and Weinshall, JMLR 2005)."""

from rmsl_cli.arrays import Array
from rmsl_cli.methods.metric.scatter import ScatterLearner, whitening, with_ridge, within_scatter


class RCA(ScatterLearner):
    """Whitens the covariance within groups."""

    n_components: int = 100
    reg: float = 3.0

    def _components(self, Z: Array, groups: Array) -> Array:
        return whitening(with_ridge(within_scatter(Z, groups), self.reg))
