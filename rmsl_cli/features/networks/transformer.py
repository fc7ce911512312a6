"""ViT (Dosovitskiy et al. 2021) and DINOv2 (Oquab et al. 2024) from transformers' weights."""

import re
from collections.abc import Mapping
from math import isqrt
from typing import Any

import numpy as np

from rmsl_cli.features.networks.onnx_builder import PIXELS, Graph
from rmsl_cli.utils.arrays import Array

# Orders for the axes of batch x tokens x heads x channels. Keys end in channels x tokens, so that
# queries @ keys compares all pairs of tokens.
SWAP_TOKENS_AND_HEADS = [0, 2, 1, 3]
KEY_AXES = [0, 2, 3, 1]
# A token whose match is lowered by this gets no attention.
_HIDDEN = -1e9

# DINOv2's names for the layers of a block, where ViT's differ.
_FROM_VIT = {
    "layernorm_before": "norm1",
    "layernorm_after": "norm2",
    "intermediate.dense": "mlp.fc1",
    "output.dense": "mlp.fc2",
}


def _from_vit(name: str) -> str:
    """A weight's name as DINOv2 has it."""
    match = re.fullmatch(r"(encoder\.layer\.\d+)\.(.+)\.(\w+)", name)
    if match is None:
        return name
    block, layer, field = match.groups()
    return f"{block}.{_FROM_VIT.get(layer, layer)}.{field}"


def as_tokens(graph: Graph, maps: str) -> str:
    """From photos x channels x rows x columns to photos x tokens x channels."""
    return graph("Transpose", graph("Reshape", maps, [0, 0, -1]), perm=[0, 2, 1])


def attention(
    graph: Graph, queries: str | Array, keys: str, values: str, masks: Array | None = None
) -> str:
    """softmax(Q K') V for each head, with the heads joined again: batch x tokens x channels.

    The queries Q are already scaled. All three are split by head, the keys in `KEY_AXES`. With
    `masks`, a single query gives one result for each mask, from the tokens that it marks.
    """
    matches = graph("MatMul", queries, keys)
    if masks is not None:
        matches = graph("Add", matches, np.where(masks, 0, _HIDDEN))
    shares = graph("Softmax", matches)
    attended = graph("Transpose", graph("MatMul", shares, values), perm=SWAP_TOKENS_AND_HEADS)
    return graph("Reshape", attended, [0, 0, -1])


def build_transformer(
    config: Mapping[str, Any], stored: Mapping[str, Array], int8: bool = False
) -> bytes:
    """The model that gives the last tokens, photos x tokens x channels, class token first."""
    prefix = f"{config['model_type']}."
    weights = {_from_vit(name.removeprefix(prefix)): value for name, value in stored.items()}
    n_heads = config["num_attention_heads"]
    head_width = config["hidden_size"] // n_heads
    graph = Graph(int8=int8)

    def normalize(x: str, layer: str) -> str:
        gain, bias = weights[f"{layer}.weight"], weights[f"{layer}.bias"]
        return graph("LayerNormalization", x, gain, bias, epsilon=config["layer_norm_eps"])

    def linear(x: str, layer: str, gain: Array | float = 1.0) -> str:
        """A dense layer, with a constant factor on its output folded into its weights."""
        product = graph.product(x, weights[f"{layer}.weight"].T * gain)
        bias = weights.get(f"{layer}.bias")
        return product if bias is None else graph("Add", product, bias * gain)

    def per_head(x: str, layer: str, axes: list[int], gain: float = 1.0) -> str:
        split = graph("Reshape", linear(x, layer, gain), [0, 0, n_heads, head_width])
        return graph("Transpose", split, perm=axes)

    def self_attention(x: str, layer: str) -> str:
        queries = per_head(x, f"{layer}.query", SWAP_TOKENS_AND_HEADS, gain=head_width**-0.5)
        keys = per_head(x, f"{layer}.key", KEY_AXES)
        values = per_head(x, f"{layer}.value", SWAP_TOKENS_AND_HEADS)
        return attention(graph, queries, keys, values)

    def gelu(x: str) -> str:
        """x (1 + erf(x / sqrt(2))) / 2."""
        gate = graph("Add", graph("Erf", graph("Div", x, np.array(2**0.5))), np.array(1.0))
        return graph("Mul", graph("Mul", x, gate), np.array(0.5))

    x = _embed(graph, weights)
    for number in range(config["num_hidden_layers"]):
        block = f"encoder.layer.{number}"
        # DINOv2 scales each residual branch by channel (LayerScale), and ViT does not.
        attention_gain = weights.get(f"{block}.layer_scale1.lambda1", 1.0)
        mlp_gain = weights.get(f"{block}.layer_scale2.lambda1", 1.0)
        attended = self_attention(normalize(x, f"{block}.norm1"), f"{block}.attention.attention")
        x = graph("Add", x, linear(attended, f"{block}.attention.output.dense", attention_gain))
        hidden = gelu(linear(normalize(x, f"{block}.norm2"), f"{block}.mlp.fc1"))
        x = graph("Add", x, linear(hidden, f"{block}.mlp.fc2", mlp_gain))
    return graph.serialize(normalize(x, "layernorm"))


def _embed(graph: Graph, weights: Mapping[str, Array]) -> str:
    """The class token and then a token for each patch, each with its position embedding added."""
    layer = "embeddings.patch_embeddings.projection"
    kernel = weights[f"{layer}.weight"]
    n_channels, _, patch_side, _ = kernel.shape
    patches = graph("Conv", PIXELS, kernel, weights[f"{layer}.bias"], strides=[patch_side] * 2)

    # The positions were learnt on a square grid, and are interpolated to this photo's grid.
    positions = weights["embeddings.position_embeddings"][0]
    class_position, patch_positions = positions[0], positions[1:]
    side = isqrt(len(patch_positions))
    square_grid = patch_positions.T.reshape(1, n_channels, side, side)
    to_rows = _interpolation(graph, side, graph("Shape", patches, start=2, end=3))
    to_columns = _interpolation(graph, side, graph("Shape", patches, start=3))
    grid = graph("MatMul", to_rows, square_grid)
    grid = graph("MatMul", grid, graph("Transpose", to_columns, perm=[0, 1, 3, 2]))
    patch_tokens = as_tokens(graph, graph("Add", patches, grid))

    one_per_photo = graph("Concat", graph("Shape", patches, end=1), [1, n_channels], axis=0)
    class_tokens = graph("Expand", weights["embeddings.cls_token"] + class_position, one_per_photo)
    return graph("Concat", class_tokens, patch_tokens, axis=1)


def _interpolation(graph: Graph, old_length: int, new_length: str) -> str:
    """Cubic interpolation along one axis, as a matrix of 1 x 1 x new length x old length.

    Interpolation is linear, so this is the resized identity. Two products with such matrices are
    far faster than resizing each of a grid's channels.
    """
    identity = np.eye(old_length).reshape(1, 1, old_length, old_length)
    shape = graph("Concat", [1, 1], new_length, [old_length], axis=0)
    # An empty name leaves out an optional input, here Resize's region and scales.
    return graph("Resize", identity, "", "", shape, mode="cubic")
