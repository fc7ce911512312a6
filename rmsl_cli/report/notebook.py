"""Exhibits as HTML for a notebook's output cell."""

from collections.abc import Iterable

from rmsl_cli.report.drawing import drawing_of
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.html_report import filled
from rmsl_cli.report.summary import summarise

# Each takes about half a second; further figures are shown as their numbers.
_MOST_FIGURES = 3


def fragment(exhibits: Iterable[Exhibit]) -> str:
    """The tables and the first figures, with styles that apply to nothing else.

    Convergence plots are left out unless they are all there is.
    """
    exhibits = list(exhibits)
    shown = [exhibit for exhibit in exhibits if exhibit.kind != "convergence"] or exhibits
    summaries, images = [summarise(exhibit) for exhibit in shown], {}
    for summary in list(filter(drawing_of, summaries))[:_MOST_FIGURES]:
        from rmsl_cli.report.figures import draw

        images[summary.exhibit.name] = draw(summary, "")["png"]
    return filled("fragment.html", summaries, images)
