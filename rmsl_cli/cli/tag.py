"""`rmsl-tag`: name your tags, or tag a few photos, and get keywords for the rest."""

import argparse
import socket
import sys
import threading
import webbrowser
from contextlib import suppress

from rmsl_cli import interrupts
from rmsl_cli.cli import write_keywords
from rmsl_cli.cli.console import run_command
from rmsl_cli.cli.tag_inputs import open_session
from rmsl_cli.cli.tag_options import DEFAULT_VIEWS, NAMES_VIEWS, build_parser, check_options
from rmsl_cli.cli.tag_outputs import Outputs
from rmsl_cli.errors import warn
from rmsl_cli.report.escape import plain
from rmsl_cli.tagging import server
from rmsl_cli.tagging.desk import Desk
from rmsl_cli.tagging.session import Session

__all__ = ["DEFAULT_VIEWS", "NAMES_VIEWS", "build_parser", "main"]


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
    outputs = Outputs(args, words)
    outputs.check()
    if args.review:
        # The port is opened before the photos are encoded, so that a taken one costs no time.
        with server.listen(args.port) as listener:
            session = open_session(args)
            _review(args, session, outputs, listener)
    else:
        session = open_session(args)

    result = outputs.write(session)
    if result.signs.all():
        warn("every photo is tagged, so none is left to suggest tags for.")
    for line in outputs.summary(result, session.answers):
        print(plain(line))
    write_keywords.write(args, result)
    return 0


def _review(
    args: argparse.Namespace, session: Session, outputs: Outputs, listener: socket.socket
) -> None:
    """Serve the review page until Ctrl-C."""

    def write() -> str:
        outputs.write(session)
        return f"{args.out} and the files beside it"

    write()
    _, port = listener.getsockname()
    lock = threading.Lock()
    desk = Desk(session, args.top, args.min_precision, write)
    app = server.make_app(desk, session.answers.pictures, outputs.title, port, lock)
    address = f"http://{server.LOOPBACK}:{port}/"
    with suppress(KeyboardInterrupt):
        print(f"Review: {address}", flush=True)
        print("Each answer is saved at once. Press Ctrl-C here when you are done.", flush=True)
        if not args.no_browser:
            # A browser in the terminal would not return before the page is served.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.serve(app, listener)
    # Ctrl-C is how a review normally ends, so the command goes on.
    interrupts.received.clear()
    # Wait for the request in progress, and keep any other out while the files are written.
    lock.acquire()
