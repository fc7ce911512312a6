"""Which folders are classes, and which are parts of the split."""

import shutil

import pytest

from rmsl_cli.errors import InputError
from rmsl_cli.importing.tags.readers.folders import read_folders
from tests.importing.tags.test_layouts import jpeg

pytestmark = pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning")

# For a photo in each folder: its tags, after a * if it is a test photo. A - is unlabelled.
LAYOUTS = {
    "a class named train": {"cat": "cat", "dog": "dog", "train": "train"},
    "a class named test": {"set/cat": "cat", "set/test": "test"},
    "that class in each part": {
        "train/cat": "cat",
        "train/train": "train",
        "test/dog": "*dog",
        "test/train": "*train",
    },
    "parts as classes within the parts": {
        "train/train": "train",
        "train/test": "test",
        "val/train": "*train",
        "val/test": "*test",
    },
    "parts within each class": {
        "cat/train": "cat",
        "cat/test": "*cat",
        "dog/train": "dog",
        "train/train": "train",
        "train/test": "*train",
    },
    "a nested class": {"vehicle/train": "train vehicle", "animal/cat": "animal cat"},
    "classes that hold the words": {"steam train": "steam train", "test tube": "test tube"},
    "years": {"train2017/cat": "cat", "val2017/train": "*train"},
    "other years": {"train2014/cat": "cat", "val2014/dog": "dog", "test2015/dog": "*dog"},
    "a shared word": {"seg_train/cat": "cat", "seg_test/dog": "*dog"},
    "capitals": {"TrainImages/cat": "cat", "TestImages/dog": "*dog"},
    "unpacked twice": {"train/train/cat": "cat", "train/train/dog": "dog", "test/test/a": "*a"},
    "enclosed by a part's name": {"training/train/cat": "cat", "training/val/dog": "*dog"},
    "enclosed within the parts": {"train/images/cat": "cat", "test/images/dog": "*dog"},
    "only the test part has a folder": {"a": "a", "b": "b", "test/a": "*a", "test/b": "*b"},
    "only one part": {"cat/train": "cat", "dog/train": "dog"},
    "test photos without classes": {"train/cat": "cat", "val/dog": "*dog", "test": "-"},
    "and no validation part": {"train/cat": "cat", "train/dog": "dog", "test": "-"},
}


def described(dataset):
    def describe(row):
        tags = " ".join(dataset.classes[column] for column in dataset.labels[row].nonzero()[0])
        is_test = dataset.split is not None and dataset.split[row]
        return "*" * bool(is_test) + (tags if dataset.labeled[row] else "-")

    return {name.rpartition("/")[0]: describe(row) for row, name in enumerate(dataset.ids)}


def read(write, folders):
    photos = {f"{folder}/a.jpg": write(f"{folder}/a.jpg", folder) for folder in folders}
    return read_folders(photos, "photos").dataset()


@pytest.mark.parametrize("expected", LAYOUTS.values(), ids=LAYOUTS)
def test_each_folder_is_a_class_or_a_part(write, expected):
    dataset = read(write, expected)
    assert described(dataset) == expected
    assert (dataset.split is not None) == any("*" in tags for tags in expected.values())


@pytest.mark.parametrize(
    "folders",
    [
        ["cat", "train", "test"],
        ["train/cat", "test/dog", "extra/cat"],
        ["train/steam", "train/diesel", "cat"],
        ["train/cat", "test_images/cat"],
    ],
)
def test_folders_that_could_be_either_stop(write, folders):
    with pytest.raises(InputError, match="may be parts of a split or classes"):
        read(write, folders)


def test_both_ways_on_work(write, tmp_path, refused, extracted):
    for number, folder in enumerate(["train/cat", "test/dog", "extra/dog"]):
        write(f"photos/{folder}/a.jpg", jpeg(f"p{number}"))
    message = refused("arrays", "photos", "--tags-from", "folders")
    assert "lie in extra/dog" in message and "--tags-from folders-without-split" in message

    dataset = extracted("photos", "--tags-from", "folders-without-split").dataset
    assert dataset.classes == ["cat", "dog", "extra", "test", "train"] and dataset.split is None

    shutil.move(tmp_path / "photos/extra/dog", tmp_path / "photos/train")
    dataset = extracted("photos", "--tags-from", "folders").dataset
    assert described(dataset) == {"train/cat": "cat", "train/dog": "dog", "test/dog": "*dog"}


def test_parts_without_classes_stop_and_both_ways_on_work(write, refused, extracted):
    write("photos/train/p0.jpg", jpeg("p0"))
    write("photos/test/p1.jpg", jpeg("p1"))
    assert "Give --tags in place of" in refused("arrays", "photos", "--tags-from", "folders")
    as_classes = "--tags-from", "folders-without-split", "--allow-labels-in-views"
    assert described(extracted("photos", *as_classes).dataset) == {"train": "train", "test": "test"}
    write("tags.csv", "image,tags\np0.jpg,sky\np1.jpg,sea")
    dataset = extracted("photos", "--tags", "tags.csv").dataset
    assert described(dataset) == {"train": "sky", "test": "*sea"}


@pytest.mark.parametrize(
    "expected",
    [
        {"train2017": "sky", "val2017": "*sea", "unlabeled2017": "-", "test2017": "-"},
        {"train": "sky", "test": "-"},
        {"cat": "sky", "train": "sky", "test": "sea"},
    ],
)
def test_the_photos_folders_give_the_split_that_a_table_lacks(write, extracted, expected):
    lines = ["image,tags"]
    for number, (folder, tags) in enumerate(expected.items()):
        write(f"photos/{folder}/p{number}.jpg", jpeg(f"p{number}"))
        lines += [f"p{number}.jpg,{tags.lstrip('*')}"] * (tags != "-")
    write("tags.csv", "\n".join(lines))
    assert described(extracted("photos", "--tags", "tags.csv").dataset) == expected
