"""`rmsl_cli.tagging.learn` of release f73527c: from tagged photos to a ridge tagger."""

from dataclasses import replace

import numpy as np

from rmsl_cli._released.tagging_model import Calibration, Context, Tagger, fit_scorer
from rmsl_cli._released.tagging_review import Review, held_out_scores
from rmsl_cli.arrays import Array
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import InputError
from rmsl_cli.features.collection import Collection
from rmsl_cli.features.name_vectors import checked_descriptions, embed_classes, reads_names
from rmsl_cli.features.views import Options, Plan
from rmsl_cli.numerics.kernels import spread_rows
from rmsl_cli.tagging.encoded import Encoded

# This many untagged photos show what the collection is like.
CONTEXT_PHOTOS = 2000


def known_labels(tags: Dataset) -> Array:
    """Photos x tags: whether the user said yes or no."""
    known = np.ones(tags.labels.shape, bool) if tags.masks.known is None else tags.masks.known
    return known & tags.labeled[:, None]


def learnable(tags: Dataset, plan: Plan) -> Array:
    """The indices of the tags to learn. Without names or verdicts, a tag needs an example."""
    if reads_names(plan) or tags.masks.known is not None:
        return np.arange(len(tags.classes))
    return np.flatnonzero(tags.labels[tags.labeled].any(axis=0))


def learn(photos: Collection, tags: Dataset, plan: Plan, options: Options) -> tuple[Tagger, Review]:
    """Learn from the labelled rows of `tags`, which has one row per photo."""
    tagged_rows = np.flatnonzero(tags.labeled)
    tagged = photos.subset(tagged_rows)
    columns = learnable(tags, plan)
    labels = tags.labels[tagged_rows][:, columns]
    known = known_labels(tags)[tagged_rows][:, columns]
    has_contrast = len(set(tagged.digests)) > 1 and labels.any() and not labels.all()
    if not has_contrast and not reads_names(plan):
        raise InputError(
            f"{tags.source}: its {len(tagged):,} tagged photos leave nothing to tell apart. "
            "Tag at least two different photos differently, or let the tags' names speak with "
            "--views siglip."
        )
    classes = [tags.classes[column] for column in columns]
    descriptions = checked_descriptions(options.descriptions, classes, plan)
    vectors = embed_classes(plan, classes, descriptions, options.workspace)
    encoders = Encoded.of(photos, plan, options).encoders

    untagged_rows = np.flatnonzero(~tags.labeled)
    context_rows = untagged_rows[spread_rows(len(untagged_rows), CONTEXT_PHOTOS)]
    used = photos.subset([*tagged_rows, *context_rows])
    views = [np.vstack(list(used.blocks(encoder))) for encoder in encoders.values()]
    examples = [view[: len(tagged)] for view in views]
    untagged = [view[len(tagged) :] for view in views]
    context = Context(untagged, [vectors.get(name) for name in encoders])

    # Copies of one file share a digest, and so a fold.
    held_out = held_out_scores(examples, labels, tagged.digests, known, context)
    calibration = Calibration.fit(held_out[known], labels[known])
    fitted = fit_scorer(examples, labels, known, context)
    scalers = dict(zip(encoders, fitted.scalers.values(), strict=True))
    model = replace(fitted, scalers=scalers, classes=classes)
    return Tagger(model, encoders, calibration), Review(labels, held_out, calibration, known)
