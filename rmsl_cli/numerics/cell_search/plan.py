"""How many axes, probes and shortlisted images a search needs, judged on a sample of images."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from rmsl_cli.numerics.cell_search.cells import Cells
from rmsl_cli.utils.arrays import Array

# The budget of a search is that of comparing each image with this many others, in all columns.
BUDGET_IMAGES = 10_000
# The shares of the true neighbours to aim for, in turn, each with the budgets that it may take.
TARGETS = ((0.98, 0.5), (0.965, 2.0))
WIDTHS = (32, 48, 64, 96, 128, 192, 256, 384, 512)
# The lengths of a shortlist, for each neighbour that is wanted.
SHORTLIST_FACTORS = (1.5, 2, 3, 4, 6, 8, 12)
# A true neighbour competes for the shortlist with this many near images, times k.
RIVALS_FACTOR = 64

# Costs are counted in the multiplications of a matrix product.
_COST_OF_A_SCORE = 40
_COST_OF_KEEPING = 8000
_COST_OF_FETCHING_A_VALUE = 10


@dataclass(frozen=True)
class SearchPlan:
    """The settings of a search, with its expected recall and its cost for each image."""

    width: int
    length: int
    n_probes: int
    recall: float
    cost: float


@dataclass(frozen=True)
class Sample:
    """Some images, and for each the numbers of its nearest others, from the nearest on."""

    queries: Array
    nearest: Array


def choose_plan(
    Z: Array, half_norms: Array, n_columns: int, cells: Cells, sample: Sample, k: int
) -> SearchPlan:
    """The cheapest plan that reaches a target, or else the best that one budget buys."""
    ranking = cells.best(Z[sample.queries], len(cells.members))
    # For each true neighbour of a sampled image, where its cell comes in that image's ranking.
    places = np.take_along_axis(ranking.argsort(axis=1), cells.home[sample.nearest[:, :k]], axis=1)
    n_compared = np.cumsum(np.bincount(cells.home)[ranking].mean(axis=0))

    cost_of_a_place = _COST_OF_KEEPING + _COST_OF_FETCHING_A_VALUE * n_columns
    budget = BUDGET_IMAGES * (n_columns + _COST_OF_A_SCORE) + (k + 1) * cost_of_a_place

    plans = []
    for width, length, listed in _shortlists(Z, half_norms, n_columns, sample, k):
        # Entry j of both is what j + 1 probes give.
        recalls = np.cumsum(np.bincount(places[listed], minlength=len(n_compared))) / places.size
        costs = n_compared * (width + _COST_OF_A_SCORE) + length * cost_of_a_place
        just_enough = np.searchsorted(recalls, [target for target, _ in TARGETS])
        just_affordable = np.searchsorted(costs, budget) - 1
        for last in np.clip([*just_enough, just_affordable], 0, len(costs) - 1).tolist():
            plans.append(SearchPlan(width, length, last + 1, recalls[last], costs[last]))

    for target, budgets in TARGETS:
        enough = [plan for plan in plans if plan.recall >= target and plan.cost <= budgets * budget]
        if enough:
            return min(enough, key=attrgetter("cost"))
    limit = max(budget, min(plan.cost for plan in plans))
    return max((plan for plan in plans if plan.cost <= limit), key=attrgetter("recall"))


def _shortlists(
    Z: Array, half_norms: Array, n_columns: int, sample: Sample, k: int
) -> Iterator[tuple[int, int, Array]]:
    """Each width and length of a shortlist, and which true neighbours would be on it.

    A length has one more place, which the image itself may take.
    """
    yield n_columns, k + 1, np.ones((len(sample.queries), k), dtype=bool)

    widths = [width for width in WIDTHS if width <= min(Z.shape[1], n_columns // 2)]
    ranks = np.empty((len(widths), len(sample.queries), k))
    for row, (query, rivals) in enumerate(zip(sample.queries, sample.nearest, strict=True)):
        coordinates, scores, start = Z[rivals], half_norms[rivals], 0
        for option, width in enumerate(widths):
            scores -= coordinates[:, start:width] @ Z[query, start:width]
            ranks[option, row] = np.searchsorted(np.sort(scores), scores[:k])
            start = width
    for width, rank in zip(widths, ranks, strict=True):
        for length in (round(factor * k) for factor in SHORTLIST_FACTORS):
            yield width, length + 1, rank < length
