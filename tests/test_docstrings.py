"""The docstrings agree with the code, and their examples run.

The reference manual and `rmsl-run --list METHOD` are made from them. The registered methods' fitted
attributes are checked in test_contract.py, which fits them all.
"""

import ast
import dataclasses
import doctest
import inspect
from importlib import import_module
from pathlib import Path

import pytest
import yaml
from sklearn.linear_model import LogisticRegression

import rmsl_cli as rmsl
from rmsl_cli.methods.anchored_ridge import AnchoredRidge
from rmsl_cli.methods.loop.audit import Audit
from rmsl_cli.methods.loop.photo_space import Settings
from rmsl_cli.methods.metric.base import ConstrainedLearner, EmbeddingLearner
from rmsl_cli.methods.metric.lfda import LDA
from rmsl_cli.methods.registry import METHODS, method_class
from rmsl_cli.methods.scikit import ScikitLearn
from rmsl_cli.numerics.kernels import Kernel
from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.numerics.view import View
from tests.documented import assert_fitted_attributes_are_documented, entries_of

ROOT = Path(__file__).parents[1]
REQUIRED = inspect.Parameter.empty

ESTIMATORS = [
    *dict.fromkeys(map(method_class, METHODS)),
    rmsl.Annotator,
    rmsl.EarlyFusion,
    rmsl.LateFusion,
    ScikitLearn,
    AnchoredRidge,
    EmbeddingLearner,
    ConstrainedLearner,
    LDA,
]
MAIN_CLASSES = [*ESTIMATORS, rmsl.Loop, Audit, rmsl.Model]
PUBLIC_METHODS = [
    member
    for cls in MAIN_CLASSES
    for name, member in vars(cls).items()
    # scikit-learn adds methods of its own to each estimator.
    if inspect.isfunction(member) and member.__module__ == cls.__module__ and name[0] != "_"
]
CALLABLES = [*MAIN_CLASSES, *PUBLIC_METHODS, rmsl.load_model, Settings, Kernel, Scaler, View]

WITH_EXAMPLES = [
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for file in sorted(ROOT.glob("rmsl_cli/**/*.py"))
    if ">>> " in file.read_text(encoding="utf-8")
]


def actual_defaults(target):
    """Each parameter's default by its name, or REQUIRED."""
    parameters = inspect.signature(target).parameters
    defaults = {name: each.default for name, each in parameters.items() if name != "self"}
    if dataclasses.is_dataclass(target):
        for field in dataclasses.fields(target):
            if field.default_factory is not dataclasses.MISSING:
                defaults[field.name] = field.default_factory()
    return defaults


@pytest.mark.parametrize("target", CALLABLES, ids=lambda target: target.__qualname__)
def test_every_parameter_is_explained_with_its_type_and_default(target):
    entries = entries_of(target, "param")
    defaults = actual_defaults(target)
    assert sorted(entry.arg_name for entry in entries) == sorted(defaults)
    for entry in entries:
        assert entry.type_name, f"{entry.arg_name} has no type"
        assert entry.description, f"{entry.arg_name} is not explained"
        stated = REQUIRED if entry.default is None else ast.literal_eval(entry.default)
        assert stated == defaults[entry.arg_name], f"{entry.arg_name} has another default"


@pytest.mark.parametrize(
    "model",
    [rmsl.LateFusion(AnchoredRidge()), ScikitLearn(LogisticRegression()), AnchoredRidge(), LDA()],
    ids=lambda model: type(model).__name__,
)
def test_unregistered_estimators_list_their_fitted_attributes(model):
    model.fit([[0.0, 1.0], [1.0, 0.0]], [[1, -1], [-1, 1]])
    assert_fitted_attributes_are_documented(model)


@pytest.mark.parametrize("name", METHODS)
def test_a_method_gives_its_name_and_says_if_it_is_a_reconstruction(name):
    text = method_class(name).__doc__
    config = yaml.safe_load((ROOT / f"configs/method/{name}.yaml").read_text())
    assert f"{name}`" in text, f"the docstring must hold `method={name}`"
    if config.get("reconstructed"):
        assert "reconstruction" in text


@pytest.mark.slow
@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RMSL_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("RMSL_STORE", raising=False)
    outcome = doctest.testmod(import_module(module), verbose=False)
    assert outcome.attempted > 0
    assert outcome.failed == 0, "the captured output shows which"
