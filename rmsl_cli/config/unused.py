"""No setting is lost: each key that the user set takes effect, or a warning names it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rmsl_cli.config.config import Config
from rmsl_cli.config.layout import Layout, Planned
from rmsl_cli.config.run_datasets import Datasets
from rmsl_cli.config.settings import LISTS, cell_rules
from rmsl_cli.errors import InputError, unknown_name, warn
from rmsl_cli.evaluation.splits import VALIDATION_PART


def _searches(each: Planned) -> bool:
    return each.cells[0].tuning.search is not None


def _cross_validates(each: Planned) -> bool:
    search = each.cells[0].tuning.search
    return search is not None and search.judges[0].protocol.fold not in (None, VALIDATION_PART)


def _is_ours_to_draw(key: str, each: Planned) -> bool:
    return getattr(each.cells[0].protocol, key) == each.place.settings[key]


def _shares_a_search(each: Planned) -> bool:
    return _searches(each) and each.place.settings["tune.per"] == "dataset"


# Keys that matter only in some cells: which ones, and what they need.
_CONDITIONAL: dict[str, tuple[Callable[[Planned], bool], str]] = {
    "test_fraction": (lambda each: each.place.settings["split"] == "random", "split=random"),
    "labeled_per_class": (
        lambda e: not e.place.settings["labeled_fraction"],
        "labeled_fraction=null",
    ),
    **{
        key: (
            partial(_is_ours_to_draw, key),
            "a split that leaves it open; the file's folds do not",
        )
        for key in ("validation_fraction", "missing_views", "missing_labels")
    },
    "noise_kind": (lambda each: each.place.settings["label_noise"] != [0], "label_noise"),
    **dict.fromkeys(("tune.measure", "tune.budget", "tune.per"), (_searches, "a search")),
    **dict.fromkeys(
        ("tune.folds", "tune.max_folds"),
        (_cross_validates, "tune=validation on folds of the training images"),
    ),
    **dict.fromkeys(
        ("tune.views", "tune.labeled_per_class"), (_shares_a_search, "tune.per=dataset")
    ),
}


def warn_of_unused(points: Sequence[tuple[Config, list[Layout]]], datasets: Datasets) -> None:
    """A key counts as used if any point of the sweep uses it."""
    entries = [each for _, layouts in points for layout in layouts for each in layout.entries]
    methods = {each.place.method for each in entries}
    messages = [
        f"{key} has no effect without {needed}"
        for key, (matters, needed) in _CONDITIONAL.items()
        if key in points[0][0].pinned and not any(map(matters, entries))
    ]
    if "split" not in points[0][0].pinned:
        messages += _of_folds(entries, datasets)
    searched = {e.place.method for e in entries if _searches(e) or e.place.vary or e.place.sweep}
    for config, layouts in points:
        messages += _of_methods(config, methods, searched)
        messages += _of_datasets(config, layouts)
        for layout in layouts if config.values["exhibits"] else ():
            name = layout.exhibit.name
            overruled = dict.fromkeys(k for e in layout.entries for k in _overruled(e, config))
            messages += [f"{key} has no effect where {name} sets its own" for key in overruled]
    for message in dict.fromkeys(messages):
        warn(message)


def _of_folds(entries: Sequence[Planned], datasets: Datasets) -> Iterator[str]:
    used = {each.cells[0].source for each in entries if each.place.settings["split"] == "folds"}
    for source, dataset in {each.cells[0].source: each.place.dataset for each in entries}.items():
        if source not in used and datasets.open(dataset).folds:
            yield f"the folds of {source.name} have no effect without split=folds"


def _of_methods(config: Config, run: set[str], searched: set[str]) -> Iterator[str]:
    main = config.main_method
    for key in config.pinned_under("method.") if main not in run else ():
        raise InputError(
            f"method.{key} is a setting of {main}, which this run does not use. "
            f"For another method write params.NAME.{key}=VALUE."
        )
    if "method" in config.pinned and main not in run:
        cause = "methods= does not name it" if config.values["methods"] else "no exhibit takes it"
        yield f"method={main} has no effect: {cause}"
    if config.values["methods"] and (absent := [m for m in config.methods([]) if m not in run]):
        yield f"methods=[{','.join(absent)}] has no effect: no exhibit compares methods"
    for method in dict.fromkeys((main, *config.values["params"])):
        for name, key in config.pinned_params(method).items():
            if method not in run:
                yield f"{key} has no effect: {method} is not run"
            elif name.startswith(("grid.", "stages", "start.")) and method not in searched:
                yield f"{key} has no effect without tune=validation or tune=test"


def _of_datasets(config: Config, layouts: list[Layout]) -> Iterator[str]:
    if config.values["datasets"] or config.data_given:
        named = config.named_datasets()
        if "dataset" in config.pinned and named != [config.main_dataset]:
            yield f"dataset={config.main_dataset.name} has no effect beside datasets="
        for key in config.pinned_under("dataset.").keys() & {
            "name",
            "path",
            "published_as",
            "photos",
        }:
            if any(getattr(each, key) != getattr(config.main_dataset, key) for each in named):
                yield f"dataset.{key} has no effect beside datasets= or a dataset's path"
    if "dataset.photos" in config.pinned and all(e.exhibit.kind != "examples" for e in layouts):
        yield "dataset.photos has no effect without an exhibit of examples, as experiment=examples"
    if config.settings["top_classes"] and "dataset.top_classes" in config.pinned:
        yield "dataset.top_classes has no effect beside top_classes="
    places = (each.place for layout in layouts for each in layout.entries)
    for name, method in dict.fromkeys(
        (p.dataset.name, m) for p in places for m in p.dataset.params
    ):
        if method not in config.known_methods:
            hint = str(unknown_name("method", method, config.known_methods)).split(" Valid:")[0]
            yield f"params.{method} of the dataset {name} has no effect: {hint}"


def _overruled(each: Planned, config: Config) -> Iterator[str]:
    """The user's keys to which this entry gives another value."""
    place, method = each.place, config.method(each.place.method)
    own = method.check(place.params | place.vary)
    for name, key in config.pinned_params(place.method).items():
        if name in own and own[name] != method.params.get(name):
            yield key
    for key in (key for key in place.set_here if key in config.pinned and key in cell_rules()):
        here, asked = place.settings[key], config.settings[key]
        if not (set(here) <= set(asked) if key in LISTS else here == asked):
            yield key
    if "dataset" in place.set_here and place.dataset not in (
        config.named_datasets() or [place.dataset]
    ):
        yield "dataset"
