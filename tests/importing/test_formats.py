"""The tables of formats, layouts and importers."""

import doctest
import json

import pytest

from rmsl_cli.data import in_memory
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.importing import formats
from rmsl_cli.importing.tables.table import TableOptions, TypedTable, sampled_columns
from rmsl_cli.importing.tags.reading import read_tags
from tests.importing.tags.test_brought_tags import coco, parquet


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
    tags = formats.read_photo_layout("folders", photos, "photos", for_tagging=True)
    assert tags.classes == ["sea", "sky"]


def test_the_example_of_from_arrays_holds():
    failed, attempted = doctest.testmod(in_memory)
    assert attempted and not failed


def test_cocos_names_are_tidied_as_a_tables_are(write):
    names = ["hot\n dog\0", ""]
    content = {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "categories": [{"id": number, "name": name} for number, name in enumerate(names)],
        "annotations": [{"image_id": 1, "category_id": number} for number in (0, 1)],
    }
    with pytest.warns(DataWarning, match="1 categories .* not used"):
        assert read_tags(write("t.json", json.dumps(content))).classes == ["hot dog"]


def test_json_below_a_comment_is_refused_as_json(write):
    with pytest.raises(InputError, match="not one whole JSON document"):
        read_tags(write("t.json", "// exported today\n" + coco()))


def test_a_new_format_may_give_typed_cells(write, monkeypatch):
    def read_toy(data, source, options):
        rows = [(1, ["a.jpg", ("old tree", "sea"), 0.5])]
        columns = sampled_columns(["image", "tags", "size"], iter(rows))
        return TypedTable(source, columns, has_header=True, rows=lambda: iter(rows))

    toy = formats.TableFormat(f"{formats.__name__}:read_toy", (".toy",), signature=b"TOY")
    monkeypatch.setattr(formats, "read_toy", read_toy, raising=False)
    monkeypatch.setattr(formats, "TABLE_FORMATS", [toy])
    with pytest.warns(DataWarning, match="not used: size"):
        assert read_tags(write("t.toy", "TOY")).classes == ["old tree", "sea"]
