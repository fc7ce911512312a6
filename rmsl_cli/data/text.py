"""Text as people and programs save it: any common encoding and line end."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence

from rmsl_cli.errors import InputError

# A code fence, or the line that tells Excel the separator.
_NOT_A_ROW = re.compile(r"```|sep=.?$", re.IGNORECASE)
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_SIGNATURES = {
    b"PK\x03\x04": "a zip archive, a spreadsheet or a .npz file",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "a gzip archive",
    b"\x89HDF": "an HDF5 file",
    b"\x93NUMPY": "a .npy file",
    b"MATLAB": "a MATLAB file",
    b"%PDF": "a PDF",
    b"version https://git-lfs": "a Git LFS pointer (run git lfs pull)",
}


def describe_content(start: bytes) -> str:
    """What a file is, judged by its first bytes, for an error about the wrong format."""
    if not start:
        return "empty"
    if is_web_page(start):
        return "a web page (a failed download?)"
    for signature, description in _SIGNATURES.items():
        if start.startswith(signature):
            return description
    return "binary data" if b"\0" in start else "text"


def is_web_page(start: bytes) -> bool:
    """Whether these first bytes are HTML."""
    page = start.removeprefix(codecs.BOM_UTF8).lstrip().lower()
    return page.startswith((b"<!doctype html", b"<html", b"<head"))


def marked_encoding(start: bytes) -> str | None:
    """The wide encoding that a file's first bytes show, if any."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if len(start) >= 4 and start[1:4:2] == b"\0\0" and 0 not in start[0:4:2]:
        return "utf-16-le"
    return None


def decode(data: bytes) -> str:
    """UTF-8 or UTF-16, and otherwise the Western code page that Windows and old archives use."""
    for encoding in (marked_encoding(data) or "utf-8-sig", "cp1252"):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return data.decode("latin-1")


def tidy(text: str) -> str:
    """Text without padding or invisible marks, with accents in one form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
        text = text.replace("\ufeff", "").replace("\u200b", "")
    return text.strip()


def text_of(data: bytes, source: str) -> str:
    """A text file's content with plain line ends; anything but text is refused."""
    start = data[:512]
    kind = "text" if marked_encoding(start) else describe_content(start)
    # Fixed-width exports pad text with NULs; binary data has other control codes too.
    padded = kind == "binary data" and start.strip(b"\0") and not re.search(rb"[\1-\10]", start)
    if kind not in ("text", "empty") and not padded:
        raise InputError(
            f"{source} has the wrong format: it is {kind}, not plain text. "
            "Download it again, or save it as CSV or text."
        )
    text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", "").rstrip("\x1a")


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that hold something, tidied, each with its number in the file."""
    lines = enumerate(map(tidy, text.split("\n")), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("```")]


def split_rows(text: str, separator: str, source: str) -> Iterator[tuple[int, list[str]]]:
    """The tidied cells of each row that holds something, with the row's first line number.

    The separator " " stands for any run of blanks.
    """
    stream = io.StringIO(text.replace("\t", " ") if separator == " " else text)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            cells = [tidy(cell) for cell in row if cell or separator != " "]
            if any(cells) and not _NOT_A_ROW.match(cells[0]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {line}: {error}. Is a quote left open?") from error


def listing(names: Sequence[object], limit: int = 10) -> str:
    """The first few of many names, for a message."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(map(str, names[:limit])) + more


def natural_key(name: str) -> list[tuple[str, int]]:
    """A sort key that puts im2 before im10 and ignores letter case."""
    return [(word, int(digits or -1)) for word, digits in re.findall(r"(\D*)(\d*)", name.lower())]
