"""Opening the dataset of a plan's file, with its views left where they lie."""

import os
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import h5py

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.masks import Masks
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.plans.library import Library, files_of, open_library
from rmsl_cli.importing.arrays.plans.parsing import read_plan
from rmsl_cli.importing.arrays.plans.plan import Plan, Reference
from rmsl_cli.importing.arrays.plans.printing import showing_plan
from rmsl_cli.importing.arrays.plans.reader import Reader
from rmsl_cli.importing.arrays.plans.scans import scan_of
from rmsl_cli.importing.arrays.variables import Variable


def plan_files(path: Path) -> list[Path]:
    """A plan's file, and every file that it names."""
    return [path, *files_of(read_plan(path))]


def open_plan(path: Path, need_views: bool = True, text: str | None = None) -> Dataset:
    """The dataset of a plan. Its files stay open until a `with` block around it ends."""
    plan = read_plan(path, text)
    with ExitStack() as stack, showing_plan(path):
        if need_views and not plan.views:
            raise InputError("arrays names no view. Add one, as in views: {LLC: llc.h5:features}")
        library = open_library(plan, stack)
        check_lies_in_its_files(plan, library)
        dataset = scanned(Reader(plan, library, str(path)).dataset)
        dataset._open_files = stack.pop_all()
    return dataset


def scanned(dataset: Dataset) -> Dataset:
    """A plan's dataset with its views checked and hashed, and with masks for their rows of NaN."""
    present = {}
    for name, view in dataset.views.items():
        view.scan = scan_of(view, name)
        present[name] = ~view.scan.is_absent
        if not present[name].any():
            raise InputError(f"view {name} holds nothing but NaN. Leave it out.")
    return replace(dataset, masks=Masks.of(present, dataset.masks.known))


def check_lies_in_its_files(plan: Plan, library: Library) -> None:
    """Refuse HDF5's links to other files, since an edit to those would go unseen."""
    named = set(plan.references())
    for variable in library.variables:
        is_used = {Reference.to(variable), Reference(variable.file.origin)} & named
        if is_used and _lies_elsewhere(variable):
            raise InputError(
                f"{variable} only links to values in another file. Name that file in the plan, or "
                "copy the values with: rmsl-data import arrays FILES --out mine.h5"
            )


def _lies_elsewhere(variable: Variable) -> bool:
    values = variable.matrix and variable.matrix.values
    if not isinstance(values, h5py.Dataset):
        return False
    file = variable.file
    is_linked = file.is_plain and not os.path.samefile(values.file.filename, file.path)
    return bool(is_linked or values.is_virtual or values.external)
