"""NumPy archives that are written whole, and read only if they are undamaged."""

import lzma
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.files import atomic_path

# A changed byte can ask zipfile for a password, another compression or a negative offset.
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)
# Where a zip file without a comment keeps its number of members, counted from its end.
_MEMBER_COUNT = -12


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write named arrays as a NumPy archive, atomically."""
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(file, **arrays)


def read_arrays(path: Path) -> dict[str, Array]:
    """The arrays of a NumPy archive. One that is damaged, or holds a pickle, is a ValueError."""
    with path.open("rb") as file:
        try:
            _check(file)
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
                return dict(stored)
        except _DAMAGE as error:
            raise ValueError(error) from error


def is_whole(path: Path) -> bool:
    """Whether an archive is there and undamaged."""
    try:
        with path.open("rb") as file:
            _check(file)
    except (*_DAMAGE, ValueError):
        return False
    return True


def _check(file: IO[bytes]) -> None:
    archive = zipfile.ZipFile(file)
    # NumPy stops where an array's header says, which may be short of the checksum.
    for member in archive.infolist():
        with archive.open(member) as content:
            while content.read(2**20):
                pass
    # A wrong length in the directory hides the members after it, and zipfile does not notice.
    file.seek(_MEMBER_COUNT, os.SEEK_END)
    if not archive.comment and int.from_bytes(file.read(2), "little") > len(archive.infolist()):
        raise ValueError("its directory has lost members")
