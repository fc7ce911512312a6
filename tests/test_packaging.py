import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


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
