"""Writing an ONNX graph one operation at a time."""

from typing import Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.features.extras import require

PIXELS = "pixels"


class Graph:
    """A graph whose one input, PIXELS, is photos x 3 x height x width."""

    def __init__(self) -> None:
        self._onnx = require("onnx", "networks")
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __call__(self, operation: str, *inputs: str | Array | list[int], **attributes: Any) -> str:
        """Add an operation on earlier results and constants; returns its result's name."""
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        result = f"result{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(operation, names, [result], **attributes))
        return result

    def _constant(self, values: Array | list[int]) -> str:
        name = f"constant{len(self._constants)}"
        array = np.asarray(values, dtype=np.int64 if isinstance(values, list) else np.float32)
        self._constants.append(self._onnx.numpy_helper.from_array(array, name))
        return name

    def serialize(self, output: str) -> bytes:
        """The model that computes `output`."""
        helper, real = self._onnx.helper, self._onnx.TensorProto.FLOAT
        pixels = helper.make_tensor_value_info(PIXELS, real, ["photos", 3, "height", "width"])
        result = helper.make_tensor_value_info(output, real, None)
        graph = helper.make_graph(self._nodes, "view", [pixels], [result], self._constants)
        opsets = [helper.make_opsetid("", 17)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()
