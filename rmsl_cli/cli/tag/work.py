"""The work of `rmsl-tag`, once its options are checked."""

import argparse

from rmsl_cli.cli.console import say
from rmsl_cli.cli.tag import write_keywords
from rmsl_cli.cli.tag.requests import checked_outputs, session_request
from rmsl_cli.cli.tag.review import outliving_the_terminal, review
from rmsl_cli.cli.tag.summary import summary
from rmsl_cli.errors import warn
from rmsl_cli.tagging import server
from rmsl_cli.tagging.opening import open_session
from rmsl_cli.tagging.outputs import Outputs
from rmsl_cli.tagging.session import Session


def tag_photos(args: argparse.Namespace, words: list[str]) -> int:
    """Tag the photos, and give the exit status. `words` are the command's own."""
    write_keywords.check(args)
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
