"""TIFF and JPEG 2000 files of aerial photos, whose bands are not what their marks say."""

import io
import struct
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from PIL.Image import Image

_BITS_PER_SAMPLE, _PLANAR_CONFIGURATION, _EXTRA_SAMPLES = 258, 284, 338
_SHORT = 3
_IN_PLANES = 2
# What ExtraSamples may say: the colours are multiplied by the alpha already, or they are not.
_ASSOCIATED_ALPHA, _UNASSOCIATED_ALPHA = 1, 2
# Bytes 2 and 3 of a BigTIFF, in either byte order.
BIG_TIFF_MARKS = (b"+\0", b"\0+")
_IS_PREMULTIPLIED = "is_premultiplied"
_FORMATS_WITH_BANDS = ("TIFF", "JPEG2000")


def as_stored(image: "Image", content: bytes) -> "Image":
    """An opened file that will decode to the values that it stores, whatever its bands mean."""
    if image.format != "TIFF":
        return image
    tiff: Any = image
    if tiff.tag_v2.get(_EXTRA_SAMPLES, ())[:1] == (_ASSOCIATED_ALPHA,):
        tiff = _with_alpha_unassociated(tiff, content)
    _read_planes_at_their_depth(tiff)
    return tiff


def _with_alpha_unassociated(tiff: Any, content: bytes) -> Any:
    """Pillow and libtiff both divide the colours by an associated alpha, and have no switch."""
    order = "<" if content.startswith(b"II") else ">"
    layout = order + ("HHQH" if content[2:4] in BIG_TIFF_MARKS else "HHIH")
    n_extra = len(tiff.tag_v2[_EXTRA_SAMPLES])
    old, new = (
        struct.pack(layout, _EXTRA_SAMPLES, _SHORT, n_extra, kind)
        for kind in (_ASSOCIATED_ALPHA, _UNASSOCIATED_ALPHA)
    )
    start = content.find(old, tiff.tag_v2.offset)
    if start < 0:
        return tiff
    reopened = type(tiff)(io.BytesIO(content[:start] + new + content[start + len(old) :]))
    reopened.info[_IS_PREMULTIPLIED] = True
    return reopened


def _read_planes_at_their_depth(tiff: Any) -> None:
    """Pillow takes uncompressed planes of 16 bits for planes of 8, and gives noise."""
    tags = tiff.tag_v2
    is_in_planes = tags.get(_PLANAR_CONFIGURATION) == _IN_PLANES and tiff.mode in ("RGB", "RGBA")
    if not is_in_planes or set(tags.get(_BITS_PER_SAMPLE, ())) != {16}:
        return
    depth = ";16L" if tags.prefix == b"II" else ";16B"
    tiff.tile = [
        tile._replace(args=(tile.args[0] + depth, *tile.args[1:]))
        if tile.codec_name == "raw"
        else tile
        for tile in tiff.tile
    ]


def with_true_alpha(image: "Image") -> "Image":
    """A decoded file, less a band that is marked as alpha and is a measurement such as infrared."""
    from PIL import Image

    if image.format not in _FORMATS_WITH_BANDS or image.mode not in ("RGBA", "LA"):
        return image
    if _has_measured_band(image):
        return image.convert(image.mode.removesuffix("A"))
    if image.info.get(_IS_PREMULTIPLIED):
        return Image.frombytes("RGBa", image.size, image.tobytes()).convert("RGBA")
    return image


def _has_measured_band(image: "Image") -> bool:
    """Transparency is opaque in most of what it shows, and a measurement is seldom at its top.

    Programs such as GDAL mark any fourth band as alpha, so the mark itself says nothing.
    """
    _, *partly_clear, n_opaque = image.getchannel("A").histogram()
    lowest, highest = np.transpose(image.getextrema()[:-1])
    # A drawing in one colour has its whole picture in the alpha.
    return sum(partly_clear) > n_opaque and bool((lowest < highest).any())
