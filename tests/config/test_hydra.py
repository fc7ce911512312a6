"""Hydra's own keys, functions and flags."""

import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
import yaml

from rmsl_cli.config.catalog import Catalog
from rmsl_cli.config.compose import overrides
from rmsl_cli.config.compose.composed_run import compose_run
from tests.config.test_settings import EXAMPLES, own

RIDGE = ("method=ridge", "seeds=1")


@pytest.mark.slow
def test_run_and_sweep_folders(run, toy):
    run(toy, *RIDGE, "hydra.run.dir=runs/${method.name}-${now:%Y}-${hydra.job.name}")
    assert len(list(Path("runs").glob("ridge-2???-rmsl/results.csv"))) == 1
    mine = own("hydra: {sweep: {dir: swept}, run: {dir: single}}\n")
    assert "Output: swept" in run(*mine, "-m", toy, *RIDGE, "method.alpha=1,2").out
    assert "Output: single" in run(*mine, toy, *RIDGE).out
    assert "Output: given" in run(*mine, toy, *RIDGE, "out=given").out
    assert not Path("outputs").exists() and not Path("multirun").exists()


@pytest.mark.slow
def test_a_sweep_in_a_config(run, toy):
    params = "sweeper: {params: {method.alpha: 'range(1, 4)', scaling: 'unit, none'}}"
    mine = own(f"hydra: {{mode: MULTIRUN, {params}}}\n")
    assert len(run(*mine, toy, *RIDGE).rows()) == 6
    assert run(*mine, toy, *RIDGE, "method.alpha=9").column("alpha") == ["9.0"] * 2
    assert len(run(toy, *RIDGE, "hydra.mode=MULTIRUN", "method.alpha=1,2").rows()) == 2
    single = run(*own(f"hydra: {{{params}}}\n"), toy, *RIDGE)
    assert len(single.rows()) == 1 and "hydra.sweeper.params" in single.err


@pytest.mark.slow
def test_glob_sweeps_a_group(run, toy):
    done = run("-m", "-cd", EXAMPLES, toy, "method=glob([*ridge,cent*],exclude=bal*)", "seeds=1")
    assert sorted(done.column("method")) == ["centroid", "kernel_ridge", "ridge"]


def test_each_point_resolves_its_own_references(run, toy):
    done = run("-m", toy, "seeds=1", "method.mu=2,3", "method.gamma=${method.mu}")
    assert done.column("gamma") == ["2.0", "3.0"]


def test_a_sweep_parses_each_argument_once_and_composes_once_for_each_group(monkeypatch):
    parse = Mock(wraps=overrides._parse)
    monkeypatch.setattr(overrides, "_parse", parse)
    catalog = Catalog()
    catalog.compose = Mock(wraps=catalog.compose)
    arguments = ["method=ridge,kernel_ridge", "method.alpha=1,2,3", "hydra.mode=MULTIRUN"]
    run = compose_run(catalog, "config", arguments)
    assert run.is_sweep and [c.values["method"]["alpha"] for c in run.configs] == [1, 2, 3] * 2
    assert (parse.call_count, catalog.compose.call_count) == (3, 2)


def test_a_comma_in_a_path_separates_values_only_in_a_sweep():
    def folders(*more):
        run = compose_run(Catalog(), "config", ["data_dir=it's, here", *more])
        return [config.values["data_dir"] for config in run.configs]

    assert folders() == ["it's, here"]
    assert folders("hydra.mode=MULTIRUN") == ["it's", "here"]


@pytest.mark.slow
def test_printing_configs(run):
    job = yaml.safe_load(run("--cfg", "job", "--resolve", "method=ridge").out)
    assert (job["method"]["alpha"], job["data_dir"]) == (2, "data") and "hydra" not in job
    raw = yaml.safe_load(run("--cfg", "hydra").out)
    assert list(raw) == ["hydra"] and "${now:" in raw["hydra"]["run"]["dir"]
    assert "$" not in yaml.safe_load(run("--cfg", "hydra", "--resolve").out)["hydra"]["run"]["dir"]
    assert {"hydra", "seeds"} <= set(yaml.safe_load(run("--cfg", "all").out))
    assert yaml.safe_load(run("--cfg", "job", "-p", "tune").out)["folds"] == 3
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("label", "labeled_per_class= labeled_fraction= label_noise="),
        ("method=kern", "method=kernel_ridge"),
        ("method=ridge method.al", "method.alpha="),
        ("tune.per=d", "tune.per=dataset"),
        (f"-cd {EXAMPLES} method=cen", "method=centroid"),
    ],
)
def test_completion(run, monkeypatch, line, offered):
    monkeypatch.setenv("COMP_LINE", f"rmsl-run {line}")
    assert run("-sc", "query=bash").out.strip() == offered


@pytest.mark.slow
def test_completion_in_bash():
    script = """eval "$(rmsl-run -sc install=bash)"
        COMP_LINE='rmsl-run dataset=nusw' COMP_CWORD=1 hydra_bash_completion
        echo ${COMPREPLY[0]}"""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shown = subprocess.check_output(["bash", "-c", script], env=os.environ | {"PATH": path})
    assert shown.startswith(b"dataset=nuswide")
