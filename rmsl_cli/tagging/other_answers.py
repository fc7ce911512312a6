"""Noticing that a run's keywords were rejected under another --out, whose answers it lacks."""

from contextlib import suppress
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.tagging.answers import Answers
from rmsl_cli.tagging.outcome import Result
from rmsl_cli.tagging.verdicts import Verdict, read_verdicts, tag_key


def rejected_elsewhere(result: Result, answers: Answers) -> dict[Path, list[Verdict]]:
    """The noes to a result's guesses in the other verdicts files beside --out, or in this folder.

    A pair on which the run's own log has any word, even a take-back, is left to that.
    """
    own, history = answers.log.verdicts_path, answers.log.read()
    files = {
        path.resolve(): path
        for folder in (own.parent, Path())
        for path in sorted(folder.glob("*.verdicts.csv"))
    }
    files.pop(own.resolve(), None)
    tag_of = {tag_key(name): tag for tag, name in enumerate(result.classes)}
    is_guess = result.keywords & (result.signs == 0)

    def rejects_a_guess(verdict: Verdict) -> bool:
        row, tag = answers.row_of.get(verdict.pixels), tag_of.get(tag_key(verdict.tag))
        if verdict.present is not False or row is None or tag is None:
            return False
        return bool(is_guess[row, tag]) and not history.about(verdict.key)

    found = {}
    for path in files.values():
        # A file that cannot be read is for its own run to report.
        with suppress(InputError, OSError):
            verdicts = map(answers.pictures.located, read_verdicts(path))
            found[path] = list(filter(rejects_a_guess, verdicts))
    return {path: noes for path, noes in found.items() if noes}
