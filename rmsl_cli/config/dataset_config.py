"""A dataset's config, checked, and the names of its views."""

import hashlib
import shlex
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from rmsl_cli.config.catalog import config_errors
from rmsl_cli.config.chosen_values import ChosenValues, parse_chosen
from rmsl_cli.config.plan_config import check_hides_no_newer_plan, keys_beside_arrays
from rmsl_cli.config.settings import check_keys
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.file_format import is_plan
from rmsl_cli.data.kinds import view_kind
from rmsl_cli.errors import InputError, MissingDataset
from rmsl_cli.importing.download.origin import Origin
from rmsl_cli.runner.cell import Source
from rmsl_cli.utils.files import file_stamp


@dataclass
class DatasetConfig:
    """The keys of a dataset's config.

    Attributes
    ----------
    name, path : str or None
        What tables call the dataset, and its file or plan. With no name, it takes that of the file.
    builtin : bool
        Whether it is the built-in digits, which have no file.
    published_as : str or None
        Its name in the published tables. They are shown only if the data is that benchmark.
    make : str
        The command that makes the file, for the message that says it is missing.
    views : list of str
        The order of the views. `params` hold only for these views.
    rkml_views : list of str
        The views that `views=rkml` stands for.
    top_classes : int or None
        How many of the most frequent classes are kept, unless the run says otherwise.
    params : dict of str to dict
        Each method's parameters on this dataset.
    params_from : str
        How those values were found, for captions. They then hold for the plain protocol only.
    chosen : list of dict
        What searches chose for each number of labels. Where an entry fits, it replaces `params`.
    tuned_on : str or None
        The benchmark on which they were found. They then apply to no other data.
    data : Dataset or None
        The arrays that a Python caller gave in place of a file.
    network_params : dict of str to dict
        They take the place of `params` wherever a view comes from a network.
    get : dict or None
        Where the dataset is published, for `rmsl-data get`.
    photos : str or None
        The folder or archive from which example photos are shown.
    """

    name: str | None = None
    path: str | None = None
    builtin: bool = False
    published_as: str | None = None
    make: str = "rmsl-data import KIND SOURCE --out {path}"
    views: list[str] = field(default_factory=list)
    rkml_views: list[str] = field(default_factory=list)
    top_classes: int | None = None
    params: dict[str, dict[str, Any]] = field(default_factory=dict)
    params_from: str = ""
    data: Dataset | None = field(default=None, repr=False, compare=False)
    network_params: dict[str, dict[str, Any]] = field(default_factory=dict)
    get: dict[str, Any] | None = None
    photos: str | None = None
    tuned_on: str | None = None
    chosen: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def parse(cls, node: Any) -> "DatasetConfig":
        """Refuse unknown keys."""
        check_keys(node, [part.name for part in fields(cls) if part.name != "data"], "dataset")
        if node.get("builtin") and node.get("path"):
            raise InputError("dataset.path needs dataset=file.")
        sections = {key: node.get(key) or {} for key in ("params", "network_params")}
        for key, values in sections.items():
            if not _is_dict_of_dicts(values):
                raise InputError(
                    f"dataset.{key} must map each method to its parameters and values."
                )
        dataset = cls(**node | sections | {"chosen": node.get("chosen") or []})
        parse_chosen(dataset.chosen)
        return dataset

    @cached_property
    def chosen_values(self) -> list[ChosenValues]:
        return parse_chosen(self.chosen)

    @cached_property
    def origin(self) -> Origin | None:
        """The checked `get` section, if there is one."""
        if not self.get:
            return None
        with config_errors():
            origin = OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(Origin), self.get))
        assert isinstance(origin, Origin)
        for download in origin.downloads:
            algorithm = (download.checksum or "md5").partition(":")[0]
            if Path(download.name).name != download.name or not download.urls:
                raise InputError(f"dataset.get: {download.name} needs a plain name and an address.")
            if algorithm not in hashlib.algorithms_guaranteed:
                raise InputError(f"dataset.get: write {download.name}'s checksum as md5:DIGEST.")
        return origin

    @property
    def make_command(self) -> str:
        """How to make the file, indented for a message."""
        command = self.make.replace("{path}", shlex.quote(str(self.path)))
        return textwrap.indent(command.strip(), "    ")

    @property
    def file(self) -> Path:
        """The dataset file or plan, which need not exist. A plan stands in for a missing file."""
        if self.path is None:
            raise InputError("this dataset needs a file: add dataset.path=FILE.h5.")
        file = Path(str(self.path)).expanduser().absolute()
        plan = file.with_suffix(".yaml")
        return plan if self.name and not file.exists() and plan.is_file() else file

    def with_plan(self, kept: Collection[str] = ()) -> "DatasetConfig":
        """The config with what its plan, if it has one, says of all but the `kept` keys."""
        if self.path is None or not (is_plan(self.file) and self.file.is_file()):
            return self
        keys = keys_beside_arrays(self.file)
        try:
            own = DatasetConfig.parse(keys)
        except InputError as error:
            raise InputError(f"{self.file}: {error}") from error
        return replace(self, **{key: getattr(own, key) for key in keys if key not in kept})

    @property
    def is_at_hand(self) -> bool:
        return self.builtin or self.data is not None or self.file.is_file()

    @cached_property
    def source(self) -> Source:
        """The dataset's place, or an error that says how to make the file."""
        if self.data is not None:
            return Source(str(self.name), data=self.data, data_id=id(self.data))
        if self.builtin:
            return Source(str(self.name))
        if not self.file.is_file():
            raise MissingDataset(self._how_to_come_by(), self)
        name = str(self.name or self.file.stem)
        if not is_plan(self.file):
            if self.name:
                check_hides_no_newer_plan(self.file)
            return Source(name, self.file, ((self.file, file_stamp(self.file)),))
        # The readers of arrays load slowly, and most runs have no plan.
        from rmsl_cli.importing.arrays.plans.opening import open_plan, plan_files

        stamps = tuple((file, file_stamp(file)) for file in plan_files(self.file))
        return Source(name, self.file, stamps, opener=open_plan)

    @property
    def own_features_command(self) -> str:
        """How to use features that the user has, indented for a message."""
        plan = shlex.quote(str(Path(str(self.path)).with_suffix(".yaml")))
        return f"    rmsl-data import arrays FILES --out {plan}"

    @property
    def both_ways(self) -> str:
        """The two ways to this dataset, for a message."""
        return (
            "If you have its features, in HDF5, MATLAB or NumPy files, write a plan that reads "
            f"them where they lie:\n{self.own_features_command}\n"
            f"If not, make the dataset with\n{self.make_command}"
        )

    def _how_to_come_by(self) -> str:
        if is_plan(self.file):
            return f"no plan at {self.file}. Have one proposed with\n{self.own_features_command}"
        ways = self.both_ways if self.name else f"Make it with\n{self.make_command}"
        return (
            f"no dataset file at {self.file}.\n{ways}\n"
            "Or point data_dir= (or RMSL_DATA, or dataset.path=) at where it is."
        )

    def select_views(self, dataset: Dataset, wanted: str | list[str]) -> tuple[str, ...]:
        """Stored view names for `all`, for `rkml`, or for names joined by +."""
        if not dataset.views:
            raise InputError(
                f"{dataset.source} holds labels but no view; add some with rmsl-data extract."
            )
        stored = {name.lower(): name for name in dataset.views}
        if wanted in ("all", "rkml") and wanted not in stored:
            listed = self.rkml_views if wanted == "rkml" else self.views
            in_order = [stored[name.lower()] for name in listed if name.lower() in stored]
            if wanted == "rkml" and in_order:
                return tuple(in_order)
            unlisted = [name for name in dataset.views if name not in in_order]
            return tuple(in_order + unlisted)
        names = wanted if isinstance(wanted, list) else str(wanted).split("+")
        chosen = tuple(dataset.view_name(str(name).strip()) for name in names)
        if len(set(chosen)) < len(chosen) or not chosen:
            raise InputError(
                f"views={'+'.join(chosen)} must name each view once, and at least one."
            )
        return chosen

    def params_for(
        self, method: str, views: tuple[str, ...], set_by_user: Collection[str] = ()
    ) -> Mapping[str, Any]:
        """The dataset's own values for a method, if they were chosen for these views.

        `set_by_user` names those of the method's `params` that hold for networks' views too.
        """
        known = {name.lower() for name in self.views}
        if known and not known.issuperset(name.lower() for name in views):
            return {}
        params = self.params.get(method, {})
        has_network_view = any(view_kind(view, {}) == "network" for view in views)
        if has_network_view and method in self.network_params:
            own = {key: value for key, value in params.items() if key in set_by_user}
            return self.network_params[method] | own
        return params


def _is_dict_of_dicts(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(part, dict) for part in value.values())
