from pathlib import Path

import numpy as np
import pytest

from rmsl_cli.runner.store.store import Store


@pytest.mark.slow
def test_an_archive_with_any_byte_changed_is_lost_or_reads_as_it_was(tmp_path):
    store, scores = Store(tmp_path), np.eye(2)
    store.write_scores("key", {"scores": scores}, {"status": "ok"})
    file = store.archive("scores", "key")
    whole = file.read_bytes()
    for place in range(len(whole)):
        for bits in (0x01, 0x0E, 0xFF):
            file.write_bytes(whole[:place] + bytes([whole[place] ^ bits]) + whole[place + 1 :])
            kept = store.read_scores("key")
            assert store.holds("scores", "key") == (kept is not None), (place, bits)
            assert kept is None or (np.array_equal(kept[0], scores) and kept[1] == {"status": "ok"})


def test_a_model_whose_directory_is_damaged_is_made_again(run, toy):
    command = (toy, "method=ridge", "seeds=1", "save=[models]")
    saved = run(*command).file("model_file").read_bytes()
    (file,) = Path("results/store/models").rglob("*.npz")
    version_needed = saved.index(b"PK\x01\x02") + 6
    file.write_bytes(saved[:version_needed] + b"\xff" + saved[version_needed + 1 :])
    again = run(*command)
    assert again.status == 0 and again.file("model_file").read_bytes()[version_needed] != 0xFF
