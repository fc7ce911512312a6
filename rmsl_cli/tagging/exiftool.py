"""Having ExifTool change the keyword fields of some files."""

import html
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from rmsl_cli.data.readers.keyword_fields import (
    CATEGORIES,
    IPTC,
    MICROSOFT_NAMESPACE,
    OUR_NAMESPACE,
    WRITER,
    XP_KEYWORDS,
    Fields,
)
from rmsl_cli.errors import InputError

# Perl code that declares our own XMP fields. It also keeps ExifTool from dropping the final slash
# of Microsoft's namespace, which digiKam writes.
_CONFIG = f"""
%Image::ExifTool::UserDefined = ('Image::ExifTool::XMP::Main' => {{
    rmsl => {{SubDirectory => {{TagTable => 'Image::ExifTool::UserDefined::rmsl'}}}},
}});
%Image::ExifTool::UserDefined::rmsl = (
    GROUPS => {{0 => 'XMP', 1 => 'XMP-rmsl', 2 => 'Image'}},
    NAMESPACE => {{rmsl => '{OUR_NAMESPACE}'}},
    WRITABLE => 'string',
    Added => {{List => 'Bag'}},
    Unconfirmed => {{List => 'Bag'}},
    Writer => {{}},
);
require Image::ExifTool::XMP;
Image::ExifTool::XMP::RegisterNamespace({{NAMESPACE => [MicrosoftPhoto => '{MICROSOFT_NAMESPACE}']}});
1;
"""
# Adobe's programs prefer IPTC's caption to XMP's if IPTC's digest is stale. So it is renewed only
# if it is there and was current.
_RENEW_DIGEST = (
    "-Photoshop:IPTCDigest<"
    "${IPTCDigest; $_ = $_ eq $self->GetValue('CurrentIPTCDigest') ? 'new' : $_}"
)


def find_exiftool() -> str:
    """The program's path."""
    if path := shutil.which("exiftool"):
        return path
    raise InputError(
        "--write-keywords needs ExifTool, which is not on the PATH. Install it, as with "
        "apt install libimage-exiftool-perl or brew install exiftool."
    )


def edit_files(folder: Path, edits: dict[str, tuple[Fields, Fields]]) -> dict[str, str]:
    """Take the named files of a scratch folder from some fields to others, in one run.

    The result has ExifTool's last message about each file, if there was one.
    """
    commands = [
        "\n".join([*arguments, name])
        for name, (before, after) in edits.items()
        for arguments in _commands(before, after)
        if arguments
    ]
    (folder / "config").write_text(_CONFIG, "utf-8")
    (folder / "arguments").write_text("\n-execute\n".join(commands), "utf-8")
    command = [find_exiftool(), "-config", "config", "-@", "arguments"]
    command += ["-common_args", "-E", "-overwrite_original"]
    done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    lines = (line.rpartition(" - ") for line in done.stderr.decode(errors="replace").splitlines())
    return {name: message for message, _, name in lines if name in edits}


def _commands(before: Fields, after: Fields) -> tuple[list[str], list[str]]:
    """The arguments of a command for XMP and IPTC, and of one for EXIF."""
    arguments, for_exif = [], []
    for field in before | after:
        old, new = before.get(field, []), after.get(field, [])
        if old == new:
            continue
        if field == XP_KEYWORDS:
            # Without this mode, a PNG would get a second block of EXIF, which hides the first.
            for_exif = ["-writeMode", "w", f"-{field.name}={_escaped(';'.join(new))}"]
        elif field == CATEGORIES:
            arguments.append(f"-{field.name}={_escaped(_category_tree(new))}")
        elif field == WRITER:
            arguments.append(f"-{field.name}={_escaped(new[0])}")
        else:
            # Single values come and go, so the others stay as they were, in their order.
            arguments += [f"-{field.name}-={_escaped(each)}" for each in old if each not in new]
            arguments += [f"-{field.name}+={_escaped(each)}" for each in new if each not in old]
        if field == IPTC:
            arguments.append(_RENEW_DIGEST)
    return arguments, for_exif


def _category_tree(paths: Iterable[str]) -> str:
    """ACDSee's XML for some paths."""
    assigned = [tuple(path.split("|")) for path in paths]

    def branches(parent: tuple[str, ...]) -> str:
        depth = len(parent)
        below = (path for path in assigned if len(path) > depth and path[:depth] == parent)
        return "".join(
            f'<Category Assigned="{child in assigned:d}">{child[-1]}{branches(child)}</Category>'
            for child in dict.fromkeys(path[: depth + 1] for path in below)
        )

    return f"<Categories>{branches(())}</Categories>" if assigned else ""


def _escaped(value: str) -> str:
    """A value in the HTML escapes of the option -E, so that it fits on one line."""
    return html.escape(value).replace("\n", "&#10;").replace("\r", "&#13;")
