"""The base class of the networks, which chooses between ONNX Runtime and PyTorch."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

from rmsl_cli.errors import InputError
from rmsl_cli.features.collection import announce
from rmsl_cli.features.encoder import Encoder
from rmsl_cli.features.networks.devices import usable_device
from rmsl_cli.features.networks.torch_runtime import TorchForm, TorchNetwork
from rmsl_cli.features.networks.weight_files import WeightsFile, find_weights
from rmsl_cli.utils.arrays import Array

# From photos, each 3 x height x width, to one output for each.
Runner = Callable[[Sequence[Array]], Sequence[Array]]


class Network(Encoder):
    """An encoder whose weights stay in their own file; the recipe holds its digest.

    A subclass gives `onnx_runner`, `torch_form` or both. On a CPU, ONNX Runtime is the faster.
    """

    has_onnx_form = True
    has_torch_form = True
    # Convolutions in 8 bits are slower, and much less exact.
    has_int8_form = False

    def __init__(self, recipe: dict[str, Any], weights: WeightsFile | None = None) -> None:
        super().__init__(recipe)
        self._weights = weights

    def weights(self) -> WeightsFile:
        """The weights that the recipe was made with."""
        if self._weights is None:
            source = self.recipe["source"]
            if Path(source).is_absolute() and not Path(source).exists():
                raise InputError(
                    f"this view was made with the weights at {source}, which are no longer there. "
                    "Put them or a link to them there, or make the view again."
                )
            found = find_weights(source)
            if found.digest() != self.recipe["sha256"]:
                raise InputError(
                    f"the weights of {found.source} have changed since this view was made, so new "
                    "photos would not be encoded alike. Restore them, or make the view again."
                )
            self._weights = found
        return self._weights

    @property
    def precision(self) -> str:
        """One of float32, bfloat16 and int8. A recipe names only the last two."""
        return str(self.recipe.get("precision", "float32"))

    def in_precision(self, precision: str) -> Self:
        """The same network with a recipe and a place in the cache of its own."""
        return type(self)(self.recipe | {"precision": precision}, self._weights)

    def prepare(self, device: str = "cpu") -> None:
        device = usable_device(device)
        if device != "cpu" and (self.precision == "int8" or not self.has_torch_form):
            form = "in 8 bits" if self.precision == "int8" else "as an ONNX file"
            announce(f"{self.recipe['source']} runs on the CPU, since it is given {form}")
            device = "cpu"
        self.run = self._runner(device)
        self.is_on_gpu = device != "cpu"

    def _runner(self, device: str) -> Runner:
        if device == "cpu" and self.has_onnx_form and self.precision != "bfloat16":
            return self.onnx_runner()
        if device != "cpu":
            announce(f"{self.recipe['source']} runs on the GPU ({device})")
        return self.torch_runner(device)

    def onnx_runner(self) -> Runner:
        """The network in ONNX Runtime."""
        raise NotImplementedError

    def torch_runner(self, device: str) -> Runner:
        """The network in PyTorch."""
        return TorchNetwork(self.torch_form(), device, self.precision, self.recipe["source"])

    def torch_form(self) -> TorchForm:
        """The network's module, on the CPU and in full precision."""
        raise NotImplementedError
