"""The unit of work: one method with its parameters, on one split of some views."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rmsl_cli.data.dataset import Dataset, open_dataset
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.runner.outside.user_code import UserCode
from rmsl_cli.utils.files import SETTLED_SECONDS, Stamps, file_stamp

Params = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Source:
    """Where a dataset is: a file, arrays in `data`, or with neither the built-in digits.

    The file may be a plan, which `opener` reads. `stamps` has the stamp of each file that the
    dataset was made of when the run began.
    """

    name: str
    path: Path | None = None
    stamps: Stamps = field(default=(), repr=False)
    data: Dataset | None = field(default=None, compare=False, repr=False)
    data_id: int = 0
    opener: Callable[[Path], Dataset] = field(default=open_dataset, compare=False, repr=False)

    def __hash__(self) -> int:
        # A plan may name a file for each image, and cells are hashed very often.
        return hash((self.name, self.path, self.data_id))

    def open(self) -> Dataset:
        """Open the dataset as it was when the run began."""
        if self.data is not None:
            return replace(self.data, _file=None, _open_files=None)
        if self.path is None:
            from rmsl_cli.data.digits import digits_dataset

            return digits_dataset()
        self.check_unchanged()
        return self.opener(self.path)

    @property
    def is_settled(self) -> bool:
        """Whether it has files, so old that another write would change their stamps."""
        times = [changed_ns / 1e9 for _, (_, _, changed_ns, _) in self.stamps]
        return bool(times) and time.time() - max(times) > SETTLED_SECONDS

    def check_unchanged(self) -> None:
        """Results are stored under the content seen at the start, so it must still be there."""
        for file, stamp in self.stamps:
            if file_stamp(file) != stamp:
                raise InputError(f"{file} changed during the run; start the run again.")


@dataclass(frozen=True)
class Code:
    """What gives a cell its scores.

    That is a class of ours, a class in a user's file (`user_code`), an estimator to copy
    (`prototype`), a program (COMMAND) or a file of scores (EXTERNAL). `digest` stands for
    `user_code` or `prototype` in comparisons and keys. `file` is the user's class, or a program's
    config. `folder` is where a program runs, or the pack that holds given scores.
    """

    module: str
    class_name: str
    file: Path | None = None
    digest: str = ""
    reconstructed: bool = False
    user_code: UserCode | None = field(default=None, compare=False, repr=False)
    prototype: Any = field(default=None, compare=False, repr=False)
    folder: Path | None = field(default=None, compare=False, repr=False)

    @property
    def is_external(self) -> bool:
        return self.class_name == EXTERNAL.class_name and not self.digest

    @property
    def is_command(self) -> bool:
        return self.class_name == COMMAND.class_name and not self.digest

    @property
    def is_built_in(self) -> bool:
        """Whether it is one of our estimators, whose model can be saved."""
        return bool(self.module) and not self.digest


# Nothing is fitted: the scores are in the file that the parameter `path` names.
EXTERNAL = Code("", "external")
# The parameter `run` is a program with its arguments, which trains and writes the scores.
COMMAND = Code("", "command")


@dataclass(frozen=True)
class Search:
    """Find the parameters with the best mean `measure` over the `judges`, stage by stage.

    A stage lists parameters, each with its values. `budget` is the number of candidates to try.
    In a `race`, candidates are dropped between `heats`, and all are fitted with the `rough` values.
    """

    judges: tuple["Cell", ...]
    stages: tuple[tuple[tuple[str, tuple[Any, ...]], ...], ...]
    measure: str
    budget: int | None = None
    per: str = "cell"
    race: bool = False
    rough: Params = ()
    _spelling: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_spelling", repr((self.stages, self.rough)))

    @property
    def counts(self) -> list[int | str]:
        """The labels per class at which it is judged."""
        return list(dict.fromkeys(judge.protocol.labeled_per_class for judge in self.judges))

    @property
    def heats(self) -> list[list["Cell"]]:
        """The judges that are run together: in a race those of each fold, and else all."""
        by_fold: dict[int, list[Cell]] = {}
        for judge in self.judges:
            fold = judge.protocol.fold
            by_fold.setdefault(fold[0] if fold and self.race else 0, []).append(judge)
        return list(by_fold.values())


@dataclass(frozen=True)
class Tuning:
    """How a cell's parameters are settled: by `search`, if any, and `then` by these values.

    `mode`, `source` and `note` are as in a record; `warning` says why a search was left out.
    """

    mode: str = "none"
    search: Search | None = None
    then: Params = ()
    source: str = "default"
    note: str = ""
    warning: str = ""


@dataclass(frozen=True)
class Cell:
    """Everything that a result depends on."""

    source: Source
    views: tuple[str, ...]
    scaling: str
    protocol: Protocol
    method: str
    code: Code
    params: Params
    tuning: Tuning = Tuning()
    # Python takes 1, 1.0 and True for equal, but to a method they may be a count, a share, a flag.
    _spelling: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_spelling", repr((self.params, self.tuning.then)))

    def with_params(self, changes: Mapping[str, Any]) -> "Cell":
        """The same cell with some parameters changed."""
        return replace(self, params=tuple((dict(self.params) | dict(changes)).items()))

    def with_protocol(self, **changes: Any) -> "Cell":
        """The same cell on another split."""
        return replace(self, protocol=replace(self.protocol, **changes))

    def settled(self, chosen: Mapping[str, Any]) -> "Cell":
        """The cell with the values that its search chose, and nothing left to tune."""
        return replace(self.with_params({**chosen, **dict(self.tuning.then)}), tuning=Tuning())

    def setting(self) -> dict[str, Any]:
        """The protocol and the scaling, less what a record shows on its own."""
        setting = self.protocol.values() | {"scaling": self.scaling}
        del setting["seed"], setting["labeled_per_class"]
        if self.protocol.fold is not None:
            fold, n_folds = self.protocol.fold
            setting["fold"] = f"{fold + 1} of {n_folds}"
            setting["scored_on"] = "validation"
        return setting

    def described(self) -> dict[str, Any]:
        """The cell as plain values, for the store and for a saved model."""
        share = self.protocol.labeled_fraction
        return {
            "dataset": self.source.name,
            "method": self.method,
            "views": list(self.views),
            "seed": self.protocol.seed,
            "labeled_per_class": f"{100 * share:g}%" if share else self.protocol.labeled_per_class,
            **self.setting(),
            "params": dict(self.params),
        }
