"""Fashion-MNIST from its four idx files."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.importing.imported import Imported, ViewSource, labeled_dataset
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import describe_content

CLASSES = [
    "T-shirt/top",
    "Trouser",
    "Pullover",
    "Dress",
    "Coat",
    "Sandal",
    "Shirt",
    "Sneaker",
    "Bag",
    "Ankle boot",
]
CELL_PIXELS = 4
ORIENTATIONS = 9
_IMAGES_PER_BLOCK = 250


def read_idx(file: SourceFile, n_axes: int) -> Array:
    """An idx file of bytes: two zeros, type 8, the number of axes, big-endian sizes, values."""
    data = file.read_bytes()
    start = 4 + 4 * n_axes
    if data[:4] != bytes([0, 0, 8, n_axes]) or len(data) < start:
        raise InputError(
            f"{file} has the wrong format: it is {describe_content(data[:512])}, not an idx file "
            f"of {'labels' if n_axes == 1 else 'images'}. Download it again."
        )
    shape = np.frombuffer(data, ">u4", n_axes, offset=4).tolist()
    if len(data) - start != math.prod(shape):
        raise InputError(
            f"{file} is incomplete: it holds {len(data) - start:,} of {math.prod(shape):,} "
            "values. Download it again."
        )
    return np.frombuffer(data, np.uint8, offset=start).reshape(shape)


def pixels(images: Array) -> Array:
    """Grey levels from 0 to 1."""
    return images.reshape(len(images), -1).astype(np.float32) / 255


def gradient_histograms(images: Array) -> Array:
    """The square root of gradient strength by cell and unsigned orientation, at unit length."""
    n_images, height, width = images.shape
    padded = np.pad(images.astype(np.float32), ((0, 0), (1, 1), (1, 1)))
    down = padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]
    right = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2]
    strength = np.sqrt(down * down + right * right)
    # Each pixel divides its vote between the two nearest orientation bins.
    position = np.arctan2(down, right) * np.float32(ORIENTATIONS / np.pi) + ORIENTATIONS
    lower = position.astype(np.int32)
    upper_vote = strength * (position - lower.astype(np.float32))

    cell_rows, cell_columns = np.indices((height, width)) // CELL_PIXELS
    cells = cell_rows * (cell_columns.max() + 1) + cell_columns
    n_cells = cells.max() + 1
    slots = (np.arange(n_images)[:, None, None] * n_cells + cells) * ORIENTATIONS
    slots = (slots + lower % ORIENTATIONS).ravel()
    n_slots = n_images * n_cells * ORIENTATIONS
    below = np.bincount(slots, (strength - upper_vote).ravel(), n_slots).reshape(-1, ORIENTATIONS)
    above = np.bincount(slots, upper_vote.ravel(), n_slots).reshape(-1, ORIENTATIONS)
    histograms = (below + np.roll(above, 1, axis=1)).reshape(n_images, -1)
    totals = np.maximum(histograms.sum(axis=1, keepdims=True), 1e-12)
    return np.sqrt(histograms / totals).astype(np.float32)


def _idx_file(sources: Sources, name: str) -> SourceFile:
    file = sources.find(name, name.replace("-idx", ".idx"))
    if file is None:
        raise InputError(
            f"{sources} holds no {name}.gz. Name the folder with all four idx files; Debian's "
            "dataset-fashion-mnist puts them in /usr/share/datasets/fashion-mnist."
        )
    return file


def _read_part(sources: Sources, part: str) -> tuple[Array, Array]:
    image_file = _idx_file(sources, f"{part}-images-idx3-ubyte")
    label_file = _idx_file(sources, f"{part}-labels-idx1-ubyte")
    images = read_idx(image_file, n_axes=3)
    class_ids = read_idx(label_file, n_axes=1)
    if len(images) != len(class_ids):
        raise InputError(
            f"{image_file} has {len(images):,} images, but {label_file} has "
            f"{len(class_ids):,} labels."
        )
    if class_ids.max(initial=0) >= len(CLASSES):
        raise InputError(f"{label_file} holds class {class_ids.max()}; Fashion-MNIST has 0 to 9.")
    return images, class_ids


def import_fashion(sources: Sources) -> Imported:
    """The official split, with the views Pixels and Gradients."""
    train, train_ids = _read_part(sources, "train")
    test, test_ids = _read_part(sources, "t10k")
    if train.shape[1:] != test.shape[1:]:
        raise InputError(f"{sources}: the training and test images differ in size.")
    images = np.concatenate([train, test])
    labels = np.concatenate([train_ids, test_ids])[:, None] == np.arange(len(CLASSES))
    split = np.repeat([0, 1], [len(train), len(test)])

    def view(name: str, encode: Callable[[Array], Array], **settings: int) -> ViewSource:
        def blocks() -> Iterator[Array]:
            for start in range(0, len(images), _IMAGES_PER_BLOCK):
                yield encode(images[start : start + _IMAGES_PER_BLOCK])

        return ViewSource(name, blocks, {"importer": "fashion", **settings})

    imported = Imported(
        labeled_dataset(sources, labels, CLASSES, split, None),
        [
            view("Pixels", pixels, divided_by=255),
            view("Gradients", gradient_histograms, cell=CELL_PIXELS, orientations=ORIENTATIONS),
        ],
    )
    imported.dataset.official = ("Fashion-MNIST", 70_000)
    imported.compare_with("Fashion-MNIST", train=60_000, test=10_000)
    return imported
