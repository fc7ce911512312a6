"""A table in Markdown; the same in LaTeX is set by latex.py."""

from urllib.parse import quote

from rmsl_cli.report.analysis.summary import Summary
from rmsl_cli.report.tables.boxes import Box, Panel, panels_of
from rmsl_cli.report.text.escape import markdown


def to_markdown(summary: Summary) -> str:
    """The caption, a pipe table for each panel, and the notes."""
    blocks = [f"**{markdown(summary.title).strip()}.** {markdown(summary.description)}".strip()]
    if summary.exhibit.kind == "examples":
        blocks.append(f"![The photos with their tags]({quote(summary.exhibit.name)}.png)")
    for panel in panels_of(summary):
        if panel.title.strip():
            blocks.append(f"**{markdown(panel.title).strip()}**")
        blocks.append(_table(panel))
    blocks.append("\n".join(f"- {markdown(note)}" for note in summary.table_notes()))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(panel: Panel) -> str:
    header, *body = ([_written(box) for box in row] for row in panel.rows)
    # Names stand to the left, and numbers to the right.
    alignments = [":--"] + ["--:"] * panel.width
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, alignments, *body))


def _written(box: Box) -> str:
    text = box.written(markdown, best="**{}**", second="<ins>{}</ins>", aside=" {}")
    return f"*{text}*" if box.muted and text else text
