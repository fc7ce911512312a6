"""`rmsl-data get`, from a server on loopback to a table."""

import gzip
import hashlib
import re
import shlex
import struct
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import yaml

from rmsl_cli.cli import run
from rmsl_cli.config.catalog import Catalog
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.features.getting import making
from rmsl_cli.features.networks import vgg
from rmsl_cli.features.sift import handcrafted
from rmsl_cli.importing.download import waiting
from rmsl_cli.importing.download.transfer import OVERLAP_BYTES
from tests.features.samples import tiny_vgg
from tests.importing.download.miniatures import (
    INRIA_VIEWS,
    coco_files,
    iaprtc12_files,
    inria_files,
    mirflickr_files,
    nuswide_files,
    voc_files,
    zipped,
)

ROOT = Path(__file__).parents[3]
FOUR_VIEWS = ["LLC", "FK", "vgg16_fc6", "vgg16_fc7"]


@pytest.fixture(autouse=True)
def small_encoders(monkeypatch, tmp_path):
    monkeypatch.setattr(vgg, "DEFAULT_SOURCE", str(tiny_vgg(tmp_path / "vgg.safetensors")))
    monkeypatch.setattr(handcrafted, "GAUSSIANS", 4)


@pytest.fixture
def rmsl_run(rmsl_data, capsys):
    def call(*words):
        with pytest.raises(SystemExit) as ended:
            run.main(words)
        return ended.value.code, "".join(capsys.readouterr())

    return call


@pytest.fixture
def typed(monkeypatch, capsys):
    """Be a terminal, on which these answers are typed."""

    def answer(*lines):
        answers = iter(lines)
        monkeypatch.setattr("builtins.input", lambda _: next(answers))
        monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)

    return answer


def content(path):
    with open_dataset(path) as dataset:
        return dataset.ids, dataset.split, {name: view[()] for name, view in dataset.views.items()}


def dry_run(make_command):
    """The commands that make would run in a fresh clone."""
    words = [*shlex.split(make_command), "VENV=absent", "--dry-run", "--no-print-directory"]
    return subprocess.check_output([*words, "-C", ROOT], text=True).splitlines()


SMALL_TABLE = ["seeds=1", "labeled_per_class=3", "params.rmsl.k=3", "params.sfss.k=3", "out=out"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "files", "table", "note"),
    [
        ("mirflickr", mirflickr_files, "table2", "60 of the 25,000 images"),
        ("nuswide", nuswide_files, "table1", "50 of the 269,648 images"),
        ("iaprtc12", iaprtc12_files, "table3", "50 of the 20,000 images"),
    ],
)
def test_from_the_server_to_the_papers_table(rmsl_data, rmsl_run, server, name, files, table, note):
    server.files = files()
    got = rmsl_data("get", name, "--yes", "--unverified")
    assert got.status == 0, got.err
    assert list(content(f"data/{name}.h5")[2]) == FOUR_VIEWS
    status, printed = rmsl_run(f"experiment={table}", f"dataset={name}", *SMALL_TABLE)
    assert status == 0, printed
    rows = pd.read_csv("out/results.csv")
    assert len(rows) == 14 and set(rows.method) == {"rmsl", "sfss"}
    # The network sees the colour that the labels follow, so photos and labels must be aligned.
    assert rows[rows.views == "vgg16_fc6"]["map"].min() > 0.99
    for kind in ("md", "tex", "csv"):
        text = Path(f"out/{table}.{kind}").read_text()
        assert note in text and "AlexNet" in text
        # The known checksums are those of the real files.
        assert "unverified data" in text.lower()
    assert "not chosen alike" not in printed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "table", "published"),
    [("iaprtc12-inria", "rkml-table1", 55), ("espgame", "rkml-table2", 40)],
)
def test_from_the_server_to_the_rkml_papers_table(
    rmsl_data, rmsl_run, server, name, table, published
):
    server.files = inria_files(name)
    for words in ([f"dataset={name}"], [f"experiment={table}", "seeds=1", "n_train=60"]):
        assert f"rmsl-data get {name} --out data/{name}.h5" in rmsl_run(*words)[1]
    got = rmsl_data("get", name, "--yes")
    assert got.status == 0, got.err
    assert sorted(content(f"data/{name}.h5")[2]) == sorted(Path(f).stem for f in INRIA_VIEWS)
    status, printed = rmsl_run(f"experiment={table}", "seeds=1", "out=out")
    assert status == 0, printed
    rows = pd.read_csv("out/results.csv")
    assert set(rows.method) == {"rkml", "rkmlh", "rlml"} and set(rows.dataset) == {name}
    assert set(rows.views) == {"DenseSift"} and rows.ap_at_1.min() > 0.9
    assert pd.read_csv(f"out/{table}.csv")["t=1 published"][0] == published


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "files", "sizes"),
    [
        ("voc2007", voc_files, [30, 20]),
        ("voc2012", voc_files, [16, 14]),
        ("coco2014", coco_files, [29, 19]),
        ("coco2017", coco_files, [29, 19]),
    ],
)
def test_from_the_server_to_a_table_of_voc_or_coco(rmsl_data, rmsl_run, server, name, files, sizes):
    server.files = files(name)
    assert f"rmsl-data get {name} --out data/{name}.h5" in rmsl_run(f"dataset={name}")[1]
    got = rmsl_data("get", name, "--yes", "--unverified", "--views", "vgg16_fc6")
    assert got.status == 0, got.err
    assert np.bincount(content(f"data/{name}.h5")[1]).tolist() == sizes
    words = ["method=linear_probe", "labeled_per_class=all", "seeds=1", "out=out"]
    status, printed = rmsl_run(f"dataset={name}", *words)
    assert status == 0, printed
    assert pd.read_csv("out/results.csv")["map"].min() > 0.99


@pytest.mark.slow
def test_nuswides_real_small_files_have_the_known_checksums(rmsl_data, server, real_data):
    folder = real_data / "nuswide"
    with zipfile.ZipFile(folder / "ImageList.zip") as lists:
        server.files = {name: lists.read(name) for name in lists.namelist()}
    server.files["Groundtruth.zip"] = (folder / "Groundtruth.zip").read_bytes()
    photos = sorted((folder / "Flickr").iterdir())[:20]
    server.files["nuswide.zip"] = zipped({f"images/{p.name}": p.read_bytes() for p in photos})
    got = rmsl_data("get", "nuswide", "--yes", "--views", "")
    assert got.status == 0, got.err
    assert "the counts match NUS-WIDE" in got.out and "found 20 photos" in got.out


@pytest.mark.slow
def test_the_first_tutorial(rmsl_data, rmsl_run, server):
    """Its commands, as the Makefile passes them on, with smaller numbers."""
    page = (ROOT / "docs/tutorials/reproduce-a-table.md").read_text()
    server.files = mirflickr_files()

    def arguments(make_command):
        return shlex.split(dry_run(make_command)[-1])[1:]

    getting, table = map(arguments, re.findall(r"^\$ (make .*)", page, re.MULTILINE)[:2])
    assert getting == ["get", "mirflickr", "--photos", "3500"]
    assert rmsl_data(*getting[:-1], 50, "--yes", "--unverified").status == 0
    status, printed = rmsl_run(*table, *SMALL_TABLE[:-1])
    assert status == 0, printed
    assert Path("results/mirflickr/table2/table2.tex").is_file()
    (again,) = re.findall(r"^rmsl-run (.*)", page, re.MULTILINE)
    assert "\n0 cells run" in rmsl_run(*again.split(), *SMALL_TABLE[:-1])[1]


LABELS_ONLY = ["--yes", "--unverified", "--views", ""]


def asked(server):
    return [name for name, _ in server.requests]


def test_the_small_files_and_the_weights_come_before_the_photos(rmsl_data, server, monkeypatch):
    server.files = nuswide_files()
    monkeypatch.setattr(vgg, "DEFAULT_SOURCE", "absent.safetensors")
    got = rmsl_data("get", "nuswide", "--yes", "--unverified")
    assert got.status == 2 and "absent.safetensors" in got.err
    assert asked(server) == ["TestImagelist.txt", "TrainImagelist.txt", "Groundtruth.zip"]


def test_every_dead_address_shows_before_anything_is_downloaded(rmsl_data, server):
    server.files = nuswide_files()
    del server.files["nuswide.zip"]
    server.files["TestImagelist.txt"] = b"<!DOCTYPE html><p>Sign in"
    got = rmsl_data("get", "nuswide", *LABELS_ONLY)
    assert got.status == 2 and not server.requests
    for cause in ("nuswide.zip: it answered 404", "txt: it gave a web page", "ImageList.zip: it"):
        assert cause in got.err
    # The way on that the message offers.
    for path in re.search(r"save it as (.*)\.$", got.err)[1].split(", "):
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_bytes(nuswide_files()[Path(path).name])
    assert rmsl_data("get", "nuswide", *LABELS_ONLY).status == 0


def test_the_authors_archives_stand_in_for_copies_that_are_gone(rmsl_data, server):
    server.files = nuswide_files() | nuswide_files(as_published=True)
    del server.files["Groundtruth.zip"], server.files["TestImagelist.txt"]
    got = rmsl_data("get", "nuswide", "--yes", "--views", "")
    assert got.status == 0 and "Only if Groundtruth.zip cannot be had" in got.out
    assert sorted(asked(server)) == ["ImageList.zip", "NUS-WIDE.zip", "nuswide.zip"]


def test_a_folder_of_the_authors_archives_needs_no_download(rmsl_data, server):
    Path("data/downloads").mkdir(parents=True)
    for name, archive in nuswide_files(as_published=True).items():
        Path("data/downloads", name).write_bytes(archive)
    assert rmsl_data("get", "nuswide", "--yes", "--views", "").status == 0
    assert not server.probes and not server.requests


def own_features(path):
    Path(path).parent.mkdir(exist_ok=True)
    with h5py.File(path, "w") as file:
        file.update({"views/LLC": np.eye(4), "labels": np.eye(4, dtype=bool)})
    return Path(path).read_bytes()


def test_the_users_own_dataset_is_replaced_only_when_asked(rmsl_data, server):
    server.files = nuswide_files()
    own = own_features("data/nuswide.h5")
    got = rmsl_data("get", "nuswide", *LABELS_ONLY)
    assert got.status == 2 and "--overwrite" in got.err and not server.probes
    assert Path("data/nuswide.h5").read_bytes() == own
    assert rmsl_data("get", "nuswide", *LABELS_ONLY, "--overwrite").status == 0
    assert rmsl_data("get", "nuswide", *LABELS_ONLY).status == 0


def test_a_second_command_waits_and_keeps_a_file_that_appeared(rmsl_data, server, monkeypatch):
    server.files = nuswide_files()
    first, own = waiting.sole_writer_of(Path("data/nuswide.h5")), []
    first.__enter__()

    def end_the_wait(text, file):
        if "waiting" in text:
            own.append(own_features("data/nuswide.h5"))
            first.__exit__(None, None, None)

    monkeypatch.setattr(waiting.tqdm, "write", end_the_wait)
    assert rmsl_data("get", "nuswide", *LABELS_ONLY).status == 2
    assert [Path("data/nuswide.h5").read_bytes()] == own


def test_only_getting_a_dataset_from_photos_installs_the_networks():
    catalog = Catalog()
    for name in catalog.files["dataset"]:
        if origin := catalog.load("dataset", name, "data").get("get"):
            installs = "[networks]" in "".join(dry_run(f"make get DATASET={name}"))
            assert installs == bool(origin.get("views")), name
    for words in ("table1", "run DATASET=nuswide", "paper DATASETS=nuswide,mirflickr"):
        assert "[networks]" not in "".join(dry_run(f"make {words}"))


@pytest.mark.parametrize("name", ["nuswide", "mirflickr", "iaprtc12"])
def test_without_the_networks_a_run_names_a_command_that_installs_them(
    rmsl_data, rmsl_run, server, typed, monkeypatch, name
):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    typed()
    status, printed = rmsl_run(f"dataset={name}", "data_dir='my data'")
    assert status == 2
    commands = dry_run(re.search(r"make get .*", printed)[0])
    assert "[networks]" in "".join(commands)
    assert shlex.split(commands[-1])[1:] == ["get", name, "--out", f"my data/{name}.h5"]
    assert f"make get DATASET={name}" in rmsl_data("get", name, "--yes").err
    assert not server.probes


@pytest.mark.slow
def test_a_sample_grows_without_redoing_its_photos(rmsl_data, server, monkeypatch):
    server.files = nuswide_files(as_published=True)
    monkeypatch.setattr(making, "PCA_PHOTOS", 8)
    assert rmsl_data("get", "nuswide", "--yes", "--photos", 15).status == 0
    small_ids, small_split, small = content("data/nuswide.h5")

    encoded, pixels = [], vgg._resize
    monkeypatch.setattr(vgg, "_resize", lambda image: encoded.append(1) or pixels(image))
    grown = rmsl_data("get", "nuswide", "--yes", "--photos", 40)
    assert "a random sample of 40 of the 269,648" in grown.out and "fitting" not in grown.err
    ids, split, views = content("data/nuswide.h5")
    assert len(encoded) == 25 and len(server.requests) == 3
    assert np.bincount(small_split).tolist() == [9, 6] and np.bincount(split).tolist() == [24, 16]
    rows = [ids.index(name) for name in small_ids]
    assert rows != list(range(15))
    for name in FOUR_VIEWS:
        assert np.array_equal(views[name][rows], small[name])


def test_nothing_is_downloaded_unasked(rmsl_data, server, typed):
    refused = rmsl_data("get", "mirflickr")
    assert refused.status == 2 and "--yes" in refused.err
    said = ["Huiskes", "Creative Commons", server.url, "3.1 GB", "timm/vgg16", "Disk:", "Time:"]
    assert all(words in refused.out for words in said)
    typed("")
    assert rmsl_data("get", "mirflickr").status == 1
    assert not server.probes and not server.requests and not Path("data").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["mirflicker"], "Did you mean 'mirflickr'"),
        (["corel5k"], "rmsl-data import inria"),
        (["mirflickr", "--views", "vgg16_fc8"], "Did you mean 'vgg16_fc"),
        (["mirflickr", "--photos", 25_001], "more than the 25,000"),
        (["mirflickr", "--mirror", "nowhere"], "neither a folder"),
        (["fashion", "--fast"], "no photos to encode"),
        (["nuswide", "--out", "data/downloads/nuswide.zip", "--overwrite"], "is an input"),
    ],
)
def test_bad_arguments_stop_before_any_download(rmsl_data, server, words, cause):
    refused = rmsl_data("get", *words, "--yes")
    assert refused.status == 2 and cause in refused.err and not server.requests


def test_a_run_without_a_terminal_prints_the_command(rmsl_run, server):
    status, printed = rmsl_run("experiment=table1", "dataset=nuswide")
    assert status == 2 and "rmsl-data get nuswide --out data/nuswide.h5" in printed
    assert not server.requests


@pytest.mark.slow
def test_a_run_on_a_terminal_offers_to_get_its_dataset(rmsl_run, server, typed):
    server.files = nuswide_files(as_published=True)
    typed("n")
    assert rmsl_run("dataset=nuswide")[0] == 2 and not server.requests
    typed("many", "30", "y")
    status, printed = rmsl_run("dataset=nuswide", "data_dir=elsewhere", *SMALL_TABLE)
    assert status == 0 and "1 cells run" in printed and "a random sample of 30" in printed.lower()
    assert len(content("elsewhere/nuswide.h5")[0]) == 30


@pytest.mark.slow
def test_a_killed_download_goes_on(rmsl_data, server):
    server.files = mirflickr_files(200)
    server.cuts, server.hangs = [None, 2**16], True
    words = ["get", "mirflickr", "--yes", "--unverified", "--views", "", "--photos", "20"]
    code = "from rmsl_cli.cli.data import main; main()"
    with subprocess.Popen([sys.executable, "-c", code, *words]) as process:
        deadline = time.monotonic() + 120
        while sum(part.stat().st_size for part in Path().glob("data/*/*k.zip.*.part")) < 2**16:
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        process.kill()
    assert not Path("data/mirflickr.h5").exists()
    assert rmsl_data(*words).status == 0
    assert server.requests[2:] == [("mirflickr25k.zip", f"bytes={2**16 - OVERLAP_BYTES}-")]


def idx(array):
    header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
    return gzip.compress(header + array.astype(np.uint8).tobytes())


def test_addresses_and_checksums_are_the_configs(rmsl_data, server, monkeypatch):
    monkeypatch.delenv("RMSL_MIRROR")
    downloads = []
    for part in ("train", "t10k"):
        images = np.random.default_rng(0).integers(0, 256, (20, 28, 28))
        for name, array in (("images-idx3", images), ("labels-idx1", np.arange(20) % 10)):
            name = f"{part}-{name}-ubyte.gz"
            server.files[name] = idx(array)
            checksum = f"sha256:{hashlib.sha256(server.files[name]).hexdigest()}"
            urls = [f"{server.url}/gone", f"{server.url}/{name}"]
            downloads.append(
                {"name": name, "holds": "", "urls": urls, "bytes": 1, "checksum": checksum}
            )
    origin = {"importer": "fashion", "authors": "", "terms": "", "train": 20, "test": 20}
    config = {"name": "mine", "path": "mine.h5", "get": origin | {"downloads": downloads}}
    Path("configs/dataset").mkdir(parents=True)
    Path("configs/dataset/mine.yaml").write_text(yaml.safe_dump(config))
    got = rmsl_data("get", "mine", "--config-dir", "configs", "--yes", "--photos", 10)
    assert got.status == 0 and "unverified" not in got.out + got.err
    assert content("mine.h5")[2]["Pixels"].shape == (10, 784)

    config["get"]["url"] = "mistyped"
    Path("configs/dataset/mine.yaml").write_text(yaml.safe_dump(config))
    assert "'url'" in rmsl_data("get", "mine", "--config-dir", "configs", "--yes").err


@pytest.mark.parametrize(
    ("name", "n_images"),
    [
        ("mirflickr", 25_000),
        ("nuswide", 269_648),
        ("iaprtc12", 19_296),
        ("iaprtc12-inria", 19_627),
        ("espgame", 20_770),
        ("voc2007", 9_963),
        ("voc2012", 11_540),
        ("coco2014", 122_218),
        ("coco2017", 122_218),
        ("fashion", 70_000),
    ],
)
def test_the_built_in_origins(name, n_images):
    assert DatasetConfig.parse(Catalog().load("dataset", name, "data")).origin.n_images == n_images
