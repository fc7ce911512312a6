"""Other people's files, with counts that were found without our readers."""

import numpy as np
import pytest
from scipy.io import loadmat

from rmsl_cli.data.checks.twins import Twins
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.importing.benchmarks.iaprtc12 import import_iaprtc12
from rmsl_cli.importing.source_files import Sources

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("kind", "source", "shape", "widths"),
    [
        ("arrays", "formats/mat/Scene-15.mat", (4485, 15), [20, 59, 40]),
        ("arrays", "formats/mat/my_UCI.mat", (2000, 10), [240, 76, 6]),
        ("arrays", "formats/mat/BBC.mat", (685, 5), [4659, 4633, 4665, 4684]),
        ("arrays", "formats/mat/Handwritten_fea.mat", (2000, 10), [216, 76, 64, 6, 240, 47]),
        ("arff", "formats/mulan/emotions.arff", (593, 6), [72]),
        ("arff", "formats/mulan/Corel5k-sparse.arff", (5000, 374), [499]),
        ("inria", "iaprtc12", (19627, 291), []),
        ("inria", "espgame", (20770, 268), []),
        ("arrays", "saiapr/*.csv", (19996, 255), []),
        ("arrays", "nuswide-meta/hashnet_test.txt", (5000, 81), []),
        ("mirflickr", "mirflickr", (1000, 24), []),
    ],
)
def test_shapes(imported, real_data, kind, source, shape, widths):
    result = imported(kind, *sorted(real_data.glob(source)))
    assert result.labels.shape == shape
    assert [view.shape[1] for view in result.views.values()] == widths


def test_features_of_the_test_images_alone_are_not_passed_over(imported, refused, real_data):
    folder = real_data / "corel5k-inria/original"
    assert "give --views none" in refused("inria", folder)
    assert imported("inria", folder, "--views", "none").labels.shape == (4999, 260)


def test_the_equal_rows_of_a_narrow_view_are_no_twins(imported, real_data):
    imported("arrays", real_data / "formats/mat/my_UCI.mat")
    halves = np.arange(0, 2000, 2), np.arange(1, 2000, 2)
    with open_dataset("out/data.h5") as digits:
        wide, narrow = ({view: digits.summarize(view).repeats} for view in ("X1", "X3"))
        assert len(narrow["X3"]) > 100 and not Twins(digits, narrow).between(*halves)
        # Six of the digits really are there twice.
        assert len(wide["X1"]) == 6 and Twins(digits, wide).between(*halves)


def test_corel5k_agrees_across_its_three_forms(imported, real_data):
    folder = real_data / "corel5k-inria"
    mat = imported(
        "arrays", folder / "mat", "--classes", folder / "original/corel5k_dictionary.txt"
    )
    assert list(mat.views) == ["DenseHue", "DenseSift", "Lab", "Rgb"] and mat.split.sum() == 499
    hue = loadmat(folder / "mat/corel5k_train_DenseHue.mat")["corel5k_train_DenseHue_data"]
    assert np.array_equal(mat.views["DenseHue"][:4500], hue)
    vectors = imported("inria", folder / "original", "--part", "test")
    assert np.array_equal(vectors.views["DenseSift"], mat.views["DenseSift"][4500:])
    assert vectors.official == ("INRIA's Corel5k", 4999)
    tags = imported("arrays", real_data / "corel5k/tags.csv")
    assert np.array_equal(tags.labels[:, list(map(tags.classes.index, mat.classes))], mat.labels)
    assert np.array_equal(tags.split, mat.split)


@pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning")
def test_saiapr_photos_come_from_images(real_data):
    with Sources([real_data / "saiapr/official"]) as sources:
        names = [photo.name for photo in import_iaprtc12(sources).photos]
    assert len(names) == 12 and all(name.startswith("saiapr_tc-12/00/images/") for name in names)


def test_the_nuswide_photos_that_are_there(imported, real_data):
    result = imported("nuswide", real_data / "nuswide")
    assert result.labels.shape == (1787, 81) and result.split.sum() == 437
    assert result.labels.any(axis=0).sum() == 73
    assert "kept the 1,787 of 269,648 images" in result.out and "0.66% of the" in result.out
