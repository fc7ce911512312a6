"""Keeping answers that were written into the photos from coming back as given tags."""

from collections.abc import Sequence

import numpy as np

from rmsl_cli.importing.tags.readers.photo_keywords import (
    Keywords,
    PhotoFields,
    SidecarFinder,
    keys_of,
    keyword_key,
)
from rmsl_cli.tagging.answers import Answers, GivenTags
from rmsl_cli.tagging.verdicts import tag_key


def without_written_answers(answers: Answers, names: Sequence[str]) -> GivenTags:
    """The given tags, less the keywords that rmsl-tag wrote for answers in its own log.

    Otherwise such an answer could never be taken back, nor its tag renamed. A tag that has no
    other keyword is not given any more, unless it is among `names`.
    """
    classes, signs = answers.given.classes, answers.given.signs.copy()
    column_of = {tag_key(name): column for column, name in enumerate(classes)}
    had_yes = (signs > 0).any(axis=0)
    finder = SidecarFinder()
    for verdict in answers.log.read().standing():
        row, column = answers.row_of.get(verdict.pixels), column_of.get(tag_key(verdict.tag))
        if row is None or column is None or signs[row, column] <= 0:
            continue
        photo = answers.pictures.distinct.photos[row].location
        keywords = Keywords.of(PhotoFields.read(photo, finder.of(photo)).in_force())
        if keyword_key(verdict.tag) in keys_of(keywords.confirmed):
            signs[row, column] = 0

    is_named = np.isin(list(column_of), [tag_key(name) for name in names])
    kept = np.flatnonzero(is_named | ~had_yes | (signs > 0).any(axis=0))
    return GivenTags([classes[column] for column in kept], signs[:, kept])
