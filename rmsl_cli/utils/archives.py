"""NumPy archives that are written whole, and read only if they are undamaged."""

import lzma
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.files import atomic_path

# What zipfile raises on a damaged file. One changed byte can make it expect a password, another
# compression or a negative offset.
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)
# A zip file without a comment keeps its number of members in two bytes, this far from its end.
_MEMBER_COUNT_OFFSET = -12
_CHUNK_BYTES = 2**20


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
    """Raise an error if the archive is damaged."""
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    # zipfile verifies a checksum only at a member's end, and NumPy may stop reading before that.
    for member in members:
        with archive.open(member) as content:
            while content.read(_CHUNK_BYTES):
                pass
    # A wrong length in the directory hides the members after it, and zipfile does not notice.
    file.seek(_MEMBER_COUNT_OFFSET, os.SEEK_END)
    n_declared = int.from_bytes(file.read(2), "little")
    if not archive.comment and n_declared > len(members):
        raise ValueError("its directory has lost members")
