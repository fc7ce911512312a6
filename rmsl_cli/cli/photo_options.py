"""The options of every command that encodes photos."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from rmsl_cli.cli.tags_file import given_descriptions
from rmsl_cli.features import sift
from rmsl_cli.features.collection import Workspace
from rmsl_cli.features.networks.alexnet import DEFAULT_SOURCE
from rmsl_cli.features.photos import WORKING_SIDE
from rmsl_cli.features.views import Options


def whole_number(low: int, high: int = 10**6) -> Callable[[str], int]:
    """An argument type for a whole number in a range."""

    def parse(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from {low} to {high}")
        return int(text)

    return parse


def add_photo_arguments(parser: argparse.ArgumentParser) -> None:
    """The options of every command that encodes photos; `photo_options` reads them."""
    add = parser.add_argument_group("reading and encoding photos").add_argument
    add("--skip-broken", action="store_true", help="leave out missing and unreadable photos")
    add("--fast", action="store_true", help="networks in low precision, where that is faster")
    add("--jobs", type=whole_number(1, 4096), metavar="N", help="threads (default: one per core)")
    add(
        "--cache",
        type=Path,
        metavar="DIR",
        help="where features are kept between runs (default: $RMSL_CACHE, or ~/.cache/rmsl)",
    )
    add(
        "--describe",
        action="append",
        default=[],
        metavar="NAME=TEXT",
        help="what a class shows, for siglip to read in its name's place; may be repeated",
    )
    add("--descriptions", type=Path, metavar="FILE", help="the same, as a line for each class")
    add(
        "--alexnet",
        default=DEFAULT_SOURCE,
        metavar="SOURCE",
        help="Caffe's AlexNet for FC6 and FC7: an ONNX file, here or on the hub (%(default)s)",
    )
    add(
        "--sift-step",
        type=whole_number(2, 64),
        default=sift.DEFAULT_STEP,
        metavar="PIXELS",
        help="distance between SIFT patches (%(default)s)",
    )
    add(
        "--sift-side",
        type=whole_number(40, WORKING_SIDE),
        default=sift.DEFAULT_SIDE,
        metavar="PIXELS",
        help="longest side of a photo for SIFT (%(default)s)",
    )


def photo_options(args: argparse.Namespace) -> Options:
    """The options that `add_photo_arguments` declares."""
    workspace = Workspace(args.jobs, args.cache)
    options = Options(workspace, args.skip_broken, args.alexnet, args.sift_step, args.sift_side)
    return replace(options, descriptions=given_descriptions(args), fast=args.fast)
