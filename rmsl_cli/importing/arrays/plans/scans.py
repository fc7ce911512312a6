"""Scanning the views of a plan, once for as long as their files are untouched.

A file may be many gigabytes, and only a pass over it tells which images lack the view. So each
array's scan is kept in the user's cache, where every later run and every worker finds it.
"""

import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from rmsl_cli.data.scan import Scan, scan_blocks
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.plans.view import PlannedView
from rmsl_cli.importing.arrays.variables import Variable
from rmsl_cli.importing.formats import ARRAY_FORMATS, LIBSVM
from rmsl_cli.numerics.view import fingerprint
from rmsl_cli.utils.archives import read_arrays, write_arrays
from rmsl_cli.utils.files import SETTLED_SECONDS, cache_folder, digest, file_stamp

# Raise it when a reader of arrays gives other values for the same file, or when `Scan` changes.
_VERSION = 1
# Below this, a scan is quicker than looking one up.
_SMALL_VALUES = 2**20


def scan_of(view: PlannedView, name: str) -> Scan:
    """The scan of a view, from those of its parts in the order in which they are stored."""
    scans = [_scan_of_part(part, view.dtype, name) for part in view.parts]
    if len(scans) == 1 and view.rows is None:
        return scans[0]
    rows = slice(None) if view.rows is None else view.rows
    order = None if view.rows is None else fingerprint(view.rows)
    _, *by_row = zip(*scans, strict=True)
    joined = (np.concatenate(arrays)[rows] for arrays in by_row)
    return Scan(digest([scan.digest for scan in scans], order), *joined)


def _scan_of_part(part: Variable, dtype: np.dtype, name: str) -> Scan:
    assert part.matrix is not None
    file = Path(part.file.path).resolve()
    stamp = file_stamp(file)
    array = part.file.member, part.path, part.matrix.turned, part.shape, str(dtype)
    key = digest(_VERSION, str(file), stamp, array)
    kept = cache_folder() / "scans" / f"{key}.npz"
    is_worth_keeping = np.prod(part.shape) > _SMALL_VALUES and _is_known_by_its_stamp(part)
    if is_worth_keeping:
        with suppress(OSError, ValueError, TypeError, KeyError):
            arrays = read_arrays(kept)
            return Scan(str(arrays.pop("digest")), **arrays)
        _wait_until_settled(stamp)
    scan = scan_blocks(part.blocks(), part.shape, dtype, f"{part}: view {name}", nan_is_absent=True)
    if file_stamp(file) != stamp:
        raise InputError(f"{file} changed while it was read. Start again once it is written.")
    if is_worth_keeping:
        # Without a cache, the next run only takes longer.
        with suppress(OSError):
            write_arrays(kept, scan._asdict())
    return scan


def _is_known_by_its_stamp(part: Variable) -> bool:
    """False for a table, which the plan's keys may read otherwise, and for an unpacked copy."""
    file = part.file
    is_binary = any(file.suffix in each.suffixes for each in ARRAY_FORMATS if each is not LIBSVM)
    return is_binary and part.ids is None and file.origin.startswith(file.path)


def _wait_until_settled(stamp: tuple[int, ...]) -> None:
    """Until then, a second write could leave a file's stamp as it is."""
    _size, _written_ns, changed_ns, _inode = stamp
    time.sleep(min(max(changed_ns / 1e9 + SETTLED_SECONDS - time.time(), 0), SETTLED_SECONDS))
