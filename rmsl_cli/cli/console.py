"""How the commands print, warn and end: a message on stderr, never a traceback for bad input."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Callable
from typing import NoReturn

from rmsl_cli.errors import InputError
from rmsl_cli.report.text.escape import plain
from rmsl_cli.utils import interrupts

_BAD_INPUT_STATUS = 2
# As in a shell, a command that a signal ends exits with 128 plus the signal's number.
_SIGNAL_STATUS = 128
_BROKEN_PIPE_STATUS = 141


def say(line: str) -> None:
    """Print one line at once, without the control characters that users' text may hold."""
    print(plain(line), flush=True)


def _show_warning(message: Warning | str, *_where: object, **_more: object) -> None:
    from tqdm import tqdm

    tqdm.write(f"warning: {message}", file=sys.stderr)


def run_command(command: Callable[[], int]) -> NoReturn:
    """Run a command and exit with its status; bad input exits with 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name or a sign that the terminal cannot show must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings(), interrupts.watching():
        warnings.showwarning = _show_warning
        try:
            status = _status_of(command)
            interrupts.check()
        except BaseException as error:
            # A library may have turned the interrupt into an error of its own.
            if not (interrupts.received or isinstance(error, KeyboardInterrupt)):
                raise
            print("interrupted", file=sys.stderr)
            number = interrupts.received[0] if interrupts.received else signal.SIGINT
            status = _SIGNAL_STATUS + number
    sys.exit(status)


def _status_of(command: Callable[[], int]) -> int:
    try:
        return command()
    except BrokenPipeError:
        # The reader left, as `head` does; keep Python from failing again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE_STATUS
    except (InputError, OSError) as error:
        interrupts.check()
        print(f"error: {error}", file=sys.stderr)
    except MemoryError as error:
        cause = f" ({error})" if str(error) else ""
        print(f"error: out of memory{cause}. Use less data, or a larger machine.", file=sys.stderr)
    return _BAD_INPUT_STATUS
