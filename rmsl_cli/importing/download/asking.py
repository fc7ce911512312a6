"""One request to an address, repeated while its server is busy, and why an address fails."""

import re
from http import HTTPStatus
from typing import NamedTuple

import requests
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from rmsl_cli.importing.download.waiting import pause
from rmsl_cli.utils.text import describe_content, is_web_page

_TIMEOUT_SECONDS = 60
_BUSY = (
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.INTERNAL_SERVER_ERROR,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
)
# The pauses, in seconds, for a busy server that does not say how long to wait.
_BUSY_PAUSES = (1, 2, 4, 8, 16)
_LONGEST_PAUSE_SECONDS = 3600
_PROBE_BYTES = 512
_WEB_PAGE = "it gave a web page, not the file; it may be gone or need a login."


class Unavailable(Exception):
    """An address did not give the file. The message is the cause."""


class Span(NamedTuple):
    """Where in the file an answer starts, and the whole file's size. Either may be unknown."""

    start: int | None
    file_bytes: int | None


def ask(url: str, headers: dict[str, str]) -> requests.Response:
    """The answer to a GET, with its body still unread. A refusal is a `requests.HTTPError`."""
    headers = headers | {"Accept-Encoding": "identity"}
    for default_seconds in (*_BUSY_PAUSES, None):
        response = requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS)
        if response.status_code not in _BUSY or default_seconds is None:
            break
        response.close()
        answer = f"answered {response.status_code} {response.reason}"
        seconds = _retry_after(response) or default_seconds
        if seconds > _LONGEST_PAUSE_SECONDS:
            raise Unavailable(f"it {answer}, and asks to wait for over an hour.")
        pause(seconds, f"{url} {answer}")
    if not response.ok or "text/html" in response.headers.get("Content-Type", ""):
        response.close()
        response.raise_for_status()
        raise Unavailable(_WEB_PAGE)
    return response


def probe(url: str) -> int | None:
    """Read a file's first bytes, to see that its address is alive. Returns its size, if told."""
    # Some servers refuse HEAD for a file that they would send.
    try:
        with ask(url, {"Range": f"bytes=0-{_PROBE_BYTES - 1}"}) as response:
            start = next(response.iter_content(_PROBE_BYTES), b"")
    except requests.RequestException as error:
        raise Unavailable(f"{cause_of(error)}.") from error
    if is_web_page(start):
        raise Unavailable(_WEB_PAGE)
    if not start:
        raise Unavailable(f"what it gave is {describe_content(start)}.")
    return span_of(response).file_bytes


def span_of(response: requests.Response) -> Span:
    """What an answer's headers say of the bytes that it holds."""
    if response.status_code != HTTPStatus.PARTIAL_CONTENT:
        length = response.headers.get("Content-Length", "")
        return Span(0, int(length) if length.isdecimal() else None)
    told = re.fullmatch(r"bytes (\d+)-\d+/(?:(\d+)|\*)", response.headers.get("Content-Range", ""))
    if told is None:
        return Span(None, None)
    return Span(int(told[1]), int(told[2]) if told[2] else None)


def cause_of(error: requests.RequestException) -> str:
    """Why a request failed, in a few words."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        answer = f"it answered {error.response.status_code} {error.response.reason}"
        if error.response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return f"{answer}, so it may need a login in a browser"
        return answer
    if isinstance(error, requests.Timeout):
        return f"it did not answer for {_TIMEOUT_SECONDS} seconds"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection broke off"
    root: BaseException = error
    while inner := root.__cause__ or root.__context__:
        root = inner
    return f"it cannot be reached ({root})"


def _retry_after(response: requests.Response) -> float | None:
    """The seconds that the server asks to wait, as a number or until a date."""
    try:
        return Retry().get_retry_after(response.raw)
    except (InvalidHeader, ValueError, OverflowError):
        return None
