"""Unicode and Western text are read with no option."""

import h5py
import pytest

from rmsl_cli.data.file_format import read_names
from rmsl_cli.errors import InputError
from rmsl_cli.importing.tags.reading import read_tags
from rmsl_cli.utils.text import text_of

pytestmark = pytest.mark.filterwarnings("error::rmsl_cli.errors.DataWarning")
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
WESTERN_WORDS = ["jää", "þýðing", "öö", "à", "€5", "5°"]


def tags_file(word):
    return f"image,tags\na.jpg,{word}\nb.jpg,\n"


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("word", [*WESTERN_WORDS, "кот", "海", "✓"])
def test_unicode_needs_no_option_and_gets_no_warning(write, encoding, word):
    assert read_tags(write("t.csv", tags_file(word).encode(encoding))).classes == [word]


@pytest.mark.parametrize("content", [b"sky\0\0\0\0\0\nsea\0\0\0\0\0\n", b"sky\r\nsea\r\n\x1a"])
def test_padding_and_the_end_mark_of_dos_are_dropped(content):
    assert text_of(content, "t.txt") == "sky\nsea\n"


def test_an_empty_file_is_read_in_silence(caplog):
    assert text_of(b"", "t.txt") == "" and not caplog.records


def test_utf16_that_is_cut_short_is_refused():
    with pytest.raises(InputError, match="middle of a character"):
        text_of("sky\nsea\n".encode("utf-16")[:-1], "t.txt")


def test_half_a_character_is_refused(write):
    with pytest.raises(InputError, match=r"line 2: .*half a character"):
        read_tags(write("t.csv", 'image,tags\na.jpg,"[""\\ud83d""]"'))


@pytest.mark.parametrize("stored_as", [h5py.string_dtype(), h5py.string_dtype("ascii"), "S8"])
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_names_in_hdf5_are_read_whatever_it_says_of_them(tmp_path, stored_as, encoding):
    with h5py.File(tmp_path / "names.h5", "w") as file:
        file.create_dataset("ids", data=[b"sky", "café".encode(encoding)], dtype=stored_as)
        assert read_names(file, "ids", 2, "rows") == ["sky", "café"]
