"""A loop's result as an estimator, which is what `rmsl-tag --save-model` saves."""

from typing import Any

from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.loop.keyworder import Keyworder, finite_log_odds
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array


class LoopModel(Annotator):
    """A loop's probabilities and keywords for any photos. It is made fitted, by `of`."""

    takes_regions = True
    gives_log_odds = True
    keyworder_: Keyworder

    @classmethod
    def of(cls, keyworder: Keyworder) -> "LoopModel":
        """The estimator, which takes views as the loop's scalers give them."""
        model = cls()
        model.keyworder_ = keyworder
        model.view_means_ = keyworder.space.frame.centres
        model.view_widths_ = [len(mean) for mean in model.view_means_]
        return model

    def _scores(self, views: list[View]) -> Array:
        return finite_log_odds(self.keyworder_.probabilities(views))

    def predict_proba(self, views: Any, present: Any = None, regions: Any = None) -> Array:
        """The probability of each tag, n x c; 1 or 0 for a pair that was answered."""
        return self.keyworder_.probabilities(self._check_new_views(views, present, regions))

    def predict(self, views: Any, present: Any = None, regions: Any = None) -> Array:
        """1 for each keyword, else 0."""
        return (self.predict_proba(views, present, regions) >= self.keyworder_.thresholds).astype(
            int
        )
