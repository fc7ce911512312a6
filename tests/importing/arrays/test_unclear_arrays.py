"""Files that an importer could misread: each is read rightly, or stops with a way on that works."""

import re
import shlex
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.io import savemat

RNG = np.random.default_rng(0)
N = 24
X, Z = RNG.normal(size=(N, 6)), RNG.normal(size=(N, 5))
CLASS = RNG.permutation(N) % 3
Y = np.eye(3, dtype=int)[CLASS]
NAMES = np.array([f"p{number:02}.jpg" for number in range(N)])
WORDS = np.array(["heron", "otter", "reed"])
SHUFFLE = RNG.permutation(N)
TRAIN, TEST = np.sort(SHUFFLE[:16]), np.sort(SHUFFLE[16:])
IS_TEST = np.isin(np.arange(N), TEST)

pytestmark = pytest.mark.usefixtures("rmsl_data")


def save_h5(path, **arrays):
    with h5py.File(path, "w") as file:
        for name, values in arrays.items():
            file[name] = values.astype("S") if values.dtype.kind == "U" else values


def save_tags(path="tags.csv", rows=range(N)):
    Path(path).write_text("image,tags\n" + "".join(f"{NAMES[r]},{WORDS[CLASS[r]]}\n" for r in rows))


def zipped(archive, **arrays):
    with zipfile.ZipFile(archive, "w") as file:
        for name, values in arrays.items():
            with file.open(f"{name}.npy", "w") as stream:
                np.save(stream, values)


def offered(message, option):
    """The words of the option that a message offers."""
    return shlex.split(re.search(rf"{option} [^\s]+?(?=[.,]?(\s|$))", message)[0])


def shown_plan(message, *edits):
    """Save the plan that a message shows, as it says."""
    text = re.search(r"^arrays:\n(  .*\n?)+", message, re.MULTILINE)[0]
    assert "# <--" in text
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    Path("mine.yaml").write_text(text)
    return "mine.yaml"


def only_view(result):
    (view,) = result.views.values()
    return view


def test_two_archives_with_like_members_are_two_parts(imported):
    zipped("train.zip", features=X[:12], labels=CLASS[:12])
    zipped("test.zip", features=X[12:], labels=CLASS[:12])
    result = imported("arrays", "train.zip", "test.zip")
    assert (only_view(result) == X).all() and result.split.tolist() == [0] * 12 + [1] * 12


def test_two_archives_are_two_views_and_an_unpacked_copy_is_none(imported):
    zipped("hue.zip", features=X, labels=CLASS)
    zipped("sift.zip", features=X + 1, labels=CLASS)
    views = imported("arrays", "hue.zip", "sift.zip").views
    assert (views["hue"] == X).all() and (views["sift"] == X + 1).all()
    zipfile.ZipFile("hue.zip").extractall("copy")
    assert (only_view(imported("arrays", "hue.zip", "copy")) == X).all()


@pytest.mark.parametrize("ids", [NAMES, np.arange(N) + 1, 7 * np.arange(N) + 100])
def test_rows_in_two_orders_are_joined(imported, ids):
    save_h5("LLC.h5", features=X[SHUFFLE], ids=ids[SHUFFLE])
    save_h5("FK.h5", features=Z[::-1], ids=ids[::-1])
    save_h5("labels.h5", labels=Y, ids=ids)
    result = imported("arrays", "LLC.h5", "FK.h5", "labels.h5")
    assert (result.views["LLC"] == X).all() and (result.views["FK"] == Z).all()
    assert (result.labels == Y).all()


def test_ids_under_another_name_stop_until_the_plan_joins_them(imported, refused):
    save_h5("LLC.h5", features=X[SHUFFLE], img=NAMES[SHUFFLE].astype("U3"))
    save_h5("labels.h5", labels=Y, img=NAMES.astype("U3"))
    message = refused("arrays", "LLC.h5", "labels.h5")
    assert (only_view(imported("arrays", shown_plan(message))) == X).all()
    by_place = shown_plan(message, ("features: LLC.h5:img", "features: labels"))
    assert (only_view(imported("arrays", by_place)) == X[SHUFFLE]).all()


def test_a_view_without_ids_between_two_orders_stops(imported, refused):
    np.savez("a.npz", features=X[SHUFFLE], filenames=NAMES[SHUFFLE])
    np.save("other.npy", Z[SHUFFLE])
    save_tags()
    message = refused("arrays", "a.npz", "other.npy", "--tags", "tags.csv")
    assert "other has no ids" in message and "a.npz:filenames" in message
    plan = shown_plan(message, ("other: tags.csv:tags", "other: a.npz:filenames"))
    result = imported("arrays", plan)
    assert (result.views["other"] == Z[SHUFFLE]).all() and (result.labels == Y[SHUFFLE]).all()
    result = imported("arrays", shown_plan(message))
    assert (result.views["other"] == Z[SHUFFLE][SHUFFLE]).all()


def test_ids_of_other_images_stop(refused):
    save_h5("LLC.h5", features=X, ids=np.char.add("x", NAMES))
    save_h5("labels.h5", labels=Y, ids=NAMES)
    assert "has no row for 24 of the 24" in refused("arrays", "LLC.h5", "labels.h5")


def test_the_labels_inside_a_view_stop(imported, refused):
    savemat("a.mat", {"table": np.c_[Y, X], "data": X, "target": Y.T})
    message = refused("arrays", "a.mat")
    assert "view table" in message and "columns 1, 2, 3" in message
    assert list(imported("arrays", "a.mat", "--views", "data").views) == ["data"]
    assert "table" in imported("arrays", "a.mat", *re.findall("--allow[a-z-]+", message)).views


def test_class_numbers_under_an_unknown_heading_are_never_a_feature(imported, refused):
    rows = (f"{name},{x[0]},{x[1]},{7 * k}\n" for name, x, k in zip(NAMES, X, CLASS, strict=True))
    Path("vectors.csv").write_text("image,a,b,sp\n" + "".join(rows))
    save_tags()
    message = refused("arrays", "vectors.csv", "--tags", "tags.csv")
    assert "holds the classes in its column 3" in message
    result = imported("arrays", "vectors.csv", "--tags", "tags.csv", "--ignore-columns", "sp")
    assert (only_view(result) == X[:, :2]).all()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("names.json", '[\n\t"heron",\n\t"otter",\n\t"reed"\n]'),
        ("names.json", '{"2": "reed", "0": "heron", "1": "otter"}'),
        ("names.json", '{"otter": 1, "reed": 2, "heron": 0}'),
        ("names.txt", "['heron',\n 'otter',\n 'reed']\n"),
        ("data.yaml", "nc: 3\nnames:\n  0: heron\n  1: otter\n  2: reed\n"),
    ],
)
def test_a_list_of_classes_in_json_or_yaml(imported, write, name, text):
    np.savez("a.npz", features=X, labels=CLASS)
    result = imported("arrays", "a.npz", "--classes", write(name, text.encode("utf-8-sig")))
    assert result.classes == WORDS.tolist() and (result.labels == Y).all()


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", '[{"id": 0, "name": "heron"}]'), ("a.txt", "name\nheron\notter\nreed\n")],
)
def test_what_is_no_plain_list_of_classes_stops(refused, write, name, text):
    np.savez("a.npz", features=X, labels=CLASS)
    assert "one name" in refused("arrays", "a.npz", "--classes", write(name, text))


@pytest.mark.parametrize("place", ["{}", "vectors/{}", "{}/feature", "files"])
def test_an_array_for_each_photo_is_one_view(rmsl_data, imported, place):
    source = "feats" if place == "files" else "vectors.h5"
    if place == "files":
        Path("feats").mkdir()
        for name, values in zip(NAMES, X, strict=True):
            np.save(f"feats/{name[:-4]}.npy", values)
    else:
        save_h5(source, **{place.format(name): x for name, x in zip(NAMES, X, strict=True)})
    save_tags(rows=SHUFFLE)
    result = imported("arrays", source, "--tags", "tags.csv")
    assert (only_view(result) == X).all() and (result.labels == Y).all()
    assert (
        rmsl_data("import", "arrays", source, "--tags", "tags.csv", "--out", "a.yaml").status == 0
    )
    assert (only_view(imported("arrays", "a.yaml")) == X).all()


def test_features_that_make_no_view_stop(imported, refused):
    save_h5("vectors.h5", **{f"key{number}": x for number, x in enumerate(X)})
    save_tags()
    message = refused("arrays", "vectors.h5", "--tags", "tags.csv")
    assert not imported(
        "arrays", "vectors.h5", "--tags", "tags.csv", *offered(message, "--views")
    ).views


def test_a_view_that_lacks_a_part_stops(imported, refused):
    np.savez(
        "a.npz", X_train=X[:16], X_test=X[16:], Z_test=Z[16:], y_train=CLASS[:16], y_test=CLASS[16:]
    )
    message = refused("arrays", "a.npz")
    assert list(imported("arrays", "a.npz", *offered(message, "--views")).views) == ["X"]
    assert list(imported("arrays", "a.npz", "--part", "test").views) == ["X", "Z"]


def test_features_in_a_file_that_a_folder_hides_stop(imported, refused, write):
    write("in/clip.pt", b"PK")
    np.savez("in/a.npz", X=X, Y=Y)
    message = refused("arrays", "in")
    assert list(imported("arrays", "in", *offered(message, "--views")).views) == ["X"]


@pytest.mark.parametrize(
    ("lists", "options"),
    [
        ({"train_idx": TRAIN, "test_idx": TEST}, ()),
        ({"train_idx": TRAIN, "test_idx": TEST}, ("--split", "test_idx")),
        ({"trainval_loc": TRAIN + 1, "test_seen_loc": TEST[:3] + 1, "test_loc": TEST[3:] + 1}, ()),
        ({"train_idx": TRAIN[:9], "val_idx": TRAIN[9:], "test_idx": TEST}, ()),
        ({"train_mask": ~IS_TEST, "test_mask": IS_TEST}, ()),
        ({"is_train": ~IS_TEST}, ()),
    ],
)
def test_a_split_of_row_numbers_or_masks(imported, lists, options):
    savemat("net.mat", {"features": X.T, "labels": CLASS + 1})
    savemat("parts.mat", {"att": np.ones((5, 3)), **lists})
    result = imported("arrays", "net.mat", "parts.mat", *options)
    assert (result.split == IS_TEST).all() and (only_view(result) == X).all()


def test_row_numbers_that_could_start_at_either_end_stop(imported, refused):
    np.savez("a.npz", X=X, Y=Y, test_idx=np.arange(5, 12))
    message = refused("arrays", "a.npz")
    assert np.flatnonzero(imported("arrays", shown_plan(message)).split)[0] == 4
    plan = shown_plan(message, ("first_row: 1", "first_row: 0"))
    assert np.flatnonzero(imported("arrays", plan).split)[0] == 5


def test_images_in_no_part_stop(imported, refused):
    np.savez("a.npz", X=X, Y=Y, train_idx=np.arange(10), test_idx=np.arange(16, N))
    message = refused("arrays", "a.npz")
    result = imported("arrays", shown_plan(message))
    assert (only_view(result) == np.r_[X[:10], X[16:]]).all() and result.split.sum() == 8
    result = imported("arrays", shown_plan(message, ("rest: unused", "rest: train")))
    assert len(result.labels) == N and result.split.sum() == 8


def test_a_test_image_that_is_also_trained_on_stops(refused):
    np.savez("a.npz", X=X, Y=Y, train_idx=np.arange(20), test_idx=np.arange(16, N))
    assert "4 images into both train and test" in refused("arrays", "a.npz")


@pytest.mark.parametrize("values", [np.r_[0, TEST[1:]], IS_TEST.astype(int)])
def test_what_could_be_a_split_stops(imported, refused, values):
    np.savez("a.npz", X=X, Y=Y, held=values)
    message = refused("arrays", "a.npz")
    assert imported("arrays", shown_plan(message)).split.sum() == 8
    plan = shown_plan(message, ("  split:", "  # split:"))
    assert imported("arrays", plan).split is None


def test_what_could_be_a_view_stops(imported, refused):
    np.savez("a.npz", X=X, Y=Y, mask_features=Z)
    message = refused("arrays", "a.npz")
    assert list(imported("arrays", shown_plan(message)).views) == ["X", "mask_features"]
    assert list(imported("arrays", "a.npz", *offered(message, "--views")).views) == ["X"]


def test_rival_labels_of_one_name_can_be_chosen_between(imported, refused):
    np.savez("a.npz", hue=X, labels=Y)
    np.savez("b.npz", sift=Z, labels=Y[::-1])
    message = refused("arrays", "a.npz", "b.npz")
    assert (imported("arrays", "a.npz", "b.npz", *offered(message, "--labels")).labels == Y).all()
    assert (imported("arrays", shown_plan(message)).labels == Y).all()


def test_a_whole_view_beside_labels_in_parts_stops(imported, refused):
    np.savez("a.npz", X=X, y_train=CLASS[:16], y_test=CLASS[16:])
    result = imported("arrays", shown_plan(refused("arrays", "a.npz")))
    assert (only_view(result) == X).all() and result.split.sum() == 8


def test_the_split_is_never_the_classes(imported, refused):
    np.savez("a.npz", features=X, filenames=NAMES)
    parts = np.where(IS_TEST, "test", "train")
    Path("tags.csv").write_text("image,split\n" + "".join(map("{},{}\n".format, NAMES, parts)))
    assert "are the split" in refused("arrays", "a.npz", "--tags", "tags.csv")
    np.savez("b.npz", X=X, y=IS_TEST, is_test=IS_TEST)
    assert "are the split" in refused("arrays", "b.npz")
    assert imported("arrays", "b.npz", "--allow-labels-in-views").split.sum() == 8


@pytest.mark.parametrize("word", ["va", "dev"])
def test_a_validation_part_with_a_short_name(imported, word):
    parts = {"tr": slice(12), word: slice(12, 16), "te": slice(16, N)}
    arrays = {f"X{part}": X[rows] for part, rows in parts.items()}
    np.savez("a.npz", **arrays, **{f"y{part}": CLASS[rows] for part, rows in parts.items()})
    result = imported("arrays", "a.npz")
    assert (only_view(result) == X).all() and result.split.tolist() == [0] * 16 + [1] * 8


def test_without_a_test_part_validation_is_tested_on(imported):
    np.savez("a.npz", features=X, filenames=NAMES)
    save_tags("tags_train.csv", TRAIN)
    save_tags("tags_val.csv", TEST)
    result = imported("arrays", "a.npz", "--tags", "tags_train.csv", "--tags", "tags_val.csv")
    assert (result.split == IS_TEST).all() and (result.labels == Y).all()


def test_labels_with_row_numbers(imported, refused):
    np.savez("views.npz", hue=X)
    Path("labels.txt").write_text("".join(f"{row},{k}\n" for row, k in enumerate(CLASS)))
    message = refused("arrays", "views.npz", "labels.txt")
    result = imported("arrays", "views.npz", "labels.txt", *offered(message, "--image-column"))
    assert (result.labels == Y).all()


@pytest.mark.parametrize("coding", [np.eye(3, dtype=int), np.arange(3)])
def test_each_part_keeps_its_own_list_of_classes(imported, coding):
    order = np.array([2, 0, 1])
    save_h5("train.h5", X=X[:12], Y=coding[CLASS[:12]], class_names=WORDS)
    save_h5("test.h5", X=X[12:], Y=coding[np.argsort(order)[CLASS[12:]]], class_names=WORDS[order])
    result = imported("arrays", "train.h5", "test.h5")
    assert list(result.classes) == WORDS.tolist() and (result.labels == Y).all()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("train_test_split", 1 - IS_TEST),
        ("trainOrTest", 1 - IS_TEST),
        ("split", 1 + IS_TEST),
        ("split", np.where(IS_TEST, 2, np.arange(N) % 2)),
    ],
)
def test_a_split_whose_numbers_may_mean_something_else_stops(imported, refused, name, values):
    save_h5("all.h5", X=X, Y=Y, **{name: values})
    result = imported("arrays", shown_plan(refused("arrays", "all.h5")))
    assert (result.split == IS_TEST).all()


def test_a_plan_never_tests_on_what_is_marked_as_training(imported, refused):
    save_h5("all.h5", X=X, Y=Y, is_train=~IS_TEST)
    text = "arrays:\n  views: {X: all.h5:X}\n  labels: all.h5:Y\n  split: all.h5:is_train\n"
    Path("own.yaml").write_text(text)
    assert (imported("arrays", shown_plan(refused("arrays", "own.yaml"))).split == IS_TEST).all()


@pytest.mark.parametrize(("name", "first"), [("ids", 0), ("index", 1)])
def test_shuffled_row_numbers_beside_a_view_stop(imported, refused, name, first):
    save_h5("hue.h5", features=X[SHUFFLE], **{name: SHUFFLE + first})
    save_h5("labels.h5", Y=Y)
    message = refused("arrays", "hue.h5", "labels.h5")
    joined = imported("arrays", shown_plan(message))
    assert (only_view(joined) == X).all() and (joined.labels == Y).all()
    by_place = shown_plan(message, (f"hue.h5:{name}", "labels"), (f"labels: {first}", ""))
    assert (only_view(imported("arrays", by_place)) == X[SHUFFLE]).all()


@pytest.mark.parametrize("holder", ["/", "features"])
def test_ids_in_attributes_join_the_rows(imported, holder):
    save_h5("hue.h5", features=X[SHUFFLE])
    save_h5("labels.h5", Y=Y, ids=NAMES)
    with h5py.File("hue.h5", "r+") as file:
        file[holder].attrs["ids"] = NAMES[SHUFFLE].tolist()
    assert (only_view(imported("arrays", "hue.h5", "labels.h5")) == X).all()
