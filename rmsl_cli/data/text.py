"""Text as people and programs save it: any common encoding and line end."""

import codecs
import unicodedata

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
