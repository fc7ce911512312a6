"""Exhibits as HTML for a notebook's output cell."""

from collections.abc import Iterable

from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.figures.sizes import drawing_of
from rmsl_cli.report.files.html_report import filled

# Each takes about half a second; further figures are shown as their numbers.
_MOST_FIGURES = 3


def fragment(exhibits: Iterable[Exhibit]) -> str:
    """The tables and the first figures, with styles that apply to nothing else.

    Convergence plots are left out unless they are all there is.
    """
    exhibits = list(exhibits)
    shown = [exhibit for exhibit in exhibits if exhibit.kind != "convergence"] or exhibits
    summaries = [summarise(exhibit) for exhibit in shown]
    with_figures = [summary for summary in summaries if drawing_of(summary)]
    images = {}
    for summary in with_figures[:_MOST_FIGURES]:
        # Matplotlib is slow to import, and tables do not need it.
        from rmsl_cli.report.figures.figure import draw

        images[summary.exhibit.name] = draw(summary, "")["png"]
    return filled("fragment.html", summaries, images)
