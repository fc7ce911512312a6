"""FC6 and FC7: the hidden layers of Caffe's AlexNet (Krizhevsky et al. 2012), after their ReLU."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.features.encoder import Batch
from rmsl_cli.features.networks.network import Network, Runner
from rmsl_cli.features.networks.runtime import LoadedNetwork
from rmsl_cli.features.networks.weight_files import WeightsFile, find_weights
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

if TYPE_CHECKING:
    from PIL.Image import Image

DEFAULT_SOURCE = "onnxmodelzoo/bvlcalexnet-12/bvlcalexnet-12.onnx"
LAYERS = ("FC6", "FC7")

_WARPED_SIDE = 256
_CROP_SIDE = 227
_MEAN_BGR = np.array([104.0, 116.7, 122.7], dtype=np.float32)
# Caffe's AlexNet is recognised by the shapes of its convolutions' and dense layers' weights.
_KERNELS = [(96, 3, 11, 11), (256, 48, 5, 5), (384, 256, 3, 3), (384, 192, 3, 3), (256, 192, 3, 3)]
_MATRICES = [(4096, 9216), (4096, 4096)]
_WANTED = f"FC6 and FC7 need Caffe's AlexNet as an ONNX file, such as {DEFAULT_SOURCE}"

# FC6 and FC7 share one copy of the 240 MB of weights.
_sessions: WeakValueDictionary[str, LoadedNetwork] = WeakValueDictionary()


class AlexNetLayer(Network):
    """One of the two layers; one pass through the network serves both."""

    has_torch_form = False

    @classmethod
    def find(cls, layer: str, source: str) -> "AlexNetLayer":
        """The encoder of FC6 or FC7 with the weights at `source`."""
        try:
            weights = find_weights(source)
        except InputError as error:
            raise InputError(f"{error} {_WANTED}; name yours with --alexnet.") from error
        recipe = {"kind": "alexnet", "layer": layer, "source": weights.source}
        return cls(recipe | {"sha256": weights.digest()}, weights)

    def onnx_runner(self) -> Runner:
        weights = self.weights()
        digest = self.recipe["sha256"]
        self._session = _sessions.get(digest) or LoadedNetwork(
            _hidden_layers(weights), weights.source
        )
        session = _sessions[digest] = self._session
        return lambda photos: [np.stack(layers) for layers in session.run(photos, session.outputs)]

    def encode(self, batch: Batch) -> Array:
        def run_network() -> Sequence[Array]:
            side, _ = self._session.size or (_CROP_SIDE, _CROP_SIDE)
            photos = [_caffe_pixels(image, side) for image in batch.images]
            return self.run(photos)

        outputs_by_photo = batch.shared(self.recipe["sha256"], run_network)
        layer = LAYERS.index(self.recipe["layer"])
        return np.stack([outputs[layer] for outputs in outputs_by_photo])


def _caffe_pixels(image: "Image", side: int) -> Array:
    """Warped to a square and cropped; BGR from 0 to 255, less the training mean."""
    from PIL.Image import Resampling

    warped = np.asarray(image.resize((_WARPED_SIDE, _WARPED_SIDE), Resampling.BILINEAR))
    crop = slice((_WARPED_SIDE - side) // 2, (_WARPED_SIDE + side) // 2)
    return (warped[crop, crop, ::-1] - _MEAN_BGR).transpose(2, 0, 1)


def _hidden_layers(weights: WeightsFile) -> bytes:
    """The model with FC6 and FC7 as its outputs, found by structure since names vary."""
    onnx = require("onnx", "networks")
    try:
        model = onnx.load(weights.path, format="protobuf")
    except require("google.protobuf.message", "networks").DecodeError as error:
        raise InputError(f"{weights.source} is not a whole ONNX file. {_WANTED}.") from error
    graph = model.graph
    shapes = {tensor.name: tuple(tensor.dims) for tensor in graph.initializer}

    def weight_shapes(nodes: list[Any]) -> list[tuple[int, ...]]:
        return [shapes.get(node.input[1], ()) for node in nodes]

    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    dense_layers = [node for node in graph.node if node.op_type == "Gemm"][: len(LAYERS)]
    after_relu = {node.input[0]: node.output[0] for node in graph.node if node.op_type == "Relu"}
    # A dense layer's matrix may be stored transposed.
    matrices = [tuple(sorted(shape)) for shape in weight_shapes(dense_layers)]
    is_alexnet = (
        weight_shapes(convolutions) == _KERNELS
        and matrices == _MATRICES
        and all(node.output[0] in after_relu for node in dense_layers)
    )
    if not is_alexnet:
        raise InputError(
            f"{weights.source} is another network (torchvision's AlexNet is one). {_WANTED}. "
            f"To use it under another name: --views NAME={weights.source}"
        )
    del graph.output[:]
    for node in dense_layers:
        name = after_relu[node.output[0]]
        graph.output.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
    return model.SerializeToString()
