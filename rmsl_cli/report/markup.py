"""A table in Markdown and in LaTeX."""

import re

from rmsl_cli.report.escape import latex, markdown
from rmsl_cli.report.grid import Cell, Panel, panels_of
from rmsl_cli.report.summary import Summary

_MAX_LATEX_COLUMNS = 10
_MAX_HEADING_LENGTH = 12


def to_markdown(summary: Summary) -> str:
    """The caption, a pipe table for each panel, and the notes."""
    blocks = [f"**{markdown(summary.title).strip()}.** {markdown(summary.exhibit.caption)}".strip()]
    for panel in panels_of(summary):
        if panel.title.strip():
            blocks.append(f"**{markdown(panel.title).strip()}**")
        rows = [[_markdown_cell(cell) for cell in row] for row in panel.rows]
        rows.insert(1, [":--"] + ["--:"] * panel.width)
        blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    blocks.append("\n".join(f"- {markdown(note)}" for note in summary.table_notes()))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _markdown_cell(cell: Cell) -> str:
    text = cell.written(markdown, bold="**{}**")
    return f"*{text}*" if cell.muted else text


def to_latex(summary: Summary) -> str:
    """A table float. It needs booktabs; with graphicx loaded, a wide one shrinks to the line."""
    panels = [part for panel in panels_of(summary) for part in panel.wrapped(_fits_a_page)]
    width = max((panel.width for panel in panels), default=0)
    body: list[str] = []
    for panel in panels:
        body.append(r"\midrule" if body else r"\toprule")
        if panel.title:
            body.append(rf"\multicolumn{{{width + 1}}}{{l}}{{\textbf{{{latex(panel.title)}}}}} \\")
        for index, row in enumerate(panel.rows):
            written = _latex_cell if index else _latex_heading
            cells = [written(cell) for cell in row] + [""] * (width - panel.width)
            # The empty group keeps a leading parenthesis from being read as an option of a rule.
            start = r"\quad " if row[0].muted else "{}" * cells[0].lstrip().startswith("(")
            body.append(start + " & ".join(cells) + r" \\")
            if index == 0:
                body.append(rf"\cmidrule{{1-{width + 1}}}")
    # LaTeX numbers its tables itself.
    caption = re.sub(r"^Table \w+: (.)", lambda match: match[1].upper(), summary.caption)
    lines = [
        r"% Needs \usepackage{booktabs}. With \usepackage{graphicx} a wide table shrinks to fit.",
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{latex(caption)}}}\smallskip",
        rf"\label{{tab:{re.sub(r'[^A-Za-z0-9_-]', '-', summary.exhibit.name)}}}",
        r"\small\setlength{\tabcolsep}{4pt}\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'c' * width}}}",
        *(body or [r"No entries. \\"]),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\par\smallskip\parbox{\linewidth}{\footnotesize",
        *map(latex, summary.table_notes()),
        "}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _fits_a_page(panel: Panel) -> bool:
    return panel.width <= _MAX_LATEX_COLUMNS


def _latex_heading(cell: Cell) -> str:
    """Long names of several views are stacked, since they would set the width of the table."""
    text = latex(cell.text)
    if len(cell.text) <= _MAX_HEADING_LENGTH or "+" not in text:
        return text
    return r"\shortstack{" + text.replace("+", r"+\\") + "}"


def _latex_cell(cell: Cell) -> str:
    text = cell.written(latex, bold=r"\textbf{{{}}}", small=r"\,{{\scriptsize {}}}")
    return rf"\textit{{{re.sub('^-', '$-$', text)}}}" if cell.muted else text
