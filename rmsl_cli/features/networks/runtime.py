"""Running an ONNX model on the calling thread."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

_LOG_FATAL_ONLY = 4


def open_session(model: bytes | Path, source: str) -> Any:
    """ONNX Runtime's session for a model. `source` names the model in messages."""
    runtime = require("onnxruntime", "networks")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _LOG_FATAL_ONLY
    try:
        return runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    # ONNX Runtime's errors share no base class.
    except Exception as error:
        raise InputError(f"{source} is not a whole, valid ONNX model: {error}") from error


class LoadedNetwork:
    """A loaded model with one input, photos x 3 x height x width.

    `outputs` has the names of its outputs. `size` is the width and height that it needs, or None
    if it takes any.
    """

    def __init__(self, model: bytes | Path, source: str) -> None:
        self._session = open_session(model, source)
        self._source = source
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or not _fits_photos(inputs[0].shape):
            found = ", ".join(f"{item.name} {item.shape}" for item in inputs)
            raise InputError(
                f"{source} must have one input, photos x 3 x height x width, and has: {found}."
            )
        self._input = inputs[0]
        *_, height, width = self._input.shape
        self.outputs: list[str] = [item.name for item in self._session.get_outputs()]
        self.size: tuple[int, int] | None = None
        if _is_fixed(width) and _is_fixed(height):
            self.size = (width, height)

    def run(self, photos: Sequence[Array], outputs: list[str]) -> list[list[Array]]:
        """For each photo, given as 3 x height x width, the named outputs."""
        dtype = np.float16 if "float16" in self._input.type else np.float32
        results = []
        for pixels in photos:
            stacked = pixels[None].astype(dtype, order="C")
            try:
                values = self._session.run(outputs, {self._input.name: stacked})
            except Exception as error:
                raise InputError(
                    f"{self._source} failed on pixels of shape {stacked.shape}: {error}"
                ) from error
            results.append([value[0] for value in values])
        return results


def _is_fixed(length: int | str | None) -> bool:
    """In an ONNX shape, a length that may vary is a name or None."""
    return isinstance(length, int)


def _fits_photos(shape: list[int | str | None]) -> bool:
    if len(shape) != 4:
        return False
    n_channels = shape[1]
    return n_channels == 3 or not _is_fixed(n_channels)
