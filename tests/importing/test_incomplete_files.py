"""Absent views, unknown labels and given folds: in the dataset file, and on their way into it."""

import h5py
import numpy as np
import pytest
from scipy.io import savemat

import rmsl_cli as rmsl
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.data.writer import extend_dataset, write_dataset
from rmsl_cli.errors import InputError

X = np.arange(1.0, 61).reshape(20, 3)
Y = np.eye(4, dtype=int)[np.arange(20) % 4]
HAS = np.arange(20) % 3 > 0
KNOWN = np.arange(80).reshape(20, 4) % 7 > 0
FOLDS = np.array([np.arange(20) % 3, np.arange(20) % 2])


def stored(path, **parts):
    with h5py.File(path, "w") as file:
        file.update({"views/A": X, "views/B": -X, "labels": Y} | parts)
    return path


def cells(*items):
    cell = np.empty((1, len(items)), object)
    for place, item in enumerate(items):
        cell[0, place] = item
    return cell


@pytest.mark.parametrize("negative", [0, -1])
def test_what_a_mask_hides_is_never_read(tmp_path, negative):
    parts = {"views/A": np.where(HAS[:, None], X, np.nan), "present/A": HAS, "known": KNOWN}
    parts["labels"] = np.where(KNOWN, np.where(Y, 1, negative), 9)
    with open_dataset(stored(tmp_path / "a.h5", **parts)) as dataset:
        assert (dataset.read("A", np.arange(20)) == X * HAS[:, None]).all()
        assert dataset.summarize("A").zero_rows == 0
        assert (dataset.labels == Y * KNOWN).all() and dataset.labeled.all()


def test_a_file_is_version_2_only_if_it_must_be(tmp_path):
    def version(**masks):
        write_dataset(tmp_path / "a.h5", rmsl.from_arrays({"A": X, "B": X}, Y, **masks))
        with h5py.File(tmp_path / "a.h5") as file:
            return file.attrs["format_version"]

    assert version() == version(present=np.ones((20, 2)), known=np.ones((20, 4))) == 1
    assert version(present=np.c_[HAS, ~HAS]) == version(known=KNOWN) == version(folds=FOLDS) == 2


def test_masks_follow_their_rows_when_a_file_is_extended(tmp_path):
    parts = {"present/A": HAS, "present/B": ~HAS, "known": KNOWN, "folds": FOLDS}
    path = stored(tmp_path / "a.h5", **parts, **{"fold_masks/1/known": ~KNOWN})
    with extend_dataset(path, replace=["B"], keep=np.arange(5, 20)) as writer:
        writer.add_view("B", X[5:])
    with open_dataset(path) as dataset:
        assert {view: list(has) for view, has in dataset.masks.present.items()} == {
            "A": list(HAS[5:])
        }
        assert (dataset.masks.known == KNOWN[5:]).all() and not dataset.folds[0].masks
        assert (dataset.folds[1].parts == FOLDS[1, 5:]).all()
        assert (dataset.folds[1].masks.known == ~KNOWN[5:]).all()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"present/C": HAS}, "/present.*'C'"),
        ({"present/A": HAS[1:]}, r"/present/A has shape \(19,\)"),
        ({"present": HAS}, "/present must be a group"),
        ({"known": KNOWN.T}, "/known has shape.*20 x 4"),
        ({"folds": FOLDS + 1}, "/folds, row 1, column 3.* is 3"),
        ({"folds": FOLDS, "fold_masks/2/known": KNOWN}, "Number the folds from 0"),
        ({"folds": FOLDS, "fold_masks/0/present/A": 2 * HAS}, "/fold_masks/0/present/A, row 2"),
    ],
)
def test_a_faulty_mask_is_located(tmp_path, parts, message):
    with pytest.raises(InputError, match=message):
        open_dataset(stored(tmp_path / "a.h5", **parts))


@pytest.mark.parametrize("gap", ["NaN", "NA", "", "npz", "mat"])
def test_rows_of_nan_are_absent_views(imported, write, gap):
    holed = np.where(HAS[:, None], X, np.nan)
    if gap == "npz":
        np.savez(source := "a.npz", A=holed, Y=Y)
    elif gap == "mat":
        savemat(source := "a.mat", {"A": holed.T, "Y": Y})
    else:
        rows = (",".join(map(str, [i, *row, i % 4])) for i, row in enumerate(holed))
        source = write("A.csv", ",a,b,c,label\n" + "\n".join(rows).replace("nan", gap))
    result = imported("arrays", source)
    assert (result.masks.present["A"] == HAS).all() and (result.views["A"][HAS] == X[HAS]).all()
    assert "7 rows of NaN" in result.err and "absent for 7 images" in result.out


@pytest.mark.parametrize(
    ("absent", "unknown", "options"),
    [(0, np.nan, []), (-1, np.nan, []), (-1, 0, ["0"]), (0, -1, ["-1"])],
)
def test_partly_known_labels_are_kept(imported, absent, unknown, options):
    savemat("a.mat", {"X": X, "Y": np.where(KNOWN, np.where(Y, 1, absent), unknown)})
    result = imported("arrays", "a.mat", *(f"--unknown-label={each}" for each in options))
    assert (result.masks.known == KNOWN).all() and (result.labels == Y * KNOWN).all()
    assert "12 labels, in 12 of the labelled images" in result.out


def test_unknown_labels_in_a_table_follow_their_images(imported, write):
    rows = [f"i{i},{','.join(row)}" for i, row in enumerate(np.where(KNOWN, Y.astype(str), "?"))]
    labels = write("labels.csv", "\n".join(["id,a,b,c,d", *reversed(rows)]))
    view = write("hue.csv", "id,u,v\n" + "".join(f"i{i},{i},2.5\n" for i in range(20)))
    write("ids.txt", "".join(f"i{i}\n" for i in range(20)))
    result = imported("arrays", view, labels, "ids.txt")
    assert (result.masks.known == KNOWN).all() and (result.labels == Y * KNOWN).all()


@pytest.fixture
def benchmark(rmsl_data):
    def save(name="folds.mat", **changes):
        savemat("data.mat", {"X": cells(X, X[:, :2].T), "label": 2 * Y - 1})
        order = np.arange(20, 0, -1)[:, None]
        content = {
            "folds_data": cells(np.c_[HAS, ~HAS], np.c_[~HAS, HAS]),
            "folds_label": cells(KNOWN, ~KNOWN),
            "folds_sample_index": cells(order, order[::-1]),
        }
        savemat(name, content | changes)
        return "data.mat", name

    return save


def test_the_benchmarks_files_import_as_they_are(imported, refused, benchmark):
    result = imported("arrays", *benchmark())
    first, second = result.folds
    assert second.parts.tolist() == [0] * 14 + [2] * 3 + [1] * 3 == first.parts[::-1].tolist()
    assert (first.masks.present["X1"] == HAS).all() and (second.masks.present["X1"] == ~HAS).all()
    assert (second.masks.known == ~KNOWN).all() and not result.masks and (result.labels == Y).all()
    assert "Use it as it is" in refused("arrays", "out/data.h5")
    renamed = imported("arrays", *benchmark(), "--views", "second=X2")
    assert (renamed.folds[0].masks.present["second"] == ~HAS).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"folds_label": cells(KNOWN)}, "folds_label 1"),
        ({"folds_label": cells(KNOWN, KNOWN[:, :3])}, "folds_label{2} has 3 columns"),
        ({"folds_data": cells(HAS[:, None], HAS[:, None])}, "is for 1 views"),
        ({"folds_sample_index": cells(*[np.arange(20)] * 2)}, "from 1 to 20"),
    ],
)
def test_a_fold_file_of_other_data_is_refused(refused, benchmark, changes, message):
    assert message in refused("arrays", *benchmark(**changes))


def test_two_fold_files_are_refused(refused, benchmark):
    assert "Name one" in refused("arrays", *benchmark(), benchmark("other.mat")[1])
