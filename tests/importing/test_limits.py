"""Files that declare more than could be held are refused from their headers."""

import gzip
import io
import struct
import zipfile

import h5py
import numpy as np
import psutil
import pytest
from PIL import Image
from scipy import sparse
from scipy.io import savemat

from rmsl_cli.features.photos import BrokenPhoto, Photo
from rmsl_cli.utils import limits
from tests.features.samples import colour_network, file_bytes, noise


@pytest.fixture(autouse=True)
def small_machine(monkeypatch):
    monkeypatch.setattr(limits, "usable_memory", lambda: 3e8)


def hollow(path, labels=(1000, 2), view=(1000, 50_000_000)):
    with h5py.File(path, "w") as file:
        file.create_dataset("labels", labels, "u1", chunks=True)
        file.create_dataset("views/X", view, "f4", chunks=True)
    return path


@pytest.mark.parametrize("shapes", [{}, {"labels": (10**9, 200), "view": (10**9, 1)}])
def test_hdf5_that_declares_200_gb(tmp_path, refused, rmsl_data, shapes):
    path = hollow(tmp_path / "hollow.h5", **shapes)
    assert "declares 200.0 GB: more than the limit" in refused("arrays", path)
    assert "declares 200.0 GB" in rmsl_data("info", path).err


def test_npz_and_mat_that_declare_more_than_memory(tmp_path, refused, write):
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive, archive.open("X.npy", "w") as member:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 25_000)}
        np.lib.format.write_array_header_1_0(member, header)
    assert "a.npz needs about 200.0 GB of memory" in refused("arrays", "a.npz")
    savemat(stream := io.BytesIO(), {"X": np.ones((7, 9))})
    content = stream.getvalue().replace(struct.pack("<2i", 7, 9), struct.pack("<2i", 10**6, 10**5))
    assert "a.mat needs about 100.0 GB of memory" in refused("arrays", write("a.mat", content))


def test_sparse_files_that_would_fill_the_disk_or_memory(tmp_path, refused, write):
    sparse.save_npz(tmp_path / "X.npz", sparse.csr_array((10**6, 10**7)))
    np.save(tmp_path / "labels.npy", np.arange(10**6) % 2)
    assert "needs 40,000.0 GB and the disk" in refused("arrays", "X.npz", "labels.npy")
    attributes = "".join(f"@attribute a{n} {{0,1}}\n" for n in range(10_000))
    write("a.arff", f"@relation 'r: -C 1'\n{attributes}@data\n" + "{}\n" * 10_000)
    assert "10,000 rows of 10,000 attributes, needs about" in refused("arff", "a.arff")
    assert "20,000,000 columns" in refused("arrays", write("a.svm", "0 1:1\n1 900000000:1\n"))


def test_text_that_unpacks_past_memory(write, refused):
    write("a.csv.gz", gzip.compress(b"0,0\n" * 2**22) * 100)
    assert "the text of a.csv.gz needs about" in refused("arrays", "a.csv.gz")


def test_too_many_classes_and_too_many_labels(tmp_path, write, refused):
    np.save(tmp_path / "labels.npy", np.arange(100_001))
    assert "limit of 100,000 classes" in refused("arrays", "labels.npy")
    write("t.csv", "".join(["image,tags\n", *(f"{n}.jpg,t{n}\n" for n in range(20_000))]))
    assert "20,000 images x 20,000 classes, needs about 0.8 GB" in refused("arrays", "t.csv")


def test_nesting(tmp_path, write, refused):
    content = b"1,2\n"
    for name in ["a.csv", *["a.zip"] * 4]:
        with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
            archive.writestr(name, content)
        content = stream.getvalue()
    assert "limit of 4 levels of archives" in refused("arrays", write("a.zip", content))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["g/" * 2000 + "X"] = [[1]]
    assert "limit of 32 levels" in refused("arrays", "a.h5")


@pytest.mark.slow
def test_a_200_megapixel_jpeg_is_read_shrunk_and_a_larger_one_refused(write):
    def declaring(width, height):
        content = file_bytes(noise(0), "JPEG")
        size = struct.pack(">2H", height, width)
        return write("huge.jpg", content.replace(struct.pack(">2H", 44, 48), size, 1))

    path = write("phone.jpg", file_bytes(Image.new("L", (16_320, 12_240), 77), "JPEG"))
    image = Photo("phone", path).decode()
    assert max(image.size) < 1400 and image.getpixel((9, 9)) == (77, 77, 77)
    for side in (21_000, 60_000):
        with pytest.raises(BrokenPhoto, match="limit of 400,000,000 pixels"):
            Photo("huge", declaring(side, side)).decode()
    with pytest.raises(BrokenPhoto, match="decoding it needs about"):
        Photo("scan", write("scan.png", file_bytes(Image.new("1", (9000, 9000)), "PNG"))).decode()


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("4:memory:/job/step", "memory/job/memory.limit_in_bytes"),
        ("4:cpu,memory:/docker/abc", "cpu,memory/memory.limit_in_bytes"),
        ("0::/job/step", "job/step/memory.max"),
    ],
)
def test_a_cgroups_limit_is_seen(write, tmp_path, monkeypatch, line, file):
    monkeypatch.undo()
    monkeypatch.setattr(limits, "_MEMBERSHIP", write("cgroup", f"5:pids:/other\n{line}\n"))
    monkeypatch.setattr(limits, "_CGROUPS", tmp_path)
    write(file, "1000000\n")
    assert limits.usable_memory() == 800_000


@pytest.fixture
def as_on_windows(monkeypatch):
    """Replacing or deleting a file fails while this process has it open or mapped."""
    import os

    def guarded(call, place):
        def run(*paths, **options):
            folder = options.get("dir_fd")
            path = os.path.join(f"/proc/self/fd/{folder}" if folder else "", paths[place])
            held = [*psutil.Process().open_files(), *psutil.Process().memory_maps()]
            assert os.path.realpath(path) not in {each.path for each in held}
            return call(*paths, **options)

        return run

    monkeypatch.setattr(os, "replace", guarded(os.replace, 1))
    monkeypatch.setattr(os, "unlink", guarded(os.unlink, 0))


@pytest.mark.slow
@pytest.mark.skipif(not psutil.LINUX, reason="it reads /proc")
def test_no_file_is_replaced_or_deleted_while_open(tmp_path, write, rmsl_data, as_on_windows):
    write("t.csv", "image,tags\n0.png,sky\n1.png,sea\n")
    (tmp_path / "photos").mkdir()
    for seed in (0, 1):
        noise(seed).save(tmp_path / f"photos/{seed}.png")
    for name, tags in [("a", True), ("b", False), ("c", True)]:
        words = ["--views", colour_network(tmp_path / f"{name}.onnx"), *["--tags", "t.csv"] * tags]
        assert rmsl_data("extract", "photos", *words, "--out", "my.h5").status == 0
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("hue.fvec", struct.pack("<I3f", 3, 1, 2, 3) * 2)
        with archive.open("labels.npy", "w") as member:
            np.save(member, np.arange(2))
    assert rmsl_data("import", "arrays", "a.zip", "--out", "other.h5").status == 0


def test_the_docs_list_every_limit(request):
    page = (request.config.rootpath / "docs/reference/limits.md").read_text()
    each = (value for value in vars(limits).values() if isinstance(value, limits.Limit))
    assert not [one.what for one in each if f"| {one.what} | {one.most:,} |" not in page]
