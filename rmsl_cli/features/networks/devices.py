"""Where networks run: on a GPU if PyTorch can use one, and on the CPU otherwise."""

import sys
from importlib.util import find_spec
from pathlib import Path

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.utils.extras import require

DEVICES = ("auto", "cpu", "cuda", "mps")
# On Linux, the files of NVIDIA's driver, of AMD's, and of a GPU that Windows passes on.
_DRIVER_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


def usable_device(wanted: str) -> str:
    """The device that `wanted` stands for. A named one that cannot be used is an error."""
    if wanted not in DEVICES:
        raise InputError(unknown_name("device", wanted, DEVICES))
    if wanted == "auto":
        gpus = _gpus() if _may_have_a_gpu() else []
        return gpus[0] if gpus else "cpu"
    if wanted != "cpu" and wanted not in _gpus():
        version = require("torch", "torch").__version__
        raise InputError(
            f"--device {wanted}: PyTorch {version} finds no such GPU on this machine. "
            "Check the GPU's driver and PyTorch's build, or give --device cpu."
        )
    return wanted


def _may_have_a_gpu() -> bool:
    """Importing PyTorch takes seconds, which a machine without a GPU need not spend."""
    has_driver = sys.platform != "linux" or any(Path(file).exists() for file in _DRIVER_FILES)
    return has_driver and find_spec("torch") is not None


def _gpus() -> list[str]:
    torch = require("torch", "torch")
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [name for name, is_available in available.items() if is_available]
