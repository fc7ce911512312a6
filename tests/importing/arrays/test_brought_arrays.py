"""Features and labels as other fields keep them."""

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from safetensors.numpy import save_file
from scipy.io import savemat

X = np.array([[0.5, 0, -1.25, 0], [0, 2, 0, 0], [1, 0, 0, 0.25], [0, -1, 1, 3]])
Y = np.array([[1, 0, 1], [0, 1, 0], [0, 0, 0], [1, 1, 0]])
LIBSVM = "0,2 1:0.5 3:-1.25\n1 2:2\n 1:1 4:0.25\n0,1 2:-1 3:1 4:3\n"
ARFF = (
    "@relation 'r: -C 2'\n@attribute sky {0,1}\n@attribute sea {0,1}\n@attribute x numeric\n@data\n"
)


def test_parts_are_joined_by_heading(write, imported, refused):
    write("t/train.csv", "red,area,label\n1,100,a\n2,200,b\n")
    write("t/test.csv", "label,Area,red\na,300,3\nb,400,4\n")
    assert imported("arrays", "t").views["Features"].tolist() == [
        [1, 100],
        [2, 200],
        [3, 300],
        [4, 400],
    ]
    write("t/test.csv", "blue,area,label\n3,300,a\n4,400,b\n")
    assert "(blue, red). Make them alike, or give --by-position" in refused("arrays", "t")
    assert imported("arrays", "t", "--by-position").views["Features"][:, 0].tolist() == [1, 2, 3, 4]


def test_arff_parts_are_joined_by_attribute(write, imported):
    head = "@relation 'r: -C 1'\n@attribute sky {{0,1}}\n"
    head += "@attribute {} real\n@attribute {} real\n@data\n"
    write("r/r-train.arff", head.format("x", "y") + "1,1,10\n")
    write("r/r-test.arff", head.format("y", "x") + "0,20,2\n")
    assert imported("arff", "r").views["Features"].tolist() == [[1, 10], [2, 20]]


@pytest.mark.parametrize(
    "names",
    [
        ["VDatabase", "YDatabase", "databaseL", "VTest", "YTest", "testL"],
        ["V_db", "Y_db", "L_db", "V_query", "Y_query", "L_query"],
    ],
)
def test_a_database_and_its_queries_are_the_two_parts(tmp_path, imported, refused, names):
    rng = np.random.default_rng(0)
    arrays = [rng.integers(2, size=(n, width)) for n in (16, 8) for width in (6, 9, 4)]
    savemat(tmp_path / "hash.mat", dict(zip(names, arrays, strict=True)))
    assert "Choose with --labels L or" in refused("arrays", "hash.mat")
    result = imported("arrays", "hash.mat", "--labels", "L")
    assert result.split.tolist() == [0] * 16 + [1] * 8
    assert {name: view.shape[1] for name, view in result.views.items()} == {"V": 6, "Y": 9}
    assert (result.labels == np.vstack(arrays[2::3])).all()


def test_a_second_copy_of_the_labels_is_never_a_view(tmp_path, imported):
    savemat(tmp_path / "a.mat", {"X": np.tile(X, 2), "Y": Y.T, "gt": Y})
    assert list(imported("arrays", "a.mat", "--labels", "gt").views) == ["X"]


@pytest.mark.parametrize(("name", "text"), [("a.libsvm", LIBSVM), ("a.txt", f"4 4 3\n{LIBSVM}")])
def test_libsvm(write, imported, refused, name, text):
    result = imported("arrays", write(name, text))
    assert (result.views["Features"] == X).all() and (result.labels == Y).all()
    line = text.count("\n")
    assert f"{name}, line {line} is not" in refused("arrays", write(name, text[:-2] + "x\n"))


def test_libsvm_parts_share_their_columns_and_classes(write, imported):
    write("s/train.svm", "1 1:1\n2 2:1\n")
    write("s/test.svm", "7 3:1\n")
    result = imported("arrays", "s")
    assert (result.views["Features"] == np.eye(3)).all() and (result.labels == np.eye(3)).all()
    assert result.classes == ["1", "2", "7"] and result.split.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    "rows", ["1,0,0.5\n0,1,1.5\n?,?,2.5\n1,?,3.5", "{0 1,2 .5}\n{1 1}\n{0 ?,1 ?}\n{0 1,1 ?}"]
)
def test_a_question_mark_in_arff_is_an_unknown_label(write, imported, rows):
    result = imported("arff", write("r.arff", ARFF + rows))
    assert result.labeled.tolist() == [True, True, False, True]
    assert result.masks.known[3].tolist() == [True, False] and result.labels[3, 0]


def test_safetensors_parquet_and_workbooks(tmp_path, imported):
    save_file({"hue": np.tile(X, 2), "labels": Y}, tmp_path / "a.safetensors")
    result = imported("arrays", "a.safetensors")
    assert (result.views["hue"][:, :4] == X).all() and (result.labels == Y).all()

    words, book = ["a", "b", "a", "b"], openpyxl.Workbook()
    pq.write_table(pa.table({"hue": X.tolist(), "label": words}), tmp_path / "vectors.parquet")
    pq.write_table(pa.table(dict(zip("pqrs", X.T, strict=True)) | {"label": words}), "a.parquet")
    for row in [[*"pqrs", "label"], *([*x, w] for x, w in zip(X.tolist(), words, strict=True))]:
        book.active.append(row)
    book.save("a.xlsx")
    for name in ("vectors.parquet", "a.parquet", "a.xlsx"):
        result = imported("arrays", name)
        (view,) = result.views.values()
        assert (view == X).all() and result.labels[:, 0].tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.safetensors", b"\x10" + bytes(20), "no whole safetensors file"),
        ("a.feather", b"ARROW1\0\0", "Save it as CSV"),
        ("a.db", b"SQLite format 3\0", "an SQLite database"),
    ],
)
def test_a_format_that_is_not_read_is_named(write, refused, name, content, cause):
    assert cause in refused("arrays", write(name, content))


def test_one_view_under_two_names_is_warned_of(tmp_path, imported):
    wide = np.tile(X, 2)
    np.savez(tmp_path / "a.npz", hue=wide, other=wide + 1, again=np.float32(wide).T, labels=Y)
    assert imported("arrays", "a.npz").err.count("view again is a copy of view hue") == 1
    np.save("b.npy", wide + 1)
    assert "view b is a copy of view other" in imported("arrays", "a.npz", "b.npy").err


def test_a_column_of_a_table_of_numbers_is_used_or_named(write, imported):
    write("a.csv", ",id,image,x,note,age,label\n0,7,a.jpg,1,p,30,u\n1,8,b.jpg,2,q,40,v\n")
    result = imported("arrays", "a.csv", "--ignore-columns", "age")
    assert result.views["a"].tolist() == [[1], [2]] and result.ids == ["a.jpg", "b.jpg"]
    assert "not used: 1, id" in result.err and "not used: age" in result.err
    assert "a.csv:note" in result.out
