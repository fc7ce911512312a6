"""The measures that a run computes, for use on your own scores, and a way to add one."""

from rmsl_cli.evaluation.measures import add_measure
from rmsl_cli.evaluation.precision_recall import (
    annotation_measures,
    average_precisions,
    mean_average_precision,
)

__all__ = ["add_measure", "annotation_measures", "average_precisions", "mean_average_precision"]
