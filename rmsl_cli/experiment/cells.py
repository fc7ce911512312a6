"""From a place to its cells, one per seed, with the searches that will set their parameters."""

from dataclasses import replace
from statistics import median_high
from typing import Any

from rmsl_cli.config.config import Config
from rmsl_cli.config.settings import CellSettings, CountOrAll, check_settings
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.partition import has_validation_part, settled_by_fold
from rmsl_cli.evaluation.protocol import VALIDATION_PART, Protocol
from rmsl_cli.experiment.axes import Place, view_pairs
from rmsl_cli.experiment.cell_protocol import protocol_of
from rmsl_cli.experiment.run_datasets import Datasets
from rmsl_cli.experiment.tuned_on import with_applicable_values
from rmsl_cli.runner.cell import Cell, Search, Tuning

UNTUNED_NOTE = "tune=validation needs two labels per class; with fewer, the config's values stand"


def cells_at(place: Place, config: Config, datasets: Datasets) -> tuple[Cell, ...]:
    """The cells whose records fill one entry."""
    place = replace(place, dataset=with_applicable_values(place.dataset, config, datasets))
    settings = place.settings
    mode = settings.tune.mode
    if place.sweep and "tune.mode" not in config.pinned:
        # The paper's figures of a parameter follow its search, which is on the test set.
        mode = "test"
    is_tuned = mode != "none"
    if is_tuned and settings.tune.is_shared:
        place = _under_shared_search(place)
    stages = _stages(place, config) if is_tuned or place.sweep else ()
    then = tuple(config.method(place.method).check(place.vary).items())
    cells = [_cell(place, seed, config, datasets) for seed in settings.seeds]

    tuning = _without_search(place, config, then)
    if is_tuned and stages:
        judges = [_judges(place, cell, mode, config, datasets) for cell in cells]
        if all(judges):
            searched = []
            for cell, its_judges in zip(cells, judges, strict=True):
                search = Search(
                    its_judges,
                    stages,
                    measure=settings.tune.measure,
                    budget=settings.tune.budget,
                    per=settings.tune.per,
                )
                tuning = Tuning(mode, search, then, source="search")
                searched.append(replace(_at_start(cell, place, config), tuning=tuning))
            return tuple(searched)
        tuning = replace(tuning, warning=UNTUNED_NOTE)
    elif place.sweep:
        # No stage comes before the one that is drawn, but a curve on the test set is marked so.
        tuning = replace(tuning, mode="test" if mode == "test" else "none")
    elif is_tuned and tuning.source == "default":
        tuning = replace(tuning, source="no_grid")
    if place.sweep:
        cells = [_at_start(cell, place, config) for cell in cells]
    return tuple(replace(cell, tuning=tuning) for cell in cells)


def validation_folds(cell: Cell, settings: CellSettings) -> tuple[Cell, ...]:
    """The cells that judge parameters for `cell` without its test set.

    Holding out a class's only labelled image leaves nothing to learn it from, so with one label
    per class there are none, and the config's values stand.
    """
    n_folds = settings.tune.folds
    if cell.protocol.labeled_per_class != "all":
        n_folds = min(n_folds, int(cell.protocol.labeled_per_class))
    if n_folds < 2:
        return ()
    n_used = min(n_folds, settings.tune.max_folds or n_folds)
    return tuple(cell.with_protocol(fold=(fold, n_folds)) for fold in range(n_used))


def _cell(place: Place, seed: int, config: Config, datasets: Datasets) -> Cell:
    """The cell of one seed, before any tuning."""
    method = config.method(place.method)
    params = _params(place, config)
    views = place.views
    scaling = _scaling(place, config)
    if method.code.is_external:
        # We cannot know what made the scores, unless their files are told apart by it.
        scaling = "none"
        if "{views}" not in str(params["path"]):
            views = ()
    protocol = _protocol(place, seed, datasets)
    return Cell(
        datasets.source(place.dataset),
        views,
        check_settings({"scaling": scaling})["scaling"],
        protocol,
        method.name,
        method.code,
        tuple(params.items()),
    )


def _params(place: Place, config: Config) -> dict[str, Any]:
    """Parameters come in layers: the method, the dataset, the protocol, the user, the exhibit."""
    method = config.method(place.method)
    of_dataset = _dataset_params(place, config)
    of_dataset.pop("scaling", None)
    suggested = method.check(of_dataset, f"dataset.params.{method.family}")
    if not _is_estimator(place, config):
        suggested |= method.check(place.protocol_params.get(method.family, {}))
    # The user's values are already among the method's.
    fixed = _fixed_params(place, config)
    params = method.params | {key: value for key, value in suggested.items() if key not in fixed}
    params |= method.check(place.params)
    if "fusion" in params and _has_nothing_to_fuse(place, config):
        # Both fusions then give the same cell.
        params["fusion"] = "early"
    return params


def _scaling(place: Place, config: Config) -> Any:
    """The dataset's scaling for this method, unless the user or the exhibit has set one."""
    if "scaling" in config.pinned or "scaling" in place.set_here:
        return place.settings.scaling
    return _dataset_params(place, config).get("scaling", place.settings.scaling)


def _protocol(place: Place, seed: int, datasets: Datasets) -> Protocol:
    """The protocol, with 0 for each share that the file's own fold stands in for."""
    protocol = protocol_of(place.settings, seed, place.dataset.top_classes)
    settled = settled_by_fold(datasets.open(place.dataset), protocol)
    zeros: dict[str, Any] = dict.fromkeys(settled, 0.0)
    return replace(protocol, **zeros)


def _is_estimator(place: Place, config: Config) -> bool:
    """Whether a Python caller passed the method as an object, whose parameters are its own."""
    given = config.methods_given.get(place.method)
    return given is not None and given.is_estimator


def _has_nothing_to_fuse(place: Place, config: Config) -> bool:
    return config.method(place.method).single_view and len(place.views) == 1


def _fixed_params(place: Place, config: Config) -> set[str]:
    """The parameters that no lower layer and no search may change."""
    fixed = {*config.pinned_params(place.method), *place.params}
    if place.method in config.methods_given:
        fixed.update(config.methods_given[place.method].changed)
    if _has_nothing_to_fuse(place, config):
        fixed.add("fusion")
    return fixed


def _dataset_params(place: Place, config: Config) -> dict[str, Any]:
    """The values that the dataset's config has for the method. They may include a `scaling`."""
    if _is_estimator(place, config):
        return {}
    family = config.method(place.method).family
    set_by_user = config.pinned_under(f"dataset.params.{family}.")
    return dict(place.dataset.params_for(family, place.views, set_by_user))


def _without_search(place: Place, config: Config, then: tuple) -> Tuning:
    """The tuning of a cell that has no search. It says whether the dataset gave any value."""
    overruled = {*_fixed_params(place, config), *place.vary}
    if place.sweep:
        overruled.update(config.method(place.method).start)
    if _dataset_params(place, config).keys() - overruled:
        return Tuning(then=then, source="dataset", note=place.dataset.params_from)
    return Tuning(then=then)


def _under_shared_search(place: Place) -> Place:
    """The place with tune.per=dataset.

    The one search stands in for the dataset's values. An entry's own values are set after it, so
    that they do not give that entry a search of its own.
    """
    dataset = replace(place.dataset, params={}, network_params={})
    return replace(place, dataset=dataset, params={}, vary=place.params | place.vary)


def _at_start(cell: Cell, place: Place, config: Config) -> Cell:
    """The cell with the values that parameters keep until their stage comes."""
    start = config.method(place.method).start
    fixed = _fixed_params(place, config)
    return cell.with_params({key: value for key, value in start.items() if key not in fixed})


def _stages(place: Place, config: Config) -> tuple:
    """The stages to search, as `Search` holds them. Fixed parameters are left out."""
    method = config.method(place.method)
    stages = method.stages
    if place.sweep is not None:
        drawn = [number for number, stage in enumerate(stages) if place.sweep in stage]
        if not drawn:
            raise InputError(f"no stage of {method.name} searches '{place.sweep}'.")
        stages = stages[: drawn[0]]
    fixed = _fixed_params(place, config)
    searched = []
    for stage in stages:
        grids = tuple((key, tuple(method.grid[key])) for key in stage if key not in fixed)
        if grids:
            searched.append(grids)
    return tuple(searched)


def _judges(
    place: Place, cell: Cell, mode: str, config: Config, datasets: Datasets
) -> tuple[Cell, ...]:
    """The cells whose scores choose the parameters of `cell`."""
    is_shared = place.settings.tune.is_shared
    places = _judged_places(place, datasets) if is_shared else [place]
    if mode == "test":
        seeds = place.shared.seeds if is_shared else place.settings.seeds
    elif is_shared and _has_one_test_set(place, datasets):
        seeds = [0]
    else:
        # Validation is per seed: one seed's training images may be another's test images.
        seeds = [cell.protocol.seed]

    judges = []
    for each in places:
        for seed in seeds:
            judge = _at_start(_cell(each, seed, config, datasets), each, config)
            judges.append(judge.with_protocol(scored_on="test"))
    if mode == "test":
        return tuple(judges)
    if has_validation_part(datasets.open(place.dataset), judges[0].protocol):
        return tuple(judge.with_protocol(fold=VALIDATION_PART) for judge in judges)
    return tuple(fold for judge in judges for fold in validation_folds(judge, place.settings))


def _has_one_test_set(place: Place, datasets: Datasets) -> bool:
    """Whether every seed scores the same images."""
    return (
        place.settings.split == "dataset"
        and place.settings.scored_on == "test"
        and datasets.open(place.dataset).split is not None
    )


def _judged_places(place: Place, datasets: Datasets) -> list[Place]:
    """With tune.per=dataset, the places that stand for all of a method's cells.

    They take the run's settings, whatever an axis has made of those at this place.
    """
    shared = place.shared
    settings = replace(
        place.settings,
        n_train=shared.n_train,
        missing_views=shared.missing_views,
        missing_labels=shared.missing_labels,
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
