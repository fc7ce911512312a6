"""The best few of a stream of candidates, for each of many queries at once."""

import numpy as np

from rmsl_cli.utils.arrays import Array


class CandidateLists:
    """For each query, the `length` images at the least distance among those that it was offered.

    An entry is one integer, whose bits hold the query, the distance and the image, in that order.
    So one plain sort ranks the entries of all queries, several times as fast as an `argsort` does.
    The distance keeps as many leading bits as there is room for, and ties go to the earlier image.
    """

    def __init__(self, n_queries: int, length: int, n_images: int) -> None:
        self.length = length
        self._image_bits = n_images.bit_length()
        # A float32 without its sign has 31 bits, which rank as its value does.
        self._distance_bits = min(31, 63 - n_queries.bit_length() - self._image_bits)
        queries = np.repeat(np.arange(n_queries), length)
        vacant = self._pack(queries, np.full(len(queries), np.inf, np.float32), n_images)
        self._entries = vacant.reshape(n_queries, length)

    def _pack(self, queries: Array, distances: Array, images: Array | int) -> Array:
        # Rounding can make a distance negative, and its bits then those of a negative integer.
        bits = np.maximum(distances.view(np.int32), 0) >> (31 - self._distance_bits)
        entries = queries.astype(np.int64) << self._distance_bits
        entries |= bits
        entries <<= self._image_bits
        entries |= images
        return entries

    def offer(self, queries: Array, distances: Array, images: Array) -> None:
        """Offer each image to its query, at a float32 distance. No pair may come twice."""
        entries = np.concatenate([self._entries.ravel(), self._pack(queries, distances, images)])
        entries.sort()
        counts = self.length + np.bincount(queries, minlength=len(self._entries))
        starts = np.cumsum(counts) - counts
        self._entries = entries[starts[:, None] + np.arange(self.length)]

    def limits(self) -> Array:
        """The distance that an image must beat to enter each list; infinite until that is full."""
        bits = (self._entries[:, -1] >> self._image_bits) & (2**self._distance_bits - 1)
        return (bits << (31 - self._distance_bits)).astype(np.int32).view(np.float32)

    def images(self) -> Array:
        """Queries x `length`, from the nearest on. A vacant place holds `n_images`."""
        return self._entries & (2**self._image_bits - 1)
