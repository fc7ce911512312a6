"""The layouts that most people have, through extract and import alike."""

import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.features.samples import file_bytes, noise

TRUTH = {"p0": ["cat"], "p1": ["cat", "old dog"], "p2": ["old dog"], "p3": ["cat"]}
NAMES = ["cat", "old dog"]
PACKET = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<r:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:subject><r:Bag>{}</r:Bag>'
    "</dc:subject></r:Description></r:RDF></x:xmpmeta>"
)


def jpeg(name, **options):
    return file_bytes(noise(int(name[1:])), "JPEG", **options)


def xmp(tags):
    return PACKET.format("".join(f"<r:li>{tag}</r:li>" for tag in tags))


def yolo(tags, rest="0.5 0.5 0.2 0.1"):
    return "".join(f"{NAMES.index(tag)} {rest}\n" for tag in tags * 2)


def voc(tags):
    objects = (f"<object><name>{t}</name><part><name>paw</name></part></object>" for t in tags)
    return f"<annotation><filename>stale.jpg</filename>{''.join(objects)}</annotation>"


def hub(path, photos, paths=True, feature=None, labels=None):
    images = [{"bytes": jpeg(p), "path": f"{p}.jpg" if paths else None} for p in photos]
    kind = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
    labels = labels or [[NAMES.index(tag) for tag in TRUTH[p]] for p in photos]
    feature = feature or {"feature": {"names": NAMES, "_type": "ClassLabel"}, "_type": "List"}
    schema = {"info": {"features": {"image": {"_type": "Image"}, "animals": feature}}}
    table = pa.table({"image": pa.array(images, kind), "animals": labels})
    Path(path).parent.mkdir(exist_ok=True)
    pq.write_table(table.replace_schema_metadata({"huggingface": json.dumps(schema)}), path)


def each_photo(name, content):
    return {name.format(p): content(p) for p in TRUTH}


PHOTOS = each_photo("photos/{}.jpg", jpeg)
BOXES = [
    f"{p}.jpg,{tag},{n},9,{n + 5},20,{n % 2}" for p in TRUTH for n, tag in enumerate(TRUTH[p] * 2)
]
LAYOUTS = {
    "class folders": (
        {f"photos/all/{tag}/{p}.jpg": jpeg(p) for p in TRUTH for tag in TRUTH[p]},
        ["--tags-from", "folders"],
    ),
    "nested class folders": (
        {f"photos/{'/'.join(TRUTH[p])}/{p}.jpg": jpeg(p) for p in TRUTH},
        ["--tags-from", "folders"],
    ),
    "YOLO": (
        PHOTOS
        | each_photo("labels/{}.txt", lambda p: yolo(TRUTH[p]))
        | {"labels/classes.txt": "cat\r\nold dog\r\n"},
        ["--tags", "labels"],
    ),
    "YOLO polygons and data.yaml": (
        PHOTOS
        | each_photo("labels/{}.txt", lambda p: yolo(TRUTH[p], "0 0 0.5 0.5 1 0"))
        | {"data.yaml": "train: photos\nnames:\n  0: cat\n  1: old dog\n"},
        ["--tags", "labels"],
    ),
    "a detector's YOLO files": (
        PHOTOS
        | each_photo("labels/{}.txt", lambda p: yolo(TRUTH[p], "0 0 1 1 .9") + "1 0 0 1 1 .1")
        | {"obj.names": "cat\nold dog"},
        ["--tags", "labels", "--min-score", "0.5"],
    ),
    "VOC": (PHOTOS | each_photo("voc/{}.xml", lambda p: voc(TRUTH[p])), ["--tags", "voc"]),
    "sidecars": (
        PHOTOS | each_photo("photos/{}.jpg.xmp", lambda p: xmp(TRUTH[p])),
        ["--tags-from", "keywords"],
    ),
    "Adobe's sidecars over embedded keywords": (
        each_photo("photos/{}.jpg", lambda p: jpeg(p, xmp=xmp(["deleted"]).encode()))
        | each_photo("photos/{}.xmp", lambda p: xmp(TRUTH[p])),
        ["--tags-from", "keywords"],
    ),
    "a row for each box": (
        PHOTOS | {"boxes.csv": "\n".join(["filename,kind,xmin,ymin,xmax,ymax,hard", *BOXES])},
        ["--tags", "boxes.csv"],
    ),
    "boxes by their size": (
        PHOTOS | {"boxes.csv": "\n".join(["image,class,bbox_x,bbox_y,bbox_w,bbox_h,hard", *BOXES])},
        ["--tags", "boxes.csv"],
    ),
}


def tags_in(dataset):
    assert dataset.labeled.all()
    rows = zip(dataset.ids, dataset.labels, strict=True)
    return sorted((Path(i).stem, [dataset.classes[j] for j in row.nonzero()[0]]) for i, row in rows)


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_extract_and_import_read_it_alike(write, extracted, imported, layout):
    files, words = LAYOUTS[layout]
    for name, content in files.items():
        write(name, content)
    assert tags_in(extracted("photos", *words).dataset) == list(TRUTH.items())
    result = imported("arrays", "photos", *words)
    assert tags_in(result) == list(TRUTH.items()) and not result.views


def test_zipped_folders_give_the_split_and_a_loose_photo_is_unlabelled(write, extracted):
    places = {"p0": "train/cat", "p1": "val/dog", "p2": "test/dog", "p3": "."}
    for photo, folder in places.items():
        write(f"all/set/{folder}/{photo}.jpg", jpeg(photo))
    write("all/set/test/cat/again.jpg", jpeg("p0"))
    result = extracted(shutil.make_archive("all", "zip", "all"), "--tags-from", "folders")
    dataset, photos = result.dataset, [Path(name).stem for name in result.dataset.ids]
    assert dataset.classes == ["cat", "dog"] and photos == ["p3", "again", "p2", "p0", "p1"]
    assert dataset.split.tolist() == [0, 1, 1, 0, 0] and dataset.labeled.tolist() == [0, 1, 1, 1, 1]
    assert "1 test photos are training photos too" in result.err


def test_a_yolo_dataset_keeps_its_split_and_its_namesakes_apart(write, extracted):
    for part, photo, tags in [("train", "p0", ["cat"]), ("valid", "p1", ["old dog"])]:
        write(f"set/{part}/images/a.rf.1.jpg", jpeg(photo))
        write(f"set/{part}/labels/a.rf.1.txt", yolo(tags))
    write("set/train/images/empty.jpg", jpeg("p2"))
    write("set/train/labels/empty.txt", "")
    write("set/README.txt", "Exported today")
    write("set/data.yaml", "names: [no, old dog]")
    dataset = extracted("set", "--tags", "set").dataset
    assert dataset.classes == ["no", "old dog"] and dataset.labeled.all()
    assert dataset.labels.tolist() == [[1, 0], [0, 0], [0, 1]]
    assert dataset.split.tolist() == [0, 0, 1]


def test_label_files_join_embeddings_by_name(write, imported):
    for name, content in LAYOUTS["YOLO"][0].items():
        write(f"in/{name}", content)
    files = [f"{p}.jpg" for p in reversed(TRUTH)]
    np.savez("in/clip.npz", X=np.arange(12.0).reshape(4, 3), files=files, is_test=[1, 0, 0, 0])
    result = imported("arrays", "in", "--tags", "in/labels")
    assert result.ids == files and tags_in(result) == list(TRUTH.items())
    assert list(result.views) == ["X"] and result.split.tolist() == [1, 0, 0, 0]


def test_parquet_gives_its_photos_and_its_class_names(write, extracted, imported):
    for name, content in PHOTOS.items():
        write(name, content)
    hub("train.parquet", TRUTH)
    loose, embedded = extracted("photos", "--tags", "train.parquet"), extracted("train.parquet")
    assert tags_in(embedded.dataset) == tags_in(loose.dataset) == list(TRUTH.items())
    assert np.array_equal(embedded.hues, loose.hues)
    assert tags_in(imported("arrays", "train.parquet")) == list(TRUTH.items())


def test_a_folder_of_parquet_files_with_one_class_a_photo_and_no_paths(extracted, refused):
    feature = {"names": ["zebra", "ant", "unused"], "_type": "ClassLabel"}
    hub("hub/test-00000-of-00001.parquet", ["p0"], False, feature, [1])
    hub("hub/train-00000-of-00001.parquet", ["p1", "p2", "p3"], False, feature, [0, -1, 1])
    result = extracted("hub", "--tags", "hub")
    dataset = result.dataset
    assert dataset.classes == feature["names"] and dataset.split.tolist() == [1, 0, 0, 0]
    assert dataset.labels.tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0], [0, 1, 0]]
    assert dataset.labeled.tolist() == [1, 1, 0, 1] and len(np.unique(result.hues, axis=0)) == 4
    hub("a.parquet", ["p0"], False, feature, [3])
    assert "holds 3, but the schema has 3 names" in refused("arrays", "a.parquet")


ENTITIES = '<!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><annotation>&b;</annotation>'
DEEP = "<annotation>" * 5000 + "</annotation>" * 5000


@pytest.mark.parametrize(
    ("files", "option", "message"),
    [
        ({"in/p0.txt": "0 0.5 0.5"}, "--tags=in", "p0.txt, line 1: '0 0.5 0.5' is not a class"),
        ({"in/p0.txt": "\n2 0 0 1 1", "in/classes.txt": "a"}, "--tags=in", "line 2: in/classes"),
        ({"in/p0.txt": "0 0 0 1 1 0.3"}, "--tags=in", "--min-score"),
        ({"in/p0.txt": "0 0 0 1 1", "in/a.yaml": "names: " + "[" * 999}, "--tags=in", "its names"),
        ({"in/p0.xml": "<annotations/>"}, "--tags=in", "starts with <annotations>"),
        ({"in/p0.xml": voc([""])}, "--tags=in", "object 1 has no <name>"),
        ({"in/p0.xml": ENTITIES}, "--tags=in", "p0.xml declares XML entities"),
        ({"in/p0.xml": DEEP}, "--tags=in", "limit of 32 levels"),
        ({"in/p0.xmp": ENTITIES}, "--tags-from=keywords", "p0.xmp declares XML entities"),
        ({"in/p0.xmp": DEEP}, "--tags-from=keywords", "limit of 32 levels"),
        ({"in/p1.jpg": jpeg("p1", xmp=ENTITIES.encode())}, "--tags-from=keywords", "XML entities"),
        ({}, "--tags-from=keywords", "has no keywords"),
        ({}, "--tags-from=folders", "no folders that tell its photos apart"),
        ({}, "--tags=in", "holds no label file"),
        ({}, "--header=no", "see --tags-from"),
    ],
)
def test_what_is_broken_or_past_a_limit_is_named(write, refused, files, option, message):
    for name, content in ({"in/p0.jpg": jpeg("p0")} | files).items():
        write(name, content)
    assert message in refused("arrays", "in", option)
