"""From the parsed options of `rmsl-tag` to the values that `tagging` takes."""

import argparse
import os
import shlex
from functools import partial
from pathlib import Path

from rmsl_cli.cli.name_options import given_names
from rmsl_cli.cli.photo_options import photo_options
from rmsl_cli.cli.tag_options import tag_source, tags_paths
from rmsl_cli.tagging.opening import SessionRequest
from rmsl_cli.tagging.outputs import Outputs


def session_request(args: argparse.Namespace) -> SessionRequest:
    """The session that the options ask for."""
    return SessionRequest(
        photos=args.photos,
        out=args.out,
        tags=tag_source(args),
        options=photo_options(args),
        names=None if args.names is None else given_names(args.names, args.encoding),
        views=args.views,
        model=args.model,
        verdicts=tuple(args.verdicts),
        review=args.review,
        min_precision=args.min_precision,
    )


def checked_outputs(args: argparse.Namespace, words: list[str]) -> Outputs:
    """The files of the command that is `words` on the command line and `args` when parsed."""
    outputs = Outputs(
        args.out,
        args.photos.resolve().name,
        partial(_next_command, words),
        top=args.top,
        min_precision=args.min_precision,
        model=args.save_model,
        overwrite=args.overwrite,
    )
    inputs = [args.photos, *tags_paths(args), args.model, args.descriptions]
    if args.names and os.path.isfile(args.names):
        inputs.append(Path(args.names))
    outputs.check([path for path in inputs if path], args.verdicts)
    return outputs


def _next_command(words: list[str], download: str) -> str:
    """This command with all its options, but with the sheet's download as its --verdicts."""
    # Earlier downloads are in the verdicts file by now, and may have been deleted.
    verdicts_only = argparse.ArgumentParser(add_help=False)
    verdicts_only.add_argument("--verdicts")
    _, other_words = verdicts_only.parse_known_args(words)
    return shlex.join(["rmsl-tag", f"--verdicts={download}", *other_words])
