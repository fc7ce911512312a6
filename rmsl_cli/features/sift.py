"""Dense SIFT (Lowe 2004) on a regular grid at four scales, as in VLFeat's PHOW."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.ndimage import gaussian_filter

from rmsl_cli.arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image

CELL_WIDTHS = (4, 6, 8, 10)
CELLS, ORIENTATIONS = 4, 8
LENGTH = CELLS * CELLS * ORIENTATIONS
DEFAULT_STEP, DEFAULT_SIDE = 8, 320
# A patch is flat if its mean gradient is under half a grey level per pixel.
FLAT_GRADIENT = 0.5 / 255
_CLIP = 0.2
_BAND_ROWS = 6 * CELLS
# arctan(t) / t in eighths of a turn, as a polynomial in t^2. For t up to 1 it is right to 1e-7.
_ARCTANGENT = (
    Chebyshev.interpolate(lambda u: np.arctan(u**0.5) / u**0.5 * 4 / np.pi, 7, [0, 1])
    .convert(kind=Polynomial)
    .coef.astype(np.float32)
)


def grey_levels(image: "Image", longest_side: int) -> Array:
    """Brightness from 0 to 1, shrunk to the longest side, and large enough for every scale."""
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
    """Descriptors at one cell width: rows x columns x cell rows x cell columns x orientations."""
    planes = _orientation_planes(gaussian_filter(grey.astype(np.float32), width / 6))
    down, across = (_cell_weights(side, width, step) for side in grey.shape)
    # A cell's weights are a product of one function of y and one of x, so pooling every cell of
    # every patch takes two matrix products.
    pooled = _banded_product(down, planes).reshape(-1, grey.shape[1]) @ across.T
    pooled = pooled.reshape(ORIENTATIONS, len(down) // CELLS, CELLS, -1, CELLS)
    grid = pooled.transpose(1, 3, 2, 4, 0)
    rows = grid.reshape(-1, LENGTH)
    mean_gradient = rows.sum(axis=1) / (down[:CELLS].sum() * across[:CELLS].sum())
    rows[mean_gradient < FLAT_GRADIENT] = 0
    rows /= _lengths(rows)
    np.minimum(rows, _CLIP, out=rows)
    rows /= _lengths(rows)
    return rows.reshape(grid.shape)


def _banded_product(weights: Array, planes: Array) -> Array:
    """`weights @ planes`, leaving out the pixels that a few neighbouring patches do not reach."""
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
    """Each pixel's gradient magnitude, shared between its two nearest orientations."""
    dy, dx = (gradient.ravel() for gradient in np.gradient(grey))
    magnitude = np.sqrt(dx * dx + dy * dy)
    angle = _eighths_of_a_turn(dy, dx)
    below = np.floor(angle)
    upper_part = magnitude * (angle - below)
    # ORIENTATIONS is a power of two, so a mask gives the remainder, and far sooner than % does.
    lower = (below.astype(np.int8) & (ORIENTATIONS - 1)).astype(np.intp)
    places = lower * grey.size + np.arange(grey.size)
    # One more plane takes the shares past the last orientation, which belong to the first.
    flat = np.zeros((ORIENTATIONS + 1) * grey.size, dtype=np.float32)
    flat[places] = magnitude - upper_part
    flat[grey.size :][places] = upper_part
    planes = flat.reshape(ORIENTATIONS + 1, *grey.shape)
    planes[0] += planes[ORIENTATIONS]
    return planes[:ORIENTATIONS]


def _eighths_of_a_turn(dy: Array, dx: Array) -> Array:
    """The angle of each gradient, from -4 to 4. NumPy's arctan2 is several times slower."""
    rise, run = np.abs(dy), np.abs(dx)
    slope = np.minimum(rise, run) / (np.maximum(rise, run) + np.finfo(np.float32).tiny)
    square, angle = slope * slope, np.zeros_like(slope)
    for coefficient in _ARCTANGENT[::-1]:
        angle *= square
        angle += coefficient
    angle *= slope
    # That is the angle in the first octant. Mirror it in the diagonal, then in the two axes.
    angle = 1 + np.copysign(1 - angle, rise - run)
    angle = 2 - np.copysign(2 - angle, dx)
    return np.copysign(angle, dy)


# A collection's photos have few different sides.
@lru_cache(maxsize=256)
def _cell_weights(side: int, width: int, step: int) -> Array:
    """Along one axis, (patches x cells) x pixels: each cell's triangle under a Gaussian."""
    n_patches = (side - CELLS * width) // step + 1
    centres = (side - 1) / 2 + step * (np.arange(n_patches) - (n_patches - 1) / 2)
    offsets = ((np.arange(side) - centres[:, None, None]) / width).astype(np.float32)
    cells = np.arange(CELLS, dtype=np.float32)[:, None] - (CELLS - 1) / 2
    window = np.exp(-0.5 * np.minimum((offsets / (CELLS / 2)) ** 2, 50))
    return (np.maximum(0, 1 - np.abs(offsets - cells)) * window).reshape(-1, side)
