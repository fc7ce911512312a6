import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of third-party data, which is not part of the project."""
    beside_checkout = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("RMSL_TEST_DATA", beside_checkout))
    if not folder.is_dir():
        pytest.skip("third-party test data is absent; set RMSL_TEST_DATA to its folder")
    return folder


@pytest.fixture
def release():
    """The commit whose files `released` gives. A test module may name another."""
    return "235f000"


@pytest.fixture
def released(tmp_path, release):
    """A copy of what users made with a release, which is not part of the project."""
    beside_checkout = Path(__file__).resolve().parents[2] / "shared" / "released"
    folder = Path(os.environ.get("RMSL_TEST_RELEASED", beside_checkout), release)
    if not folder.is_dir():
        pytest.skip("the release's files are absent; set RMSL_TEST_RELEASED to their folder")
    copy = shutil.copytree(folder, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for inner in (copy, *copy.rglob("*/")):
        inner.chmod(0o755)
    return copy
