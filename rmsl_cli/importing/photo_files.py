"""Photos as files: where they lie, and which formats may be opened."""

import zipfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from rmsl_cli.utils.extras import require
from rmsl_cli.utils.limits import PIXELS

# On disk, or in a zip archive.
Location = Path | zipfile.Path
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "JPEG2000", "AVIF", "HEIF")


def size_of(location: Location) -> int:
    """A file's size in bytes; 0 for a link that leads nowhere."""
    if isinstance(location, zipfile.Path):
        return location.root.getinfo(location.at).file_size
    return location.stat().st_size if location.exists() else 0


@cache
def pillow_formats() -> list[str]:
    """The photo formats that can be read here; Pillow's others include PostScript programs."""
    pillow = require("PIL.Image", "photos")
    if find_spec("pillow_heif"):
        require("pillow_heif", "photos").register_heif_opener()
    pillow.init()
    if pillow.MAX_IMAGE_PIXELS is not None:
        pillow.MAX_IMAGE_PIXELS = max(pillow.MAX_IMAGE_PIXELS, PIXELS.most)
    return [name for name in _FORMATS if name in pillow.OPEN]
