"""A class that has only yeses, as confirmed keywords give, is no test of a method."""

import numpy as np
import pytest

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.masks import Masks
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.evaluate import evaluate
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split

LABELS = np.array([[True, False], [False, True]] * 4)


def split_with(known):
    dataset = Dataset(
        "mine",
        views={},
        labels=LABELS,
        classes=["dog", "sea"],
        labeled=np.ones(8, bool),
        split=np.repeat([0, 1], 4),
        masks=Masks.of({}, known),
    )
    return make_split(dataset, Protocol(labeled_per_class="all"))


def test_it_is_left_out_of_the_mean():
    split = split_with(known=LABELS | [False, True])
    record = evaluate(split, np.zeros((4, 2)))
    assert record["class_ap"] == {"dog": None, "sea": 0.5} and record["measures"]["map"] == 0.5
    assert "known to lack dog" in split.notes[-1]


def test_a_run_stops_if_there_is_no_other():
    with pytest.raises(InputError, match="known to lack dog, sea"):
        split_with(known=LABELS)
