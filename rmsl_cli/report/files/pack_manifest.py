"""pack.json, which marks an output folder as a pack and lists what `save=[pack]` put there."""

import json
from dataclasses import asdict, dataclass, field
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
    """The content of pack.json.

    Attributes
    ----------
    code : str
        A hash of the version of rmsl that made the records.
    local_methods : list of str
        The methods whose files lie under LOCAL_FILES.
    files : list of str
        The pack's files, by their names in the folder.
    folders : dict of str to str
        For each method, a hash of its whole folder, with the files that were left out.
    """

    code: str
    local_methods: list[str]
    files: list[str]
    folders: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> str:
        """The text of pack.json."""
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=1) + "\n"

    def files_in(self, folder: Path) -> dict[str, Path]:
        """The pack's files by name, with pack.json. Any that lies outside it is left out."""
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
    """A folder's pack.json; None if the folder is no pack."""
    file = folder / MANIFEST
    if not file.is_file():
        return None
    try:
        content = json.loads(file.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise InputError(f"{file} was written by a newer rmsl; upgrade to use it.")
        return Manifest(
            code=str(content["code"]),
            local_methods=[str(name) for name in content["local_methods"]],
            files=[str(name) for name in content["files"]],
            folders=dict(content.get("folders", {})),
        )
    except InputError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{file} is damaged ({error}); copy the pack again.") from error
