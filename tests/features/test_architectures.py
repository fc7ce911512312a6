"""Our graphs against the features that transformers gave; see make_tiny_networks.py."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from rmsl_cli.errors import InputError
from rmsl_cli.features.encoder import Batch
from tests.features.samples import network_at, noise

TINY = Path(__file__).with_name("tiny_networks")


def assert_expected_features(folder):
    encoder, expected = network_at(str(folder)), np.loadtxt(folder / "expected.txt")
    encoder.prepare()
    rows = encoder.encode(Batch([noise(0, 48, 32), noise(0, 32, 48)]))
    np.testing.assert_allclose(rows, expected, atol=1e-5 * abs(expected).max())


@pytest.mark.parametrize("name", ["dinov2", "vit", "resnet", "resnet-basic", "resnet-v1"])
def test_graphs_equal_transformers(name):
    assert_expected_features(TINY / name)


def test_timms_names_and_settings_give_the_same_resnet(tmp_path):
    def timm_name(name):
        name = re.sub(r".*stages\.(\d)\.layers", lambda m: f"layer{int(m[1]) + 1}", name)
        name = name.replace("resnet.embedder.embedder", "layer.0")
        name = name.replace("convolution", "conv").replace("normalization", "bn")
        name = name.replace("shortcut.conv", "downsample.0").replace("shortcut.bn", "downsample.1")
        return re.sub(r"layer\.(\d)\.(conv|bn)", lambda m: f"{m[2]}{int(m[1]) + 1}", name)

    weights = {timm_name(k): v for k, v in load_file(TINY / "resnet/model.safetensors").items()}
    assert {"conv1.weight", "layer2.1.bn3.bias", "layer1.0.downsample.0.weight"} <= set(weights)
    save_file(weights, tmp_path / "model.safetensors")
    settings = {"input_size": [3, 40, 40], "mean": [0.5] * 3, "std": [0.25] * 3}
    config = {"architecture": "resnet50", "pretrained_cfg": settings}
    (tmp_path / "config.json").write_text(json.dumps(config))
    shutil.copy(TINY / "resnet/expected.txt", tmp_path)
    assert_expected_features(tmp_path)


def test_weights_cut_short_are_refused(tmp_path):
    weights = shutil.copytree(TINY / "dinov2", tmp_path / "cut") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(InputError, match="Download it again"):
        network_at(str(weights)).prepare()
