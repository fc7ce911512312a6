"""Comparing two files of predicted tags, which different processors may have written."""

import pandas as pd
import pytest


def assert_same_predictions(new_file, old_file, tolerance=2e-4):
    """The scores agree to `tolerance`, and only tags that are as close as that trade places."""
    new, old = (pd.read_csv(file, encoding="utf-8-sig") for file in (new_file, old_file))
    assert list(new.columns) == list(old.columns)
    assert new[["image", "rank"]].equals(old[["image", "rank"]])
    assert not new.duplicated(["image", "tag"]).any()
    assert list(new["score"]) == pytest.approx(list(old["score"]), abs=tolerance)

    old_scores = old.set_index(["image", "tag"])["score"]
    # A tag that ties with a photo's last one may take its place in the list.
    last_scores = old.groupby("image")["score"].last()
    for row in new.itertuples():
        before = old_scores.get((row.image, row.tag), last_scores[row.image])
        assert row.score == pytest.approx(before, abs=tolerance), row
