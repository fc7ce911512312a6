"""Tables and figures as LaTeX floats that a two-column paper can input unedited."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

from rmsl_cli.report.analysis.published import DIFFERENCES
from rmsl_cli.report.analysis.summary import Summary
from rmsl_cli.report.figures.sizes import Drawing
from rmsl_cli.report.tables.boxes import DAGGER, Box, Panel, aligned, panels_of
from rmsl_cli.report.tables.latex_sizes import (
    INDENT,
    heading_lines,
    lines_of_notes,
    name_width,
    table_layout,
)
from rmsl_cli.report.text.caveats import TUNED_ON_TEST
from rmsl_cli.report.text.escape import latex
from rmsl_cli.report.text.short_notes import ShortNotes, fitted, of_figure, of_table

_NOT_IN_LABELS = re.compile(r"[^A-Za-z0-9_.+-]")
# A plus between two names, as in LLC+FK.
_JOINING_PLUS = re.compile(r"(?<=\w)\+(?=\w)")
_MINUS_SIGN = re.compile(r"(?<![\w-])-(?=\d)")
# What may stand before and after a label in a longer text: a comma, the backslash between the two
# names in a table's corner, or afterwards a bracket.
_BEFORE_LABEL = r"(?:^|(?<=, )|(?<= \\ ))"
_AFTER_LABEL = r"(?=$|, | \(| \\ )"


def to_latex(summary: Summary, label: str = "") -> str:
    """A table float, or several if it is long. `label` is its name among `label_names`."""
    printed = [_without_differences(panel) for panel in panels_of(summary)]
    if len(printed) == 1 and {value.dataset for value in summary.values} == {printed[0].title}:
        # The caption names the dataset.
        printed = [replace(printed[0], title="")]
    layout = table_layout(aligned(printed))
    environment = "table*" if layout.is_wide else "table"
    floats = layout.floats or [[]]
    n_columns = max((panel.width for panels in floats for panel in panels), default=0)
    tabular = _Tabular(n_columns, layout.names_width, summary.exhibit.latex)
    notes = _notes(summary, summary.table_notes(), of_table(summary), layout.is_wide)
    label = label or _label_of(summary)

    lines = [
        r"% Needs \usepackage{booktabs}. With \usepackage{graphicx} a wide table shrinks to fit."
    ]
    for number, panels in enumerate(floats, start=1):
        title = summary.title if number == 1 else f"{summary.title}, continued"
        lines += [
            rf"\begin{{{environment}}}[tp]",
            r"\centering",
            _caption(summary, title, notes) + r"\smallskip",
            rf"\label{{tab:{label}}}" if number == 1 else rf"\label{{tab:{label}:{number}}}",
            *tabular.lines(panels),
        ]
        if number == len(floats):
            lines += _below(notes)
        lines.append(rf"\end{{{environment}}}")
    return "\n".join(lines) + "\n"


def figure_to_latex(summary: Summary, drawing: Drawing, label: str = "") -> str:
    """A figure float. Its PDF is sought beside the .tex file first, then as LaTeX seeks any."""
    environment = "figure*" if drawing.is_wide else "figure"
    inches = f"{drawing.width:g}in"
    width = rf"\ifdim\linewidth<{inches}\linewidth\else{inches}\fi"
    include = rf"\includegraphics[width={width},height=.75\textheight,keepaspectratio]"
    file = rf"\detokenize{{{drawing.name}.pdf}}"
    every = [*summary.caveats, *drawing.notes]
    notes = _notes(summary, every, of_figure(summary, drawing.marks), drawing.is_wide)
    label = (label or _label_of(summary)) + drawing.name.removeprefix(summary.exhibit.name)
    lines = [
        r"% Needs \usepackage{graphicx}.",
        rf"\begin{{{environment}}}[tp]",
        r"\centering\providecommand{\CurrentFilePath}{.}",
        rf"\IfFileExists{{\CurrentFilePath/{file}}}",
        rf"  {{{include}{{\CurrentFilePath/{file}}}}}",
        rf"  {{{include}{{{file}}}}}",
        _caption(summary, summary.title, notes),
        rf"\label{{fig:{label}}}",
        *_below(notes),
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def _without_differences(panel: Panel) -> Panel:
    """In print, the published values alone stand under ours."""
    rows = [[replace(box, aside="") if box.muted else box for box in row] for row in panel.rows]
    return Panel(panel.title, rows)


def label_names(names: Sequence[str]) -> dict[str, str]:
    """What follows `tab:` or `fig:` for each exhibit: its name, as far as a label can hold that.

    Names that would then be the same get a number.
    """
    labels = {name: name for name in names if not _NOT_IN_LABELS.search(name)}
    for name in names:
        if name not in labels:
            stem = _NOT_IN_LABELS.sub("-", name)
            choices = chain([stem], (f"{stem}-{number}" for number in count(2)))
            labels[name] = next(choice for choice in choices if choice not in labels.values())
    return labels


def _label_of(summary: Summary) -> str:
    name = summary.exhibit.name
    return label_names([name])[name]


def _notes(summary: Summary, every: list[str], needed: list[str], is_wide: bool) -> ShortNotes:
    """The notes that the exhibit asks for: `every` one, the `needed` ones in short, or none."""
    match summary.exhibit.notes:
        case "none":
            return ShortNotes([], [])
        case "all":
            # The caption already tells of any optimism, and no differences are printed.
            told = ("", TUNED_ON_TEST, DIFFERENCES, *summary.optimism)
            return ShortNotes([], [n for n in (summary.exhibit.setting, *every) if n not in told])
        case _:
            short = fitted(summary, needed, lambda text: lines_of_notes(text, is_wide))
            return short._replace(below=[" ".join(short.below)] if short.below else [])


def _caption(summary: Summary, title: str, notes: ShortNotes) -> str:
    # LaTeX numbers its floats itself.
    title = re.sub(r"^(?:Table|Figure) \w+: (.)", lambda match: match[1].upper(), title)
    sentences = [_labeled(title, summary.exhibit.latex) + "."]
    sentences += map(_prose, [*summary.after_title, *notes.in_caption])
    return rf"\caption{{{' '.join(sentences)}}}"


def _below(notes: ShortNotes) -> list[str]:
    if not notes.below:
        return []
    start = r"\par\smallskip\parbox{\linewidth}{\scriptsize\raggedright"
    return [start, *map(_prose, notes.below), r"\par}"]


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
            if name.below_rule:
                yield rf"\cmidrule{{1-{with_names}}}"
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
        text = _labeled(box.text, self._labels)
        room = self._names_width
        if box.muted:
            text = rf"\textit{{{text}}}"
            room -= INDENT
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
