"""Whether a dataset is one of the papers' benchmarks, judged by its classes and its size.

A file's name says nothing of that, and a researcher's own features carry no record of their origin.
"""

import re
from dataclasses import dataclass

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.provenance import NEARLY_ALL


@dataclass(frozen=True)
class Benchmark:
    """A dataset as its paper used it.

    `typical_classes` are a few of its class names that no other dataset has together. Copies spell
    and order the names differently, so the whole list would refuse some true ones.
    """

    title: str
    n_images: int
    n_classes: int
    typical_classes: tuple[str, ...] = ()

    def difference(self, dataset: Dataset) -> str | None:
        """Why a dataset is neither this benchmark nor a part of it; None if it is one of those."""
        if len(dataset.classes) != self.n_classes:
            return f"it has {len(dataset.classes):,} classes, not {self.n_classes:,}"
        sizes = f"it has {len(dataset):,} images, not {self.n_images:,}"
        if NEARLY_ALL * len(dataset) > self.n_images:
            return sizes
        names = {_letters(name) for name in dataset.classes}
        # Names such as class1 and class2 are only numbers.
        if len(names) > 1 and self.typical_classes:
            for typical in self.typical_classes:
                if not any(_letters(typical) in name for name in names):
                    return f"it has no class '{typical}'"
        elif len(dataset) < NEARLY_ALL * self.n_images:
            return f"{sizes}, and no class names that show it to be a part"
        return None


# By the names that `published_as` and `tuned_on` take.
BENCHMARKS = {
    "nuswide": Benchmark("NUS-WIDE", 269_648, 81, ("earthquake", "elk", "glacier", "tattoo")),
    "mirflickr": Benchmark("MIRFLICKR-25000", 25_000, 24, ("indoor", "plant_life", "structures")),
    # Of its 20,000 images, these have one of the 40 most frequent region labels.
    "iaprtc12": Benchmark("IAPR TC-12", 19_296, 40, ("group-of-persons", "sky-blue", "sky-light")),
    "iaprtc12-inria": Benchmark(
        "INRIA's IAPR TC-12", 19_627, 291, ("bedside", "condor", "embankment", "flagpole")
    ),
    "espgame": Benchmark("INRIA's ESP Game", 20_770, 268, ("anime", "bald", "cartoon", "sword")),
    "corel5k": Benchmark("INRIA's Corel5k", 4_999, 260, ("grizzly", "lynx", "oahu", "tulip")),
    "flickr1m": Benchmark("the RKML paper's Flickr1M", 999_764, 1_000),
}


def is_fair_sample(dataset: Dataset) -> bool:
    """Whether results on a dataset estimate those on the whole of the benchmark that it is from."""
    for benchmark in BENCHMARKS.values():
        if benchmark.difference(dataset) is None:
            return dataset.provenance.stands_for(len(dataset), benchmark.n_images)
    if dataset.official is None:
        return True
    _, n_official = dataset.official
    return dataset.provenance.stands_for(len(dataset), n_official)


def _letters(name: str) -> str:
    return re.sub(r"[\W\d_]", "", name.lower())
