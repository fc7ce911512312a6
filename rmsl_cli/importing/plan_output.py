"""Writing a proposed plan to a file, with no copy of the data."""

from pathlib import Path

import yaml

from rmsl_cli.data.checks.answers import check_no_answers
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.importing.arrays.plans.opening import open_plan
from rmsl_cli.importing.arrays.plans.plan import Plan
from rmsl_cli.importing.arrays.plans.printing import as_yaml
from rmsl_cli.utils.written import Output


def write_plan(plan: Plan, out: Path, plans: Output) -> Dataset:
    """Write a plan if its dataset passes the checks, and give that dataset, open."""
    name = yaml.safe_dump({"name": out.stem}, allow_unicode=True)
    text = "# Paths are relative to this file.\n" + name + as_yaml(plan, out.parent)
    is_new_folder = not out.parent.exists()
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        # It is read back as a run will read it.
        dataset = open_plan(out, need_views=False, text=text)
        try:
            check_no_answers(dataset, dataset.views, "give --allow-labels-in-views")
            plans.write_text(out, text)
        except BaseException:
            dataset.__exit__()
            raise
    finally:
        if is_new_folder and not out.exists():
            out.parent.rmdir()
    return dataset
