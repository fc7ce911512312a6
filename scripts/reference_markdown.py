"""Markdown for the generated reference: tables, and NumPy-style docstrings.

The output must read the same on GitHub and in MkDocs, whose dialects differ.
"""

import html
import inspect
import re

import docstring_parser

_CODE_SPAN = re.compile(r"(`[^`]+`)")
# An underscore inside a word is plain text in both dialects.
_MARKUP = re.compile(r"[*\\]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARK = r"(?:-|\d+\.) "


def code(text):
    """A code span. It may stand in a table even if the text holds a bar."""
    if "|" in text:
        return f"<code>{html.escape(text).replace('|', '&#124;')}</code>"
    return f"`{text}`"


def prose(text):
    """Plain text on one line, in which nothing but its code spans is taken for Markdown."""
    parts = []
    for part in _CODE_SPAN.split(" ".join(text.split())):
        if _CODE_SPAN.fullmatch(part):
            parts.append(code(part.strip("`")))
        else:
            escaped = _MARKUP.sub(r"\\\g<0>", part)
            parts.append(escaped.replace("<", "&lt;").replace("|", "&#124;"))
    return "".join(parts)


def fenced(text):
    """A block of text. It names no language, since ruff would then want to format it."""
    return f"```text\n{text}\n```"


def table(headings, rows):
    """A table of cells that are Markdown already, without its empty columns."""
    rows = list(rows)
    if not rows:
        return ""
    kept = [column for column in range(len(headings)) if any(row[column] for row in rows)]
    lines = []
    for row in (headings, ["---"] * len(headings), *rows):
        lines.append("| " + " | ".join(row[column] for column in kept) + " |")
    return "\n".join(lines)


def blocks(*parts):
    """The parts that are not empty, with blank lines between them."""
    return "\n\n".join(part for part in parts if part)


def paragraphs(text):
    """A docstring's free text: prose, lists, indented formulas and doctests."""
    rendered = []
    for paragraph in re.split(r"\n\s*\n", text or ""):
        if paragraph.startswith(">>>"):
            rendered.append(fenced(paragraph.rstrip()))
        elif paragraph.startswith("    "):
            rendered.append(fenced(inspect.cleandoc("\n" + paragraph)))
        elif re.match(_LIST_MARK, paragraph):
            items = re.split(rf"\n(?={_LIST_MARK})", paragraph)
            rendered.append("\n".join(prose(item) for item in items))
        else:
            rendered.append(prose(paragraph))
    return blocks(*rendered)


class Docstring:
    """A NumPy-style docstring, whose sections come out as Markdown."""

    def __init__(self, text):
        self._parsed = docstring_parser.parse(text or "", docstring_parser.Style.NUMPYDOC)

    def entries(self, section):
        """The name, type, default and meaning of each "param" or "attribute"."""
        return [entry for entry in self._parsed.params if entry.args[0] == section]

    def description(self):
        return paragraphs(self._parsed.description)

    def parameters(self):
        rows = [
            (code(each.arg_name), prose(_type(each)), _default(each), prose(each.description or ""))
            for each in self.entries("param")
        ]
        return table(("Parameter", "Type", "Default", "Meaning"), rows)

    def attributes(self):
        rows = [
            (code(each.arg_name), prose(_type(each)), prose(each.description or ""))
            for each in self.entries("attribute")
        ]
        return table(("Attribute", "Type", "Meaning"), rows)

    def outcomes(self):
        """What the call returns, and what it raises."""
        sections = {"Returns": self._parsed.many_returns, "Raises": self._parsed.raises}
        lines = []
        for verb, entries in sections.items():
            for each in entries:
                lines.append(f"**{verb}** " + prose(f"{each.type_name}. {each.description or ''}"))
        return blocks(*lines)

    def notes(self):
        sections = [each for each in self._parsed.meta if each.args == ["notes"]]
        return blocks(*(paragraphs(each.description) for each in sections))

    def examples(self):
        # The parser cuts the section at every prompt, so it is put together again.
        pieces = []
        for example in self._parsed.examples:
            pieces += [piece for piece in (example.snippet, example.description) if piece]
        return paragraphs("\n".join(pieces))

    def whole(self):
        return blocks(
            self.description(),
            self.parameters(),
            self.outcomes(),
            self.attributes(),
            self.notes(),
            self.examples(),
        )


def _type(entry):
    return entry.type_name or ""


def _default(entry):
    return code(entry.default) if entry.default else ""
