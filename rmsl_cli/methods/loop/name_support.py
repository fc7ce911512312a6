"""How many keywords a tag's name can vouch for by itself.

A name's matches are standardised over the collection, so even a name that fits no photo has some
high ones. Its cosine says little either, since each kind of photo has its own usual cosine. So the
name is compared with reference words on the same photo. Its lead is how far its cosine lies above
theirs, in their standard deviations.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rmsl_cli.data.class_vectors import check_class_vectors
from rmsl_cli.errors import InputError
from rmsl_cli.methods.loop.reference_words import vectors_like
from rmsl_cli.numerics.name_scores import ClassVectors, mean_cosines
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, row_blocks

# Some names are near every photo, so this share of a name's mean lead is taken off.
_NAME_SHARE = 0.2
# Others are far from every photo, even their own, so a mean lead is raised to at least this.
_LOWEST_MEAN_LEAD = -0.8
# A name that fits nothing has a good lead on about this share of the photos, by chance.
_GOOD_LEAD = 1.9
_CHANCE_SHARE = 0.01
# Most photos of a tag show it only in passing, so each further good lead stands for this many.
_PHOTOS_PER_LEAD = 3
# A photo with a clear lead counts even if it is the only one in a large collection.
_CLEAR_LEAD = 3.5
_FEWEST_WORDS = 20


def with_references(names: Sequence[ClassVectors | None], given: Any) -> list[ClassVectors | None]:
    """Each view's class vectors followed by its reference vectors, or None if it lacks either."""
    if given is None:
        return [_stacked(each, vectors_like(each.vectors)) if each else None for each in names]
    listed = [given] if isinstance(given, np.ndarray) else given
    if not isinstance(listed, Sequence) or len(listed) != len(names):
        raise InputError(
            f"reference_vectors must list a matrix, or None, for each of the {len(names)} views."
        )
    stacked = []
    for number, (each, vectors) in enumerate(zip(names, listed, strict=True), start=1):
        if vectors is not None:
            vectors = _checked(np.asarray(vectors), each, f"reference_vectors of view {number}")
        stacked.append(_stacked(each, vectors))
    if len({len(each.vectors) for each in stacked if each}) > 1:
        raise InputError("reference_vectors must hold the same words in every view.")
    return stacked


def _checked(vectors: Array, names: ClassVectors | None, where: str) -> Array:
    if names is None:
        raise InputError(f"{where} have no names to judge. Give its class_vectors too.")
    width = names.vectors.shape[1]
    if vectors.ndim != 2 or len(vectors) < _FEWEST_WORDS or vectors.shape[1] != width:
        raise InputError(
            f"{where} have the shape {vectors.shape}; they must be at least {_FEWEST_WORDS} "
            f"words x {width} columns."
        )
    return check_class_vectors(vectors, (len(vectors), width), where)


def _stacked(names: ClassVectors | None, references: Array | None) -> ClassVectors | None:
    if names is None or references is None:
        return None
    return replace(names, vectors=np.vstack([names.vectors, references], dtype=float))


def supported_counts(
    words: Sequence[ClassVectors | None], views: Sequence[View], n_tags: int
) -> Array:
    """The most keywords that each name vouches for. `words` come from `with_references`."""
    n_photos = len(views[0])
    if not any(words):
        return np.full(n_tags, n_photos)
    rows = np.arange(n_photos)
    leads = np.empty((n_photos, n_tags), np.float32)
    deviations = np.empty(n_photos)
    for block in row_blocks(n_photos, sum(view.shape[1] for view in views)):
        cosines = mean_cosines(words, [view.subset(rows[block]) for view in views])
        own, references = cosines[:, :n_tags], cosines[:, n_tags:]
        leads[block] = own - references.mean(axis=1, keepdims=True)
        deviations[block] = references.std(axis=1)
    leads /= max(deviations.mean(), 1e-6)
    mean_leads = leads.mean(axis=0)
    leads -= np.minimum(_NAME_SHARE * mean_leads, mean_leads - _LOWEST_MEAN_LEAD)
    beyond_chance = (leads > _GOOD_LEAD).sum(axis=0) - _CHANCE_SHARE * n_photos
    n_clear = (leads > _CLEAR_LEAD).sum(axis=0)
    return np.maximum(_PHOTOS_PER_LEAD * beyond_chance, n_clear).astype(int)
