import io
import shutil

import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

X = np.arange(24).reshape(6, 4) + 0.5
Z = np.arange(18.0).reshape(6, 3) + 1
IDS = np.array([1, 2, 3, 1, 2, 2])
Y = np.eye(3, dtype=int)[IDS - 1]

pytestmark = pytest.mark.usefixtures("rmsl_data")


def lines(values, separator=",", end="\n"):
    return "".join(separator.join(map(str, np.atleast_1d(row))) + end for row in values)


def cell(shape, *items):
    result = np.empty(len(items), object)
    for place, item in enumerate(items):
        result[place] = item
    return result.reshape(shape)


def save_v73(path, variables):
    with h5py.File(path, "w", userblock_size=512) as file:

        def store(name, value):
            if sparse.issparse(value):
                group = file.create_group(name)
                group["data"], group["ir"], group["jc"] = value.data, value.indices, value.indptr
                group.attrs["MATLAB_sparse"] = value.shape[0]
            elif value.dtype == object:
                items = [store(f"#refs#/{name}{i}", item) for i, item in enumerate(value.ravel())]
                file[name] = np.array(items, h5py.ref_dtype).reshape(value.shape).T
            else:
                file[name] = np.atleast_2d(value).T
            return file[name].ref

        for name, value in variables.items():
            store(name, value)


def only_view(result):
    (view,) = result.views.values()
    return view.tolist()


@pytest.mark.parametrize("save", [savemat, save_v73])
@pytest.mark.parametrize("view", [X, X.T, sparse.csc_matrix(X), sparse.csc_matrix(X.T)])
def test_one_view_in_any_matlab_form(imported, save, view):
    save("a.mat", {"X": view, "Y": IDS})
    result = imported("arrays", "a.mat")
    assert only_view(result) == X.tolist() and (result.labels == Y).all()


@pytest.mark.parametrize("save", [savemat, save_v73])
@pytest.mark.parametrize("shape", [(1, 2), (2, 1)])
def test_a_cell_of_views(imported, save, shape):
    save("a.mat", {"X": cell(shape, X, Z.T), "gt": IDS})
    views = imported("arrays", "a.mat").views
    assert views["X1"].tolist() == X.tolist() and views["X2"].tolist() == Z.tolist()


def test_a_struct_with_class_names(imported):
    names = cell((1, 3), "sky", "sea", "sun")
    savemat("a.mat", {"set": {"hue": X, "labels": Y, "class_names": names, "n": 6}})
    result = imported("arrays", "a.mat")
    assert list(result.views) == ["hue"] and result.classes == ["sky", "sea", "sun"]
    assert "not used: a.mat:set/n" in result.out


def test_a_square_view_needs_the_orientation_option(imported, refused):
    square = np.arange(36).reshape(6, 6)
    savemat("a.mat", {"X": square, "Y": IDS})
    assert "--samples" in refused("arrays", "a.mat")
    assert only_view(imported("arrays", "a.mat", "--samples", "columns")) == square.T.tolist()


def test_rival_labels_need_the_variable_option_and_never_become_a_view(imported, refused):
    savemat("a.mat", {"X": X, "Y": Y[::-1], "gt": IDS})
    assert "a.mat:Y, a.mat:gt. Choose with --labels" in refused("arrays", "a.mat")
    result = imported("arrays", "a.mat", "--labels", "gt")
    assert list(result.views) == ["X"] and (result.labels == Y).all()


def test_small_integers_do_not_wrap_round(imported):
    savemat("a.mat", {"X": np.array([[10], [200]], np.uint8), "Y": [1, 2]})
    first, second = imported("arrays", "a.mat").views["X"]
    assert ((first - second) ** 2).sum() == 36100


def test_no_digit_is_lost(imported):
    np.savez("a.npz", X=X.astype(int) + 2**24, Y=IDS)
    assert imported("arrays", "a.npz").views["X"][0, 1] == 2**24 + 1


TABLES = {
    "trailing space": lines(X, " ", " \n"),
    "trailing tab, CRLF": lines(X, "\t", "\t\r\n"),
    "trailing comma": lines(X, ",", ",\n"),
    "header and index": ",a,b,c,d\n" + "".join(f"{i},{lines([row])}" for i, row in enumerate(X)),
    "pandas defaults": ",0,1,2,3\n" + "".join(f"{i},{lines([row])}" for i, row in enumerate(X)),
    "R row names": "a b c d\n" + "".join(f'"{i + 1}" {lines([r], " ")}' for i, r in enumerate(X)),
    "decimal commas": lines(X, ";").replace(".", ","),
    "title and comment": "# made today\nMy features,,,\n\na,b,c,d\n" + lines(X),
    "UTF-16": lines(X, "\t").encode("utf-16"),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_text_tables(imported, write, table):
    result = imported("arrays", write("hue.csv", table), write("labels.txt", lines(IDS)))
    assert result.views["hue"].tolist() == X.tolist() and result.ids is None


@pytest.mark.parametrize("column", [0, 1])
@pytest.mark.parametrize("row", [0, 2])
@pytest.mark.parametrize("value", ["NaN", "inf", "", "?", "#DIV/0!", "#N/A", "####"])
def test_a_missing_value_is_located(refused, write, value, row, column):
    cells = X.astype(object)
    cells[row, column] = value
    message = refused("arrays", write("hue.csv", lines(cells)), write("y.txt", lines(IDS)))
    assert f"view hue, row {row + 1}, column {column + 1}" in message


def test_a_name_that_starts_with_a_hash_is_no_comment(imported, write):
    table = "id,f,label\n#1,1.5,cat\n# a note, 2 words\n#2,2.5,dog\nc,3.5,cat\n"
    result = imported("arrays", write("t.csv", table))
    assert result.ids == ["#1", "#2", "c"] and only_view(result) == [[1.5], [2.5], [3.5]]


def test_a_final_full_stop_makes_no_new_class_or_split(imported, write):
    table = "f,split,label\n1.5,train.,cat.\n2.5,test,dog\n3.5,train,cat\n"
    result = imported("arrays", write("t.csv", table))
    assert result.classes == ["cat", "dog"] and result.split.tolist() == [0, 1, 0]


def test_a_gap_in_the_first_row_is_not_taken_for_a_title(refused, write):
    table = write("t.csv", "id,f,g,label\na,,2,cat\nb,3,4,dog\nc,5,6,cat\n")
    assert "view t, row 1, column 1 (line 2) is blank" in refused("arrays", table)


def test_classes_may_be_named_like_special_columns(imported, write):
    labels = write("labels.csv", "picture,target,set\n" + lines(Y))
    result = imported("arrays", write("hue.csv", lines(X)), labels)
    assert result.classes == ["picture", "target", "set"] and (result.labels == Y).all()


def test_a_nan_in_a_binary_file_is_located(refused):
    np.savez("a.npz", hue=np.where(X == 9.5, np.nan, X), y=IDS)
    assert "view hue, row 3, column 2" in refused("arrays", "a.npz")


def test_an_ambiguous_comma_needs_the_decimal_option(imported, refused, write):
    files = write("x.csv", "1,500;2;1\n3;4,250;1\n"), write("y.csv", "1\n2\n")
    assert "--decimal" in refused("arrays", *files)
    assert only_view(imported("arrays", *files, "--decimal", ".")) == [[1500, 2, 1], [3, 4250, 1]]
    assert only_view(imported("arrays", *files, "--decimal", ",")) == [[1.5, 2, 1], [3, 4.25, 1]]


def test_views_of_different_lengths(refused):
    np.savez("a.npz", hue=X, sift=Z[:5], labels=IDS)
    message = refused("arrays", "a.npz")
    assert "sift is 5 x 3" in message and "6 images" in message and "view hue" in message


def test_one_table_with_names_split_and_labels(imported, write):
    table = "image,f1,f2,split,class\na.jpg,1,2.5,train,cat\nb.jpg,3,4,test,dog\nc.jpg,5,6,train,\n"
    result = imported("arrays", write("pets.csv", table))
    assert result.views["pets"].tolist() == [[1, 2.5], [3, 4], [5, 6]]
    assert (result.classes, result.ids) == (["cat", "dog"], ["a.jpg", "b.jpg", "c.jpg"])
    assert result.split.tolist() == [0, 1, 0] and result.labeled.tolist() == [1, 1, 0]


@pytest.mark.parametrize("header", ["", "0,1,2,3,species\n"])
def test_a_column_of_repeating_words_is_the_labels(imported, write, header):
    words = np.array(["ash", "elm", "oak"])[IDS - 1]
    result = imported("arrays", write("t.csv", header + lines(np.c_[X, words])))
    assert only_view(result) == X.tolist() and (result.labels == Y).all()


def test_linked_views_are_copied_in(imported):
    with h5py.File("far.h5", "w") as far, h5py.File("a.h5", "w") as file:
        far["Z"], file["views/Z"], file["labels"] = Z, h5py.ExternalLink("far.h5", "Z"), Y
        file.attrs["format_version"] = 1
    assert imported("arrays", "a.h5").views["Z"].tolist() == Z.tolist()


def test_label_columns_at_the_end_of_a_table(imported, write):
    table = write("t.csv", "a,b,c,d,sky,sea,sun\n" + lines(np.hstack([X, Y])))
    result = imported("arrays", table, "--label-count", 3)
    assert only_view(result) == X.tolist() and result.classes == ["sky", "sea", "sun"]


def test_tables_and_tags_are_joined_by_name(imported, write):
    write("in/a.csv", "image,f,g\np.jpg,1,2\nq.jpg,3,4\nr.jpg,5,6\n")
    write("in/b.csv", "image,h\nr.jpg,9\np.jpg,7\nq.jpg,8\n")
    write("in/tags.csv", "image,tags\nr.jpg,sun\np.jpg,sky sun\n")
    result = imported("arrays", "in")
    assert result.views["b"].tolist() == [[7], [8], [9]] and result.labeled.tolist() == [1, 0, 1]
    assert result.labels.tolist() == [[1, 1], [0, 0], [0, 1]]


@pytest.mark.parametrize("archive", [None, "zip", "gztar"])
def test_a_file_per_view_and_split(imported, write, archive):
    for part, rows in {"train": slice(4), "test": slice(4, 6)}.items():
        for name, values in {"Hue": X, "Lab": Z, "Label": Y}.items():
            savemat(write(f"in/my_{part}_{name}.mat", ""), {"data": values[rows]})
    source = shutil.make_archive("packed", archive, "in") if archive else "in"
    result = imported("arrays", source, "--classes", "a,b,c")
    assert list(result.views) == ["Hue", "Lab"] and result.views["Hue"].tolist() == X.tolist()
    assert result.split.tolist() == [0, 0, 0, 0, 1, 1] and result.classes == ["a", "b", "c"]


def test_hdf5_in_another_layout(imported):
    with h5py.File("a.hdf5", "w") as file:
        file["train/features"], file["train/y"] = X[:4].reshape(4, 2, 2), IDS[:4]
        file["test/features"], file["test/y"] = X[4:].reshape(2, 2, 2), IDS[4:]
    result = imported("arrays", "a.hdf5", "--views", "Pixels=features")
    assert result.views["Pixels"].tolist() == X.tolist() and (result.labels == Y).all()


def test_unwritten_hdf5_rows_are_counted(imported):
    with h5py.File("a.h5", "w") as file:
        file["labels"] = Y
        file.create_dataset("hue", (6, 4), "f8")[:3] = X[:3]
    assert "view hue has 3 all-zero rows" in imported("arrays", "a.h5").err


def test_sparse_npz_beside_npy(imported):
    sparse.save_npz("words.npz", sparse.coo_matrix(X))
    np.save("y.npy", Y)
    assert imported("arrays", "words.npz", "y.npy").views["words"].tolist() == X.tolist()


@pytest.mark.parametrize("name", ["a.npy", "a.npz"])
def test_pickles_are_refused(refused, name):
    (np.save if name == "a.npy" else np.savez)(name, cell((2,), X, Z.T))
    assert "never unpickled" in refused("arrays", name)


@pytest.mark.parametrize("name", ["a.mat", "a.npz", "a.h5", "a.csv", "a.zip"])
def test_a_web_page_under_any_name(refused, write, name):
    assert "wrong format: it is a web page" in refused(
        "arrays", write(name, "<html>Sign in</html>")
    )


@pytest.mark.parametrize(
    ("name", "save"),
    [("a.mat", savemat), ("a.mat", save_v73), ("a.npz", lambda to, v: np.savez(to, **v))],
)
def test_a_file_cut_in_half(refused, write, name, save):
    save(stream := io.BytesIO(), {"X": X, "Y": Y})
    assert "incomplete" in refused("arrays", write(name, stream.getvalue()[: stream.tell() // 2]))


@pytest.mark.parametrize(
    "labels",
    [Y, 2 * Y - 1, Y > 0, 1.0 * Y, sparse.csc_matrix(Y), Y.T, IDS, IDS - 1, IDS[:, None]],
)
def test_label_codings(imported, labels):
    savemat("a.mat", {"X": X, "Y": labels})
    result = imported("arrays", "a.mat")
    assert result.labels.tolist() == Y.tolist() and result.labeled.all()


def test_three_values_need_the_coding_option(imported, refused):
    savemat("a.mat", {"X": X[:3], "Y": [[1, -1], [0, 1], [-1, 1]]})
    assert "--unknown-label" in refused("arrays", "a.mat")
    known = imported("arrays", "a.mat", "--unknown-label", "0").masks.known
    assert known.tolist() == [[1, 1], [0, 1], [1, 1]]
    known = imported("arrays", "a.mat", "--unknown-label", "-1").masks.known
    assert known.tolist() == [[1, 0], [1, 1], [0, 1]]


def test_a_class_id_of_minus_one_needs_the_coding_option(imported, refused):
    savemat("a.mat", {"X": Z[:4], "Y": [-1, 0, 1, 2]})
    assert "--unknown-label" in refused("arrays", "a.mat")
    result = imported("arrays", "a.mat", "--unknown-label", "-1")
    assert result.classes == ["0", "1", "2"] and result.labeled.tolist() == [0, 1, 1, 1]
    assert imported("arrays", "a.mat", "--unknown-label", "none").classes[0] == "-1"


def test_the_output_never_replaces_an_input_or_a_foreign_file(rmsl_data, write):
    np.savez("a.npz", X=X, Y=Y)
    assert "is an input" in rmsl_data("import", "arrays", "a.npz", "--out", "a.npz").err
    notes = write("notes.txt", "mine")
    assert "--overwrite" in rmsl_data("import", "arrays", "a.npz", "--out", notes).err
    assert notes.read_text() == "mine"


def test_a_dataset_file_is_replaced_only_as_it_was_written(rmsl_data):
    np.savez("a.npz", X=X, Y=Y)
    command = ("import", "arrays", "a.npz", "--out", "a.h5")
    assert rmsl_data(*command).status == 0
    assert rmsl_data(*command).status == 0
    with h5py.File("a.h5", "r+") as file:
        file.attrs["note"] = "mine"
    assert "a.h5 was changed after rmsl wrote it" in rmsl_data(*command).err
    with h5py.File("a.h5") as file:
        assert file.attrs["note"] == "mine"
    assert rmsl_data(*command, "--overwrite").status == 0
    assert rmsl_data(*command).status == 0
