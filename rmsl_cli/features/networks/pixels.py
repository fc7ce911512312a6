"""The steps from a photo to a network's input that several networks share."""

from typing import TYPE_CHECKING

import numpy as np

from rmsl_cli.utils.arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image

IMAGENET_MEAN = [0.485, 0.456, 0.406]
IMAGENET_STD = [0.229, 0.224, 0.225]
_LONGEST_ASPECT = 20


def standardised(image: "Image", mean: list[float], std: list[float]) -> Array:
    """The photo as 3 x height x width, scaled to [0, 1] and then standardised by channel."""
    values = np.asarray(image, dtype=np.float32) / 255
    values = (values - np.asarray(mean, np.float32)) / np.asarray(std, np.float32)
    return values.transpose(2, 0, 1)


def without_long_ends(image: "Image") -> "Image":
    """The middle of a long strip. Scaled whole by its shorter side, it would fill the memory."""
    longest = _LONGEST_ASPECT * min(image.size)
    left, top = (max(0, side - longest) // 2 for side in image.size)
    return image.crop((left, top, image.width - left, image.height - top))
