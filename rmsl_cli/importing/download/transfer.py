"""One file from one address, going on from wherever an earlier attempt stopped."""

import re
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import requests
from tqdm import tqdm

from rmsl_cli.importing.download.asking import Unavailable, ask, cause_of, span_of
from rmsl_cli.importing.download.waiting import pause
from rmsl_cli.utils.files import digest, write_text, writing
from rmsl_cli.utils.limits import check_disk

_CHUNK_BYTES = 2**16
# A part's last bytes are asked for again. They show whether the server goes on at the right place.
OVERLAP_BYTES = 1024
# The pauses, in seconds, after attempts in a row that got no further than an earlier one.
_STALL_PAUSES = (1, 4, 16)
_VERSION_SUFFIX = ".part-version"


class _DoesNotFit(Exception):
    """What the server sent is not the rest of the part."""


@dataclass(frozen=True)
class Received:
    """A whole file under its temporary name, and the checksum that its server gave, if any.

    It `is_joined` if it came in more than one answer.
    """

    path: Path
    checksum: str | None
    is_joined: bool


def transfer(url: str, target: Path) -> Received:
    """Download beside `target`. A broken transfer is resumed for as long as it makes progress."""
    part = _part(url, target)
    furthest = _size(part)
    pauses = iter(_STALL_PAUSES)
    while True:
        is_refused = False
        try:
            return _append(url, part, target.name)
        except _DoesNotFit:
            part.unlink(missing_ok=True)
            cause = "it did not go on at the right byte"
        except requests.RequestException as error:
            cause = cause_of(error)
            is_refused = isinstance(error, requests.HTTPError)
        if _size(part) > furthest:
            furthest = _size(part)
            pauses = iter(_STALL_PAUSES)
        elif not is_refused and (seconds := next(pauses, None)):
            pause(seconds, f"{url}: {cause}")
        else:
            kept = f"; the {_size(part):,} bytes so far are kept" if _size(part) else ""
            raise Unavailable(f"{cause}{kept}.")


def bytes_so_far(url: str, target: Path) -> int:
    """How much of a file earlier attempts at an address have got."""
    return _size(_part(url, target))


def remove_parts(target: Path) -> None:
    """Delete what our unfinished downloads of a file have left. A browser's NAME.part stays."""
    ours = re.compile(rf"{re.escape(target.name)}\.[0-9a-f]{{8}}\.part(-version)?")
    for path in target.parent.iterdir():
        if ours.fullmatch(path.name):
            path.unlink()


def _part(url: str, target: Path) -> Path:
    # Each address has a part of its own, since two mirrors may not hold the same bytes.
    return target.with_name(f"{target.name}.{digest(url)[:8]}.part")


def _append(url: str, part: Path, title: str) -> Received:
    """Ask for the bytes that the part lacks, and write them."""
    start = max(_size(part) - OVERLAP_BYTES, 0)
    with _ask_from(url, part, start) as response:
        span = span_of(response)
        is_partial = response.status_code == HTTPStatus.PARTIAL_CONTENT
        if is_partial and span.start not in (start, None):
            raise _DoesNotFit
        is_joined = is_partial and start > 0
        check_disk((span.file_bytes or 0) - _size(part), title, part.parent)
        with writing(part), part.open("a+b" if is_joined else "w+b") as file:
            write_text(part.with_suffix(_VERSION_SUFFIX), _version_of(response))
            file.seek(start if is_joined else 0)
            overlap = file.read()
            with tqdm(
                desc=title, total=span.file_bytes, initial=_size(part), unit="B", unit_scale=True
            ) as bar:
                for chunk in response.iter_content(_CHUNK_BYTES):
                    repeated, new = chunk[: len(overlap)], chunk[len(overlap) :]
                    if not overlap.startswith(repeated):
                        raise _DoesNotFit
                    overlap = overlap[len(repeated) :]
                    file.write(new)
                    # What is still in Python's buffer is lost if the command is killed.
                    file.flush()
                    bar.update(len(new))
    if is_partial and _size(part) < (span.file_bytes or 0):
        # A server may send less than the range that was asked for.
        raise requests.exceptions.ChunkedEncodingError
    return Received(part, _hub_checksum(response), is_joined)


def _ask_from(url: str, part: Path, start: int) -> requests.Response:
    if not start:
        return ask(url, {})
    headers = {"Range": f"bytes={start}-"}
    version = part.with_suffix(_VERSION_SUFFIX)
    if version.is_file() and (stamp := version.read_text()):
        # The server then sends the whole file if it has changed meanwhile.
        headers["If-Range"] = stamp
    try:
        return ask(url, headers)
    except requests.HTTPError as error:
        refusal = error.response
        if (
            refusal is not None
            and refusal.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
        ):
            raise _DoesNotFit from error
        raise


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
