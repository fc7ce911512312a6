"""A split as the arrays of its file, which `save=[splits]` writes and a command reads."""

from typing import Any

import numpy as np

from rmsl_cli.evaluation.partition import has_validation_part
from rmsl_cli.evaluation.protocol import VALIDATION_PART
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.shared import Shared


def split_arrays(cell: Cell, shared: Shared) -> dict[str, Any]:
    """Row numbers, the training labels and the classes; no label of a scored image."""
    dataset, split = shared.dataset(cell.source), shared.split(cell)
    arrays = {"train": split.train, "test": split.test, "train_labels": split.train_labels}
    if has_validation_part(dataset, cell.protocol) and cell.protocol.fold != VALIDATION_PART:
        validation = cell.with_protocol(fold=VALIDATION_PART, n_reference=0)
        arrays["validation"] = shared.split(validation).test
    present = shared.present(cell, np.arange(len(dataset)))
    if not present.all():
        arrays["present"] = present
        arrays["views"] = np.array(cell.views)
    arrays["classes"] = np.array(split.classes)
    return arrays
