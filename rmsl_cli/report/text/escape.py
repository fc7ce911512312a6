"""Users' text (names of datasets, views, classes, files) stays text in every output format."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from html import escape as _escape_html

# Control characters, line separators, changes of writing direction, and lone surrogates.
_CONTROLS = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+",
)
_SURROGATES = re.compile(r"[\ud800-\udfff]")
# An underscore inside a word is no markup, and names such as label_noise are common.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")

_GREEK = (
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "zeta",
    "eta",
    "theta",
    "iota",
    "kappa",
    "mu",
    "nu",
    "xi",
    "pi",
    "rho",
    "sigma",
    "tau",
    "upsilon",
    "phi",
    "chi",
    "psi",
    "omega",
)
_LATEX = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    # Braces keep a bracket or a star from being read as an option of the \\ before it.
    **{sign: "{" + sign + "}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "≈": r"$\approx$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "²": r"$^2$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{MINUS SIGN}": r"$-$",
    "\N{PRIME}": r"$'$",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "\N{GREEK SMALL LETTER LAMDA}": r"$\lambda$",
    **{unicodedata.lookup(f"GREEK SMALL LETTER {name}"): f"$\\{name}$" for name in _GREEK},
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "œ": r"\oe{}",
    "Œ": r"\OE{}",
}
_LATEX_ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING BREVE}": "u",
    "\N{COMBINING DOT ABOVE}": ".",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "H",
    "\N{COMBINING CARON}": "v",
    "\N{COMBINING CEDILLA}": "c",
}


def plain(text: object) -> str:
    """One line without control characters, fit for a terminal or a figure."""
    return _CONTROLS.sub(" ", str(text))


def encodable(text: object) -> str:
    """The text without the lone surrogates that an undecodable file name leaves."""
    return _SURROGATES.sub("\ufffd", str(text))


def html(text: object) -> str:
    """Text for an HTML element or a quoted attribute."""
    return _escape_html(encodable(text))


def markdown(text: object) -> str:
    """Text for a Markdown paragraph or table cell."""
    return _MARKDOWN.sub(r"\\\g<0>", plain(text))


def latex(text: object) -> str:
    """ASCII that any LaTeX engine sets without a package; other scripts become code points."""
    return "".join(map(_latex_character, unicodedata.normalize("NFC", plain(text))))


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    decomposed = unicodedata.normalize("NFD", character)
    letter, accent = decomposed[0], decomposed[1:]
    if letter.isascii() and letter.isalpha() and accent in _LATEX_ACCENTS:
        return f"\\{_LATEX_ACCENTS[accent]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def csv_cell(value: object) -> str:
    """A cell that no spreadsheet runs as a formula. Numbers stay numbers; None is empty."""
    text = "" if value is None else encodable(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    if is_formula or text.startswith(("\t", "\r")):
        return "'" + text
    return text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """A whole CSV file of safe cells, with Unix line ends."""
    text = io.StringIO()
    # The writer quotes only the line ends that it writes itself, so a bare CR must not reach it.
    csv.writer(text, lineterminator="\n").writerows(
        [csv_cell(value).replace("\r\n", "\n").replace("\r", "\n") for value in row] for row in rows
    )
    return text.getvalue()
