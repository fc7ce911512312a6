"""ViT (Dosovitskiy et al. 2021) and DINOv2 (Oquab et al. 2024) from transformers' weights."""

from collections.abc import Mapping
from math import isqrt
from typing import Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.features.networks.onnx_builder import PIXELS, Graph

# DINOv2's names for the layers of a block, where ViT's differ.
_FROM_VIT = {
    "layernorm_before": "norm1",
    "layernorm_after": "norm2",
    "intermediate.dense": "mlp.fc1",
    "output.dense": "mlp.fc2",
}


def _from_vit(name: str) -> str:
    parts = name.split(".")
    layer = ".".join(parts[3:-1])
    return ".".join([*parts[:3], _FROM_VIT[layer], parts[-1]]) if layer in _FROM_VIT else name


def build_transformer(
    config: Mapping[str, Any], stored: Mapping[str, Array], int8: bool = False
) -> bytes:
    """The model that gives the last tokens, photos x tokens x channels, class token first."""
    prefix = f"{config['model_type']}."
    weights = {_from_vit(name.removeprefix(prefix)): value for name, value in stored.items()}
    width, heads = config["hidden_size"], config["num_attention_heads"]
    graph = Graph(int8=int8)

    def normalize(x: str, layer: str) -> str:
        affine = (weights[f"{layer}.weight"], weights[f"{layer}.bias"])
        return graph("LayerNormalization", x, *affine, epsilon=config["layer_norm_eps"])

    def linear(x: str, layer: str, gain: Array | float = 1.0) -> str:
        product = graph.product(x, weights[f"{layer}.weight"].T * gain)
        bias = weights.get(f"{layer}.bias")
        return product if bias is None else graph("Add", product, bias * gain)

    def per_head(x: str, layer: str, order: list[int], gain: float = 1.0) -> str:
        split = graph("Reshape", linear(x, layer, gain), [0, 0, heads, width // heads])
        return graph("Transpose", split, perm=order)

    def attend(x: str, layer: str) -> str:
        queries = per_head(x, f"{layer}.query", [0, 2, 1, 3], (width // heads) ** -0.5)
        keys = per_head(x, f"{layer}.key", [0, 2, 3, 1])
        values = per_head(x, f"{layer}.value", [0, 2, 1, 3])
        mixed = graph("MatMul", graph("Softmax", graph("MatMul", queries, keys)), values)
        return graph("Reshape", graph("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, width])

    def gelu(x: str) -> str:
        gate = graph("Add", graph("Erf", graph("Div", x, np.array(2**0.5))), np.array(1.0))
        return graph("Mul", graph("Mul", x, gate), np.array(0.5))

    x = _embed(graph, weights)
    for number in range(config["num_hidden_layers"]):
        block = f"encoder.layer.{number}"
        first, second = (weights.get(f"{block}.layer_scale{i}.lambda1", 1.0) for i in (1, 2))
        mixed = attend(normalize(x, f"{block}.norm1"), f"{block}.attention.attention")
        x = graph("Add", x, linear(mixed, f"{block}.attention.output.dense", first))
        hidden = gelu(linear(normalize(x, f"{block}.norm2"), f"{block}.mlp.fc1"))
        x = graph("Add", x, linear(hidden, f"{block}.mlp.fc2", second))
    return graph.serialize(normalize(x, "layernorm"))


def _embed(graph: Graph, weights: Mapping[str, Array]) -> str:
    """Patch tokens behind the class token, with the positions stretched to the photo's shape."""
    layer = "embeddings.patch_embeddings.projection"
    kernel = weights[f"{layer}.weight"]
    width, patch = kernel.shape[0], kernel.shape[2]
    patches = graph("Conv", PIXELS, kernel, weights[f"{layer}.bias"], strides=[patch] * 2)
    positions = weights["embeddings.position_embeddings"][0]
    side = isqrt(len(positions) - 1)
    grid = positions[1:].T.reshape(1, width, side, side)
    shape = graph("Concat", [1], graph("Shape", patches, start=1), axis=0)
    placed = graph("Add", patches, graph("Resize", grid, "", "", shape, mode="cubic"))
    tokens = graph("Transpose", graph("Reshape", placed, [0, 0, -1]), perm=[0, 2, 1])
    per_photo = graph("Concat", graph("Shape", patches, end=1), [1, width], axis=0)
    first = graph("Expand", weights["embeddings.cls_token"] + positions[0], per_photo)
    return graph("Concat", first, tokens, axis=1)
