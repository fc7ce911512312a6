"""What to add to and remove from a file's keyword fields, leaving the owner's keywords as they are.

Two fields of rmsl's own make that possible. ADDED lists the keywords that rmsl-tag wrote, and
UNCONFIRMED those among them that no person has confirmed. A keyword may be a path of levels, such
as Places|Paris.
"""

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
class PhotoTags:
    """The tags of a photo: those that a person gave or accepted, the model's, and those refused."""

    confirmed: Sequence[str] = ()
    suggested: Sequence[str] = ()
    rejected: Sequence[str] = ()


def edited(own: Fields, hidden: Fields, tags: PhotoTags) -> Fields:
    """A file's fields after the edit. If the file is a sidecar, `hidden` has its photo's fields.

    Programs read the first field that they find, and a sidecar before its photo. So a field
    that is new starts with the keywords that it would otherwise hide.
    """
    visible = hidden | own
    present = keywords_in(visible)
    ours = visible.get(ADDED, [])
    was_unconfirmed = visible.get(UNCONFIRMED, [])

    wanted = list(dict.fromkeys([*tags.confirmed, *tags.suggested]))
    rejected = _folded(tags.rejected) - _folded(wanted)
    removed = [keyword for keyword in ours if keyword.casefold() in rejected]
    # A keyword that we wrote and that is gone was deleted by the owner, and is not added again.
    added = [keyword for keyword in wanted if not _is_among(keyword, present + ours)]
    decided = _folded([*tags.confirmed, *removed])
    unconfirmed = [each for each in was_unconfirmed + added if each.casefold() not in decided]
    if not added and not removed and unconfirmed == was_unconfirmed:
        return own

    kept = [keyword for keyword in present if keyword not in removed]
    kept_levels = {level for keyword in kept for level in keyword.split("|")}
    result = {}
    for field in _fields_to_write(own, visible):
        gone = set(_spelt(removed, field))
        if field.separator is None:
            # Another keyword may need the word: People|Paris, when Places|Paris goes.
            gone -= kept_levels
        before = visible.get(field) or _spelt(kept, field)
        values = [value for value in before if value not in gone]
        result[field] = values + [value for value in _spelt(added, field) if value not in values]
    result[ADDED] = [keyword for keyword in ours if keyword not in removed] + added
    result[UNCONFIRMED] = unconfirmed
    return {field: values for field, values in result.items() if values}


def _fields_to_write(own: Fields, visible: Fields) -> list[Field]:
    """The two common fields, and the others where they are in use already."""
    fields = [SUBJECT, LIGHTROOM]
    fields += [field for field in (DIGIKAM, WINDOWS) if field in visible]
    if IPTC in own:
        fields.append(IPTC)
    return fields


def _folded(keywords: Iterable[str]) -> set[str]:
    return {keyword.casefold() for keyword in keywords}


def _is_among(keyword: str, keywords: list[str]) -> bool:
    """Whether a keyword is there already.

    Paris is there if Places|Paris is, and Places|Paris is there if the plain word Paris is.
    """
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
