"""SigLIP's two towers (Zhai et al. 2023) from transformers' weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.features.networks.onnx_builder import PIXELS, Graph

TOKENS = "tokens"
# A config.json leaves out the values that are transformers' defaults.
DEFAULTS: dict[str, Any] = {
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "layer_norm_eps": 1e-6,
    "hidden_act": "gelu_pytorch_tanh",
    "image_size": 224,
}
# The first with Gelu.
_OPSET = 20


class _Tower:
    """The layers that both towers share. Tokens are batch x tokens x channels."""

    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, Array], int8: bool = False
    ) -> None:
        self.config, self.weights = DEFAULTS | dict(config), weights
        self.graph, self.heads = Graph(_OPSET, int8), self.config["num_attention_heads"]
        self.positions = weights["embeddings.position_embedding.weight"]
        self.depth = self.positions.shape[1] // self.heads

    def layer(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def normalize(self, x: str, name: str) -> str:
        epsilon = self.config["layer_norm_eps"]
        return self.graph("LayerNormalization", x, *self.layer(name), epsilon=epsilon)

    def linear(self, x: str, weight: Array, bias: Array) -> str:
        return self.graph("Add", self.graph.product(x, weight.T), bias)

    def per_head(self, x: str, order: list[int]) -> str:
        split = self.graph("Reshape", x, [0, 0, self.heads, self.depth])
        return self.graph("Transpose", split, perm=order)

    def attend(self, queries: str | Array, keys: str, values: str) -> str:
        """The queries are already scaled and split by head."""
        graph = self.graph
        shares = graph("Softmax", graph("MatMul", queries, self.per_head(keys, [0, 2, 3, 1])))
        mixed = graph("MatMul", shares, self.per_head(values, [0, 2, 1, 3]))
        return graph("Reshape", graph("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])

    def with_mlp(self, x: str, norm: str, mlp: str) -> str:
        hidden = self.linear(self.normalize(x, norm), *self.layer(f"{mlp}.fc1"))
        hidden = self.graph("Gelu", hidden, approximate="tanh")
        return self.graph("Add", x, self.linear(hidden, *self.layer(f"{mlp}.fc2")))

    def blocks(self, x: str) -> str:
        x = self.graph("Add", x, self.positions)
        for number in range(self.config["num_hidden_layers"]):
            block = f"encoder.layers.{number}"
            normal = self.normalize(x, f"{block}.layer_norm1")
            q, k, v, out = (self.layer(f"{block}.self_attn.{n}_proj") for n in (*"qkv", "out"))
            queries = self.linear(normal, *(part * self.depth**-0.5 for part in q))
            keys, values = self.linear(normal, *k), self.linear(normal, *v)
            mixed = self.attend(self.per_head(queries, [0, 2, 1, 3]), keys, values)
            x = self.graph("Add", x, self.linear(mixed, *out))
            x = self.with_mlp(x, f"{block}.layer_norm2", f"{block}.mlp")
        return x


def build_vision(
    config: Mapping[str, Any], weights: Mapping[str, Array], int8: bool = False
) -> bytes:
    """The model that gives photos x 1 x channels: what a learnt query gathers from the patches."""
    tower = _Tower(config, weights, int8)
    graph, (kernel, bias) = tower.graph, tower.layer("embeddings.patch_embedding")
    patches = graph("Conv", PIXELS, kernel, bias, strides=[kernel.shape[2]] * 2)
    tokens = graph("Transpose", graph("Reshape", patches, [0, 0, -1]), perm=[0, 2, 1])
    x = tower.normalize(tower.blocks(tokens), "post_layernorm")
    joined = (np.split(weights[f"head.attention.in_proj_{part}"], 3) for part in ("weight", "bias"))
    q, k, v = zip(*joined, strict=True)
    query = (weights["head.probe"].ravel() @ q[0].T + q[1]) * tower.depth**-0.5
    mixed = tower.attend(
        query.reshape(1, tower.heads, 1, -1), tower.linear(x, *k), tower.linear(x, *v)
    )
    pooled = tower.linear(mixed, *tower.layer("head.attention.out_proj"))
    return graph.serialize(tower.with_mlp(pooled, "head.layernorm", "head.mlp"))


def build_text(config: Mapping[str, Any], weights: Mapping[str, Array]) -> bytes:
    """The model from the embedded TOKENS of padded texts to texts x 1 x channels."""
    tower = _Tower(config, weights)
    last = tower.graph("Gather", tower.blocks(TOKENS), [-1], axis=1)
    pooled = tower.linear(tower.normalize(last, "final_layer_norm"), *tower.layer("head"))
    return tower.graph.serialize(pooled, TOKENS, ["texts", *tower.positions.shape])
