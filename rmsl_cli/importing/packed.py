"""RAR and 7z archives, which Python cannot read: the command that unpacks them."""

import os
import re
import shlex

_PACKED = re.compile(r"\.(rar|7z(\.\d+)?)$", re.IGNORECASE)
_VOLUME = re.compile(r"(?<=\.part)\d+(?=\.rar$)|(?<=\.7z\.)\d+$", re.IGNORECASE)


def is_packed(name: str) -> bool:
    """Whether a name is that of such an archive, or of one of its volumes."""
    return bool(_PACKED.search(name))


def how_to_unpack(*paths: str) -> str:
    """The advice for some archives. The first of several volumes unpacks them all."""
    firsts = dict.fromkeys(map(_first_volume, paths))
    commands = "".join(f"\n    {_command(path)}" for path in firsts)
    return f"RAR and 7z archives are not read. Unpack with{commands}\nand name the unpacked folder."


def _first_volume(path: str) -> str:
    """For example, a.part01.rar for a.part07.rar."""
    return _VOLUME.sub(lambda number: "1".zfill(len(number[0])), path)


def _command(path: str) -> str:
    archive = shlex.quote(path)
    # Only the final slash tells unrar that this is a folder.
    folder = shlex.quote(os.path.join(os.path.dirname(path) or ".", ""))
    if path.lower().endswith(".rar"):
        return f"unrar x {archive} {folder}"
    return f"7z x {archive} -o{folder}"
