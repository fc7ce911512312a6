"""What training does not get to see: views that images lack, and labels that are hidden."""

import numpy as np

from rmsl_cli.arrays import Array


def drop_views(present: Array, share: float, rng: np.random.Generator) -> Array:
    """`present`, images x views, after each view in turn has lost that share of the images.

    No image loses its last view, so a late view may lose fewer than its share.
    """
    present = present.copy()
    for column in present.T:
        order = rng.permutation(len(present))
        can_lose = column & (present.sum(axis=1) > 1)
        column[order[can_lose[order]][: round(share * len(present))]] = False
    return present


def hide_labels(labels: Array, share: float, rng: np.random.Generator) -> None:
    """Set to 0 that share of each class's 1s, and of its -1s. A class keeps at least one of each.

    With one seed, the labels hidden at a lower share are among those hidden at a higher one.
    """
    for column in labels.T:
        order = rng.permutation(len(column))
        for sign in (1, -1):
            rows = order[column[order] == sign]
            column[rows[: min(int(share * len(rows) + rng.random()), len(rows) - 1)]] = 0


def keep_one_tag(labels: Array, rng: np.random.Generator) -> Array:
    """A copy of 0/1 labels in which each tagged image keeps one of its tags, drawn uniformly."""
    images, tags = np.nonzero(labels)
    tagged, first, n_tags = np.unique(images, return_index=True, return_counts=True)
    kept = np.zeros_like(labels)
    kept[tagged, tags[first + rng.integers(n_tags)]] = True
    return kept
