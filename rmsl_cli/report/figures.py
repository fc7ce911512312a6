"""A whole figure: title, panels, one legend below them, and the notes; as PDF and PNG."""

import io
import math
import textwrap
import warnings
from dataclasses import replace

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from rmsl_cli.report import plots
from rmsl_cli.report.escape import plain
from rmsl_cli.report.summary import Summary, shortened
from rmsl_cli.report.values import distinct

# How to draw a panel, its width and height in inches, and the most panels in a row.
_KINDS = {
    "lines": (plots.draw_lines, 3.7, 3.1, 3),
    "bars": (plots.draw_bars, 5.6, 3.0, 2),
    "surface": (plots.draw_surface, 4.3, 3.4, 3),
    "convergence": (plots.draw_convergence, 3.2, 2.4, 4),
}
_MIN_WIDTH = 6.0
_MARGIN = 0.08
_DPI = 150
_STYLE = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "lines.linewidth": 1.2,
    "hatch.linewidth": 0.5,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "text.parse_math": False,
    # Publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
}


def draw(summary: Summary, stamp: str) -> dict[str, bytes]:
    """The figure's files by suffix, each with `stamp` in its metadata and no date."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)  # type: ignore[arg-type]
        figure = compose(summary)
        pdf, png, text = io.BytesIO(), io.BytesIO(), PngInfo()
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        image = Image.frombytes("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
        text.add_text("Comment", stamp)
        palette = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
        palette.save(png, "PNG", pnginfo=text, dpi=(_DPI, _DPI))
        metadata = {"CreationDate": None, "Title": plain(summary.title), "Keywords": stamp}
        figure.savefig(pdf, format="pdf", metadata=metadata)
    return {"pdf": pdf.getvalue(), "png": png.getvalue()}


def compose(summary: Summary) -> Figure:
    """The figure, laid out. The title, the legend and the notes each have a band of their own."""
    summary = _named_bars(summary)
    exhibit, panels = summary.exhibit, summary.panels
    draw_panel, panel_width, panel_height, per_row = _KINDS[exhibit.kind]
    rows = max(1, math.ceil(len(panels) / per_row))
    columns = max(1, math.ceil(len(panels) / rows))
    width = max(_MIN_WIDTH, columns * panel_width)
    figure = Figure((width, rows * panel_height), _DPI)
    FigureCanvasAgg(figure)
    grid, legend = figure.add_gridspec(rows, columns), plots.Legend()
    for index, (name, values) in enumerate(panels.items()):
        axes = figure.add_subplot(grid[index])
        draw_panel(axes, values, exhibit, legend)
        x_label = exhibit.column_label or ("iteration" if exhibit.kind == "convergence" else "")
        axes.set_xlabel(plots.axis_label(x_label or name))
        if x_label and (len(panels) > 1 or name != values[0].dataset):
            axes.set_title(plots.axis_label(name))

    notes = [*summary.caveats, " ".join([exhibit.caption, *summary.notes]).strip()]
    notes = [textwrap.fill(plain(note), int(18.5 * width)) for note in notes]
    inches = figure.dpi_scale_trans
    footer = figure.text(
        _MARGIN, _MARGIN, "\n".join(notes), size=6.5, transform=inches, va="bottom"
    )
    bottom = footer.get_window_extent().y1 / _DPI + _MARGIN
    bottom += _add_legend(figure, legend, exhibit.row_label, bottom)
    top = bottom + rows * panel_height * (1.15 if len(panels) == 1 else 1)
    heading = textwrap.fill(plain(summary.title), int(11.5 * width))
    title = figure.text(
        width / 2, top, heading, size=10, transform=inches, ha="center", va="bottom"
    )
    height = math.ceil(10 * (title.get_window_extent().y1 / _DPI + _MARGIN)) / 10
    figure.set_size_inches(width, height)
    if not panels:
        return figure
    # Laid out once here, where an engine on the figure would do it again for each file.
    ConstrainedLayoutEngine(
        rect=(0, bottom / height, 1, (top - bottom) / height), w_pad=_MARGIN, h_pad=_MARGIN
    ).execute(figure)
    for axes in figure.axes:
        # The layout's last digits vary from run to run, and would show in the files' bytes.
        axes.set_position(Bbox(axes.get_position().get_points().round(4)))
    return figure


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
    # Matplotlib hides a label that starts with an underscore.
    labels = [shortened(plain(name), 70).replace("_", " _", name[0] == "_") for name, _ in named]
    width = figure.get_figwidth()
    columns = max(1, int(width / (0.6 + 0.075 * max(map(len, labels)))))
    box = figure.legend(
        [handle for _, handle in named],
        labels,
        title=plots.axis_label(title) if legend.series else None,
        loc="lower center",
        bbox_to_anchor=(width / 2, bottom),
        bbox_transform=figure.dpi_scale_trans,
        ncols=math.ceil(len(labels) / math.ceil(len(labels) / columns)),
        borderaxespad=0,
        columnspacing=1.2,
        handlelength=3,
        handleheight=1.1,
    )
    return box.get_window_extent().height / _DPI
