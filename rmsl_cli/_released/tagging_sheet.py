"""`rmsl_cli.tagging.sheet` of release f73527c: today's page, from that release's Result."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rmsl_cli._released.tagging_result import LIKELY, Result
from rmsl_cli.features.collection import Collection
from rmsl_cli.features.photos import THUMBNAILS_SUFFIX
from rmsl_cli.tagging import outcome
from rmsl_cli.tagging.contact_sheet import PAGE_PHOTOS as PAGE_PHOTOS
from rmsl_cli.tagging.contact_sheet import write_contact_sheet
from rmsl_cli.tagging.page import catalogue_of
from rmsl_cli.tagging.pictures import Pictures, pixel_digests
from rmsl_cli.tagging.tagger import Suggestions
from rmsl_cli.tagging.thumbnails import update_thumbnails
from rmsl_cli.tagging.verdicts import Verdict

POSSIBLE = 0.2
CORRECTIONS = "corrected.csv"

# A tag as a card shows it: its name, its style, and its probability if it has one.
Chip = tuple[str, str, float | None]


@dataclass(frozen=True)
class Card:
    """One photo on a page, with links to its thumbnail and to itself."""

    name: str
    small: str
    whole: str
    chips: list[Chip]


def write_sheet(path: Path, title: str, result: Result, next_command: str = "") -> None:
    """Write the page, and beside it the folder of its thumbnails."""
    update_thumbnails(path.with_suffix(THUMBNAILS_SUFFIX), [result.untagged, result.tagged])
    current = _as_current(result)
    # The download must be a whole tags file, so the given tags enter the page as verdicts.
    no_given_tags = np.zeros_like(current.signs)
    catalogue = catalogue_of(current, no_given_tags, _as_verdicts(current), n_waiting=0)
    write_contact_sheet(path, title, current.pictures, catalogue, CORRECTIONS, next_command)


def _as_current(result: Result) -> outcome.Result:
    untagged, tagged = result.untagged, result.tagged
    photos = Collection(
        untagged.photos + tagged.photos, untagged.digests + tagged.digests, untagged.workspace
    )
    pictures = Pictures.of(photos, pixel_digests(photos))
    untagged_rows, tagged_rows = np.split(pictures.rows, [len(untagged)])
    shape = (len(pictures.keys), len(result.classes))

    signs = np.zeros(shape, np.int8)
    if result.review is not None:
        answers = np.where(result.review.labels, 1, -1)
        signs[tagged_rows] = np.where(result.review.judged, answers, 0)

    best = result.suggestions
    probabilities = np.zeros(shape)
    probabilities[untagged_rows[:, None], best.tags] = np.nan_to_num(best.probabilities)
    is_unsuggested = probabilities == 0
    return outcome.Result(
        pictures=pictures,
        classes=result.classes,
        signs=signs,
        probabilities=probabilities,
        thresholds=np.full(len(result.classes), LIKELY),
        keywords=(signs > 0) | (probabilities >= LIKELY),
        suggestions=Suggestions.best(probabilities, best.tags.shape[1], is_unsuggested),
        doubts=[replace(doubt, photo=int(tagged_rows[doubt.photo])) for doubt in result.doubts],
        summary=result.summary(),
    )


def _as_verdicts(result: outcome.Result) -> list[Verdict]:
    distinct = result.pictures.distinct
    return [
        Verdict(
            image=distinct.photos[row].name,
            tag=result.classes[tag],
            present=bool(result.signs[row, tag] > 0),
            digest=distinct.digests[row],
            pixels=result.pictures.keys[row],
            asked_by="",
            time="",
        )
        for row, tag in np.argwhere(result.signs)
    ]
