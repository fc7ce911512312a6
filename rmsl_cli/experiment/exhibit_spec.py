"""One entry of `exhibits` in a config, checked, with what its protocol adds."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from rmsl_cli.config.config import Config
from rmsl_cli.config.settings import RUN_KEYS, CellSettings, SettingChanges, as_list, check_keys
from rmsl_cli.errors import InputError, warn
from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.experiment.axes import MISSING_KEYS, exhibit_settings
from rmsl_cli.report.example_photos import PICKS
from rmsl_cli.report.exhibit import AVERAGED_KINDS, COMPARED_KINDS, KINDS, LOOKS, MAP_KINDS
from rmsl_cli.report.quoted import read_quoted
from rmsl_cli.report.text.words import joined, label
from rmsl_cli.rules import FLAG, Choice, Number, Rule

# How a plain run's table heads the column of each value.
_COLUMN_HEADINGS = {
    "labeled_per_class": "{} per class",
    "labeled_fraction": "{:g} labelled",
    "missing_views": "missing views {:g}",
    "missing_labels": "missing labels {:g}",
}
# The keys that place cells, in an exhibit and in each of its claims.
PLACING_KEYS = ("with", "base", "rows", "columns")


class _KindLook(NamedTuple):
    """A look that only one kind of exhibit has."""

    kind: str
    rule: Rule


_KIND_LOOKS = {
    "sort": _KindLook("table", FLAG),
    "cited": _KindLook("table", FLAG),
    "log_x": _KindLook("lines", FLAG),
    "pick": _KindLook("examples", Choice(*PICKS)),
    "n_photos": _KindLook("examples", Number(1, 36, whole=True)),
    "n_tags": _KindLook("examples", Number(1, 20, whole=True)),
}
_TEXTS = ("title", "caption", "row_label", "column_label", "value_label", "focus", "against")
_RULES = {
    "compare": Choice("column", "row", "row_across_panels", "none"),
    "published": FLAG,
    "convergence": FLAG,
}
# The keys that a run can set for all its exhibits, each with the kinds that take it.
_RUN_LOOKS = {"notes": KINDS, "average": AVERAGED_KINDS, "quoted": ("table",)}
EXHIBIT_KEYS = (
    "kind",
    "title",
    "protocol",
    "datasets",
    "dataset_in",
    "panels",
    "claims",
    "published",
    "convergence",
    *PLACING_KEYS,
    *LOOKS,
    *_KIND_LOOKS,
    *_RUN_LOOKS,
)


@dataclass(frozen=True)
class ExhibitSpec:
    """What a config says of one exhibit.

    Attributes
    ----------
    name, kind : str
        As in `Exhibit`.
    node : mapping
        Its keys as they are written.
    dataset_in : {"panel", "row", "column", "file"}
        What tells several datasets apart.
    datasets : list of str
        The datasets that it is meant for.
    shared : CellSettings
        The run's settings under the exhibit's protocol.
    own : dict
        What the protocol and the exhibit set, less what the user has set.
    protocol_params : mapping of str to mapping
        The values that the protocol gives each method.
    """

    name: str
    kind: str
    node: Mapping[str, Any]
    dataset_in: str
    datasets: list[str]
    shared: CellSettings
    own: SettingChanges
    protocol_params: Mapping[str, Mapping[str, Any]]

    @classmethod
    def parse(cls, name: str, node: Mapping[str, Any], config: Config) -> "ExhibitSpec":
        """Refuse unknown keys and values."""
        check_keys(node, EXHIBIT_KEYS, f"exhibits.{name}")
        default_kind = "claims" if "claims" in node else "table"
        kind = Choice(*KINDS).check(f"exhibits.{name}.kind", node.get("kind", default_kind))
        _check_values(f"exhibits.{name}", node)
        _check_claims(name, kind, node)
        default_place = "file" if kind == "claims" else "panel"
        dataset_in = Choice("panel", "row", "column", "file").check(
            f"exhibits.{name}.dataset_in", node.get("dataset_in", default_place)
        )

        protocol = _protocol(node.get("protocol"), config)
        of_protocol = config.unpinned(
            exhibit_settings(protocol.get("with", {}), "a protocol's 'with'")
        )
        of_exhibit = config.unpinned(exhibit_settings(node.get("with", {}), "an exhibit's 'with'"))
        own = of_protocol | of_exhibit
        if kind in MAP_KINDS:
            own["measure"] = ["map"]
        only_dataset = own.pop("dataset", None)
        listed = node.get("datasets", protocol.get("datasets", []))
        return cls(
            name,
            kind,
            node,
            dataset_in,
            datasets=[only_dataset] if only_dataset else [str(each) for each in as_list(listed)],
            shared=config.settings.changed(of_protocol),
            own=own,
            protocol_params=protocol.get("params", {}),
        )

    def looks(self, config: Config) -> dict[str, Any]:
        """The fields of its `Exhibit` that say how it is shown."""
        looks = self._axis_labels() | {key: self.node[key] for key in LOOKS if key in self.node}
        for key, look in _KIND_LOOKS.items():
            if key not in self.node:
                continue
            if self.kind == look.kind:
                looks[key] = look.rule.check(f"exhibits.{self.name}.{key}", self.node[key])
            else:
                warn(f"exhibits.{self.name}.{key} has no effect: it is for the kind {look.kind}")
        if "compare" in self.node and self.kind not in COMPARED_KINDS:
            warn(f"exhibits.{self.name}.compare has no effect on the kind {self.kind}")
        for key in looks.keys() & _TEXTS:
            looks[key] = "" if looks[key] is None else label(looks[key])
        return looks | self._run_looks(config)

    def _run_looks(self, config: Config) -> dict[str, Any]:
        """The exhibit's own values, unless it has none or the user has set the run's."""
        looks = {}
        for key, kinds in _RUN_LOOKS.items():
            values = {key: getattr(config.run_settings, key)}
            if key in self.node:
                values[f"exhibits.{self.name}.{key}"] = self.node[key]
                if self.kind not in kinds:
                    warn(f"exhibits.{self.name}.{key} has no effect on the kind {self.kind}")
            checked = [
                read_quoted(value, where) if key == "quoted" else RUN_KEYS[key].check(where, value)
                for where, value in values.items()
            ]
            looks[key] = checked[0] if key in config.pinned else checked[-1]
        return looks

    def _axis_labels(self) -> dict[str, Any]:
        """A figure's axis over a parameter or a setting is named after it."""
        if self.kind not in ("lines", "bars", "surface"):
            return {}
        labels = {}
        for key, look in (("rows", "row_label"), ("columns", "column_label")):
            axis = self.node.get(key) or {}
            name = axis.get("param") or axis.get("setting")
            if name and name != "sweep":
                labels[look] = name
        return labels


def keys_in_columns(config: Config) -> list[str]:
    """The keys whose values head a plain run's columns; none if the measures do."""
    settings = config.settings
    amount = settings.amount_key
    keys = [key for key in (amount, *MISSING_KEYS) if len(settings.value_of(key)) > 1]
    # No row's label tells a sweep's amounts of labels apart.
    is_amount_needed = amount in config.swept or (not keys and len(settings.measure) == 1)
    return [amount, *keys] if is_amount_needed and amount not in keys else keys


def column_heading(values: Mapping[str, Any]) -> str:
    """The heading of a plain run's column, from the value of each key in the columns."""
    return joined(*(_COLUMN_HEADINGS[key].format(value) for key, value in values.items()))


def summary_node(config: Config) -> dict[str, Any]:
    """The one table of a plain run, as a config would write it."""
    settings = config.settings
    columns: list[dict[str, Any]]
    if keys := keys_in_columns(config):
        combinations = product(*map(settings.value_of, keys))
        in_columns = (dict(zip(keys, values, strict=True)) for values in combinations)
        columns = [{"label": column_heading(values), "with": values} for values in in_columns]
    else:
        columns = [{"label": MEASURES[name].label, "measure": name} for name in settings.measure]
    panels = None
    if len(settings.label_noise) > 1:
        panels = {"setting": "label_noise", "label": "label noise {}"}
    return {
        "title": "Results",
        "panels": panels,
        "rows": {"methods": [config.main_method]},
        "columns": {"variants": columns},
        "published": True,
        "convergence": True,
    }


def _protocol(name: Any, config: Config) -> Mapping[str, Any]:
    protocols = config.values["protocols"]
    Choice(None, *protocols).check("protocol", name)
    protocol = protocols.get(name, {})
    check_keys(protocol, ("datasets", "with", "params"), f"protocols.{name}")
    return protocol


def _check_values(where: str, node: Mapping[str, Any]) -> None:
    """Refuse a value of a type that would be ignored, or be taken for true."""
    for key, value in node.items():
        if key in _RULES:
            _RULES[key].check(f"{where}.{key}", value)
        elif key in _TEXTS and isinstance(value, Mapping | list):
            raise InputError(f"{where}.{key} must be a text, not {value!r}; put it in quotes.")
    if isinstance(node.get("cited"), Mapping | list):
        raise InputError(
            f"{where}.cited must be true or false, and takes no rows: it adds the published ones "
            "that come with rmsl. Rows from other papers go under `quoted`."
        )
    latex = node.get("latex", {})
    if not isinstance(latex, Mapping) or not all(isinstance(each, str) for each in latex.values()):
        raise InputError(f"{where}.latex must map labels to LaTeX, as in {{Rho: '$\\rho$'}}.")


def _check_claims(name: str, kind: str, node: Mapping[str, Any]) -> None:
    """Refuse what would leave a claim unjudged after all the training."""
    claims = node.get("claims")
    if kind != "claims" and claims is None:
        return
    if not claims or not isinstance(claims, list):
        raise InputError(f"exhibits.{name} needs a list under `claims:`, each with says and rule.")
    if kind != "claims":
        warn(f"the claims of {name} are not judged, as its kind is {kind}; write kind: claims")
    for axis in ("panels", "rows", "columns"):
        if node.get(axis):
            warn(f"exhibits.{name}.{axis} has no effect: each claim has its own rows and columns")
    said = Counter(str(claim.get("says")) for claim in claims if isinstance(claim, Mapping))
    for says, count in said.items():
        if count > 1:
            raise InputError(f"exhibits.{name} has {count} claims that say '{says}'; reword them.")
