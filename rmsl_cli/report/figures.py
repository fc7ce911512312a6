"""A whole figure, bare and at its printed size: panels and one legend, as PDF and PNG."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from rmsl_cli.report import plots
from rmsl_cli.report.drawing import Drawing, drawing_of
from rmsl_cli.report.escape import plain
from rmsl_cli.report.photo_figure import draw_examples
from rmsl_cli.report.rank_diagram import draw_ranks
from rmsl_cli.report.summary import TUNED_ON_TEST, Summary
from rmsl_cli.report.values import distinct, label
from rmsl_cli.report.words import shortened

_PANELS = {
    "lines": plots.draw_lines,
    "bars": plots.draw_bars,
    "surface": plots.draw_surface,
    "convergence": plots.draw_convergence,
    "gains": plots.draw_gains,
}
_MARGIN = 0.03
_DPI = 200
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlepad": 4,
    "axes.labelpad": 2.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    **{f"{axis}tick.labelsize": plots.SMALL for axis in "xy"},
    **{f"{axis}tick.major.{key}": 2.5 for axis in "xy" for key in ("size", "pad")},
    "grid.color": "0.92",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "hatch.linewidth": 0.4,
    "legend.fontsize": plots.SMALL,
    "legend.title_fontsize": plots.SMALL,
    "legend.frameon": False,
    "text.parse_math": False,
    # Publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
}


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)  # type: ignore[arg-type]
        yield


@_styled()
def draw(summary: Summary, stamp: str) -> dict[str, bytes]:
    """The figure's files by suffix, each with `stamp` in its metadata and no date."""
    figure = compose(summary)
    pdf, png, text = io.BytesIO(), io.BytesIO(), PngInfo()
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.frombytes("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
    text.add_text("Comment", stamp)
    image = image.convert("RGB")
    # A palette makes a plot's file much smaller, but would spoil photos.
    if summary.exhibit.kind != "examples":
        image = image.quantize(256, Image.Quantize.MAXCOVERAGE)
    image.save(png, "PNG", pnginfo=text, dpi=(_DPI, _DPI))
    metadata = {"CreationDate": None, "Title": plain(summary.title), "Keywords": stamp}
    figure.savefig(pdf, format="pdf", metadata=metadata)
    return {"pdf": pdf.getvalue(), "png": png.getvalue()}


@_styled()
def compose(summary: Summary) -> Figure:
    """The figure, laid out. Its only note is the one that no copy of it may lose."""
    if (drawing := drawing_of(summary)) is None:
        raise ValueError(f"{summary.exhibit.name} has no figure")
    summary = _named_bars(summary)
    figure = Figure((drawing.width, drawing.rows * drawing.panel_height), _DPI)
    FigureCanvasAgg(figure)
    has_photos = summary.exhibit.kind == "examples"
    legend = plots.Legend() if has_photos else _draw_panels(figure, summary, drawing)
    bottom = _MARGIN
    if TUNED_ON_TEST in summary.caveats:
        warning, inches = "tuned on the test set (tune=test)", figure.dpi_scale_trans
        corner = drawing.width - _MARGIN, _MARGIN
        figure.text(*corner, warning, size=plots.SMALL, color="0.35", ha="right", transform=inches)
        bottom += 0.11
    bottom += _add_legend(figure, legend, summary.exhibit.row_label, bottom)
    height = math.ceil(20 * (bottom + drawing.rows * drawing.panel_height)) / 20
    figure.set_size_inches(drawing.width, height)
    if has_photos:
        draw_examples(figure, summary, drawing)
    if has_photos or not figure.axes:
        return figure
    # Laid out once here, where an engine on the figure would do it again for each file.
    ConstrainedLayoutEngine(
        rect=(0, bottom / height, 1, 1 - bottom / height),
        w_pad=_MARGIN,
        h_pad=_MARGIN,
        wspace=0.05,
        hspace=0.06,
    ).execute(figure)
    for axes in figure.axes:
        # The layout's last digits vary from run to run, and would show in the files' bytes.
        axes.set_position(Bbox(axes.get_position().get_points().round(4)))
    return figure


def _draw_panels(figure: Figure, summary: Summary, drawing: Drawing) -> plots.Legend:
    exhibit, panels = summary.exhibit, summary.panels
    methods = distinct(value.method for value in summary.values if value.method)
    focus = (exhibit.focus or methods[0]) if len(methods) > 2 else ""
    legend = plots.Legend(distinct(label(v.row) for v in summary.values if v.method == focus != ""))
    grid = figure.add_gridspec(drawing.rows, drawing.columns)
    rankings = {r.panel: r for r in summary.rankings if r.has_diagram}
    for index, name in enumerate(rankings or panels):
        axes: Axes = figure.add_subplot(grid[index])
        # The number of ticks follows their size, and must not change with the style in force.
        axes.tick_params(labelsize=plots.SMALL)
        x_label = exhibit.column_label or ("iteration" if exhibit.kind == "convergence" else "")
        if rankings:
            draw_ranks(axes, rankings[name], legend.focus)
        else:
            _PANELS[exhibit.kind](axes, panels[name], exhibit, legend)
            axes.set_xlabel(plots.axis_label(axes, x_label or name))
        if (x_label or rankings) and (len(panels) > 1 or name != panels[name][0].dataset):
            axes.set_title(plots.axis_label(axes, name))
    return legend


def _named_bars(summary: Summary) -> Summary:
    """Where each panel is a single group of bars, names under the bars replace the legend."""
    columns = distinct(value.column for value in summary.values)
    if summary.exhibit.kind != "bars" or len(columns) != 1:
        return summary
    exhibit = replace(summary.exhibit, row_label="", column_label=summary.exhibit.row_label)
    values = [replace(value, row="", column=value.row) for value in summary.values]
    return replace(summary, exhibit=exhibit, values=values)


def _add_legend(figure: Figure, legend: plots.Legend, title: str, bottom: float) -> float:
    """Add the legend, in as many columns as fit, and return its height in inches."""
    named = [item for item in (*legend.series.items(), *legend.references.items()) if item[0]]
    if not named:
        return 0
    width = figure.get_figwidth()
    # Matplotlib hides a label that starts with an underscore.
    labels = [
        shortened(plain(name), int(13 * width)).replace("_", " _", name[0] == "_")
        for name, _ in named
    ]
    most = min(len(labels), int(width / 0.6))
    for columns in distinct(
        math.ceil(len(labels) / math.ceil(len(labels) / count)) for count in range(most, 0, -1)
    ):
        figure.legends.clear()
        box = figure.legend(
            [handle for _, handle in named],
            labels,
            title=shortened(plain(title), int(13 * width)) if legend.series else None,
            loc="lower center",
            bbox_to_anchor=(width / 2, bottom),
            bbox_transform=figure.dpi_scale_trans,
            ncols=columns,
            borderaxespad=0,
            borderpad=0.2,
            labelspacing=0.3,
            columnspacing=0.9,
            handlelength=2.2,
            handletextpad=0.5,
        ).get_window_extent()
        if box.width <= width * _DPI:
            break
    return box.height / _DPI + _MARGIN
