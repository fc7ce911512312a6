"""What training does not get to see: views that images lack, and labels that are hidden."""

import numpy as np

from rmsl_cli.utils.arrays import Array


def drop_views(present: Array, share: float, rng: np.random.Generator) -> Array:
    """`present`, images x views, after each view in turn has lost that share of the images.

    No image loses its last view, so a late view may lose fewer than its share.
    """
    present = present.copy()
    for column in present.T:
        order = rng.permutation(len(present))
        can_lose = column & (present.sum(axis=1) > 1)
        candidates = order[can_lose[order]]
        column[candidates[: round(share * len(present))]] = False
    return present


def hide_labels(labels: Array, share: float, rng: np.random.Generator) -> None:
    """Set to 0 that share of each class's 1s, and of its -1s. A class keeps at least one of each.

    With one seed, the labels hidden at a lower share are among those hidden at a higher one.
    """
    for column in labels.T:
        order = rng.permutation(len(column))
        for sign in (1, -1):
            rows = order[column[order] == sign]
            # Rounded up or down at random, so that rare classes too lose that share on average.
            n_hidden = int(share * len(rows) + rng.random())
            column[rows[: min(n_hidden, len(rows) - 1)]] = 0
