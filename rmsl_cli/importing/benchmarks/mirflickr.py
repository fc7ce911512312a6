"""MIRFLICKR-25000: its photos, and one list of photo numbers for each concept."""

import numpy as np

from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.imported import Imported, labeled_dataset
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.stored_file import SourceFile

N_OFFICIAL = 25_000
CONCEPTS = [
    "animals",
    "baby",
    "bird",
    "car",
    "clouds",
    "dog",
    "female",
    "flower",
    "food",
    "indoor",
    "lake",
    "male",
    "night",
    "people",
    "plant_life",
    "portrait",
    "river",
    "sea",
    "sky",
    "structures",
    "sunset",
    "transport",
    "tree",
    "water",
]


def _numbers(file: SourceFile, highest: int) -> list[int]:
    numbers = []
    for line, text in file.lines():
        if not (text.isdecimal() and 1 <= int(text) <= highest):
            raise InputError(
                f"{file}, line {line}: '{text[:40]}' is not a photo number from 1 to {highest:,}. "
                "Correct the line, or add the missing photos."
            )
        numbers.append(int(text))
    return numbers


def import_mirflickr(sources: Sources, first: int | None = None) -> Imported:
    """The 24 potential labels of all photos, or of the `first` ones.

    Of every five photos, the first three are for training and the last two for testing.
    """
    lists = {name: file for name in CONCEPTS if (file := sources.find(f"{name}.txt"))}
    if not lists:
        raise InputError(
            f"{sources} holds no concept list such as sky.txt. "
            "Add mirflickr25k_annotations_v080.zip, zipped or unpacked."
        )
    photos = sources.numbered(r"im(\d{1,6})\.(?:jpe?g|png)")
    n_images = max(photos, default=N_OFFICIAL)
    # The whole release of annotations may come with only the first photos.
    highest = max(n_images, N_OFFICIAL) if len(lists) == len(CONCEPTS) else n_images
    labels = np.zeros((highest, len(lists)), bool)
    for column, file in enumerate(lists.values()):
        labels[np.array(_numbers(file, highest), int) - 1, column] = True
    if first is not None:
        if first > n_images:
            raise InputError(
                f"--first {first} asks for more photos than {sources} holds: they end at "
                f"im{n_images}. Add the others, or ask for fewer."
            )
        n_images = first
    elif n_beyond := int(labels[n_images:].any(axis=1).sum()):
        warn(f"the photos end at im{n_images}; {n_beyond:,} later, annotated ones are left out.")

    numbers = range(1, n_images + 1)
    ids = [photos[number].basename if number in photos else f"im{number}.jpg" for number in numbers]
    split = np.arange(n_images) % 5 >= 3
    imported = Imported(labeled_dataset(sources, labels[:n_images], list(lists), split, ids))
    imported.notes.append(f"labels from {len(lists)} concept lists; *_r1 lists are not used")
    imported.dataset.official = ("MIRFLICKR-25000", N_OFFICIAL)
    sizes = {} if first else {"train": 15_000, "test": 10_000}
    imported.compare_with("MIRFLICKR-25000", **sizes, classes=len(CONCEPTS))
    imported.attach([photos.get(number) for number in numbers])
    return imported
