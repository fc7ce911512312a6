"""Writing an ONNX graph one operation at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.extras import require

PIXELS = "pixels"
_PHOTOS = ("photos", 3, "height", "width")
# Processors without VNNI add two products in 16 bits. With weights of 7 bits that cannot overflow,
# so every processor computes the same sums.
_LARGEST_WEIGHT = 63


class Graph:
    """A graph with one input: unless `serialize` names another, PIXELS.

    With `int8`, `product` multiplies in 8-bit integers.
    """

    def __init__(self, opset: int = 17, int8: bool = False) -> None:
        self._opset, self._int8 = opset, int8
        self._onnx = require("onnx", "networks")
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __call__(self, operation: str, *inputs: str | Array | list[int], **attributes: Any) -> str:
        """Add an operation on earlier results and constants; returns its result's name."""
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        result = f"result{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(operation, names, [result], **attributes))
        return result

    def product(self, x: str, weights: Array) -> str:
        """Add `x @ weights`, for constant weights."""
        if not self._int8:
            return self("MatMul", x, weights)
        # Each column of weights has a scale of its own; x gets one as the graph runs.
        weights = np.asarray(weights, dtype=np.float32)
        scales = np.abs(weights).max(axis=0) / _LARGEST_WEIGHT + np.finfo(np.float32).tiny
        levels = self._stored(np.rint(weights / scales).astype(np.int8))
        names = [f"{part}{len(self._nodes)}" for part in ("levels", "scale", "zero")]
        self._nodes.append(self._onnx.helper.make_node("DynamicQuantizeLinear", [x], names))
        x_levels, x_scale, x_zero = names
        sums = self("MatMulInteger", x_levels, levels, x_zero)
        real = self("Cast", sums, to=self._onnx.TensorProto.FLOAT)
        return self("Mul", real, self("Mul", x_scale, scales))

    def _constant(self, values: Array | list[int]) -> str:
        dtype = np.int64 if isinstance(values, list) else np.float32
        return self._stored(np.asarray(values, dtype=dtype))

    def _stored(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(array, name))
        return name

    def serialize(
        self, output: str, source: str = PIXELS, shape: Sequence[int | str] = _PHOTOS
    ) -> bytes:
        """The model that computes `output` from an input of this name and shape."""
        helper, real = self._onnx.helper, self._onnx.TensorProto.FLOAT
        given = helper.make_tensor_value_info(source, real, shape)
        result = helper.make_tensor_value_info(output, real, None)
        graph = helper.make_graph(self._nodes, "view", [given], [result], self._constants)
        opsets = [helper.make_opsetid("", self._opset)]
        version = 8 if self._opset < 19 else 9
        return helper.make_model(
            graph, opset_imports=opsets, ir_version=version
        ).SerializeToString()
