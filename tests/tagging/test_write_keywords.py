"""Keywords through the real ExifTool, into photos and sidecars and back."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rmsl_cli.data.readers.photo_keywords import read_keywords
from rmsl_cli.tagging import keyword_files
from rmsl_cli.tagging.keyword_files import PhotoTags, write_keywords
from tests.features.samples import file_bytes, noise

pytestmark = [
    pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool"),
    pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning"),
]
OWNERS = {
    "plain.jpg": ["-Subject=Portland, Oregon", "-Subject=sea", "-Title=Mine"],
    "lightroom.jpg": ["-Subject=People", "-Subject=Paris", "-HierarchicalSubject=People|Paris"],
    "digikam.tif": ["-Subject=Мурка", "-Subject=AC/DC", "-TagsList=Кошки/Мурка", "-TagsList=AC/DC"],
    "older.jpg": ["-IPTC:Keywords=café"],
    "-bare, 100%d.png": [],
    "bare.webp": [],
}
OWN = {
    "plain.jpg": {"Portland, Oregon", "sea"},
    "lightroom.jpg": {"People|Paris"},
    "digikam.tif": {"Кошки|Мурка", "AC/DC"},
    "older.jpg": {"café"},
}
NEW = ["Salem, Oregon", "Places|Paris", "猫", 'a "b" <c> & $d', "007"]


def exiftool(*words):
    return subprocess.run(["exiftool", "-q", *words], capture_output=True, check=True).stdout


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    for seed, (name, words) in enumerate(OWNERS.items()):
        noise(seed).save(folder / name)
        if words:
            exiftool("-overwrite_original", *words, folder / name)
    return folder


@pytest.fixture
def photos(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "photos")


def shown(folder):
    """Each photo's fields as ExifTool reads them, with a sidecar's over the photo's."""
    fields = ["-Subject", "-HierarchicalSubject", "-TagsList", "-Keywords", "-Title"]
    files = {}
    for file in json.loads(exiftool("-json", *fields, folder)):
        name = Path(file.pop("SourceFile")).name
        files[name] = {key: v if isinstance(v, list) else [v] for key, v in file.items()}
    return {name: files[name] | files.get(f"{name}.xmp", {}) for name in OWNERS}


def read_back(folder, **options):
    tags = read_keywords({name: folder / name for name in OWNERS}, "photos", **options)
    rows = zip(tags.images, tags.labels, strict=True)
    return {name: {tags.classes[j] for j in row.nonzero()[0]} for name, row in rows if row.any()}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write(folder, into_photos, **tags):
    report = write_keywords({folder / name: PhotoTags(**tags) for name in OWNERS}, into_photos)
    assert not report.failed
    return report


@pytest.mark.slow
@pytest.mark.parametrize("into_photos", [True, False])
def test_keywords_go_in_twice_and_come_back_beside_the_owners(photos, originals, into_photos):
    before = shown(photos)
    assert read_back(photos) == OWN
    write(photos, into_photos, suggested=NEW)
    once, after = contents(photos), shown(photos)
    assert not write(photos, into_photos, suggested=NEW).changed and contents(photos) == once

    for name, fields in after.items():
        assert {"Salem, Oregon", "Paris", "猫", NEW[3], "007"} <= set(fields["Subject"])
        # Immich and darktable read this field alone, if it is there.
        assert set(fields["HierarchicalSubject"]) == {*OWN.get(name, ()), *NEW}
        assert all(len(set(values)) == len(values) for values in fields.values())
        for field, own in before[name].items():
            assert fields[field][: len(own)] == own
        assert np.array_equal(Image.open(photos / name), Image.open(originals / name))
    assert after["digikam.tif"]["TagsList"][2:4] == ["Salem, Oregon", "Places/Paris"]
    if into_photos:
        assert set(once) == set(OWNERS)
        assert after["older.jpg"]["Keywords"] == ["café", "Salem, Oregon", "Paris", NEW[3], "007"]
    else:
        assert contents(originals).items() <= once.items()
    assert read_back(photos) == {name: {*OWN.get(name, ()), *NEW} for name in OWNERS}
    assert read_back(photos, keep_unconfirmed=False) == OWN


@pytest.mark.slow
@pytest.mark.parametrize("into_photos", [True, False])
def test_a_rejection_removes_only_what_we_wrote(photos, into_photos):
    before = shown(photos)
    write(photos, into_photos, suggested=["sea", "Places|Paris", "猫"])
    rejected = ["sea", "Places|Paris", "People|Paris", "café", "Portland, Oregon"]
    write(photos, into_photos, confirmed=["猫"], rejected=rejected)
    expected = {name: {*OWN.get(name, ()), "猫"} for name in OWNERS}
    assert read_back(photos, keep_unconfirmed=False) == read_back(photos) == expected
    for name in ("plain.jpg", "lightroom.jpg"):
        assert shown(photos)[name]["Subject"] == [*before[name]["Subject"], "猫"]


def test_a_keyword_that_the_owner_deleted_stays_deleted(photos):
    write(photos, True, suggested=["dog"])
    exiftool(
        "-overwrite_original", "-Subject-=dog", "-HierarchicalSubject-=dog", photos / "plain.jpg"
    )
    assert not write(photos, True, suggested=["dog"]).changed


@pytest.mark.slow
def test_a_sidecar_that_exists_is_kept_and_written_too(photos):
    exiftool("-Rating=4", "-TagsList=Trips/Rome", photos / "plain.xmp")
    write(photos, True, confirmed=["dog"])
    assert not list(photos.glob("*.*.xmp"))
    (sidecar,) = json.loads(exiftool("-json", photos / "plain.xmp"))
    assert sidecar["Rating"] == 4 and sidecar["TagsList"] == ["Trips/Rome", "dog"]
    assert shown(photos)["plain.jpg"]["Subject"] == ["Portland, Oregon", "sea", "dog"]


def test_links_misnamed_photos_and_formats_without_xmp(tmp_path):
    (tmp_path / "a.jpg").write_bytes(file_bytes(noise(0), "PNG"))
    (tmp_path / "a.jpg").chmod(0o640)
    (tmp_path / "link.jpg").symlink_to("a.jpg")
    noise(1).save(tmp_path / "b.bmp")
    tags = {"a.jpg": "one", "link.jpg": "two", "b.bmp": "three"}
    report = write_keywords({tmp_path / name: PhotoTags([tag]) for name, tag in tags.items()}, True)
    assert [path.name for path in report.changed] == ["a.jpg", "link.jpg", "b.bmp.xmp"]
    assert (tmp_path / "link.jpg").is_symlink() and (tmp_path / "a.jpg").stat().st_mode & 0o7 == 0
    assert exiftool("-s3", "-Subject", tmp_path / "a.jpg") == b"one, two\n"


def test_a_file_that_cannot_take_them_is_named_and_left_as_it_was(photos):
    (photos / "plain.jpg.xmp").write_text("<x:xmpmeta>")
    (photos / "older.jpg").write_bytes((photos / "older.jpg").read_bytes()[:60])
    before = contents(photos)
    report = write_keywords({photos / name: PhotoTags(["dog"]) for name in OWNERS}, True)
    assert "not well-formed" in report.failed[photos / "plain.jpg.xmp"]
    assert "ExifTool says" in report.failed[photos / "older.jpg"]
    assert all(path.read_bytes() == before[path.name] for path in report.failed)
    assert len(report.changed) == len(OWNERS) - 1


@pytest.mark.slow
def test_a_stop_in_mid_write_leaves_each_file_whole(photos, monkeypatch):
    before, copy = contents(photos), shutil.copyfile

    def stopping(source, target):
        if "digikam" in os.fspath(target):
            Path(target).write_bytes(b"half")
            raise KeyboardInterrupt
        return copy(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(keyword_files.shutil, "copyfile", stopping)
        write(photos, True, confirmed=["dog"])
    after = contents(photos)
    assert set(after) == set(before) and after["digikam.tif"] == before["digikam.tif"]
    assert len(write(photos, True, confirmed=["dog"]).changed) == len(OWNERS) - 2
