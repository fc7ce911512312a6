"""The functions for tables of release f73527c give what they gave there."""

import json
import re

import numpy as np
import pytest
from rmsl_cli.data.coco import coco_table, is_json
from rmsl_cli.data.table_file import converted_table, table_in
from rmsl_cli.data.tag_cells import split_cells
from rmsl_cli.data.workbook import is_parquet, is_workbook, read_parquet, workbook_text

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.painted import warn_of_painted_views
from rmsl_cli.data.table import Table, TableOptions, matches, read_table
from rmsl_cli.data.tag_table import find_table, is_tags_table, tag_table
from rmsl_cli.data.tags import parse_split, tags_of
from rmsl_cli.data.text import marked_encoding
from rmsl_cli.errors import DataWarning, InputError
from tests.data.test_brought_tags import parquet, workbook

pytestmark = pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning")

TEXT = "My photos\nimage;by;tags\na.jpg;me;sky sea\nb.jpg;you;sea\n"
ROWS = [["image", "tags"], ["a.jpg", "sky,sea"], ["b.jpg", "sea"]]
COCO = json.dumps(
    {
        "images": [{"id": 7, "file_name": "a.jpg"}, {"id": 8, "file_name": "b.jpg"}],
        "categories": [{"id": 1, "name": "hot dog"}, {"id": 2, "name": "sea"}],
        "annotations": [{"image_id": 7, "category_id": number} for number in (1, 2, 1)],
    }
)


def table_of(text):
    return read_table(text, "t.csv", TableOptions())


def test_matches():
    assert matches(re.compile("tags"), "TAGS") is True
    assert matches(re.compile("tag"), "tags") is False


def test_read_table():
    options = TableOptions(ignore_columns=("By",))
    table = read_table(TEXT, "t.csv", options)
    assert isinstance(table, Table)
    assert (table.text, table.separator, table.header) == (TEXT, ";", ["image", "tags"])
    assert (table.width, table.above, table.ignored) == (2, [1], {1: "by"})
    assert table.sample == [(3, ["a.jpg", "sky sea"]), (4, ["b.jpg", "sea"])]
    with pytest.warns(DataWarning, match="columns not used: by"):
        assert list(table.rows()) == table.sample
    assert tags_of(table, options).classes == ["sea", "sky"]
    options.check_applied("t.csv")


def test_a_table_made_by_hand():
    table = Table(
        "t.csv", TEXT, ";", ["image", "tags"], [(3, ["a.jpg", "sky sea"])], 2, [], {1: "by"}
    )
    with pytest.warns(DataWarning, match="columns not used: by"):
        assert tags_of(table, TableOptions()).labels.tolist() == [[True, True], [True, False]]


def test_a_header_alone_gives_an_empty_sample():
    table = table_of("image,tags\n")
    assert (table.header, table.sample) == (["image", "tags"], [])
    with pytest.raises(InputError, match="names no photo"):
        tag_table(table, TableOptions())


def test_tag_table_and_split_cells():
    rows = tag_table(table_of(TEXT), TableOptions())
    assert rows == find_table(TEXT, "t.csv")
    assert split_cells(rows) == [["sky", "sea"], ["sea"]]
    assert tags_of(rows, TableOptions()).labels.tolist() == [[True, True], [True, False]]
    assert (rows.layout, rows.cells) == ("lists", [["sky sea"], ["sea"]])


def test_is_tags_table():
    flags = table_of("image,sky,sea\na.jpg,1,0\nb.jpg,0,1\n")
    assert is_tags_table(table_of(TEXT), False) and is_tags_table(flags, True)
    assert not is_tags_table(flags, False)
    assert not is_tags_table(table_of("a.jpg\nb.jpg\n"), False)


def test_coco():
    assert is_json(COCO) and not is_json(TEXT)
    rows = coco_table(COCO, "t.json")
    assert (rows.lines, rows.images) == ([1, 2], ["a.jpg", "b.jpg"])
    assert rows.cells == split_cells(rows) == [["hot dog", "sea"], []]
    assert table_in(COCO.encode(), "t.json", TableOptions()) == rows


def test_workbook():
    data = workbook(tags=ROWS)
    assert is_workbook(data) and not is_parquet(data)
    text = workbook_text(data, "t.xlsx", TableOptions())
    assert text == 'image,tags\na.jpg,"sky,sea"\nb.jpg,sea\n'
    assert converted_table(text, "t.xlsx", TableOptions()).sample == [(2, ROWS[1]), (3, ROWS[2])]
    assert table_in(data, "t.xlsx", TableOptions()).text == text


def test_parquet():
    data = parquet(image=["a.jpg"], tags=[["sky", "sea"]], size=[1.5], hue=[[0.5, 2.0]])
    assert is_parquet(data) and not is_workbook(data)
    text, vectors = read_parquet(data, "t.parquet")
    assert text == 'image,tags,size\na.jpg,"[""sky"", ""sea""]",1.5\n'
    assert {name: values.tolist() for name, values in vectors.items()} == {"hue": [[0.5, 2.0]]}
    assert table_in(data, "t.parquet", TableOptions()).header == ["image", "tags", "size"]


def test_parse_split():
    assert parse_split(["train", "Test"], [2, 3], "t.csv").tolist() == [0, 1]


def test_marked_encoding():
    encodings = ["utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-32"]
    found = [marked_encoding("image,thé\n".encode(encoding)) for encoding in encodings]
    assert found == [None, None, "utf-16", "utf-16-le", "utf-32"]


def test_warn_of_painted_views(monkeypatch):
    monkeypatch.setattr(Dataset, "recipe", lambda self, view: {"encoder_version": 1})
    flags = np.ones((2, 1), bool)
    dataset = Dataset("old.h5", {"LLC": flags}, flags, ["sky-blue"], flags[:, 0], np.arange(2))
    with pytest.warns(DataWarning, match="LLC from SAIAPR's segmented_images"):
        warn_of_painted_views(dataset)
