import numpy as np
import pytest
from scipy.stats import betabinom, hypergeom

from rmsl_cli.methods.loop.audit import Audit
from tests.methods.loop.generated import answer, new_loop


def audit_of(is_right, rng):
    """An audit of one tag's keywords, which are given surest first."""
    rows = rng.permutation(len(is_right))
    return Audit(rows, np.zeros(len(rows), int), 1 - rows / len(rows))


def test_the_interval_is_the_martingales_confidence_set():
    is_right = np.arange(90) % 4 > 0
    audit = audit_of(is_right, np.random.default_rng(0))
    assert audit.precision()[1:] == (0, 1) and np.isnan(audit.precision().estimate)
    asked = audit.ask(30)
    for row, tag in asked:
        audit.answer(row, tag, is_right[row])
    right = sum(is_right[row] for row, _ in asked)
    totals = np.arange(91)
    prior = betabinom.pmf(totals, 90, 2, 1)
    posterior = prior * hypergeom.pmf(right, 90, totals, 30)
    kept = totals[posterior / posterior.sum() > 0.05 * prior]
    assert audit.precision() == pytest.approx((right / 30, kept[0] / 90, kept[-1] / 90))
    for row, tag in audit.ask(99):
        audit.answer(row, tag, is_right[row])
    assert audit.precision() == pytest.approx([is_right.mean()] * 3)


@pytest.mark.slow
def test_the_interval_holds_for_someone_who_stops_as_soon_as_it_misses():
    is_right = np.arange(300) % 10 < 7
    rng = np.random.default_rng(0)
    misses = 0
    widths = []
    for _ in range(100):
        audit = audit_of(is_right, rng)
        for _ in range(20):
            for row, tag in audit.ask(5):
                audit.answer(row, tag, is_right[row])
            _, low, high = audit.precision()
            if not low <= 0.7 <= high:
                misses += 1
                break
        widths.append(high - low)
    assert misses <= 5 and np.median(widths) < 0.25


@pytest.mark.slow
@pytest.mark.parametrize(("every", "fewest", "most"), [(9, 0, 6), (200, 85, 100)])
def test_a_precision_is_certified_only_if_it_is_reached(every, fewest, most):
    is_right = np.arange(1000) % every > 0
    rng = np.random.default_rng(0)
    passed = 0
    for _ in range(100):
        audit = audit_of(is_right, rng)
        for _ in range(10):
            for row, tag in audit.ask(15, min_precision=0.9):
                audit.answer(row, tag, is_right[row])
            if audit.certified(0.9):
                passed += 1
                break
    assert fewest <= passed <= most


def test_the_certified_keywords_are_the_surest_as_far_as_they_are_right():
    is_right = np.arange(1000) < 520
    audit = audit_of(is_right, np.random.default_rng(0))
    while asked := audit.ask(10, min_precision=0.9):
        for row, tag in asked:
            audit.answer(row, tag, is_right[row])
    assert sorted(row for row, _ in audit.certified(0.9)) == list(range(500))


def test_a_sample_of_one_tag_or_with_a_gap_does_not_count_for_all():
    loop, truth = new_loop()
    answer(loop, truth, 2)
    frozen = loop.keywords() & (loop.answers() == 0)
    audit = loop.audit()
    assert sorted(audit.ask(10**6)) == [tuple(pair) for pair in np.argwhere(frozen)]
    assert audit.ask(20) != loop.audit().ask(20)
    answer(loop, truth, 2)
    asked = audit.ask(25, tag=3)
    for row, tag in asked:
        audit.answer(row, tag, truth[row, tag])
    assert audit.precision(3).estimate == np.mean([truth[pair] for pair in asked])
    assert audit.sample_size(3) == 25 and audit.sample_size() < 10
    audit.forget(*asked[4])
    assert audit.sample_size(3) == 4 and audit.ask(1, tag=3) == [asked[4]]
