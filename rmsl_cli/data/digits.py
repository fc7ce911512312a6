"""The built-in dataset: scikit-learn's 8 x 8 handwritten digits, seen three ways."""

import numpy as np
from sklearn.datasets import load_digits

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.utils.arrays import Array

ORIENTATIONS = 8


def _gradient_histograms(images: Array) -> Array:
    """Gradient strength by orientation in nine overlapping 4 x 4 windows."""
    down, right = np.gradient(np.pad(images, ((0, 0), (1, 1), (1, 1))), axis=(1, 2))
    down, right = down[:, 1:-1, 1:-1], right[:, 1:-1, 1:-1]
    bins = np.round(np.arctan2(down, right) * ORIENTATIONS / (2 * np.pi)) % ORIENTATIONS
    votes = np.hypot(down, right)[..., None] * (bins[..., None] == np.arange(ORIENTATIONS))
    corners = [(top, left) for top in (0, 2, 4) for left in (0, 2, 4)]
    return np.hstack([votes[:, y : y + 4, x : x + 4].sum(axis=(1, 2)) for y, x in corners])


def _profiles(images: Array) -> Array:
    """The ink in each row, column and diagonal."""
    diagonals = [
        np.trace(side, offset, axis1=1, axis2=2)
        for side in (images, images[:, ::-1])
        for offset in range(-5, 6)
    ]
    return np.column_stack([images.sum(axis=2), images.sum(axis=1), *diagonals])


def digits_dataset() -> Dataset:
    """1,797 images in ten classes, with the views Pixels, Gradients and Profiles."""
    digits = load_digits()
    views = {
        "Pixels": digits.data,
        "Gradients": _gradient_histograms(digits.images),
        "Profiles": _profiles(digits.images),
    }
    labels = digits.target[:, None] == np.arange(10)
    classes = [str(digit) for digit in range(10)]
    return Dataset("digits", views, labels, classes, np.ones(len(labels), dtype=bool))
