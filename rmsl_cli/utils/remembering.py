"""Small answers that are slow to work out, kept in the user's cache for later commands."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from rmsl_cli.errors import InputError
from rmsl_cli.utils.files import SETTLED_SECONDS, cache_folder, digest, file_stamp, write_text

T = TypeVar("T")


def remembered(kind: str, subject: Path, version: str, question: str, answer: Callable[[], T]) -> T:
    """The answer to a question about a file or a folder, which must be made of JSON's values.

    The answers about a subject are forgotten once its `version` is another. A cache that is
    damaged or cannot be written only costs time.
    """
    file = cache_folder() / kind / f"{digest(str(subject))}.json"
    known: dict[str, Any] = {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        known = dict(json.loads(file.read_bytes())[version])
    if question not in known:
        known[question] = answer()
        with suppress(OSError, InputError):
            write_text(file, json.dumps({version: known}))
    return known[question]


def sha256_of(path: Path) -> str:
    """The SHA-256 of a large file, which is read again only after it was written or replaced."""
    stamp = file_stamp(path)

    def hashed() -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    # Another write might leave the stamp of so new a file as it is.
    if not stamp or time.time() - max(stamp[1:3]) / 1e9 <= SETTLED_SECONDS:
        return hashed()
    # If the file changes while it is read, the hash is kept under a stamp that never returns.
    return remembered("hashes", path.resolve(), digest(stamp), "sha256", hashed)
