"""One file from one address, going on from wherever an earlier attempt stopped."""

import re
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import requests
from tqdm import tqdm

from rmsl_cli.files import digest, write_text, writing
from rmsl_cli.limits import check_disk

_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 2**16
_SUFFIX = ".part"
_VERSION_SUFFIX = ".part-version"


class Unavailable(Exception):
    """An address did not give the file. The message is the cause."""


@dataclass(frozen=True)
class Received:
    """A whole file under its temporary name, and the checksum that its server gave, if any."""

    path: Path
    checksum: str | None


def transfer(url: str, target: Path) -> Received:
    """Download beside `target`. A broken transfer is resumed for as long as it makes progress."""
    # Each address has a part of its own, since two mirrors may not hold the same bytes.
    part = target.with_name(f"{target.name}.{digest(url)[:8]}{_SUFFIX}")
    while True:
        before = _size(part)
        try:
            return Received(part, _append(url, part, target.name))
        except requests.RequestException as error:
            if _size(part) <= before:
                kept = f"; the {_size(part):,} bytes so far are kept" if _size(part) else ""
                raise Unavailable(f"{_cause(error)}{kept}.") from error


def remove_parts(target: Path) -> None:
    """Delete what unfinished downloads of a file have left."""
    for path in target.parent.iterdir():
        if path.name.startswith(f"{target.name}.") and path.suffix in (_SUFFIX, _VERSION_SUFFIX):
            path.unlink()


def _append(url: str, part: Path, title: str) -> str | None:
    """Ask for the bytes that the part lacks, and write them. Returns the server's checksum."""
    version = part.with_suffix(_VERSION_SUFFIX)
    headers = {"Accept-Encoding": "identity"}
    # The last byte is asked for again, since a server refuses an empty range for a whole part.
    start = max(_size(part) - 1, 0)
    if start:
        headers["Range"] = f"bytes={start}-"
        if version.is_file() and (stamp := version.read_text()):
            # The server then sends the whole file if it has changed meanwhile.
            headers["If-Range"] = stamp
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and start:
            part.unlink()
            return _append(url, part, title)
        response.raise_for_status()
        if "text/html" in response.headers.get("Content-Type", ""):
            raise Unavailable("it gave a web page, not the file; it may be gone or need a login.")
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:
            start = 0
        remaining = int(response.headers.get("Content-Length", 0))
        check_disk(start + remaining - _size(part), title, part.parent)
        with writing(part), part.open("ab") as file:
            file.truncate(start)
            write_text(version, _version_of(response))
            total = start + remaining if remaining else None
            with tqdm(desc=title, total=total, initial=start, unit="B", unit_scale=True) as bar:
                for chunk in response.iter_content(_CHUNK_BYTES):
                    file.write(chunk)
                    # What is still in Python's buffer is lost if the command is killed.
                    file.flush()
                    bar.update(len(chunk))
        return _hub_checksum(response)


def _version_of(response: requests.Response) -> str:
    """What tells this state of the file from another. HTTP allows no weak tag in If-Range."""
    tag = response.headers.get("ETag", "")
    return tag if tag.startswith('"') else response.headers.get("Last-Modified", "")


def _hub_checksum(response: requests.Response) -> str | None:
    """The Hugging Face hub gives a large file's SHA-256 as it redirects to its storage."""
    for answer in (*response.history, response):
        if found := re.fullmatch(r'"?([0-9a-f]{64})"?', answer.headers.get("X-Linked-ETag", "")):
            return f"sha256:{found[1]}"
    return None


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _cause(error: requests.RequestException) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"it answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.Timeout):
        return f"it did not answer for {_TIMEOUT_SECONDS} seconds"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection broke off"
    root: BaseException = error
    while inner := root.__cause__ or root.__context__:
        root = inner
    return f"it cannot be reached ({root})"
