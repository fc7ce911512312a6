import numpy as np

from rmsl_cli.methods.loop.audit import Audit
from rmsl_cli.methods.loop.certified import certified_thresholds

# The surer half of 400 keywords is right, and the other half wrong. A third tag has none.
CHANCES = np.column_stack([np.linspace(0.99, 0.4, 400).reshape(200, 2), np.full(200, 0.1)])


def full_audit():
    rows, tags = np.random.default_rng(0).permutation(np.argwhere(CHANCES > 0.3)).T
    audit = Audit(rows, tags, CHANCES[rows, tags])
    for row, tag in audit.ask(400):
        audit.answer(row, tag, row < 100)
    return audit


def test_the_thresholds_pick_the_certified_keywords_and_bind_every_tag():
    thresholds = certified_thresholds(CHANCES, full_audit(), 0.9)
    assert np.argwhere(thresholds <= CHANCES).tolist() == [
        [r, t] for r in range(100) for t in (0, 1)
    ]
    assert thresholds[2] > CHANCES[100, 0]


def test_a_guess_that_has_risen_since_the_audit_stays_out_and_a_yes_does_not_count():
    later = CHANCES.copy()
    later[150] = 0.9, 1, 0.1
    thresholds = certified_thresholds(later, full_audit(), 0.9)
    assert 0.9 < thresholds[0] < 0.901 and thresholds[1] < CHANCES[99, 1]


def test_without_an_audit_only_yeses_are_kept():
    assert certified_thresholds(CHANCES, None, 0.9).tolist() == [1, 1, 1]
