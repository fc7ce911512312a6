import math

import pytest

from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.figures import compose, draw
from rmsl_cli.report.summary import summarise
from tests.report.examples import exhibit, gallery, gap, hostile, seeds

GALLERY = {shown.name: shown for shown in gallery() if shown.kind != "table"}
KINDS = ("lines", "bars", "surface", "convergence")


@pytest.fixture(scope="module")
def figures():
    return {name: compose(summarise(shown)) for name, shown in GALLERY.items()}


@pytest.mark.parametrize("name", GALLERY)
def test_axes_are_labelled_and_nothing_overlaps(figures, name):
    figure = figures[name]
    assert all(axes.get_xlabel() and axes.get_ylabel() for axes in figure.axes)
    boxes = [part.get_tightbbox() for part in (*figure.axes, *figure.legends, *figure.texts)]
    for index, box in enumerate(boxes):
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)
        assert not any(box.overlaps(other) for other in boxes[:index])


def test_series_differ_without_colour(figures):
    lines = figures["lines"].legends[0].get_lines()[:14]
    assert len({line.get_marker() for line in lines}) == 14
    bars = figures["bars"].legends[0].get_patches()
    looks = [(bar.get_hatch() or "", sum(bar.get_facecolor()[:3]) / 3) for bar in bars]
    assert len(looks) == 11
    for index, (hatch, grey) in enumerate(looks):
        assert all(hatch != h or abs(grey - g) > 0.12 for h, g in looks[:index])


def test_a_gap_breaks_the_line(figures):
    heights = figures["lines"].axes[0].lines[0].get_ydata()
    assert [math.isnan(height) for height in heights] == [False, False, True, False, False]


def test_scales_and_labels(figures):
    curves = [(axes.get_xlabel(), axes.get_xscale()) for axes in figures["curves"].axes]
    assert curves == [("λ", "log"), ("p", "linear")]
    assert figures["times"].axes[0].get_yscale() == "log"


def test_objectives_that_lie_apart_are_shown_relative_to_their_ends(figures):
    apart, together = figures["convergence"].axes[0], figures["convergence"].axes[5]
    assert (apart.get_ylabel(), together.get_ylabel()) == (
        "objective / its last value",
        "objective",
    )
    assert [line.get_ydata()[-1] for line in apart.lines] == [1, 1, 1]
    assert together.lines[0].get_ydata()[0] == 1 + 9**5


def test_published_marks_and_chance(figures):
    labels = [text.get_text() for text in figures["bars"].legends[0].get_texts()]
    assert labels[-2:] == ["published", "chance"]
    marks = next(line for line in figures["bars"].axes[0].lines if line.get_marker() == "D")
    assert list(marks.get_ydata()) == [40, 29, 23, 20]


def test_the_best_of_a_surface_is_framed():
    entries = [Entry("", y, x, seeds(0.5 + (x > 1 > y) / 10)) for y in (9, 0.1) for x in (9, 0.1)]
    (frame,) = compose(summarise(exhibit(*entries, kind="surface"))).axes[0].patches
    assert list(frame.get_center()) == pytest.approx([1, 0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_awkward_text_and_all_gaps_still_draw(kind):
    gaps = exhibit(*(Entry("", 1.0, x, (gap(),)) for x in (0.1, 10.0)), kind=kind, log_x=True)
    for shown in (hostile(kind), gaps):
        assert draw(summarise(shown), "stamp")["pdf"].startswith(b"%PDF")
    assert not compose(summarise(exhibit(kind=kind))).axes
