"""VGG-16's two layers against the plain sums, and against timm."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from safetensors.numpy import load_file, save_file

from rmsl_cli.errors import InputError
from rmsl_cli.features.encoder import Batch
from rmsl_cli.features.networks import vgg
from rmsl_cli.features.views import Options, load_encoder, plan_views, stored_recipe
from tests.features.samples import noise, tiny_vgg

# From timm 1.0.32 with its own transform, on noise(0, 61, 44): the sum of each eighth of a layer.
TIMM = {
    "vgg16_fc6": [147.652, 134.302, 134.950, 146.826, 136.229, 151.576, 128.885, 139.423],
    "vgg16_fc7": [47.929, 52.098, 48.438, 48.290, 59.845, 70.728, 60.890, 51.023],
}


def encoded(plan, images):
    batch = Batch(images)
    for encoder in plan.values():
        encoder.prepare()
    return {name: encoder.encode(batch) for name, encoder in plan.items()}


def plain_forward(weights, x):
    for block in ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28)):
        for number in block:
            windows = sliding_window_view(np.pad(x, [(0, 0), (1, 1), (1, 1)]), (3, 3), (1, 2))
            x = np.einsum("cyxij,kcij->kyx", windows, weights[f"features.{number}.weight"])
            x = np.maximum(x + weights[f"features.{number}.bias"][:, None, None], 0)
        x = x.reshape(len(x), x.shape[1] // 2, 2, -1, 2).max(axis=(2, 4))
    layers = []
    for name in ("fc1", "fc2"):
        kernel = weights[f"pre_logits.{name}.weight"].reshape(8, -1)
        x = np.maximum(kernel @ x.ravel() + weights[f"pre_logits.{name}.bias"], 0)
        layers.append(x)
    return layers


def standardised(image):
    scaled = (np.asarray(image) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return scaled.transpose(2, 0, 1)


@pytest.mark.slow
def test_both_layers_equal_the_plain_sums(tmp_path):
    path, images = tiny_vgg(tmp_path / "vgg.safetensors"), [noise(0), noise(1, 30, 70)]
    plan = plan_views([f"{layer}={path}" for layer in vgg.LAYERS], Options())
    plan = {name: load_encoder(stored_recipe(each), {}, "") for name, each in plan.items()}
    ours = encoded(plan, images)
    for row, image in enumerate(images):
        expected = plain_forward(load_file(path), standardised(vgg._resize(image)))
        for layer, values in zip(vgg.LAYERS, expected, strict=True):
            assert values.any()
            np.testing.assert_allclose(ours[layer][row], values, rtol=1e-3, atol=1e-4)


@pytest.mark.slow
def test_the_real_network_equals_timm():
    try:
        plan = plan_views(vgg.LAYERS, Options())
    except InputError as error:
        pytest.skip(f"VGG-16's weights are out of reach: {error}")
    for layer, rows in encoded(plan, [noise(0, 61, 44)]).items():
        assert rows.shape == (1, 4096)
        np.testing.assert_allclose(rows.reshape(8, -1).sum(axis=1), TIMM[layer], atol=0.005)


def test_a_long_strip_gives_its_middle():
    strip = Image.new("RGB", (60_001, 1), "black")
    strip.paste("white", (29_990, 0, 30_010, 1))
    assert np.array_equal(vgg._resize(strip), vgg._resize(Image.new("RGB", (9, 9), "white")))


def test_another_networks_weights_are_refused(tmp_path):
    save_file({"conv1.weight": np.zeros(3, np.float32)}, tmp_path / "other.safetensors")
    plan = plan_views([f"vgg16_fc6={tmp_path / 'other.safetensors'}"], Options())
    with pytest.raises(InputError, match="timm's VGG-16"):
        plan["vgg16_fc6"].prepare()
