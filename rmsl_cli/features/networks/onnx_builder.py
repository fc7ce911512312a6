"""Writing an ONNX graph one operation at a time.

A tensor in the graph is known by its name, which is a string:

    graph = Graph()
    doubled = graph("Mul", PIXELS, np.array(2.0))
    model = graph.serialize(graph("Relu", doubled))

In the shape that is given to Reshape, 0 keeps the input's length along that axis.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

PIXELS = "pixels"
_PHOTOS_SHAPE = ("photos", 3, "height", "width")
# Processors without VNNI add two products in 16 bits. With weights of 7 bits that cannot overflow,
# so every processor computes the same sums.
_LARGEST_WEIGHT = 63


class Graph:
    """An ONNX graph under construction. Its one input is PIXELS, unless `serialize` names another.

    With `int8`, `product` multiplies in 8-bit integers.
    """

    def __init__(self, opset: int = 17, int8: bool = False) -> None:
        self._opset = opset
        self._int8 = int8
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

        # The weights are quantised now, with a scale for each column.
        weights = np.asarray(weights, dtype=np.float32)
        scales = np.abs(weights).max(axis=0) / _LARGEST_WEIGHT + np.finfo(np.float32).tiny
        levels = self._stored(np.rint(weights / scales).astype(np.int8))

        # x is quantised as the graph runs, to x_scale * (x_levels - x_zero).
        names = [f"{part}{len(self._nodes)}" for part in ("levels", "scale", "zero")]
        self._nodes.append(self._onnx.helper.make_node("DynamicQuantizeLinear", [x], names))
        x_levels, x_scale, x_zero = names

        integer_sums = self("MatMulInteger", x_levels, levels, x_zero)
        sums = self("Cast", integer_sums, to=self._onnx.TensorProto.FLOAT)
        return self("Mul", sums, self("Mul", x_scale, scales))

    def _constant(self, values: Array | list[int]) -> str:
        """Store a list as integers, such as a shape or indices, and an array as floats."""
        dtype = np.int64 if isinstance(values, list) else np.float32
        return self._stored(np.asarray(values, dtype=dtype))

    def _stored(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(array, name))
        return name

    def serialize(
        self, output: str, source: str = PIXELS, shape: Sequence[int | str] = _PHOTOS_SHAPE
    ) -> bytes:
        """The model that computes `output` from an input of this name and shape."""
        helper = self._onnx.helper
        float_type = self._onnx.TensorProto.FLOAT
        inputs = [helper.make_tensor_value_info(source, float_type, shape)]
        outputs = [helper.make_tensor_value_info(output, float_type, None)]
        graph = helper.make_graph(self._nodes, "view", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", self._opset)]
        # The oldest file format that has these operations, so that older runtimes can read it.
        ir_version = 8 if self._opset < 19 else 9
        model = helper.make_model(graph, opset_imports=opsets, ir_version=ir_version)
        return model.SerializeToString()
