"""Adding views to a dataset file that exists, and keeping all else that it holds."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from rmsl_cli.data.dataset import Dataset, open_dataset
from rmsl_cli.data.masks import Fold, Masks
from rmsl_cli.data.matching import match_photos
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.features.collection import Collection
from rmsl_cli.features.extraction import (
    readable_photos,
    renamed_vectors,
    unplanned_views,
    write_views,
)
from rmsl_cli.features.photos import Photo
from rmsl_cli.features.views import Options, ViewEncoders, with_regions
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing


def add_views(out: Path, photos: list[Photo], plan: ViewEncoders, options: Options) -> Dataset:
    """Add views to the rows that a file has."""
    with open_dataset(out, need_views=False) as old:
        _check_replaceable(old, plan)
        rows, collection = _photos_of_rows(old, photos, options)
        return write_views(out, old, rows, collection, _keeping_regions(old, plan), options)


def add_views_and_replace_labels(
    out: Path, photos: list[Photo], tagged: Dataset, plan: ViewEncoders, options: Options
) -> Dataset:
    """Give a file the rows and labels of `tagged`, and add views."""
    collection, readable = readable_photos(photos, options)
    with open_dataset(out, need_views=False) as old:
        relabeled = _relabel(old, tagged.select(readable), plan, options)
        all_rows = np.arange(len(relabeled))
        return write_views(
            out, relabeled, all_rows, collection, _keeping_regions(old, plan), options
        )


def _keeping_regions(old: Dataset, plan: ViewEncoders) -> ViewEncoders:
    """A view that had regions gets them again when it is made anew."""
    had_them = {name.lower() for name in old.regions}
    return plan | with_regions({name: plan[name] for name in plan if name.lower() in had_them})


def _check_replaceable(old: Dataset, plan: ViewEncoders) -> None:
    """Refuse to replace a view that could not be made again from photos."""
    kept = unplanned_views(old, plan)
    for name in old.views:
        is_from_photos = "encoder_version" in old.recipe(name)
        if name not in kept and not is_from_photos:
            raise InputError(
                f"{old.source} already has a view {name} that was not made from photos, and it "
                "would be lost. Write to another file."
            )


def _photos_of_rows(
    old: Dataset, photos: list[Photo], options: Options
) -> tuple[Array, Collection]:
    """The rows of an existing file that have a readable photo, and those photos."""
    if old.ids is None:
        raise InputError(f"{old.source} has no /ids, so its rows cannot be matched to photos.")
    places = match_photos(old.ids, [photo.name for photo in photos], old.source)
    present = {row: photos[place] for row, place in enumerate(places) if place is not None}
    if absent := [name for row, name in enumerate(old.ids) if row not in present]:
        problem = f"{len(absent):,} of {len(old):,} photos of {old.source} are missing: "
        problem += f"{listing(absent)}."
        if not present:
            raise InputError(f"{problem} Give the folder that holds them.")
        if not options.skip_broken:
            raise InputError(f"{problem} Add them, or remove their rows with --skip-broken.")
        warnings.warn(f"{problem} Their rows are removed.", DataWarning, stacklevel=2)
    collection, readable = readable_photos(list(present.values()), options)
    return np.array(list(present))[readable], collection


def _relabel(old: Dataset, tagged: Dataset, plan: ViewEncoders, options: Options) -> Dataset:
    """The tags file's labels with the file's other views, which must still be valid for them."""
    _check_replaceable(old, plan)
    others = unplanned_views(old, plan)
    has_same_rows = old.ids == tagged.ids
    if others and not has_same_rows:
        raise InputError(
            f"{old.source} holds {', '.join(others)} of other photos, or of the same in another "
            "order. To add views to its rows, leave out --tags; to start anew, give --overwrite."
        )
    fitted = [name for name in others if old.encoder(name)]
    if fitted and not np.array_equal(old.split, tagged.split):  # type: ignore[arg-type]
        raise InputError(
            f"{old.source}: {', '.join(fitted)} were fitted on another training split than that "
            f"of {tagged.source}. Name them in --views too, or give --overwrite."
        )
    views = {name: old.views[name] for name in others}
    has_no_new_photos = set(tagged.ids or ()) <= set(old.ids or ())
    official = old.official if has_no_new_photos else None
    relabeled = replace(tagged, views=views, _file=old._file, official=official)
    # Other rows are no longer the sample that was drawn, but may come from the same downloads.
    relabeled.provenance = old.provenance
    if not has_same_rows:
        relabeled.provenance = replace(old.provenance, sampled_from=None)
    relabeled.regions = {name: old.regions[name] for name in others if name in old.regions}
    relabeled.class_vectors = {
        name: renamed_vectors(old, name, tagged.classes, options)
        for name in others
        if name in old.class_vectors
    }
    if not has_same_rows:
        return relabeled
    # The masks of absent views are kept. Those of unknown labels belonged to the old labels.
    present = {view: mask for view, mask in old.masks.present.items() if view in others}
    folds = tuple(Fold(fold.parts, Masks(fold.masks.present)) for fold in old.folds)
    return replace(relabeled, masks=Masks(present, tagged.masks.known), folds=folds)
