"""The two hidden layers of VGG-16 (Simonyan and Zisserman 2015), after their ReLU."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.features.encoder import Batch
from rmsl_cli.features.networks.onnx_builder import PIXELS, Graph
from rmsl_cli.features.networks.pretrained import IMAGENET_MEAN, IMAGENET_STD, Network, standardised
from rmsl_cli.features.networks.runtime import LoadedNetwork, gpu_providers, open_session
from rmsl_cli.features.networks.weight_files import WeightsFile, find_weights
from rmsl_cli.features.networks.winograd import TiledMap
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

if TYPE_CHECKING:
    from PIL.Image import Image

DEFAULT_SOURCE = "timm/vgg16.tv_in1k"
LAYERS = ("vgg16_fc6", "vgg16_fc7")

_RESIZED_SIDE = 256
_CROP_SIDE = 224
_LONGEST_ASPECT = 20
# timm's numbers for the convolutions of each block. A block ends by halving the map's side.
_BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
# Early maps are large and their kernels small, so one photo at a time stays in the processor's
# cache. Later it is the other way round, and a whole batch shares each reading of the kernels.
_EARLY_BLOCKS = range(3)
_LATE_BLOCKS = range(3, 5)

# Both layers share one copy of the 550 MB of weights.
_loaded: WeakValueDictionary[str, "_Vgg"] = WeakValueDictionary()


class VggLayer(Network):
    """One of the two layers; one pass through the network serves both."""

    @classmethod
    def find(cls, layer: str, source: str) -> "VggLayer":
        """The encoder of vgg16_fc6 or vgg16_fc7 with the weights at `source`."""
        weights = find_weights(source)
        recipe = {"kind": "vgg", "layer": layer, "source": weights.source}
        return cls(recipe | {"sha256": weights.digest()}, weights)

    def prepare(self) -> None:
        digest = self.recipe["sha256"]
        self._network = _loaded.get(digest) or _load(self.weights())
        _loaded[digest] = self._network

    def encode(self, batch: Batch) -> Array:
        layers = batch.shared(self.recipe["sha256"], lambda: self._network.layers(batch.images))
        return layers[self.recipe["layer"]]


def _load(weights: WeightsFile) -> "_Vgg":
    reader = require("safetensors.numpy", "networks")
    try:
        return _Vgg(reader.load_file(weights.path), weights.source)
    except (KeyError, TypeError, require("safetensors", "networks").SafetensorError) as error:
        raise InputError(
            f"{weights.path} does not hold the whole float weights of timm's VGG-16 ({error!r}). "
            f"Download {DEFAULT_SOURCE} again."
        ) from error


class _Vgg:
    """The loaded network."""

    def __init__(self, weights: Mapping[str, Array], source: str) -> None:
        self._early = LoadedNetwork(_build(weights, _EARLY_BLOCKS), source)
        self._late = open_session(_build(weights, _LATE_BLOCKS), source)
        self._dense = [
            (weights[f"pre_logits.{name}.weight"], weights[f"pre_logits.{name}.bias"])
            for name in ("fc1", "fc2")
        ]

    def layers(self, images: Sequence["Image"]) -> dict[str, Array]:
        """Each layer's rows for some photos."""
        early = self._early.run([_pixels(image) for image in images], self._early.outputs)
        (maps,) = self._late.run(None, {PIXELS: np.stack([output for (output,) in early])})
        rows = maps.reshape(len(images), -1)
        layers = {}
        for name, (kernel, bias) in zip(LAYERS, self._dense, strict=True):
            rows = np.maximum(rows @ kernel.reshape(len(kernel), -1).T + bias, 0)
            layers[name] = rows
        return layers


def _build(weights: Mapping[str, Array], blocks: range) -> bytes:
    """The model of some blocks, from maps to maps of photos x channels x rows x columns."""
    graph = Graph()
    x = PIXELS
    for block in blocks:
        layers = [
            (weights[f"features.{number}.weight"], weights[f"features.{number}.bias"])
            for number in _BLOCKS[block]
        ]
        # The first block has too few channels for Winograd's method, and a GPU has its own.
        if block == 0 or gpu_providers():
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

    # Scaled whole, a long strip would fill the memory, and only its middle is kept anyway.
    longest = _LONGEST_ASPECT * min(image.size)
    left, top = (max(0, side - longest) // 2 for side in image.size)
    image = image.crop((left, top, image.width - left, image.height - top))

    width, height = (_RESIZED_SIDE * side // min(image.size) for side in image.size)
    left, top = (round((side - _CROP_SIDE) / 2) for side in (width, height))
    resized = image.resize((width, height), Resampling.BILINEAR)
    crop = resized.crop((left, top, left + _CROP_SIDE, top + _CROP_SIDE))
    return standardised(crop, IMAGENET_MEAN, IMAGENET_STD)
