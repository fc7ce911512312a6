"""The unit of work: one method with its parameters, on one split of some views."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from rmsl_cli.data.dataset import Dataset, open_dataset
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.splits import Protocol


def file_stamp(path: Path) -> tuple[int, ...]:
    """Numbers that change whenever a file is written or replaced."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


@dataclass(frozen=True)
class Source:
    """Where a dataset is; without a path, the built-in digits."""

    name: str
    path: Path | None = None
    stamp: tuple[int, ...] = ()

    def open(self) -> Dataset:
        """Open the dataset as it was when the run began."""
        if self.path is None:
            from rmsl_cli.data.digits import digits_dataset

            return digits_dataset()
        self.check_unchanged()
        return open_dataset(self.path)

    def check_unchanged(self) -> None:
        """Results are stored under the content seen at the start, so it must still be there."""
        if self.path is not None and file_stamp(self.path)[:2] != self.stamp[:2]:
            raise InputError(f"{self.path} changed during the run; start the run again.")


@dataclass(frozen=True)
class Code:
    """An estimator class: in one of our modules, or in a user's file."""

    module: str
    class_name: str
    file: Path | None = None


@dataclass(frozen=True)
class Cell:
    """Everything that a result depends on."""

    source: Source
    views: tuple[str, ...]
    scaling: str
    protocol: Protocol
    method: str
    code: Code
    params: tuple[tuple[str, Any], ...]

    def with_params(self, changes: Mapping[str, Any]) -> "Cell":
        """The same cell with some parameters changed."""
        return replace(self, params=tuple((dict(self.params) | dict(changes)).items()))

    def with_protocol(self, **changes: Any) -> "Cell":
        """The same cell on another split."""
        return replace(self, protocol=replace(self.protocol, **changes))

    def setting(self) -> dict[str, Any]:
        """The protocol and the scaling, less what a record shows on its own."""
        setting = asdict(self.protocol) | {"scaling": self.scaling}
        del setting["seed"], setting["labeled_per_class"]
        if self.protocol.fold is not None:
            setting["fold"] = f"{self.protocol.fold[0] + 1} of {self.protocol.fold[1]}"
            setting["scored_on"] = "validation"
        return setting
