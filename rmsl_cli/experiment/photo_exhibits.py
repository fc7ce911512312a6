"""Filling an exhibit of kind `examples`: choosing scored images, their tags and their photos."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.matching import match_photos
from rmsl_cli.errors import InputError, warn
from rmsl_cli.evaluation.evaluate import scored
from rmsl_cli.evaluation.precision_recall import TAGS_PER_IMAGE, top_tags
from rmsl_cli.evaluation.splits import Split
from rmsl_cli.evaluation.tag_ranking import image_precisions
from rmsl_cli.experiment.layout import Layout, Planned
from rmsl_cli.features.photos import BrokenPhoto, Photo, find_photos
from rmsl_cli.numerics.labels import has_one_class_each
from rmsl_cli.report.example_photos import RIGHT, UNKNOWN, WRONG, Example, PredictedTag
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.grouping import grouped
from rmsl_cli.report.text.words import joined, label
from rmsl_cli.runner.cell import Cell, Source
from rmsl_cli.runner.shared import Shared
from rmsl_cli.utils.arrays import Array

# A photo is printed about an inch wide.
_SIDE = 320
_JPEG_QUALITY = 85
_DIGIT_SHAPE = (8, 8)


class PhotoExhibits:
    """Making one finds the photos, so that a wrong folder stops a run before it trains.

    A run of a pack may lack the photos, so with `photos_are_optional` that is only a warning.
    """

    def __init__(
        self, layouts: Sequence[Layout], shared: Shared, photos_are_optional: bool
    ) -> None:
        self._shared = shared
        self._photos_are_optional = photos_are_optional
        # The cells whose scores are needed.
        self.cells: list[Cell] = []
        datasets = {}
        for layout in layouts:
            if layout.exhibit.kind == "examples":
                for each in layout.entries:
                    self.cells.append(each.cells[0])
                    datasets[each.cells[0].source] = each.place.dataset
        self._photos = {source: self._find(source, each) for source, each in datasets.items()}

    def filled(
        self, exhibit: Exhibit, layout: Layout, scores_of: Callable[[Cell], Array | None]
    ) -> Exhibit:
        """The exhibit with its examples, for each of its panels."""
        examples: list[Example] = []
        for panel, entries in grouped(layout.entries, _panel_of).items():
            # The method under study comes first, since its failures are the ones shown.
            entries.sort(key=lambda each: each.cells[0].method != exhibit.focus)
            examples += self._examples(exhibit, panel, entries, scores_of)
        return replace(exhibit, examples=tuple(examples))

    def _examples(
        self,
        exhibit: Exhibit,
        panel: str,
        entries: list[Planned],
        scores_of: Callable[[Cell], Array | None],
    ) -> list[Example]:
        cell = entries[0].cells[0]
        split = self._shared.split(cell)
        scores_by_method = {}
        for each in entries:
            scores = scores_of(each.cells[0])
            if not _score_the_same(self._shared.split(each.cells[0]), split):
                warn(
                    f"{exhibit.name} leaves out {each.entry.row}: it scored other images or classes"
                )
            elif scores is not None:
                scores_by_method[label(each.entry.row)] = scores
        if not scores_by_method:
            return []

        # A place is an image's position among the scored images.
        if exhibit.pick == "worst":
            first_scores = next(iter(scores_by_method.values()))
            places = _worst(split, first_scores, exhibit.n_photos)
        else:
            shuffled = np.random.default_rng(cell.protocol.seed).permutation(len(split.test))
            places = shuffled[: exhibit.n_photos]
        dataset = self._shared.dataset(cell.source)
        n_tags = min(exhibit.n_tags or _usual_n_tags(split), len(split.classes))
        return [
            Example(
                dataset=cell.source.name,
                panel=panel,
                name=_name_of(dataset, split.test[place]),
                jpeg=self._jpeg(cell.source, split.test[place]),
                true_tags=[split.classes[j] for j in np.flatnonzero(split.test_labels[place])],
                predicted={
                    method: _first_tags(split, scores, place, n_tags)
                    for method, scores in scores_by_method.items()
                },
            )
            for place in places
        ]

    def _find(self, source: Source, config: DatasetConfig) -> list[Photo | None] | None:
        """Each row's photo; None if the dataset's photos are not at hand."""
        if not config.photos:
            if not config.builtin:
                warn(
                    f"the examples of {source.name} have no photos; name their folder or archive "
                    "with dataset.photos=PATH"
                )
            return None
        path = Path(str(config.photos)).expanduser()
        dataset = self._shared.dataset(source)
        if self._photos_are_optional and not path.exists():
            warn(f"the examples have no photos, as {path} is not here; set dataset.photos=PATH")
            return None
        if dataset.ids is None:
            raise InputError(
                f"{source.name} has no /ids, so its rows cannot be matched to the photos in "
                f"{path}. Import it with the photos' names, or leave out dataset.photos."
            )
        photos = find_photos(path).photos
        places = match_photos(dataset.ids, [photo.name for photo in photos], source.name)
        if all(place is None for place in places):
            raise InputError(
                f"{path} has none of the photos of {source.name}, such as {dataset.ids[0]}. "
                "Set dataset.photos to the folder or archive that it was made from."
            )
        return [None if place is None else photos[place] for place in places]

    def _jpeg(self, source: Source, row: int) -> str:
        """A small copy of a row's picture, in Base64; empty if there is none."""
        picture = self._picture(source, row)
        if picture is None:
            return ""
        picture.thumbnail((_SIDE, _SIDE))
        # A photo's metadata may say where it was taken.
        picture.info.clear()
        stream = io.BytesIO()
        picture.save(stream, "JPEG", quality=_JPEG_QUALITY)
        return base64.b64encode(stream.getvalue()).decode()

    def _picture(self, source: Source, row: int) -> Image.Image | None:
        dataset = self._shared.dataset(source)
        photos = self._photos[source]
        if photos is None:
            is_digits = source.path is None and source.data is None
            return _digit(dataset, row) if is_digits else None
        photo = photos[row]
        if photo is None:
            warn(f"the example {_name_of(dataset, row)} is not among the photos of {source.name}")
            return None
        try:
            return photo.decode()
        except BrokenPhoto as error:
            warn(f"an example is shown without its photo: {error}")
            return None


def _panel_of(each: Planned) -> str:
    """Examples have no columns, so each column is a panel."""
    return joined(each.entry.panel, label(each.entry.column))


def _score_the_same(first: Split, second: Split) -> bool:
    return first.classes == second.classes and np.array_equal(first.test, second.test)


def _usual_n_tags(split: Split) -> int:
    signed_labels = np.where(split.test_labels, 1, -1)
    return 1 if has_one_class_each(signed_labels) else TAGS_PER_IMAGE


def _name_of(dataset: Dataset, row: int) -> str:
    return dataset.ids[row] if dataset.ids else f"row {row}"


def _digit(dataset: Dataset, row: int) -> Image.Image:
    """The built-in digits are their own pictures."""
    ink = dataset.read("Pixels", np.array([row])).reshape(_DIGIT_SHAPE)
    grey = Image.fromarray((255 * (1 - ink / ink.max())).astype(np.uint8))
    return grey.resize((_SIDE // 2, _SIDE // 2), Image.Resampling.NEAREST).convert("RGB")


def _worst(split: Split, scores: Array, count: int) -> Array:
    """The places of the tagged images with the lowest label ranking AP, the worst first."""
    judged = scored(split, scores)
    tagged = np.flatnonzero(judged.truth.any(axis=1))
    precisions = image_precisions(judged.truth, judged.scores)[tagged]
    return tagged[np.argsort(precisions, kind="stable")[:count]]


def _first_tags(split: Split, scores: Array, place: int, count: int) -> list[PredictedTag]:
    tag_frequency = (split.train_labels > 0).sum(axis=0)
    tags = []
    for column in top_tags(scores[[place]], count, tag_frequency)[0]:
        if split.test_known is not None and not split.test_known[place, column]:
            verdict = UNKNOWN
        elif split.test_labels[place, column]:
            verdict = RIGHT
        else:
            verdict = WRONG
        tags.append(PredictedTag(split.classes[column], verdict))
    return tags
