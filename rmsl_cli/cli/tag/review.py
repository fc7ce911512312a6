"""`rmsl-tag --review`: opening the page, and serving it until the person is done."""

import argparse
import os
import signal
import socket
import stat
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from rmsl_cli.cli.console import say
from rmsl_cli.cli.tag import write_keywords
from rmsl_cli.tagging import server
from rmsl_cli.tagging.outcome import unfound_names
from rmsl_cli.tagging.outputs import Outputs
from rmsl_cli.tagging.review import LiveReview
from rmsl_cli.tagging.session import Session
from rmsl_cli.utils import interrupts


def review(
    args: argparse.Namespace, session: Session, outputs: Outputs, listener: socket.socket
) -> None:
    """Serve the review page until Ctrl-C, or until the terminal is closed."""

    def write() -> str:
        write_keywords.write(args, outputs.write(session), session.answers)
        written = f"{args.out} and the files beside it"
        return f"{written}, and the keywords in {args.photos}" if args.write_keywords else written

    write_keywords.check_not_rejected(args, outputs.write(session), session.answers)
    for line in unfound_names(session.state().loop):
        say(line)
    live_review = LiveReview(session, args.top, args.min_precision, write)
    app = server.make_app(live_review, session.answers.pictures, outputs.title)
    _, port = listener.getsockname()
    address = f"http://{server.LOOPBACK}:{port}{app.config['PAGE_PATH']}"
    browser = nullcontext() if args.no_browser else _opened_in_browser(address, args.out.parent)
    with suppress(KeyboardInterrupt), browser, _on_hangup(_interrupt):
        print(f"Review: {address}", flush=True)
        print("Each answer is saved at once. Press Ctrl-C here when you are done.", flush=True)
        server.serve(app, listener)
    listener.close()
    # Ctrl-C is how a review normally ends, so the command goes on.
    interrupts.received.clear()
    # No request may run while the files are written.
    live_review.turns.end()


@contextmanager
def _opened_in_browser(address: str, folder: Path) -> Iterator[None]:
    """Open the page through a private file, since all users can read a browser's command line."""
    # Not among the temporary files, which a browser in a sandbox cannot see.
    handle, name = tempfile.mkstemp(prefix="rmsl-review-", suffix=".html", dir=folder)
    page = Path(name).absolute()
    try:
        with open(handle, "w", encoding="utf-8") as file:
            file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={address}">')
        # A browser in the terminal would not return before the page is served.
        threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
        yield
    finally:
        page.unlink(missing_ok=True)


def outliving_the_terminal() -> AbstractContextManager[None]:
    """A block that goes on, without printing, if the terminal is closed."""
    return _on_hangup(_stop_printing)


def _interrupt() -> None:
    _stop_printing()
    raise KeyboardInterrupt


def _stop_printing() -> None:
    # The shell and the system both send the signal, and the second must not end the writing.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with open(os.devnull, "wb") as nowhere:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                # A log file may stay, but a terminal or a pipe has no reader any more.
                if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
                    os.dup2(nowhere.fileno(), stream.fileno())


@contextmanager
def _on_hangup(action: Callable[[], None]) -> Iterator[None]:
    """A block in which closing the terminal calls `action`."""
    # Windows has no such signal, only the main thread may handle it, and nohup has it ignored.
    is_main_thread = threading.current_thread() is threading.main_thread()
    can_handle = hasattr(signal, "SIGHUP") and is_main_thread
    if not can_handle or signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        yield
        return
    before = signal.signal(signal.SIGHUP, lambda *_: action())
    try:
        yield
    finally:
        signal.signal(signal.SIGHUP, before)
