"""The critical-difference diagram of Demšar (2006)."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes

from rmsl_cli.report.analysis.ranks import Ranking
from rmsl_cli.report.figures.plot_styles import FOCUS_INK, SMALL
from rmsl_cli.report.text.escape import plain
from rmsl_cli.report.text.words import shortened

# The x axis is the mean rank. The y axis counts lines of names, downwards from the x axis.
_BAR_STEP = 0.4
# Where the ruler that shows the critical difference lies, and the text above it.
_RULER = -2.1
_RULER_TEXT = _RULER - 0.3


def draw_ranks(axes: Axes, ranking: Ranking, focus: Sequence[str]) -> None:
    """Each method hangs from its mean rank, and a bar joins those that are not told apart."""
    ranks = ranking.mean_ranks
    n_methods = len(ranks)
    runs = ranking.alike()
    ruler_length = (ranking.critical_difference or 0) if ranking.differ else 0
    right_edge = max(n_methods, 1 + ruler_length)
    first_line = 0.8 + _BAR_STEP * len(runs)

    # The better half is named on the left and the rest on the right, each from its end inwards.
    n_left = math.ceil(n_methods / 2)
    for place, name in enumerate(sorted(ranks, key=lambda name: ranks[name])):
        if place < n_left:
            end = (1.0, first_line + place)
        else:
            end = (right_edge, first_line + (n_methods - 1 - place))
        _draw_method(axes, name, ranks[name], end, is_left=place < n_left, in_focus=name in focus)
    for number, run in enumerate(runs, start=1):
        depth = _BAR_STEP * number + 0.1
        axes.plot(run, [depth, depth], color="black", lw=2.2, clip_on=False, gid="alike")

    if ranking.differ:
        ends = [1, 1 + ruler_length]
        axes.plot(ends, [_RULER, _RULER], color="black", lw=0.8, marker="|", clip_on=False)
        text = f"CD = {ruler_length:.2f}"
        axes.text(1 + ruler_length / 2, _RULER_TEXT, text, ha="center", size=SMALL)
    else:
        text = f"No difference shown: Friedman p = {ranking.p_value:.2g}"
        axes.text((1 + right_edge) / 2, _RULER_TEXT, text, ha="center", size=SMALL)

    bottom = first_line + n_left - 0.5
    axes.set(xlim=(1, right_edge), ylim=(bottom, _RULER - 1.2), yticks=[], xlabel="mean rank")
    axes.set_xticks(range(1, n_methods + 1, math.ceil(n_methods / 20)))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, position=("data", 0), bounds=(1, n_methods))


def _draw_method(
    axes: Axes, name: str, rank: float, end: tuple[float, float], is_left: bool, in_focus: bool
) -> None:
    """A line down from the method's rank and across to `end`, where its name stands."""
    edge, depth = end
    ink = FOCUS_INK if in_focus else "0.15"
    axes.plot([rank, rank, edge], [0, depth, depth], color=ink, lw=0.7, clip_on=False)
    axes.annotate(
        f"{shortened(plain(name), 16)} {rank:.2f}",
        xy=end,
        xytext=(-3 if is_left else 3, 0),
        textcoords="offset points",
        ha="right" if is_left else "left",
        va="center",
        size=SMALL,
        color=ink,
        weight="bold" if in_focus else "normal",
    )
