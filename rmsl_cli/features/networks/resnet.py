"""ResNets (He et al. 2016) from the weights that transformers and timm publish.

A stem is followed by stages of residual blocks. The architecture is read from the weights' names.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from rmsl_cli.features.networks.onnx_builder import PIXELS, Graph
from rmsl_cli.utils.arrays import Array

_BATCH_NORM_EPSILON = 1e-5
_BOTTLENECK_LAYERS = 3

# timm's names of weights, such as conv1.weight, layer2.0.bn3.bias and layer2.0.downsample.1.bias.
_TIMM_STEM = re.compile(r"(conv|bn)1\.(\w+)")
_TIMM_LAYER = re.compile(r"layer(\d)\.(\d+)\.(conv|bn)(\d)\.(\w+)")
_TIMM_SHORTCUT = re.compile(r"layer(\d)\.(\d+)\.downsample\.([01])\.(\w+)")
_PARTS = {"conv": "convolution", "bn": "normalization", "0": "convolution", "1": "normalization"}


def _from_timm(name: str) -> str:
    """A weight's name as transformers has it. timm counts stages and layers from 1."""
    if match := _TIMM_STEM.fullmatch(name):
        part, field = match.groups()
        return f"embedder.embedder.{_PARTS[part]}.{field}"
    if match := _TIMM_LAYER.fullmatch(name):
        stage, block, part, layer, field = match.groups()
        branch = f"layer.{int(layer) - 1}"
    elif match := _TIMM_SHORTCUT.fullmatch(name):
        stage, block, part, field = match.groups()
        branch = "shortcut"
    else:
        return name
    return f"encoder.stages.{int(stage) - 1}.layers.{block}.{branch}.{_PARTS[part]}.{field}"


def build_resnet(config: Mapping[str, Any], stored: Mapping[str, Array]) -> bytes:
    """The model that gives the last stage's map, photos x channels x rows x columns."""
    weights = {_from_timm(name.removeprefix("resnet.")): value for name, value in stored.items()}
    graph = Graph()

    def children(prefix: str) -> list[str]:
        """The names prefix.0, prefix.1 and so on, for as long as they have weights."""
        names: list[str] = []
        while any(key.startswith(f"{prefix}.{len(names)}.") for key in weights):
            names.append(f"{prefix}.{len(names)}")
        return names

    def convolve(x: str, layer: str, stride: int) -> str:
        """A convolution with its batch normalisation folded in."""
        kernel = weights[f"{layer}.convolution.weight"]
        gain, bias, mean, variance = (
            weights[f"{layer}.normalization.{field}"].astype(np.float64)
            for field in ("weight", "bias", "running_mean", "running_var")
        )
        gain /= np.sqrt(variance + _BATCH_NORM_EPSILON)
        folded_kernel = kernel * gain[:, None, None, None]
        folded_bias = bias - mean * gain
        pad = kernel.shape[2] // 2
        return graph("Conv", x, folded_kernel, folded_bias, strides=[stride] * 2, pads=[pad] * 4)

    def residual_block(x: str, block: str, stride: int) -> str:
        layers = children(f"{block}.layer")
        # ResNet v1.5 moves a bottleneck's stride from its first convolution to its second.
        strided_layer = 0
        if len(layers) == _BOTTLENECK_LAYERS and not config.get("downsample_in_bottleneck"):
            strided_layer = 1

        residual = x
        for number, layer in enumerate(layers):
            if number > 0:
                residual = graph("Relu", residual)
            residual = convolve(residual, layer, stride if number == strided_layer else 1)
        if f"{block}.shortcut.convolution.weight" in weights:
            x = convolve(x, f"{block}.shortcut", stride)
        return graph("Relu", graph("Add", residual, x))

    x = graph("Relu", convolve(PIXELS, "embedder.embedder", stride=2))
    x = graph("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage_number, stage in enumerate(children("encoder.stages")):
        downsamples = stage_number > 0 or config.get("downsample_in_first_stage")
        for block_number, block in enumerate(children(f"{stage}.layers")):
            stride = 2 if downsamples and block_number == 0 else 1
            x = residual_block(x, block, stride)
    return graph.serialize(x)
