"""pack.json, which marks an output folder as a pack and lists what `save=[pack]` put there."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from rmsl_cli.errors import InputError

MANIFEST = "pack.json"
# The run's records, laid out as in a store.
RECORDS = "records"
# The files that methods had read from the working folder.
LOCAL_FILES = "files"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Manifest:
    """`code` is a hash of the rmsl that made the records, and `files` are names in the folder.

    `local_methods` are those whose files lie under LOCAL_FILES.
    """

    code: str
    local_methods: list[str]
    files: list[str]

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=1) + "\n"

    def files_in(self, folder: Path) -> dict[str, Path]:
        """The pack's files by name, with this one. None that leads out of the folder is given."""
        paths = {name: folder / name for name in (*self.files, MANIFEST)}
        return {
            name: path
            for name, path in paths.items()
            if is_plain_name(name)
            and path.is_file()
            and path.resolve().is_relative_to(folder.resolve())
        }


def is_plain_name(name: str | Path) -> bool:
    """Whether a path stays inside the folder that it starts from."""
    return not Path(name).is_absolute() and ".." not in Path(name).parts


def read_manifest(folder: Path) -> Manifest | None:
    """None if the folder is no pack."""
    file = folder / MANIFEST
    if not file.is_file():
        return None
    try:
        content = json.loads(file.read_bytes())
        is_newer = content["format_version"] > FORMAT_VERSION
        if not is_newer:
            names = {key: [*map(str, content[key])] for key in ("local_methods", "files")}
            return Manifest(str(content["code"]), **names)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{file} is damaged ({error}); copy the pack again.") from error
    raise InputError(f"{file} was written by a newer rmsl; upgrade to use it.")
