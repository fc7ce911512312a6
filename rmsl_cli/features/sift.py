"""Dense SIFT (Lowe 2004) on a regular grid at four scales, as in VLFeat's PHOW."""

from typing import TYPE_CHECKING

import numpy as np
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
    pooled = (down @ planes).reshape(-1, grey.shape[1]) @ across.T
    pooled = pooled.reshape(ORIENTATIONS, len(down) // CELLS, CELLS, -1, CELLS)
    grid = pooled.transpose(1, 3, 2, 4, 0)
    rows = grid.reshape(-1, LENGTH)
    mean_gradient = rows.sum(axis=1) / (down[:CELLS].sum() * across[:CELLS].sum())
    rows[mean_gradient < FLAT_GRADIENT] = 0
    return unit_rows(np.minimum(unit_rows(rows), _CLIP)).reshape(grid.shape)


def unit_rows(rows: Array) -> Array:
    """Each row at length 1; a zero row stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", rows, rows))[..., None]
    return rows / np.where(lengths > 0, lengths, 1)


def _orientation_planes(grey: Array) -> Array:
    """Each pixel's gradient magnitude, shared between its two nearest orientations."""
    dy, dx = (gradient.ravel() for gradient in np.gradient(grey))
    magnitude = np.sqrt(dx * dx + dy * dy)
    angle = np.arctan2(dy, dx) * np.float32(ORIENTATIONS / (2 * np.pi))
    below = np.floor(angle)
    upper_part = magnitude * (angle - below)
    lower, pixels = below.astype(np.intp) % ORIENTATIONS, np.arange(grey.size)
    planes = np.zeros((ORIENTATIONS, grey.size), dtype=np.float32)
    planes[lower, pixels] = magnitude - upper_part
    planes[(lower + 1) % ORIENTATIONS, pixels] = upper_part
    return planes.reshape(ORIENTATIONS, *grey.shape)


def _cell_weights(side: int, width: int, step: int) -> Array:
    """Along one axis, (patches x cells) x pixels: each cell's triangle under a Gaussian."""
    n_patches = (side - CELLS * width) // step + 1
    centres = (side - 1) / 2 + step * (np.arange(n_patches) - (n_patches - 1) / 2)
    offsets = ((np.arange(side) - centres[:, None, None]) / width).astype(np.float32)
    cells = np.arange(CELLS, dtype=np.float32)[:, None] - (CELLS - 1) / 2
    window = np.exp(-0.5 * np.minimum((offsets / (CELLS / 2)) ** 2, 50))
    return (np.maximum(0, 1 - np.abs(offsets - cells)) * window).reshape(-1, side)
