"""`rmsl-tag`: name your tags, or tag a few photos, and get keywords for the rest."""

import sys

from rmsl_cli.cli.console import run_command
from rmsl_cli.cli.loading import loading_libraries
from rmsl_cli.cli.tag.options import build_parser, check_options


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
    # The learner loads slowly, and --help or a mistyped option does without it.
    with loading_libraries():
        from rmsl_cli.cli.tag.work import tag_photos
    return tag_photos(args, words)
