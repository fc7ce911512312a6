"""`rmsl-tag`: name your tags, or tag a few photos, and get keywords for the rest."""

import argparse
import sys

from rmsl_cli.cli.console import run_command, say
from rmsl_cli.cli.tag import write_keywords
from rmsl_cli.cli.tag.options import build_parser, check_options
from rmsl_cli.cli.tag.requests import checked_outputs, session_request
from rmsl_cli.cli.tag.review import outliving_the_terminal, review
from rmsl_cli.cli.tag.summary import summary
from rmsl_cli.errors import warn
from rmsl_cli.tagging import server
from rmsl_cli.tagging.opening import open_session
from rmsl_cli.tagging.outputs import Outputs
from rmsl_cli.tagging.session import Session


def main(argv: list[str] | None = None) -> None:
    """Run `rmsl-tag`, and exit with its status.

    Parameters
    ----------
    argv : list of str, default=None
        The arguments after the command's name. None means those of this process.
    """
    words = sys.argv[1:] if argv is None else argv
    run_command(lambda: _run(words))


def _run(words: list[str]) -> int:
    args = build_parser().parse_args(words)
    check_options(args)
    outputs = checked_outputs(args, words)
    if not args.review:
        return _finish(args, open_session(session_request(args), say), outputs)
    # The port is opened before the photos are encoded, so that a taken one costs no time.
    with server.listen(args.port) as listener:
        session = open_session(session_request(args), say)
        with outliving_the_terminal():
            review(args, session, outputs, listener)
            return _finish(args, session, outputs)


def _finish(args: argparse.Namespace, session: Session, outputs: Outputs) -> int:
    result = outputs.write(session)
    if result.signs.all():
        warn("every photo is tagged, so none is left to suggest tags for.")
    for line in summary(outputs, result, session.answers):
        say(line)
    write_keywords.write(args, result, session.answers)
    return 0
