"""run.yaml and tuned.yaml: the files that repeat a run, or a whole sweep."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rmsl_cli.config.catalog import SECTION_OF_GROUP
from rmsl_cli.config.compose.overrides import as_text
from rmsl_cli.config.compose.pins import USER_FILE
from rmsl_cli.config.compose.references import Unresolved, escaped, unresolved
from rmsl_cli.config.config import Config
from rmsl_cli.config.settings import flatten
from rmsl_cli.experiment.saved_configs import saved_config, to_yaml
from rmsl_cli.experiment.sweep_curves import MANY_KEYS
from rmsl_cli.runner.cell import Search
from rmsl_cli.runner.tuning import Chosen

_ABSENT = object()


def run_files(
    configs: Sequence[Config], choices: Mapping[Search, Chosen], tuned_on_test: bool
) -> dict[str, str]:
    """The files' texts by name. A sweep over one or two keys also gets them for each point."""
    first = configs[0]
    header = ""
    if tuned_on_test:
        header += "# tune=test: parameters were chosen on the test set.\n"
    if first.methods_given or first.data_given:
        header += "# From Python: data and methods that were passed as objects are not here.\n"

    def text_of(saved: dict[str, Any], config: Config) -> str:
        if "pack" in config.run_settings.save:
            saved = _for_another_machine(saved, config)
        return header + to_yaml(saved)

    choices_by_stem: dict[str, Mapping[Search, Chosen]] = {"run": {}}
    if choices:
        choices_by_stem["tuned"] = choices
    texts = {}
    for stem, chosen in choices_by_stem.items():
        whole = saved_config(first, chosen)
        if first.swept:
            whole = _as_sweep(whole, configs)
        texts[f"{stem}.yaml"] = text_of(whole, first)
        if 0 < len(first.swept) < MANY_KEYS:
            for number, config in enumerate(configs):
                texts[f"{stem}-{number}.yaml"] = text_of(saved_config(config, chosen), config)
    return texts


def _as_sweep(saved: dict[str, Any], configs: Sequence[Config]) -> dict[str, Any]:
    """The first point's config, with the sweep in Hydra's own terms."""
    first = configs[0]
    replaced = [SECTION_OF_GROUP[key] for key in first.swept if key in SECTION_OF_GROUP]
    # These are saved as the first point has them: the sweep sets them anew, or all points use them.
    # A swept dictionary is merged into the saved one, so the first point's must not be saved.
    plain_keys = [key for key, value in first.swept.items() if not isinstance(value, dict)]
    as_in_first = {*plain_keys, *replaced, "pinned", "chosen", "datasets"}

    def common_part(section: dict[str, Any], of_points: list[Any], prefix: str) -> dict[str, Any]:
        """A value that follows a swept key is saved as its reference, or left to its group."""
        kept = {}
        for name, value in section.items():
            key = f"{prefix}{name}"
            values = [point.get(name, _ABSENT) for point in of_points]
            if key in as_in_first or all(each == values[0] for each in values):
                kept[name] = value
            elif all(isinstance(each, dict) for each in values):
                kept[name] = common_part(value, values, f"{key}.")
            elif key in first.references:
                kept[name] = unresolved(first.references[key])
        return kept

    common = common_part(saved, [config.values for config in configs], prefix="")
    sweeper = {"params": _sweeper_params(configs, replaced)}
    return common | {"hydra": {"mode": "MULTIRUN", "sweeper": sweeper}}


def _sweeper_params(configs: Sequence[Config], replaced: list[str]) -> dict[str, Unresolved]:
    """The swept keys, and what the user set in the sections that a swept group replaces."""
    first = configs[0]
    inside_replaced = tuple(f"{section}." for section in replaced)
    texts: dict[str, list[str]] = {}
    for key, value in flatten(first.values):
        if key.startswith(inside_replaced) and first.pinned.get(key) == USER_FILE:
            if key in first.references:
                texts[key] = [as_text(first.references[key])]
            else:
                texts[key] = [escaped(as_text(value))]
    for config in configs:
        for override in config.overrides:
            if override.key in first.swept or override.key.startswith(inside_replaced):
                texts.setdefault(override.sign + override.key, []).append(override.text)
    return {key: Unresolved(",".join(dict.fromkeys(values))) for key, values in texts.items()}


def _for_another_machine(saved: dict[str, Any], config: Config) -> dict[str, Any]:
    """Without this machine's folders, so that the other one's defaults apply."""
    # Whoever gets a pack wants its records, even if they were made by training anew.
    portable = saved | {"rerun": False}
    for key in ("store", "out", "data_dir"):
        is_default = key not in config.pinned
        if is_default or Path(str(saved.get(key))).expanduser().is_absolute():
            portable.pop(key, None)
    if "dataset.path" in config.references and "dataset" in saved:
        path = Unresolved(config.references["dataset.path"])
        portable["dataset"] = saved["dataset"] | {"path": path}
    return portable
