"""The files that `rmsl-tag` writes, and the summary that it prints."""

import argparse
import os
import shlex
from collections.abc import Callable
from pathlib import Path

import numpy as np

from rmsl_cli.cli.tags_file import RESULTS_OF_TAGGING, tags_paths
from rmsl_cli.errors import InputError
from rmsl_cli.features.photos import is_photo_name
from rmsl_cli.tagging.answers import Answers
from rmsl_cli.tagging.contact_sheet import download_name, write_contact_sheet
from rmsl_cli.tagging.doubts import WRONG
from rmsl_cli.tagging.keywords_csv import keywords_csv
from rmsl_cli.tagging.outcome import Result
from rmsl_cli.tagging.session import Session
from rmsl_cli.tagging.tagger_file import save_tagger
from rmsl_cli.tagging.unlisted_outputs import is_older_model, is_older_output
from rmsl_cli.utils.files import check_writable
from rmsl_cli.utils.text import listing
from rmsl_cli.utils.written import Output

_DOUBTS_SHOWN = 5


class Outputs:
    """The files of one command, which is `words` on the command line and `args` when parsed."""

    def __init__(self, args: argparse.Namespace, words: list[str]) -> None:
        self._args = args
        self._words = words
        # Checked first, since a folder such as . has no name to put a suffix on.
        check_writable(args.out)
        self.suggestions: Path = args.out
        self.sheet = self.suggestions.with_suffix(".html")
        self.doubts = self.suggestions.with_suffix(".doubts.csv")
        self.keywords = self.suggestions.with_suffix(".keywords.csv")
        self.verdicts = self.suggestions.with_suffix(".verdicts.csv")
        self.title: str = args.photos.resolve().name
        self._results = Output(RESULTS_OF_TAGGING, args.overwrite)
        self._models = Output("model for tagging", args.overwrite)

    def check(self) -> None:
        """Refuse outputs that cannot be written, or would replace each other or a user's file."""
        args = self._args
        outputs = [self.suggestions, self.sheet, self.doubts, self.keywords, self.verdicts]
        if args.save_model:
            outputs.append(args.save_model)
        if len({path.resolve() for path in outputs}) < len(outputs):
            raise InputError(f"two outputs would share a name: {', '.join(map(str, outputs))}.")

        inputs = [args.photos, *tags_paths(args), args.model, args.descriptions]
        if args.names and os.path.isfile(args.names):
            inputs.append(Path(args.names))
        for path in outputs:
            # The verdicts file is only ever added to, so it may be given as --verdicts too.
            check_writable(path, inputs if path == self.verdicts else inputs + args.verdicts)
            if is_photo_name(path.name):
                raise InputError(f"{path} is the name of a photo; name another output.")

        results = [self.suggestions, self.sheet, self.doubts, self.keywords]
        _check_replaceable(self._results, results, is_older_output)
        if args.save_model:
            _check_replaceable(self._models, [args.save_model], is_older_model)

    def write(self, session: Session) -> Result:
        """Write all files for the session as it stands."""
        args = self._args
        result = Result.of(session, args.top, args.min_precision)
        self._results.write_text(self.suggestions, result.suggestions_csv())
        self._results.write_text(self.keywords, keywords_csv(result))
        self._results.write_text(self.doubts, result.doubts_csv())
        command = self._next_command(download_name(self.sheet, session.answers))
        with self._results.writing(self.sheet):
            write_contact_sheet(self.sheet, self.title, result, session.answers, command)
        if args.save_model:
            state = session.state()
            tagger = session.encoded.tagger(
                state.loop, state.signs, state.audit, args.min_precision
            )
            with self._models.writing(args.save_model):
                save_tagger(args.save_model, tagger)
        return result

    def _next_command(self, download: str) -> str:
        """This command with all its options, but with the sheet's download as its --verdicts."""
        # Earlier downloads are in the verdicts file by now, and may have been deleted.
        verdicts_only = argparse.ArgumentParser(add_help=False)
        verdicts_only.add_argument("--verdicts")
        _, other_words = verdicts_only.parse_known_args(self._words)
        return shlex.join(["rmsl-tag", f"--verdicts={download}", *other_words])

    def summary(self, result: Result, answers: Answers) -> list[str]:
        """The lines that the command prints when it ends."""
        lines = [*answers.log.pop_remarks(), *result.summary]
        if result.signs.any():
            lines += self._doubt_lines(result)
        waiting = answers.waiting()
        if answers.verdicts() or waiting:
            line = f"Your {len(answers.verdicts()):,} answers"
            if waiting:
                names = listing(list(dict.fromkeys(verdict.image for verdict in waiting)), 3)
                line += f", and {len(waiting):,} that wait for photos that are not here ({names})"
            lines.append(f"{line}: {self.verdicts}")
        has_unanswered_tags = (result.signs[result.pictures.rows] == 0).any(axis=1)
        n_photos = np.count_nonzero(has_unanswered_tags)
        lines.append(f"Tags for {n_photos:,} photos: {self.suggestions}")
        lines.append(f"Contact sheet: {self.sheet}")
        lines.append(f"Keywords: {self.keywords}")
        if self._args.save_model:
            lines.append(f"Model: {self._args.save_model}")
        return lines

    def _doubt_lines(self, result: Result) -> list[str]:
        wrong = [doubt for doubt in result.doubts if doubt.kind == WRONG]
        n_missing = len(result.doubts) - len(wrong)
        lines = [
            f"Worth a second look: {len(wrong):,} of your tags, and "
            f"{n_missing:,} that may be missing: {self.doubts}"
        ]
        for doubt in wrong[:_DOUBTS_SHOWN]:
            photo = result.pictures.distinct.photos[doubt.photo]
            lines.append(f"  {photo.name}: {result.classes[doubt.tag]}?")
        return lines


def _check_replaceable(output: Output, paths: list[Path], is_older: Callable[[Path], bool]) -> None:
    """Refuse a user's files. Where no list of our files is kept yet, their content decides."""
    if not output.listed(paths[0].parent):
        older = list(filter(is_older, paths))
        output.check(*(path for path in paths if path not in older))
        output.note(*older)
    output.check(*paths)
