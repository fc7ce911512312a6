import shutil

import h5py
import numpy as np
import pytest
from PIL import Image

from rmsl_cli.cli.data import extract
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.features.collection import Workspace, check_photos
from rmsl_cli.features.encoder import BATCH_PHOTOS
from rmsl_cli.features.networks.pretrained import Pretrained
from rmsl_cli.features.photos import find_photos
from rmsl_cli.features.sift import handcrafted
from tests.features.samples import COLOURS, colour_network, network_at, noise, painted

NAMES = list(COLOURS)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """40 photos, red, green and blue in turn: 30 train, 9 test, and one that is not listed."""
    monkeypatch.chdir(tmp_path)
    for kind, width in {"LLC": 32, "FK": 12, "BoW": 16}.items():
        monkeypatch.setitem(handcrafted.WIDTHS, kind, width)
    monkeypatch.setattr(handcrafted, "GAUSSIANS", 4)
    (tmp_path / "photos").mkdir()
    for number in range(40):
        painted([NAMES[number % 3]], number).save(f"photos/im{number}.png")
    rows = [f"im{n}.png,{'train' if n < 30 else 'test'},{NAMES[n % 3]}\n" for n in range(39)]
    (tmp_path / "tags.csv").write_text("image,split,tags\n" + "".join(reversed(rows)))
    colour_network(tmp_path / "hues.onnx")
    return tmp_path


def run(line):
    args = extract.build_parser().parse_args(["--jobs=2", *line.split()])
    assert extract.run(args) == 0
    with open_dataset(args.out) as dataset:
        return {name: view[()] for name, view in dataset.views.items()}


@pytest.mark.slow
def test_rows_labels_and_split_stay_aligned(capsys):
    views = run("photos --tags tags.csv --views llc,FK+bow,hues.onnx --out a.h5")
    widths = {name: view.shape[1] for name, view in views.items()}
    assert widths == {"LLC": 32, "FK": 12, "BoW": 16, "hues": 3}
    assert views["hues"].argmax(axis=1).tolist() == [n % 3 for n in range(40)]
    np.testing.assert_allclose(np.linalg.norm(views["LLC"], axis=1), 1, atol=1e-6)
    with open_dataset("a.h5") as dataset:
        assert dataset.ids == [f"im{n}.png" for n in range(40)]
        is_red = dataset.labels[:, dataset.classes.index("red")]
        assert np.flatnonzero(is_red).tolist() == list(range(0, 39, 3))
        assert dataset.split.nonzero()[0].tolist() == [*range(30, 39)]
        assert (~dataset.labeled).nonzero()[0].tolist() == [39]
    assert "40 photos (1 unlabelled)" in capsys.readouterr().out


@pytest.mark.slow
def test_encoders_are_fitted_on_training_photos_only():
    line = "photos --tags tags.csv --views LLC,FK,BoW --out {0}.h5 --cache {0}"
    before = run(line.format("a"))
    noise(0).save("photos/im35.png")
    other_test_photo = run(line.format("b"))
    noise(1).save("photos/im5.png")
    other_training_photo = run(line.format("c"))
    for name, rows in before.items():
        assert (abs(other_test_photo[name] - rows).max(axis=1) > 1e-5).nonzero()[0].tolist() == [35]
        assert not np.allclose(other_training_photo[name][0], rows[0], atol=1e-3)


@pytest.mark.slow
def test_new_photos_are_encoded_like_the_stored_ones(folder):
    first = run("photos --tags tags.csv --views LLC,FK,BoW,hues.onnx --out a.h5")
    (folder / "new").mkdir()
    shutil.copy("photos/im33.png", "new/x.png")
    (folder / "new.csv").write_text("image,tags\nx.png,red\n")
    second = run("new --tags new.csv --like a.h5 --out b.h5 --cache empty")
    for name, rows in first.items():
        np.testing.assert_allclose(second[name], rows[[33]], atol=1e-6)
    with h5py.File("a.h5", "r+") as file:
        file["encoders/LLC/words"][0, 0] += 1
    with pytest.raises(InputError, match="LLC: its stored encoder is damaged"):
        run("new --tags new.csv --like a.h5 --out c.h5")


@pytest.mark.slow
def test_a_stopped_run_resumes_and_a_changed_photo_is_encoded_again(folder, monkeypatch):
    line = "photos --tags tags.csv --views hues.onnx --out a.h5"
    sizes = []
    encode = Pretrained.encode

    def watched(self, batch, stop=False):
        if stop and len(batch.images) < BATCH_PHOTOS:
            raise KeyboardInterrupt
        sizes.append(len(batch.images))
        return encode(self, batch)

    monkeypatch.setattr(Pretrained, "encode", lambda *args: watched(*args, stop=True))
    with pytest.raises(KeyboardInterrupt):
        run(line)
    assert not (folder / "a.h5").exists()
    monkeypatch.setattr(Pretrained, "encode", watched)
    resumed = run(line)["hues"]
    assert sizes == [16, 16, 8]
    painted(["blue"], 99).save("photos/im0.png")
    changed = run(line)["hues"]
    assert sizes[3:] == [1]
    assert (resumed[0].argmax(), changed[0].argmax()) == (0, 2)
    assert np.array_equal(run(f"{line} --cache empty --jobs 1")["hues"], changed)


def test_only_a_few_batches_are_in_flight():
    started = []
    results = Workspace(jobs=2).map(started.append, range(100 * BATCH_PHOTOS), "")
    for done, _ in enumerate(results):
        assert len(started) <= done + 4


def test_views_are_added_to_a_file_in_its_own_row_order(folder):
    with h5py.File("a.h5", "w") as file:
        file["views/own"], file["labels"] = [[5.0], [1.0], [3.0]], np.eye(3, dtype=int)
        file["ids"] = ["im5.png", "gone.png", "im3.png"]
    with pytest.raises(InputError, match=r"1 of 3 photos .* gone\.png.*--skip-broken"):
        run("photos --views hues.onnx --out a.h5")
    with pytest.raises(InputError, match="own that was not made from photos"):
        run("photos --views OWN=hues.onnx --out a.h5")
    with pytest.warns(DataWarning, match="rows are removed"):
        views = run("photos --views hues.onnx --out a.h5 --skip-broken")
    assert views["own"].tolist() == [[5], [3]]
    assert views["hues"].argmax(axis=1).tolist() == [2, 0]


@pytest.mark.slow
def test_new_tags_keep_the_other_views_only_while_those_are_valid(folder):
    line, tags = "photos --tags tags.csv --out a.h5 --views", folder / "tags.csv"
    bag = run(f"{line} BoW")["BoW"]
    tags.write_text(tags.read_text().replace("red", "rose"))
    assert np.array_equal(run(f"{line} hues.onnx")["BoW"], bag)
    with open_dataset("a.h5") as dataset:
        assert dataset.classes == ["blue", "green", "rose"]
        assert dataset.encoder("BoW")["words"].shape == (16, 128)
    tags.write_text(tags.read_text().replace("train", "test", 1))
    with pytest.raises(InputError, match="BoW were fitted on another training split"):
        run(f"{line} hues.onnx")
    noise(0).save("photos/more.png")
    with pytest.raises(InputError, match=r"of other photos.*--overwrite"):
        run(f"{line} hues.onnx")
    assert list(run(f"{line} hues.onnx --overwrite")) == ["hues"]


def test_a_skipped_photo_leaves_with_its_labels(folder):
    (folder / "photos/im1.png").write_bytes(b"")
    with pytest.warns(DataWarning, match="1 of 40"):
        hues = run("photos --tags tags.csv --views hues.onnx --out a.h5 --skip-broken")["hues"]
    with open_dataset("a.h5") as dataset:
        given = [dataset.classes[row.argmax()] for row in dataset.labels[:38]]
    assert given == [NAMES[row.argmax()] for row in hues[:38]]
    assert given[:2] == ["red", "blue"]


def test_blank_photos_give_narrow_equal_rows(folder):
    (folder / "blank").mkdir()
    for name in ("white", "black"):
        Image.new("RGB", (9, 9), name).save(f"blank/{name}.png")
    (folder / "two.csv").write_text("image,tags\nwhite.png,day\nblack.png,night\n")
    with pytest.warns(DataWarning) as caught:
        views = run("blank --tags two.csv --views LLC,FK,BoW --out a.h5")
    assert all(np.array_equal(white, black) for white, black in views.values())
    one_colour, no_split, narrow, *_ = (str(warning.message) for warning in caught)
    assert "2 photos decode to nearly one colour" in one_colour
    assert "no train/test split" in no_split and "LLC has a width of 1 and not 32" in narrow


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("photos --views BoW --out a.h5", "needs labels"),
        ("photos --tags tags.csv --out a.h5", "no view was named"),
        ("photos --tags tags.csv --views BoW --out photos", "is a folder"),
        ("photos --tags tags.csv --views BoW --out tags.csv/a.h5", "cannot be written"),
        ("photos --tags tags.csv --views BoW --out tags.csv --overwrite", "is an input"),
    ],
)
def test_mistakes_are_refused_before_any_work(folder, line, message):
    with pytest.raises(InputError, match=message):
        run(line)
    assert not (folder / "cache").exists()


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["files-*", "FK-*.sqlite", "FK-*.npz", "BoW-*.npz"])
def test_zeros_in_a_cache_file_are_found_and_made_again(folder, pattern):
    line = "photos --tags tags.csv --views FK,BoW --out a.h5"
    sound = run(line)
    (path,) = (folder / "cache").glob(pattern)
    with path.open("rb+") as file:
        file.seek(path.stat().st_size // 2 if path.suffix == ".npz" else 4096)
        file.write(bytes(2048))
    with pytest.warns(DataWarning, match=f"{path.name} is damaged"):
        again = run(line)
    for name, rows in sound.items():
        np.testing.assert_allclose(again[name], rows, atol=1e-6)


def test_a_changed_byte_costs_one_photo(folder, monkeypatch):
    line = "photos --tags tags.csv --views hues.onnx --out a.h5"
    sizes = []
    encode = Pretrained.encode
    sound = run(line)["hues"]
    (path,) = (folder / "cache").glob("network-*")
    row = sound[7].tobytes()
    path.write_bytes(path.read_bytes().replace(row, bytes([row[0] ^ 1]) + row[1:]))

    def watched(self, batch):
        sizes.append(len(batch.images))
        return encode(self, batch)

    monkeypatch.setattr(Pretrained, "encode", watched)
    with pytest.warns(DataWarning, match="checksum in 1 of its entries"):
        assert np.array_equal(run(line)["hues"], sound)
    assert sizes == [1]


def test_rows_lost_after_encoding_are_made_again(folder):
    photos, _ = check_photos(find_photos(folder / "photos").photos, Workspace())
    encoder = network_at("hues.onnx")
    photos.encode({"hues": encoder})
    shutil.rmtree(folder / "cache")
    assert np.vstack(list(photos.blocks(encoder))).argmax(axis=1).tolist() == [
        n % 3 for n in range(40)
    ]
