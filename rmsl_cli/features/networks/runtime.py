"""Running a model on a GPU where there is one, and on the calling thread otherwise."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError
from rmsl_cli.extras import require

_GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider")


def gpu_providers() -> list[str]:
    """The kinds of GPU that the installed ONNX Runtime can use."""
    runtime = require("onnxruntime", "networks")
    return [name for name in runtime.get_available_providers() if name in _GPU_PROVIDERS]


def open_session(model: bytes | Path, source: str) -> Any:
    """ONNX Runtime's session for a model."""
    runtime, gpus = require("onnxruntime", "networks"), gpu_providers()
    if "CUDAExecutionProvider" in gpus:
        runtime.preload_dlls()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return runtime.InferenceSession(model, options, providers=[*gpus, "CPUExecutionProvider"])
    # ONNX Runtime's errors share no base class.
    except Exception as error:
        raise InputError(f"{source} is not a whole, valid ONNX model: {error}") from error


class Session:
    """A loaded model with one input, photos x 3 x height x width."""

    def __init__(self, model: bytes | Path, source: str) -> None:
        self._session, self._source = open_session(model, source), source
        inputs = self._session.get_inputs()
        shape = inputs[0].shape if len(inputs) == 1 else []
        if len(shape) != 4 or (isinstance(shape[1], int) and shape[1] != 3):
            found = ", ".join(f"{item.name} {item.shape}" for item in inputs)
            raise InputError(
                f"{source} must have one input, photos x 3 x height x width, and has: {found}."
            )
        self._input = inputs[0]
        on_gpu = self._session.get_providers()[0] in _GPU_PROVIDERS
        self._batched = on_gpu and not isinstance(shape[0], int)
        self.outputs: list[str] = [item.name for item in self._session.get_outputs()]
        fixed = all(isinstance(side, int) for side in shape[2:])
        self.size: tuple[int, int] | None = (shape[3], shape[2]) if fixed else None

    def run(self, photos: Sequence[Array], outputs: list[str]) -> list[list[Array]]:
        """For each photo, given as 3 x height x width, the named outputs."""
        groups: dict[Any, list[int]] = defaultdict(list)
        for number, pixels in enumerate(photos):
            groups[pixels.shape if self._batched else number].append(number)
        real = np.float16 if "float16" in self._input.type else np.float32
        results = {}
        for numbers in groups.values():
            stacked = np.stack([photos[number] for number in numbers]).astype(real, order="C")
            try:
                values = self._session.run(outputs, {self._input.name: stacked})
            except Exception as error:
                raise InputError(
                    f"{self._source} failed on pixels of shape {stacked.shape}: {error}"
                ) from error
            for place, number in enumerate(numbers):
                results[number] = [value[place] for value in values]
        return [results[number] for number in range(len(photos))]
