"""From photos and their labels to the views of a dataset file."""

import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from rmsl_cli.data.dataset import Dataset, open_dataset
from rmsl_cli.data.writer import create_dataset, extend_dataset
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.features.collection import Collection, check_photos
from rmsl_cli.features.name_vectors import checked_descriptions, embed_classes
from rmsl_cli.features.photos import Photo
from rmsl_cli.features.views import (
    Options,
    ViewEncoders,
    encode_views,
    load_encoder,
    needs_fitting,
    regions_of,
    stored_recipe,
)
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing

# A message names this many broken photos at most.
_LISTED = 20


def readable_photos(photos: Sequence[Photo], options: Options) -> tuple[Collection, Array]:
    """The photos that can be read, and their positions among those given.

    Any other photo is an error, or a warning if `options.skip_broken` is set.
    """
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
    out: Path,
    dataset: Dataset,
    rows: Array,
    photos: Collection,
    plan: ViewEncoders,
    options: Options,
) -> Dataset:
    """Write some rows of a dataset, with its own views and the planned views of their photos.

    A dataset that was opened from `out` is extended, so that all else in the file is kept.
    Returns the labels and lists that were written.
    """
    kept = dataset.select(rows)
    if kept.split is None and needs_fitting(plan):
        message = "the photos have no train/test split, so the encoders are fitted on them all."
        warnings.warn(message, DataWarning, stacklevel=2)
    training = np.ones(len(kept), bool) if kept.split is None else kept.split == 0
    descriptions = _descriptions(dataset, plan, options)
    vectors = embed_classes(plan, kept.classes, descriptions, options.workspace)
    encoders = encode_views(plan, photos, training, options)

    with ExitStack() as stack:
        if dataset.source == str(out):
            writer = stack.enter_context(extend_dataset(out, replace=plan, keep=rows))
        else:
            writer = stack.enter_context(create_dataset(out, kept))
            for name in unplanned_views(dataset, plan):
                writer.copy_view(dataset, name, rows)
        for name, encoder in encoders.items():
            writer.add_view(name, photos.blocks(encoder), stored_recipe(encoder), encoder.arrays)
            if name in vectors:
                writer.add_class_vectors(name, vectors[name])
        for name, regions in regions_of(encoders).items():
            writer.add_regions(name, photos.blocks(regions))
        writer.add_descriptions(descriptions)
        if dataset._file and Path(dataset._file.filename).resolve() == out.resolve():
            # Windows replaces no file that is open.
            dataset._file.close()
    return kept


def unplanned_views(dataset: Dataset, plan: ViewEncoders) -> list[str]:
    """The dataset's views that the plan does not replace. Letter case does not count."""
    planned = {name.lower() for name in plan}
    return [name for name in dataset.views if name.lower() not in planned]


def _descriptions(dataset: Dataset, plan: ViewEncoders, options: Options) -> dict[str, str]:
    """The classes' descriptions. The user's come first, then the dataset's, then --like's."""
    stored = dataset.descriptions()
    if options.like is not None:
        with open_dataset(options.like) as model:
            stored = model.descriptions() | stored
    kept = {name: stored[name] for name in dataset.classes if name in stored}
    return kept | checked_descriptions(options.descriptions, dataset.classes, plan)


def renamed_vectors(old: Dataset, view: str, classes: Sequence[str], options: Options) -> Array:
    """A view's class vectors for a new list of classes. Only new names are embedded."""
    vectors = dict(zip(old.classes, old.class_vectors[view], strict=True))
    if new := [name for name in classes if name not in vectors]:
        if old.recipe(view).get("kind") not in ("siglip", "torch-text"):
            raise InputError(
                f"{old.source}: view {view} has no class vector for {listing(new)}, and no encoder "
                "to make one. Write to another file, or give --overwrite."
            )
        encoder = load_encoder(old.recipe(view), {}, f"{old.source}: view {view}")
        made = embed_classes({view: encoder}, new, {}, options.workspace)[view]
        vectors |= dict(zip(new, made, strict=True))
    return np.stack([vectors[name] for name in classes])
