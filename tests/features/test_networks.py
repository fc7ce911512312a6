import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from rmsl_cli.errors import InputError
from rmsl_cli.features.encoder import Batch
from rmsl_cli.features.networks.onnx_builder import PIXELS, Graph
from rmsl_cli.features.views import Options, load_encoder, plan_views, stored_recipe
from tests.features.samples import colour_network, noise


def encode(request, images, **options):
    plan, batch = plan_views(request.split(","), Options(**options)), Batch(images)
    for encoder in plan.values():
        encoder.prepare()
    return {name: encoder.encode(batch) for name, encoder in plan.items()}


def test_an_onnx_file_sees_the_whole_photo_with_the_statistics_beside_it(tmp_path):
    settings = {"size": 32, "image_mean": [0, 0, 0], "image_std": [1, 1, 0.5]}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(settings))
    photo = Image.new("RGB", (128, 32), (0, 0, 255))
    photo.paste((255, 0, 0), (0, 0, 32, 32))
    rows = encode(str(colour_network(tmp_path / "hues.onnx")), [photo])
    np.testing.assert_allclose(rows["hues"], [[0.25, 0, 1.5]], atol=0.01)


def test_changed_weights_are_noticed(tmp_path):
    (encoder,) = plan_views([f"x={colour_network(tmp_path / 'a.onnx')}"], Options()).values()
    colour_network(tmp_path / "a.onnx", gain=2)
    with pytest.raises(InputError, match="have changed"):
        load_encoder(stored_recipe(encoder), {}, "view x").prepare()


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("dino", "Did you mean 'dinov2'"),
        ("llc,LLC", "two views are named"),
        ("LLC=page.onnx", "name of a SIFT view"),
        ("absent.onnx", "neither a file"),
        ("x=page.onnx", "not a whole, valid ONNX"),
        ("FC6=page.onnx", "not a whole ONNX file"),
        ("FC7=colours.onnx", "another network"),
        ("x=model.safetensors", "transformers cannot load"),
    ],
)
def test_wrong_views_are_refused(tmp_path, monkeypatch, request_, message):
    monkeypatch.chdir(tmp_path)
    colour_network(tmp_path / "colours.onnx")
    for name in ("page.onnx", "model.safetensors"):
        (tmp_path / name).write_text("<html>Not found</html>")
    (tmp_path / "config.json").write_text('{"model_type": "swin"}')
    with pytest.raises(InputError, match=message):
        encode(request_, [noise(0)])


def test_a_failed_download_names_the_model_and_the_way_out(monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(InputError, match=r"bvlcalexnet-12 could not be.*no route.*--alexnet"):
        plan_views(["FC6"], Options())


def test_a_network_for_other_input_is_refused(tmp_path):
    graph = Graph()
    model = onnx.load_from_string(graph.serialize(graph("Relu", PIXELS)))
    model.graph.input[0].type.tensor_type.shape.dim[1].dim_value = 224
    onnx.save(model, tmp_path / "last.onnx")
    with pytest.raises(InputError, match="photos x 3 x height x width"):
        encode(str(tmp_path / "last.onnx"), [noise(0)])


def random_alexnet(path):
    """The ONNX model zoo's own AlexNet graph, which onnx ships without weights."""
    zoo = Path(onnx.__file__).parent / "backend/test/data/light/light_bvlc_alexnet.onnx"
    if not zoo.exists():
        pytest.skip("this release of onnx does not ship the AlexNet graph")
    model, rng, weights = onnx.load(zoo), np.random.default_rng(0), {}
    shapes = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    for node in [node for node in model.graph.node if node.op_type == "ConstantOfShape"]:
        name, shape = node.output[0], shapes[node.input[0]]
        weights[name] = (rng.random(shape, np.float32) - 0.5) * float(5 / shape[1:].prod() ** 0.5)
        model.graph.node.remove(node)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights[name], name))
        model.graph.input.append(onnx.helper.make_tensor_value_info(name, 1, shape.tolist()))
    onnx.save(model, path)
    return lambda layer: (weights[f"{layer}_w_0"], weights[f"{layer}_b_0"])


def alexnet_by_hand(x, weights):
    def convolve(x, layer, stride=1, pad=1, groups=1):
        kernel, bias = weights(layer)
        x = np.pad(x, [(0, 0), (pad, pad), (pad, pad)])
        windows = sliding_window_view(x, kernel.shape[2:], (1, 2))[:, ::stride, ::stride]
        pairs = zip(np.split(kernel, groups), np.split(windows, groups), strict=True)
        y = np.concatenate([np.tensordot(k, w, ([1, 2, 3], [0, 3, 4])) for k, w in pairs])
        return np.maximum(y + bias[:, None, None], 0)

    def normalize(x):
        near = sliding_window_view(np.pad(x * x, [(2, 2), (0, 0), (0, 0)]), 5, 0).mean(axis=-1)
        return x / (1 + 1e-4 * near) ** 0.75

    def pool(x):
        return sliding_window_view(x, (3, 3), (1, 2))[:, ::2, ::2].max(axis=(3, 4))

    x = pool(normalize(convolve(x, "conv1", stride=4, pad=0)))
    x = pool(normalize(convolve(x, "conv2", pad=2, groups=2)))
    x = convolve(convolve(convolve(x, "conv3"), "conv4", groups=2), "conv5", groups=2)
    x = pool(np.pad(x, [(0, 0), (0, 1), (0, 1)])).ravel()
    for layer in ("fc6", "fc7"):
        matrix, bias = weights(layer)
        yield (x := np.maximum(matrix @ x + bias, 0))


@pytest.mark.slow
def test_fc6_and_fc7_are_alexnets_layers_on_caffes_input(tmp_path):
    path, photo = tmp_path / "alexnet.onnx", noise(0, 256, 256)
    weights = random_alexnet(path)
    rows = encode("fc6,fc7", [noise(1), photo], alexnet=str(path))
    path.unlink()
    red, green, blue = np.float32(photo)[16:240, 16:240].transpose(2, 0, 1)
    fc6, fc7 = alexnet_by_hand(np.stack([blue - 104, green - 116.7, red - 122.7]), weights)
    assert 0.2 < (fc7 > 0).mean() < 0.8
    np.testing.assert_allclose(rows["FC6"][1], fc6, atol=1e-4 * fc6.max())
    np.testing.assert_allclose(rows["FC7"][1], fc7, atol=1e-4 * fc7.max())
