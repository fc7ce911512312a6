"""Miniature copies of the official downloads, with their layouts and known defects."""

import gzip
import io
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.importing.benchmarks.fashion import gradient_histograms
from tests.features.samples import colour_network


def jpeg(seed=0):
    pixels = np.random.default_rng(seed).integers(0, 255, (48, 48, 3), np.uint8)
    Image.fromarray(pixels).save(stream := io.BytesIO(), "JPEG")
    return stream.getvalue()


def table_of(path, tmp_path, *overrides):
    command = [sys.executable, "-c", "from rmsl_cli.cli.run import main; main()", *overrides]
    command += [f"data_dir={path}", "method=ridge", "labeled_per_class=1", "seeds=1", "out=run"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return pd.read_csv(tmp_path / "run/results.csv")


RAR = b"Rar!\x1a\x07\x00"
NAMES = [f"actor/{row:04}_{row + 2}.jpg" for row in range(10)]
LAKE = np.array([1, 0, 1, 0, 0, 1, 1, 0, 1, 0])
SKY = np.array([0, 1, 1, 1, 0, 0, 0, 1, 1, 0])
PARTS = {"Train": slice(6), "Test": slice(6, 10)}


@pytest.fixture
def nuswide(write, tmp_path):
    """Row r's features begin with r, and the list of all images runs backwards."""

    def make(names=NAMES, photos=NAMES, lake=LAKE, parts=PARTS):
        write("nus/ConceptsList/Concepts81.txt", "sky\r\nlake\r\n")
        for part, rows in {**parts, "": slice(None, None, -1)}.items():
            prefix = "" if part else "C:\\ImageData\\Flickr\\"
            listed = "".join(prefix + name.replace("/", "\\") + "\r\n" for name in names[rows])
            write(f"nus/ImageList/{part}Imagelist.txt", listed)
            for concept, flags in {"lake": lake if part else LAKE, "sky": SKY}.items():
                name = (
                    f"TrainTestLabels/Labels_{concept}_{part}"
                    if part
                    else f"AllLabels/Labels_{concept}"
                )
                write(f"nus/Groundtruth/{name}.txt", "".join(f"{flag}\n" for flag in flags[rows]))
            features = "".join(f"{r} {9 * LAKE[r]} {9 * SKY[r]} 1 \r\n" for r in range(10)[rows])
            file = f"{part}_Normalized_CH.dat" if part else "BoW_int.dat"
            write(f"nus/Low_Level_Features/{file}", features)
        for name in photos:
            write(f"nus/Flickr/{name}", jpeg())
        return tmp_path / "nus"

    return make


def test_nuswide_with_absent_photos_stays_aligned(imported, nuswide, tmp_path):
    kept = [0, 2, 3, 4, 5, 6, 8, 9]
    result = imported("nuswide", nuswide(photos=[NAMES[row] for row in kept]))
    assert "2 of 10 photos are missing" in result.err and f"{NAMES[1]}, {NAMES[7]}" in result.err
    assert NAMES[7] in (tmp_path / "out/data.left-out.txt").read_text()
    assert result.ids == [NAMES[row] for row in kept] and result.classes == ["sky", "lake"]
    assert result.labels.tolist() == np.c_[SKY, LAKE][kept].tolist()
    assert result.views["CH"][:, 0].tolist() == result.views["BoW"][:, 0].tolist() == kept
    assert result.views["CH"].shape == (8, 4) and result.split.tolist() == [0] * 5 + [1] * 3
    assert "2 of 10 images have no class" in result.err and result.labeled.all()
    assert "train 6 (official 161,789)" in result.err
    assert result.official == ("NUS-WIDE", 269_648)


def test_nuswide_from_zips_with_a_broken_photo(imported, nuswide, write):
    root = nuswide()
    write(f"nus/Flickr/{NAMES[3]}", jpeg()[:700])
    for folder in list(root.iterdir()):
        shutil.make_archive(f"zips/{folder.name}", "zip", folder)
    result = imported("nuswide", "zips")
    assert "1 of 10 photos are broken" in result.err and NAMES[3] in result.err
    assert result.views["CH"][:, 0].tolist() == [0, 1, 2, 4, 5, 6, 7, 8, 9]


def test_an_archive_beside_its_unpacked_copy(imported, nuswide):
    root = nuswide()
    shutil.make_archive(str(root / "Flickr"), "zip", root, "Flickr")
    assert imported("nuswide", root).ids == NAMES


def test_the_stray_lake_label(imported, refused, nuswide):
    root = nuswide(photos=[], lake=np.where(np.arange(10) == 2, -1130179, LAKE))
    result = imported("nuswide", root)
    assert "Labels_lake_Train.txt, line 3: 1 stray value" in result.err and result.labels[2, 1]
    shutil.rmtree(root / "Groundtruth/AllLabels")
    assert not imported("nuswide", root).labels[2, 1]
    nuswide(lake=np.where(np.arange(10) == 2, 7, LAKE))
    assert "Labels_lake_Train.txt, line 3: '7'" in refused("nuswide", root)


@pytest.mark.parametrize("file", ["Labels_sky_Test.txt", "Test_Normalized_CH.dat"])
def test_a_file_one_line_short(refused, nuswide, file):
    (path,) = (root := nuswide(photos=[])).rglob(file)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[1:]))
    message = refused("nuswide", root)
    assert f"{file} has 3 lines" in message and "TestImagelist.txt has 4" in message


def test_nuswide_without_image_lists(imported, refused, nuswide):
    root = nuswide(photos=[], lake=np.where(np.arange(10) == 2, -1130179, LAKE))
    for name in ("Groundtruth", "ConceptsList"):
        shutil.move(root / name, root / "labels" / name)
    labels = shutil.make_archive("NUS-WIDE", "zip", root / "labels")
    result = imported("nuswide", labels, root / "Low_Level_Features")
    assert result.labels.tolist() == np.c_[SKY, LAKE].tolist() and result.ids is None
    assert result.views["CH"][:, 0].tolist() == [*range(10)]
    assert result.split.tolist() == [0] * 6 + [1] * 4
    assert "BoW_int.dat is left out" in result.err and list(result.views) == ["CH"]

    result = imported("nuswide", labels, root / "Low_Level_Features/BoW_int.dat")
    assert (
        result.labels.tolist() == np.c_[SKY, LAKE][result.views["BoW"][:, 0].astype(int)].tolist()
    )
    assert result.split is None and "add ImageList.zip to get the official split" in result.err
    assert "neither features nor a list" in refused("nuswide", labels)

    (root / "Low_Level_Features/Test_Normalized_CH.dat").write_text("1 2 3 4\n")
    message = refused("nuswide", labels, root / "Low_Level_Features")
    assert "CH.dat has 1 lines" in message and "Labels_sky_Test.txt has 4" in message


def test_a_stray_label_that_is_negative_in_all_labels(imported, nuswide):
    root = nuswide(photos=[], lake=np.where(np.arange(10) == 1, -1130179, LAKE))
    (root / "ImageList/Imagelist.txt").unlink()
    result = imported("nuswide", root)
    assert result.labels[:, 1].tolist() == LAKE.tolist() and "replaced from" in result.err


def test_packed_features_stop_the_import_until_unpacked(imported, refused, nuswide, write):
    root = nuswide()
    write("nus/NUS-WIDE-urls.rar", RAR)
    assert "unrar" not in imported("nuswide", "nus").err
    packed = write("nus/NUS_WID_Low_Level_Features.rar", RAR)
    assert list(imported("nuswide", "nus").views) == ["CH", "BoW"]
    shutil.rmtree(root / "Low_Level_Features")
    assert "unrar x nus/NUS_WID_Low_Level_Features.rar nus/\n" in refused("nuswide", "nus")
    assert f"unrar x {packed}" in refused("nuswide", root / "Groundtruth", packed)


@pytest.mark.parametrize("labels", ["", "25.jpg,sky\n26.jpg,sea\n"])
def test_packed_volumes_are_unpacked_by_their_first(refused, write, labels):
    for part in (1, 2, 3):
        write(f"my data/saiaprtc12ok.part{part}.rar", RAR)
    if labels:
        write("my data/labels.csv", labels)
    message = refused("iaprtc12", "my data")
    assert "unrar x 'my data/saiaprtc12ok.part1.rar' 'my data/'" in message
    assert message.count("unrar") == 1


def test_other_commands_say_how_to_unpack(rmsl_data, refused, write):
    write("a.7z", b"7z")
    write("tags.csv", "image,tags\n")
    assert "7z x a.7z -o./" in refused("arrays", "a.7z")
    assert "7z x a.7z" in rmsl_data("extract", "a.7z", "--tags", "tags.csv", "--out", "a.h5").err


def test_a_flat_mirror(imported, refused, nuswide):
    flat = [name.removeprefix("actor/") for name in NAMES]
    assert "found 10 photos" in imported("nuswide", nuswide(photos=flat)).out
    message = refused("nuswide", nuswide(names=[*NAMES[:9], "beach/0000_2.jpg"], photos=flat))
    assert "actor/0000_2.jpg, beach/0000_2.jpg clash" in message


def test_one_photo_in_two_folders(imported, nuswide):
    names = [*NAMES[:9], "beach/0000_2.jpg"]
    result = imported("nuswide", nuswide(names, names))
    assert result.ids == names and "1 pair(s)" in result.err and "1 with different" in result.err


@pytest.mark.slow
def test_nuswide_runs_without_photos(rmsl_data, nuswide, tmp_path):
    assert rmsl_data("import", "nuswide", nuswide(photos=[]), "--out", "d/nuswide.h5").status == 0
    table = table_of("d", tmp_path, "dataset=nuswide", "views=CH+BoW")
    assert (table.status == "ok").all() and (table["map"] > 0.5).all()


@pytest.fixture
def mirflickr(write, tmp_path):
    for number in range(1, 13):
        write(f"mir/mirflickr/im{number}.jpg", jpeg())
    write("mir/mirflickr/meta/tags/tags1.txt", "holiday\n")
    for name, text in {
        "sky": "1\r\n",
        "dog": "2\r\n10\r\n",
        "dog_r1": "2\r\n",
        "README": "Hi",
    }.items():
        write(f"mir/{name}.txt", text)
    return tmp_path / "mir"


def test_mirflickr(imported, mirflickr):
    result = imported("mirflickr", mirflickr)
    assert result.classes == ["dog", "sky"] and result.ids == [f"im{n}.jpg" for n in range(1, 13)]
    assert np.flatnonzero(result.labels[:, 0]).tolist() == [1, 9]
    assert (np.flatnonzero(result.split) + 1).tolist() == [4, 5, 9, 10]


def test_the_first_photos_of_mirflickr(imported, refused, mirflickr):
    result = imported("mirflickr", mirflickr, "--first", 5)
    assert result.ids == [f"im{n}.jpg" for n in range(1, 6)] and "left out" not in result.err
    assert result.labels[:, 0].tolist() == [0, 1, 0, 0, 0] and result.split.sum() == 2
    assert "0.02% of the 25,000 images of MIRFLICKR-25000" in result.out
    assert "they end at im12" in refused("mirflickr", mirflickr, "--first", 13)


def test_the_official_size_outlasts_new_views_and_lost_rows(rmsl_data, mirflickr):
    assert rmsl_data("import", "mirflickr", mirflickr, "--out", "m.h5").status == 0
    (mirflickr / "mirflickr/im3.jpg").unlink()
    added = rmsl_data("extract", mirflickr, "--views", "FK,BoW", "--skip-broken", "--out", "m.h5")
    assert added.status == 0, added.err
    with open_dataset("m.h5") as dataset:
        assert (len(dataset), dataset.official) == (11, ("MIRFLICKR-25000", 25_000))
        fitted = [dataset.ids[row] for row in dataset.fitted_rows("FK")]
        assert fitted == [f"im{n}.jpg" for n in (1, 2, 6, 7, 8, 11, 12)]
        assert dataset.fitted_rows("BoW") is None


@pytest.mark.parametrize("number", [0, 13])
def test_a_photo_number_out_of_range(refused, mirflickr, number):
    (mirflickr / "dog.txt").write_text(f"2\n{number}\n")
    message = refused("mirflickr", mirflickr)
    assert f"dog.txt, line 2: '{number}' is not a photo number from 1 to 12" in message


@pytest.mark.parametrize("name", ["small/im3.jpg", "mirflickr/im3.png", "old/deeper/dog.txt"])
def test_two_different_candidates_stop(refused, mirflickr, write, name):
    write(f"mir/{name}", "5\n" if name.endswith(".txt") else jpeg(1))
    message = refused("mirflickr", mirflickr)
    assert name in message and "differ" in message


def test_views_need_photos(refused, mirflickr):
    shutil.rmtree(mirflickr / "mirflickr")
    assert "no photos to make LLC from" in refused("mirflickr", mirflickr, "--views", "LLC")


@pytest.fixture
def saiapr(write, tmp_path):
    """Photo 1012 has only the rarest label, 1013 has none, and 1000 to 1013 lie in two copies."""
    write("iapr/benchmark/wlist.txt", "1\tcafé\n2\tsky\n3\t\n".encode("latin-1"))
    for top in ("benchmark/saiapr_tc-12", "benchmark/saiapr_tc-12/copy"):
        regions = "".join(
            f"{n}\t1\t{1 + n % 3 // 2}\n{n}\t2\t{1 + n % 4 // 2}\n" for n in range(1000, 1012)
        )
        write(f"iapr/{top}/01/labels.txt", regions + "1012 1 3\n")
        for number in range(1000, 1014):
            write(f"iapr/{top}/01/images/{number}.jpg", jpeg(number))
    return tmp_path / "iapr"


def test_iaprtc12(imported, saiapr):
    result = imported("iaprtc12", saiapr, "--top-classes", 2)
    assert result.classes == ["café", "sky"] and result.split.tolist() == [0, 1] * 6
    assert result.ids == [f"{number}.jpg" for number in range(1000, 1012)]
    assert result.labels[:3].tolist() == [[1, 0], [1, 1], [1, 1]]
    assert "1 photo(s) without annotation are left out: 1013" in result.err
    assert result.official == ("IAPR TC-12", 20_000)


def test_outlined_pictures_are_never_the_photos(rmsl_data, refused, saiapr, write, tmp_path):
    folder = saiapr / "benchmark/saiapr_tc-12"
    shutil.rmtree(folder / "copy")
    write("iapr/benchmark/wlist.txt", "1 rock\n2 sky-blue\n3 sea\n")
    views = f"--views={colour_network(tmp_path / 'hues.onnx')}"
    assert rmsl_data("import", "iaprtc12", saiapr, views, "--out", "clean.h5").status == 0
    for number in range(1000, 1014):
        write(folder / f"01/segmented_images/{number}.jpg", jpeg())
    result = rmsl_data("import", "iaprtc12", saiapr, views, "--out", "a.h5")
    assert "14 outlined pictures" in result.out and "earlier rmsl" not in result.err
    rmsl_data("import", "iaprtc12", saiapr, "--out", "b.h5")
    assert rmsl_data("extract", saiapr, views, "--out", "b.h5").status == 0
    with h5py.File("clean.h5") as clean, h5py.File("a.h5") as a, h5py.File("b.h5", "r+") as b:
        assert np.array_equal(a["views/hues"], clean["views/hues"])
        assert np.array_equal(b["views/hues"], clean["views/hues"])
        del b.attrs["official_name"], b.attrs["official_images"]
    assert "may have made hues from SAIAPR's segmented_images/" in rmsl_data("info", "b.h5").err
    shutil.rmtree(folder / "01/images")
    assert "holds no photos" in refused("iaprtc12", saiapr, views)


@pytest.mark.slow
def test_iaprtc12_from_photos_to_a_table(rmsl_data, saiapr, tmp_path):
    words = ["import", "iaprtc12", shutil.make_archive("iapr", "gztar", saiapr), "--top-classes", 2]
    result = rmsl_data(*words, "--views", "BoW", "--sift-step", 2, "--out", "d/iaprtc12.h5")
    assert result.status == 0, result.err
    assert {path.name for path in (tmp_path / "d").iterdir()} == {"iaprtc12.h5", ".rmsl-files.json"}
    assert "made from photos (BoW)" in rmsl_data(*words, "--out", "d/iaprtc12.h5").err
    table = table_of("d", tmp_path, "dataset=iaprtc12", "views=BoW")
    assert (table.status == "ok").all() and table["map"].between(0, 1).all()


def test_iaprtc12_descriptions_in_latin_1(imported, write):
    write("iapr/dictionary.txt", "café\ntree\n")
    for number, text in {25: "a café & trees", 26: "a tree", 27: None}.items():
        write(f"iapr/images/00/{number}.jpg", jpeg())
        if text:
            content = f"<DOC><DESCRIPTION>{text};</DESCRIPTION></DOC>".encode("latin-1")
            write(f"iapr/annotations_complete_eng/00/{number}.eng", content)
    result = imported("iaprtc12", "iapr")
    assert result.classes == ["café", "tree"] and result.labels.tolist() == [[1, 1], [0, 1]]
    assert "1 photo(s) without annotation" in result.err


def test_fashion(imported, refused, write):
    images = np.random.default_rng(0).integers(0, 256, (5, 28, 28), np.uint8)
    for part, rows in {"train": slice(3), "t10k": slice(3, 5)}.items():
        for name, values in {
            "images": images[rows],
            "labels": np.uint8([9, 0, 1, 2, 9])[rows],
        }.items():
            data = bytes([0, 0, 8, values.ndim]) + np.array(values.shape, ">u4").tobytes()
            file = f"f/{part}-{name}-idx{values.ndim}-ubyte.gz"
            path = write(file, gzip.compress(data + values.tobytes()))
    result = imported("fashion", "f")
    assert np.allclose(255 * result.views["Pixels"], images.reshape(5, -1))
    assert result.labels.argmax(axis=1).tolist() == [9, 0, 1, 2, 9] and result.split.sum() == 2
    assert result.official == ("Fashion-MNIST", 70_000)
    path.write_bytes(path.read_bytes()[:-9])
    assert "incomplete" in refused("fashion", "f")


def test_gradient_histograms_of_ramps():
    down, right = np.indices((28, 28), np.uint8)
    flat, steep = gradient_histograms(np.stack([right, down]))[:, 9 * 24 : 9 * 25] ** 2
    # 0 degrees is the first orientation; 90 lies midway between the fifth and the sixth.
    assert np.allclose(flat / flat.sum(), np.eye(9)[0], atol=1e-5)
    assert np.allclose(steep / steep.sum(), np.eye(9)[[4, 5]].mean(axis=0), atol=1e-5)
