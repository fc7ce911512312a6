"""From photos and their labels to the views of a dataset file."""

import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.text import listing
from rmsl_cli.data.writer import create_dataset, extend_dataset
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.features.collection import Collection, check_photos
from rmsl_cli.features.photos import Photo
from rmsl_cli.features.views import Options, Plan, encode_views, stored_recipe

_LISTED = 20


def readable_photos(photos: Sequence[Photo], options: Options) -> tuple[Collection, Array]:
    """The photos that can be read, and their positions; others stop the run unless skipped."""
    collection, broken = check_photos(photos, options.workspace)
    if broken:
        named = listing([f"{photos[row].name} ({cause})" for row, cause in broken.items()], _LISTED)
        problem = f"{len(broken):,} of {len(photos):,} photos cannot be read: {named}."
        if len(broken) > _LISTED:
            lines = "".join(f"{photos[row].location}\t{cause}\n" for row, cause in broken.items())
            problem += f" All are listed in {options.workspace.note('broken-photos', lines)}."
        if not len(collection):
            raise InputError(f"{problem} Replace them.")
        if not options.skip_broken:
            raise InputError(f"{problem} Replace them, or leave them out with --skip-broken.")
        warnings.warn(f"{problem} They are left out.", DataWarning, stacklevel=2)
    return collection, np.setdiff1d(np.arange(len(photos)), list(broken))


def write_views(
    out: Path, dataset: Dataset, rows: Array, photos: Collection, plan: Plan, options: Options
) -> Dataset:
    """Write some rows of a dataset, with its own views and the planned views of their photos.

    A dataset that was opened from `out` is extended, so that all else in the file is kept.
    Returns the labels and lists that were written.
    """
    kept = dataset.select(rows)
    if kept.split is None and None in plan.values():
        message = "the photos have no train/test split, so the encoders are fitted on them all."
        warnings.warn(message, DataWarning, stacklevel=2)
    training = np.ones(len(kept), bool) if kept.split is None else kept.split == 0
    encoders = encode_views(plan, photos, training, options)
    with ExitStack() as stack:
        if dataset.source == str(out):
            writer = stack.enter_context(extend_dataset(out, replace=plan, keep=rows))
        else:
            writer = stack.enter_context(create_dataset(out, kept))
            for name, view in dataset.views.items():
                if name.lower() not in map(str.lower, plan):
                    parts = row_blocks(len(rows), view.shape[1])
                    blocks = (dataset.read(name, rows[part]) for part in parts)
                    writer.add_view(name, blocks, dataset.recipe(name), dataset.encoder(name))
        for name, encoder in encoders.items():
            writer.add_view(name, photos.blocks(encoder), stored_recipe(encoder), encoder.arrays)
    return kept
