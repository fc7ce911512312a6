import os
import zipfile

import numpy as np
import pytest
import tifffile
from PIL import Image

from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.features.decoding import WORKING_SIDE
from rmsl_cli.features.extraction import readable_photos
from rmsl_cli.features.photos import BrokenPhoto, Photo, find_photos
from rmsl_cli.features.views import Options
from tests.features.samples import file_bytes, noise


@pytest.fixture
def decoded(tmp_path):
    def decode(content, name="photo.jpg"):
        (tmp_path / name).write_bytes(content)
        (photo,) = find_photos(tmp_path / name).photos
        return np.asarray(photo.decode())

    return decode


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG"])
def test_a_photo_stored_sideways_is_turned_upright(decoded, kind):
    upright = noise(0, 6, 4).convert("L").resize((48, 32), Image.Resampling.NEAREST)
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = file_bytes(upright.transpose(Image.Transpose.ROTATE_90), kind, exif=exif)
    assert np.array_equal(decoded(sideways), decoded(file_bytes(upright, kind)))


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
def test_16_bit_grey_is_scaled_and_not_clipped(decoded, kind):
    deep = Image.fromarray(np.full((4, 4), 32896, np.uint16))
    deep = deep.convert("I") if kind == "PPM" else deep  # as Pillow 10 needs to write it
    assert np.array_equal(decoded(file_bytes(deep, kind)), np.full((4, 4, 3), 128))


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk_red_is_red(decoded, kind):
    assert (
        decoded(file_bytes(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), kind)) == (255, 0, 0)
    ).all()


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGBA"])
def test_other_modes_equal_rgb(decoded, mode):
    grey = noise(1).convert("L")
    assert np.array_equal(decoded(file_bytes(grey.convert(mode), "PNG")), grey.convert("RGB"))


def test_transparency_lies_on_white(decoded):
    assert (decoded(file_bytes(Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "PNG")) == 255).all()


@pytest.mark.parametrize("name", ["a.jpg", "a.JPG", "a.png"])
def test_the_content_decides_the_format(decoded, name):
    assert np.array_equal(decoded(file_bytes(noise(2), "PNG"), name), noise(2))


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_large_photos_are_shrunk_as_they_are_read(decoded, kind):
    large = Image.new("RGB", (3 * WORKING_SIDE, 2 * WORKING_SIDE))
    assert decoded(file_bytes(large, kind)).shape == (WORKING_SIDE, 3 * WORKING_SIDE // 2, 3)


def test_postscript_is_never_run(decoded):
    with pytest.raises(BrokenPhoto, match="not an image"):
        decoded(file_bytes(noise(0), "EPS"))


def test_broken_photos_stop_the_run_or_are_counted(tmp_path):
    whole = file_bytes(noise(3, 96, 96), "JPEG")
    for name, content in {"cut": whole[: len(whole) // 2], "empty": b"", "good": whole}.items():
        (tmp_path / f"{name}.jpg").write_bytes(content)
    photos = find_photos(tmp_path).photos
    both = r"2 of 3 .*cut\.jpg \(.*truncated.*empty\.jpg \(the file is empty\)"
    with pytest.raises(InputError, match=f"{both}.*--skip-broken"):
        readable_photos(photos, Options())
    with pytest.warns(DataWarning, match=both):
        collection, rows = readable_photos(photos, Options(skip_broken=True))
    assert [photo.name for photo in collection.photos] == ["good.jpg"]
    assert rows.tolist() == [2]


def test_a_long_list_of_missing_photos_is_saved_whole(tmp_path):
    photos = [Photo(f"{number}.jpg", tmp_path / f"{number}.jpg") for number in range(30)]
    with pytest.raises(InputError, match="30 of 30"):
        readable_photos(photos, Options(skip_broken=True))
    (listed,) = (tmp_path / "cache").glob("broken-photos-*.txt")
    assert len(listed.read_text().splitlines()) == 30


def test_folders_and_archives_give_the_same_photos_without_system_files(tmp_path):
    clutter = [".DS_Store", "._a.jpg", "Thumbs.db", "__MACOSX/b/im2.jpg"]
    names = ["a.jpg", "b/im2.jpg", "b/im10.JPG"]
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        for seed, name in enumerate(names + clutter):
            path = tmp_path / "photos" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file_bytes(noise(seed), "PNG"))
            archive.write(path, name)
    (tmp_path / "photos/b/loop").symlink_to(tmp_path / "photos")
    for source in ("photos", "photos.zip"):
        found = find_photos(tmp_path / source)
        assert [photo.name for photo in found.photos] == names
        assert found.ignored == clutter
        assert np.array_equal(found.photos[2].decode(), noise(2))


def test_names_are_text_whatever_the_file_system_holds(tmp_path):
    for name in ("cafe\u0301.png", os.fsdecode(b"\xe9t\xe9.png")):
        (tmp_path / name).write_bytes(file_bytes(noise(0), "PNG"))
    collection, _ = readable_photos(find_photos(tmp_path).photos, Options())
    assert [photo.name for photo in collection.photos] == [r"\xe9t\xe9.png", "caf\u00e9.png"]


def test_sources_without_photos_are_refused(tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04 cut short")
    for name, cause in {"": "no photo", "absent": "not exist", "cut.zip": "whole zip"}.items():
        with pytest.raises(InputError, match=cause):
            find_photos(tmp_path / name)


@pytest.mark.slow
def test_mirflickr_decodes_with_its_nine_pngs(real_data):
    photos = find_photos(real_data / "mirflickr").photos
    assert len(readable_photos(photos, Options())[0]) == 1000
    assert photos[607].name == "images/im608.jpg"
    assert sum(photo.location.read_bytes().startswith(b"\x89PNG") for photo in photos) == 9


@pytest.mark.parametrize("bands", [1, 3])
def test_12_bits_in_a_16_bit_tiff_are_warned_of_each_time(tmp_path, bands):
    pixels = np.random.default_rng(0).integers(4096, size=(8, 8, bands), dtype=np.uint16)
    tifffile.imwrite(tmp_path / "dark.tif", pixels.squeeze())
    tifffile.imwrite(tmp_path / "sound.tif", pixels.squeeze() * 16)
    for _ in range(2):
        with pytest.warns(DataWarning, match=r"1 photo decodes to nearly one colour: dark.tif\."):
            readable_photos(find_photos(tmp_path).photos, Options())


@pytest.mark.parametrize(("bands", "is_big"), [(4, False), (13, True)])
def test_a_tiff_of_many_bands_is_named_so(tmp_path, bands, is_big):
    layout = {"photometric": "minisblack", "planarconfig": "contig", "bigtiff": is_big}
    tifffile.imwrite(tmp_path / "a.tif", np.ones((8, 8, bands), np.uint16), **layout)
    with pytest.raises(BrokenPhoto, match=f"a TIFF of {bands} bands of 16 bits"):
        Photo("a", tmp_path / "a.tif").decode()
