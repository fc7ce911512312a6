"""The one pass over a view: its hash, and what each of its rows is."""

import hashlib
import sys
import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from rmsl_cli.data.file_format import check_finite
from rmsl_cli.data.masks import absent_rows, blanked
from rmsl_cli.utils import interrupts
from rmsl_cli.utils.arrays import Array

_QUIET_SECONDS = 1


class Scan(NamedTuple):
    """A view's hash, and for each row its checksum, whether it is zeros and whether it is NaN."""

    digest: str
    checksums: Array
    is_zero: Array
    is_absent: Array


def repeats_among(checksums: Array) -> list[list[int]]:
    """The groups of rows that have one checksum."""
    order = np.argsort(checksums, kind="stable")
    _, starts, counts = np.unique(checksums[order], return_index=True, return_counts=True)
    runs = zip(starts[counts > 1], counts[counts > 1], strict=True)
    return [order[start : start + count].tolist() for start, count in runs]


def scan_blocks(
    blocks: Iterable[Array],
    shape: tuple[int, ...],
    dtype: np.dtype,
    where: str,
    nan_is_absent: bool = False,
) -> Scan:
    """Scan the consecutive blocks of a view. A value that is not finite is an error."""
    digest = hashlib.sha256(f"{shape}{dtype}".encode())
    checksums = np.empty(shape[0], np.uint32)
    is_zero, is_absent = np.zeros(shape[0], bool), np.zeros(shape[0], bool)
    start = 0
    # A log gets a line at once, and then one now and then.
    pause = 0.1 if sys.stderr.isatty() else 30
    title = f"hashing {where.rpartition(': ')[2]}"
    with tqdm(total=shape[0], desc=title, unit="row", delay=_QUIET_SECONDS) as progress:
        for block in blocks:
            interrupts.check()
            rows = slice(start, start + len(block))
            values = np.ascontiguousarray(block, dtype)
            if nan_is_absent and np.isnan(values[:, 0]).any():
                is_absent[rows] = absent_rows(values)
                values = blanked(values, ~is_absent[rows])
            check_finite(values, where, start)
            digest.update(values.data)
            checksums[rows] = list(map(zlib.crc32, values))
            is_zero[rows] = ~values.any(axis=1)
            if progress.update(len(block)):
                progress.mininterval = pause
            start = rows.stop
    return Scan(digest.hexdigest(), checksums, is_zero, is_absent)
