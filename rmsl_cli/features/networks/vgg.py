"""The two hidden layers of VGG-16 (Simonyan and Zisserman 2015), after their ReLU."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.features.encoder import Batch
from rmsl_cli.features.networks.libraries import stored_tensors
from rmsl_cli.features.networks.network import Network, Runner
from rmsl_cli.features.networks.onnx_builder import PIXELS, Graph
from rmsl_cli.features.networks.pixels import IMAGENET, central_crop
from rmsl_cli.features.networks.runtime import LoadedNetwork, open_session
from rmsl_cli.features.networks.torch_runtime import TorchForm, loading
from rmsl_cli.features.networks.weight_files import find_weights
from rmsl_cli.features.networks.winograd import TiledMap
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

DEFAULT_SOURCE = "timm/vgg16.tv_in1k"
LAYERS = ("vgg16_fc6", "vgg16_fc7")

_CROP_SIDE = 224
_resize = partial(central_crop, resized_side=256, crop_side=_CROP_SIDE)
# timm's numbers for the convolutions of each block. A block ends by halving the map's side.
_BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
_DENSE = ["pre_logits.fc1", "pre_logits.fc2"]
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
        """timm's own module takes seconds to import, and runs the dense layers as convolutions."""
        torch, weights = require("torch", "torch"), self.weights()
        functional = torch.nn.functional
        names = [f"features.{number}" for block in _BLOCKS for number in block] + _DENSE
        with loading(weights.source, "PyTorch"):
            tensors = stored_tensors(weights)
            layers = torch.nn.ModuleList(
                torch.nn.ParameterList([tensors[f"{name}.weight"], tensors[f"{name}.bias"]])
                for name in names
            )
            layers[: -len(_DENSE)].to(memory_format=torch.channels_last)

        def forward(maps: Any) -> Any:
            remaining = iter(layers)
            for block in _BLOCKS:
                for kernel, bias in islice(remaining, len(block)):
                    maps = functional.conv2d(maps, kernel, bias, padding=1).relu_()
                maps = functional.max_pool2d(maps, 2)
            rows = [maps.flatten(1)]
            for kernel, bias in remaining:
                rows.append(functional.linear(rows[-1], kernel.flatten(1), bias).relu_())
            return torch.stack(rows[1:], dim=1)

        return TorchForm(layers.float(), forward, IMAGENET)

    def encode(self, batch: Batch) -> Array:
        by_photo = batch.shared(self.run, lambda: self.run(batch.resized(_resize)))
        layer = LAYERS.index(self.recipe["layer"])
        return np.stack([layers[layer] for layers in by_photo])


class _Vgg:
    """The network in ONNX Runtime."""

    def __init__(self, weights: Mapping[str, Array], source: str) -> None:
        self._early = LoadedNetwork(_build(weights, _EARLY_BLOCKS), source)
        self._late = open_session(_build(weights, _LATE_BLOCKS), source)
        self._dense = [(weights[f"{name}.weight"], weights[f"{name}.bias"]) for name in _DENSE]

    def __call__(self, photos: Sequence[Array]) -> list[Array]:
        """For each photo, the rows of both layers."""
        early = self._early.run(IMAGENET.standardised(photos), self._early.outputs)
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
