"""Keywords through the real ExifTool, into photos and sidecars and back."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rmsl_cli.tagging.keyword_edits import PhotoTags
from rmsl_cli.tagging.keyword_files import write_keywords
from tests.features.samples import file_bytes, noise
from tests.importing.tags.test_layouts import xmp
from tests.tagging.libraries import exiftool, keywords_of, labels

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


def read_back(folder):
    return {name: keywords_of(folder / name) for name in OWNERS}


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
    assert labels(photos) == OWN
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
    assert labels(photos) == OWN


@pytest.mark.slow
@pytest.mark.parametrize("into_photos", [True, False])
def test_a_rejection_removes_only_what_we_wrote(photos, into_photos):
    before = shown(photos)
    write(photos, into_photos, suggested=["sea", "Places|Paris", "猫"])
    rejected = ["sea", "Places|Paris", "People|Paris", "café", "Portland, Oregon"]
    write(photos, into_photos, confirmed=["猫"], rejected=rejected)
    expected = {name: {*OWN.get(name, ()), "猫"} for name in OWNERS}
    assert labels(photos) == read_back(photos) == expected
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
    assert sidecar["Subject"] == ["Rome", "dog"]
    assert exiftool("-s3", "-Subject", photos / "plain.jpg") == b"Portland, Oregon, sea, dog\n"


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
    assert "not well-formed" in report.failed[photos / "plain.jpg"]
    assert "ExifTool says" in report.failed[photos / "older.jpg"]
    assert all(path.read_bytes() == before[path.name] for path in report.failed)
    assert len(report.changed) == len(OWNERS) - 2


def test_what_is_read_only_is_not_written_even_by_root(tmp_path):
    (tmp_path / "closed").mkdir()
    photos = [tmp_path / name for name in ("a.jpg", "b.jpg", "closed/c.jpg", "closed/d.bmp")]
    for photo in photos:
        noise(0).save(photo)
    (tmp_path / "b.jpg.xmp").write_text(xmp(["sea"]))
    for name, mode in (("a.jpg", 0o444), ("b.jpg.xmp", 0o444), ("closed", 0o555)):
        (tmp_path / name).chmod(mode)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    report = write_keywords(dict.fromkeys(photos, PhotoTags(["dog"])), into_photos=True)
    (tmp_path / "closed").chmod(0o755)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before
    assert list(report.failed.values()) == 2 * ["it is read-only"] + 2 * ["its folder is read-only"]
    assert write_keywords({photos[0]: PhotoTags(["dog"])}, into_photos=False).changed


@pytest.mark.slow
def test_a_stop_in_mid_write_leaves_each_file_whole(photos, monkeypatch):
    before, copy = contents(photos), shutil.copyfile

    def stopping(source, target):
        if "digikam" in os.fspath(target):
            Path(target).write_bytes(b"half")
            raise KeyboardInterrupt
        return copy(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "copyfile", stopping)
        write(photos, True, confirmed=["dog"])
    after = contents(photos)
    assert set(after) == set(before) and after["digikam.tif"] == before["digikam.tif"]
    assert len(write(photos, True, confirmed=["dog"]).changed) == len(OWNERS) - 2


def status_of(path):
    status = path.stat()
    return status.st_mtime_ns, status.st_mode, status.st_uid, status.st_gid, status.st_nlink


def test_a_photo_keeps_its_date_owner_permissions_and_links(photos, tmp_path):
    os.link(photos / "plain.jpg", tmp_path / "backup.jpg")
    os.link(photos / "plain.jpg", photos / "twice.jpg")
    for path in photos.iterdir():
        if os.name == "posix" and os.geteuid() == 0:
            os.chown(path, 1234, 2345)
        path.chmod(0o640)
        os.utime(path, (10**9, 10**9))
    before = {path: status_of(path) for path in photos.iterdir()}
    report = write_keywords({path: PhotoTags(["dog"]) for path in before}, into_photos=True)
    assert not report.failed and len(report.changed) == len(OWNERS)
    assert {path: status_of(path) for path in photos.iterdir()} == before
    assert keywords_of(tmp_path / "backup.jpg") == {*OWN["plain.jpg"], "dog"}

    # A sidecar is the owner's and as private as its photo, and its date tells of each change.
    photo, sidecar = photos / "older.jpg", photos / "older.jpg.xmp"
    for name in ("cat", "cow"):
        write_keywords({photo: PhotoTags(suggested=[name])}, into_photos=False)
        assert status_of(sidecar)[1:] == before[photo][1:] and sidecar.stat().st_mtime > 10**9
        os.utime(sidecar, (10**9, 10**9))


def test_a_stop_while_a_linked_photo_is_overwritten_restores_it(photos, tmp_path, monkeypatch):
    photo = photos / "plain.jpg"
    os.link(photo, tmp_path / "backup.jpg")
    before, status, copy = contents(photos), status_of(photo), shutil.copyfileobj

    def stopping(reader, writer, *size):
        if writer.name == str(photo) and "original" not in reader.name:
            writer.write(b"half")
            raise KeyboardInterrupt
        copy(reader, writer, *size)

    monkeypatch.setattr(shutil, "copyfileobj", stopping)
    with pytest.raises(KeyboardInterrupt):
        write_keywords({photo: PhotoTags(["dog"])}, into_photos=True)
    assert contents(photos) == before and status_of(photo) == status


@pytest.mark.parametrize(
    ("digest", "caption"),
    [("new", "from XMP"), ("0" * 32, "from IPTC"), ("", "from XMP")],
    ids=["current", "stale", "absent"],
)
def test_the_caption_that_counts_stays_the_same(photos, digest, caption):
    photo = photos / "older.jpg"
    captions = ["-XMP:Description=from XMP", "-IPTC:Caption-Abstract=from IPTC"]
    exiftool("-overwrite_original", *captions, f"-IPTCDigest={digest}", photo)
    write_keywords({photo: PhotoTags(["dog"])}, into_photos=True)
    (read,) = json.loads(exiftool("-json", "-use", "MWG", photo))
    assert read["Description"] == caption and read["Keywords"] == ["café", "dog"]
    assert ("IPTCDigest" in read) == bool(digest)
    assert (read.get("IPTCDigest") == read["CurrentIPTCDigest"]) == (digest == "new")


def test_photos_of_one_name_get_a_sidecar_each(tmp_path):
    for name in ("a.jpg", "a.jpeg", "a.jpg.png"):
        noise(0).save(tmp_path / name)
    (tmp_path / "a.CR2").write_bytes(b"raw")
    exiftool("-Subject=Rome", tmp_path / "a.xmp")
    of_the_raw_file = (tmp_path / "a.xmp").read_bytes()
    guesses = {"a.jpg": "dog", "a.jpeg": "cat", "a.jpg.png": "cow"}
    for _ in range(2):
        tags = {tmp_path / name: PhotoTags(suggested=[guess]) for name, guess in guesses.items()}
        write_keywords(tags, into_photos=False)
        subjects = [exiftool("-s3", "-Subject", tmp_path / f"{name}.xmp") for name in guesses]
        assert subjects == [b"Rome, dog\n", b"Rome, cat\n", b"cow\n"]
    assert (tmp_path / "a.xmp").read_bytes() == of_the_raw_file


@pytest.mark.parametrize("into_photos", [True, False])
def test_a_keyword_that_was_deleted_from_the_sidecar_is_not_learnt_or_guessed(photos, into_photos):
    photo = photos / "plain.jpg"
    exiftool("-Subject=Portland, Oregon", photos / "plain.jpg.xmp")
    write_keywords({photo: PhotoTags(suggested=["sea", "dog"])}, into_photos)
    assert labels(photos)["plain.jpg"] == {"Portland, Oregon"}
    assert keywords_of(photo) == {"Portland, Oregon", "dog"}
