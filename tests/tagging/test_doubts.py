import numpy as np

from rmsl_cli.tagging.doubts import find_doubts


def test_the_doubts_of_a_worked_example():
    labels = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 0], [1, 0, 1]], dtype=bool)
    held_out = np.array([[0.9, 0, 0.1], [0.8, 0, np.nan], [0.05, 0.95, 0], [0.7, 0.2, 0]])
    doubts = [(doubt.photo, doubt.tag, doubt.kind) for doubt in find_doubts(labels, held_out)]
    # The other tags have too few examples for theirs to be doubted.
    assert doubts == [(2, 0, "wrong"), (2, 1, "missing")]
