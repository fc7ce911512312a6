"""A plan as a dataset's config: the keys that stand beside its `arrays`."""

import shlex
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from rmsl_cli.config.catalog import Catalog, config_errors
from rmsl_cli.data.file_format import ALLOWANCES
from rmsl_cli.errors import InputError

# They say where a dataset is, which a plan does with `arrays`.
_PLACES = ("path", "builtin", "get", "make")


def keys_beside_arrays(path: Path) -> dict[str, Any]:
    """What a plan's file says of the dataset's name, parameters and so on."""
    # The readers of arrays load slowly, and most runs have no plan.
    from rmsl_cli.importing.arrays.plans.parsing import plan_text, read_plan

    read_plan(path)
    try:
        with config_errors():
            node = OmegaConf.to_container(OmegaConf.create(plan_text(path)), resolve=False)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    assert isinstance(node, dict)
    for key in _PLACES:
        if node.get(key):
            raise InputError(f"{path} is a plan, so its files are in arrays. Remove '{key}'.")
    keys = {str(key): node[key] for key in node if key not in ("arrays", *ALLOWANCES, *_PLACES)}
    if keys.get("photos"):
        keys["photos"] = str(path.parent / Path(str(keys["photos"])).expanduser())
    return keys


def check_hides_no_newer_plan(copy: Path) -> None:
    """A dataset's name means its file before its plan, so that file must not be out of date."""
    plan = copy.with_suffix(".yaml")
    if plan == copy or not plan.is_file():
        return
    from rmsl_cli.importing.arrays.plans.opening import plan_files

    try:
        files = plan_files(plan)
    except InputError:
        # It is no plan, or its files are gone, and then only the copy can be meant.
        return
    if newer := [file for file in files if file.stat().st_mtime > copy.stat().st_mtime]:
        quoted_plan, quoted_copy = shlex.quote(str(plan)), shlex.quote(str(copy))
        raise InputError(
            f"{copy} takes the place of the plan {plan}, but {newer[0]} is newer than it. Remove "
            "or rename the one that you do not mean, or copy the plan's arrays again with\n"
            f"    rmsl-data import arrays {quoted_plan} --out {quoted_copy} --overwrite"
        )


def with_plan_as_path(node: dict[str, Any], catalog: Catalog) -> dict[str, Any]:
    """A composed dataset config, with the path of its file in place of its `arrays`.

    Paths in a plan are relative to its file, which a saved config must therefore name.
    """
    if "arrays" not in node:
        return node
    for name, file in catalog.files["dataset"].items():
        if catalog.load("dataset", name, "").get("arrays") == node["arrays"]:
            own = keys_beside_arrays(file)
            changed = {key: node[key] for key in own if key in node and key != "photos"}
            return own | changed | {"path": str(file)}
    raise InputError(
        "dataset.arrays cannot be set or changed in a run's config. Put the plan into a file of "
        "its own, and give dataset=FILE.yaml."
    )
