import math
from dataclasses import replace
from itertools import pairwise

import pytest
from matplotlib.text import Text

from rmsl_cli.report.analysis.convergence import convergence_plots
from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.figures.figure import compose, draw
from tests.report.examples import TIMES, exhibit, gallery, gap, hostile, seeds

GALLERY = {shown.name: shown for shown in gallery() if shown.kind not in ("table", "claims")}
KINDS = ("lines", "bars", "surface", "convergence")


@pytest.fixture(scope="module")
def figures():
    return {name: compose(summarise(shown)) for name, shown in GALLERY.items()}


@pytest.mark.slow
@pytest.mark.parametrize("name", GALLERY)
def test_axes_are_labelled_and_nothing_overlaps(figures, name):
    figure = figures[name]
    assert all(axes.get_xlabel() and (axes.get_ylabel() or name == "ranks") for axes in figure.axes)
    boxes = [part.get_tightbbox() for part in (*figure.axes, *figure.legends, *figure.texts)]
    for index, box in enumerate(boxes):
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)
        assert not any(box.overlaps(other) for other in boxes[:index])


@pytest.mark.parametrize("name", GALLERY)
def test_figures_are_bare_and_readable_at_their_printed_size(figures, name):
    figure = figures[name]
    assert figure.get_figwidth() in (3.4, 7.0) and figure.get_figheight() < 8
    texts = [text for text in figure.findobj(Text) if text.get_text()]
    assert min(text.get_fontsize() for text in texts) >= 7
    assert not any("A title" in t.get_text() or "deviation" in t.get_text() for t in texts)
    for axes in figure.axes:
        level = [t for t in axes.get_xticklabels() if t.get_text() and not t.get_rotation()]
        for labels in (level, axes.get_yticklabels()):
            boxes = [label.get_window_extent() for label in labels]
            assert not any(a.overlaps(b) for a, b in pairwise(boxes))


def test_a_sweeps_axes_name_themselves(figures):
    (curve,), (heat,) = figures["sweep"].axes, figures["heat"].axes
    assert (curve.get_xlabel(), curve.get_xscale()) == ("alpha", "log")
    assert (heat.get_xlabel(), heat.get_ylabel(), len(heat.texts)) == ("k", "mu", 150)


@pytest.mark.slow
@pytest.mark.parametrize(("focus", "place"), [("", 0), ("gda", 6)])
def test_the_method_under_study_stands_out(focus, place):
    lines = compose(summarise(replace(GALLERY["lines"], focus=focus))).legends[0].get_lines()[:14]
    widths = [line.get_linewidth() for line in lines]
    assert widths.pop(place) > 2 * max(widths)


@pytest.mark.parametrize("chance", [0.05, 0.3, 0.4, 0.47, 0.55, 0.9])
def test_chance_never_takes_much_of_a_panel(chance):
    points = (Entry("", "a", x, seeds(y, chance={"map": chance})) for x, y in ((1, 0.5), (2, 0.6)))
    (axes,) = compose(summarise(exhibit(*points, kind="lines"))).axes
    low, high = axes.get_ylim()
    assert 10 / (high - low) > 0.66
    assert low < 100 * chance < high or f"chance {100 * chance:.2f}" in axes.texts[0].get_text()


def test_a_table_has_one_convergence_figure_of_few_curves():
    table = gallery()[0]
    entries = [
        replace(e, records=tuple(replace(r, objective=[2.0, 1.0]) for r in e.records))
        for e in table.entries
    ]

    def panels(entries):
        (plot,) = convergence_plots(replace(table, entries=tuple(entries)))
        return {name: [v.row for v in values] for name, values in summarise(plot).panels.items()}

    views = ["LLC", "FK", "LLC+FK", "FC6", "FC7", "FC6+FC7"]
    assert panels(entries[:6]) == {key: ["seed 0", "seed 1", "seed 2"] for key in views}
    assert panels(entries) == {key: [f"{n} {TIMES} c" for n in (1, 3, 5, 10, 15)] for key in views}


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
    assert apart.get_ylabel().split() == ["objective", "/", "its", "last", "value"]
    assert together.get_ylabel() == "objective"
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


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_awkward_text_and_all_gaps_still_draw(kind):
    gaps = exhibit(*(Entry("", 1.0, x, (gap(),)) for x in (0.1, 10.0)), kind=kind, log_x=True)
    for shown in (hostile(kind), gaps):
        assert draw(summarise(shown), "stamp")["pdf"].startswith(b"%PDF")
    assert not compose(summarise(exhibit(kind=kind))).axes
