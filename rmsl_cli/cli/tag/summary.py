"""What `rmsl-tag` prints when it ends."""

import numpy as np

from rmsl_cli.tagging.answers import Answers
from rmsl_cli.tagging.doubts import WRONG
from rmsl_cli.tagging.outcome import Result
from rmsl_cli.tagging.outputs import Outputs
from rmsl_cli.utils.text import listing

_DOUBTS_SHOWN = 5


def summary(outputs: Outputs, result: Result, answers: Answers) -> list[str]:
    """The lines that the command prints when it ends."""
    lines = [*answers.log.pop_remarks(), *result.summary]
    if result.signs.any():
        lines += _doubt_lines(outputs, result)
    waiting = answers.waiting()
    if answers.verdicts() or waiting:
        line = f"Your {len(answers.verdicts()):,} answers"
        if waiting:
            names = listing(list(dict.fromkeys(verdict.image for verdict in waiting)), 3)
            line += f", and {len(waiting):,} that wait for photos that are not here ({names})"
        lines.append(f"{line}: {outputs.verdicts}")
    has_unanswered_tags = (result.signs[result.pictures.rows] == 0).any(axis=1)
    n_photos = np.count_nonzero(has_unanswered_tags)
    lines.append(f"Tags for {n_photos:,} photos: {outputs.suggestions}")
    lines.append(f"Contact sheet: {outputs.sheet}")
    lines.append(f"Keywords: {outputs.keywords}")
    if outputs.model:
        lines.append(f"Model: {outputs.model}")
    return lines


def _doubt_lines(outputs: Outputs, result: Result) -> list[str]:
    wrong = [doubt for doubt in result.doubts if doubt.kind == WRONG]
    n_missing = len(result.doubts) - len(wrong)
    lines = [
        f"Worth a second look: {len(wrong):,} of your tags, and "
        f"{n_missing:,} that may be missing: {outputs.doubts}"
    ]
    for doubt in wrong[:_DOUBTS_SHOWN]:
        photo = result.pictures.distinct.photos[doubt.photo]
        lines.append(f"  {photo.name}: {result.classes[doubt.tag]}?")
    return lines
