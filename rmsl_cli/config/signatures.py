"""What stands behind a method's name: its code, and its parameters with their rules."""

import inspect
from dataclasses import dataclass, field
from typing import Any

from rmsl_cli.rules import Rule
from rmsl_cli.runner.cell import Code

NO_VALUE = inspect.Parameter.empty
# The keys of a method's config that describe the method or its search.
NOT_PARAMETERS = (
    "name",
    "label",
    "latex",
    "reconstructed",
    "grid",
    "stages",
    "start",
    "rough",
    "no_effect",
    "_convert_",
)
EXTERNAL_HELP = """Scores that were made elsewhere, on the splits of `save=[splits]`.

Parameters
----------
path : str
    Each split's file of scores. It may hold `{seed}`, `{labeled_per_class}`, `{dataset}`, `{views}`
    and other keys of the split, such as `{label_noise}`. No file may serve two training sets.
probabilities : bool
    Whether the scores are probabilities, which thresholded measures then cut at 0.5.
"""


@dataclass(frozen=True)
class Signature:
    """A method's code and parameters. `rules` has None for a parameter with no stated range."""

    code: Code
    rules: dict[str, Rule | None]
    defaults: dict[str, Any] = field(default_factory=dict)


def config_name(parameter: str) -> str:
    """A parameter as configs spell it."""
    return "lambda" if parameter == "lam" else parameter
