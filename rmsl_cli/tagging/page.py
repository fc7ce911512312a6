"""The page that the review and the contact sheet share, and the data that it shows."""

from collections import defaultdict
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from rmsl_cli.files import digest
from rmsl_cli.report.escape import encodable
from rmsl_cli.tagging.answers import Answers
from rmsl_cli.tagging.outcome import Result
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.verdicts import tag_key

_TEMPLATES = Environment(
    loader=PackageLoader("rmsl_cli.tagging"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
# A tags file's noes are shown for a photo that has so few; more would fill its card.
_MOST_NOES_SHOWN = 9


def render(template: str, **values: Any) -> str:
    """One of the two pages."""
    return encodable(_TEMPLATES.get_template(template).render(**values))


def collection_id(pictures: Pictures) -> str:
    """A short name for this very set of pictures."""
    return digest(sorted(pictures.keys))[:8]


def catalogue(result: Result, answers: Answers) -> dict[str, Any]:
    """Every picture with its tags, and every verdict, as the page's script reads them."""
    given, pictures = answers.given_signs(result.classes), result.pictures
    doubts: dict[int, dict[int, str]] = defaultdict(dict)
    for doubt in result.doubts:
        doubts[doubt.photo][doubt.tag] = doubt.kind

    def chips(row: int) -> list[dict[str, Any]]:
        noes = np.flatnonzero(given[row] < 0).tolist()
        if given[row].all() or len(noes) > _MOST_NOES_SHOWN:
            noes = []
        keywords = np.flatnonzero(result.keywords[row] | (given[row] > 0)).tolist()
        keywords.sort(key=lambda tag: -result.probabilities[row, tag])
        tags = dict.fromkeys([*keywords, *result.suggested(row), *doubts[row], *noes])
        return [chip(row, tag) for tag in tags]

    def chip(row: int, tag: int) -> dict[str, Any]:
        facts: dict[str, Any] = {"tag": result.classes[tag]}
        if not result.signs[row, tag]:
            facts["probability"] = round(float(result.probabilities[row, tag]), 3)
            facts["isKeyword"] = bool(result.keywords[row, tag])
        if given[row, tag]:
            facts["given"] = bool(given[row, tag] > 0)
        if tag in doubts[row]:
            facts["doubt"] = doubts[row][tag]
        return facts

    spelling = {tag_key(name): name for name in result.classes}
    named = zip(pictures.keys, pictures.distinct.photos, pictures.distinct.digests, strict=True)
    return {
        "classes": result.classes,
        "thresholds": result.thresholds.round(3).tolist(),
        "summary": " ".join(result.summary),
        "waiting": answers.n_waiting(),
        "photos": [
            {"id": key, "name": photo.name, "digest": file_digest, "chips": chips(row)}
            for row, (key, photo, file_digest) in enumerate(named)
        ],
        "verdicts": [
            {
                "photo": verdict.pixels,
                "tag": spelling.get(tag_key(verdict.tag), verdict.tag),
                "present": verdict.present,
                "askedBy": verdict.asked_by,
                "time": verdict.time,
            }
            for verdict in answers.verdicts()
        ],
    }
