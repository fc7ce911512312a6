"""Finding a network's files: on disk, or on the Hugging Face hub by name."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import Any

from rmsl_cli.errors import InputError
from rmsl_cli.utils.extras import require
from rmsl_cli.utils.remembering import sha256_of

OPEN_CLIP_WEIGHTS = "open_clip_model.safetensors"
OPEN_CLIP_CONFIG = "open_clip_config.json"
# A model's weights are in the first of these files that it has.
_FILES = ("model.safetensors", "onnx/model.onnx", "model.onnx", OPEN_CLIP_WEIGHTS)
CONFIG = "config.json"
PREPROCESSING = "preprocessor_config.json"
_HUB_NAME = re.compile(r"(?P<model>\w[\w.-]*/\w[\w.-]*)(?:/(?P<file>.+))?")
# What the hub's HTTP status codes mean.
_ANSWERS = {
    401: "there is no such model, or it needs a login. Check the name, or set HF_TOKEN",
    403: "access is refused. A gated model needs its terms accepted and HF_TOKEN set; "
    "a mirror or proxy may not serve it",
    404: "there is no such model or file. Check the name",
}


@dataclass(frozen=True)
class WeightsFile:
    """A safetensors or ONNX file, the source that finds it again, and its settings."""

    source: str
    path: Path
    config: dict[str, Any]
    preprocessing: dict[str, Any]
    unfetched: dict[str, str] = field(default_factory=dict)
    """The settings files that the hub may have and did not give, each with its message."""

    def need(self, name: str) -> None:
        """Stop if a settings file is empty only because it could not be downloaded."""
        if name in self.unfetched:
            raise InputError(self.unfetched[name])

    def companion(self, name: str) -> Path:
        """Another of the model's files, which the hub gives if it is not beside the weights."""
        path = self.path.with_name(name)
        if path.is_file():
            return path
        if self.is_local:
            raise InputError(f"{path} is missing. Copy it there from the model's own files.")
        return _download(self.source, self.home, [name]).path

    @property
    def is_local(self) -> bool:
        """Whether the source is on disk, and not on the hub."""
        return Path(self.source).exists()

    @property
    def home(self) -> str:
        """The folder of the model's files, or its name on the hub."""
        return str(self.path.parent) if self.is_local else "/".join(self.source.split("/")[:2])

    @property
    def is_onnx(self) -> bool:
        """Whether the file holds a whole graph and not only weights."""
        return self.path.suffix.lower() == ".onnx"

    def digest(self) -> str:
        """The file's SHA-256."""
        return sha256_of(self.path)


def find_weights(source: str) -> WeightsFile:
    """The weights in a file, in a folder, or in `owner/model` or `owner/model/file` on the hub."""
    local = Path(source).expanduser().absolute()
    if local.is_file():
        return _in_folder(str(local), local.parent, local)
    if local.is_dir():
        for name in _FILES:
            if (local / name).is_file():
                return _in_folder(str(local), local, local / name)
        raise InputError(f"{source} holds none of {', '.join(_FILES)}; name the weights file.")
    on_hub = _HUB_NAME.fullmatch(source)
    if on_hub is None or PurePosixPath(on_hub["model"]).suffix in (".onnx", ".safetensors"):
        raise InputError(f"{source} is neither a file, a folder nor a hub model (owner/model).")
    names = [on_hub["file"]] if on_hub["file"] else list(_FILES)
    return _download(source, on_hub["model"], names)


def _in_folder(source: str, folder: Path, path: Path) -> WeightsFile:
    return WeightsFile(
        source, path, read_settings(folder / CONFIG), read_settings(folder / PREPROCESSING)
    )


def read_settings(path: Path) -> dict[str, Any]:
    """The content of a model's JSON file, or nothing if there is no such file."""
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is not a valid JSON object: {error}.") from error


def _download(source: str, model: str, names: list[str]) -> WeightsFile:
    """The first of these files that the hub has for a model, with the model's settings."""
    hub = require("huggingface_hub", "networks")
    failures: dict[str, Exception] = {}
    unfetched: dict[str, str] = {}

    def fetch(name: str, offline: bool) -> Path | None:
        try:
            return Path(hub.hf_hub_download(model, name, local_files_only=offline))
        # The hub's client passes on the errors of whichever HTTP library it uses.
        except Exception as error:
            failures[name] = error
            return None

    def settings(name: str) -> dict[str, Any]:
        # The cache also remembers which files a model does not have.
        known = hub.try_to_load_from_cache(model, name) is not None
        path = fetch(name, offline=known)
        if path is None and not known and _status(failures[name]) != HTTPStatus.NOT_FOUND:
            unfetched[name] = _failure(name, model, failures[name])
        return read_settings(path) if path else {}

    # Files that are already on disk need no connection.
    for offline in (True, False):
        for name in names:
            if path := fetch(name, offline):
                return WeightsFile(
                    source, path, settings(CONFIG), settings(PREPROCESSING), unfetched
                )
    # One name of several may well be absent; any other failure says more.
    errors = list(failures.values())
    telling = [error for error in errors if _status(error) != HTTPStatus.NOT_FOUND] or errors
    raise InputError(_failure(" or ".join(names), model, telling[0]))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """An error and its causes. The hub's client wraps even a refusal in a connection error."""
    while error is not None:
        yield error
        error = error.__cause__


def _status(error: Exception) -> int | None:
    """The HTTP status code behind an error, if the hub answered at all."""
    for cause in _causes(error):
        response = getattr(cause, "response", None)
        if response is not None:
            return response.status_code
    return None


def _failure(files: str, model: str, error: Exception) -> str:
    if status := _status(error):
        cause = f"it answered {status}: {_ANSWERS.get(status, 'try again later')}"
    else:
        *_, root = _causes(error)
        cause = str(root).partition("\n")[0].rstrip(".") or type(root).__name__
    return (
        f"{files} of {model} could not be downloaded from the Hugging Face hub: {cause}. "
        "You can also name a folder that holds the model's files."
    )
