"""Many real rows from fewer photos: the pixels and gradients of their tiles.

No two tiles overlap. Shifted copies of a photo would be each other's neighbours, and too easy to
find.
"""

import sys
from pathlib import Path

import numpy as np

SIDE = 32
ROWS, COLUMNS = 3, 4
CELL = 4
ORIENTATIONS = 8


def tiles_of(path: Path) -> np.ndarray:
    """A photo's tiles, as tiles x SIDE x SIDE x colours."""
    from PIL import Image

    size = (COLUMNS * SIDE, ROWS * SIDE)
    with Image.open(path) as photo:
        photo.draft("RGB", (size[0] // 2, size[1] // 2))
        pixels = np.asarray(photo.convert("RGB").resize(size, Image.Resampling.BILINEAR))
    return pixels.reshape(ROWS, SIDE, COLUMNS, SIDE, 3).swapaxes(1, 2).reshape(-1, SIDE, SIDE, 3)


def pixels_view(tiles: np.ndarray) -> np.ndarray:
    """768 columns: the colours at half the size."""
    pairs = tiles[:, ::2].astype(np.float32) + tiles[:, 1::2]
    return (pairs[:, :, ::2] + pairs[:, :, 1::2]).reshape(len(tiles), -1) / (4 * 255)


def gradients_view(tiles: np.ndarray) -> np.ndarray:
    """512 columns: the square roots of a histogram of gradients, by cell and orientation."""
    dy, dx = np.gradient(tiles @ np.ones(3, np.float32), axis=(1, 2))
    turn = np.rint(np.arctan2(dy, dx) * (ORIENTATIONS / (2 * np.pi))).astype(int) % ORIENTATIONS
    along = np.arange(SIDE) // CELL
    cell = along[:, None] * (SIDE // CELL) + along
    width = ORIENTATIONS * (SIDE // CELL) ** 2
    bins = np.arange(len(tiles))[:, None, None] * width + cell * ORIENTATIONS + turn
    sums = np.bincount(bins.ravel(), np.hypot(dy, dx).ravel(), len(tiles) * width)
    sums = sums.reshape(len(tiles), width)
    return np.sqrt(sums / np.maximum(sums.sum(axis=1, keepdims=True), 1)).astype(np.float32)


def tile_views(folder: Path, n: int) -> dict[str, np.ndarray]:
    """Both views of n tiles of the JPEG files in a folder."""
    n_photos = -(-n // (ROWS * COLUMNS))
    paths = sorted(folder.rglob("*.jpg"))[:n_photos]
    if len(paths) < n_photos:
        sys.exit(f"{n:,} tiles need {n_photos:,} .jpg files, and {folder} has {len(paths):,}.")
    parts = {"Pixels": [], "Gradients": []}
    for path in paths:
        tiles = tiles_of(path)
        parts["Pixels"].append(pixels_view(tiles))
        parts["Gradients"].append(gradients_view(tiles))
    return {name: np.vstack(blocks)[:n] for name, blocks in parts.items()}


def layer_view(views: dict[str, np.ndarray], width: int) -> np.ndarray:
    """A wide view like a network's activations: a random rectified layer on the other views."""
    centred = (X - X.mean(axis=0) for X in views.values())
    inputs = np.hstack([X / (X.std() * X.shape[1] ** 0.5) for X in centred])
    layer = inputs @ np.random.default_rng(0).standard_normal((inputs.shape[1], width), np.float32)
    return np.maximum(layer, 0, out=layer)
