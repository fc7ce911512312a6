"""What every view is: a fixed map from a photo to a row of numbers."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from rmsl_cli.arrays import Array
from rmsl_cli.features.photo_cache import make_key

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")


class Batch:
    """A few decoded photos, and the work on them that several views share."""

    def __init__(self, images: Sequence["Image"]) -> None:
        self.images = images
        self._shared: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once for this batch."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]


class Encoder:
    """`recipe` (plain JSON, with a "kind") and `arrays` are all that is stored of an encoder."""

    def __init__(self, recipe: dict[str, Any], arrays: dict[str, Array] | None = None) -> None:
        self.recipe = recipe
        self.arrays = arrays or {}

    @cached_property
    def key(self) -> str:
        """The name of its rows in the cache. Where weights were found is no part of it."""
        identity = {name: value for name, value in self.recipe.items() if name != "source"}
        return make_key(self.recipe["kind"], identity)

    def prepare(self) -> None:
        """Load what `encode` needs, before threads call it."""

    def encode(self, batch: Batch) -> Array:
        """One float32 row per photo, whatever else is in the batch."""
        raise NotImplementedError
