"""--fast: networks in a lower precision, where the processor gains by it."""

from pathlib import Path

import numpy as np
import pytest

from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.features.networks import precision
from rmsl_cli.features.networks.onnx_builder import Graph
from rmsl_cli.features.networks.runtime import open_session
from tests.features.samples import noise

TINY = Path(__file__).with_name("tiny_networks")
VIEWS = ",".join(f"{name}={TINY / name}" for name in ("siglip", "dinov2", "resnet"))


def test_an_8_bit_product_is_the_rounded_numbers_own():
    rng, graph = np.random.default_rng(0), Graph(int8=True)
    # Values near the top of their range are those that overflow 16 bits, if any do.
    x = 255 - rng.integers(0, 9, (1, 5, 64)).astype(np.float32)
    x[0, 0, :2] = 0, 255
    levels = 63 - rng.integers(0, 9, (64, 16))
    levels[0] = 63
    weights = levels * rng.random(16)
    session = open_session(graph.serialize(graph.product("x", weights), "x", x.shape), "")
    np.testing.assert_allclose(session.run(None, {"x": x})[0], x @ weights, rtol=1e-5)


@pytest.fixture
def extract(rmsl_data, monkeypatch):
    Path("photos").mkdir()
    for seed in range(3):
        noise(seed).save(f"photos/{seed}.png")
    Path("tags.csv").write_text("image,tags\n0.png,red\n1.png,blue\n2.png,red\n")

    def run(out, *words, gain=3.0):
        monkeypatch.setattr(precision, "_int8_gain", lambda: gain)
        monkeypatch.setattr(precision, "_bfloat16_gain", lambda: 1.0)
        done = rmsl_data("extract", "photos", "--tags", "tags.csv", "--out", out, *words)
        if done.status:
            return done.err, None, None
        with open_dataset(out) as dataset:
            rows = {name: view[()] for name, view in dataset.views.items()}
            return done.err, rows, {name: dataset.recipe(name).get("precision") for name in rows}

    return run


@pytest.mark.slow
def test_the_precision_is_in_the_recipe_and_never_mixed(extract):
    _, full, precisions = extract("full.h5", "--views", VIEWS)
    assert set(precisions.values()) == {None}
    said, fast, precisions = extract("fast.h5", "--views", VIEWS, "--fast")
    assert precisions == {"siglip": "int8", "dinov2": "int8", "resnet": None}
    assert "full precision for resnet" in said and np.array_equal(fast["resnet"], full["resnet"])
    for name in ("siglip", "dinov2"):
        errors = np.linalg.norm(fast[name] - full[name], axis=1) / np.linalg.norm(
            full[name], axis=1
        )
        assert errors.min() > 1e-4 and errors.max() < 0.1

    _, alike, _ = extract("alike.h5", "--like", "fast.h5", "--cache", "empty")
    assert all(np.array_equal(alike[name], fast[name]) for name in fast)
    assert "cannot go with --like" in extract("refused.h5", "--like", "full.h5", "--fast")[0]


def test_without_a_gain_it_says_so_and_keeps_to_that(extract):
    for gain in (0.99, 3.0):
        said, _, precisions = extract("my.h5", "--views", VIEWS, "--fast", gain=gain)
        assert "0.99 times the speed" in said and set(precisions.values()) == {None}


def test_the_gain_is_the_ratio_of_the_two_times(monkeypatch, tmp_path):
    assert precision._onnx_seconds(int8=True) > 0
    monkeypatch.setattr(precision, "_onnx_seconds", lambda int8: 2.0 if int8 else 1.0)
    assert "0.50 times" in precision.why_no_gain("int8", "cpu", tmp_path)
