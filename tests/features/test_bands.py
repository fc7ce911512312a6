"""A band that is marked as alpha may be infrared."""

import io

import numpy as np
import pytest
import tifffile
from PIL import Image

from rmsl_cli.features.collection import Workspace, check_photos
from rmsl_cli.features.encoder import Encoder
from rmsl_cli.features.photo_cache import Shelf, row_to_bytes
from rmsl_cli.features.photos import Photo
from tests.features.samples import file_bytes

PIXELS = np.random.default_rng(0).integers(20, 230, (16, 24, 4), np.uint8)
COLOURS = PIXELS[..., :3]


@pytest.fixture
def decoded(tmp_path):
    def decode(content):
        (tmp_path / "a.tif").write_bytes(content)
        return np.asarray(Photo("a.tif", tmp_path / "a.tif").decode())

    return decode


def tiff(pixels, mark="unassalpha", planarconfig="contig", **options):
    if planarconfig == "separate":
        pixels = pixels.transpose(2, 0, 1)
    options = {"photometric": "rgb", "extrasamples": [mark] if mark else None} | options
    tifffile.imwrite(stream := io.BytesIO(), pixels, planarconfig=planarconfig, **options)
    return stream.getvalue()


@pytest.mark.parametrize("mark", ["unassalpha", "assocalpha"])
@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("planarconfig", ["contig", "separate"])
@pytest.mark.parametrize("pixels", [PIXELS, PIXELS * np.uint16(257)], ids=["8 bits", "16 bits"])
def test_infrared_is_left_out(decoded, pixels, planarconfig, compression, mark):
    content = tiff(pixels, mark, planarconfig, compression=compression)
    assert np.array_equal(decoded(content), COLOURS)


@pytest.mark.parametrize("options", [{"byteorder": ">"}, {"bigtiff": True}, {"tile": (16, 16)}])
def test_in_any_kind_of_tiff(decoded, options):
    deep = PIXELS * np.uint16(256)
    assert np.array_equal(decoded(tiff(deep, "assocalpha", "separate", **options)), COLOURS)
    assert np.array_equal(decoded(tiff(deep[..., :3], None, "separate", **options)), COLOURS)


def test_beside_grey_in_jpeg_2000_and_within_a_wide_border(decoded):
    grey = decoded(tiff(PIXELS[..., ::3], photometric="minisblack"))
    assert np.array_equal(grey, PIXELS[..., [0, 0, 0]])
    assert np.array_equal(decoded(file_bytes(Image.fromarray(PIXELS), "JPEG2000")), COLOURS)
    bordered = np.pad(PIXELS, ((30, 30), (0, 0), (0, 0)))
    assert np.array_equal(decoded(tiff(bordered)), bordered[..., :3])


@pytest.mark.parametrize(("mark", "red"), [("unassalpha", 255), ("assocalpha", 128)])
def test_true_transparency_lies_on_white(decoded, mark, red):
    cut_out = np.array([[(0, 0, 0, 0), (red, 0, 0, 128), (9, 9, 9, 255), (7, 7, 7, 255)]], np.uint8)
    expected = [[255, 255, 255], [255, 127, 127], [9, 9, 9], [7, 7, 7]]
    assert decoded(tiff(cut_out, mark))[0].tolist() == expected


def test_a_drawing_that_lies_in_the_alpha_is_kept(decoded):
    drawing = PIXELS * np.array([0, 0, 0, 1], np.uint8)
    assert np.array_equal(decoded(tiff(drawing))[..., 0], 255 - PIXELS[..., 3])


def test_a_png_has_no_bands(decoded):
    assert decoded(file_bytes(Image.fromarray(PIXELS), "PNG")).mean() > COLOURS.mean() + 50


class MeanColour(Encoder):
    key = "mean"

    def __init__(self):
        super().__init__({"kind": "mean"})

    def encode(self, batch):
        return np.array([np.asarray(image).mean(axis=(0, 1)) for image in batch.images])


def test_features_that_were_cached_washed_out_are_made_again(tmp_path):
    (tmp_path / "a.tif").write_bytes(tiff(PIXELS))
    photos, _ = check_photos([Photo("a.tif", tmp_path / "a.tif")], Workspace(1, tmp_path))
    Shelf(tmp_path, MeanColour.key).put([(photos.digests[0], row_to_bytes(np.full(3, 200)))])
    photos.encode({"mean": MeanColour()})
    (rows,) = photos.blocks(MeanColour())
    assert rows[0] == pytest.approx(COLOURS.mean(axis=(0, 1)))
