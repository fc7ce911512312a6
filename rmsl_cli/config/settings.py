"""The schema: the run's own keys, and the values that each may take."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.numerics.scaling import SCALINGS
from rmsl_cli.rules import COUNT, FLAG, FRACTION, NON_NEGATIVE, SEED, Choice, Number, Rule
from rmsl_cli.utils.limits import SEEDS

Settings = dict[str, Any]

_COUNT_OR_ALL = Number(1, whole=True, also=("all",))
_COUNT_OR_NULL = Number(1, whole=True, also=(None,))
_SHARE = Number(0, 0.99)


def cell_rules() -> dict[str, Rule | None]:
    """The keys that shape a cell, which an exhibit may set too. None stands for no rule.

    They are made on each call, since a user may have added a measure.
    """
    return {
        "views": None,
        "scaling": Choice(*SCALINGS),
        "labeled_per_class": Number(0, whole=True, also=("all",)),
        "n_train": _COUNT_OR_ALL,
        "top_classes": Number(1, whole=True, also=("all", None)),
        "labeled_fraction": Number(0, 1, above_low=True),
        "split": Choice("dataset", "random", "kfold", "folds"),
        "test_fraction": Number(0, 0.99, above_low=True),
        "validation_fraction": _SHARE,
        "missing_views": _SHARE,
        "missing_labels": _SHARE,
        "seeds": SEED,
        "label_noise": FRACTION,
        "noise_kind": Choice("flip", "missing", "add"),
        "single_positive": FLAG,
        "scored_on": Choice("test", "unlabeled", "train"),
        "measure": Choice(*MEASURES),
        "tune.mode": Choice("none", "validation", "test"),
        "tune.measure": Choice(*(name for name in MEASURES if MEASURES[name].function)),
        "tune.folds": Number(2, 1000, whole=True),
        "tune.max_folds": _COUNT_OR_NULL,
        "tune.budget": _COUNT_OR_NULL,
        "tune.per": Choice("cell", "dataset"),
        "tune.views": None,
        "tune.labeled_per_class": _COUNT_OR_ALL,
    }


# The keys that hold for a whole run, a sweep included.
RUN_RULES: dict[str, Rule | None] = {
    "jobs": COUNT,
    "store": None,
    "store_gb": NON_NEGATIVE,
    "out": None,
    "overwrite": FLAG,
    "save": Choice("splits", "scores", "models", "pack"),
    "rerun": FLAG,
    "allow_labels_in_views": FLAG,
    "allow_twins": FLAG,
    "against": None,
}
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
_MAY_BE_EMPTY = ("save", "labeled_fraction", "tune.labeled_per_class")
# In checked settings these are always lists, even of one value.
LISTS = ("labeled_per_class", "label_noise", "measure", "seeds", *_MAY_BE_EMPTY)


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


def check_settings(node: Mapping[str, Any], where: str = "the config") -> Settings:
    """Some settings, with `tune` flattened and every value in canonical form."""
    if not isinstance(node, Mapping):
        raise InputError(f"{where} must hold keys and values, not {node!r}.")
    flat = {key: value for key, value in node.items() if key != "tune"}
    tune = node.get("tune", {})
    if not isinstance(tune, Mapping):
        tune = {"mode": tune}
    flat |= {f"tune.{key}": value for key, value in tune.items()}
    rules = cell_rules() | RUN_RULES
    check_keys(flat, [*rules, *SECTIONS, "experiment"], where)
    return {key: _canonical(key, rules[key], flat[key]) for key in flat if key in rules}


def _canonical(key: str, rule: Rule | None, value: Any) -> Any:
    if rule is None:
        return "all" if key == "views" and value is None else value
    if key == "seeds":
        value = _listed_seeds(value)
    if key in _MAY_BE_EMPTY and value in (None, []):
        return []
    if key in LISTS and value != []:
        return list(dict.fromkeys(rule.check(key, part) for part in as_list(value)))
    return rule.check(key, value)


def _listed_seeds(seeds: Any) -> list[Any]:
    """A count of seeds stands for that many, from 0."""
    if isinstance(seeds, list | tuple):
        SEEDS.check(len(seeds), "seeds")
        return list(seeds)
    count = COUNT.check("seeds", seeds)
    SEEDS.check(count, "seeds")
    return list(range(count))


def protocol_of(settings: Settings, seed: int, own_top_classes: int | None) -> Protocol:
    """The protocol of one seed. Keys that have no effect are left at their defaults."""
    split = settings["split"]
    seeds = settings["seeds"]
    shares = settings["labeled_fraction"]
    if split == "kfold" and (len(seeds) < 2 or seeds != list(range(len(seeds)))):
        raise InputError(
            f"split=kfold makes one fold for each seed, and here the seeds are {seeds}. "
            "Set seeds= to the number of folds, 2 or more."
        )
    amount_of_labels = "labeled_fraction" if shares else "labeled_per_class"
    for key in (amount_of_labels, "label_noise"):
        if len(settings[key]) > 1:
            raise InputError(f"this table or figure takes one value of {key}, not {settings[key]}.")
    top_classes = _COUNT_OR_ALL.check(
        "top_classes", settings["top_classes"] or own_top_classes or "all"
    )
    noise = settings["label_noise"][0]
    default = Protocol()
    return Protocol(
        seed=seed,
        labeled_per_class="all" if shares else settings["labeled_per_class"][0],
        n_train=settings["n_train"],
        top_classes=None if top_classes == "all" else top_classes,
        split=split,
        test_fraction=settings["test_fraction"] if split == "random" else default.test_fraction,
        label_noise=noise,
        noise_kind=settings["noise_kind"] if noise else default.noise_kind,
        scored_on=settings["scored_on"],
        n_folds=len(seeds) if split == "kfold" else 0,
        validation_fraction=settings["validation_fraction"],
        labeled_fraction=shares[0] if shares else 0.0,
        missing_views=settings["missing_views"],
        missing_labels=settings["missing_labels"],
        single_positive=settings["single_positive"],
    )
