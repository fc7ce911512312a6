"""The page that the review and the contact sheet share, and the data that it shows."""

from collections import defaultdict
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from rmsl_cli.report.text.escape import encodable
from rmsl_cli.tagging.answers import Answers
from rmsl_cli.tagging.outcome import Result
from rmsl_cli.tagging.verdicts import tag_key
from rmsl_cli.utils.arrays import Array

_TEMPLATES = Environment(
    loader=PackageLoader("rmsl_cli.tagging"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
# A card shows a tags file's noes only if it has at most this many; more would fill it.
_MOST_NOES_SHOWN = 9


def render(template: str, **values: Any) -> str:
    """The HTML of review.html or sheet.html."""
    return encodable(_TEMPLATES.get_template(template).render(**values))


def catalogue(result: Result, answers: Answers) -> dict[str, Any]:
    """Every picture with its tags, and every verdict, as templates/browse.js reads them."""
    given = answers.given_signs(result.classes)
    doubts: dict[int, dict[int, str]] = defaultdict(dict)
    for doubt in result.doubts:
        doubts[doubt.photo][doubt.tag] = doubt.kind

    distinct = result.pictures.distinct
    photos = [
        {
            "id": key,
            "name": distinct.photos[row].name,
            "digest": distinct.digests[row],
            "chips": _chips(result, row, given[row], doubts[row]),
        }
        for row, key in enumerate(result.pictures.keys)
    ]
    spelling = {tag_key(name): name for name in result.classes}
    return {
        "classes": result.classes,
        "thresholds": result.thresholds.round(3).tolist(),
        "summary": " ".join(result.summary),
        "waiting": len(answers.waiting()),
        "photos": photos,
        "verdicts": [
            {
                "photo": verdict.pixels,
                "tag": spelling[tag_key(verdict.tag)],
                "present": verdict.present,
                "askedBy": verdict.asked_by,
                "time": verdict.time,
            }
            for verdict in answers.log.read().standing()
            # A tag that was removed or renamed has left take-backs, and sheets are sent to others.
            if verdict.pixels in answers.row_of and tag_key(verdict.tag) in spelling
        ],
    }


def _chips(result: Result, row: int, given: Array, doubts: dict[int, str]) -> list[dict[str, Any]]:
    """The tags on one picture's card: keywords, suggestions, doubts, and then given noes."""
    keywords = np.flatnonzero(result.keywords[row] | (given > 0)).tolist()
    keywords.sort(key=lambda tag: -result.probabilities[row, tag])
    noes = np.flatnonzero(given < 0).tolist()
    # Of a fully tagged photo, the yeses say everything.
    if given.all() or len(noes) > _MOST_NOES_SHOWN:
        noes = []

    chips = []
    for tag in dict.fromkeys([*keywords, *result.suggested(row), *doubts, *noes]):
        chip: dict[str, Any] = {"tag": result.classes[tag]}
        if result.signs[row, tag] == 0:
            chip["probability"] = round(float(result.probabilities[row, tag]), 3)
            chip["isKeyword"] = bool(result.keywords[row, tag])
        if given[tag] != 0:
            chip["given"] = bool(given[tag] > 0)
        if tag in doubts:
            chip["doubt"] = doubts[tag]
        chips.append(chip)
    return chips
