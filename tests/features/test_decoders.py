"""Photos that are decoded in processes give what threads give."""

import os
import shutil
import subprocess
import sys
from copy import copy
from operator import attrgetter
from pathlib import Path

import numpy as np
import psutil
import pytest

from rmsl_cli.errors import InputError
from rmsl_cli.features import decoders
from rmsl_cli.features.collection import Workspace, check_photos
from rmsl_cli.features.photos import BrokenPhoto, find_photos
from tests.features.samples import half_an_answer, network_at, noise

pytestmark = pytest.mark.slow
TINY = Path(__file__).with_name("tiny_networks")


@pytest.fixture(autouse=True)
def few_photos_are_enough(monkeypatch):
    monkeypatch.setattr(decoders, "LEAST_THREADS", 2)
    monkeypatch.setattr(decoders, "LEAST_PHOTOS", 1)


@pytest.fixture
def folder():
    Path("photos").mkdir()
    for seed in range(20):
        noise(seed, 40 + 9 * seed).save(f"photos/{seed}.png")
    Path("photos/3.png").write_bytes(Path("photos/3.png").read_bytes()[:500])
    return Path("photos")


def encoded(source, jobs):
    photos, broken = check_photos(find_photos(source).photos, Workspace(jobs, Path(f"in{jobs}")))
    network = network_at(TINY / "dinov2")
    network.prepare()
    network.prepare, network.is_on_gpu = lambda device: None, True
    photos.encode({"net": network})
    return photos.digests, broken, np.vstack(list(photos.blocks(network)))


@pytest.mark.parametrize("is_zipped", [False, True])
def test_processes_give_the_same_rows_and_find_the_same_broken_photos(
    folder, is_zipped, monkeypatch
):
    source = Path(shutil.make_archive("all", "zip", folder)) if is_zipped else folder
    by_thread = encoded(source, 1)
    monkeypatch.setattr("rmsl_cli.features.photos.upright_rgb", None)
    np.testing.assert_equal(encoded(source, 2), by_thread)
    assert list(by_thread[1]) == [3] and len(by_thread[2]) == 19


def test_an_encoder_that_takes_whole_photos_gets_them_beside_the_processes(folder):
    with decoders.decoders_for(20, 2) as pool:
        batch = pool.batch(find_photos(folder).photos[:2])
        assert batch.images is batch.images and np.array_equal(batch.images[1], noise(1, 49))


def test_a_photo_that_breaks_after_its_check_is_named(folder):
    with decoders.decoders_for(20, 2) as pool, pytest.raises(BrokenPhoto, match=r"3\.png: .*trunc"):
        pool.batch(find_photos(folder).photos).resized(copy)


def test_a_process_that_dies_while_it_answers_gives_a_message(folder):
    photos, before = find_photos(folder).photos[:1], set(psutil.Process().children())
    with decoders.decoders_for(20, 2) as pool:
        assert pool.each(attrgetter("name"), photos) == ["0.png"]
        with pytest.raises(InputError, match=r"died near .*0\.png.*--jobs 2"):
            pool.each(half_an_answer, photos)
        processes = set(psutil.Process().children()) - before
        assert len(processes) == 2
    assert not any(process.is_running() for process in processes)


def test_processes_are_deaf_to_the_terminal_and_end_with_their_parent():
    program = (
        "from rmsl_cli.features.decoders import decoders_for\n"
        "with decoders_for(9999, 4): print(flush=True); input()"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as parent:
        parent.stdout.readline()
        groups = {os.getpgid(child.pid) for child in psutil.Process(parent.pid).children()}
        assert len(groups - {os.getpgid(parent.pid)}) == 4
        parent.kill()
        # They share its stderr, which closes when the last of them has ended.
        assert parent.communicate(timeout=60)[1] == b""
