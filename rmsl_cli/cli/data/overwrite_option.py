"""--overwrite, for the commands that make a dataset file anew."""

import argparse


def add_overwrite_argument(parser: argparse.ArgumentParser) -> None:
    """Declare the option."""
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="replace the output even if rmsl did not write it, or it was changed since, or it has "
        "other views from photos",
    )
