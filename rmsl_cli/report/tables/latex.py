"""Tables and figures as LaTeX floats that a two-column paper can input unedited."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from rmsl_cli.report.analysis.published import DIFFERENCES
from rmsl_cli.report.analysis.summary import Summary
from rmsl_cli.report.figures.drawing import Drawing
from rmsl_cli.report.tables.boxes import DAGGER, Box, Panel, aligned, panels_of
from rmsl_cli.report.tables.latex_sizes import INDENT, heading_lines, name_width, table_layout
from rmsl_cli.report.text.caveats import TUNED_ON_TEST
from rmsl_cli.report.text.escape import latex

_ON_TEST = "Tuned on the test set (tune=test)."
# A plus between two names, as in LLC+FK.
_JOINING_PLUS = re.compile(r"(?<=\w)\+(?=\w)")
_MINUS_SIGN = re.compile(r"(?<![\w-])-(?=\d)")
# What may stand before and after a label in a longer text: a comma, the backslash between the two
# names in a table's corner, or afterwards a bracket.
_BEFORE_LABEL = r"(?:^|(?<=, )|(?<= \\ ))"
_AFTER_LABEL = r"(?=$|, | \(| \\ )"


def to_latex(summary: Summary, folder: str = "") -> str:
    """A table float, or several if it is long. `folder` is the name of the one it goes to."""
    layout = table_layout(aligned([_without_differences(panel) for panel in panels_of(summary)]))
    environment = "table*" if layout.is_wide else "table"
    floats = layout.floats or [[]]
    n_columns = max((panel.width for panels in floats for panel in panels), default=0)
    tabular = _Tabular(n_columns, layout.names_width, summary.exhibit.latex)

    lines = [
        r"% Needs \usepackage{booktabs}. With \usepackage{graphicx} a wide table shrinks to fit."
    ]
    for number, panels in enumerate(floats, start=1):
        title = summary.title
        label_parts = [folder, summary.exhibit.name, summary.mark]
        if number > 1:
            title += ", continued"
            label_parts.append(str(number))
        lines += [
            rf"\begin{{{environment}}}[tp]",
            r"\centering",
            _caption(summary, title) + r"\smallskip",
            _label("tab", *label_parts),
            *tabular.lines(panels),
        ]
        if number == len(floats):
            lines += _notes([summary.exhibit.caption, *summary.table_notes()])
        lines.append(rf"\end{{{environment}}}")
    return "\n".join(lines) + "\n"


def figure_to_latex(summary: Summary, drawing: Drawing, folder: str = "") -> str:
    """A figure float. Its PDF is sought beside the .tex file first, then as LaTeX seeks any."""
    environment = "figure*" if drawing.is_wide else "figure"
    inches = f"{drawing.width:g}in"
    width = rf"\ifdim\linewidth<{inches}\linewidth\else{inches}\fi"
    include = rf"\includegraphics[width={width},height=.75\textheight,keepaspectratio]"
    file = rf"\detokenize{{{drawing.name}.pdf}}"
    lines = [
        r"% Needs \usepackage{graphicx}.",
        rf"\begin{{{environment}}}[tp]",
        r"\centering\providecommand{\CurrentFilePath}{.}",
        rf"\IfFileExists{{\CurrentFilePath/{file}}}",
        rf"  {{{include}{{\CurrentFilePath/{file}}}}}",
        rf"  {{{include}{{{file}}}}}",
        _caption(summary, summary.title),
        _label("fig", folder, drawing.name, summary.mark),
        *_notes([summary.exhibit.caption, *summary.caveats, *drawing.notes]),
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def _without_differences(panel: Panel) -> Panel:
    """In print, the published values alone stand under ours."""
    rows = [[replace(box, aside="") if box.muted else box for box in row] for row in panel.rows]
    return Panel(panel.title, rows)


def _label(prefix: str, *parts: str) -> str:
    name = "-".join(part for part in parts if part)
    safe_name = re.sub(r"[^A-Za-z0-9_-]", "-", name)
    return rf"\label{{{prefix}:{safe_name}}}"


def _caption(summary: Summary, title: str) -> str:
    """Only what must never be parted from the numbers; the rest goes in the notes."""
    # LaTeX numbers its floats itself.
    title = re.sub(r"^(?:Table|Figure) \w+: (.)", lambda match: match[1].upper(), title)
    sentences = [_labeled(title, summary.exhibit.latex) + "."]
    sentences += [_prose(note) for note in summary.data_notes]
    if TUNED_ON_TEST in summary.caveats:
        sentences.append(_prose(_ON_TEST))
    return rf"\caption{{{' '.join(sentences)}}}"


def _notes(notes: list[str]) -> list[str]:
    # The caption already tells of tuning on the test set, and no differences are printed.
    notes = [note for note in notes if note not in ("", TUNED_ON_TEST, DIFFERENCES)]
    if not notes:
        return []
    start = r"\par\smallskip\parbox{\linewidth}{\scriptsize\raggedright"
    return [start, *map(_prose, notes), r"\par}"]


def _prose(text: str) -> str:
    """Text that may break after a plus, and between two code points but never inside one."""
    text = r"+\allowbreak{}".join(map(latex, _JOINING_PLUS.split(text)))
    return text.replace("{]}{[}U+", r"{]}\allowbreak{[}U+")


def _labeled(text: str, labels: Mapping[str, str]) -> str:
    """The text, with a config's LaTeX for each label that is the whole of it or a part."""
    longest_first = sorted((name for name in labels if name), key=len, reverse=True)
    if not longest_first:
        return _prose(text)
    any_label = "|".join(map(re.escape, longest_first))
    written = ""
    done = 0
    for match in re.finditer(f"{_BEFORE_LABEL}(?:{any_label}){_AFTER_LABEL}", text):
        written += _prose(text[done : match.start()]) + labels[match.group()]
        done = match.end()
    return written + _prose(text[done:])


class _Tabular:
    """Sets the panels of a float. All floats of a table have the same columns."""

    def __init__(self, n_columns: int, names_width: float, labels: Mapping[str, str]) -> None:
        self._n_columns = n_columns
        self._names_width = names_width
        self._labels = labels

    def lines(self, panels: list[Panel]) -> Iterator[str]:
        yield r"\footnotesize\setlength{\tabcolsep}{3.5pt}\providecommand{\resizebox}[3]{#3}"
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield rf"\begin{{tabular}}{{l{'c' * self._n_columns}}}"
        yield r"\toprule"
        if not panels:
            yield r"No entries. \\"
        for index, panel in enumerate(panels):
            if index > 0:
                yield r"\midrule"
            yield from self._panel(panel)
        yield r"\bottomrule"
        yield r"\end{tabular}}"

    def _panel(self, panel: Panel) -> Iterator[str]:
        with_names = self._n_columns + 1
        if panel.title:
            title = _labeled(panel.title, self._labels)
            yield rf"\multicolumn{{{with_names}}}{{l}}{{\textbf{{{title}}}}} \\"
        (corner, *headings), *rows = panel.rows
        yield self._row(corner, headings, self._heading)
        yield rf"\cmidrule{{1-{with_names}}}"
        for number, (name, *boxes) in enumerate(rows, start=1):
            yield self._row(name, boxes, _number)
            if name.muted and number < len(rows):
                yield r"\addlinespace[2pt]"

    def _row(self, name: Box, boxes: list[Box], write: Callable[[Box], str]) -> str:
        cells = [self._name(name)]
        index = 0
        while index < len(boxes):
            box = boxes[index]
            is_before_filler = index + 1 < len(boxes) and boxes[index + 1].filler
            if is_before_filler and not box.filler:
                # Centred over the two columns that another panel has under this name.
                cells.append(rf"\multicolumn{{2}}{{c}}{{{write(box)}}}")
                index += 2
            else:
                cells.append(write(box))
                index += 1
        cells += [""] * (self._n_columns - len(boxes))
        return " & ".join(cells) + r" \\"

    def _name(self, box: Box) -> str:
        if box.muted:
            text = rf"\textit{{{_prose(box.text)}}}"
            room = self._names_width - INDENT
        else:
            text = _labeled(box.text, self._labels)
            room = self._names_width
        if name_width(box) > self._names_width:
            text = rf"\parbox[t]{{{room:.0f}pt}}{{\raggedright {text}\strut}}"
        if box.muted:
            return r"\quad " + text
        # The empty group keeps a leading bracket from being read as an option of what came before.
        if text.lstrip().startswith(("(", "[", "*")):
            return "{}" + text
        return text

    def _heading(self, box: Box) -> str:
        on_one_line = _labeled(box.text, self._labels)
        has_latex_of_its_own = on_one_line != _prose(box.text)
        lines = heading_lines(box.text)
        if len(lines) == 1 or has_latex_of_its_own:
            return on_one_line
        stack = r"\\".join(map(latex, lines))
        return rf"\begin{{tabular}}[b]{{@{{}}c@{{}}}}{stack}\end{{tabular}}"


def _number(box: Box) -> str:
    unmarked = replace(box, aside=box.aside.replace(" ", ""), significant=False, arrow="")
    text = unmarked.written(
        latex, best=r"\textbf{{{}}}", second=r"\underline{{{}}}", aside=r"\,{{\scriptsize {}}}"
    )
    text = _MINUS_SIGN.sub("$-$", text)
    if box.marks == DAGGER:
        # A dagger alone takes no width, so that the numbers of a column line up.
        text += r"\rlap{$^\dagger$}"
    else:
        text += latex(box.marks)
    return rf"\textit{{{text}}}" if box.muted else text
