"""Generated data with class structure, in the documented layout of a dataset file."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import h5py
import numpy as np
from sklearn.utils import gen_batches

LATENT = 128
BLOCK_VALUES = 2**23


def generated_labels(n_images: int, n_classes: int) -> np.ndarray:
    """One to three classes per image; the rarest is about ten times rarer than the first."""
    rng = np.random.default_rng([0, 0])
    frequency = 1 / (np.arange(n_classes) + n_classes / 9)
    drawn = rng.choice(n_classes, (n_images, 3), p=frequency / frequency.sum())
    drawn = np.where(rng.random(drawn.shape) < [1.0, 0.6, 0.3], drawn, drawn[:, :1])
    labels = np.zeros((n_images, n_classes), dtype=bool)
    np.put_along_axis(labels, drawn, True, axis=1)
    return labels


def generated_view(labels: np.ndarray, width: int, number: int) -> Iterator[np.ndarray]:
    """Blocks of float32 rows like a network's activations: non-negative, of length about 1.

    An image is the sum of its classes' centres and a part of its own. View `number` maps that
    through its own random layer, adds noise and cuts off negative values.
    """
    shared, rng = np.random.default_rng([0, 1]), np.random.default_rng([0, 2, number])
    centres = 0.6 * shared.standard_normal((labels.shape[1], LATENT), dtype=np.float32)
    decay = 1 / np.sqrt(8 + np.arange(LATENT, dtype=np.float32))
    layer = rng.standard_normal((LATENT, width), dtype=np.float32) * decay[:, None]
    for block in gen_batches(len(labels), BLOCK_VALUES // max(width, labels.shape[1])):
        latent = labels[block].astype(np.float32) @ centres
        latent += shared.standard_normal(latent.shape, dtype=np.float32)
        rows = rng.random((len(latent), width), dtype=np.float32)
        rows -= 0.5
        rows *= 6.0
        rows += latent @ layer
        np.maximum(rows, 0.0, out=rows)
        rows *= (4.0 * width) ** -0.5
        yield rows


def write_view(file: h5py.File, name: str, labels: np.ndarray, width: int, number: int) -> None:
    """Write a generated view a block at a time."""
    stored, start = file.create_dataset(name, (len(labels), width), np.float32), 0
    for block in generated_view(labels, width, number):
        stored[start : start + len(block)] = block
        start += len(block)


def write_generated(
    path: Path, n_train: int, n_test: int, widths: Mapping[str, int], n_classes: int
) -> None:
    """Write a generated dataset file; the training images come first."""
    labels = generated_labels(n_train + n_test, n_classes)
    with h5py.File(path, "w") as file:
        file.create_dataset("labels", data=labels.view(np.uint8), compression=1)
        file["split"] = np.repeat(np.int8([0, 1]), [n_train, n_test])
        file.create_group("views", track_order=True)
        for number, (name, width) in enumerate(widths.items()):
            write_view(file, f"views/{name}", labels, width, number)
