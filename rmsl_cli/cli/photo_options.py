"""The options of every command that encodes photos."""

import argparse
from collections.abc import Callable
from pathlib import Path

from rmsl_cli.cli.name_options import given_descriptions
from rmsl_cli.features.collection import Workspace
from rmsl_cli.features.decoding import WORKING_SIDE
from rmsl_cli.features.networks.alexnet import DEFAULT_SOURCE
from rmsl_cli.features.networks.devices import DEVICES, usable_device
from rmsl_cli.features.sift import descriptors as sift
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
    add(
        "--skip-broken",
        action="store_true",
        help="leave out missing and unreadable photos (default: stop and name them)",
    )
    add(
        "--fast",
        action="store_true",
        help="run networks in 8-bit integers or in bfloat16, if this machine gains by it "
        "(default: full precision)",
    )
    add(
        "--device",
        choices=DEVICES,
        default="auto",
        help="where networks run; auto takes a GPU if PyTorch can use one (default: %(default)s)",
    )
    add(
        "--jobs",
        type=whole_number(1, 4096),
        metavar="N",
        help="the number of threads, and of processes that decode many photos "
        "(default: one for each core)",
    )
    add(
        "--cache",
        type=Path,
        metavar="DIR",
        help="the folder in which features are kept between runs "
        "(default: $RMSL_CACHE, or else ~/.cache/rmsl)",
    )
    add(
        "--describe",
        action="append",
        default=[],
        metavar="NAME=TEXT",
        help="a description of a class, which SigLIP or CLIP reads in place of its name; may be "
        "repeated (default: the name itself is read)",
    )
    add(
        "--descriptions",
        type=Path,
        metavar="FILE",
        help="a file of such descriptions, with one NAME=TEXT on each line (default: none)",
    )
    add(
        "--alexnet",
        default=DEFAULT_SOURCE,
        metavar="SOURCE",
        help="the ONNX file of Caffe's AlexNet for the views FC6 and FC7, on disk or on the "
        "Hugging Face hub (default: %(default)s)",
    )
    add(
        "--sift-step",
        type=whole_number(2, 64),
        default=sift.DEFAULT_STEP,
        metavar="PIXELS",
        help="the distance between SIFT patches, for LLC, FK and BoW (default: %(default)s)",
    )
    add(
        "--sift-side",
        type=whole_number(40, WORKING_SIDE),
        default=sift.DEFAULT_SIDE,
        metavar="PIXELS",
        help="the longest side to which a photo is shrunk for SIFT (default: %(default)s)",
    )


def add_regions_argument(parser: argparse.ArgumentParser) -> None:
    """The option of the commands that write a dataset file from photos."""
    parser.add_argument(
        "--regions",
        action="store_true",
        help="also store a vector for each region of a photo, for SigLIP's views; rmsl_auto uses "
        "them (default: one vector for each photo)",
    )


def photo_options(args: argparse.Namespace) -> Options:
    """The options that `add_photo_arguments` declares."""
    if args.device != "auto":
        # A device that cannot be used stops the command before any download.
        usable_device(args.device)
    return Options(
        workspace=Workspace(args.jobs, args.cache, args.device),
        skip_broken=args.skip_broken,
        alexnet=args.alexnet,
        sift_step=args.sift_step,
        sift_side=args.sift_side,
        descriptions=given_descriptions(args),
        fast=args.fast,
        regions=getattr(args, "regions", False),
    )
