"""Which of our code can change the numbers of each stage.

The readers are not here, since a key holds the hash of the data that they gave. The code is named
as text, so that a run that trains nothing need not import it.
"""

from functools import cache

from rmsl_cli.runner.cell import Code
from rmsl_cli.runner.store.code_hash import our_package
from rmsl_cli.utils.files import digest

FITTING = (
    "rmsl_cli.runner.shared",
    "rmsl_cli.runner.building",
    "rmsl_cli.runner.worker.Worker._fit",
    # That code is given these objects, and does not make them.
    "rmsl_cli.data.dataset.Dataset.__len__",
    "rmsl_cli.data.dataset.Dataset.read",
    "rmsl_cli.data.masks.Fold",
    "rmsl_cli.data.masks.Masks",
    "rmsl_cli.importing.arrays.plans.view.PlannedView",
    "rmsl_cli.evaluation.protocol.Protocol",
    "rmsl_cli.runner.cell.Code",
)
# The fit calls these only for its record and its messages.
BESIDE_FITTING = (
    "rmsl_cli.utils.text.listing",
    "rmsl_cli.errors.unknown_name",
    "rmsl_cli.runner.environment.environment",
    "rmsl_cli.runner.worker._check_our_code",
)
_GIVEN_SCORES = ("rmsl_cli.runner.outside.external.read_given_scores",)
_COMMANDS = (
    "rmsl_cli.runner.outside.command.arguments.filled",
    "rmsl_cli.runner.outside.command.data_file",
    "rmsl_cli.runner.split_file",
    *_GIVEN_SCORES,
)
SCORING = ("rmsl_cli.runner.scoring",)
# Scoring only asks whether a model is one of these. If it is, the key of its fit has the code.
BESIDE_SCORING = ("rmsl_cli.methods.rmsl.estimator.RMSL",)
MEASURING = ("rmsl_cli.evaluation.evaluate", "rmsl_cli.evaluation.jackknife")
_DECIDING = ("rmsl_cli.runner.deciding", "rmsl_cli.runner.cell.Cell.with_protocol")
_READING = ("rmsl_cli.data.dataset",)


def fit_roots(code: Code) -> list[str]:
    """A method's code, and the code that splits, scales and builds it."""
    if code.is_external:
        return [*FITTING, *_GIVEN_SCORES]
    if code.is_command:
        return [*FITTING, *_COMMANDS]
    if code.digest:
        # Someone else's code may reach any of our methods in ways that are not followed here.
        return [*FITTING, *_method_modules()]
    return [*FITTING, f"{code.module}.{code.class_name}"]


@cache
def code_digest(code: Code) -> str:
    """A hash of the code behind a method's fit."""
    ours = our_package().digest(fit_roots(code), BESIDE_FITTING)
    return digest(code.class_name, code.digest, ours)


@cache
def scoring_digest() -> str:
    """A hash of the code that takes a fitted model to its scores."""
    return our_package().digest(SCORING, BESIDE_SCORING)


@cache
def measuring_digest() -> str:
    """A hash of the code that takes scores to measures."""
    return our_package().digest(MEASURING)


@cache
def deciding_digest() -> str:
    """A hash of the code that takes scores to decisions, and measures those."""
    return our_package().digest([*_DECIDING, *MEASURING, "rmsl_cli.evaluation.decisions"])


@cache
def reading_digest() -> str:
    """A hash of the code that reads a dataset file, on which the kept hash of a view depends."""
    return our_package().digest(_READING)


def package_digest() -> str:
    """A hash of all code of ours that the key of a built-in method may depend on."""
    fits = our_package().digest([*FITTING, *_method_modules()], BESIDE_FITTING)
    return digest(fits, scoring_digest(), measuring_digest())


def _method_modules() -> list[str]:
    return our_package().modules_in("rmsl_cli.methods", "rmsl_cli.numerics")
