"""The contact sheet: every photo with its tags, to check by eye."""

import os
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from string import Template
from urllib.parse import quote

import numpy as np

from rmsl_cli.features.collection import Collection
from rmsl_cli.features.photos import THUMBNAILS_SUFFIX
from rmsl_cli.files import write_text
from rmsl_cli.report.escape import html
from rmsl_cli.tagging.result import Result
from rmsl_cli.tagging.thumbnails import thumbnail_name, update_thumbnails

PAGE_PHOTOS = 120
LIKELY, POSSIBLE = 0.5, 0.2

# A tag as a card shows it: its name, its style, and its probability if it has one.
Chip = tuple[str, str, float | None]


def write_sheet(path: Path, title: str, result: Result) -> None:
    """Write the page, and beside it the folder of its thumbnails."""
    folder = path.with_suffix(THUMBNAILS_SUFFIX)
    update_thumbnails(folder, [result.untagged, result.tagged])
    given = _given_chips(result)
    doubted = dict.fromkeys(doubt.photo for doubt in result.doubts)
    suggested = ((row, _suggested_chips(result, row)) for row in range(len(result.untagged)))
    sections = {
        "Suggested": _cards(folder, result.untagged, suggested),
        "Doubted": _cards(folder, result.tagged, ((row, given[row]) for row in doubted)),
        "Tagged by you": _cards(folder, result.tagged, given.items()),
    }
    assets = files(__package__)
    page = Template((assets / "sheet.html").read_text("utf-8")).substitute(
        title=html(title),
        summary=html(" ".join(result.summary())),
        tag_table=_tag_table(result),
        options="".join(f"<option>{html(tag)}</option>" for tag in result.classes),
        page_photos=PAGE_PHOTOS,
        sections="".join(_section(name, list(cards)) for name, cards in sections.items()),
        style=(assets / "sheet.css").read_text("utf-8"),
        script=(assets / "sheet.js").read_text("utf-8"),
    )
    write_text(path, page)


def _section(name: str, cards: list[str]) -> str:
    # A browser neither lays out nor loads what is in a template, however much that is.
    first, rest = "".join(cards[:PAGE_PHOTOS]), "".join(cards[PAGE_PHOTOS:])
    return first and f'<section aria-label="{name}">{first}<template>{rest}</template></section>\n'


def _suggested_chips(result: Result, row: int) -> list[Chip]:
    return [
        (tag, "likely" if p >= LIKELY else "possible" if p >= POSSIBLE else "unlikely", p)
        for tag, p in result.suggested(row)
    ]


def _given_chips(result: Result) -> dict[int, list[Chip]]:
    """Each tagged photo's tags, with the doubts about them."""
    if result.review is None:
        return {}
    chips: dict[int, dict[int, Chip]] = {}
    for row, labels in enumerate(result.review.labels):
        chips[row] = {tag: (result.classes[tag], "given", None) for tag in labels.nonzero()[0]}
    for doubt in result.doubts:
        chips[doubt.photo][doubt.tag] = (result.classes[doubt.tag], doubt.kind, doubt.probability)
    return {row: list(by_tag.values()) for row, by_tag in chips.items()}


def _cards(
    folder: Path, photos: Collection, tags: Iterable[tuple[int, list[Chip]]]
) -> Iterator[str]:
    thumbnails = _link(folder, folder.parent)
    for row, chips in tags:
        photo = photos.photos[row]
        small = f"{thumbnails}/{thumbnail_name(photos.digests[row])}"
        whole = _link(photo.location, folder.parent) if isinstance(photo.location, Path) else small
        items = "".join(
            f'<li class="{style}"><b>{html(tag)}</b>'
            + ("</li>" if probability is None else f" <i>{probability:.0%}</i></li>")
            for tag, style, probability in chips
        )
        yield (
            f'<figure><a href="{whole}">'
            f'<img loading="lazy" src="{small}" alt="{html(photo.name)}"></a>'
            f"<ul>{items}</ul><figcaption>{html(photo.name)}</figcaption></figure>\n"
        )


def _link(target: Path, page_folder: Path) -> str:
    try:
        return quote(os.fsencode(Path(os.path.relpath(target, page_folder)).as_posix()))
    except ValueError:  # On Windows, no relative path leads to another drive.
        return target.absolute().as_uri()


def _tag_table(result: Result) -> str:
    if result.review is None:
        return ""
    examples, precisions = result.review.labels.sum(axis=0), result.review.precision_by_tag()
    rows = "".join(
        f"<tr><td>{html(result.classes[tag])}</td><td>{examples[tag]}</td>"
        f"<td>{'untested' if np.isnan(precisions[tag]) else f'{precisions[tag]:.0%}'}</td></tr>"
        for tag in np.argsort(-examples, kind="stable")
    )
    return (
        "<details><summary>How well each tag is learnt</summary><table><tr><th>Tag</th>"
        f"<th>Examples</th><th>Average precision</th></tr>{rows}</table></details>"
    )
