"""From an opened image file to upright 8-bit RGB, or to the reason why it cannot be read."""

import io
import struct
from typing import TYPE_CHECKING

import numpy as np

from rmsl_cli.features.bands import BIG_TIFF_MARKS, with_true_alpha
from rmsl_cli.utils.limits import check_memory

if TYPE_CHECKING:
    from PIL.Image import Image

# Large photos are shrunk as they are read, to a shorter side of this many pixels or up to twice it.
WORKING_SIDE = 512

# Out of 255. The whole range of 12 bits comes to 16 levels, if a file declares 16 bits.
_ONE_COLOUR_LEVELS = 16
# Bytes 4 to 10 of a HEIC file.
_HEIC_MARKS = (b"ftyphei", b"ftypmif")


def upright_rgb(image: "Image") -> "Image":
    """Decode an opened file as a viewer shows it, with transparency on white."""
    from PIL import Image, ImageOps

    # JPEG is shrunk as it is decoded. The other formats are held whole.
    image.draft(None, (WORKING_SIDE, WORKING_SIDE))
    check_memory(_bytes_to_decode(image), "decoding it", "Shrink it")
    image.load()
    ImageOps.exif_transpose(image, in_place=True)
    image = with_true_alpha(image)
    if _is_deep_grey(image):
        image = Image.fromarray(_to_8_bits(image))
    if image.has_transparency_data:
        background = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(background, image.convert("RGBA"))
    shrink_factor = max(1, min(image.size) // WORKING_SIDE)
    return image.convert("RGB").reduce(shrink_factor)


def _is_deep_grey(image: "Image") -> bool:
    """Whether the pixels are integers of 16 or 32 bits (Pillow's modes I...) or floats (mode F)."""
    return image.mode.startswith(("I", "F"))


def _bytes_to_decode(image: "Image") -> int:
    """The peak memory of `upright_rgb`, whose conversions hold copies of 4 bytes a pixel."""
    if _is_deep_grey(image):
        n_copies = 6
    elif image.has_transparency_data:
        n_copies = 4
    else:
        n_copies = 2
    return 4 * n_copies * image.width * image.height


def _to_8_bits(image: "Image") -> np.ndarray:
    """Scale deep grey levels. Pillow's own conversion clips at 255, and would turn them white."""
    values = np.asarray(image, dtype=np.float64)
    brightest = values.max()
    if image.mode != "F":
        white = 65535
    elif brightest <= 1:
        white = 1
    else:
        white = 255
    levels = np.rint(values * (255 / max(white, brightest)))
    return levels.clip(0).astype(np.uint8)


def is_nearly_one_colour(image: "Image") -> bool:
    """Whether a decoded photo shows next to nothing, as 12 bits in a 16-bit file do."""
    lowest, highest = np.transpose(image.getextrema())
    return bool((highest - lowest <= _ONE_COLOUR_LEVELS).all())


def why_unidentified(content: bytes) -> str:
    """Why Pillow finds no image in a file, and what to do about it."""
    if not content:
        return "the file is empty"
    if content[4:11] in _HEIC_MARKS:
        return "HEIC photos need a reader: pip install pillow-heif"
    if bands := _tiff_bands(content):
        return f"a TIFF of {bands} is not read; save its red, green and blue bands as 8-bit RGB"
    return "the file is not an image, or its start is damaged"


def _tiff_bands(content: bytes) -> str | None:
    """A text such as "4 bands of 16 bits", if the file has a whole TIFF header."""
    from PIL import TiffImagePlugin as tiff

    header_length = 16 if content[2:4] in BIG_TIFF_MARKS else 8
    try:
        tags = tiff.ImageFileDirectory_v2(content[:header_length])
        stream = io.BytesIO(content)
        stream.seek(tags.next)
        tags.load(stream)
        return f"{tags[tiff.SAMPLESPERPIXEL]} bands of {tags[tiff.BITSPERSAMPLE][0]} bits"
    except (SyntaxError, LookupError, ValueError, OverflowError, struct.error):
        return None
