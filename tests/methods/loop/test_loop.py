import copy
from itertools import product

import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.metrics import f1_score

import rmsl_cli as rmsl
from rmsl_cli.errors import InputError
from rmsl_cli.methods.loop import posterior
from rmsl_cli.methods.loop.posterior import best_cut
from tests.methods.loop.generated import answer, collection, new_loop


def f1(loop, truth):
    return f1_score(truth, loop.keywords(), average="macro")


def test_the_posterior_agrees_with_sampling_from_the_prior():
    loop, _ = new_loop(n=40)
    said = {0: True, 1: False, 2: False, 3: True, 4: False}
    for row, present in said.items():
        loop.answer(row, 3, present)
    points = loop._points[np.arange(12)]
    covariance = loop._space.covariance(3, points, points)
    draws = np.random.default_rng(0).multivariate_normal(points.means[:, 3], covariance, 400_000)
    chances = ndtr(draws)
    likelihoods = np.where(list(said.values()), chances[:, :5], 1 - chances[:, :5])
    exact = np.average(chances, axis=0, weights=likelihoods.prod(axis=1))
    np.testing.assert_allclose(loop.probabilities()[5:12, 3], exact[5:], atol=0.015)
    without_first = np.average(chances[:, 0], weights=likelihoods[:, 1:].prod(axis=1))
    assert loop.held_out()[0, 3] == pytest.approx(without_first, abs=0.015)


def test_the_threshold_picks_the_set_with_the_best_expected_f1():
    chances = np.array([0.9, 0.05, 0.45, 0.3, 0.6, 0.36, 0.1, 0.25])
    sets = np.array(list(product([False, True], repeat=8)))
    best = sets[np.argmax(sets @ chances / (sets.sum(axis=1) + chances.sum()))]
    np.testing.assert_array_equal(chances >= best_cut(chances).threshold, best)


@pytest.mark.parametrize("named", [True, False])
def test_its_questions_beat_random_ones(named):
    (loop, truth), (other, _) = new_loop(named), new_loop(named)
    before = f1(loop, truth)
    answer(loop, truth, 15)
    other.answer_all(truth, np.broadcast_to(np.c_[:600] < 30, truth.shape))
    assert f1(loop, truth) > max(before + 0.15, f1(other, truth) + 0.08)


def test_a_sampled_pool_weighs_questions_as_the_whole_collection_does(monkeypatch):
    (whole, _), (sampled, truth) = new_loop(n=8000), new_loop(n=8000)
    answer(sampled, truth, 5)
    whole.answer_all(sampled.answers())
    gains = sampled.gains()
    assert len(set(sampled.ask(10**6, 0))) == (sampled.answers()[:, 0] == 0).sum()
    monkeypatch.setattr("rmsl_cli.methods.loop.loop.WHOLE_POOL", 8000)
    assert gains.mean() == pytest.approx(whole.gains().mean(), rel=0.3)


def test_results_follow_from_a_tags_own_answers_in_any_order():
    (loop, truth), (other, _) = new_loop(), new_loop()
    start = loop.probabilities()
    pairs = loop.ask(12, tag=2)
    assert pairs == loop.ask(12, tag=2) and {tag for _, tag in pairs} == {2}
    for row, tag in pairs:
        loop.answer(row, tag, truth[row, tag])
        loop.ask(1)
    other.answer(0, 1, True)
    for row, tag in reversed(pairs):
        other.answer(row, tag, truth[row, tag])
    other.forget(0, 1)
    np.testing.assert_array_equal(loop.probabilities(), other.probabilities())
    assert loop.ask(20) == other.ask(20) == copy.deepcopy(loop).ask(20)
    np.testing.assert_array_equal(loop.probabilities()[:, [0, 1, 3]], start[:, [0, 1, 3]])
    rows = [row for row, _ in pairs]
    np.testing.assert_array_equal(loop.probabilities()[rows, 2], truth[rows, 2])
    np.testing.assert_array_equal(loop.keywords()[rows, 2], truth[rows, 2])


def test_every_pair_is_asked_once_and_a_skipped_one_never():
    loop, truth = new_loop(n=9)
    (skipped,) = loop.ask(1)
    loop.skip(*skipped)
    assert not loop.settled().any()
    answer(loop, truth, 5)
    assert loop.ask(5) == [] and np.argwhere(loop.answers() == 0).tolist() == [list(skipped)]
    loop.forget(*skipped)
    answer(loop, truth, 1)
    assert (loop.keywords() == truth).all() and loop.settled().all()


def test_without_a_name_one_yes_does_not_spread():
    loop, truth = new_loop(named=False)
    assert not loop.keywords().any()
    loop.answer(np.argmax(truth[:, 0]), 0, True)
    assert loop.keywords().sum() < 2 * truth[:, 0].sum()


def test_more_answers_than_a_tag_can_hold_still_give_its_true_rate(monkeypatch):
    monkeypatch.setattr(posterior, "MOST_ANSWERS", 60)
    features, _, truth = collection(n=3000)
    features += 2 * np.random.default_rng(1).normal(size=features.shape)
    loop = rmsl.Loop(features, list("abcd"))
    loop.answer_all(truth, np.broadcast_to(np.c_[:3000] < 1500, truth.shape))
    rates = loop.probabilities()[1500:].mean(axis=0)
    np.testing.assert_allclose(rates, truth[:1500].mean(axis=0), rtol=0.2)


@pytest.mark.parametrize("features", [np.ones((1, 3)), np.ones((7, 3)), np.zeros((7, 3))])
def test_one_photo_or_equal_ones_are_no_trouble(features):
    loop = rmsl.Loop(features, ["a", "b"], np.eye(2, 3))
    loop.answer(*loop.ask(1)[0], True)
    assert np.isfinite(loop.probabilities()).all() and len(loop.ask(99)) == 2 * len(features) - 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda loop: loop.answer(-1, 0, True), "row=-1 is out of range"),
        (lambda loop: loop.answer(0, "a", True), "tag='a' is out of range"),
        (lambda loop: loop.answer(0, 0, "no"), "True or False"),
        (lambda loop: loop.answer(0, 0, None), "True or False"),
        (lambda loop: loop.ask(-1), "count=-1"),
        (lambda loop: loop.answer_all(np.eye(9, 4)), "absent or unknown"),
        (lambda loop: loop.answer_all(np.ones((4, 9))), "photos x classes"),
        (lambda loop: loop.audit().answer(99, 0, True), "not among the audit's"),
        (lambda loop: rmsl.Loop(np.eye(3), ["a", "a"]), "all different"),
        (lambda loop: rmsl.Loop(np.eye(3), ["a"], np.eye(2)), "1 classes x 3 columns"),
        (lambda loop: rmsl.Loop(np.eye(3) * np.nan, ["a"]), "nan at row 0"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call(new_loop(n=9)[0])
