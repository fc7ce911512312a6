"""Any tags, in each layout, read back equal; damage never ends in a traceback."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rmsl_cli.errors import InputError
from rmsl_cli.features.photos import find_photos
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.readers.folders import read_folders
from rmsl_cli.importing.tags.readers.label_files import read_label_files
from rmsl_cli.importing.tags.readers.photo_keywords import read_keywords
from rmsl_cli.importing.tags.reading import read_tags
from tests.importing.tags.test_brought_tags import parquet, workbook
from tests.importing.tags.test_layouts import jpeg, voc, xmp

pytestmark = pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning")
WORDS = ["sky", "café", "海", "it's", "a<b & c", "2024", "old town", "🐶", "no", "None"]
some_words = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3, unique=True)
# The first photo has a tag of its own, so that no folder holds every photo.
tag_lists = st.lists(some_words, min_size=2, max_size=4).map(
    lambda lists: {f"p{n}": own for n, own in enumerate([["first"], *lists])}
)


def pairs(tags):
    return [(photo, tag) for photo, own in tags.items() for tag in own]


def yolo_files(tags):
    lines = {
        p: "".join(f"{[*WORDS, 'first'].index(t)} .5 .5 .1 .1\n" for t in tags[p]) for p in tags
    }
    names = {"data.yaml": f"names: {json.dumps([*WORDS, 'first'], ensure_ascii=False)}"}
    return {f"{photo}.txt": text for photo, text in lines.items()} | names


def coco_file(tags):
    content = {
        "images": [{"id": photo, "file_name": f"{photo}.jpg"} for photo in tags],
        "categories": [{"id": word, "name": word} for word in [*WORDS, "first"]],
        "annotations": [{"image_id": p, "category_id": t, "score": 1} for p, t in pairs(tags)],
    }
    return {"tags": json.dumps(content)}


def embedded_photos(tags):
    images = [{"bytes": b"photo", "path": f"{photo}.jpg"} for photo in tags]
    return {"tags.parquet": parquet(image=images, labels=list(tags.values()))}


def by_table(folder):
    return read_tags(folder / "tags")


def by_label_files(folder):
    return read_label_files(folder, TableOptions())


def by_parquet(folder):
    photos = [photo.name for photo in find_photos(folder / "tags.parquet").photos]
    tags = read_tags(folder / "tags.parquet")
    tags.align(photos)
    return tags


def by_photos(reader):
    return lambda folder: reader({p.name: p.location for p in find_photos(folder).photos}, "in")


BOX = "filename,class,xmin,ymin,xmax,ymax\n"
LAYOUTS = {
    "YOLO": (yolo_files, by_label_files),
    "VOC": (lambda tags: {f"{p}.xml": voc(map(escape, tags[p])) for p in tags}, by_label_files),
    "COCO": (coco_file, by_table),
    "boxes": (
        lambda tags: {"tags": BOX + "".join(f"{p}.jpg,{t},0,1,5,6\n" for p, t in pairs(tags))},
        by_table,
    ),
    "workbook": (
        lambda tags: {"tags": workbook(t=[("image", "tag"), *pairs(tags)])},
        by_table,
    ),
    "Parquet": (embedded_photos, by_parquet),
    "folders": (
        lambda tags: {f"{tag}/{photo}.jpg": photo for photo, tag in pairs(tags)},
        by_photos(read_folders),
    ),
    "sidecars": (
        lambda tags: (
            {f"{p}.xmp": xmp(map(escape, tags[p])) for p in tags} | {f"{p}.jpg": "" for p in tags}
        ),
        by_photos(read_keywords),
    ),
    "embedded keywords": (
        lambda tags: {f"{p}.jpg": jpeg(p, xmp=xmp(map(escape, tags[p])).encode()) for p in tags},
        by_photos(read_keywords),
    ),
}


def as_bytes(files):
    return {
        name: each if isinstance(each, bytes) else each.encode() for name, each in files.items()
    }


def read(files, reader):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_bytes(content)
        tags = reader(Path(folder))
    rows = zip(tags.images, tags.labels, strict=True)
    return {Path(name).stem: {tags.classes[j] for j in row.nonzero()[0]} for name, row in rows}


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=25)
@given(tags=tag_lists)
def test_what_is_written_reads_back(layout, tags):
    files_of, reader = LAYOUTS[layout]
    assert read(as_bytes(files_of(tags)), reader) == {p: set(own) for p, own in tags.items()}


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=60)
@given(tags=tag_lists, data=st.data())
def test_any_damage_is_read_or_refused(layout, tags, data):
    files_of, reader = LAYOUTS[layout]
    files = as_bytes(files_of(tags))
    content = files[name := data.draw(st.sampled_from(sorted(files)))]
    # A workbook holds the time, so its length varies, and no draw may depend on that.
    start = data.draw(st.integers(0, 10_000)) * len(content) // 10_000
    marks = st.sampled_from([bytes([mark]) for mark in b'"<>&:,\n{}[]-*\0\xff'])
    damage = data.draw(marks | st.binary(max_size=4))
    end = data.draw(st.sampled_from([start, start + len(damage), len(content)]))
    with suppress(InputError):
        read(files | {name: content[:start] + damage + content[end:]}, reader)
