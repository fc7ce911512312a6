import ast
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import rmsl_cli as rmsl
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.methods.registry import METHODS
from rmsl_cli.runner.cell import Cell, Code, Source
from rmsl_cli.runner.store import stage_code
from rmsl_cli.runner.store.code_hash import Package, our_package
from rmsl_cli.runner.store.definitions import plain_syntax
from rmsl_cli.runner.store.keys import KeyMaker
from rmsl_cli.runner.store.store import Store
from rmsl_cli.runner.worker import Worker
from rmsl_cli.utils.files import digest

OURS = Path(rmsl.__file__).parent
WATCHED = ("ridge", "rmsl", "dca", "kdca", "kpca", "rca")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RMSL_CACHE", str(tmp_path / "cache"))


def code_of(method):
    return Code(*METHODS[method].split(":"))


@pytest.fixture
def changed_by(tmp_path, monkeypatch):
    """Edit a copy of the package, and give the first stage that each method must then repeat."""
    copy = shutil.copytree(OURS, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    make_keys = KeyMaker(Store(tmp_path), Source.open)
    digits = Source("digits"), ("Pixels",), "auto", Protocol()
    cells = [Cell(*digits, method, code_of(method), ()) for method in WATCHED]

    def forget():
        for value in vars(stage_code).values():
            if value is not our_package and hasattr(value, "cache_clear"):
                value.cache_clear()

    def keys():
        package = Package(copy)
        monkeypatch.setattr(stage_code, "our_package", lambda: package)
        forget()
        return [make_keys(cell) for cell in cells]

    def change(*edits):
        before = keys()
        for module, old, new in edits:
            file = copy.joinpath(*module.split(".")[1:]).with_suffix(".py")
            assert old in file.read_text("utf-8")
            file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
        changed = {}
        for method, old, new in zip(WATCHED, before, keys(), strict=True):
            for stage in ("record", "scores", "fit"):
                if getattr(old, stage) != getattr(new, stage):
                    changed[method] = stage
        return changed

    yield change
    forget()


def test_an_edit_to_a_message_or_a_reader_retrains_nothing(changed_by):
    assert not changed_by(
        ("rmsl_cli.runner.shared", "no training image has", "not one training image has"),
        ("rmsl_cli.data.dataset", "file_format.check_version(file)", "pass"),
        ("rmsl_cli.data.masks", "def read_known(", "def read_known(extra, "),
        ("rmsl_cli.utils.text", "\ndef ", "\ndef other_"),
        ("rmsl_cli.numerics.scaling", "\ndef ", "\n# A comment.\ndef "),
    )


def test_an_edit_to_a_solver_retrains_just_its_methods(changed_by):
    assert changed_by(
        ("rmsl_cli.methods.metric.dca", "return ", "return 2 * "),
        ("rmsl_cli.methods.rmsl.dual", "return ", "return 2 * "),
    ) == dict.fromkeys(["dca", "kdca", "rmsl"], "fit")


@pytest.mark.parametrize(
    ("module", "stage"),
    [
        ("rmsl_cli.evaluation.splits", "fit"),
        ("rmsl_cli.runner.scoring", "scores"),
        ("rmsl_cli.evaluation.precision_recall", "record"),
    ],
)
def test_each_stage_hashes_its_own_code(changed_by, module, stage):
    assert changed_by((module, "return ", "return 2 * ")) == dict.fromkeys(WATCHED, stage)


def functions_called_by(method, work):
    """The module and the code of each function of ours that runs inside `method`."""
    called = set()

    def note(frame, event, _):
        module = frame.f_globals.get("__name__", "")
        # What a dataclass generates has no file.
        is_written = frame.f_code.co_filename.endswith(".py")
        if event == "call" and module.startswith("rmsl_cli.") and is_written:
            called.add((module, frame.f_code))

    def watched(*arguments):
        sys.setprofile(note)
        try:
            return method(*arguments)
        finally:
            sys.setprofile(None)

    work(watched)
    return called


@pytest.mark.parametrize("method", METHODS)
def test_every_function_that_a_fit_runs_is_hashed(method, monkeypatch):
    random = np.random.default_rng(0)
    labels = np.eye(3)[np.arange(60) % 3]
    views = {name: labels + random.normal(0, 0.3, labels.shape) for name in "AB"}
    data = rmsl.from_arrays(views, labels, class_vectors=dict.fromkeys(views, np.eye(3)))
    fit = Worker._fit

    def work(watched):
        monkeypatch.setattr(Worker, "_fit", watched)
        results = rmsl.compare(data, method, labeled_per_class=5, n_train=45, seeds=1, store=None)
        assert results.records[0].status == "ok"

    package, hashed_lines = our_package(), set()
    roots = stage_code.fit_roots(code_of(method))
    for module, name in package.reached(roots, stage_code.BESIDE_FITTING):
        for node in package._module(module).statements[name]:
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            hashed_lines |= {(module, line) for line in range(first, node.end_lineno + 1)}
    for_the_record = (stage_code.__name__, "rmsl_cli.runner.environment")
    missed = {
        code.co_qualname
        for module, code in functions_called_by(fit, work)
        if (module, code.co_firstlineno) not in hashed_lines and module not in for_the_record
    }
    assert missed <= {"_check_our_code", "Source.__hash__"}


def small_digest(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / (name if name == "table" else f"{name}.py")).write_text(text)
    return Package(folder).digest(["rmsl_cli.main.fit"])


MAIN = "from rmsl_cli.parts import step\ndef fit(x):\n    return step(x)\n"
PARTS = """
from numpy import sin as wave
SIZE, OTHER = 1, 2
def step(x: int):
    if x < 0:
        raise ValueError("negative")
    warn("careful")
    return wave(x) * SIZE + open(__file__)
def unused():
    return 3
"""


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("= 1, 2", "= 5, 2", True),
        ("sin as", "cos as", True),
        ("x < 0", "x < 1", True),
        ("ValueError", "KeyError", True),
        ("def unused", "wave.mode = 4\ndef unused", True),
        ("def unused", "if True:\n    SIZE = 4\ndef unused", True),
        ("negative", "below zero", False),
        ("careful", "take care", False),
        ("x: int", "x: float", False),
        ("return 3", "return 4", False),
    ],
)
def test_what_counts_as_an_edit(tmp_path, old, new, counts):
    before = small_digest(tmp_path / "small", main=MAIN, parts=PARTS)
    assert (small_digest(tmp_path / "small", parts=PARTS.replace(old, new)) != before) == counts


def test_a_data_file_counts_and_the_place_of_a_module_does_not(tmp_path):
    before = small_digest(tmp_path / "a", main=MAIN, parts=PARTS, table="1")
    moved = {"main": MAIN.replace("parts", "pieces"), "pieces": PARTS, "table": "1"}
    assert small_digest(tmp_path / "b", **moved) == before
    assert small_digest(tmp_path / "b", table="2") != before


def test_code_that_is_named_and_gone_is_an_error():
    with pytest.raises(LookupError, match="no such code"):
        our_package().digest(["rmsl_cli.data.dataset.Dataset.gone"])
    for name in (*stage_code.BESIDE_FITTING, *stage_code.BESIDE_SCORING):
        assert our_package().reached([name])


def test_a_known_hash_needs_no_parsing_and_a_bad_cache_does_no_harm(tmp_path, monkeypatch):
    before = small_digest(tmp_path / "small", main=MAIN, parts=PARTS)
    with monkeypatch.context() as patch:
        patch.delattr(Package, "reached")
        assert small_digest(tmp_path / "small") == before
    (kept,) = (tmp_path / "cache").rglob("*.json")
    kept.write_text("[")
    assert small_digest(tmp_path / "small") == before
    monkeypatch.setenv("RMSL_CACHE", str(kept))
    assert small_digest(tmp_path / "small") == before


def test_a_hash_of_code_is_the_same_under_every_python():
    """A pack's records are found by it. The text has what versions of Python parse differently."""
    text = 'class A:\n    def f(self, x=None):\n        return f"{x:{x}.2f} {x!r}" or [] or b""\n'
    assert digest(plain_syntax(ast.parse(text), [])) == "8e3eeeece7ab2cb1b19bd66342b011ee"
