"""SigLIP's two towers (Zhai et al. 2023) from transformers' weights."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rmsl_cli.features.networks.onnx_builder import PIXELS, Graph
from rmsl_cli.features.networks.transformer import (
    KEY_AXES,
    SWAP_TOKENS_AND_HEADS,
    as_tokens,
    attention,
)
from rmsl_cli.utils.arrays import Array

TOKENS = "tokens"
# A config.json leaves out the values that are transformers' defaults.
DEFAULTS: dict[str, Any] = {
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "layer_norm_eps": 1e-6,
    "hidden_act": "gelu_pytorch_tanh",
    "image_size": 224,
    "patch_size": 16,
}
# The first ONNX operator set that has Gelu.
_OPSET = 20


class _Layer(NamedTuple):
    weight: Array
    bias: Array


class _Tower:
    """The layers that both towers share. Tokens are batch x tokens x channels."""

    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, Array], int8: bool = False
    ) -> None:
        self.config = DEFAULTS | dict(config)
        self.weights = weights
        self.graph = Graph(_OPSET, int8)
        self._int8 = int8
        self.positions = weights["embeddings.position_embedding.weight"]
        self.n_heads = self.config["num_attention_heads"]
        self.head_width = self.positions.shape[1] // self.n_heads
        self.query_scale = self.head_width**-0.5

    def layer(self, name: str) -> _Layer:
        return _Layer(self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def normalize(self, x: str, name: str) -> str:
        gain, bias = self.layer(name)
        epsilon = self.config["layer_norm_eps"]
        return self.graph("LayerNormalization", x, gain, bias, epsilon=epsilon)

    def linear(self, x: str, layer: _Layer) -> str:
        return self.graph("Add", self.graph.product(x, layer.weight.T), layer.bias)

    def split_heads(self, x: str, axes: list[int] = SWAP_TOKENS_AND_HEADS) -> str:
        split = self.graph("Reshape", x, [0, 0, self.n_heads, self.head_width])
        return self.graph("Transpose", split, perm=axes)

    def attend(
        self, queries: str | Array, keys: str, values: str, masks: Array | None = None
    ) -> str:
        """Attention, for queries that are already scaled and split by head."""
        keys = self.split_heads(keys, KEY_AXES)
        return attention(self.graph, queries, keys, self.split_heads(values), masks)

    def add_self_attention(self, x: str, norm: str, name: str) -> str:
        normalized = self.normalize(x, norm)
        weight, bias = self.layer(f"{name}.q_proj")
        queries = self.linear(
            normalized, _Layer(weight * self.query_scale, bias * self.query_scale)
        )
        keys = self.linear(normalized, self.layer(f"{name}.k_proj"))
        values = self.linear(normalized, self.layer(f"{name}.v_proj"))
        attended = self.attend(self.split_heads(queries), keys, values)
        return self.graph("Add", x, self.linear(attended, self.layer(f"{name}.out_proj")))

    def add_mlp(self, x: str, norm: str, name: str) -> str:
        hidden = self.linear(self.normalize(x, norm), self.layer(f"{name}.fc1"))
        output_layer = self.layer(f"{name}.fc2")
        if self._int8:
            # The exact GELU runs faster than SigLIP's own, and lies within 0.0005 of it.
            output = self._linear_by_token(self.graph("Gelu", hidden), output_layer)
        else:
            output = self.linear(self.graph("Gelu", hidden, approximate="tanh"), output_layer)
        return self.graph("Add", x, output)

    def _linear_by_token(self, x: str, layer: _Layer) -> str:
        """`linear`, with each token divided by its largest value while it is in 8 bits.

        All tokens share the 256 levels. After a GELU a few tokens are huge, and would leave the
        others hardly any.
        """
        graph = self.graph
        largest = graph("Max", graph("ReduceMax", x, [-1]), np.array(1.0))
        product = graph.product(graph("Div", x, largest), layer.weight.T)
        return graph("Add", graph("Mul", product, largest), layer.bias)

    def encode(self, x: str) -> str:
        """The tokens after their positions are added and all transformer blocks have run."""
        x = self.graph("Add", x, self.positions)
        for number in range(self.config["num_hidden_layers"]):
            block = f"encoder.layers.{number}"
            x = self.add_self_attention(x, f"{block}.layer_norm1", f"{block}.self_attn")
            x = self.add_mlp(x, f"{block}.layer_norm2", f"{block}.mlp")
        return x


def build_vision(
    config: Mapping[str, Any],
    weights: Mapping[str, Array],
    int8: bool = False,
    windows: Array | None = None,
) -> bytes:
    """The model from photos to photos x embeddings x channels.

    A photo's first embedding is of all its patches. Each mask in `windows` gives one more.
    """
    tower = _Tower(config, weights, int8)
    graph = tower.graph
    kernel, bias = tower.layer("embeddings.patch_embedding")
    patch_side = kernel.shape[2]
    patches = graph("Conv", PIXELS, kernel, bias, strides=[patch_side] * 2)
    tokens = tower.normalize(tower.encode(as_tokens(graph, patches)), "post_layernorm")
    embeddings = _head(tower, tokens, None)
    if windows is not None:
        # A head of its own leaves the whole photo's embedding as it is, even in 8 bits.
        embeddings = graph("Concat", embeddings, _head(tower, tokens, windows), axis=1)
    return graph.serialize(embeddings)


def _head(tower: _Tower, tokens: str, windows: Array | None) -> str:
    """What a single learnt query, the probe, gathers from the patches, after a last layer."""
    # The layers for queries, keys and values are stored on top of each other.
    matrices = np.split(tower.weights["head.attention.in_proj_weight"], 3)
    biases = np.split(tower.weights["head.attention.in_proj_bias"], 3)
    to_query, to_keys, to_values = map(_Layer, matrices, biases)

    # The query does not depend on the photo, so it is computed here.
    probe = tower.weights["head.probe"].ravel()
    query = (probe @ to_query.weight.T + to_query.bias) * tower.query_scale
    query = query.reshape(1, tower.n_heads, 1, -1)
    keys, values = tower.linear(tokens, to_keys), tower.linear(tokens, to_values)
    attended = tower.attend(query, keys, values, windows)
    pooled = tower.linear(attended, tower.layer("head.attention.out_proj"))
    return tower.add_mlp(pooled, "head.layernorm", "head.mlp")


def build_text(config: Mapping[str, Any], weights: Mapping[str, Array]) -> bytes:
    """The model from the embedded TOKENS of padded texts to texts x 1 x channels."""
    tower = _Tower(config, weights)
    last_token = tower.graph("Gather", tower.encode(TOKENS), [-1], axis=1)
    pooled = tower.linear(tower.normalize(last_token, "final_layer_norm"), tower.layer("head"))
    return tower.graph.serialize(pooled, TOKENS, ["texts", *tower.positions.shape])
