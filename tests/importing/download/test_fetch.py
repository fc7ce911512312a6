"""One download: resuming, mirrors, checksums, and all that can go wrong."""

import bz2
import errno
import gzip
import hashlib
import os
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import numpy as np
import pytest

from rmsl_cli.errors import DataWarning, DiskFull, InputError
from rmsl_cli.importing.download import waiting
from rmsl_cli.importing.download.fetch import Fetcher
from rmsl_cli.importing.download.locate import locate
from rmsl_cli.importing.download.origin import Download
from rmsl_cli.importing.download.transfer import OVERLAP_BYTES
from tests.importing.download.miniatures import zipped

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
        fetcher = Fetcher(tmp_path / "downloads", **options)
        (located,) = locate([download], fetcher)
        return fetcher.fetch(download, located.places)

    return run


def left(tmp_path):
    return sorted(path.name for path in (tmp_path / "downloads").rglob("[!.]*") if path.is_file())


def test_a_broken_connection_is_taken_up_where_it_broke(fetch, server, tmp_path):
    server.cuts = [2 * CHUNK, CHUNK]
    assert fetch().path.read_bytes() == ARCHIVE
    ranges = [
        None,
        f"bytes={2 * CHUNK - OVERLAP_BYTES}-",
        f"bytes={3 * CHUNK - 2 * OVERLAP_BYTES}-",
    ]
    assert [wanted for _, wanted in server.requests] == ranges
    assert left(tmp_path) == ["a.zip"]


def test_a_download_that_gave_up_goes_on_in_the_next_command(fetch, server):
    server.cuts = [2 * CHUNK, 0, 0, 0, 0]
    with pytest.raises(InputError, match=r"broke off; the 131,072 bytes so far are kept"):
        fetch()
    assert fetch().path.read_bytes() == ARCHIVE
    assert server.requests[-1][1] == f"bytes={2 * CHUNK - OVERLAP_BYTES}-"


def test_a_short_outage_does_not_end_a_download(fetch, server, pauses):
    server.cuts = [2 * CHUNK, 0, 0, CHUNK, 0]
    assert fetch().path.read_bytes() == ARCHIVE and pauses == [1, 4, 1]


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("n_before", [0, 1, 2], ids=["probed", "started", "resumed"])
def test_a_busy_server_is_asked_again_when_it_says(fetch, server, pauses, status, n_before):
    server.cuts = [2 * CHUNK]
    server.refusals = [None] * n_before + [(status, {"Retry-After": "37"})]
    assert fetch().path.read_bytes() == ARCHIVE and pauses == [37]


def test_the_time_to_wait_may_be_a_date_or_be_unusable(fetch, server, pauses):
    date = format_datetime(datetime.now(UTC) + timedelta(minutes=50), usegmt=True)
    server.refusals = [(503, {"Retry-After": each}) for each in (date, "soon", "-5")] + [(502, {})]
    assert fetch().verified
    assert 1000 < pauses[0] <= 3000 and pauses[1:] == [2, 4, 8]


@pytest.mark.parametrize(
    ("headers", "cause", "waited"),
    [({}, "429 Too Many", [1, 2, 4, 8, 16]), ({"Retry-After": "86400"}, "over an hour", [])],
)
def test_a_server_that_stays_busy_ends_the_command(fetch, server, pauses, headers, cause, waited):
    server.refusals = [(429, headers)] * 10
    with pytest.raises(InputError, match=cause):
        fetch()
    assert pauses == waited


WRONG_RESUMPTIONS = {
    "late": lambda content, start: (start + 7, content[start + 7 :]),
    "from the start": lambda content, start: (0, content),
    "late, untold": lambda content, start: (start, content[start + 7 :] + bytes(7)),
    "early, untold": lambda content, start: (start, content[start - 7 : -7]),
    "after the overlap": lambda content, start: (
        start,
        content[start : start + 5000] + content[start + 5007 :] + bytes(7),
    ),
}


@pytest.mark.filterwarnings("ignore:.*starts again")
@pytest.mark.parametrize("name", ["a.zip", "a.txt"])
@pytest.mark.parametrize("how", WRONG_RESUMPTIONS)
def test_a_server_that_resumes_wrongly_is_asked_for_it_all(fetch, server, tmp_path, how, name):
    server.files[name], server.cuts, server.resumed = ARCHIVE, [2 * CHUNK], WRONG_RESUMPTIONS[how]
    fetched = fetch(name=name, accept_unverified=True)
    assert fetched.verified and fetched.path.read_bytes() == ARCHIVE
    assert server.requests[-1] == (name, None) and left(tmp_path) == [name]


@pytest.mark.parametrize("how", ["late", "late, untold"])
def test_a_wrong_byte_shows_without_any_checksum(fetch, server, how):
    # Only the header can tell where a run of zeros goes on.
    content = bytes(4 * CHUNK) + b"end" if how == "late" else ARCHIVE
    server.files["a.bin"], server.cuts = content, [2 * CHUNK]
    server.resumed = WRONG_RESUMPTIONS[how]
    assert fetch(name="a.bin", checksum=None).path.read_bytes() == content
    assert server.requests[-1] == ("a.bin", None)


def test_a_server_that_always_breaks_and_resumes_wrongly_ends_the_command(fetch, server):
    server.cuts, server.resumed = [2 * CHUNK] * 20, WRONG_RESUMPTIONS["late"]
    with pytest.raises(InputError, match="could not be got"):
        fetch()
    server.cuts = []
    assert fetch().path.read_bytes() == ARCHIVE


def test_a_server_may_send_less_than_the_rest(fetch, server):
    server.cuts = [CHUNK]
    server.resumed = lambda content, start: (start, content[start : start + CHUNK])
    assert fetch().path.read_bytes() == ARCHIVE
    assert [wanted for _, wanted in server.requests].count(None) == 1


def test_a_second_command_waits_for_the_first(fetch, server, monkeypatch):
    server.cuts, server.hangs = [2 * CHUNK], True
    is_waiting = threading.Event()
    monkeypatch.setattr(waiting.tqdm, "write", lambda text, file: is_waiting.set())
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(fetch)
        assert server.hanging.wait(60)
        second = pool.submit(fetch)
        has_waited = is_waiting.wait(20)
        server.released.set()
    assert has_waited and len(server.requests) == 2
    assert first.result() == second.result() and first.result().path.read_bytes() == ARCHIVE


def test_the_users_files_among_the_downloads_stay(fetch, server, tmp_path):
    own = [tmp_path / "downloads" / name for name in ("a.zip.part", "unverified/a.zip")]
    for path in own:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    server.files["other.zip"] = OTHER
    with pytest.raises(InputError, match="Move the file that is there"):
        fetch("other.zip")
    assert fetch().verified
    assert [path.read_text() for path in own] == ["mine", "mine"]


def test_a_file_that_the_user_saves_meanwhile_stays(fetch, server, tmp_path):
    def save_and_resume(content, start):
        (tmp_path / "downloads/a.zip").write_bytes(OTHER)
        return start, content[start:]

    server.cuts, server.resumed = [CHUNK], save_and_resume
    assert fetch(checksum=None).path.read_bytes() == OTHER


def test_a_server_that_cannot_resume_sends_it_all_again(fetch, server):
    server.cuts, server.resumes = [2 * CHUNK], False
    assert fetch().path.read_bytes() == ARCHIVE


def test_a_file_that_changed_meanwhile_is_not_joined_to_the_old_part(fetch, server):
    server.cuts = [2 * CHUNK, 0, 0, 0, 0]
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


@pytest.mark.parametrize(("name", "module"), [("a.gz", gzip), ("a.tar.bz2", bz2)])
def test_a_compressed_file_that_is_cut_short_or_damaged_is_refused(fetch, server, name, module):
    sound = module.compress(ARCHIVE)
    for content in (sound[:-20], sound[:999] + bytes([sound[999] ^ 1]) + sound[1000:]):
        server.files[name] = content
        with pytest.raises(InputError, match="cut short or damaged"):
            fetch(name=name, checksum=None)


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
        patch.setattr("rmsl_cli.importing.download.transfer.tqdm.update", until_full)
        fetch()
    assert fetch().path.read_bytes() == ARCHIVE
    assert server.requests[-1][1] == f"bytes={2 * CHUNK - OVERLAP_BYTES}-"
