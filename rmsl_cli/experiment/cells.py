"""From a place to its cells, one per seed, with the searches that will set their parameters."""

from dataclasses import dataclass, replace

from rmsl_cli.config.config import Config
from rmsl_cli.experiment.axes import Place
from rmsl_cli.experiment.judges import judges_of
from rmsl_cli.experiment.run_datasets import Datasets
from rmsl_cli.experiment.searches import open_stages, search_of, with_effect
from rmsl_cli.experiment.tuned_on import with_applicable_values
from rmsl_cli.experiment.untuned_cell import at_start, dataset_params, fixed_params, untuned_cell
from rmsl_cli.runner.cell import Cell, Params, Search, Tuning

_NOTHING_HELD_OUT = (
    "tune=validation needs two labels per class; with fewer, the config's values stand"
)


@dataclass(frozen=True)
class _Tunings:
    """The five ways in which the parameters at one place can be settled.

    Attributes
    ----------
    mode : {"none", "validation", "test"}
        What a search would be judged on.
    then : Params
        The values that are set after any search.
    source, note : str
        Where the values come from if there is no search, as a record says it.
    """

    mode: str
    then: Params
    source: str
    note: str

    def searched(self, search: Search) -> Tuning:
        """A search chooses them."""
        return Tuning(self.mode, search, self.then, source="search")

    def nothing_held_out(self) -> Tuning:
        """There are too few labels to judge a search on."""
        return Tuning(then=self.then, source=self.source, note=self.note, warning=_NOTHING_HELD_OUT)

    def drawn_stage(self) -> Tuning:
        """No search comes before the stage that is drawn. A curve on the test set is marked so."""
        mode = "test" if self.mode == "test" else "none"
        return Tuning(mode, then=self.then, source=self.source, note=self.note)

    def no_grid(self) -> Tuning:
        """Tuning was asked for, but nothing is left to search, and the defaults stand."""
        return Tuning(then=self.then, source="no_grid")

    def as_configured(self) -> Tuning:
        """The dataset's values or the defaults stand."""
        return Tuning(then=self.then, source=self.source, note=self.note)


def cells_at(place: Place, config: Config, datasets: Datasets) -> tuple[Cell, ...]:
    """The cells whose records fill one entry."""
    place = replace(place, dataset=with_applicable_values(place, config, datasets))
    if place.sweep and place.settings.tune.per == "count" and "tune.per" not in config.pinned:
        # A drawn stage must follow the best point of the figure before it.
        place = replace(place, settings=place.settings.changed({"tune.per": "cell"}))
    tune = place.settings.tune
    # The paper's figures of a parameter follow its search, which is on the test set.
    mode = "test" if place.sweep and "tune.mode" not in config.pinned else tune.mode
    is_tuned = mode != "none"
    if is_tuned and tune.is_shared and open_stages(place, config):
        place = _under_shared_search(place)
    stages = open_stages(place, config) if is_tuned or place.sweep else ()
    tunings = _tunings_at(place, mode, config)
    cells = [untuned_cell(place, seed, config, datasets) for seed in place.settings.seeds]

    wants_search = is_tuned and bool(stages)
    judges = [judges_of(place, cell, mode, config, datasets) for cell in cells if wants_search]
    if wants_search and all(judges):
        stages = with_effect(stages, judges[0], place, config, datasets)
        wants_search = bool(stages)
    can_search = wants_search and all(judges)
    if can_search or place.sweep:
        cells = [at_start(cell, place, config) for cell in cells]

    if can_search:
        return tuple(
            replace(cell, tuning=tunings.searched(search_of(its_judges, stages, place, config)))
            for cell, its_judges in zip(cells, judges, strict=True)
        )
    if wants_search:
        return _all_with(tunings.nothing_held_out(), cells)
    if place.sweep:
        return _all_with(tunings.drawn_stage(), cells)
    if is_tuned and not _takes_dataset_values(place, config):
        return _all_with(tunings.no_grid(), cells)
    return _all_with(tunings.as_configured(), cells)


def _all_with(tuning: Tuning, cells: list[Cell]) -> tuple[Cell, ...]:
    return tuple(replace(cell, tuning=tuning) for cell in cells)


def _tunings_at(place: Place, mode: str, config: Config) -> _Tunings:
    then = tuple(config.method(place.method).check(place.vary).items())
    if _takes_dataset_values(place, config):
        return _Tunings(mode, then, source="dataset", note=place.dataset.params_from)
    return _Tunings(mode, then, source="default", note="")


def _takes_dataset_values(place: Place, config: Config) -> bool:
    """Whether any value that the dataset's config has for the method is left standing."""
    overruled = {*fixed_params(place, config), *place.vary}
    if place.sweep:
        overruled.update(config.method(place.method).start)
    return bool(dataset_params(place, config).keys() - overruled)


def _under_shared_search(place: Place) -> Place:
    """The place with tune.per=dataset or tune.per=count.

    The search stands in for the dataset's values. With one search for the whole dataset, an entry's
    own values are set after it, so that they do not give that entry a search of its own.
    """
    dataset = replace(place.dataset, params={}, network_params={})
    if place.settings.tune.per == "count":
        # Late fusion or another loss is another baseline, and deserves its own values.
        return replace(place, dataset=dataset)
    return replace(place, dataset=dataset, params={}, vary=place.params | place.vary)
