"""The review page's server. It listens on loopback, and answers its own page alone."""

import errno
import inspect
import logging
import secrets
import socket
import threading
from collections.abc import Callable
from typing import Any

from rmsl_cli.errors import InputError
from rmsl_cli.extras import require
from rmsl_cli.features.photos import BrokenPhoto
from rmsl_cli.tagging.desk import Desk, Reply
from rmsl_cli.tagging.page import collection_id, render
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.thumbnails import LARGE_SIDE, SIDE, as_jpeg

LOOPBACK = "127.0.0.1"
# A fixed port lets an open tab go on after the command was started again.
DEFAULT_PORT = 8642
_SIDES = {"small": 2 * SIDE, "large": LARGE_SIDE}
_REVIEW_PAGE_PHOTOS = 48
_ACTIONS = (
    "questions",
    "audit",
    "catalogue",
    "answer",
    "undo",
    "skip",
    "add_tag",
    "start_audit",
    "write",
)


def listen(port: int | None) -> socket.socket:
    """A socket on this port, or by default on the usual one or else on any that is free."""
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


def make_app(desk: Desk, pictures: Pictures, title: str, port: int, lock: threading.Lock) -> Any:
    """The Flask application. The desk does one thing at a time, under `lock`."""
    flask = require("flask", "review")
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 2**16
    app.url_map.merge_slashes = False
    collection = collection_id(pictures)
    photos = dict(zip(pictures.keys, pictures.distinct.photos, strict=True))
    # Browsers leave the standard port out.
    suffix = "" if port == 80 else f":{port}"
    hosts = {f"{LOOPBACK}{suffix}", f"localhost{suffix}"}

    @app.before_request
    def refuse_other_sites() -> Any:
        headers = flask.request.headers
        # Another site can point its own name at loopback, but cannot change the Host that is sent.
        is_ours = headers.get("Host") in hosts
        own_origin = f"http://{headers.get('Host')}"
        is_ours &= headers.get("Origin", own_origin) == own_origin
        is_ours &= headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        return None if is_ours else ({"error": "only the review page itself may ask this."}, 403)

    @app.after_request
    def confine(response: Any) -> Any:
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(InputError)
    @app.errorhandler(OSError)
    def explain(error: Exception) -> Any:
        return {"error": str(error)}, 400 if isinstance(error, InputError) else 500

    @app.get("/")
    def page() -> Any:
        nonce = secrets.token_urlsafe()
        facts = {"title": title, "collection": collection, "page_photos": _REVIEW_PAGE_PHOTOS}
        policy = (
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
            "img-src 'self' data:; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'"
        )
        return render("review.html", nonce=nonce, **facts), {"Content-Security-Policy": policy}

    @app.get("/photos/<key>/<size>")
    def photo(key: str, size: str) -> Any:
        # A photo is named by its digest, so no path from a request ever reaches the disk.
        if key not in photos or size not in _SIDES:
            flask.abort(404)
        try:
            content = as_jpeg(photos[key], _SIDES[size])
        except BrokenPhoto:
            flask.abort(404)
        return content, {"Content-Type": "image/jpeg", "Cache-Control": "private, max-age=86400"}

    @app.post(f"/api/<of>/<any({', '.join(_ACTIONS)}):action>")
    def act(of: str, action: str) -> Any:
        if of != collection:
            return {"error": "this address now serves other photos. Reload the page."}, 409
        method, arguments = getattr(desk, action), flask.request.get_json()
        _check_arguments(method, arguments)
        with lock:
            return method(**arguments)

    return app


def _check_arguments(method: Callable[..., Reply], arguments: Any) -> None:
    signature = inspect.signature(method)
    try:
        for name, value in signature.bind(**arguments).arguments.items():
            if not isinstance(value, signature.parameters[name].annotation):
                raise TypeError(f"{name} cannot be {value!r}")
    except TypeError as error:
        raise InputError(f"the request is malformed: {error}.") from error
