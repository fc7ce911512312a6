"""The views made from dense SIFT, and their fitting on training photos.

Each view starts from a photo's SIFT descriptors (see `descriptors`) and pools them (see `coding`):

- BoW, the bag of words, counts the descriptors that are nearest to each word of a vocabulary.
- LLC codes each descriptor by its five nearest words, and keeps each word's largest code.
- FK, the Fisher kernel, reduces the descriptors by PCA, takes their Fisher vector under a mixture
  of Gaussians, and reduces that by a second PCA.
"""

import hashlib
import warnings
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from rmsl_cli.errors import DataWarning
from rmsl_cli.features.collection import Collection, announce
from rmsl_cli.features.encoder import Batch, Encoder
from rmsl_cli.features.photo_cache import cached_arrays, make_key
from rmsl_cli.features.sift import coding
from rmsl_cli.features.sift.descriptors import dense_sift, grey_levels
from rmsl_cli.features.sift.fitting import fit_mixture, fit_pca, fit_words
from rmsl_cli.features.sift.shortlists import Shortlists, fit_vocabulary
from rmsl_cli.utils.arrays import Array

WIDTHS = {"LLC": 4096, "FK": 4096, "BoW": 1000}
GAUSSIANS = 256
REDUCED_LENGTH = 50  # of a descriptor, after FK's first PCA

# These bound the time and memory of fitting, however many photos there are.
DESCRIPTOR_PHOTOS = 2000  # photos that descriptors are sampled from
WORD_SAMPLE = 200_000  # descriptors for a vocabulary
MIXTURE_SAMPLE = 80_000  # descriptors for the mixture
PCA_PHOTOS = 6000  # photos for FK's second PCA

# The fitted arrays of each view. FK's are those of its first PCA, its mixture and its second PCA.
_ARRAYS = {
    "LLC": ["words", "regions", "shortlists"],
    "FK": ["sift_centre", "sift_axes", "weights", "means", "variances", "centre", "axes"],
    "BoW": ["words"],
}


def _descriptors(batch: Batch, step: int, side: int) -> list[Array]:
    """Each photo's SIFT descriptors, computed once for all three views."""
    return batch.shared(
        ("sift", step, side),
        lambda: [dense_sift(grey_levels(image, side), step) for image in batch.images],
    )


class SiftEncoder(Encoder):
    """The encoder of LLC, FK or BoW, whichever the recipe's kind names.

    An FK without a second PCA gives the whole Fisher vector. An LLC without shortlists, as in
    older files and models, searches all its words.
    """

    @classmethod
    def of(cls, recipe: dict[str, Any], arrays: dict[str, Array]) -> Self:
        """The encoder with these fitted arrays, whose digest joins its recipe."""
        digest = hashlib.sha256()
        for name in sorted(arrays):
            digest.update(np.ascontiguousarray(arrays[name]).data)
        return cls(recipe | {"sha256": digest.hexdigest()}, arrays)

    def prepare(self, device: str = "cpu") -> None:
        if "axes" in self.arrays:
            self._axes = self.arrays["axes"].astype(np.float32)

    def encode(self, batch: Batch) -> Array:
        photos = _descriptors(batch, self.recipe["sift_step"], self.recipe["sift_side"])
        if "shortlists" in self.arrays:
            return self._llc_by_shortlists(photos)
        rows = np.array([self._code(descriptors) for descriptors in photos], dtype=np.float32)
        if "axes" in self.arrays:
            return (rows - self.arrays["centre"]) @ self._axes
        return rows

    def _llc_by_shortlists(self, photos: list[Array]) -> Array:
        """The whole batch is searched at once, since one photo has few descriptors in a region."""
        words = self.arrays["words"]
        shortlists = Shortlists(self.arrays["regions"], self.arrays["shortlists"])
        count = min(coding.LLC_NEIGHBOURS, len(words))
        nearest = shortlists.nearest(np.concatenate(photos), words, count)
        photo_ends = np.cumsum([len(descriptors) for descriptors in photos])
        by_photo = np.split(nearest, photo_ends[:-1])
        rows = [
            coding.pooled_llc(descriptors, words, found)
            for descriptors, found in zip(photos, by_photo, strict=True)
        ]
        return np.array(rows, dtype=np.float32)

    def _code(self, descriptors: Array) -> Array:
        fitted = self.arrays
        if self.recipe["kind"] == "LLC":
            return coding.llc_vector(descriptors, fitted["words"])
        if self.recipe["kind"] == "BoW":
            return coding.bag_of_words(descriptors, fitted["words"])
        points = (descriptors - fitted["sift_centre"]) @ fitted["sift_axes"]
        return coding.fisher_vector(points, fitted["weights"], fitted["means"], fitted["variances"])


@dataclass
class SiftTrainer:
    """Fits encoders on the training photos, or finds them in the cache.

    `step` is the distance between SIFT patches, and `side` a photo's longest side, in pixels.
    """

    training: Collection
    step: int
    side: int

    def encoder(self, kind: str) -> SiftEncoder:
        """The fitted encoder of LLC, FK or BoW."""
        recipe: dict[str, Any] = {"kind": kind, "sift_step": self.step, "sift_side": self.side}
        if kind == "LLC":
            recipe["search"] = "shortlists"
        key = make_key(f"{kind}-encoder", recipe, sorted(set(self.training.cache_names)))
        arrays = cached_arrays(
            self.training.workspace.folder / f"{key}.npz",
            lambda: self._fit_fisher(recipe) if kind == "FK" else self._fit_words(kind),
            _ARRAYS[kind],
        )
        width = arrays["axes"].shape[1] if kind == "FK" else len(arrays["words"])
        if width < WIDTHS[kind]:
            warnings.warn(
                f"{kind} has a width of {width:,} and not {WIDTHS[kind]:,}: "
                f"{len(self.training):,} training photos support no more.",
                DataWarning,
                stacklevel=2,
            )
        return SiftEncoder.of(recipe | {"training_photos": len(self.training)}, arrays)

    def _photos(self, limit: int) -> Collection:
        """At most `limit` distinct photos. Their digests give a random but repeatable order."""
        _, by_digest = np.unique(self.training.digests, return_index=True)
        return self.training.subset(by_digest[:limit])

    @cached_property
    def _sample(self) -> Array:
        """Random descriptors of the training photos, in random order."""
        photos = self._photos(DESCRIPTOR_PHOTOS)
        per_photo = WORD_SAMPLE // len(photos)

        def draw(batch: Batch) -> Array:
            chosen = []
            descriptors = _descriptors(batch, self.step, self.side)
            for image, found in zip(batch.images, descriptors, strict=True):
                # Seeded by the photo, so that the draw does not depend on batches or threads.
                rng = np.random.default_rng(zlib.crc32(image.tobytes()))
                chosen.append(found[rng.permutation(len(found))[:per_photo]])
            return np.concatenate(chosen)

        sample = np.concatenate(list(photos.batches(draw, "sampling SIFT")))
        return np.random.default_rng(0).permutation(sample)

    def _fit_words(self, kind: str) -> dict[str, Array]:
        sample = self._sample
        announce(f"{kind}: fitting a vocabulary to {len(sample):,} descriptors")
        if kind == "BoW":
            return {"words": fit_words(sample, WIDTHS[kind])}
        words, shortlists = fit_vocabulary(sample, WIDTHS[kind])
        return {"words": words, "regions": shortlists.centres, "shortlists": shortlists.lists}

    def _fit_fisher(self, recipe: dict[str, Any]) -> dict[str, Array]:
        sample = self._sample[:MIXTURE_SAMPLE].copy()
        announce(f"FK: fitting a mixture to {len(sample):,} descriptors")
        centre, axes = fit_pca(sample, REDUCED_LENGTH)
        arrays = {"sift_centre": centre, "sift_axes": axes} | fit_mixture(sample @ axes, GAUSSIANS)

        photos = self._photos(PCA_PHOTOS)
        fisher_length = 2 * arrays["means"].size
        vectors = np.empty((len(photos), fisher_length), dtype=np.float32)
        filled = 0
        for rows in photos.batches(SiftEncoder(recipe, arrays).encode, "sampling FK"):
            vectors[filled : filled + len(rows)] = rows
            filled += len(rows)
        announce(f"FK: fitting a PCA to {len(photos):,} photos")
        # Half precision keeps the projection at 210 MB; every photo is encoded with it as stored.
        arrays["centre"], arrays["axes"] = fit_pca(vectors, WIDTHS["FK"], np.float16)
        return arrays
