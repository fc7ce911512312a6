"""The schema: the run's own keys, and the values that each may take.

A key is one field of a dataclass here, and one line of configs/config.yaml, which has its default.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from enum import Enum, auto
from operator import attrgetter
from typing import Annotated, Any, Literal, Self, get_args

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.numerics.scaling import SCALINGS
from rmsl_cli.rules import COUNT, FLAG, FRACTION, NON_NEGATIVE, SEED, Choice, Number, Rule
from rmsl_cli.utils.limits import CANDIDATES, SEEDS

# The checked values of some keys, such as those of a `with`, by dotted key.
SettingChanges = dict[str, Any]
CountOrAll = int | Literal["all"]
ViewNames = str | list[str]

COUNT_OR_ALL = Number(1, whole=True, also=("all",))
_COUNT_OR_NULL = Number(1, whole=True, also=(None,))
_SHARE = Number(0, 0.99)


class ValueForm(Enum):
    """How a key's value may be written."""

    ONE = auto()
    ONE_OR_ALL = auto()
    """Null stands for `all`."""
    LIST = auto()
    """One value or several."""
    LIST_OR_NULL = auto()
    """Null stands for an empty list."""
    LIST_OR_COUNT = auto()
    """A count stands for that many numbers, from 0."""


@dataclass(frozen=True)
class SettingKey:
    """What a key may hold.

    Attributes
    ----------
    given_rule : Rule, callable or None
        The rule for each value, or a function that makes it if a user may add to its options.
        A key without a rule is checked where it is read.
    form : ValueForm
        How the value may be written.
    """

    given_rule: Rule | Callable[[], Rule] | None = None
    form: ValueForm = ValueForm.ONE

    @property
    def rule(self) -> Rule | None:
        return self.given_rule() if callable(self.given_rule) else self.given_rule

    @property
    def is_list(self) -> bool:
        """Whether the checked value is always a list, even of one item."""
        return self.form not in (ValueForm.ONE, ValueForm.ONE_OR_ALL)

    def check(self, key: str, value: Any) -> Any:
        """The value in canonical form."""
        if self.form is ValueForm.ONE_OR_ALL and value is None:
            return "all"
        if self.form is ValueForm.LIST_OR_NULL and value in (None, []):
            return []
        if self.form is ValueForm.LIST_OR_COUNT:
            value = _listed_seeds(value)
        rule = self.rule
        if rule is None:
            return value
        if self.is_list and value != []:
            return list(dict.fromkeys(rule.check(key, part) for part in as_list(value)))
        return rule.check(key, value)


def _any_measure() -> Choice:
    return Choice(*MEASURES)


def _measure_of_scores() -> Choice:
    return Choice(*(name for name in MEASURES if MEASURES[name].function))


@dataclass(frozen=True)
class TuneSettings:
    """The keys under `tune`."""

    mode: Annotated[str, SettingKey(Choice("none", "validation", "test"))]
    measure: Annotated[str, SettingKey(_measure_of_scores)]
    folds: Annotated[int, SettingKey(Number(2, 1000, whole=True))]
    max_folds: Annotated[int | None, SettingKey(_COUNT_OR_NULL)]
    budget: Annotated[int | None, SettingKey(Number(1, CANDIDATES.most, whole=True, also=(None,)))]
    race: Annotated[bool, SettingKey(FLAG)]
    per: Annotated[str, SettingKey(Choice("cell", "count", "dataset"))]
    views: Annotated[ViewNames | None, SettingKey()]
    labeled_per_class: Annotated[list[CountOrAll], SettingKey(COUNT_OR_ALL, ValueForm.LIST_OR_NULL)]

    @property
    def is_shared(self) -> bool:
        """Whether one search serves several of a method's cells."""
        return self.per != "cell"


@dataclass(frozen=True)
class CellSettings:
    """The keys that shape a cell, which an exhibit may set too."""

    views: Annotated[ViewNames, SettingKey(form=ValueForm.ONE_OR_ALL)]
    scaling: Annotated[str, SettingKey(Choice(*SCALINGS))]
    labeled_per_class: Annotated[
        list[CountOrAll], SettingKey(Number(0, whole=True, also=("all",)), ValueForm.LIST)
    ]
    n_train: Annotated[CountOrAll, SettingKey(COUNT_OR_ALL)]
    top_classes: Annotated[CountOrAll | None, SettingKey(Number(1, whole=True, also=("all", None)))]
    labeled_fraction: Annotated[
        list[float], SettingKey(Number(0, 1, above_low=True), ValueForm.LIST_OR_NULL)
    ]
    split: Annotated[str, SettingKey(Choice("dataset", "random", "kfold", "folds"))]
    test_fraction: Annotated[float, SettingKey(Number(0, 0.99, above_low=True))]
    validation_fraction: Annotated[float, SettingKey(_SHARE)]
    missing_views: Annotated[list[float], SettingKey(_SHARE, ValueForm.LIST)]
    missing_labels: Annotated[list[float], SettingKey(_SHARE, ValueForm.LIST)]
    seeds: Annotated[list[int], SettingKey(SEED, ValueForm.LIST_OR_COUNT)]
    label_noise: Annotated[list[float], SettingKey(FRACTION, ValueForm.LIST)]
    noise_kind: Annotated[str, SettingKey(Choice("flip", "missing", "add"))]
    single_positive: Annotated[bool, SettingKey(FLAG)]
    scored_on: Annotated[str, SettingKey(Choice("test", "unlabeled", "train"))]
    measure: Annotated[list[str], SettingKey(_any_measure, ValueForm.LIST)]
    tune: TuneSettings

    @classmethod
    def of(cls, checked: SettingChanges) -> Self:
        """From the checked values of a whole config."""
        tune = TuneSettings(**_arguments(checked, TuneSettings, "tune."))
        return cls(**_arguments(checked, cls), tune=tune)

    def changed(self, changes: SettingChanges) -> Self:
        """These settings under some checked values. Keys that are no cell's are passed over."""
        tune = replace(self.tune, **_arguments(changes, TuneSettings, "tune."))
        return replace(self, **_arguments(changes, CellSettings), tune=tune)

    def value_of(self, key: str) -> Any:
        """The value of a dotted key that a config names, as an axis does."""
        return attrgetter(key)(self)

    @property
    def amount_key(self) -> str:
        """The key that says how many images are labelled."""
        return "labeled_fraction" if self.labeled_fraction else "labeled_per_class"

    @property
    def has_noise(self) -> bool:
        return self.label_noise != [0]

    @property
    def is_incomplete(self) -> bool:
        """Whether views are dropped, or labels are hidden."""
        return any(self.missing_views) or any(self.missing_labels) or self.single_positive


@dataclass(frozen=True)
class RunSettings:
    """The keys that hold for a whole run, a sweep included."""

    jobs: Annotated[int | Literal["auto"], SettingKey(Number(1, whole=True, also=("auto",)))]
    store: Annotated[object, SettingKey()]
    store_gb: Annotated[float, SettingKey(NON_NEGATIVE)]
    out: Annotated[object, SettingKey()]
    overwrite: Annotated[bool, SettingKey(FLAG)]
    save: Annotated[
        list[str], SettingKey(Choice("splits", "scores", "models", "pack"), ValueForm.LIST_OR_NULL)
    ]
    rerun: Annotated[bool, SettingKey(FLAG)]
    allow_labels_in_views: Annotated[bool, SettingKey(FLAG)]
    allow_twins: Annotated[bool, SettingKey(FLAG)]
    against: Annotated[object, SettingKey()]
    notes: Annotated[str | None, SettingKey(Choice("short", "all", "none", None))]
    average: Annotated[bool, SettingKey(FLAG)]
    quoted: Annotated[object, SettingKey()]

    @classmethod
    def of(cls, checked: SettingChanges) -> Self:
        """From the checked values of a whole config."""
        return cls(**_arguments(checked, cls))


def _declared_keys(section: Any, prefix: str = "") -> dict[str, SettingKey]:
    """What the fields of a dataclass declare, by dotted key."""
    return {
        prefix + field.name: note
        for field in fields(section)
        for note in get_args(field.type)
        if isinstance(note, SettingKey)
    }


def _arguments(values: SettingChanges, section: Any, prefix: str = "") -> dict[str, Any]:
    """Those of the values that belong to a dataclass, by the names of its fields."""
    names = [field.name for field in fields(section)]
    return {name: values[prefix + name] for name in names if prefix + name in values}


CELL_KEYS = _declared_keys(CellSettings) | _declared_keys(TuneSettings, "tune.")
RUN_KEYS = _declared_keys(RunSettings)
SETTING_KEYS = CELL_KEYS | RUN_KEYS
# The other top-level keys, which are checked where they are read.
SECTIONS = (
    "dataset",
    "datasets",
    "data_dir",
    "method",
    "methods",
    "params",
    "protocols",
    "exhibits",
    "pinned",
    "chosen",
    "format_version",
)


def full_key(key: str) -> str:
    """`tune` is short for `tune.mode`."""
    return "tune.mode" if key == "tune" else key


def as_list(value: Any) -> list[Any]:
    """A config value that may be one item or several."""
    return list(value) if isinstance(value, list | tuple) else [value]


def flatten(node: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value under its dotted key."""
    for key, value in node.items():
        if isinstance(value, Mapping) and value:
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def check_keys(node: Any, valid: Iterable[str], where: str) -> None:
    """Refuse a key that nothing reads."""
    if not isinstance(node, Mapping):
        raise InputError(f"{where} must hold keys and values, not {node!r}.")
    names = list(valid)
    for key in node:
        if key not in names:
            raise unknown_name(f"key in {where}", str(key), names)


def check_settings(node: Mapping[str, Any], where: str = "the config") -> SettingChanges:
    """Some settings, with `tune` flattened and every value in canonical form."""
    if not isinstance(node, Mapping):
        raise InputError(f"{where} must hold keys and values, not {node!r}.")
    flat = {key: value for key, value in node.items() if key != "tune"}
    tune = node.get("tune", {})
    if not isinstance(tune, Mapping):
        tune = {"mode": tune}
    flat |= {f"tune.{key}": value for key, value in tune.items()}
    check_keys(flat, [*SETTING_KEYS, *SECTIONS, "experiment"], where)
    return {key: SETTING_KEYS[key].check(key, flat[key]) for key in flat if key in SETTING_KEYS}


def _listed_seeds(seeds: Any) -> list[Any]:
    """A count of seeds stands for that many, from 0."""
    if isinstance(seeds, list | tuple):
        SEEDS.check(len(seeds), "seeds")
        return list(seeds)
    count = COUNT.check("seeds", seeds)
    SEEDS.check(count, "seeds")
    return list(range(count))
