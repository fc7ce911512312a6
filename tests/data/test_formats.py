"""The tables of formats, layouts and importers."""

import doctest

import pytest

from rmsl_cli.data import formats, in_memory
from rmsl_cli.data.table import TableOptions
from tests.data.test_brought_tags import parquet


def test_every_entry_names_a_function():
    entries = [formats.DELIMITED_TEXT, *formats.TABLE_FORMATS, *formats.PHOTO_LAYOUTS.values()]
    recognized = [*formats.ARRAY_FORMATS, *formats.FOLDER_FORMATS]
    names = [each.reader for each in entries + recognized]
    names += [each.recognizer for each in recognized if each.recognizer]
    names += [each.function for each in formats.IMPORTERS.values()]
    assert all(callable(formats.load(name)) for name in names)


@pytest.mark.parametrize(
    ("files", "image"),
    [
        ({"a.txt": "0 0.5 0.5 0.1 0.1", "classes.txt": "sky"}, "a"),
        ({"train.parquet": parquet(image=["a.jpg"], tags=["sky"])}, "train/a.jpg"),
    ],
)
def test_a_folder_is_read_by_the_entry_that_recognises_it(write, tmp_path, files, image):
    for name, content in files.items():
        write(f"tags/{name}", content)
    tags = formats.read_tags_folder(tmp_path / "tags", TableOptions())
    assert (tags.images, tags.classes) == ([image], ["sky"])


def test_a_layout_is_read_by_its_name(write):
    photos = {name: write(name, name) for name in ("sea/a.jpg", "sky/b.jpg")}
    tags = formats.read_photo_layout("folders", photos, "photos", keep_unconfirmed=False)
    assert tags.classes == ["sea", "sky"]


def test_the_example_of_from_arrays_holds():
    failed, attempted = doctest.testmod(in_memory)
    assert attempted and not failed
