"""The benchmarks take too long to run here. Each must start, and what they share must be right."""

import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rmsl_cli import load

ROOT = Path(__file__).parents[1]
NAMES = sorted(file.stem for file in ROOT.glob("scripts/benchmarks/[a-z]*.py"))
TOY = '''"""A toy."""
from benchlib.figures import Figure
from rmsl_cli import {name} as seconds

def add_arguments(parser):
    parser.add_argument("--times", type=int, default=1)

def run(args):
    yield Figure("seconds", {{"fit": seconds * args.times}}, at_most=10)
'''


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    # A benchmark's run sets it, and this puts it back.
    monkeypatch.setenv("PYTHONPATH", os.environ.get("PYTHONPATH", ""))
    return importlib.import_module("bench")


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_starts_and_is_listed(bench, name, capsys):
    with pytest.raises(SystemExit, match="0"):
        bench.main([name, "--help"])
    module = sys.modules[f"benchmarks.{name}"]
    summary = module.__doc__.splitlines()[0]
    assert summary in capsys.readouterr().out and callable(module.run)
    assert bench.main([]) == 0 and summary in capsys.readouterr().out


def test_the_benchmarks_are_those_that_the_results_name():
    results = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    assert set(re.findall(r"(?:`bench|bench\.py) (\w+)", results)) == set(NAMES)
    made = re.search(r"BENCHMARKS \?= (.*)", (ROOT / "Makefile").read_text())[1].split()
    assert set(made) <= set(NAMES)


def test_a_figure_meets_its_target_only_if_every_number_does(bench):
    Figure = bench.figures.Figure
    assert Figure("a", 3).meets_target and Figure("a", 3, at_least=3, at_most=3).meets_target
    assert not Figure("a", {"x": 1, "y": 4}, at_most=3).meets_target
    assert not Figure("a", float("nan"), at_least=0).meets_target
    assert str(Figure("a", -1, at_least=0)) == "a: -1  [MISSED: at least 0]"
    turns = [Figure("a", {"x": 1}, at_most=2), Figure("a", {"x": 4}, at_most=2)]
    assert bench.figures.mean_of(turns) == Figure("a", {"x": 2.5}, at_most=2)


def test_generated_data_is_a_dataset_file(bench, tmp_path):
    generated = importlib.import_module("benchlib.generated")
    generated.write_generated(tmp_path / "a.h5", 30, 10, {"B": 4, "A": 6}, 3)
    with load(tmp_path / "a.h5") as data:
        assert [(name, X.shape[1]) for name, X in data.views.items()] == [("B", 4), ("A", 6)]
        assert data.split.tolist() == [0] * 30 + [1] * 10


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the benchmarks need the resource module")
@pytest.mark.parametrize("later_name", ["SECONDS", "RENAMED"])
def test_a_benchmark_runs_beside_a_commit(later_name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "scripts/benchlib", "scripts/benchlib")
    shutil.copy(ROOT / "scripts/bench.py", "scripts")

    def write(name, seconds):
        files = {"rmsl_cli/__init__.py": f"{name} = {seconds}\n"}
        files["scripts/benchmarks/toy.py"] = TOY.format(name=name)
        for path, text in files.items():
            Path(path).parent.mkdir(exist_ok=True)
            Path(path).write_text(text)

    def beside(commit):
        words = [sys.executable, "scripts/bench.py", "toy", "--times", "2", "--beside", commit]
        return subprocess.run(words, capture_output=True, text=True)

    write("SECONDS", 4)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "First"]):
        subprocess.run(["git", *words], check=True, capture_output=True)
    write(later_name, 6)
    done = beside("HEAD")
    assert "| seconds: fit | 8 | 12 | 1.50 |" in done.stdout and done.returncode == 1
    assert ("its own version" in done.stdout) == (later_name == "RENAMED")
    assert "has no commit nowhere" in beside("nowhere").stderr
