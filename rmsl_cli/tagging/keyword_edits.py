"""The one rule for a file's keywords: the owner's own, plus today's.

A keyword that a person has confirmed stays until a person takes it back, since a run with other
answers knows nothing of it. One that the owner has deleted is not guessed again.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rmsl_cli.importing.tags.readers.keyword_fields import (
    ACDSEE,
    ADDED,
    DIGIKAM,
    IPTC,
    KNOWN,
    LIGHTROOM,
    MEDIA_PRO,
    SUBJECT,
    UNCONFIRMED,
    WINDOWS,
    WRITER,
    Field,
    Fields,
    as_iptc,
    keywords_in,
    last_level,
    levels_of,
    traces_of,
)
from rmsl_cli.importing.tags.readers.photo_keywords import (
    Keywords,
    PhotoFields,
    keys_of,
    keyword_key,
)

# New keywords always go into the first fields, and into the second where those are in use.
_COMMON_FIELDS = (SUBJECT, LIGHTROOM)
_FURTHER_FIELDS = (DIGIKAM, WINDOWS, MEDIA_PRO, ACDSEE, IPTC)
_SIGNED: Fields = {WRITER: ["rmsl-tag"]}


@dataclass(frozen=True)
class PhotoTags:
    """Today's tags of a photo.

    A person has given or accepted those in `confirmed`, and refused those in `rejected`. The
    model's are `suggested`. `withdrawn` are those whose answer was taken back.
    """

    confirmed: Sequence[str] = ()
    suggested: Sequence[str] = ()
    rejected: Sequence[str] = ()
    withdrawn: Sequence[str] = ()


def edited_sidecar(files: PhotoFields, tags: PhotoTags) -> Fields:
    """The fields that a photo's own sidecar must have."""
    wanted = _by_the_rule(files.in_force(), _without_deleted(tags, files))
    # These let a later run tell what the sidecar has lost from what the photo has gained.
    known = files.owners()
    is_up_to_date = WRITER not in files.sidecar or (
        keys_of(known) <= keys_of(files.sidecar.get(KNOWN, ()))
    )
    if is_up_to_date and _is_so(files.uppermost(), wanted):
        return files.sidecar
    # Immich looks in the photo for each field that the sidecar lacks.
    in_use = [field for field in _in_use(files.photo | files.sidecar) if field != IPTC]
    return _made_so(files.sidecar, files.uppermost(), wanted, in_use) | _SIGNED | {KNOWN: known}


def edited_photo(files: PhotoFields, tags: PhotoTags) -> Fields:
    """The fields that the photo itself must have."""
    wanted = _by_the_rule(files.photo, _without_deleted(tags, files))
    # What the owner has put into a sidecar becomes the owner's in the photo too.
    in_sidecar = keys_of(Keywords.of(files.in_force()).own) - keys_of(keywords_in(files.photo))
    wanted = Keywords(
        own=wanted.own + _among(wanted.confirmed + wanted.guessed, in_sidecar),
        confirmed=_outside(wanted.confirmed, in_sidecar),
        guessed=_outside(wanted.guessed, in_sidecar),
        deleted=wanted.deleted,
    )
    if _is_so(files.photo, wanted):
        return files.photo
    return _made_so(files.photo, files.photo, wanted, _in_use(files.photo))


def edited_shared_sidecar(files: PhotoFields) -> Fields:
    """The fields of a shared sidecar without our guesses, since those are about one photo only."""
    wanted = _by_the_rule(files.shared, PhotoTags())
    if _is_so(files.shared, wanted):
        return files.shared
    return _made_so(files.shared, files.shared, wanted, _in_use(files.shared)) | _SIGNED


def _without_deleted(tags: PhotoTags, files: PhotoFields) -> PhotoTags:
    """The tags without any guess that the owner has deleted from the file that counts."""
    in_force = files.in_force()
    hidden = _outside(Keywords.of(files.photo).own, keys_of(keywords_in(in_force)))
    suggested = _outside(tags.suggested, keys_of(Keywords.of(in_force).deleted))
    return replace(tags, suggested=_not_covered(suggested, hidden))


def _by_the_rule(fields: Fields, tags: PhotoTags) -> Keywords:
    """The keywords that a file with these fields must have."""
    now = Keywords.of(fields)
    said_yes = keys_of(tags.confirmed)
    taken_back = keys_of([*tags.rejected, *tags.withdrawn]) - said_yes
    were_guesses = keys_of(fields.get(UNCONFIRMED, ()))
    # A deletion holds until the person's answer about that keyword changes.
    deleted = _outside(now.deleted, (said_yes & were_guesses) | (taken_back - were_guesses))

    confirmed = _outside(now.confirmed, taken_back)
    confirmed += _not_covered(_outside(tags.confirmed, keys_of(deleted)), now.own + confirmed)
    guessed = _not_covered(_outside(tags.suggested, keys_of(deleted)), now.own + confirmed)
    return Keywords(now.own, confirmed, guessed, deleted)


def _all_of(keywords: Keywords) -> list[str]:
    return keywords.own + keywords.confirmed + keywords.guessed


def _record(wanted: Keywords, fields: Fields) -> Fields:
    deleted_guesses = _among(wanted.deleted, keys_of(fields.get(UNCONFIRMED, ())))
    return {
        ADDED: wanted.confirmed + wanted.guessed + wanted.deleted,
        UNCONFIRMED: wanted.guessed + deleted_guesses,
    }


def _is_so(fields: Fields, wanted: Keywords) -> bool:
    """Whether some fields have the wanted keywords, and the right record of them."""
    if keys_of(keywords_in(fields)) != keys_of(_all_of(wanted)):
        return False
    record = _record(wanted, fields)
    return all(keys_of(fields.get(field, ())) == keys_of(record[field]) for field in record)


def _made_so(before: Fields, in_force: Fields, wanted: Keywords, in_use: list[Field]) -> Fields:
    """A file's fields with the wanted keywords in place of those in force.

    New keywords go into the fields `in_use`. Old ones leave every field, since other programs
    copy them to fields of their own.
    """
    present = keywords_in(in_force)
    kept = _among(present, keys_of(_all_of(wanted)))
    removed = _outside(present, keys_of(kept))
    added = _outside(_all_of(wanted), keys_of(kept))
    after = {}
    for field in dict.fromkeys([*in_use, *before]):
        # Another keyword may need the word: People|Paris, when Places|Paris goes.
        gone = traces_of(removed, field) - traces_of(kept, field)
        values = [value for value in in_force.get(field, ()) if value not in gone]
        if field in in_use:
            # Programs read only the first field that they find, so a new one must have all.
            lacking = added if before.get(field) else kept + added
            if field == LIGHTROOM:
                # In the plain fields, the owner's Animals would pass for a part of Animals|Dog.
                lacking = _among(kept, keys_of(levels_of(added))) + lacking
            values += [value for value in _spelt(lacking, field) if value not in values]
        after[field] = values
    return after | _record(wanted, in_force)


def _in_use(fields: Fields) -> list[Field]:
    return [*_COMMON_FIELDS, *(field for field in _FURTHER_FIELDS if field in fields)]


def _among(keywords: Iterable[str], keys: set[str]) -> list[str]:
    return [keyword for keyword in keywords if keyword_key(keyword) in keys]


def _outside(keywords: Iterable[str], keys: set[str]) -> list[str]:
    return [keyword for keyword in keywords if keyword_key(keyword) not in keys]


def _not_covered(keywords: list[str], others: list[str]) -> list[str]:
    """The keywords that say more than the others.

    Paris is covered by Places|Paris, and Places|Paris by the plain word Paris.
    """
    whole = keys_of(others)
    further = _outside(keywords, whole | keys_of(levels_of(others)))
    return [each for each in dict.fromkeys(further) if keyword_key(last_level(each)) not in whole]


def _spelt(keywords: list[str], field: Field) -> list[str]:
    """The keywords as a field holds them, each once."""
    if field.separator is not None:
        values = [keyword.replace("|", field.separator) for keyword in keywords]
    else:
        values = list(map(last_level, keywords))
    if field == IPTC:
        values = [value for value in values if as_iptc(value) == value]
    return list(dict.fromkeys(values))
