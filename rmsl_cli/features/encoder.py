"""The base class of the encoders, each of which maps a photo to its row of one view."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from rmsl_cli.features.photo_cache import ROW_TYPE, make_key
from rmsl_cli.utils.arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")
# From a photo to a network's input. It may be sent to another process, so it holds no network.
Resize = Callable[["Image"], "Image"]

BATCH_PHOTOS = 16  # encoded together by one thread
GPU_BATCH = 64
# The keys of a recipe that change no row: where the weights lie, and what is stored beside them.
_NO_PART_OF_ROWS = ("source", "regions")


def channels_first(image: "Image") -> Array:
    """A photo's bytes as 3 x height x width."""
    return np.asarray(image).transpose(2, 0, 1)


class Batch:
    """A few decoded photos, and the work on them that several views share."""

    def __init__(self, images: Sequence["Image"]) -> None:
        self.images = images
        self._shared: dict[Hashable, Any] = {}

    def resized(self, resize: Resize) -> list[Array]:
        """The bytes of each photo after `resize`, as 3 x height x width."""
        return [channels_first(resize(image)) for image in self.images]

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The result of `compute`, which runs only the first time that `key` is asked for."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]


class Encoder:
    """A fixed map from a photo to a row of features.

    Its recipe and its arrays are all that a dataset file or a saved model stores of it.

    Parameters
    ----------
    recipe : dict
        The settings, as plain JSON. The key "kind" says which class reads them.
    arrays : dict of str to ndarray, default=None
        What was fitted, such as a vocabulary. A network's weights stay in their own file.
    """

    is_on_gpu = False
    row_type = ROW_TYPE

    def __init__(self, recipe: dict[str, Any], arrays: dict[str, Array] | None = None) -> None:
        self.recipe = recipe
        self.arrays = arrays or {}

    @cached_property
    def key(self) -> str:
        """The name of its rows in the cache."""
        identity = {key: each for key, each in self.recipe.items() if key not in _NO_PART_OF_ROWS}
        return make_key(self.recipe["kind"], identity)

    def prepare(self, device: str = "cpu") -> None:
        """Load what `encode` needs, before threads call it. Only networks use the device."""

    def encode(self, batch: Batch) -> Array:
        """One float32 row per photo. A row does not depend on the batch's other photos."""
        raise NotImplementedError
