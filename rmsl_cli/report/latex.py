"""Tables and figures as LaTeX floats that a two-column paper can input unedited."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest

from rmsl_cli.report.boxes import Box, Panel, aligned, panels_of, wrapped
from rmsl_cli.report.drawing import Drawing
from rmsl_cli.report.escape import latex
from rmsl_cli.report.published import DIFFERENCES
from rmsl_cli.report.summary import TUNED_ON_TEST, Summary

# In points, for article's twocolumn, which is narrower than most journals' styles.
_COLUMN, _PAGE = 229, 469
# Type of 8 pt may shrink to about 7 pt.
_SHRINK = 1.1
_GAP = 7
_ON_TEST = "Tuned on the test set (tune=test)."
_NAME_WIDTH = 130
_LINES_PER_FLOAT = 42
_MAX_HEADING_LENGTH = 12
# Widths in Computer Modern at 8 pt; other characters are about as wide as a digit.
_WIDTHS = {
    **dict.fromkeys(" .,:;'()[]fijlrstI", 2.9),
    **dict.fromkeys("ABCDEFGHKLMNOPQRTUVWXYZmw+=<>±≈%@&#", 6.5),
}


def to_latex(summary: Summary, folder: str = "") -> str:
    """A table float, or several if it is long. `folder` is the name of the one it goes to."""
    labels = summary.exhibit.latex
    panels = wrapped(
        aligned([_without_differences(panel) for panel in panels_of(summary)]),
        lambda parts: min(_names(parts), _NAME_WIDTH) + _columns(parts) <= _PAGE * _SHRINK,
    )
    longest, columns = _names(panels), _columns(panels)
    names = min(longest, max(_NAME_WIDTH, _PAGE - columns))
    kind = "table" if names + columns <= _COLUMN * _SHRINK else "table*"
    width = max((panel.width for panel in panels), default=0)
    notes = [summary.exhibit.caption, *summary.table_notes()]
    floats = list(_floats(panels, names)) or [[]]
    lines = [
        r"% Needs \usepackage{booktabs}. With \usepackage{graphicx} a wide table shrinks to fit."
    ]
    for count, parts in enumerate(floats, start=1):
        body = [line for part in parts for line in _panel(part, width, names, labels)]
        lines += [
            rf"\begin{{{kind}}}[tp]",
            r"\centering",
            _caption(summary, summary.title + ", continued" * (count > 1)) + r"\smallskip",
            _label("tab", folder, summary.exhibit.name, summary.mark, str(count) * (count > 1)),
            r"\footnotesize\setlength{\tabcolsep}{3.5pt}\providecommand{\resizebox}[3]{#3}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'c' * width}}}",
            r"\toprule",
            *(body[1:] or [r"No entries. \\"]),
            r"\bottomrule",
            r"\end{tabular}}",
            *_notes(notes if count == len(floats) else []),
            rf"\end{{{kind}}}",
        ]
    return "\n".join(lines) + "\n"


def figure_to_latex(summary: Summary, drawing: Drawing, folder: str = "") -> str:
    """A figure float. Its PDF is sought beside the .tex file first, then as LaTeX seeks any."""
    kind, inches = "figure*" if drawing.is_wide else "figure", f"{drawing.width:g}in"
    width = rf"\ifdim\linewidth<{inches}\linewidth\else{inches}\fi"
    include = rf"\includegraphics[width={width},height=.75\textheight,keepaspectratio]"
    file = rf"\detokenize{{{drawing.name}.pdf}}"
    lines = [
        r"% Needs \usepackage{graphicx}.",
        rf"\begin{{{kind}}}[tp]",
        r"\centering\providecommand{\CurrentFilePath}{.}",
        rf"\IfFileExists{{\CurrentFilePath/{file}}}",
        rf"  {{{include}{{\CurrentFilePath/{file}}}}}",
        rf"  {{{include}{{{file}}}}}",
        _caption(summary, summary.title),
        _label("fig", folder, drawing.name, summary.mark),
        *_notes([summary.exhibit.caption, *summary.caveats, *drawing.notes]),
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def _without_differences(panel: Panel) -> Panel:
    """In print, the published values alone stand under ours."""
    rows = [[replace(box, aside="") if box.muted else box for box in row] for row in panel.rows]
    return Panel(panel.title, rows)


def _label(prefix: str, *parts: str) -> str:
    return rf"\label{{{prefix}:{re.sub(r'[^A-Za-z0-9_-]', '-', '-'.join(filter(None, parts)))}}}"


def _caption(summary: Summary, title: str) -> str:
    """Only what must never be parted from the numbers; the rest goes in the notes."""
    # LaTeX numbers its floats itself.
    title = re.sub(r"^(?:Table|Figure) \w+: (.)", lambda match: match[1].upper(), title)
    warnings = summary.data_notes + [_ON_TEST] * (TUNED_ON_TEST in summary.caveats)
    text = " ".join([_labelled(title, summary.exhibit.latex) + ".", *map(_prose, warnings)])
    return rf"\caption{{{text}}}"


def _notes(notes: list[str]) -> list[str]:
    notes = [note for note in notes if note not in ("", TUNED_ON_TEST, DIFFERENCES)]
    if not notes:
        return []
    start = r"\par\smallskip\parbox{\linewidth}{\scriptsize\raggedright"
    return [start, *map(_prose, notes), r"\par}"]


def _prose(text: str) -> str:
    """Text that may break after a plus, and between two code points but never inside one."""
    text = r"+\allowbreak{}".join(map(latex, re.split(r"(?<=\w)\+(?=\w)", text)))
    return text.replace("{]}{[}U+", r"{]}\allowbreak{[}U+")


def _labelled(text: str, labels: Mapping[str, str]) -> str:
    """The text, with a config's LaTeX for each label that is the whole of it or a part."""
    if not (names := sorted(filter(None, labels), key=len, reverse=True)):
        return _prose(text)
    known = "|".join(map(re.escape, names))
    parts = re.split(rf"(?:^|(?<=, )|(?<= \\ ))({known})(?=$|, | \(| \\ )", text)
    return "".join(labels[part] if at % 2 else _prose(part) for at, part in enumerate(parts))


def _width(text: str) -> float:
    # A character that LaTeX cannot set is written as its code point.
    return sum(_WIDTHS.get(c, 4.3 if c.isascii() or "U+" not in latex(c) else 36) for c in text)


def _stacked(heading: str) -> list[str]:
    """A long heading's lines, since it would else set the width of its column."""
    if len(heading) <= _MAX_HEADING_LENGTH:
        return [heading]
    lines = [""]
    for word in re.split(r"(?<=[^\W\d]\+)|(?<=\d\+)(?=\D)|(?<= )", heading):
        if lines[-1] and len(lines[-1] + word.rstrip()) > _MAX_HEADING_LENGTH:
            lines.append("")
        lines[-1] += word
    return [line.strip() for line in lines]


def _name_width(box: Box) -> float:
    return _width(box.text) + 8 * box.muted


def _names(panels: list[Panel]) -> float:
    """The width of the longest row name."""
    return max((_name_width(row[0]) for panel in panels for row in panel.rows), default=0)


def _columns(panels: list[Panel]) -> float:
    """The width of all but the row names."""
    rows = []
    for header, *body in (panel.rows for panel in panels):
        rows.append([max(map(_width, _stacked(box.text))) for box in header[1:]])
        rows += [
            [_width(b.text) + 0.9 * _width(b.aside) + 3 * b.best for b in row[1:]] for row in body
        ]
    return _GAP + sum(_GAP + max(column) for column in zip_longest(*rows, fillvalue=0))


def _floats(panels: list[Panel], names: float) -> Iterator[list[Panel]]:
    """The panels in floats that are no taller than a page; a cut panel repeats its header."""
    parts: list[Panel] = []
    lines = 0
    for panel in panels:
        header, *rows = panel.rows
        head = 1 + bool(panel.title) + max(len(_stacked(box.text)) for box in header)
        heights = [1 + int(_name_width(row[0]) / (names + 0.1)) for row in rows]
        if parts and lines + head + sum(heights) > _LINES_PER_FLOAT:
            yield parts
            parts, lines = [], 0
        parts.append(Panel(panel.title, [header]))
        lines += head
        for row, height in zip(rows, heights, strict=True):
            if lines >= _LINES_PER_FLOAT and not row[0].muted:
                yield parts
                parts, lines = [Panel(panel.title, [header])], head
            parts[-1].rows.append(row)
            lines += height
    if parts:
        yield parts


def _panel(panel: Panel, width: int, names: float, labels: Mapping[str, str]) -> Iterator[str]:
    yield r"\midrule"
    if panel.title:
        title = _labelled(panel.title, labels)
        yield rf"\multicolumn{{{width + 1}}}{{l}}{{\textbf{{{title}}}}} \\"
    for index, (name, *boxes) in enumerate(panel.rows):
        texts = [_name(name, names, labels)]
        for at, box in enumerate(boxes):
            text = _number(box) if index else _heading(box.text, labels)
            if [other.filler for other in boxes[at : at + 2]] == [False, True]:
                texts.append(rf"\multicolumn{{2}}{{c}}{{{text}}}")
            elif not (box.filler and at and not boxes[at - 1].filler):
                texts.append(text)
        yield " & ".join(texts + [""] * (width - panel.width)) + r" \\"
        if name.muted and index < len(panel.rows) - 1:
            yield r"\addlinespace[2pt]"
        if index == 0:
            yield rf"\cmidrule{{1-{width + 1}}}"


def _name(box: Box, room: float, labels: Mapping[str, str]) -> str:
    text = rf"\textit{{{_prose(box.text)}}}" if box.muted else _labelled(box.text, labels)
    if _name_width(box) > room:
        text = rf"\parbox[t]{{{room - 8 * box.muted:.0f}pt}}{{\raggedright {text}\strut}}"
    # The empty group keeps a leading bracket from being read as an option of what came before.
    return (r"\quad " if box.muted else "{}" * text.lstrip().startswith(("(", "[", "*"))) + text


def _heading(text: str, labels: Mapping[str, str]) -> str:
    lines = _stacked(text)
    if len(lines) == 1 or _labelled(text, labels) != _prose(text):
        return _labelled(text, labels)
    stack = r"\\".join(map(latex, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}c@{{}}}}{stack}\end{{tabular}}"


def _number(box: Box) -> str:
    bare = replace(box, aside=box.aside.replace(" ", ""), marks="")
    text = bare.written(latex, r"\textbf{{{}}}", r"\underline{{{}}}", r"\,{{\scriptsize {}}}")
    text = re.sub(r"(?<![\w-])-(?=\d)", "$-$", text)
    if box.marks == "†":
        text += r"\rlap{$^\dagger$}"
    else:
        text += latex(box.marks)
    return rf"\textit{{{text}}}" if box.muted else text
