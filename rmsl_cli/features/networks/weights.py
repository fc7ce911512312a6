"""Finding a network's files: on disk, or on the Hugging Face hub by name."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from rmsl_cli.errors import InputError
from rmsl_cli.features.extras import require

_FILES = ("model.safetensors", "onnx/model.onnx", "model.onnx")
_SETTINGS = ("config.json", "preprocessor_config.json")


@dataclass(frozen=True)
class Weights:
    """A safetensors or ONNX file, the source that finds it again, and its settings."""

    source: str
    path: Path
    config: dict[str, Any]
    preprocessing: dict[str, Any]

    @property
    def is_onnx(self) -> bool:
        """Whether the file holds a whole graph and not only weights."""
        return self.path.suffix.lower() == ".onnx"

    def digest(self) -> str:
        """The file's SHA-256."""
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def find_weights(source: str) -> Weights:
    """The weights in a file, in a folder, or in `owner/model` or `owner/model/file` on the hub."""
    local = Path(source).expanduser().absolute()
    if local.is_file():
        return _in_folder(str(local), local.parent, local)
    if local.is_dir():
        for name in _FILES:
            if (local / name).is_file():
                return _in_folder(str(local), local, local / name)
        raise InputError(f"{source} holds none of {', '.join(_FILES)}; name the weights file.")
    on_hub = re.fullmatch(r"(\w[\w.-]*/\w[\w.-]*)(?:/(.+))?", source)
    if on_hub is None or PurePosixPath(on_hub[1]).suffix in (".onnx", ".safetensors"):
        raise InputError(f"{source} is neither a file, a folder nor a hub model (owner/model).")
    return _download(source, on_hub[1], [on_hub[2]] if on_hub[2] else list(_FILES))


def _in_folder(source: str, folder: Path, path: Path) -> Weights:
    return Weights(source, path, *(_read_json(folder / name) for name in _SETTINGS))


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is not a valid JSON object: {error}.") from error


def _download(source: str, model: str, names: list[str]) -> Weights:
    hub = require("huggingface_hub", "networks")
    failures: list[Exception] = []

    def fetch(name: str, offline: bool) -> Path | None:
        try:
            return Path(hub.hf_hub_download(model, name, local_files_only=offline))
        # The hub's client passes on the errors of whichever HTTP library it uses.
        except Exception as error:
            failures.extend([] if offline else [error])
            return None

    # Files that are already on disk need no connection.
    for offline in (True, False):
        for name in names:
            if path := fetch(name, offline):
                for settings in _SETTINGS:
                    if hub.try_to_load_from_cache(model, settings) is None:
                        fetch(settings, offline=False)
                return _in_folder(source, path.parents[name.count("/")], path)
    cause = str(failures[0]).partition("\n")[0]
    raise InputError(
        f"{' or '.join(names)} of {model} could not be downloaded from huggingface.co: {cause} "
        "Check the name and the connection, or name a file or folder that holds the weights."
    )
