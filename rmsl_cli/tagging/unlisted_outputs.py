"""Recognising the outputs of releases that kept no list of what they wrote."""

import re
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.methods.model import load_model

# How the suggestions, the doubts, the keywords and the contact sheet begin.
_OPENING = re.compile(
    rb"image,rank,tag,score\n"
    rb"|image,tag,doubt,score\n"
    rb"|SourceFile,Subject,Keywords\n(\"?\./|$)"
    rb'|<!doctype html>\n<html lang="en">\n<head>\n(<.*>\n)*'
    rb"<title>Tags for .*</title>\n<style nonce"
)
_OPENING_BYTES = 2000


def is_older_output(path: Path) -> bool:
    """Whether a file is a table or a sheet as rmsl-tag writes them."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_OPENING.match(file.read(_OPENING_BYTES)))


def is_older_model(path: Path) -> bool:
    """Whether a file is a model as --save-model writes them."""
    try:
        return bool(load_model(path).encoders)
    except InputError:
        return False
