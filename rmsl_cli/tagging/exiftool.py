"""Having ExifTool change the keyword fields of some files."""

import html
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rmsl_cli.errors import InputError
from rmsl_cli.importing.tags.readers.keyword_fields import (
    CATEGORIES,
    IPTC,
    MICROSOFT_NAMESPACE,
    OUR_NAMESPACE,
    WRITER,
    XP_KEYWORDS,
    Fields,
)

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
    Known => {{List => 'Bag'}},
);
require Image::ExifTool::XMP;
Image::ExifTool::XMP::RegisterNamespace({{
    NAMESPACE => [MicrosoftPhoto => '{MICROSOFT_NAMESPACE}'],
}});
1;
"""
# Adobe's programs prefer IPTC's caption to XMP's if IPTC's digest is stale. So it is renewed only
# if it is there and was current.
_RENEW_DIGEST = (
    "-Photoshop:IPTCDigest<"
    "${IPTCDigest; $_ = $_ eq $self->GetValue('CurrentIPTCDigest') ? 'new' : $_}"
)
# darktable and digiKam take a photo's rating, caption and the like from its sidecar alone, so a
# new one starts with them. Later sources win. Edits and dates stay out: darktable would apply the
# edits a second time, and Immich would prefer a date that lacks its time zone.
_DESCRIPTIONS = """
    -XMP-dc:Description<EXIF:ImageDescription -XMP-dc:Description<IPTC:Caption-Abstract
    -XMP-dc:Creator<EXIF:Artist -XMP-dc:Creator<IPTC:By-line
    -XMP-dc:Rights<EXIF:Copyright -XMP-dc:Rights<IPTC:CopyrightNotice
    -XMP-dc:Title<IPTC:ObjectName -XMP-xmp:Rating<EXIF:Rating
    -XMP-photoshop:Headline<IPTC:Headline -XMP-photoshop:Credit<IPTC:Credit
    -XMP-photoshop:City<IPTC:City -XMP-photoshop:State<IPTC:Province-State
    -XMP-photoshop:Country<IPTC:Country-PrimaryLocationName
    -XMP-dc:all -XMP-photoshop:all -XMP-iptcCore:all -XMP-iptcExt:all -XMP-xmpRights:all
    -XMP-digiKam:all -XMP-mwg-rs:all -XMP-MP:all -XMP-xmp:Rating -XMP-xmp:Label -XMP-exif:GPS*
    --XMP-dc:Subject --XMP-digiKam:TagsList
    --XMP-dc:Date --XMP-photoshop:DateCreated --XMP-exif:GPSDateTime
"""


class Edit(NamedTuple):
    """A file's fields before and after. A new sidecar also gets the descriptions in `photo`."""

    before: Fields
    after: Fields
    photo: Path | None = None


def find_exiftool() -> str:
    """The program's path."""
    if path := shutil.which("exiftool"):
        return path
    raise InputError(
        "--write-keywords needs ExifTool, which is not on the PATH. Install it, as with "
        "apt install libimage-exiftool-perl or brew install exiftool."
    )


def edit_files(folder: Path, edits: dict[str, Edit]) -> dict[str, str]:
    """Take the named files of a scratch folder from some fields to others, in one run.

    The result has ExifTool's last message about each file, if there was one.
    """
    commands = []
    for name, edit in edits.items():
        if edit.photo:
            # ExifTool takes a percent sign in the source's path for a pattern.
            source = _link(edit.photo, folder / f"{name}.source")
            commands.append(["-tagsFromFile", source.name, *_DESCRIPTIONS.split(), name])
        commands += [[*each, name] for each in _commands(edit.before, edit.after) if each]
    (folder / "config").write_text(_CONFIG, "utf-8")
    (folder / "arguments").write_text("\n-execute\n".join(map("\n".join, commands)), "utf-8")
    command = [find_exiftool(), "-config", "config", "-@", "arguments"]
    command += ["-common_args", "-E", "-overwrite_original"]
    done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    lines = (line.rpartition(" - ") for line in done.stderr.decode(errors="replace").splitlines())
    return {name: message for message, _, name in lines if name in edits}


def _link(target: Path, link: Path) -> Path:
    try:
        link.symlink_to(target.resolve())
    except OSError:  # Windows allows links only to some users.
        shutil.copyfile(target, link)
    return link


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
