"""Running a PyTorch network on batches of photos, on the CPU or on a GPU."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.features.encoder import GPU_BATCH
from rmsl_cli.features.networks.pixels import Statistics
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

CPU_BATCH = 8
_LONGEST_CAUSE = 600
_OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "ALLOC_FAILED", "ALLOCATION_FAILED")
# The least cosine between a row and the one that the CPU gives in full precision.
_AGREEMENT = {"float32": 0.9999, "bfloat16": 0.99}


class TorchForm(NamedTuple):
    """A module, and the function from a tensor of photos to one tensor that calls it.

    With `statistics`, photos come as bytes, a quarter as much to send, and the device standardises.
    """

    module: Any
    forward: Callable[[Any], Any]
    statistics: Statistics | None = None


@contextmanager
def loading(source: str, library: str) -> Iterator[None]:
    """Turn a library's refusal of a model into a message."""
    try:
        yield
    except InputError:
        raise
    # These libraries' errors share no base class.
    except Exception as error:
        cause = textwrap.shorten(str(error), _LONGEST_CAUSE, placeholder=" ...").rstrip(".")
        raise InputError(
            f"{library} cannot load {source} as a network for photos "
            f"({type(error).__name__}: {cause}). Check its files, or name another model."
        ) from error


class TorchNetwork:
    """A network that several threads may call. On a GPU they take turns.

    It moves to its device and precision at its first photo, whose row must then stay the same.
    """

    def __init__(self, form: TorchForm, device: str, precision: str, source: str) -> None:
        self._torch = require("torch", "torch")
        self._form = form
        self._device = device
        self._precision = precision
        self._source = source
        self._lock = Lock()
        # Each thread that uses a GPU takes some of its memory, so one does it for all.
        self._gpu_thread = None if device == "cpu" else ThreadPoolExecutor(1)
        self._refusal: InputError | None = None
        self._has_moved = (device, precision) == ("cpu", "float32")
        self.batch_size = CPU_BATCH if device == "cpu" else GPU_BATCH
        form.module.eval()

    def __call__(self, photos: Sequence[Array]) -> list[Array]:
        """The float32 output for each photo, which is given as 3 x height x width."""
        # Each core has a calling thread of its own.
        self._torch.set_num_threads(1)
        with self._lock:
            # After a failed move, the module is partly on each device.
            if self._refusal:
                raise self._refusal
            if not self._has_moved:
                try:
                    self._move(photos[0].copy())
                except InputError as error:
                    self._refusal = error
                    raise
        by_shape = defaultdict(list)
        for number, pixels in enumerate(photos):
            by_shape[pixels.shape].append(number)
        outputs: dict[int, Array] = {}
        for numbers in by_shape.values():
            stacked = np.stack([photos[number] for number in numbers])
            outputs.update(zip(numbers, self._outputs(stacked), strict=True))
        return [outputs[number] for number in range(len(photos))]

    def _outputs(self, photos: Array) -> list[Array]:
        if self._gpu_thread is None:
            return self._in_batches(photos)
        return self._gpu_thread.submit(self._in_batches, photos).result()

    def _move(self, photo: Array) -> None:
        """Rows from different devices share a view and a cache, so they must agree."""
        try:
            expected = self._forward(photo[None], "cpu", "float32").ravel()
            self._form.module.to(self._device, getattr(self._torch, self._precision))
        except RuntimeError as error:
            raise self._failure(error) from error
        found = self._outputs(photo[None])[0].ravel()
        cosine = found @ expected / (np.linalg.norm(found) * np.linalg.norm(expected) or 1.0)
        if not (cosine >= _AGREEMENT[self._precision] or np.array_equal(found, expected)):
            remedy = "Give --device cpu" if self._precision == "float32" else "Leave out --fast"
            raise InputError(
                f"{self._source} gives other features in {self._precision} on {self._device} than "
                f"in full precision on the CPU (a cosine of {cosine:.5f}). {remedy}."
            )
        self._has_moved = True

    def _in_batches(self, photos: Array) -> list[Array]:
        """A batch for which memory runs out is halved, and so are all later ones."""
        outputs: list[Array] = []
        while len(outputs) < len(photos):
            batch = photos[len(outputs) : len(outputs) + self.batch_size]
            try:
                outputs.extend(self._forward(batch, self._device, self._precision))
            except RuntimeError as error:
                if len(batch) == 1 or not _is_out_of_memory(error):
                    raise self._failure(error) from error
                self.batch_size = len(batch) // 2
        return outputs

    def _forward(self, photos: Array, device: str, precision: str) -> Array:
        torch = self._torch
        with torch.inference_mode():
            pixels = torch.from_numpy(photos).to(device)
            if self._form.statistics:
                mean, std = torch.from_numpy(self._form.statistics.arrays()).to(device)
                pixels = (pixels / 255 - mean) / std
            return self._form.forward(pixels.to(getattr(torch, precision))).float().cpu().numpy()

    def _failure(self, error: RuntimeError) -> InputError:
        if _is_out_of_memory(error):
            return InputError(
                f"{self._source} does not fit in the memory of {self._device}, even with one photo "
                "at a time. Free that memory, or name another --device, such as cpu."
            )
        cause = str(error).partition("\n")[0].rstrip(".")
        return InputError(f"{self._source} failed on {self._device}: {cause}.")


def _is_out_of_memory(error: RuntimeError) -> bool:
    """Apple's GPUs, the CPU and CUDA's libraries have no class for this error, only words."""
    return any(words in str(error) for words in _OUT_OF_MEMORY)
