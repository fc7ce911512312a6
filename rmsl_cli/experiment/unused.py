"""No setting is lost: each key that the user set takes effect, or a warning names it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rmsl_cli.config.config import Config
from rmsl_cli.config.settings import CELL_KEYS, as_list
from rmsl_cli.errors import InputError, name_hint, warn
from rmsl_cli.evaluation.protocol import VALIDATION_PART
from rmsl_cli.experiment.layout import Layout, Planned, PlannedPoint
from rmsl_cli.experiment.run_datasets import Datasets


class _Condition(NamedTuple):
    """Whether a key matters to an entry, and what a warning says that it needs."""

    holds: Callable[[Planned], bool]
    needs: str


def _splits_at_random(each: Planned) -> bool:
    return each.place.settings.split == "random"


def _counts_labels(each: Planned) -> bool:
    return not each.place.settings.labeled_fraction


def _has_noise(each: Planned) -> bool:
    return each.place.settings.has_noise


def _reaches_the_protocol(key: str, each: Planned) -> bool:
    """False for a share that the file's own fold stands in for."""
    return getattr(each.cells[0].protocol, key) in as_list(each.place.settings.value_of(key))


def _searches(each: Planned) -> bool:
    return each.cells[0].tuning.search is not None


def _cross_validates(each: Planned) -> bool:
    search = each.cells[0].tuning.search
    return search is not None and search.judges[0].protocol.fold not in (None, VALIDATION_PART)


def _validates(each: Planned) -> bool:
    return _searches(each) and each.cells[0].tuning.mode == "validation"


def _shares_a_search(each: Planned) -> bool:
    return _searches(each) and each.place.settings.tune.is_shared


def _searches_per_dataset(each: Planned) -> bool:
    return _searches(each) and each.place.settings.tune.per == "dataset"


def _left_open(key: str) -> _Condition:
    needs = "a split that leaves it open; the file's folds do not"
    return _Condition(partial(_reaches_the_protocol, key), needs)


_SEARCH = _Condition(_searches, "a search")
_FOLDS = _Condition(_cross_validates, "tune=validation on folds of the training images")
# The keys of a method's config that only a search reads.
_OF_A_SEARCH = ("grid.", "stages", "start.", "rough.", "no_effect")
# The keys that matter only to some entries.
_CONDITIONS = {
    "test_fraction": _Condition(_splits_at_random, "split=random"),
    "labeled_per_class": _Condition(_counts_labels, "labeled_fraction=null"),
    "validation_fraction": _left_open("validation_fraction"),
    "missing_views": _left_open("missing_views"),
    "missing_labels": _left_open("missing_labels"),
    "noise_kind": _Condition(_has_noise, "label_noise"),
    "tune.measure": _SEARCH,
    "tune.budget": _SEARCH,
    "tune.per": _SEARCH,
    "tune.folds": _FOLDS,
    "tune.max_folds": _FOLDS,
    "tune.race": _Condition(_validates, "tune=validation"),
    "tune.views": _Condition(_shares_a_search, "tune.per=dataset or tune.per=count"),
    "tune.labeled_per_class": _Condition(_searches_per_dataset, "tune.per=dataset"),
}


def warn_of_unused(points: Sequence[PlannedPoint], datasets: Datasets) -> None:
    """Warn of each key that the user set and that no point of the sweep uses."""
    first = points[0].config
    entries = [each for point in points for each in point.entries]
    messages = [
        f"{key} has no effect without {condition.needs}"
        for key, condition in _CONDITIONS.items()
        if key in first.pinned and not any(condition.holds(each) for each in entries)
    ]
    if "split" not in first.pinned:
        messages += _unused_folds(entries, datasets)

    methods_run = {each.place.method for each in entries}
    grids_read = {
        each.place.method
        for each in entries
        if _searches(each) or each.place.vary or each.place.sweep
    }
    for point in points:
        config, layouts = point.config, point.layouts
        messages += _unused_methods(config, methods_run)
        messages += _unused_params(config, methods_run, grids_read)
        messages += _unused_dataset_keys(config, layouts)
        messages += _unknown_methods_of_datasets(config, layouts)
        if config.values["exhibits"]:
            messages += _overruled_by_exhibits(config, layouts)
    for message in dict.fromkeys(messages):
        warn(message)


def _unused_folds(entries: Sequence[Planned], datasets: Datasets) -> Iterator[str]:
    used = {each.cells[0].source for each in entries if each.place.settings.split == "folds"}
    by_source = {each.cells[0].source: each.place.dataset for each in entries}
    for source, dataset in by_source.items():
        if source not in used and datasets.open(dataset).folds:
            yield f"the folds of {source.name} have no effect without split=folds"


def _unused_methods(config: Config, methods_run: set[str]) -> Iterator[str]:
    main = config.main_method
    if main not in methods_run:
        if keys := list(config.pinned_under("method.")):
            raise InputError(
                f"method.{keys[0]} is a setting of {main}, which this run does not use. "
                f"For another method write params.NAME.{keys[0]}=VALUE."
            )
        if "method" in config.pinned:
            has_list = config.values["methods"]
            cause = "methods= does not name it" if has_list else "no exhibit takes it"
            yield f"method={main} has no effect: {cause}"
    if config.values["methods"]:
        absent = [name for name in config.methods([]) if name not in methods_run]
        if absent:
            yield f"methods=[{','.join(absent)}] has no effect: no exhibit compares methods"


def _unused_params(config: Config, methods_run: set[str], grids_read: set[str]) -> Iterator[str]:
    for method in dict.fromkeys((config.main_method, *config.values["params"])):
        for name, key in config.pinned_params(method).items():
            if method not in methods_run:
                yield f"{key} has no effect: {method} is not run"
            elif name.startswith(_OF_A_SEARCH) and method not in grids_read:
                yield f"{key} has no effect without tune=validation or tune=test"


def _unused_dataset_keys(config: Config, layouts: list[Layout]) -> Iterator[str]:
    main = config.main_dataset
    if config.values["datasets"] or config.data_given:
        named = config.named_datasets()
        if "dataset" in config.pinned and named != [main]:
            yield f"dataset={main.name} has no effect beside datasets="
        for key in ("name", "path", "published_as", "photos"):
            is_lost = any(getattr(dataset, key) != getattr(main, key) for dataset in named)
            if f"dataset.{key}" in config.pinned and is_lost:
                yield f"dataset.{key} has no effect beside datasets= or a dataset's path"
    shows_photos = any(layout.exhibit.kind == "examples" for layout in layouts)
    if "dataset.photos" in config.pinned and not shows_photos:
        yield "dataset.photos has no effect without an exhibit of examples, as experiment=examples"
    if config.settings.top_classes and "dataset.top_classes" in config.pinned:
        yield "dataset.top_classes has no effect beside top_classes="


def _unknown_methods_of_datasets(config: Config, layouts: list[Layout]) -> Iterator[str]:
    datasets = [each.place.dataset for layout in layouts for each in layout.entries]
    named = []
    for dataset in {id(dataset): dataset for dataset in datasets}.values():
        named += [(dataset.name, each, f"params.{each}") for each in dataset.params]
        for each in dataset.chosen_values:
            named.append((dataset.name, each.method, f"the entry for {each.method} in 'chosen'"))
    for name, method, what in dict.fromkeys(named):
        if method not in config.known_methods:
            cause = name_hint("method", method, config.known_methods)
            yield f"{what} of the dataset {name} has no effect: {cause}"


def _overruled_by_exhibits(config: Config, layouts: list[Layout]) -> Iterator[str]:
    for layout in layouts:
        for each in layout.entries:
            for key in _overruled(each, config):
                yield f"{key} has no effect where {layout.exhibit.name} sets its own"


def _overruled(each: Planned, config: Config) -> Iterator[str]:
    """The user's keys to which this entry gives another value."""
    place = each.place
    method = config.method(place.method)
    own = method.check(place.params | place.vary)
    for name, key in config.pinned_params(place.method).items():
        if name in own and own[name] != method.params.get(name):
            yield key
    for key in place.set_here:
        if key in config.pinned and key in CELL_KEYS:
            here, asked = place.settings.value_of(key), config.settings.value_of(key)
            # An axis takes the values of a list one by one.
            is_as_asked = set(here) <= set(asked) if CELL_KEYS[key].is_list else here == asked
            if not is_as_asked:
                yield key
    if "dataset" in place.set_here:
        named = config.named_datasets()
        if named and place.dataset not in named:
            yield "dataset"
