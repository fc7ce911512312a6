"""Whether --fast gains anything on this machine, which is measured once and remembered."""

import platform
import timeit
from collections.abc import Callable
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from rmsl_cli.features.networks.onnx_builder import Graph
from rmsl_cli.features.networks.runtime import open_session
from rmsl_cli.features.photo_cache import cached_arrays, make_key
from rmsl_cli.utils.extras import require

# The products are only a part of a network's time, so a smaller gain is not worth the error.
LEAST_INT8_GAIN = 1.25
# PyTorch must also make up for being slower than ONNX Runtime in full precision.
LEAST_BFLOAT16_GAIN = 1.7
# The sizes in the largest product of a base-size vision transformer.
_TOKENS = 196
_CHANNELS = 768
_HIDDEN_CHANNELS = 3072
_REPEATS = 10


def why_no_gain(precision: str, device: str, cache: Path) -> str | None:
    """Why int8 or bfloat16 is not worth using on a device, or None if it is."""
    if precision == "int8":
        gain = _remembered(cache, "int8-gain", "onnxruntime", _int8_gain)
        least, products = LEAST_INT8_GAIN, "8-bit products"
    elif find_spec("torch") is None:
        return "bfloat16 needs the 'torch' extra"
    elif device != "cpu":
        cuda = require("torch", "torch").cuda
        has_it = device == "cuda" and cuda.is_bf16_supported(including_emulation=False)
        return None if has_it else "this GPU gains nothing from bfloat16"
    else:
        gain = _remembered(cache, "bfloat16-gain", "torch", _bfloat16_gain)
        least, products = LEAST_BFLOAT16_GAIN, "products in bfloat16"
    if gain < least:
        return f"{products} run at {gain:.2f} times the speed on this processor"
    return None


def _remembered(cache: Path, name: str, library: str, measure: Callable[[], float]) -> float:
    """Near the limit, a new measurement could change the precision of a resumed run."""
    machine = platform.node(), platform.machine(), version(library)
    path = cache / f"{make_key(name, machine)}.npz"
    return float(cached_arrays(path, lambda: {"gain": np.array(measure())}, ["gain"])["gain"])


def _int8_gain() -> float:
    return _onnx_seconds(int8=False) / _onnx_seconds(int8=True)


def _bfloat16_gain() -> float:
    return _torch_seconds("float32") / _torch_seconds("bfloat16")


def _onnx_seconds(int8: bool) -> float:
    """The shortest time that one matrix product takes."""
    rng = np.random.default_rng(0)
    graph = Graph(int8=int8)
    tokens = rng.standard_normal((1, _TOKENS, _CHANNELS), np.float32)
    product = graph.product(
        "tokens", rng.standard_normal((_CHANNELS, _HIDDEN_CHANNELS), np.float32)
    )
    session = open_session(graph.serialize(product, "tokens", tokens.shape), "the test of speed")
    return _shortest(lambda: session.run(None, {"tokens": tokens}))


def _torch_seconds(precision: str) -> float:
    """The shortest time that one of VGG-16's convolutions takes."""
    torch = require("torch", "torch")
    dtype = getattr(torch, precision)
    maps = torch.ones(1, 256, 28, 28, dtype=dtype).to(memory_format=torch.channels_last)
    kernels = torch.ones(256, 256, 3, 3, dtype=dtype).to(memory_format=torch.channels_last)
    with threadpool_limits(1):
        return _shortest(lambda: torch.nn.functional.conv2d(maps, kernels, padding=1))


def _shortest(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=_REPEATS))
