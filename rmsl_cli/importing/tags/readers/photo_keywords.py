"""A photo's keywords: which of its files counts, whose each keyword is, and the labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple, cast

import numpy as np

from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.photo_files import Location
from rmsl_cli.importing.tags.readers.keyword_fields import (
    ADDED,
    KNOWN,
    LIGHTROOM,
    RECORD,
    UNCONFIRMED,
    WRITER,
    Fields,
    fields_in_photo,
    fields_in_sidecar,
    keywords_in,
    last_level,
    levels_of,
)
from rmsl_cli.importing.tags.tag_vocabulary import tag_key
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing


def keyword_key(keyword: str) -> str:
    """What stays of a keyword when photo programs save it. Some take a slash for a level."""
    return tag_key(keyword.replace("/", "|"))


def keys_of(keywords: Iterable[str]) -> set[str]:
    """The `keyword_key` of each."""
    return set(map(keyword_key, keywords))


@dataclass(frozen=True)
class Keywords:
    """A file's keywords by their origin.

    `own` are the owner's. rmsl-tag wrote the others: `confirmed` on a person's word, `guessed` on
    its own, and `deleted` at a time, though they have gone since.
    """

    own: list[str]
    confirmed: list[str]
    guessed: list[str]
    deleted: list[str]

    @classmethod
    def of(cls, fields: Fields) -> "Keywords":
        """Sort the keywords in some fields by our record among them."""
        present = keywords_in(fields)
        present_keys = keys_of(present)
        unconfirmed = keys_of(fields.get(UNCONFIRMED, ()))
        confirmed = keys_of(fields.get(ADDED, ())) - unconfirmed
        return cls(
            own=[each for each in present if keyword_key(each) not in confirmed | unconfirmed],
            confirmed=[each for each in present if keyword_key(each) in confirmed],
            guessed=[each for each in present if keyword_key(each) in unconfirmed],
            deleted=[
                each for each in fields.get(ADDED, ()) if keyword_key(each) not in present_keys
            ],
        )


class Sidecars(NamedTuple):
    """A photo's own sidecar, and an a.xmp that is not its alone, such as that of its RAW file."""

    own: Location | None
    shared: Location | None


class SidecarFinder:
    """Finds sidecars, and lists no folder twice for that."""

    def __init__(self) -> None:
        self._stems_in: dict[str, Counter[str]] = {}

    def of(self, photo: Location) -> Sidecars:
        """Those that exist: a.jpg.xmp as digiKam and darktable name it, and Adobe's a.xmp."""
        folder, stem = cast(Location, photo.parent), PurePosixPath(photo.name).stem
        own = _xmp_file(folder, photo.name)
        # Beside a.jpg, a.jpg.xmp has nothing to do with a.jpg.png.
        adobes = None if (folder / stem).is_file() else _xmp_file(folder, stem)
        if adobes and not own and self._stems(folder)[stem] == 1:
            return Sidecars(own=adobes, shared=None)
        return Sidecars(own, shared=adobes)

    def _stems(self, folder: Location) -> Counter[str]:
        if str(folder) not in self._stems_in:
            names = (PurePosixPath(file.name) for file in folder.iterdir())
            stems = (name.stem for name in names if name.suffix.lower() != ".xmp")
            self._stems_in[str(folder)] = Counter(stems)
        return self._stems_in[str(folder)]


def _xmp_file(folder: Location, name: str) -> Location | None:
    files = (folder / f"{name}{suffix}" for suffix in (".xmp", ".XMP"))
    return next((file for file in files if file.is_file()), None)


@dataclass(frozen=True)
class PhotoFields:
    """The fields of a photo, of its own sidecar, and of a shared one."""

    photo: Fields
    sidecar: Fields
    shared: Fields

    @classmethod
    def read(cls, photo: Location, sidecars: Sidecars) -> "PhotoFields":
        """Read the files. One that does not exist has no fields."""
        own, shared = (fields_in_sidecar(file) if file else {} for file in sidecars)
        return cls(fields_in_photo(photo), own, shared)

    def beneath_sidecar(self) -> Fields:
        """The photo's fields, with what a person has put into the shared sidecar."""
        shared = Keywords.of(self.shared)
        if further := shared.own + shared.confirmed:
            return self.photo | {LIGHTROOM: self.photo.get(LIGHTROOM, []) + further}
        return self.photo

    def in_force(self) -> Fields:
        """The fields that count: the `uppermost`, with what the photo has gained since."""
        fields = self.uppermost()
        if gained := self._gained_since_sidecar():
            return fields | {LIGHTROOM: fields.get(LIGHTROOM, []) + gained}
        return fields

    def outranked(self) -> list[str]:
        """The owner's keywords beneath the sidecar that it lacks, or has as our guesses."""
        counting = Keywords.of(self.in_force())
        return _other_than(self._own_beneath_sidecar(), counting.own + counting.confirmed)

    def owners(self) -> list[str]:
        """The owner's keywords in all of the files, whether or not they count."""
        return list(dict.fromkeys(Keywords.of(self.in_force()).own + self._own_beneath_sidecar()))

    def _own_beneath_sidecar(self) -> list[str]:
        return Keywords.of(self.beneath_sidecar()).own

    def _gained_since_sidecar(self) -> list[str]:
        """The keywords that the owner has given the photo since rmsl-tag wrote its sidecar.

        One that we knew of then was deleted from the sidecar. One that we wrote there may have been
        copied by a program, and must not become a label that way.
        """
        sidecar = self.sidecar
        # Older sidecars do not say what was known, so it is safe only if they have just our words.
        is_ours = WRITER in sidecar or (ADDED in sidecar and not Keywords.of(sidecar).own)
        if not is_ours:
            return []
        not_new = keywords_in(sidecar) + sidecar.get(ADDED, []) + sidecar.get(KNOWN, [])
        return _other_than(self._own_beneath_sidecar(), not_new)

    def uppermost(self) -> Fields:
        """The fields that programs read: the sidecar's, if it has any field for keywords."""
        if not self.sidecar:
            return self.beneath_sidecar()
        if any(field in self.sidecar for field in RECORD):
            return self.sidecar
        # A program that makes a sidecar copies the photo's keywords, but not our record of them.
        guesses = self.photo.get(UNCONFIRMED, [])
        return self.sidecar | {ADDED: guesses, UNCONFIRMED: guesses}


def _other_than(keywords: list[str], others: list[str]) -> list[str]:
    """The keywords that are neither among the others, nor a word in one of their paths."""
    keys = keys_of([*others, *levels_of(others)])
    return [each for each in keywords if keyword_key(each) not in keys]


def read_keywords(photos: Mapping[str, Location], source: str, for_tagging: bool = False) -> Tags:
    """Tags for the photos by name, from what a person gave or confirmed.

    A photo with keywords of the owner's lacks the owner's other keywords. A confirmed keyword says
    nothing about any other photo or tag. Guesses count for nothing, except that `for_tagging`
    leaves them open, since nobody has rejected them.
    """
    finder = SidecarFinder()
    found, outranked = [], []
    for name, photo in photos.items():
        files = PhotoFields.read(photo, finder.of(photo))
        found.append(Keywords.of(files.in_force()))
        outranked += [f"{keyword} in {name}" for keyword in files.outranked()]
    left_out = (
        "A photo's keyword is left out if its sidecar lacks it, or has it as rmsl-tag's guess: "
        f"{listing(outranked)}. To make it count, add it to the sidecar, or say yes to the "
        "guess in rmsl-tag and write the keywords again."
    )
    if n_guesses := sum(len(each.guessed) for each in found):
        warn(f"{source}: {n_guesses:,} keywords are rmsl-tag's own guesses, and are left out.")
    own = list(map(_given_by_the_owner, found))
    path_of = _paths_of_words(word for words in own for word in words)
    own = [[path_of.get(word, word) for word in words] for words in own]
    lists = {
        name: words + [path_of.get(word, word) for word in each.confirmed]
        for name, words, each in zip(photos, own, found, strict=True)
    }
    if outranked:
        if not any(lists.values()):
            raise InputError(f"{source} has no keyword that counts. {left_out}")
        warn(f"{source}: {left_out}")
    if not any(lists.values()):
        raise InputError(
            f"{source} has no keywords of yours, in its photos or in their sidecars. "
            "Have your photo program save its metadata to the files."
        )
    tags = Tags.from_lists(source, lists, blank_unlabeled=True)
    is_absent = _absent(tags.classes, own, [each.guessed if for_tagging else [] for each in found])
    known = tags.labels | is_absent
    return replace(
        tags,
        known=None if known[tags.labeled].all() else known,
        reading=f"{source}: the keywords of {len(photos):,} photos and sidecars",
    )


def _given_by_the_owner(keywords: Keywords) -> list[str]:
    """The owner's keywords without darktable's work.

    It files each photo under tags such as darktable|format|jpg, and cuts ours at their commas.
    """
    pieces = keys_of(piece.strip() for each in keywords.deleted for piece in each.split(","))
    own = [each for each in keywords.own if keyword_key(each) not in pieces]
    return [each for each in own if not each.startswith("darktable|")]


def _paths_of_words(keywords: Iterable[str]) -> dict[str, str]:
    """A plain keyword is the same as the one path that ends in it on other photos."""
    paths = defaultdict(set)
    for keyword in keywords:
        if "|" in keyword:
            paths[last_level(keyword)].add(keyword)
    return {word: found.pop() for word, found in paths.items() if len(found) == 1}


def _absent(classes: list[str], own: list[list[str]], still_open: list[list[str]]) -> Array:
    """Photos x classes: where it means no if the owner has not given a keyword."""
    keys = list(map(keyword_key, classes))
    in_use = keys_of(word for words in own for word in words)
    is_absent = np.outer([bool(words) for words in own], [key in in_use for key in keys])
    column_of = {key: column for column, key in enumerate(keys)}
    for row, words in enumerate(still_open):
        is_absent[row, [column_of[key] for key in keys_of(words) if key in column_of]] = False
    return is_absent
