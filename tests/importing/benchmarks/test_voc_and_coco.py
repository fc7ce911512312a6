"""VOC and COCO: their protocols, on miniatures and on the real lists."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from tests.importing.download.miniatures import coco_files, voc_files, voc_tree


@pytest.fixture
def write_all(write):
    return lambda files: [write(name, content) for name, content in files.items()]


@pytest.mark.parametrize(
    ("words", "is_known", "is_present"),
    [
        ([], False, False),
        (["--difficult", "positive"], True, True),
        (["--difficult", "negative"], True, False),
    ],
)
def test_a_difficult_object(imported, write_all, words, is_known, is_present):
    data = imported("voc2007", *write_all(voc_files("voc2007")), *words)
    assert data.ids[1] == "000001.jpg" and data.labels[1, 0] == is_present
    assert (data.masks.known is None) == is_known
    assert is_known or np.argwhere(~data.masks.known).tolist() == [[1, 0]]
    assert {"dining table", "potted plant", "TV monitor"} < set(data.classes)


def test_without_the_test_archive_the_way_on_works(imported, refused, write_all):
    trainval, _ = write_all(voc_files("voc2007"))
    assert "--test-on val" in refused("voc2007", trainval)
    assert np.bincount(imported("voc2007", trainval, "--test-on", "val").split).tolist() == [16, 14]


def test_one_devkit_with_both_years(imported, refused, write_all):
    write_all(voc_tree(2007, {"train": range(4), "val": range(4, 6)}))
    write_all(voc_tree(2012, {"train": range(6), "val": range(6, 10)}))
    assert imported("voc2012", "VOCdevkit").ids == [f"2008_{n:06}.jpg" for n in range(10)]
    assert len(imported("voc2007", "VOCdevkit", "--test-on", "val").ids) == 6
    assert "no photo of VOC 2012" in refused("voc2012", "VOCdevkit/VOC2007")


def test_lists_that_disagree_stop(refused, write_all, write):
    write_all(voc_tree(2012, {"train": range(6), "val": range(5, 10)}))
    assert "both name 2008_000005" in refused("voc2012", "VOCdevkit")
    write("VOCdevkit/VOC2012/ImageSets/Main/cat_val.txt", "2008_000005 1\n")
    assert "cat_val.txt lists 2008_000006" in refused("voc2012", "VOCdevkit")


def test_coco_photos_without_objects(imported, refused, write_all):
    train, val, labels = write_all(coco_files("coco2014"))
    data = imported("coco2014", train, val, labels)
    assert "2 photos show no object" in data.out and data.labels.sum(axis=1).tolist() == [40] * 48
    data = imported("coco2014", train, val, labels, "--empty-photos", "keep")
    assert np.flatnonzero(~data.labels.any(axis=1)).tolist() == [0, 30] and data.labeled.all()
    assert "Add train2014.zip" in refused("coco2014", val, labels)
    assert "Add annotations_trainval2017.zip" in refused("coco2017", train, val, labels)


@pytest.mark.slow
def test_the_real_lists_give_released_scores_their_map(imported, real_data):
    folder = real_data / "voc2007"
    data = imported("voc2007", folder / "VOCdevkit/VOC2007/ImageSets")
    assert "the counts match VOC 2007: train 5,011, test 4,952" in data.out
    scores = np.loadtxt(folder / "tai-dpt-test-scores.csv", delimiter=",", skiprows=1)[:, 1:]
    is_test = data.split == 1
    columns = zip(data.labels[is_test].T, scores.T, data.masks.known[is_test].T, strict=True)
    precisions = [average_precision_score(truth[use], own[use]) for truth, own, use in columns]
    assert 100 * np.mean(precisions) == pytest.approx(88.986, abs=0.002)
