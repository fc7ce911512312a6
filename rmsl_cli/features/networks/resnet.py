"""ResNets (He et al. 2016) from the weights that transformers and timm publish."""

import re
from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.features.networks.onnx_builder import PIXELS, Graph

# timm's weight names, rewritten to those of transformers.
_PARTS = {"conv": "convolution", "bn": "normalization", "0": "convolution", "1": "normalization"}


def _from_timm(name: str) -> str:
    if stem := re.fullmatch(r"(conv|bn)1\.(\w+)", name):
        return f"embedder.embedder.{_PARTS[stem[1]]}.{stem[2]}"
    block = re.fullmatch(r"layer(\d)\.(\d+)\.(?:(conv|bn)(\d)|downsample\.([01]))\.(\w+)", name)
    if block is None:
        return name
    stage, number, kind, depth, shortcut_kind, field = block.groups()
    branch = f"layer.{int(depth) - 1}" if kind else "shortcut"
    part = _PARTS[kind or shortcut_kind]
    return f"encoder.stages.{int(stage) - 1}.layers.{number}.{branch}.{part}.{field}"


def build_resnet(config: Mapping[str, Any], stored: Mapping[str, Array]) -> bytes:
    """The model that gives the last stage's map, photos x channels x rows x columns."""
    weights = {_from_timm(name.removeprefix("resnet.")): value for name, value in stored.items()}
    graph = Graph()

    def numbered(prefix: str) -> list[str]:
        names = (f"{prefix}.{number}" for number in count())
        return list(takewhile(lambda name: any(k.startswith(f"{name}.") for k in weights), names))

    def convolve(x: str, layer: str, stride: int) -> str:
        """A convolution with its batch normalisation folded in."""
        kernel = weights[f"{layer}.convolution.weight"]
        gain, bias, mean, variance = (
            weights[f"{layer}.normalization.{field}"].astype(np.float64)
            for field in ("weight", "bias", "running_mean", "running_var")
        )
        gain /= np.sqrt(variance + 1e-5)
        folded = (kernel * gain[:, None, None, None], bias - mean * gain)
        return graph("Conv", x, *folded, strides=[stride] * 2, pads=[kernel.shape[2] // 2] * 4)

    x = graph("Relu", convolve(PIXELS, "embedder.embedder", 2))
    x = graph("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage_number, stage in enumerate(numbered("encoder.stages")):
        shrinks = stage_number > 0 or config.get("downsample_in_first_stage", False)
        for block_number, block in enumerate(numbered(f"{stage}.layers")):
            stride = 2 if shrinks and block_number == 0 else 1
            layers = numbered(f"{block}.layer")
            strided = int(len(layers) == 3 and not config.get("downsample_in_bottleneck", False))
            y = x
            for depth, layer in enumerate(layers):
                y = convolve(
                    graph("Relu", y) if depth else y, layer, stride if depth == strided else 1
                )
            if f"{block}.shortcut.convolution.weight" in weights:
                x = convolve(x, f"{block}.shortcut", stride)
            x = graph("Relu", graph("Add", y, x))
    return graph.serialize(x)
