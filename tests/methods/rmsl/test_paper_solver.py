import numpy as np
import pytest

from rmsl_cli import RMSL
from rmsl_cli.methods.rmsl.paper import random_start
from tests.methods.rmsl.literal import LiteralRMSL
from tests.methods.rmsl.problems import clustered

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.slow
@pytest.mark.parametrize("widths", [(5, 8), (60, 45), (4, 70, 9), (6,)])
@pytest.mark.parametrize(
    "settings",
    [
        {"mu": 1, "gamma": 1, "lam": 1, "p": 1, "q": 1},
        # The printed inverses themselves lose the eighth digit once a weight passes 1e4.
        {"mu": 100, "gamma": 10, "lam": 10, "p": 0.8, "q": 1.9, "eps": 1e-5},
        {"mu": 0.1, "gamma": 3, "lam": 50, "p": 1.5, "q": 0.9},
    ],
)
def test_iterates_match_the_printed_equations(widths, settings):
    views, Y, _ = clustered(30, widths)
    model = RMSL(**settings, k=4, solver="paper", tol=0, random_state=7)
    literal = LiteralRMSL(views, Y, random_start(views, 3, 7), **model.get_params())
    for iteration in range(1, 6):
        literal.iterate()
        model.set_params(max_iter=iteration).fit(views, Y)
        ours = *model.label_scores_, *model.coef_, *model.intercept_
        for mine, printed in zip(ours, (*literal.F, *literal.W, *literal.b), strict=True):
            np.testing.assert_allclose(mine, printed, rtol=0, atol=1e-8)
        assert model.objective_[-1] == pytest.approx(literal.objective(), rel=1e-8)


def test_the_seed_decides_the_start():
    views, Y, _ = clustered(30, (5, 8))
    first, again, other = (
        RMSL(k=4, solver="paper", max_iter=2, random_state=seed).fit(views, Y).objective_
        for seed in (0, 0, 1)
    )
    assert first == again != other


def test_it_agrees_with_the_joint_solver_at_small_lambda_and_stalls_at_large():
    views, Y, _ = clustered(30, (5, 8))

    def excess(lam):
        paper, joint = (
            RMSL(mu=1, gamma=1, lam=lam, p=1, q=1, k=4, solver=solver, max_iter=60).fit(views, Y)
            for solver in ("paper", "auto")
        )
        return paper.objective_[-1] / joint.objective_[-1] - 1

    assert abs(excess(0.1)) < 1e-4
    assert excess(1e4) > 0.1
