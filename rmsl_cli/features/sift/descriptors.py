"""Dense SIFT (Lowe 2004) on a regular grid at four scales, as in VLFeat's PHOW.

A patch is a square of 4 x 4 cells. Its descriptor holds each cell's histogram of 8 gradient
orientations, which makes 128 numbers. For each cell width, the steps are:

1. Smooth the photo in proportion to the cell width.
2. Split each pixel's gradient magnitude between its two nearest orientations. That gives one
   plane, of the photo's size, for each orientation.
3. Sum each plane over each cell, with weights that fall off from the cell's and the patch's centre.
4. Set flat patches to zero. Scale the others to unit length, clip them at 0.2, and scale again.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.ndimage import gaussian_filter

from rmsl_cli.utils.arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image

CELL_WIDTHS = (4, 6, 8, 10)  # in pixels, one for each scale
CELLS = 4  # along each side of a patch
ORIENTATIONS = 8
LENGTH = CELLS * CELLS * ORIENTATIONS
DEFAULT_STEP = 8  # pixels between neighbouring patches
DEFAULT_SIDE = 320  # pixels on a photo's longest side
# A patch is flat if its mean gradient is under half a grey level per pixel.
FLAT_GRADIENT = 0.5 / 255
# The cell width, divided by this, is the standard deviation of the smoothing.
_MAGNIFICATION = 6
# Clipping keeps a few strong edges from dominating a descriptor (Lowe 2004, section 6.1).
_CLIP = 0.2
# `_banded_product` works on the cells of six rows of patches at a time.
_BAND_ROWS = 6 * CELLS
# arctan(t) / t in eighths of a turn, as a polynomial in t^2. For t up to 1 it is right to 1e-7.
_ARCTANGENT = (
    Chebyshev.interpolate(lambda u: np.arctan(u**0.5) / u**0.5 * 4 / np.pi, 7, [0, 1])
    .convert(kind=Polynomial)
    .coef.astype(np.float32)
)


def grey_levels(image: "Image", longest_side: int) -> Array:
    """The photo's brightness from 0 to 1, at most `longest_side` pixels long.

    A tiny photo is enlarged, so that a patch of every scale fits into it.
    """
    from PIL.Image import Resampling

    scale = min(1.0, longest_side / max(image.size))
    smallest = CELLS * max(CELL_WIDTHS)
    width, height = (max(smallest, round(side * scale)) for side in image.size)
    return np.asarray(image.convert("F").resize((width, height), Resampling.BICUBIC)) / 255


def dense_sift(grey: Array, step: int) -> Array:
    """All descriptors of a grey image, float32, descriptors x 128."""
    grids = [sift_grid(grey, width, step).reshape(-1, LENGTH) for width in CELL_WIDTHS]
    return np.concatenate(grids)


def sift_grid(grey: Array, width: int, step: int) -> Array:
    """The descriptors whose cells are `width` pixels wide, on a grid of `step` pixels.

    The result is patch rows x patch columns x cell rows x cell columns x orientations.
    """
    smoothed = gaussian_filter(grey.astype(np.float32), width / _MAGNIFICATION)
    planes = _orientation_planes(smoothed)
    y_weights = _cell_weights(grey.shape[0], width, step)
    x_weights = _cell_weights(grey.shape[1], width, step)
    histograms = _pool_cells(planes, y_weights, x_weights)

    descriptors = histograms.reshape(-1, LENGTH)
    patch_weight = y_weights[:CELLS].sum() * x_weights[:CELLS].sum()
    mean_gradient = descriptors.sum(axis=1) / patch_weight
    descriptors[mean_gradient < FLAT_GRADIENT] = 0
    descriptors /= _lengths(descriptors)
    np.minimum(descriptors, _CLIP, out=descriptors)
    descriptors /= _lengths(descriptors)
    return descriptors.reshape(histograms.shape)


def _pool_cells(planes: Array, y_weights: Array, x_weights: Array) -> Array:
    """Each cell's weighted sum of each plane, in the shape that `sift_grid` returns.

    The weights are separable, so all cells of all patches take two matrix products:
    y_weights @ plane @ x_weights.T.
    """
    n_patch_rows = len(y_weights) // CELLS
    n_pixel_columns = planes.shape[2]
    pooled = _banded_product(y_weights, planes).reshape(-1, n_pixel_columns) @ x_weights.T
    pooled = pooled.reshape(ORIENTATIONS, n_patch_rows, CELLS, -1, CELLS)
    # From: orientation, patch row, cell row, patch column, cell column.
    return pooled.transpose(1, 3, 2, 4, 0)


def _banded_product(weights: Array, planes: Array) -> Array:
    """`weights @ planes` for a banded matrix of weights, whose zeros are skipped."""
    product = np.empty((len(planes), len(weights), planes.shape[2]), dtype=np.float32)
    for first in range(0, len(weights), _BAND_ROWS):
        rows = slice(first, first + _BAND_ROWS)
        reached = np.flatnonzero(weights[rows].any(axis=0))
        pixels = slice(reached[0], reached[-1] + 1)
        np.matmul(weights[rows, pixels], planes[:, pixels], out=product[:, rows])
    return product


def unit_rows(rows: Array) -> Array:
    """Each row at length 1; a zero row stays zero."""
    return rows / _lengths(rows)


def _lengths(rows: Array) -> Array:
    """Each row's length, as a column; 1 for a zero row."""
    lengths = np.sqrt(np.einsum("...i,...i->...", rows, rows))[..., None]
    return np.where(lengths > 0, lengths, 1)


def _orientation_planes(grey: Array) -> Array:
    """Orientations x rows x columns: each gradient's magnitude, split between two orientations."""
    dy, dx = (gradient.ravel() for gradient in np.gradient(grey))
    magnitude = np.sqrt(dx * dx + dy * dy)
    angle = _eighths_of_a_turn(dy, dx)

    # Interpolate linearly between the orientation bins below and above the angle.
    floor = np.floor(angle)
    upper_share = magnitude * (angle - floor)
    lower_share = magnitude - upper_share
    # This is floor % ORIENTATIONS. For a power of two, a bit mask is much faster.
    lower_bin = (floor.astype(np.int8) & (ORIENTATIONS - 1)).astype(np.intp)

    # The upper bin is one plane further. An extra plane catches the shares that pass the last
    # orientation, and wraps around to the first.
    n_pixels = grey.size
    flat = np.zeros((ORIENTATIONS + 1) * n_pixels, dtype=np.float32)
    places = lower_bin * n_pixels + np.arange(n_pixels)
    flat[places] = lower_share
    flat[n_pixels:][places] = upper_share
    planes = flat.reshape(ORIENTATIONS + 1, *grey.shape)
    planes[0] += planes[ORIENTATIONS]
    return planes[:ORIENTATIONS]


def _eighths_of_a_turn(dy: Array, dx: Array) -> Array:
    """arctan2(dy, dx) * 4 / pi, from -4 to 4. NumPy's arctan2 is several times slower."""
    # Fold each gradient into the first octant, where its slope is from 0 to 1.
    rise, run = np.abs(dy), np.abs(dx)
    slope = np.minimum(rise, run) / (np.maximum(rise, run) + np.finfo(np.float32).tiny)

    # The arctangent of the slope, by Horner's rule.
    square = slope * slope
    angle = np.zeros_like(slope)
    for coefficient in _ARCTANGENT[::-1]:
        angle *= square
        angle += coefficient
    angle *= slope

    # Unfold it again. copysign does that without a branch.
    angle = 1 + np.copysign(1 - angle, rise - run)  # 2 - angle, where rise > run
    angle = 2 - np.copysign(2 - angle, dx)  # 4 - angle, where dx < 0
    return np.copysign(angle, dy)  # -angle, where dy < 0


# Cached, since a collection's photos come in few sizes.
@lru_cache(maxsize=256)
def _cell_weights(side: int, width: int, step: int) -> Array:
    """Each pixel's weight in each cell along an axis of `side` pixels: (patches * cells) x pixels.

    The weight is a triangle around the cell's centre (bilinear interpolation), times a Gaussian
    window around the patch's centre. The grid of patches is centred on the photo.
    """
    n_patches = (side - CELLS * width) // step + 1
    patch_centres = (side - 1) / 2 + step * (np.arange(n_patches) - (n_patches - 1) / 2)
    # Both are measured from the patch's centre, in cell widths.
    pixels = ((np.arange(side) - patch_centres[:, None, None]) / width).astype(np.float32)
    cell_centres = np.arange(CELLS, dtype=np.float32)[:, None] - (CELLS - 1) / 2

    triangle = np.maximum(0, 1 - np.abs(pixels - cell_centres))
    # The window's standard deviation is half a patch. The cap prevents underflow far outside it.
    window = np.exp(-0.5 * np.minimum((pixels / (CELLS / 2)) ** 2, 50))
    return (triangle * window).reshape(-1, side)
