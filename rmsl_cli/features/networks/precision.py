"""Whether --fast gains anything on this machine, which is measured once and remembered."""

import platform
import time
from pathlib import Path

import numpy as np

from rmsl_cli.features.networks.onnx_builder import Graph
from rmsl_cli.features.networks.runtime import gpu_providers, open_session
from rmsl_cli.features.photo_cache import cached_arrays, make_key
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require

# The products are only a part of a network's time, so a smaller gain is not worth the error.
LEAST_GAIN = 1.25
# The sizes in the largest product of a base-size vision transformer.
_TOKENS = 196
_CHANNELS = 768
_HIDDEN_CHANNELS = 3072
_REPEATS = 10


def why_no_gain(cache: Path) -> str | None:
    """Why 8-bit products are not worth using here, or None if they are."""
    if gpu_providers():
        return "the networks run on a GPU"
    # The measurement is cached: near the limit, a new one could change a resumed run's precision.
    machine = platform.node(), platform.machine(), require("onnxruntime", "networks").__version__
    path = cache / f"{make_key('int8-gain', machine)}.npz"
    gain = float(cached_arrays(path, _measure_gain, ["gain"])["gain"])
    if gain < LEAST_GAIN:
        return f"8-bit products run at {gain:.2f} times the speed on this processor"
    return None


def _measure_gain() -> dict[str, Array]:
    return {"gain": np.array(_seconds(int8=False) / _seconds(int8=True))}


def _seconds(int8: bool) -> float:
    """The shortest time that one matrix product takes."""
    rng = np.random.default_rng(0)
    graph = Graph(int8=int8)
    tokens = rng.standard_normal((1, _TOKENS, _CHANNELS), np.float32)
    product = graph.product(
        "tokens", rng.standard_normal((_CHANNELS, _HIDDEN_CHANNELS), np.float32)
    )
    session = open_session(graph.serialize(product, "tokens", tokens.shape), "the test of speed")
    times = []
    for _ in range(_REPEATS):
        start = time.perf_counter()
        session.run(None, {"tokens": tokens})
        times.append(time.perf_counter() - start)
    return min(times)
