"""One download: resuming, mirrors, checksums, and all that can go wrong."""

import errno
import gzip
import hashlib
import os
import shutil
import socket

import numpy as np
import pytest

from rmsl_cli.downloads.fetch import Fetcher
from rmsl_cli.downloads.origin import Download
from rmsl_cli.errors import DataWarning, DiskFull, InputError
from tests.downloads.conftest import zipped

CHUNK = 2**16
ARCHIVE = zipped({"a.bin": np.random.default_rng(0).bytes(5 * CHUNK)})
OTHER = zipped({"a.bin": np.random.default_rng(1).bytes(5 * CHUNK)})
MD5 = f"md5:{hashlib.md5(ARCHIVE).hexdigest()}"
DAMAGED = ARCHIVE[:1000] + bytes([ARCHIVE[1000] ^ 1]) + ARCHIVE[1001:]


@pytest.fixture
def fetch(server, tmp_path):
    server.files["a.zip"] = ARCHIVE

    def run(*addresses, checksum=MD5, name="a.zip", **options):
        urls = [a if "://" in a else f"{server.url}/{a}" for a in addresses or [name]]
        download = Download(name, "a test", urls, len(ARCHIVE), checksum)
        (fetched,) = Fetcher(tmp_path / "downloads", **options).fetch_all([download])
        return fetched

    return run


def left(tmp_path):
    return sorted(path.name for path in (tmp_path / "downloads").rglob("*") if path.is_file())


def test_a_broken_connection_is_taken_up_where_it_broke(fetch, server, tmp_path):
    server.cuts = [2 * CHUNK, CHUNK]
    assert fetch().path.read_bytes() == ARCHIVE
    ranges = [None, f"bytes={2 * CHUNK - 1}-", f"bytes={3 * CHUNK - 2}-"]
    assert [wanted for _, wanted in server.requests] == ranges
    assert left(tmp_path) == ["a.zip"]


def test_a_download_that_gave_up_goes_on_in_the_next_command(fetch, server):
    server.cuts = [2 * CHUNK, 0]
    with pytest.raises(InputError, match=r"broke off; the 131,07. bytes so far are kept"):
        fetch()
    assert fetch().path.read_bytes() == ARCHIVE
    assert int(server.requests[-1][1][6:-1]) >= 2 * CHUNK - 2


def test_a_server_that_cannot_resume_sends_it_all_again(fetch, server):
    server.cuts, server.resumes = [2 * CHUNK], False
    assert fetch().path.read_bytes() == ARCHIVE


def test_a_file_that_changed_meanwhile_is_not_joined_to_the_old_part(fetch, server):
    server.cuts = [2 * CHUNK, 0]
    with pytest.raises(InputError):
        fetch(checksum=None)
    server.files["a.zip"] = OTHER
    assert fetch(checksum=None).path.read_bytes() == OTHER


def test_each_address_is_tried_in_turn(fetch, server):
    server.files |= {"damaged.zip": DAMAGED, "other.zip": OTHER}
    with pytest.warns(DataWarning) as warned:
        assert fetch("gone.zip", "damaged.zip", "other.zip", "a.zip").path.read_bytes() == ARCHIVE
    causes = ["404 Not Found", "wrong checksum", "its MD5 is"]
    assert all(cause in str(each.message) for cause, each in zip(causes, warned, strict=True))


def test_a_dead_address_says_where_to_put_the_file(fetch, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot be reached") as error:
            fetch(f"http://127.0.0.1:{unused.getsockname()[1]}/a.zip")
    assert str(tmp_path / "downloads/a.zip") in str(error.value) and "--mirror" in str(error.value)


@pytest.mark.parametrize("checksum", [MD5, None])
@pytest.mark.parametrize(
    ("content", "content_type", "cause"),
    [
        (b"<!DOCTYPE html><p>Sign in", "text/html; charset=utf-8", "a web page"),
        (b"<!DOCTYPE html><p>Sign in", "application/zip", "a web page"),
        (b"", "application/zip", "empty"),
        (ARCHIVE[:-30], "application/zip", "cut short or damaged"),
        (DAMAGED, "application/zip", "'a.bin' has a wrong checksum"),
        (zipped({"../up.txt": ""}), "application/zip", "outside the archive's own folder"),
        (zipped({"/root.txt": ""}), "application/zip", "outside the archive's own folder"),
        (zipped({"a\\..\\..\\up.txt": ""}), "application/zip", "outside the archive's own folder"),
    ],
    ids=["page", "page-as-zip", "empty", "cut", "damaged", "up", "absolute", "backslashes"],
)
def test_what_is_no_sound_archive_is_refused_even_unverified(
    fetch, server, tmp_path, content, content_type, cause, checksum
):
    server.files["a.zip"], server.content_type = content, content_type
    with pytest.raises(InputError, match=cause):
        fetch(checksum=checksum, accept_unverified=True)
    assert "a.zip" not in left(tmp_path)
    server.files["a.zip"], server.content_type = ARCHIVE, "application/zip"
    assert fetch(checksum=checksum).verified


def test_a_gzip_file_that_is_cut_short_is_refused(fetch, server):
    server.files["a.gz"] = gzip.compress(ARCHIVE)[:-20]
    with pytest.raises(InputError, match="cut short"):
        fetch(name="a.gz", checksum=None)


def test_another_checksum_needs_unverified_but_no_second_download(fetch, server):
    server.files["a.zip"] = OTHER
    with pytest.raises(InputError, match=f"should be {MD5[4:]}.*--unverified"):
        fetch()
    with pytest.warns(DataWarning, match="every caption"):
        fetched = fetch(accept_unverified=True)
    assert not fetched.verified and fetched.path.read_bytes() == OTHER
    assert len(server.requests) == 1


def test_the_hubs_own_checksum_is_checked(fetch, server):
    def redirect(content):
        tag = f'"{hashlib.sha256(content).hexdigest()}"'
        server.redirects["hub.zip"] = {"Location": "/a.zip", "X-Linked-ETag": tag}

    redirect(OTHER)
    with pytest.raises(InputError, match="its SHA256 is"):
        fetch("hub.zip", checksum=None)
    assert not fetch("hub.zip", checksum=None, accept_unverified=True).verified
    redirect(ARCHIVE)
    assert fetch("hub.zip", checksum=None).verified


def test_a_file_that_is_there_is_taken_and_a_wrong_one_is_left_alone(fetch, server, tmp_path):
    (tmp_path / "downloads").mkdir()
    (there := tmp_path / "downloads/a.zip").write_bytes(ARCHIVE)
    assert fetch().path == there
    there.write_bytes(DAMAGED)
    with pytest.raises(InputError, match="delete it"):
        fetch()
    assert there.read_bytes() == DAMAGED and not server.requests


def test_a_mirror_folder_is_read_in_place_and_no_address_is_asked(fetch, server, tmp_path):
    with pytest.raises(InputError, match="there is no such file"):
        fetch(mirrors=[str(tmp_path)])
    (tmp_path / "a.zip").write_bytes(ARCHIVE)
    assert fetch(mirrors=[str(tmp_path)]).path == tmp_path / "a.zip"
    assert not server.requests and not left(tmp_path)


def test_too_little_room_is_found_before_a_byte_is_written(fetch, monkeypatch, tmp_path):
    usage = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=CHUNK))
    with pytest.raises(InputError, match="Make room"):
        fetch()
    assert not left(tmp_path)


def test_a_disk_that_fills_up_keeps_the_part(fetch, server, monkeypatch, tmp_path):
    def until_full(bar, count):
        if next(tmp_path.glob("downloads/*.part")).stat().st_size >= 2 * CHUNK:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(DiskFull, match=r"a\.zip.*No space left"):
        patch.setattr("rmsl_cli.downloads.transfer.tqdm.update", until_full)
        fetch()
    assert fetch().path.read_bytes() == ARCHIVE
    assert server.requests[-1][1] == f"bytes={2 * CHUNK - 1}-"
