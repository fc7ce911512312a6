"""Regions in `rmsl_auto`, from the arrays and the file to the scores."""

import h5py
import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import rmsl_cli as rmsl
from rmsl_cli.data.writer import extend_dataset, write_dataset
from rmsl_cli.errors import InputError
from rmsl_cli.methods.auto.estimator import AutoRMSL
from rmsl_cli.methods.auto.region_teaching import taught_regions
from rmsl_cli.methods.input_checks import check_views
from rmsl_cli.methods.loop.estimator import LoopModel
from rmsl_cli.numerics.region_scores import best_products
from rmsl_cli.runner import scoring

N, TRAIN = 600, 300


@pytest.fixture(scope="module")
def scenes():
    """Each tag lies in one of 12 regions, and the whole image's vector dilutes it."""
    rng = np.random.default_rng(0)
    names = np.linalg.qr(rng.normal(size=(24, 4)))[0].T
    labels = rng.random((N, 4)) < 0.25
    regions = rng.normal(size=(N, 12, 24)) / 24**0.5
    for image, tag in np.argwhere(labels):
        regions[image, 3 * tag + rng.integers(3)] += 1.5 * names[tag]
    return regions.mean(axis=1) * 12**0.5, regions, names, labels


def fitted(scenes, n_labeled, names, **params):
    whole, regions, vectors, labels = scenes
    return AutoRMSL(**params).fit(
        whole[:TRAIN],
        labels[:TRAIN],
        np.arange(TRAIN) < n_labeled,
        class_vectors=[vectors] if names else None,
        regions=[regions[:TRAIN]],
    )


@pytest.mark.parametrize(
    ("n_labeled", "names"), [(0, True), (60, True), (150, False), (300, False)]
)
def test_regions_find_what_the_whole_image_dilutes(scenes, n_labeled, names):
    whole, regions, _, labels = scenes
    with_them, without = (
        average_precision_score(
            labels[TRAIN:],
            fitted(scenes, n_labeled, names, regions=use).decision_function(
                whole[TRAIN:], regions=regions[TRAIN:]
            ),
        )
        for use in (True, False)
    )
    assert with_them > without + 0.1


def test_switched_off_they_change_nothing(scenes):
    whole, _, vectors, labels = scenes
    plain = AutoRMSL().fit(
        whole[:TRAIN], labels[:TRAIN], np.arange(TRAIN) < 60, class_vectors=vectors
    )
    off = fitted(scenes, 60, True, regions=False)
    assert np.array_equal(off.decision_function(whole), plain.decision_function(whole))


def test_the_best_product_is_the_plain_maximum_of_cosines(scenes):
    whole, regions, names, _ = scenes
    present = np.arange(N)[:, None] != 1
    (view,) = check_views(whole, present, regions)
    expected = (regions @ names.T / np.linalg.norm(regions, axis=2, keepdims=True)).max(axis=1)
    expected[1] = np.nan
    np.testing.assert_allclose(best_products(view, names.T), expected, atol=1e-5)
    np.testing.assert_allclose(
        best_products(view.subset([7, 2]), names.T), expected[[7, 2]], atol=1e-5
    )


def test_held_out_scores_know_little_of_labels_that_are_noise():
    rng = np.random.default_rng(0)
    regions = rng.normal(size=(100, 3, 200))
    views = check_views(regions.mean(axis=1), None, regions)
    Y = rng.choice([-1.0, 1.0], (100, 8))
    (taught,), held_out = taught_regions(views, Y, rng.random(Y.shape), False)
    assert np.corrcoef(taught(views).ravel(), Y.ravel())[0, 1] > 0.6
    assert abs(np.corrcoef(held_out.ravel(), Y.ravel())[0, 1]) < 0.15


def test_bad_or_missing_regions_are_named(scenes):
    whole, regions, _, labels = scenes
    model = fitted(scenes, 60, False)
    with pytest.raises(InputError, match="with 12 regions an image, and these images have none"):
        model.decision_function(whole)
    with pytest.raises(InputError, match="with 12 regions an image, and these images have 4"):
        model.decision_function(whole, regions=regions[:, :4])
    with pytest.raises(InputError, match="regions/A holds inf at image 0, region 0, column 0"):
        rmsl.from_arrays({"A": whole}, labels, regions={"A": np.abs(regions) + np.inf})
    with pytest.raises(InputError, match="600 images x regions x 24 columns"):
        model.decision_function(whole, regions=regions[..., :5])
    with pytest.raises(InputError, match="regions of view 1 holds nan"):
        model.decision_function(whole, regions=regions * np.nan)
    with pytest.raises(InputError, match="makes no use of regions"):
        rmsl.estimator("ridge").fit(whole, 2 * labels - 1, regions=regions)
    with pytest.raises(InputError, match="unknown view 'B'"):
        rmsl.from_arrays({"A": whole}, labels, regions={"B": regions})


def dataset_of(scenes, regions=None):
    whole, own, names, labels = scenes
    return rmsl.from_arrays(
        {"A": whole},
        labels,
        split=np.arange(N) >= TRAIN,
        class_vectors={"A": names},
        regions={"A": own if regions is None else regions},
    )


def test_a_run_a_streamed_run_and_a_saved_model_give_the_same_scores(
    scenes, run, tmp_path, monkeypatch
):
    whole, regions, *_ = scenes
    write_dataset(tmp_path / "my.h5", dataset_of(scenes))
    keys = ["dataset=my.h5", "method=rmsl_auto", "labeled_per_class=10", "seeds=1"]
    done = run(*keys, "save=[scores,models]")
    scores = np.load(done.file("scores_file"))["scores"]
    model = rmsl.load_model(done.file("model_file"))
    by_model = model.decision_function({"A": whole[TRAIN:]}, regions={"A": regions[TRAIN:]})
    np.testing.assert_allclose(by_model, scores, atol=1e-3)
    without = run(*keys, "method.regions=false")
    assert (
        "reads the images' regions" in done.out and "regions" not in without.out.split("Output")[0]
    )
    assert float(done.column("map")[0]) > float(without.column("map")[0]) + 0.1

    monkeypatch.setattr(scoring, "WHOLE_TEST_ROWS", 10)
    monkeypatch.setattr(scoring, "BLOCK_ROWS", 70)
    streamed = run(*keys, "save=[scores]", "store=other")
    assert streamed.ran == 1
    np.testing.assert_allclose(np.load(streamed.file("scores_file"))["scores"], scores, atol=1e-3)


def test_the_store_sees_other_regions(scenes, run, tmp_path):
    keys = ["dataset=my.h5", "method=rmsl_auto", "labeled_per_class=0", "seeds=1"]
    write_dataset(tmp_path / "my.h5", dataset_of(scenes))
    assert [run(*keys).ran, run(*keys).ran] == [1, 0]
    write_dataset(tmp_path / "my.h5", dataset_of(scenes, scenes[1][::-1]))
    assert run(*keys).ran == 1


def test_regions_follow_their_rows_and_their_view_in_a_file(scenes, tmp_path):
    path, regions = tmp_path / "my.h5", scenes[1]
    write_dataset(path, dataset_of(scenes))
    with extend_dataset(path, keep=np.arange(N) % 3 > 0):
        pass
    loaded = rmsl.load(path).regions["A"]
    assert np.array_equal(loaded, regions[np.arange(N) % 3 > 0])
    assert np.array_equal(loaded[[1, 0], 2], regions[[2, 1], 2])
    with extend_dataset(path, replace=["A"]) as writer:
        writer.add_view("A", np.ones((400, 2)))
    with h5py.File(path) as file:
        assert "regions" not in file


def test_an_import_does_not_take_regions_for_a_view(scenes, rmsl_data, tmp_path):
    write_dataset(tmp_path / "my.h5", dataset_of(scenes))
    refused = rmsl_data("import", "arrays", "my.h5", "--out", "copy.h5")
    assert refused.status and "seems to hold regions" in refused.err
    assert (
        rmsl_data("import", "arrays", "my.h5", "--views", "views_A", "--out", "copy.h5").status == 0
    )


def test_compare_takes_the_regions_of_arrays_and_of_an_edited_dataset(scenes, tmp_path):
    def score(data):
        results = rmsl.compare(data, ["rmsl_auto"], labeled_per_class=0, seeds=1)
        return results.frame["map"].item()

    write_dataset(tmp_path / "my.h5", dataset_of(scenes))
    loaded = rmsl.load(tmp_path / "my.h5")
    with_them = score(loaded)
    assert score(dataset_of(scenes)) == pytest.approx(with_them)
    loaded.regions = {}
    assert score(loaded) < with_them - 0.1


@pytest.mark.slow
def test_a_table_names_every_method_that_reads_regions(scenes):
    readers = ["rmsl_auto", "loop", "uncertainty_sampling"]
    results = rmsl.compare(dataset_of(scenes), [*readers, "ridge"], seeds=1)
    assert " ".join(str(results).split()).count("also reads the images' regions") == len(readers)


def test_the_loop_matches_names_with_regions_and_its_model_can_do_without(scenes):
    whole, regions, names, labels = scenes
    plain, loop = (rmsl.Loop(whole, list("abcd"), names, regions=each) for each in (None, regions))
    without, with_them = (average_precision_score(labels, x.probabilities()) for x in (plain, loop))
    assert with_them > without + 0.1
    model = rmsl.Model(LoopModel.of(loop.keyworder()), {"A": loop.scalers[0]}, loop.classes)
    np.testing.assert_allclose(
        model.predict_proba(whole, regions=regions), loop.probabilities(), atol=1e-3
    )
    with pytest.warns(UserWarning, match="also reads regions"):
        rough = model.predict_proba(whole)
    assert average_precision_score(labels, rough) == pytest.approx(without, abs=0.01)
