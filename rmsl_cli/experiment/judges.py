"""The cells on which a search judges its candidates."""

from dataclasses import replace
from statistics import median_high

from rmsl_cli.config.config import Config
from rmsl_cli.config.settings import CellSettings, CountOrAll
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.partition import has_validation_part
from rmsl_cli.evaluation.protocol import VALIDATION_PART
from rmsl_cli.experiment.axes import Place, view_pairs
from rmsl_cli.experiment.run_datasets import Datasets
from rmsl_cli.experiment.untuned_cell import at_start, untuned_cell
from rmsl_cli.runner.cell import Cell

_LEAST_TO_HOLD_OUT = 2


def judges_of(
    place: Place, cell: Cell, mode: str, config: Config, datasets: Datasets
) -> tuple[Cell, ...]:
    """The cells whose scores choose the parameters of `cell`."""
    per = place.settings.tune.per
    is_shared = place.settings.tune.is_shared
    has_validation = has_validation_part(datasets.open(place.dataset), cell.protocol)
    if per == "dataset":
        places = _judged_places(place, datasets)
    elif per == "count":
        places = [_place_of_count(place, mode == "validation" and not has_validation, datasets)]
    else:
        places = [place]

    if is_shared and has_one_test_set(place, datasets) and (mode, per) != ("test", "dataset"):
        seeds = [0]
    elif mode == "test":
        seeds = place.shared.seeds if is_shared else place.settings.seeds
    else:
        # Validation is per seed: one seed's training images may be another's test images.
        seeds = [cell.protocol.seed]

    judges = []
    for each in places:
        for seed in seeds:
            judge = at_start(untuned_cell(each, seed, config, datasets), each, config)
            judges.append(judge.with_protocol(scored_on="test"))
    if mode == "test":
        return tuple(judges)
    if has_validation:
        return tuple(judge.with_protocol(fold=VALIDATION_PART) for judge in judges)
    return tuple(fold for judge in judges for fold in _validation_folds(judge, place.settings))


def _validation_folds(cell: Cell, settings: CellSettings) -> tuple[Cell, ...]:
    """The cells that judge parameters for `cell` without its test set.

    Holding out a class's only labelled image leaves nothing to learn it from, so with one label
    per class there are none, and the config's values stand.
    """
    n_folds = settings.tune.folds
    if cell.protocol.labeled_per_class != "all":
        n_folds = min(n_folds, int(cell.protocol.labeled_per_class))
    if n_folds < _LEAST_TO_HOLD_OUT:
        return ()
    n_used = min(n_folds, settings.tune.max_folds or n_folds)
    return tuple(cell.with_protocol(fold=(fold, n_folds)) for fold in range(n_used))


def has_one_test_set(place: Place, datasets: Datasets) -> bool:
    """Whether every seed scores the same images."""
    return (
        place.settings.split == "dataset"
        and place.settings.scored_on == "test"
        and datasets.open(place.dataset).split is not None
    )


def _place_of_count(place: Place, holds_out: bool, datasets: Datasets) -> Place:
    """With tune.per=count, the place whose search serves this one.

    It has this one's protocol, since values that suit clean tags may not suit missing ones.
    """
    settings = place.settings
    if settings.tune.views in (None, "pairs"):
        pairs = view_pairs(datasets.views(place.dataset, place.shared.views))
        views = next((pair for pair in pairs if set(place.views) <= set(pair)), place.views)
    else:
        views = datasets.views(place.dataset, settings.tune.views)

    least = _LEAST_TO_HOLD_OUT if holds_out else 1
    own = settings.labeled_per_class[0]
    is_too_low = own != "all" and own < least and not settings.labeled_fraction
    # The labels of a higher count are those of images that scored_on=unlabeled scores.
    if is_too_low and settings.scored_on != "unlabeled":
        enough = [count for count in place.counts if count != "all" and count >= least]
        settings = replace(settings, labeled_per_class=[min(enough, default=least)])
    return replace(place, views=views, settings=settings)


def _judged_places(place: Place, datasets: Datasets) -> list[Place]:
    """With tune.per=dataset, the places that stand for all of a method's cells.

    They take the run's settings, whatever an axis has made of those at this place.
    """
    shared = place.shared
    settings = replace(
        place.settings,
        n_train=shared.n_train,
        missing_views=[min(shared.missing_views)],
        missing_labels=[min(shared.missing_labels)],
        single_positive=shared.single_positive,
        label_noise=[min(shared.label_noise)],
    )
    if settings.labeled_fraction:
        if settings.tune.labeled_per_class:
            raise InputError("labeled_fraction replaces tune.labeled_per_class; set only one.")
        # The smallest share's labels are among those of every cell.
        shares = shared.labeled_fraction or settings.labeled_fraction
        settings = replace(settings, labeled_fraction=[min(shares)])

    wanted = settings.tune.views
    if wanted == "pairs":
        groups = view_pairs(datasets.views(place.dataset, shared.views))
    else:
        groups = [datasets.views(place.dataset, shared.views if wanted is None else wanted)]
    return [
        replace(place, views=group, settings=replace(settings, labeled_per_class=[count]))
        for count in _judged_counts(place)
        for group in groups
    ]


def _judged_counts(place: Place) -> list[CountOrAll]:
    """With tune.per=dataset, the labels per class at which the search is judged."""
    settings = place.settings
    if settings.labeled_fraction:
        return ["all"]
    counts = settings.tune.labeled_per_class
    if not counts:
        numbers = [count for count in place.shared.labeled_per_class if count != "all"]
        counts = [median_high(numbers) if numbers else "all"]
    if settings.tune.mode == "validation" and 1 in counts and len(counts) > 1:
        raise InputError(
            "tune=validation cannot judge at 1 label per class, as none can be held out. "
            "Take it out of tune.labeled_per_class."
        )
    own = settings.labeled_per_class[0]
    if settings.scored_on == "unlabeled" and own != "all":
        for count in counts:
            if count == "all" or count > own:
                raise InputError(
                    f"tune.per=dataset at {count} labels per class would see labels of the images "
                    f"that scored_on=unlabeled scores at {own}. Set tune.labeled_per_class={own}."
                )
    return counts
