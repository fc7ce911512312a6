"""Spoiling the tags of labelled images: noise, and the protocol of a single positive."""

import numpy as np

from rmsl_cli.evaluation.protocol import Protocol, Stream, random_stream
from rmsl_cli.utils.arrays import Array


def add_label_noise(labels: Array, protocol: Protocol, stream: int = Stream.NOISE) -> Array:
    """Hit each given tag with probability `label_noise`.

    With `missing` a tag that is hit is dropped, with `flip` it moves to a class that the image
    lacks, and with `add` it stays and the image gains such a class beside it.
    With one seed, the tags hit at a lower rate are among those hit at a higher one.
    """
    if protocol.label_noise == 0:
        return labels
    images, tags = np.nonzero(labels)
    # Two uniform numbers for every tag: one decides if it is hit, and one picks its false tag.
    hit_draws, pick_draws = random_stream(protocol.seed, stream).random((2, len(images)))
    is_hit = hit_draws < protocol.label_noise
    noisy = labels.copy()
    if protocol.noise_kind in ("missing", "flip"):
        noisy[images[is_hit], tags[is_hit]] = False
    if protocol.noise_kind in ("flip", "add"):
        for image, draw in zip(images[is_hit], pick_draws[is_hit], strict=True):
            false_tags = np.flatnonzero(~labels[image] & ~noisy[image])
            if len(false_tags):
                noisy[image, false_tags[int(draw * len(false_tags))]] = True
    return noisy


def keep_single_positives(labels: Array, protocol: Protocol, stream: int) -> Array:
    """With `single_positive`, each tagged image keeps one of its tags, drawn uniformly."""
    if not protocol.single_positive:
        return labels
    images, tags = np.nonzero(labels)
    tagged, first, n_tags = np.unique(images, return_index=True, return_counts=True)
    chosen = first + random_stream(protocol.seed, stream).integers(n_tags)
    kept = np.zeros_like(labels)
    kept[tagged, tags[chosen]] = True
    return kept
