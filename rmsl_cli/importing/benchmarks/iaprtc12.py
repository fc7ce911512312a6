"""IAPR TC-12 with the region labels of SAIAPR TC-12, as the RMSL paper uses it."""

import html
import re
from collections import defaultdict
from pathlib import PurePosixPath

import numpy as np

from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.arrays.readers.table_variables import read_names
from rmsl_cli.importing.imported import Imported, labeled_dataset
from rmsl_cli.importing.painted import is_painted
from rmsl_cli.importing.source_files import Sources, by_number, only_one
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tags.reading import parse_tags
from rmsl_cli.importing.tags.tag_vocabulary import encode_tags
from rmsl_cli.utils.text import listing

N_PAPER_CLASSES = 40

# The labels of each image, by its number.
Words = dict[int, set[str]]


def _label_names(sources: Sources) -> dict[int, str]:
    file = sources.find("wlist.txt")
    if file is None:
        raise InputError(f"{sources} holds no wlist.txt, which names the labels. Add it.")
    names = {}
    for line, text in file.lines():
        number, *name = text.split(maxsplit=1)
        if not number.isdecimal():
            raise InputError(f"{file}, line {line} does not begin with a label's number.")
        names[int(number)] = name[0] if name else f"label-{number}"
    return names


def _region_labels(sources: Sources, files: list[SourceFile]) -> Words:
    """The union over each image's regions, which also absorbs a mirror's second copy."""
    names = _label_names(sources)
    words = defaultdict(set)
    for file in files:
        for line, text in file.lines():
            cells = [cell.removesuffix(".0") for cell in text.split()]
            if len(cells) != 3 or not all(map(str.isdecimal, cells)) or int(cells[2]) not in names:
                raise InputError(
                    f"{file}, line {line}: '{text[:40]}' is not an image number, a region number "
                    "and a label number of wlist.txt. Correct it."
                )
            image, _region, label = map(int, cells)
            words[image].add(names[label])
    return words


def _tabled_labels(files: list[SourceFile]) -> Words:
    words: Words = defaultdict(set)
    for file in files:
        tags = parse_tags(file.text(), str(file))
        for image, line, labels in zip(tags.images, tags.lines, tags.labels, strict=True):
            number = PurePosixPath(image).stem
            if not number.isdecimal():
                raise InputError(f"{file}, line {line}: {image} is not named by its number.")
            words[int(number)] |= {tags.classes[column] for column in np.flatnonzero(labels)}
    return words


def _caption_words(captions: dict[int, SourceFile], dictionary: SourceFile) -> Words:
    """The dictionary's words in each description. The files are Latin-1, and not always XML."""
    vocabulary = set(map(str.lower, read_names(dictionary)))
    words = {}
    for number, file in captions.items():
        described = " ".join(re.findall(r"<DESCRIPTION>(.*?)</DESCRIPTION>", file.text(), re.S))
        found = re.findall(r"[\w-]+", html.unescape(described).lower())
        singular = {
            re.sub(ending, "", word) for word in found for ending in ("s$", "(?<=[sxh])es$")
        }
        words[number] = vocabulary & {*found, *singular}
    return words


def _read_labels(sources: Sources) -> tuple[Words, str]:
    if regions := [file for _, file in sources.matching(r"labels\.txt")]:
        return _region_labels(sources, regions), f"the regions in {len(regions)} labels.txt files"
    if tables := [file for file in sources.files if file.suffix in (".csv", ".tsv")]:
        return _tabled_labels(tables), listing(tables)
    captions = sources.numbered(r"(\d+)\.eng")
    dictionaries = [file for _, file in sources.matching(r"[^/]*dictionary\.txt")]
    if not (captions and dictionaries):
        raise InputError(
            f"{sources} holds no labels. Add SAIAPR TC-12's wlist.txt and labels.txt files, which "
            "the RMSL paper uses, or a dictionary.txt of words to find in the .eng annotations."
        )
    warn("the labels are words of the descriptions, not the RMSL paper's region labels.")
    dictionary = only_one(dictionaries)
    return _caption_words(captions, dictionary), f"the words of {dictionary}"


def _photos(sources: Sources) -> dict[int, SourceFile]:
    """The photos of the official images/ folders, or else of a mirror's folders."""
    if official := sources.matching(r"images/(?:\d+/)?(\d+)\.jpe?g"):
        return by_number(official)
    anywhere = sources.matching(r"(\d+)\.jpe?g")
    return by_number((match, file) for match, file in anywhere if not is_painted(str(file)))


def import_iaprtc12(sources: Sources, top_classes: int = N_PAPER_CLASSES) -> Imported:
    """The images that have one of the most frequent labels, alternately train and test."""
    words, origin = _read_labels(sources)
    photos = _photos(sources)
    if bare := sorted(set(photos) - set(words)):
        warn(f"{len(bare):,} photo(s) without annotation are left out: {listing(bare)}.")
    numbers = np.array(sorted(words))
    classes, labels = encode_tags([list(words[number]) for number in numbers], str(sources))
    by_frequency = np.argsort(-labels.sum(axis=0), kind="stable")
    columns = np.sort(by_frequency[:top_classes])
    kept = labels[:, columns].any(axis=1)
    numbers = numbers[kept].tolist()
    imported = Imported(
        labeled_dataset(
            sources,
            labels[kept][:, columns],
            [classes[column] for column in columns],
            np.arange(len(numbers)) % 2,
            [f"{number}.jpg" for number in numbers],
        )
    )
    imported.dataset.official = ("IAPR TC-12", 20_000)
    imported.notes += [
        f"labels of {len(words):,} images from {origin}",
        f"kept the {len(columns)} most frequent of {len(classes)} labels; "
        f"{(~kept).sum():,} images have none of them and are left out",
    ]
    if n_painted := sum(is_painted(str(file)) for file in sources.files):
        imported.notes.append(f"{n_painted:,} outlined pictures in segmented_images/ are not used")
    if top_classes == N_PAPER_CLASSES:
        imported.compare_with("the RMSL paper", train=9_648, test=9_648, classes=N_PAPER_CLASSES)
    imported.attach([photos.get(number) for number in numbers])
    return imported
