"""How the commands end and warn: a message on stderr, never a traceback for bad input."""

import os
import sys
import warnings
from collections.abc import Callable
from typing import NoReturn

from tqdm import tqdm

from rmsl_cli.errors import InputError


def _show_warning(message: Warning | str, *_where: object, **_more: object) -> None:
    tqdm.write(f"warning: {message}", file=sys.stderr)


def run_command(command: Callable[[], int]) -> NoReturn:
    """Run a command and exit with its status; bad input exits with 2."""
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            status = command()
        except BrokenPipeError:
            # The reader left, as `head` does; keep Python from failing again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            status = 141
        except (InputError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            status = 2
        except KeyboardInterrupt:
            print("interrupted", file=sys.stderr)
            status = 130
    sys.exit(status)
