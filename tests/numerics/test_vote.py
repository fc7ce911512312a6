import numpy as np

from rmsl_cli.numerics import vote
from rmsl_cli.numerics.neighbours import Neighbours


def test_vote_counts_or_weighs_the_tags_of_labelled_neighbours():
    tags = vote.tag_matrix(np.array([[1, -1], [0, 0], [1, 1], [-1, -1]], dtype=np.int8))
    found = Neighbours(np.array([[1, 0], [2, 1]]), np.array([[4.0, 1.0], [3.0, 2.0]]))
    assert vote.vote(found, tags).tolist() == [[2, 1], [1, 1]]
    assert vote.vote(found, tags, found.similarity).tolist() == [[5, 4], [2, 2]]
