import ast
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"cli"},
    {"api"},
    {"pipeline"},
    {"config"},
    {"runner", "tagging"},
    {"report"},
    {"model"},
    {"evaluation", "methods", "features", "downloads"},
    {"data", "numerics"},
]


@pytest.mark.slow
def test_wheel_runs_in_an_empty_folder(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    (tmp_path / "empty").mkdir()
    script = "from rmsl_cli.config.catalog import BUILT_IN; print(BUILT_IN)\n"
    script += "from rmsl_cli.cli.run import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "seeds=1", "n_train=100"],
        cwd=tmp_path / "empty",
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(tmp_path / "site/rmsl_cli/configs"))
    assert "MAP" in done.stdout


@pytest.mark.slow
def test_imports_point_one_way():
    depth = {package: number for number, layer in enumerate(LAYERS) for package in layer}
    for file in (ROOT / "rmsl_cli").rglob("*.py"):
        package = file.relative_to(ROOT).parts[1].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                top, inner, *_ = f"{node.module}.".split(".")
                assert top not in ("hydra", "omegaconf") or package in ("cli", "config"), file
                assert not node.module.startswith("hydra._internal"), file
                if top == "rmsl_cli" and inner in depth and package in depth:
                    assert depth[inner] >= depth[package], f"{file} imports {node.module}"
