"""`rmsl-data info`: what a dataset file or a plan holds."""

import argparse
from pathlib import Path

from rmsl_cli.data.dataset import Dataset, open_dataset
from rmsl_cli.data.describe import check_classes, describe
from rmsl_cli.data.file_format import ALLOWANCES, is_plan
from rmsl_cli.importing.inspection import check_values


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="the dataset file or plan to describe")
    add("--classes", action="store_true", help="list every class, not only the first ones")
    add("--quick", action="store_true", help="do not read the views to check their values")
    add("--allow-labels-in-views", action="store_true", help="do not look for labels in the views")
    add("--allow-twins", action="store_true", help="only count the test images that have a twin")


def run(args: argparse.Namespace) -> int:
    """Describe the dataset, and check it."""
    with _opened(args.file) as dataset:
        print(describe(dataset, args.classes), flush=True)
        check_classes(dataset)
        if not args.quick:
            check_values(dataset, [key for key in ALLOWANCES if getattr(args, key)])
    return 0


def _opened(path: Path) -> Dataset:
    if not is_plan(path):
        return open_dataset(path, need_views=False)
    # Hydra loads slowly, and only a plan needs it.
    from rmsl_cli.config.named_datasets import open_checked_plan

    return open_checked_plan(path)
