"""The review page's server. It listens on loopback, and answers only at a secret address.

The secret is the first part of every path. A cookie would not do, since browsers send it to every
port of the machine, and so to other users' servers.
"""

import errno
import inspect
import logging
import secrets
import socket
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from rmsl_cli.errors import InputError
from rmsl_cli.features.photos import BrokenPhoto
from rmsl_cli.tagging.defaults import DEFAULT_PORT
from rmsl_cli.tagging.page import render
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.review import LiveReview, Reply
from rmsl_cli.tagging.thumbnails import LARGE_SIDE, SIDE, as_jpeg
from rmsl_cli.utils.extras import require

LOOPBACK = "127.0.0.1"
_SIDES = {"small": 2 * SIDE, "large": LARGE_SIDE}
_REVIEW_PAGE_PHOTOS = 48
_LARGEST_REQUEST_BYTES = 2**16
_PRIVATE = "This page is private. Open the whole address that rmsl-tag printed when it last began."
# The methods of `LiveReview` that the page may call.
_ACTIONS = (
    "questions",
    "audit",
    "catalogue",
    "tags",
    "answer",
    "undo",
    "skip",
    "add_tag",
    "rename_tag",
    "remove_tag",
    "start_audit",
    "write",
)


def listen(port: int | None) -> socket.socket:
    """A socket on this port. Without one: on DEFAULT_PORT, or on any if that is taken."""
    require("flask", "review")
    require("waitress", "review")
    try:
        return socket.create_server((LOOPBACK, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return socket.create_server((LOOPBACK, 0))
        raise InputError(
            f"the review cannot listen on port {port or DEFAULT_PORT}: {error.strerror}. "
            "Choose another with --port."
        ) from error


def serve(app: Any, listener: socket.socket) -> None:
    """Answer requests until Ctrl-C."""
    # A page's photos arrive together, and waiting for a thread is no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    require("waitress", "review").create_server(app, sockets=[listener], threads=8).run()


def make_app(live_review: LiveReview, pictures: Pictures, title: str) -> Any:
    """The Flask application. Its page is at `config["PAGE_PATH"]`, which is new each time."""
    flask = require("flask", "review")
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST_BYTES
    app.url_map.merge_slashes = False
    secret = secrets.token_hex(16)
    app.config["PAGE_PATH"] = f"/{secret}/"
    photos = dict(zip(pictures.keys, pictures.distinct.photos, strict=True))

    @app.before_request
    def refuse_strangers() -> Any:
        offered = flask.request.path.removeprefix("/").partition("/")[0]
        if secrets.compare_digest(offered.encode(), secret.encode()):
            return None
        return _PRIVATE, HTTPStatus.FORBIDDEN, {"Content-Type": "text/plain"}

    @app.after_request
    def add_security_headers(response: Any) -> Any:
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(InputError)
    @app.errorhandler(OSError)
    def explain(error: Exception) -> Any:
        if isinstance(error, InputError):
            return {"error": str(error)}, HTTPStatus.BAD_REQUEST
        return {"error": str(error)}, HTTPStatus.INTERNAL_SERVER_ERROR

    @app.get(f"/{secret}/")
    def page() -> Any:
        nonce = secrets.token_urlsafe()
        facts = {"title": title, "page_photos": _REVIEW_PAGE_PHOTOS}
        policy = (
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
            "img-src 'self' data:; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'"
        )
        return render("review.html", nonce=nonce, **facts), {"Content-Security-Policy": policy}

    @app.get(f"/{secret}/photos/<key>/<size>")
    def photo(key: str, size: str) -> Any:
        # A photo is named by its digest, so no path from a request ever reaches the disk.
        if key not in photos or size not in _SIDES:
            flask.abort(HTTPStatus.NOT_FOUND)
        try:
            content = as_jpeg(photos[key], _SIDES[size])
        except BrokenPhoto:
            flask.abort(HTTPStatus.NOT_FOUND)
        return content, {"Content-Type": "image/jpeg", "Cache-Control": "private, max-age=86400"}

    @app.post(f"/{secret}/api/<any({', '.join(_ACTIONS)}):action>")
    def act(action: str) -> Any:
        method = getattr(live_review, action)
        arguments = flask.request.get_json()
        _check_arguments(method, arguments)
        with live_review.turns.of(action):
            return method(**arguments)

    return app


def _check_arguments(method: Callable[..., Reply], arguments: Any) -> None:
    """Refuse arguments that do not fit the method's signature and its annotations."""
    signature = inspect.signature(method)
    try:
        for name, value in signature.bind(**arguments).arguments.items():
            if not isinstance(value, signature.parameters[name].annotation):
                raise TypeError(f"{name} cannot be {value!r}")
    except TypeError as error:
        raise InputError(f"the request is malformed: {error}.") from error
