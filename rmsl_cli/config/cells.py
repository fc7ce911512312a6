"""From a place to its cells, one per seed, with the searches that will set their parameters."""

from dataclasses import replace
from statistics import median_high
from typing import Any

from rmsl_cli.config.axes import Place, view_pairs
from rmsl_cli.config.config import Config
from rmsl_cli.config.run_datasets import Datasets
from rmsl_cli.config.settings import Settings, check_settings, protocol_of
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.splits import VALIDATION_PART, has_validation_part, settled_by_fold
from rmsl_cli.runner.cell import Cell, Search, Tuning

UNTUNED_NOTE = "tune=validation needs two labels per class; with fewer, the config's values stand"


def cells_at(place: Place, config: Config, datasets: Datasets) -> tuple[Cell, ...]:
    """The cells whose records fill one entry."""
    method, settings = config.method(place.method), place.settings
    mode = "test" if place.sweep and "tune.mode" not in config.pinned else settings["tune.mode"]
    if mode != "none" and settings["tune.per"] == "dataset":
        # The one search stands in for the dataset's values, and no entry has one of its own.
        dataset = replace(place.dataset, params={}, network_params={})
        place = replace(place, dataset=dataset, params={}, vary=place.params | place.vary)
    stages = _stages(place, config) if mode != "none" or place.sweep else ()
    then = tuple(method.check(place.vary).items())
    plain = [_cell(place, seed, config, datasets) for seed in settings["seeds"]]
    started = [_started(cell, place, config) for cell in plain]

    tuning = Tuning(then=then, **_origin(place, config))
    if mode != "none" and stages:
        judges = [_judges(place, cell, mode, config, datasets) for cell in plain]
        if all(judges):
            how = settings["tune.measure"], settings["tune.budget"], settings["tune.per"]
            return tuple(
                replace(cell, tuning=Tuning(mode, Search(own, stages, *how), then, "search"))
                for cell, own in zip(started, judges, strict=True)
            )
        tuning = replace(tuning, warning=UNTUNED_NOTE)
    elif place.sweep:
        tuning = replace(tuning, mode="test" if mode == "test" else "none")
    elif mode != "none" and tuning.source == "default":
        tuning = replace(tuning, source="no_grid")
    return tuple(replace(cell, tuning=tuning) for cell in (started if place.sweep else plain))


def _fixed(place: Place, config: Config) -> set[str]:
    """The parameters that no lower layer and no search may change."""
    given = config.methods_given.get(place.method)
    fixed = {*config.pinned_params(place.method), *place.params, *(given.changed if given else ())}
    return fixed | {"fusion"} if len(place.views) == 1 else fixed


def _of_dataset(place: Place, config: Config) -> dict[str, Any]:
    given = config.methods_given.get(place.method)
    if given and given.is_estimator:
        return {}
    family = config.method(place.method).family
    set_by_user = config.pinned_under(f"dataset.params.{family}.")
    return dict(place.dataset.params_for(family, place.views, set_by_user))


def _origin(place: Place, config: Config) -> dict[str, Any]:
    unused = {*_fixed(place, config), *place.vary}
    unused |= config.method(place.method).start.keys() if place.sweep else set()
    if _of_dataset(place, config).keys() - unused:
        return {"source": "dataset", "note": place.dataset.params_from}
    return {}


def _cell(place: Place, seed: int, config: Config, datasets: Datasets) -> Cell:
    """Parameters come in layers: the method, the dataset, the protocol, the user, the exhibit."""
    method, settings, fixed = config.method(place.method), place.settings, _fixed(place, config)
    of_dataset = _of_dataset(place, config)
    scaling = of_dataset.pop("scaling", settings["scaling"])
    if "scaling" in config.pinned or "scaling" in place.set_here:
        scaling = settings["scaling"]
    suggested = method.check(of_dataset, f"dataset.params.{method.family}")
    if not (given := config.methods_given.get(place.method)) or not given.is_estimator:
        suggested |= method.check(place.protocol_params.get(method.family, {}))
    params = method.params | {key: v for key, v in suggested.items() if key not in fixed}
    params |= method.check(place.params)
    if "fusion" in params and len(place.views) == 1:
        params["fusion"] = "early"
    views = place.views
    if method.code.is_external:
        # We cannot know what made the scores, unless their files are told apart by it.
        views, scaling = views if "{views}" in str(params["path"]) else (), "none"
    protocol = protocol_of(settings, seed, place.dataset.top_classes)
    of_fold: dict[str, Any] = dict.fromkeys(
        settled_by_fold(datasets.open(place.dataset), protocol), 0.0
    )
    return Cell(
        datasets.source(place.dataset),
        views,
        check_settings({"scaling": scaling})["scaling"],
        replace(protocol, **of_fold),
        method.name,
        method.code,
        tuple(params.items()),
    )


def _started(cell: Cell, place: Place, config: Config) -> Cell:
    """The cell with the values that parameters keep until their stage comes."""
    start, fixed = config.method(place.method).start, _fixed(place, config)
    return cell.with_params({key: value for key, value in start.items() if key not in fixed})


def _stages(place: Place, config: Config) -> tuple:
    method = config.method(place.method)
    stages = method.stages
    if place.sweep is not None:
        drawn = [number for number, stage in enumerate(stages) if place.sweep in stage]
        if not drawn:
            raise InputError(f"no stage of {method.name} searches '{place.sweep}'.")
        stages = stages[: drawn[0]]
    fixed = _fixed(place, config)
    free = [[key for key in stage if key not in fixed] for stage in stages]
    return tuple(tuple((key, tuple(method.grid[key])) for key in stage) for stage in free if stage)


def _judges(
    place: Place, cell: Cell, mode: str, config: Config, datasets: Datasets
) -> tuple[Cell, ...]:
    """The cells whose scores choose the parameters of `cell`."""
    settings, places = place.settings, [place]
    # Validation is per seed: one seed's training images may be another's test images.
    seeds = settings["seeds"] if mode == "test" else [cell.protocol.seed]
    if settings["tune.per"] == "dataset":
        places = _references(place, datasets)
        has_one_test_set = settings["split"] == "dataset" and (
            datasets.open(place.dataset).split is not None and settings["scored_on"] == "test"
        )
        if mode == "test":
            seeds = place.shared["seeds"]
        elif has_one_test_set:
            seeds = [0]
    judges = [
        _started(_cell(each, seed, config, datasets), each, config).with_protocol(scored_on="test")
        for each in places
        for seed in seeds
    ]
    if mode == "test":
        return tuple(judges)
    if has_validation_part(datasets.open(place.dataset), judges[0].protocol):
        return tuple(judge.with_protocol(fold=VALIDATION_PART) for judge in judges)
    return tuple(fold for judge in judges for fold in validation_folds(judge, settings))


def _references(place: Place, datasets: Datasets) -> list[Place]:
    """With tune.per=dataset, the settings that stand for all of a method's cells."""
    shared, settings = place.shared, place.settings
    usual = {"label_noise": [min(shared["label_noise"])], "n_train": shared["n_train"]}
    if shares := settings["labeled_fraction"]:
        if settings["tune.labeled_per_class"]:
            raise InputError("labeled_fraction replaces tune.labeled_per_class; set only one.")
        # The smallest share's labels are among those of every cell.
        usual["labeled_fraction"] = [min(shared["labeled_fraction"] or shares)]
    usual |= {key: shared[key] for key in ("missing_views", "missing_labels", "single_positive")}
    wanted = settings["tune.views"]
    views = datasets.views(place.dataset, shared["views"] if wanted in (None, "pairs") else wanted)
    return [
        replace(place, views=group, settings=settings | usual | {"labeled_per_class": [count]})
        for count in _judged_counts(place)
        for group in (view_pairs(views) if wanted == "pairs" else [views])
    ]


def _judged_counts(place: Place) -> list[int | str]:
    settings = place.settings
    if settings["labeled_fraction"]:
        return ["all"]
    numbers = [count for count in place.shared["labeled_per_class"] if count != "all"]
    counts = settings["tune.labeled_per_class"] or [median_high(numbers) if numbers else "all"]
    if settings["tune.mode"] == "validation" and 1 in counts and len(counts) > 1:
        raise InputError(
            "tune=validation cannot judge at 1 label per class, as none can be held out. "
            "Take it out of tune.labeled_per_class."
        )
    own = settings["labeled_per_class"][0]
    for count in counts if settings["scored_on"] == "unlabeled" and own != "all" else ():
        if count == "all" or count > own:
            raise InputError(
                f"tune.per=dataset at {count} labels per class would see labels of the images "
                f"that scored_on=unlabeled scores at {own}. Set tune.labeled_per_class={own}."
            )
    return counts


def validation_folds(cell: Cell, settings: Settings) -> tuple[Cell, ...]:
    """The cells that judge parameters for `cell` without its test set.

    Holding out a class's only labelled image leaves nothing to learn it from, so with one label
    per class there are none, and the config's values stand.
    """
    per_class = cell.protocol.labeled_per_class
    folds: int = settings["tune.folds"]
    if per_class != "all":
        folds = min(folds, int(per_class))
    used = range(folds)[: settings["tune.max_folds"]] if folds > 1 else range(0)
    return tuple(cell.with_protocol(fold=(fold, folds)) for fold in used)
