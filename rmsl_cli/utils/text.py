"""Text as people and programs save it: any common encoding and line end."""

import codecs
import csv
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import IO, TYPE_CHECKING

from rmsl_cli.errors import InputError
from rmsl_cli.utils.limits import check_memory

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

# A code fence, or the line that tells Excel the separator.
_NOT_A_ROW = re.compile(r"```|sep=.?$", re.IGNORECASE)
# A line that starts with # or % is a comment, unless it goes on as a row of a table would.
_COMMENT = re.compile(
    r"""[ \t]*[%#]
    (?! [,;\t]                            # the heading of an index: #,image,tags
      | (N/A|[A-Z/0]+[!?])([,;\s]|$)      # a spreadsheet's error: #DIV/0!
      | [^\s,;]+[,;\t][-+.\d]             # a name with numbers beside it: #a,0.5
      | \S[^,;\t]*\.\w{3,4}[,;\t]         # a photo: #1 dog.jpg,dog
    )""",
    re.VERBOSE,
)
# What Windows and old archives use. The second reads the five bytes that the first leaves out.
_WESTERN = ["windows-1252", "iso-8859-1"]
# A text takes this many times its size in memory while it is read.
_TEXT_COPIES = 8
_READ_AT_ONCE = 64 * 2**20


class ContentKind(StrEnum):
    """What a file holds. Each value is the words with which a message names it."""

    EMPTY = "empty"
    TEXT = "text"
    BINARY = "binary data"
    WEB_PAGE = "a web page (a failed download?)"
    LFS_POINTER = "a Git LFS pointer (run git lfs pull)"
    ZIP = "a zip archive, a spreadsheet or a .npz file"
    XLS = "an Excel workbook of the old .xls kind"
    GZIP = "a gzip archive"
    HDF5 = "an HDF5 file"
    NPY = "a .npy file"
    MATLAB = "a MATLAB file"
    PARQUET = "a Parquet file"
    ARROW = "an Arrow file"
    SQLITE = "an SQLite database"
    PDF = "a PDF"


_SIGNATURES = {
    b"PK\x03\x04": ContentKind.ZIP,
    b"\xd0\xcf\x11\xe0": ContentKind.XLS,
    b"\x1f\x8b": ContentKind.GZIP,
    b"\x89HDF": ContentKind.HDF5,
    b"\x93NUMPY": ContentKind.NPY,
    b"MATLAB": ContentKind.MATLAB,
    b"PAR1": ContentKind.PARQUET,
    b"ARROW1": ContentKind.ARROW,
    b"SQLite format": ContentKind.SQLITE,
    b"%PDF": ContentKind.PDF,
    b"version https://git-lfs": ContentKind.LFS_POINTER,
}


def describe_content(start: bytes) -> ContentKind:
    """What a file is, judged by its first bytes."""
    if not start:
        return ContentKind.EMPTY
    if is_web_page(start):
        return ContentKind.WEB_PAGE
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            return kind
    return ContentKind.BINARY if b"\0" in start else ContentKind.TEXT


def is_web_page(start: bytes) -> bool:
    """Whether these first bytes are HTML."""
    page = start.removeprefix(codecs.BOM_UTF8).lstrip().lower()
    return page.startswith((b"<!doctype html", b"<html", b"<head"))


def _decoded(data: bytes) -> "UnicodeDammit":
    """The text in the first encoding that fits: the byte-order mark's, Unicode, or Western.

    Detectors that weigh the letters misread short lists of names, even in valid UTF-8.
    """
    # It takes 8 MB, which a command that meets no text can do without.
    from bs4.dammit import UnicodeDammit

    # Without a byte-order mark, the zeros among the first bytes tell UTF-16 (RFC 4627, section 3).
    encodings = [json.detect_encoding(data), "utf-8", *_WESTERN]
    # The library logs a complaint about empty bytes, but not about an empty text.
    return UnicodeDammit(data or "", user_encodings=encodings)  # type: ignore[arg-type]


def decode(data: bytes) -> str:
    """Bytes as text, with no check and no warning. This suits the names in a binary file."""
    if data.isascii() and 0 not in data:
        # Ids come by the million, and the library takes 50 times as long over each.
        return data.decode()
    return _decoded(data).unicode_markup or ""


def read_whole(stream: IO[bytes], source: object) -> bytes:
    """A text file's bytes. One that memory could not hold is refused, however it was packed."""
    parts: list[bytes] = []
    while part := stream.read(_READ_AT_ONCE):
        parts.append(part)
        # Parquet is not decoded as a whole, and its reader checks what it takes of it.
        copies = 2 if parts[0].startswith(b"PAR1") else _TEXT_COPIES
        check_memory(copies * sum(map(len, parts)), f"the text of {source}", "Use .npy or HDF5")
    return b"".join(parts)


def tidy(text: str) -> str:
    """Text without padding or invisible marks, with accents in one form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
        text = text.replace("\ufeff", "").replace("\u200b", "")
    return text.strip()


def text_of(data: bytes, source: str, encoding: str | None = None) -> str:
    """A text file's content with plain line ends; anything but text is refused."""
    text = _text_in(encoding, data, source) if encoding else _text_unasked(data, source)
    # Fixed-width exports pad text with NULs, and DOS ends it with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").rstrip("\x1a")


def _text_in(encoding: str, data: bytes, source: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{source} is not whole {encoding} text ({error}). Save it again as UTF-8, or name "
            "its encoding, as in --encoding windows-1251."
        ) from error


def _text_unasked(data: bytes, source: str) -> str:
    decoded = _decoded(data)
    text = decoded.unicode_markup or ""
    if _is_wide(decoded.original_encoding):
        return text
    if _is_wide(decoded.detector.sniffed_encoding):
        raise InputError(f"{source} is cut off in the middle of a character. Save it again.")
    _check_is_text(data[:512], source)
    return text


def _is_wide(encoding: str | None) -> bool:
    return encoding is not None and encoding.startswith(("utf-16", "utf-32"))


def _check_is_text(start: bytes, source: str) -> None:
    kind = describe_content(start)
    # Text may be padded with NULs, but binary data has other control codes too.
    is_padded = (
        kind is ContentKind.BINARY and start.strip(b"\0") and not re.search(rb"[\1-\10]", start)
    )
    if kind not in (ContentKind.TEXT, ContentKind.EMPTY) and not is_padded:
        raise InputError(
            f"{source} has the wrong format: it is {kind}, not plain text. "
            "Download it again, or save it as CSV or text."
        )


def check_legible(names: Iterable[str], source: object) -> None:
    """Refuse a class name that is another script's bytes in Western letters, as êîò or cafÃ©.

    Nothing in such bytes says so, and a spreadsheet may have saved them that way long before.
    """
    for word in (word for name in names if not name.isascii() for word in name.split()):
        if re.search("[\ud800-\udfff]", word):
            raise InputError(f"{source}: the name {word!a} holds half a character. Retype it.")
        western = word.encode("cp1252", "ignore")
        if len(western) < len(word) or word.isascii():
            continue
        is_utf8 = western.decode("utf-8", "ignore").encode() == western
        has_no_plain_letter = len(set(western)) >= 3 and min(western) >= 128
        if is_utf8 or has_no_plain_letter:
            raise InputError(
                f"{source} is neither UTF-8 nor Western text: it gives the name '{word}'. Name "
                "the file's encoding, as in --encoding windows-1251 or --encoding shift_jis; if "
                "it mixes two, retype the names and save it as UTF-8."
            )


def is_comment(line: str) -> bool:
    """Whether a line starts with # or %, and not as a row of a table may."""
    return _COMMENT.match(line) is not None


def lines_of(text: str) -> Iterator[str]:
    """The lines with their ends, one at a time and with no copy of the text."""
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that hold something, tidied, each with its number in the file."""
    lines = enumerate(map(tidy, text.split("\n")), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("```")]


def split_rows(
    text: str, separator: str, source: str, comments: list[int] | None = None
) -> Iterator[tuple[int, list[str]]]:
    """The tidied cells of each row that holds something, with the row's first line number.

    The separator " " stands for any run of blanks. Given a list for their numbers, lines that
    start with # or % are passed over.
    """
    # The line on which the current row began. A quoted cell may span several lines.
    first_line = 0
    is_ascii = text.isascii()

    def lines() -> Iterator[str]:
        nonlocal first_line
        for number, line in enumerate(lines_of(text), 1):
            if comments is not None and not first_line and is_comment(line):
                comments.append(number)
            else:
                first_line = first_line or number
                yield line.replace("\t", " ") if separator == " " else line
        if first_line:
            raise InputError(f"{source}, line {first_line}: a quote is left open. Close it.")

    try:
        for row in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            # For ASCII, stripping does all that `tidy` does, and is much faster.
            clean = str.strip if is_ascii or "".join(row).isascii() else tidy
            cells = list(map(clean, row))
            if separator == " " and "" in cells:
                cells = list(filter(None, cells))
            if any(cells) and not _NOT_A_ROW.match(cells[0]):
                yield first_line, cells
            first_line = 0
    except csv.Error as error:
        raise InputError(f"{source}, line {first_line}: {error}. Is a quote left open?") from error


def listing(names: Sequence[object], limit: int = 10) -> str:
    """The first few of many names, for a message."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(map(str, names[:limit])) + more


def count_shared_start(word_lists: Iterable[Sequence[str]]) -> int:
    """The number of words with which all the lists begin."""
    n_shared = 0
    for words in zip(*word_lists, strict=False):
        if len(set(words)) > 1:
            break
        n_shared += 1
    return n_shared


def natural_key(name: str) -> list[tuple[str, int]]:
    """A sort key that puts im2 before im10 and ignores letter case."""
    return [(word, int(digits or -1)) for word, digits in re.findall(r"(\D*)(\d*)", name.lower())]
