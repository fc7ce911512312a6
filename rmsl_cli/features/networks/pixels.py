"""The steps from a photo to a network's input that several networks share."""

from collections.abc import Sequence
from math import sqrt
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rmsl_cli.utils.arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image

_LONGEST_ASPECT = 20
# `in_proportion` squeezes a photo that is wider or taller than this.
_WIDEST_ASPECT = 2.0


class Statistics(NamedTuple):
    """The mean and the standard deviation of each channel, on a scale from 0 to 1."""

    mean: Sequence[float]
    std: Sequence[float]

    def arrays(self) -> Array:
        """Both, each as 3 x 1 x 1."""
        return np.array([np.broadcast_to(each, 3) for each in self], np.float32)[..., None, None]

    def standardised(self, photos: Sequence[Array]) -> list[Array]:
        """A network's inputs from photos of bytes, each 3 x height x width."""
        mean, std = self.arrays()
        return [(pixels.astype(np.float32, order="C") / 255 - mean) / std for pixels in photos]


IMAGENET = Statistics([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])


def without_long_ends(image: "Image") -> "Image":
    """The middle of a long strip. Scaled whole by its shorter side, it would fill the memory."""
    longest = _LONGEST_ASPECT * min(image.size)
    left, top = (max(0, side - longest) // 2 for side in image.size)
    return image.crop((left, top, image.width - left, image.height - top))


def central_crop(image: "Image", resized_side: int, crop_side: int) -> "Image":
    """As timm prepares a photo: the shorter side is scaled, and the central square is cut out."""
    from PIL.Image import Resampling

    image = without_long_ends(image)
    width, height = (resized_side * side // min(image.size) for side in image.size)
    left, top = (round((side - crop_side) / 2) for side in (width, height))
    resized = image.resize((width, height), Resampling.BILINEAR)
    return resized.crop((left, top, left + crop_side, top + crop_side))


def squeezed(image: "Image", size: tuple[int, int], resampling: str = "bicubic") -> "Image":
    """The whole photo at this width and height."""
    from PIL.Image import Resampling

    return image.resize(size, Resampling[resampling.upper()])


def in_proportion(image: "Image", side: int, unit: int) -> "Image":
    """The whole photo with about side x side pixels, and with sides that are multiples of unit."""
    aspect = np.clip(image.width / image.height, 1 / _WIDEST_ASPECT, _WIDEST_ASPECT)
    stretch = sqrt(aspect)
    width = unit * round(side * stretch / unit)
    height = unit * round(side / stretch / unit)
    return squeezed(image, (width, height))
