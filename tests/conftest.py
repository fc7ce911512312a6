import os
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
