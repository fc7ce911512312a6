"""The splits that come with VOC, COCO, YOLO and Hugging Face datasets."""

import json
import re
import shutil

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from rmsl_cli.errors import InputError
from rmsl_cli.features.photos import find_photos
from rmsl_cli.importing.formats import read_tags_folder
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.reading import read_tags
from tests.importing.tags.test_brought_tags import parquet
from tests.importing.tags.test_layouts import NAMES, TRUTH, hub, jpeg, tags_in, voc, yolo

QUIET = pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning")
PARTS = {"train2017": ["p0", "p1"], "val2017": ["p2", "p3"]}


def write_all(write, files):
    for name, content in files.items():
        write(name, content)


def photos_in(dataset, chosen):
    return sorted(dataset.ids[row].rpartition("/")[2][:2] for row in np.flatnonzero(chosen))


def coco(photos, name="{}.jpg", annotated=True):
    marked = [{"image_id": p, "category_id": tag} for p in photos for tag in TRUTH[p]]
    content = {
        "images": [{"id": p, "file_name": name.format(p, n)} for n, p in enumerate(photos)],
        "categories": [{"id": tag, "name": tag} for tag in NAMES],
    }
    return json.dumps(content | ({"annotations": marked} if annotated else {}))


def table(photos):
    return "image,tags\n" + "".join(f"{p}.jpg,{';'.join(TRUTH[p])};\n" for p in photos)


def each_part(name, content):
    return {name.format(part): content(photos) for part, photos in PARTS.items()}


def each_photo(name, content):
    return {name.format(p, part): content(TRUTH[p]) for part in PARTS for p in PARTS[part]}


# In one folder, so that only the tags can give the split.
PHOTOS = {f"photos/{photo}.jpg": jpeg(photo) for photo in TRUTH}
VOC = each_photo("kit/VOC/Annotations/{}.xml", voc) | {
    "kit/VOC/ImageSets/Main/train.txt": "p0\r\np1\r\n",
    "kit/VOC/ImageSets/Main/val.txt": "p2\np3\n",
    "kit/VOC/ImageSets/Main/trainval.txt": "p0\np1\np2\np3\n",
    "kit/VOC/ImageSets/Main/test.txt": "not downloaded\n",
    "kit/VOC/ImageSets/Main/train_val.txt": "p2 -1\np3 -1\n",
    "kit/VOC/ImageSets/Segmentation/val.txt": "p0\n",
}
CLASS_LISTS = {
    f"kit/VOC/ImageSets/Main/{tag}_{name}.txt": "".join(f"{p} {mark(tag, p)}\n" for p in photos)
    for tag in NAMES
    for name, photos, mark in [
        ("trainval", TRUTH, lambda tag, photo: 1 if tag in TRUTH[photo] else -1),
        ("test", ["withheld"], lambda tag, photo: 0),
    ]
}
YOLO_NAMES = {"set/classes.txt": "\n".join(NAMES)}
PHOTO_LISTS = each_part("set/{}.txt", lambda own: "".join(f"./images/{p}.jpg\n" for p in own))
COCO = each_part("set/annotations/instances_{}.json", coco) | {
    "set/annotations/captions_val2017.json": '{"images": [], "annotations": []}'
}
LAYOUTS = {
    "VOC's annotations": (VOC, ["kit/VOC/Annotations"]),
    "VOC's kit": (VOC, ["kit"]),
    "VOC's lists": (VOC | CLASS_LISTS, ["kit/VOC/ImageSets/Main"]),
    "VOC in folders": (each_photo("set/{1}/{0}.xml", voc), ["set"]),
    "YOLO in folders": (
        each_photo("set/labels/{1}/{0}.txt", yolo) | YOLO_NAMES | PHOTO_LISTS,
        ["set"],
    ),
    "YOLO's lists": (each_photo("set/labels/{}.txt", yolo) | YOLO_NAMES | PHOTO_LISTS, ["set"]),
    "YOLO's lists above": (
        each_photo("set/labels/{}.txt", yolo) | YOLO_NAMES | PHOTO_LISTS,
        ["set/labels"],
    ),
    "COCO's folder": (COCO, ["set/annotations"]),
    "COCO's files": (COCO, [f"set/annotations/instances_{part}.json" for part in PARTS]),
    "COCO in each part's folder": (each_part("set/{}/_annotations.coco.json", coco), ["set"]),
    "two tables": (each_part("{}.csv", table), ["val2017.csv", "train2017.csv"]),
}


@pytest.mark.parametrize(("files", "tags"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_split_is_kept(write, extracted, files, tags):
    write_all(write, PHOTOS | files)
    dataset = extracted("photos", *(f"--tags={path}" for path in tags)).dataset
    assert tags_in(dataset) == list(TRUTH.items())
    assert photos_in(dataset, dataset.split) == ["p2", "p3"]


@pytest.mark.parametrize("name", ["VOC's kit", "VOC's lists", "COCO's folder", "YOLO's lists"])
def test_the_split_is_kept_beside_arrays(write, imported, name):
    files, (tags,) = LAYOUTS[name]
    write_all(write, files)
    write("hue.csv", "".join(["image,u,v\n", *(f"{p}.jpg,0.5,{p[1]}.25\n" for p in TRUTH)]))
    dataset = imported("arrays", "hue.csv", "--tags", tags)
    assert tags_in(dataset) == list(TRUTH.items()) and dataset.split.tolist() == [0, 0, 1, 1]


@QUIET
def test_vocs_lists_are_read_in_an_archive(write, tmp_path):
    write_all(write, VOC)
    shutil.make_archive(tmp_path / "downloads/voc", "zip", tmp_path / "kit")
    assert read_tags_folder(tmp_path / "downloads", TableOptions()).split.tolist() == [0, 0, 1, 1]


def test_vocs_test_list_comes_first_and_an_unlisted_photo_is_unlabelled(write, extracted):
    lists = {"train": "p0", "val": "p1", "trainval": "p0\np1", "test": "p2"}
    main = {f"kit/VOC/ImageSets/Main/{name}.txt": text for name, text in lists.items()}
    write_all(write, PHOTOS | VOC | main)
    result = extracted("photos", "--tags", "kit")
    assert result.dataset.split.tolist() == [0, 0, 1, 0]
    assert result.dataset.labeled.tolist() == [1, 1, 1, 0]
    assert "1 photos are in no list" in result.err
    write("kit/VOC/ImageSets/Main/train.txt", "p0\np3")
    assert extracted("photos", "--tags", "kit").dataset.labeled.all()


def test_a_photo_in_two_lists_stops_until_it_leaves_one(write, refused, extracted):
    write_all(write, PHOTOS | VOC | {"kit/VOC/ImageSets/Main/test.txt": "p3"})
    message = refused("arrays", "photos", "--tags", "kit")
    assert "trainval.txt and" in message and "test.txt both list 1 photos" in message
    write("kit/VOC/ImageSets/Main/trainval.txt", "p0\np1\np2")
    assert extracted("photos", "--tags", "kit").dataset.split.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("name", ["set/instances_{}.json", "set/{}/_annotations.coco.json"])
def test_namesakes_in_two_coco_files_stay_apart(write, extracted, name):
    write_all(write, each_part(name, lambda photos: coco(photos, "{1}.jpg")))
    for part, photos in PARTS.items():
        write_all(write, {f"set/{part}/{n}.jpg": jpeg(p) for n, p in enumerate(photos)})
    dataset = extracted("set", "--tags", "set").dataset
    assert dataset.labels.tolist() == [[1, 0], [1, 1], [0, 1], [1, 0]]
    assert dataset.split.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("stray", ['{"version": 1}', coco(["p0"])])
def test_a_further_json_file_stops_until_it_is_moved_away(write, refused, extracted, stray):
    files = {"set/a.json": coco(["p0", "p1"]), "set/b.json": coco(["p2", "p3"])}
    write_all(write, PHOTOS | files)
    further = write("set/c.json", stray)
    assert re.search(r"c\.json.* move (it )?away", refused("arrays", "photos", "--tags", "set"))
    further.unlink()
    dataset = extracted("photos", "--tags", "set").dataset
    assert tags_in(dataset) == list(TRUTH.items()) and dataset.split is None


def test_a_coco_test_file_without_annotations_is_unlabelled(write, extracted, tmp_path):
    files = {"set/train.json": coco(["p0", "p1"]), "set/val.json": coco(["p2"])}
    write_all(write, PHOTOS | files | {"set/test.json": coco(["p3"], annotated=False)})
    dataset = extracted("photos", "--tags", "set").dataset
    assert dataset.labeled.tolist() == [1, 1, 1, 0] and dataset.split.tolist() == [0, 0, 1, 0]
    with pytest.raises(InputError, match="holds no tags"):
        read_tags(tmp_path / "set/test.json")


def test_a_folder_among_several_tags_stops(write, rmsl_data):
    write_all(write, PHOTOS | COCO | {"more.csv": table(["p0"])})
    result = rmsl_data("extract", "photos", "--tags=set", "--tags=more.csv", "--out=my.h5")
    assert result.status == 2 and "set is a folder. Give --tags once for each file" in result.err


def test_a_tag_that_one_file_of_verdicts_never_judges_is_unknown_there(write, extracted):
    header = "image,tag,present\n"
    files = {"train.csv": header + "p0.jpg,cat,1", "test.csv": header + "p1.jpg,dog,1"}
    write_all(write, PHOTOS | files)
    dataset = extracted("photos", "--tags=train.csv", "--tags=test.csv").dataset
    assert dataset.masks.known[:2].tolist() == [[1, 0], [0, 1]]


CLASS_LABEL = {"names": NAMES, "_type": "ClassLabel"}


@pytest.mark.parametrize("has_validation", [False, True])
def test_hugging_faces_withheld_test_labels_are_unlabelled(extracted, has_validation):
    hub("hub/train-00000-of-00001.parquet", ["p0", "p1"], True, CLASS_LABEL, [0, 1])
    hub("hub/test-00000-of-00001.parquet", ["p2", "p3"], True, CLASS_LABEL, [-1, -1])
    if has_validation:
        hub("hub/validation-00000-of-00001.parquet", ["p4"], True, CLASS_LABEL, [1])
    dataset = extracted("hub", "--tags", "hub").dataset
    assert dataset.classes == NAMES and photos_in(dataset, ~dataset.labeled) == ["p2", "p3"]
    if has_validation:
        assert photos_in(dataset, dataset.split) == ["p4"]
    else:
        assert dataset.split is None
    alone = extracted("hub/test-00000-of-00001.parquet").dataset
    assert alone.classes == NAMES and not alone.labeled.any()


@pytest.mark.parametrize(
    ("training", "withheld"),
    [
        ([3, 4], {"label": [-1, -1]}),
        ([3, 4], {"label": [None, None]}),
        ([3, 4], {}),
        ([[3], [3, 4]], {"label": [[], []]}),
        ([[3], [3, 4]], {"label": [[-1], [-1]]}),
    ],
)
@QUIET
def test_labels_are_withheld_in_other_ways_too(write, training, withheld):
    write("hub/train.parquet", parquet(image=["a.jpg", "b.jpg"], label=training))
    path = write("hub/test.parquet", parquet(image=["c.jpg", "d.jpg"], **withheld))
    tags = read_tags_folder(path.parent, TableOptions())
    assert tags.images == ["test/c.jpg", "test/d.jpg", "train/a.jpg", "train/b.jpg"]
    assert tags.classes == ["3", "4"] and tags.labeled.tolist() == [0, 0, 1, 1]
    assert tags.split is None


@pytest.mark.slow
@QUIET
def test_real_voc_has_its_official_split_and_its_lists_agree_with_its_xml(real_data):
    kit = real_data / "voc2007/VOCdevkit/VOC2007"
    photos = [photo.name for photo in find_photos(kit / "JPEGImages").photos]
    from_xml = read_tags_folder(kit / "Annotations", TableOptions()).align(photos)
    validation = set((kit / "ImageSets/Main/val.txt").read_text().split())
    assert from_xml.split.tolist() == [name[:-4] in validation for name in photos]
    assert from_xml.split.sum() == 1500 and "train" in from_xml.classes

    lists = read_tags_folder(kit / "ImageSets/Main", TableOptions())
    assert np.bincount(lists.split).tolist() == [5011, 4952] and len(lists.classes) == 20
    from_lists = lists.align(photos, skip_absent=True)
    assert np.array_equal(from_lists.labels, from_xml.labels)
    assert np.array_equal(from_lists.masks.known, from_xml.masks.known)


@pytest.mark.slow
@QUIET
@pytest.mark.parametrize(
    ("difficult", "expected"), [(None, 88.986), ("positive", 87.392), ("negative", 88.075)]
)
def test_released_scores_have_the_map_of_each_protocol(real_data, difficult, expected):
    folder = real_data / "voc2007"
    scores = np.loadtxt(folder / "tai-dpt-test-scores.csv", delimiter=",", skiprows=1)[:, 1:]
    lists = folder / "VOCdevkit/VOC2007/ImageSets/Main"
    tags = read_tags_folder(lists, TableOptions(difficult=difficult))
    known = np.ones_like(tags.labels) if tags.known is None else tags.known
    is_test = tags.split == 1
    columns = zip(tags.labels[is_test].T, scores.T, known[is_test].T, strict=True)
    precisions = [average_precision_score(truth[use], own[use]) for truth, own, use in columns]
    assert 100 * np.mean(precisions) == pytest.approx(expected, abs=0.002)


@QUIET
def test_real_coco_has_its_official_split(real_data):
    photos = [photo.name for photo in find_photos(real_data / "coco").photos]
    dataset = read_tags_folder(real_data / "coco/annotations", TableOptions()).align(photos)
    assert dataset.labels.shape == (258, 80) and dataset.labeled.all()
    assert dataset.split.tolist() == [name.startswith("val2017/") for name in photos]
