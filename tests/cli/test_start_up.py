"""A command loads only the libraries that its work needs. They are most of a short run's time."""

import gc
import subprocess
import sys

import pytest

from rmsl_cli.cli.loading import loading_libraries

_MAIN = """
import atexit, sys
from rmsl_cli.cli import start
atexit.register(lambda: print("\\nloaded:", *{name.partition(".")[0] for name in sys.modules}))
getattr(start, sys.argv.pop(1))()
"""


def output_and_libraries(*words):
    done = subprocess.run([sys.executable, "-c", _MAIN, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    output, _, loaded = done.stdout.rpartition("loaded:")
    return output, set(loaded.split())


@pytest.mark.slow
def test_a_stored_run_loads_neither_the_estimators_nor_the_drawing(toy):
    command = ("run", toy, "methods=[rmsl,ridge]", "seeds=1", "labeled_per_class=5")
    assert {"sklearn", "matplotlib"} <= output_and_libraries(*command)[1]
    output, libraries = output_and_libraries(*command)
    assert "0 cells run" in output and not libraries & {"sklearn", "matplotlib", "pandas"}


@pytest.mark.slow
def test_looking_at_a_dataset_needs_no_library_of_the_runs(toy):
    _, libraries = output_and_libraries("data", "info", "toy.h5")
    assert "h5py" in libraries and not libraries & {"sklearn", "scipy", "pandas", "hydra"}


@pytest.mark.slow
@pytest.mark.parametrize("command", [["data", "extract"], ["tag"]])
def test_the_options_for_photos_do_without_the_libraries_that_fit_and_encode(command):
    output, libraries = output_and_libraries(*command, "--help")
    assert "--sift-step" in output and not libraries & {"sklearn", "torch"}


def test_the_collector_runs_again_after_a_failed_import():
    with pytest.raises(ImportError), loading_libraries():
        assert not gc.isenabled()
        raise ImportError
    assert gc.isenabled()


@pytest.mark.slow
def test_python_reads_a_dataset_without_the_estimators(toy):
    script = "import sys, rmsl_cli; rmsl_cli.load('toy.h5'); assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
