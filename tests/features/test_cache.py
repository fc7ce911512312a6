"""Whatever happens to a cache file, what is read is what was stored or was made again."""

import sqlite3

import numpy as np
import pytest

from rmsl_cli.errors import InputError
from rmsl_cli.features.photo_cache import Shelf, cached_arrays

pytestmark = pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning")


def damaged_copies(content, places):
    yield from (b"", content[: len(content) // 2], b"damaged" * 50)
    for place in places:
        changed = bytes([content[place] ^ (1 << place % 8)])
        yield content[:place] + changed + content[place + 1 :]
    for place in range(0, len(content), 2048):
        yield content[:place] + bytes(2048) + content[place + 2048 :]


def refill(shelf, stored):
    shelf.put((name, stored[name]) for name in sorted(shelf.missing(stored)))


@pytest.mark.slow
def test_a_damaged_shelf_gives_no_wrong_entry_and_can_be_filled_again(tmp_path):
    rng, shelf = np.random.default_rng(0), Shelf(tmp_path, "rows")
    stored = {f"photo{n}": rng.bytes(6000 if n < 2 else 100) for n in range(40)}
    shelf.put(stored.items())
    content = shelf.path.read_bytes()
    for copy in damaged_copies(content, [*range(16, 110, 2), *range(3900, len(content), 211)]):
        shelf.path.write_bytes(copy)
        assert dict(shelf.entries(stored)).items() <= stored.items()
        refill(shelf, stored)
        if shelf.missing(stored):
            shelf.verify()
            refill(shelf, stored)
        assert shelf.get(list(stored)) == list(stored.values())


def test_an_index_out_of_order_is_found(tmp_path):
    shelf = Shelf(tmp_path, "rows")
    shelf.put((f"photo{n}", b"row") for n in range(9))
    before, _, after = shelf.path.read_bytes().rpartition(b"photo4")
    shelf.path.write_bytes(before + b"photo9" + after)
    shelf.verify()
    assert not shelf.path.exists()


@pytest.mark.slow
def test_damaged_arrays_are_made_again(tmp_path):
    path, arrays = tmp_path / "a.npz", {"a": np.arange(2997.0).reshape(999, 3), "b": np.arange(9)}
    cached_arrays(path, lambda: arrays)
    content = path.read_bytes()
    assert cached_arrays(path, pytest.fail).keys() == arrays.keys()
    places = [*range(0, 200, 3), *range(len(content) - 140, len(content))]
    for copy in [content.replace(b"(999,", b"(199,"), *damaged_copies(content, places)]:
        path.write_bytes(copy)
        np.testing.assert_equal(cached_arrays(path, lambda: arrays, list(arrays)), arrays)


def test_entries_without_a_checksum_are_not_trusted(tmp_path):
    database = sqlite3.connect(tmp_path / "rows.sqlite")
    database.executescript(
        "CREATE TABLE shelf (name PRIMARY KEY, value); INSERT INTO shelf VALUES ('a', x'01')"
    )
    database.close()
    assert Shelf(tmp_path, "rows").missing(["a"]) == {"a"}


def test_a_file_that_cannot_be_opened_is_not_taken_for_damaged(tmp_path):
    shelf = Shelf(tmp_path, "rows")
    shelf.path.mkdir()
    with pytest.raises(InputError, match=r"cannot be used.*RMSL_CACHE"):
        shelf.missing(["a"])


def test_entries_that_wait_to_be_written_are_kept_when_the_work_stops(tmp_path):
    shelf = Shelf(tmp_path, "rows")
    with pytest.raises(KeyboardInterrupt), shelf.filling() as store:
        store([("a", b"row")])
        raise KeyboardInterrupt
    assert shelf.get(["a"]) == [b"row"]
