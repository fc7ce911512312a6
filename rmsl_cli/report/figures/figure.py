"""A whole figure, bare and at its printed size: panels and one legend, as PDF and PNG."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from rmsl_cli.report.analysis.summary import Summary
from rmsl_cli.report.figures import plots
from rmsl_cli.report.figures.photo_figure import draw_examples
from rmsl_cli.report.figures.plot_axes import axis_label
from rmsl_cli.report.figures.plot_styles import SMALL, Legend
from rmsl_cli.report.figures.rank_diagram import draw_ranks
from rmsl_cli.report.figures.sizes import Drawing, drawing_of
from rmsl_cli.report.grouping import distinct
from rmsl_cli.report.text.caveats import TUNED_ON_TEST
from rmsl_cli.report.text.escape import plain
from rmsl_cli.report.text.words import label, shortened

_PANELS = {
    "lines": plots.draw_lines,
    "bars": plots.draw_bars,
    "surface": plots.draw_surface,
    "convergence": plots.draw_convergence,
    "gains": plots.draw_gains,
}
# In inches: the space around a figure's parts, and the height of the note in its corner.
_MARGIN = 0.03
_NOTE_HEIGHT = 0.11
# The longest name in a legend, for each inch of the figure's width.
_CHARACTERS_PER_INCH = 13
# In inches.
_LEAST_LEGEND_COLUMN = 0.6
_DPI = 200
# Publishers refuse the default Type 3 fonts.
_TRUE_TYPE = 42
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
    "xtick.labelsize": SMALL,
    "ytick.labelsize": SMALL,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.pad": 2.5,
    "ytick.major.pad": 2.5,
    "grid.color": "0.92",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "hatch.linewidth": 0.4,
    "legend.fontsize": SMALL,
    "legend.title_fontsize": SMALL,
    "legend.frameon": False,
    "text.parse_math": False,
}


class PaperFigure(Figure):
    """A figure that has fonts which publishers take, whoever saves it."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with matplotlib.rc_context({"pdf.fonttype": _TRUE_TYPE, "ps.fonttype": _TRUE_TYPE}):
            super().savefig(*args, **kwargs)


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
    png = _png(figure, stamp, has_photos=summary.exhibit.kind == "examples")
    pdf = io.BytesIO()
    metadata = {"CreationDate": None, "Title": plain(summary.title), "Keywords": stamp}
    figure.savefig(pdf, format="pdf", metadata=metadata)
    return {"pdf": pdf.getvalue(), "png": png}


def _png(figure: Figure, stamp: str, has_photos: bool) -> bytes:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.frombytes("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
    image = image.convert("RGB")
    # A palette makes a plot's file much smaller, but would spoil photos.
    if not has_photos:
        image = image.quantize(256, Image.Quantize.MAXCOVERAGE)
    metadata = PngInfo()
    metadata.add_text("Comment", stamp)
    png = io.BytesIO()
    image.save(png, "PNG", pnginfo=metadata, dpi=(_DPI, _DPI))
    return png.getvalue()


@_styled()
def compose(summary: Summary) -> Figure:
    """The figure, laid out. It has no title or notes, except that it was tuned on the test set."""
    drawing = drawing_of(summary)
    if drawing is None:
        raise ValueError(f"{summary.exhibit.name} has no figure")
    summary = _named_bars(summary)
    panels_height = drawing.rows * drawing.panel_height
    figure = PaperFigure((drawing.width, panels_height), _DPI)
    FigureCanvasAgg(figure)
    has_photos = summary.exhibit.kind == "examples"
    legend = Legend() if has_photos else _draw_panels(figure, summary, drawing)

    foot_height = _draw_foot(figure, summary, legend)
    # Rounded up to a twentieth of an inch.
    height = math.ceil(20 * (foot_height + panels_height)) / 20
    figure.set_size_inches(drawing.width, height)
    if has_photos:
        # Photos are placed from the top, so the figure's height must be final.
        draw_examples(figure, summary, drawing)
    elif figure.axes:
        _lay_out(figure, foot_share=foot_height / height)
    return figure


def _draw_foot(figure: Figure, summary: Summary, legend: Legend) -> float:
    """Draw what stands below the panels, and return its height in inches."""
    height = _MARGIN
    if TUNED_ON_TEST in summary.caveats:
        figure.text(
            figure.get_figwidth() - _MARGIN,
            _MARGIN,
            "tuned on the test set (tune=test)",
            size=SMALL,
            color="0.35",
            ha="right",
            transform=figure.dpi_scale_trans,
        )
        height += _NOTE_HEIGHT
    return height + _add_legend(figure, legend, summary.exhibit.row_label, bottom=height)


def _lay_out(figure: Figure, foot_share: float) -> None:
    """Lay the panels out once. An engine on the figure would do it again for each file."""
    ConstrainedLayoutEngine(
        rect=(0, foot_share, 1, 1 - foot_share),
        w_pad=_MARGIN,
        h_pad=_MARGIN,
        wspace=0.05,
        hspace=0.06,
    ).execute(figure)
    for axes in figure.axes:
        # The layout's last digits vary from run to run, and would show in the files' bytes.
        axes.set_position(Bbox(axes.get_position().get_points().round(4)))


def _draw_panels(figure: Figure, summary: Summary, drawing: Drawing) -> Legend:
    exhibit, panels = summary.exhibit, summary.panels
    legend = Legend(_series_in_focus(summary))
    grid = figure.add_gridspec(drawing.rows, drawing.columns)
    rankings = {ranking.panel: ranking for ranking in summary.rankings if ranking.has_diagram}
    x_label = exhibit.column_label
    if not x_label and exhibit.kind == "convergence":
        x_label = "iteration"
    for index, name in enumerate(rankings or panels):
        axes: Axes = figure.add_subplot(grid[index])
        # The number of ticks follows their size, and must not change with the style in force.
        axes.tick_params(labelsize=SMALL)
        if rankings:
            draw_ranks(axes, rankings[name], legend.focus)
        else:
            _PANELS[exhibit.kind](axes, panels[name], exhibit, legend)
            axes.set_xlabel(axis_label(axes, x_label or name))
        is_named_below = not x_label and not rankings
        is_named_by_caption = len(panels) == 1 and name == panels[name][0].dataset
        if not is_named_below and not is_named_by_caption:
            axes.set_title(axis_label(axes, name))
    return legend


def _series_in_focus(summary: Summary) -> list[str]:
    """The rows of the method under study. Among fewer than three methods, none stands out."""
    methods = distinct(value.method for value in summary.values if value.method)
    if len(methods) < 3:
        return []
    focus = summary.exhibit.focus or methods[0]
    return distinct(label(value.row) for value in summary.values if value.method == focus)


def _named_bars(summary: Summary) -> Summary:
    """Where each panel is a single group of bars, names under the bars replace the legend."""
    columns = distinct(value.column for value in summary.values)
    if summary.exhibit.kind != "bars" or len(columns) != 1:
        return summary
    exhibit = replace(summary.exhibit, row_label="", column_label=summary.exhibit.row_label)
    values = [replace(value, row="", column=value.row) for value in summary.values]
    return replace(summary, exhibit=exhibit, values=values)


def _add_legend(figure: Figure, legend: Legend, title: str, bottom: float) -> float:
    """Add the legend, in as many columns as fit, and return its height in inches."""
    items = (*legend.series.items(), *legend.references.items())
    handles = [handle for name, handle in items if name]
    if not handles:
        return 0
    width = figure.get_figwidth()
    longest = int(_CHARACTERS_PER_INCH * width)
    labels = [_legend_label(name, longest) for name, _ in items if name]
    for columns in _column_counts(len(labels), int(width / _LEAST_LEGEND_COLUMN)):
        figure.legends.clear()
        box = figure.legend(
            handles,
            labels,
            title=shortened(plain(title), longest) if legend.series else None,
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


def _legend_label(name: str, longest: int) -> str:
    text = shortened(plain(name), longest)
    # Matplotlib hides a label that starts with an underscore.
    return f" {text}" if text.startswith("_") else text


def _column_counts(n_labels: int, most: int) -> list[int]:
    """The numbers of columns to try, from the most down. Each is the fewest for its rows."""
    row_counts = (math.ceil(n_labels / columns) for columns in range(min(n_labels, most), 0, -1))
    return distinct(math.ceil(n_labels / rows) for rows in row_counts)
