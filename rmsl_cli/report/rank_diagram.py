"""The critical-difference diagram of Demšar (2006)."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes

from rmsl_cli.report.escape import plain
from rmsl_cli.report.plots import FOCUS_INK, SMALL
from rmsl_cli.report.ranks import Ranking
from rmsl_cli.report.words import shortened

# In lines of names, which count downwards from the axis.
_BAR_STEP = 0.4
_RULER = -2.1


def draw_ranks(axes: Axes, ranking: Ranking, focus: Sequence[str]) -> None:
    """Each method hangs from its mean rank, and a bar joins those that are not told apart."""
    ordered = sorted(ranking.mean_ranks.items(), key=lambda item: item[1])
    count, runs = len(ordered), ranking.alike()
    reach = (ranking.critical_difference or 0) if ranking.differ else 0
    half, top = math.ceil(count / 2), 0.8 + _BAR_STEP * len(runs)
    right = max(count, 1 + reach)
    for place, (name, rank) in enumerate(ordered):
        is_left = place < half
        end, depth = (1 if is_left else right), top + (place if is_left else count - 1 - place)
        ink = FOCUS_INK if name in focus else "0.15"
        axes.plot([rank, rank, end], [0, depth, depth], color=ink, lw=0.7, clip_on=False)
        axes.annotate(
            f"{shortened(plain(name), 16)} {rank:.2f}",
            (end, depth),
            (-3 if is_left else 3, 0),
            textcoords="offset points",
            ha="right" if is_left else "left",
            va="center",
            size=SMALL,
            color=ink,
            weight="bold" if name in focus else "normal",
        )
    for place, run in enumerate(runs, start=1):
        depth = _BAR_STEP * place + 0.1
        axes.plot(run, [depth] * 2, color="black", lw=2.2, clip_on=False, gid="alike")
    if ranking.differ:
        axes.plot([1, 1 + reach], [_RULER] * 2, color="black", lw=0.8, marker="|", clip_on=False)
        axes.text(1 + reach / 2, _RULER - 0.3, f"CD = {reach:.2f}", ha="center", size=SMALL)
    else:
        verdict = f"No difference shown: Friedman p = {ranking.p_value:.2g}"
        axes.text((1 + right) / 2, _RULER - 0.3, verdict, ha="center", size=SMALL)
    axes.set(xlim=(1, right), ylim=(top + half - 0.5, _RULER - 1.2), yticks=[], xlabel="mean rank")
    axes.set_xticks(range(1, count + 1, math.ceil(count / 20)))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, position=("data", 0), bounds=(1, count))
