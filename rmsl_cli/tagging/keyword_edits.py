"""What to add to and take from a file's keyword fields, so that its owner's stay as they are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rmsl_cli.data.readers.photo_keywords import (
    ADDED,
    DIGIKAM,
    IPTC,
    LIGHTROOM,
    SUBJECT,
    UNCONFIRMED,
    WINDOWS,
    Field,
    Fields,
    as_iptc,
    keywords_in,
    last_level,
)


@dataclass(frozen=True)
class Verdicts:
    """The tags of a photo: those that a person gave or accepted, the model's, and those refused."""

    confirmed: Sequence[str] = ()
    suggested: Sequence[str] = ()
    rejected: Sequence[str] = ()


def edited(own: Fields, hidden: Fields, verdicts: Verdicts) -> Fields:
    """A file's fields as they are to be. `hidden` are the photo's, if the file is its sidecar.

    Programs read the first field that they find, and a sidecar before its photo. So a field
    that is new starts with the keywords that it would otherwise hide.
    """
    seen = {field: own.get(field, hidden.get(field, [])) for field in {*own, *hidden}}
    present, ours = keywords_in(seen), seen.get(ADDED, [])
    wanted = list(dict.fromkeys([*verdicts.confirmed, *verdicts.suggested]))
    rejected = _folded(verdicts.rejected) - _folded(wanted)
    removed = [keyword for keyword in ours if keyword.casefold() in rejected]
    # A keyword that we wrote and that is gone was deleted by the owner, and stays so.
    added = [keyword for keyword in wanted if not _is_among(keyword, present + ours)]
    settled = _folded([*verdicts.confirmed, *removed])
    unconfirmed = [
        keyword
        for keyword in seen.get(UNCONFIRMED, []) + added
        if keyword.casefold() not in settled
    ]
    if not added and not removed and unconfirmed == seen.get(UNCONFIRMED, []):
        return own

    kept = [keyword for keyword in present if keyword not in removed]
    levels = [level for keyword in kept for level in keyword.split("|")]
    fields = [SUBJECT, LIGHTROOM]
    fields += [field for field in (DIGIKAM, WINDOWS) if field in seen]
    if IPTC in own:
        fields.append(IPTC)
    result = {}
    for field in fields:
        gone = set(_spelt(removed, field))
        if field.separator is None:
            # Another keyword may need the word: People|Paris, when Places|Paris goes.
            gone -= set(levels)
        start = seen.get(field) or _spelt(kept, field)
        values = [value for value in start if value not in gone]
        result[field] = values + [value for value in _spelt(added, field) if value not in values]
    result[ADDED] = [keyword for keyword in ours if keyword not in removed] + added
    result[UNCONFIRMED] = unconfirmed
    return {field: values for field, values in result.items() if values}


def _folded(keywords: Iterable[str]) -> set[str]:
    return {keyword.casefold() for keyword in keywords}


def _is_among(keyword: str, keywords: list[str]) -> bool:
    """A plain word is also there as a level of a path, and a path as its plain last word."""
    if "|" in keyword:
        return not _folded(keywords).isdisjoint(_folded([keyword, last_level(keyword)]))
    return keyword.casefold() in _folded(level for each in keywords for level in each.split("|"))


def _spelt(keywords: list[str], field: Field) -> list[str]:
    """The keywords as a field holds them, each once."""
    if field.separator is not None:
        values = [keyword.replace("|", field.separator) for keyword in keywords]
    else:
        values = list(map(last_level, keywords))
    if field == IPTC:
        values = [value for value in values if as_iptc(value) == value]
    return list(dict.fromkeys(values))
