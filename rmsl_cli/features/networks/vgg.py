"""The two hidden layers of VGG-16 (Simonyan and Zisserman 2015), after their ReLU."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.features.encoder import Batch
from rmsl_cli.features.networks.libraries import stored_tensors
from rmsl_cli.features.networks.network import Network, Runner
from rmsl_cli.features.networks.onnx_builder import PIXELS, Graph
from rmsl_cli.features.networks.pixels import (
    IMAGENET_MEAN,
    IMAGENET_STD,
    standardised,
    without_long_ends,
)
from rmsl_cli.features.networks.runtime import LoadedNetwork, open_session
from rmsl_cli.features.networks.torch_runtime import TorchForm, loading
from rmsl_cli.features.networks.weight_files import find_weights
from rmsl_cli.features.networks.winograd import TiledMap
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

if TYPE_CHECKING:
    from PIL.Image import Image

DEFAULT_SOURCE = "timm/vgg16.tv_in1k"
LAYERS = ("vgg16_fc6", "vgg16_fc7")

_RESIZED_SIDE = 256
_CROP_SIDE = 224
# timm's numbers for the convolutions of each block. A block ends by halving the map's side.
_BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
# Early maps are large and their kernels small, so one photo at a time stays in the processor's
# cache. Later it is the other way round, and a whole batch shares each reading of the kernels.
_EARLY_BLOCKS = range(3)
_LATE_BLOCKS = range(3, 5)

# Both layers share one copy of the 550 MB of weights.
_loaded: WeakValueDictionary[tuple[str, str, str], Runner] = WeakValueDictionary()


class VggLayer(Network):
    """One of the two layers; one pass through the network serves both."""

    @classmethod
    def find(cls, layer: str, source: str) -> "VggLayer":
        """The encoder of vgg16_fc6 or vgg16_fc7 with the weights at `source`."""
        weights = find_weights(source)
        recipe = {"kind": "vgg", "layer": layer, "source": weights.source}
        return cls(recipe | {"sha256": weights.digest()}, weights)

    def _runner(self, device: str) -> Runner:
        key = self.recipe["sha256"], self.precision, device
        runner = _loaded[key] = _loaded.get(key) or super()._runner(device)
        return runner

    def onnx_runner(self) -> Runner:
        weights = self.weights()
        reader = require("safetensors.numpy", "networks")
        try:
            return _Vgg(reader.load_file(weights.path), weights.source)
        except (KeyError, TypeError, require("safetensors", "networks").SafetensorError) as error:
            raise InputError(
                f"{weights.path} does not hold the whole float weights of timm's VGG-16 "
                f"({error!r}). Download {DEFAULT_SOURCE} again."
            ) from error

    def torch_form(self) -> TorchForm:
        torch, weights = require("torch", "torch"), self.weights()
        with loading(weights.source, "timm"):
            with torch.device("meta"):
                model = require("timm", "torch").create_model("vgg16", num_classes=0)
            tensors = stored_tensors(weights)
            model.load_state_dict({key: tensors[key] for key in model.state_dict()}, assign=True)
        convolutions = model.features.to(memory_format=torch.channels_last)

        def forward(pixels: Any) -> Any:
            rows, layers = convolutions(pixels).flatten(1), []
            # timm has the dense layers as convolutions, which is the slower way to run them.
            for dense in (model.pre_logits.fc1, model.pre_logits.fc2):
                rows = torch.nn.functional.linear(rows, dense.weight.flatten(1), dense.bias).relu()
                layers.append(rows)
            return torch.stack(layers, dim=1)

        return TorchForm(model.float(), forward)

    def encode(self, batch: Batch) -> Array:
        by_photo = batch.shared(
            self.run, lambda: self.run([_pixels(image) for image in batch.images])
        )
        layer = LAYERS.index(self.recipe["layer"])
        return np.stack([layers[layer] for layers in by_photo])


class _Vgg:
    """The network in ONNX Runtime."""

    def __init__(self, weights: Mapping[str, Array], source: str) -> None:
        self._early = LoadedNetwork(_build(weights, _EARLY_BLOCKS), source)
        self._late = open_session(_build(weights, _LATE_BLOCKS), source)
        self._dense = [
            (weights[f"pre_logits.{name}.weight"], weights[f"pre_logits.{name}.bias"])
            for name in ("fc1", "fc2")
        ]

    def __call__(self, photos: Sequence[Array]) -> list[Array]:
        """For each photo, the rows of both layers."""
        early = self._early.run(photos, self._early.outputs)
        (maps,) = self._late.run(None, {PIXELS: np.stack([output for (output,) in early])})
        rows = maps.reshape(len(photos), -1)
        layers = []
        for kernel, bias in self._dense:
            rows = np.maximum(rows @ kernel.reshape(len(kernel), -1).T + bias, 0)
            layers.append(rows)
        return list(np.stack(layers, axis=1))


def _build(weights: Mapping[str, Array], blocks: range) -> bytes:
    """The model of some blocks, from maps to maps of photos x channels x rows x columns."""
    graph = Graph()
    x = PIXELS
    for block in blocks:
        layers = [
            (weights[f"features.{number}.weight"], weights[f"features.{number}.bias"])
            for number in _BLOCKS[block]
        ]
        # The first block has too few channels for Winograd's method.
        if block == 0:
            for kernel, bias in layers:
                x = graph("Relu", graph("Conv", x, kernel, bias, pads=[1] * 4))
            x = graph("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
        else:
            tiled = TiledMap.of(graph, x, _CROP_SIDE // 2**block)
            for kernel, bias in layers:
                tiled = tiled.convolved(kernel, bias)
            x = tiled.pooled().maps()

    first_convolution = _BLOCKS[blocks.start][0]
    n_channels = weights[f"features.{first_convolution}.weight"].shape[1]
    side = _CROP_SIDE // 2**blocks.start
    return graph.serialize(x, shape=("photos", n_channels, side, side))


def _pixels(image: "Image") -> Array:
    """As timm prepares a photo: the shorter side scaled to 256, then the central 224 x 224."""
    from PIL.Image import Resampling

    image = without_long_ends(image)
    width, height = (_RESIZED_SIDE * side // min(image.size) for side in image.size)
    left, top = (round((side - _CROP_SIDE) / 2) for side in (width, height))
    resized = image.resize((width, height), Resampling.BILINEAR)
    crop = resized.crop((left, top, left + _CROP_SIDE, top + _CROP_SIDE))
    return standardised(crop, IMAGENET_MEAN, IMAGENET_STD)
