"""The files that `rmsl-tag` writes."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.features.photos import is_photo_name
from rmsl_cli.importing.tags.tag_source import RESULTS_OF_TAGGING
from rmsl_cli.tagging.contact_sheet import download_name, write_contact_sheet
from rmsl_cli.tagging.keywords_csv import keywords_csv
from rmsl_cli.tagging.outcome import Result
from rmsl_cli.tagging.session import Session
from rmsl_cli.tagging.tagger_file import save_tagger
from rmsl_cli.tagging.unlisted_outputs import is_older_model, is_older_output
from rmsl_cli.utils.files import check_writable
from rmsl_cli.utils.written import Output


class Outputs:
    """The suggestions in `out`, the files beside them, and any saved `model`.

    `next_command` gives the command that takes up a download of the contact sheet, from its name.
    """

    def __init__(
        self,
        out: Path,
        title: str,
        next_command: Callable[[str], str],
        *,
        top: int,
        min_precision: float | None = None,
        model: Path | None = None,
        overwrite: bool = False,
    ) -> None:
        # Checked first, since a folder such as . has no name to put a suffix on.
        check_writable(out)
        self.suggestions = out
        self.sheet = self.suggestions.with_suffix(".html")
        self.doubts = self.suggestions.with_suffix(".doubts.csv")
        self.keywords = self.suggestions.with_suffix(".keywords.csv")
        self.verdicts = self.suggestions.with_suffix(".verdicts.csv")
        self.title = title
        self.model = model
        self._next_command = next_command
        self._top = top
        self._min_precision = min_precision
        self._results = Output(RESULTS_OF_TAGGING, overwrite)
        self._models = Output("model for tagging", overwrite)

    def check(self, inputs: Sequence[Path], brought: Sequence[Path]) -> None:
        """Refuse outputs that cannot be written, or would replace each other or a user's file.

        `brought` are the files of verdicts, and `inputs` all others that are read.
        """
        with self._pointing_to_the_answers():
            self._check(inputs, brought)

    def write(self, session: Session) -> Result:
        """Write all files for the session as it stands."""
        result = Result.of(session, self._top, self._min_precision)
        with self._pointing_to_the_answers():
            self._write(session, result)
        return result

    @contextmanager
    def _pointing_to_the_answers(self) -> Iterator[None]:
        """A refusal advises writing elsewhere, where a run would start without the answers."""
        try:
            yield
        except InputError as error:
            if not self.verdicts.exists():
                raise
            raise InputError(
                f"{error} Your answers are kept beside --out, so with another --out add "
                f"--verdicts {shlex.quote(str(self.verdicts))}"
            ) from error

    def _check(self, inputs: Sequence[Path], brought: Sequence[Path]) -> None:
        outputs = [self.suggestions, self.sheet, self.doubts, self.keywords, self.verdicts]
        if self.model:
            outputs.append(self.model)
        if len({path.resolve() for path in outputs}) < len(outputs):
            raise InputError(f"two outputs would share a name: {', '.join(map(str, outputs))}.")

        for path in outputs:
            # The verdicts file is only ever added to, so it may be given as --verdicts too.
            check_writable(path, inputs if path == self.verdicts else [*inputs, *brought])
            if is_photo_name(path.name):
                raise InputError(f"{path} is the name of a photo; name another output.")

        results = [self.suggestions, self.sheet, self.doubts, self.keywords]
        _check_replaceable(self._results, results, is_older_output)
        if self.model:
            _check_replaceable(self._models, [self.model], is_older_model)

    def _write(self, session: Session, result: Result) -> None:
        self._results.write_text(self.suggestions, result.suggestions_csv())
        self._results.write_text(self.keywords, keywords_csv(result))
        self._results.write_text(self.doubts, result.doubts_csv())
        command = self._next_command(download_name(self.sheet, session.answers))
        with self._results.writing(self.sheet):
            write_contact_sheet(self.sheet, self.title, result, session.answers, command)
        if self.model:
            state = session.state()
            tagger = session.encoded.tagger(
                state.loop, state.signs, state.audit, self._min_precision
            )
            with self._models.writing(self.model):
                save_tagger(self.model, tagger)


def _check_replaceable(output: Output, paths: list[Path], is_older: Callable[[Path], bool]) -> None:
    """Refuse a user's files. Where no list of our files is kept yet, their content decides."""
    if not output.listed(paths[0].parent):
        older = list(filter(is_older, paths))
        output.check(*(path for path in paths if path not in older))
        output.note(*older)
    output.check(*paths)
