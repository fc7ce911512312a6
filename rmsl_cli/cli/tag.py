"""`rmsl-tag`: name your tags, or tag a few photos, and get keywords for the rest."""

import argparse
import os
import shlex
import socket
import sys
import threading
import webbrowser
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rmsl_cli import interrupts
from rmsl_cli.cli import write_keywords
from rmsl_cli.cli.console import run_command
from rmsl_cli.cli.photo_options import add_photo_arguments, photo_options, whole_number
from rmsl_cli.cli.tags_file import (
    add_table_arguments,
    given_names,
    has_tags,
    list_photos,
    photos_and_tags,
    warn_of_idle_table_options,
)
from rmsl_cli.data.tags import Tags
from rmsl_cli.errors import InputError, warn
from rmsl_cli.features.extraction import readable_photos
from rmsl_cli.features.name_vectors import checked_descriptions, reads_names
from rmsl_cli.features.photos import THUMBNAILS_SUFFIX, Found
from rmsl_cli.features.views import Options, Plan, plan_views, split_views
from rmsl_cli.files import check_writable, write_text
from rmsl_cli.report.escape import plain
from rmsl_cli.tagging import server
from rmsl_cli.tagging.answers import Answers, Given
from rmsl_cli.tagging.desk import Desk
from rmsl_cli.tagging.keywords_csv import keywords_csv
from rmsl_cli.tagging.learn import Encoded, check_learnable
from rmsl_cli.tagging.outcome import Result
from rmsl_cli.tagging.pictures import Pictures, pixel_digests
from rmsl_cli.tagging.session import Session
from rmsl_cli.tagging.sheet import download_name, write_sheet
from rmsl_cli.tagging.tagger_file import load_tagger, save_tagger
from rmsl_cli.tagging.thumbnails import update_thumbnails
from rmsl_cli.tagging.verdicts import holds_verdicts, read_verdicts

DEFAULT_VIEWS, NAMES_VIEWS = "dinov2", "siglip"
_DOUBTS_SHOWN = 5
_LEARNING_OPTIONS = (
    "tags",
    "tags_from",
    "names",
    "views",
    "save_model",
    "describe",
    "descriptions",
    "fast",
)


def _precision(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"'{text}' is not a share between 0 and 1, such as 0.9")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rmsl-tag",
        description="Name your tags, or tag a few of your photos, and get keywords for all the "
        "others. With --review, improve them by answering questions in your browser.",
    )
    add = parser.add_argument
    add("photos", type=Path, metavar="PHOTOS", help="a folder, a zip archive or one photo")
    add("--names", metavar="A,B", help="tags to find by name alone; or a file of one a line")
    add("--tags", type=Path, metavar="CSV", help="your tags, in the columns image,tags")
    add("--model", type=Path, metavar="FILE", help="in place of those two: a model saved earlier")
    add(
        "--out",
        type=Path,
        default=Path("predicted.csv"),
        metavar="CSV",
        help="the suggestions; your answers and the other files are kept beside it (%(default)s)",
    )
    add("--top", type=whole_number(1), default=5, metavar="N", help="tags a photo (%(default)s)")
    add("--save-model", type=Path, metavar="FILE", help="save the model, to tag new photos later")
    add(
        "--views",
        metavar="A,B",
        help=f"features, as for rmsl-data extract ({DEFAULT_VIEWS}; with --names, {NAMES_VIEWS})",
    )
    write_keywords.add_arguments(parser)
    add = parser.add_argument_group("answering questions").add_argument
    add("--review", action="store_true", help="open a page of questions, until Ctrl-C")
    add(
        "--port",
        type=whole_number(0, 65535),
        metavar="N",
        help=f"its port (default: {server.DEFAULT_PORT}, or any if that is taken)",
    )
    add("--no-browser", action="store_true", help="print its address, and do not open it")
    add(
        "--min-precision",
        type=_precision,
        metavar="SHARE",
        help="keep only keywords that the page's audit has shown to reach this, such as 0.9",
    )
    add(
        "--verdicts",
        type=Path,
        action="append",
        default=[],
        metavar="CSV",
        help="take up the answers that a contact sheet downloaded; may be repeated",
    )
    add_table_arguments(parser)
    add_photo_arguments(parser)
    return parser


@dataclass(frozen=True)
class _Outputs:
    """The files of one command, which is `words` on the command line and `args` when parsed."""

    args: argparse.Namespace
    words: list[str]

    def beside(self, suffix: str) -> Path:
        return self.args.out.with_suffix(suffix)

    def check(self) -> None:
        args = self.args
        check_writable(args.out)
        suffixes = ".html", ".doubts.csv", ".keywords.csv", ".verdicts.csv"
        outputs = [
            path for path in (args.out, *map(self.beside, suffixes), args.save_model) if path
        ]
        if len({path.resolve() for path in outputs}) < len(outputs):
            raise InputError(f"two outputs would share a name: {', '.join(map(str, outputs))}.")
        names = Path(args.names) if args.names and os.path.isfile(args.names) else None
        inputs = [args.photos, args.tags, args.model, args.descriptions, names]
        for path in outputs:
            # The verdicts file is only ever added to, so it may be given as an input too.
            is_verdicts = path == self.beside(".verdicts.csv")
            check_writable(path, inputs if is_verdicts else [*inputs, *args.verdicts])

    def write(self, session: Session) -> Result:
        args, sheet = self.args, self.beside(".html")
        result = Result.of(session, args.top, args.min_precision)
        write_text(args.out, result.suggestions_csv())
        write_text(self.beside(".keywords.csv"), keywords_csv(result))
        write_text(self.beside(".doubts.csv"), result.doubts_csv())
        command = self._command(download_name(sheet, result.pictures))
        write_sheet(sheet, args.photos.resolve().name, result, session.answers, command)
        if args.save_model:
            save_tagger(args.save_model, session.encoded.tagger(session.state().loop, result.signs))
        return result

    def _command(self, download: str) -> str:
        """This command with all its options, but with the sheet's download as its --verdicts."""
        # Earlier downloads are in the verdicts file by now, and may have been deleted.
        earlier = argparse.ArgumentParser(add_help=False)
        earlier.add_argument("--verdicts")
        _, others = earlier.parse_known_args(self.words)
        return shlex.join(["rmsl-tag", f"--verdicts={download}", *others])

    def summary(self, result: Result, answers: Answers) -> list[str]:
        lines = list(result.summary)
        if result.signs.any():
            wrong = [doubt for doubt in result.doubts if doubt.kind == "wrong"]
            lines.append(
                f"Worth a second look: {len(wrong):,} of your tags, and "
                f"{len(result.doubts) - len(wrong):,} that may be missing: "
                f"{self.beside('.doubts.csv')}"
            )
            for doubt in wrong[:_DOUBTS_SHOWN]:
                photo = result.pictures.distinct.photos[doubt.photo]
                lines.append(f"  {photo.name}: {result.classes[doubt.tag]}?")
        if answers.file.read():
            line = f"Your {len(answers.verdicts()):,} answers"
            if answers.n_waiting():
                line += f", and {answers.n_waiting():,} that wait for photos that are not here"
            lines.append(f"{line}: {answers.file.path}")
        n_open = np.count_nonzero((result.signs[result.pictures.rows] == 0).any(axis=1))
        lines.append(f"Tags for {n_open:,} photos: {self.args.out}")
        lines.append(f"Contact sheet: {self.beside('.html')}")
        lines.append(f"Keywords for ExifTool: {self.beside('.keywords.csv')}")
        if self.args.save_model:
            lines.append(f"Model: {self.args.save_model}")
        return lines


def _check_options(args: argparse.Namespace) -> None:
    if not (has_tags(args) or args.model or args.verdicts) and args.names is None:
        raise InputError("say what to find, with --names dog,cat, --tags FILE or --model FILE.")
    if args.tags and holds_verdicts(args.tags):
        # Its rows find their photos by content, as the tags of other files cannot.
        args.verdicts, args.tags = [*args.verdicts, args.tags], None
    for option in _LEARNING_OPTIONS:
        if args.model and getattr(args, option):
            raise InputError(
                f"--{option.replace('_', '-')} cannot go with --model, which has learnt already."
            )
    if not args.review and (args.port is not None or args.no_browser):
        warn("--port and --no-browser have no effect without --review.")
    warn_of_idle_table_options(args)
    write_keywords.check(args)


def _photos_and_tags(args: argparse.Namespace) -> tuple[Found, Tags]:
    found, tags = photos_and_tags(args, for_tagging=True)
    tags = tags or Tags.empty("your answers")
    if args.names is not None:
        tags = tags.with_classes(given_names(args.names, args.encoding))
    if tags.split is not None:
        warn(f"{tags.source}: its split is not used; every tagged photo teaches.")
    return found, tags


def _plan(args: argparse.Namespace, options: Options) -> Plan:
    by_name = args.names is not None or options.descriptions
    default = NAMES_VIEWS if by_name else DEFAULT_VIEWS
    plan = plan_views(split_views(args.views or default), options)
    if args.names is not None and not reads_names(plan):
        raise InputError(f"--names needs a view that reads names. Add {NAMES_VIEWS} to --views.")
    return plan


def _open_session(args: argparse.Namespace) -> Session:
    options = photo_options(args)
    brought = [verdict for path in args.verdicts for verdict in read_verdicts(path)]
    start = load_tagger(args.model) if args.model else None
    if start:
        found, tags = list_photos(args.photos), Tags.empty(str(args.model))
        tags = tags.with_classes(start.classes)
    else:
        found, tags = _photos_and_tags(args)
    aligned = tags.align([photo.name for photo in found.photos], args.skip_broken, found.ignored)
    plan = {} if start else _plan(args, options)
    photos, rows = readable_photos(found.photos, options)
    pictures = Pictures.of(photos, pixel_digests(photos))
    given = Given(aligned.classes, pictures.signs(aligned.select(rows)))
    answers = Answers(pictures, given, args.out)
    answers.take_up(brought)
    if not (classes := answers.classes()):
        raise InputError(
            f"none of the answers is about a photo in {args.photos}, so no tag is known. "
            "Give the folder that they were about, or add --names."
        )
    if args.min_precision and not args.review and answers.notes.frozen is None:
        raise InputError("--min-precision needs an audit. Add --review, and choose Audit there.")
    if start:
        encoded = Encoded(pictures.distinct, start.encoders, options, start)
    else:
        checked_descriptions(options.descriptions, classes, plan)
        if not args.review:
            check_learnable(answers.signs(classes), plan, tags.source)
        encoded = Encoded.of(pictures.distinct, plan, options)
    update_thumbnails(args.out.with_suffix(THUMBNAILS_SUFFIX), photos)
    return Session(answers, encoded)


def _review(session: Session, outputs: _Outputs, listener: socket.socket) -> None:
    """Serve the page until Ctrl-C."""
    args, port, lock = outputs.args, listener.getsockname()[1], threading.Lock()

    def write() -> str:
        outputs.write(session)
        return f"{args.out} and the files beside it"

    write()
    desk = Desk(session, args.top, args.min_precision, write)
    app = server.make_app(desk, session.answers.pictures, args.photos.resolve().name, port, lock)
    address = f"http://{server.LOOPBACK}:{port}/"
    with suppress(KeyboardInterrupt):
        print(f"Review: {address}", flush=True)
        print("Each answer is saved at once. Press Ctrl-C here when you are done.", flush=True)
        if not args.no_browser:
            # A browser in the terminal would not return before the page is served.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.serve(app, listener)
    # This interrupt is the review's ordinary end, and no request may follow it.
    interrupts.received.clear()
    lock.acquire()


def _write_keywords(args: argparse.Namespace, result: Result) -> None:
    def verdicts(row: int) -> write_keywords.Verdicts:
        signs = result.signs[row]
        return write_keywords.Verdicts(
            confirmed=result.names(signs > 0),
            suggested=result.names(result.keywords[row] & (signs == 0)),
            rejected=result.names(signs < 0),
        )

    write_keywords.write(args, ((photo, verdicts(row)) for photo, row in result.photo_rows()))


def _run(words: list[str]) -> int:
    args = _parser().parse_args(words)
    _check_options(args)
    outputs = _Outputs(args, words)
    outputs.check()
    # Before the photos are encoded, so that a port that is taken costs no time.
    with server.listen(args.port) if args.review else nullcontext() as listener:
        session = _open_session(args)
        if listener:
            _review(session, outputs, listener)
    result = outputs.write(session)
    if result.signs.all():
        warn("every photo is tagged, so none is left to suggest tags for.")
    print(*map(plain, outputs.summary(result, session.answers)), sep="\n")
    _write_keywords(args, result)
    return 0


def main(argv: list[str] | None = None) -> None:
    """The `rmsl-tag` command."""
    run_command(lambda: _run(sys.argv[1:] if argv is None else argv))
