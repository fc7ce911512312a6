"""Our graphs against the libraries that define them. Skipped without PyTorch."""

import json

import numpy as np
import pytest

from rmsl_cli.features.encoder import Batch
from rmsl_cli.features.networks.pretrained import Pretrained
from tests.features.samples import noise

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

SMALL = {"hidden_size": 24, "num_hidden_layers": 2, "num_attention_heads": 3, "patch_size": 16}
NARROW = {"embedding_size": 8, "hidden_sizes": [16, 32], "depths": [2, 2]}


def randomized(model):
    torch.manual_seed(0)
    for name, tensor in model.state_dict().items():
        if tensor.is_floating_point():
            tensor += 0.05 * (torch.rand_like if "var" in name else torch.randn_like)(tensor)
    return model.eval()


def assert_same_features(folder, forward):
    encoder, photos = Pretrained.find(str(folder)), [noise(0, 90, 60), noise(1, 60, 60)]
    encoder.prepare()
    for photo, ours in zip(photos, encoder.encode(Batch(photos)), strict=True):
        last = forward(torch.tensor(encoder.pixels(photo))[None])[0].detach().numpy()
        expected = np.r_[last[0], last[1:].mean(axis=0)] if last.ndim == 2 else last.mean((1, 2))
        np.testing.assert_allclose(ours, expected, atol=1e-4 * abs(expected).max())


@pytest.mark.parametrize(
    ("family", "config"),
    [
        ("Dinov2", SMALL | {"image_size": 80}),
        ("ViT", SMALL | {"intermediate_size": 40, "qkv_bias": False}),
        ("ResNet", NARROW),
        ("ResNet", NARROW | {"layer_type": "basic", "downsample_in_first_stage": True}),
        ("ResNet", NARROW | {"downsample_in_bottleneck": True}),
    ],
)
def test_graphs_equal_transformers(tmp_path, family, config):
    classifier = getattr(transformers, f"{family}ForImageClassification")
    model = randomized(classifier(getattr(transformers, f"{family}Config")(**config)))
    model.save_pretrained(tmp_path)
    options = {"interpolate_pos_encoding": True} if family == "ViT" else {}
    assert_same_features(tmp_path, lambda x: model.base_model(x, **options).last_hidden_state)


@pytest.mark.parametrize("name", ["resnet18", "resnet50"])
def test_resnets_equal_timm(tmp_path, name):
    model = randomized(pytest.importorskip("timm").create_model(name))
    pytest.importorskip("safetensors.torch").save_model(model, tmp_path / "model.safetensors")
    (tmp_path / "config.json").write_text(json.dumps({"architecture": name}))
    assert_same_features(tmp_path, model.forward_features)
