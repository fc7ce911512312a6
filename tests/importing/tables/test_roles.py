"""Tables and arrays whose parts were once taken for something else, each in two forms."""

import datetime
import io
import json

import numpy as np
import openpyxl
import pytest
from scipy.io import savemat

from rmsl_cli.errors import InputError
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.reading import read_tags
from tests.importing.tags.test_brought_tags import parquet
from tests.importing.test_incomplete_files import cells

pytestmark = pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning")


def sheet(rows, *merged):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell_range in merged:
        book.active.merge_cells(cell_range)
    book.save(stream)
    return stream.getvalue()


def detections(*scores):
    annotations = [
        {"image_id": n // 2, "category_id": n % 2, "score": s} for n, s in enumerate(scores)
    ]
    images = [{"id": n, "file_name": f"{name}.jpg"} for n, name in enumerate("ab")]
    categories = [{"id": 0, "name": "hot dog"}, {"id": 1, "name": "cat"}]
    return json.dumps({"images": images, "categories": categories, "annotations": annotations})


HEAD, PHOTOS = ["image", "tags"], ["a.jpg", "b.jpg"]
STUDIO = "annotation_id,annotator,{},id,image,lead_time\n"
BOX = '"[{""x"": 1.5, ""rectanglelabels"": [""cat""]}, {""x"": 2, ""rectanglelabels"": [""dog""]}]"'
HOT = {"a": ["0", "2"], "b": ["1"]}
READ = {
    "multi-hot lists": ('image,labels\na.jpg,"[1, 0, 1, 0]"\nb.jpg,"[0, 1, 0, 0]"', HOT),
    "multi-hot from NumPy": ("image,label\na.jpg,[1. 0. 1.]\nb.jpg,[0. 1. 0.]", HOT),
    "multi-hot in Parquet": (parquet(image=PHOTOS, labels=[[1.0, 0, 1], [0, 1, 0]]), HOT),
    "class numbers": ('image,labels\na.jpg,"[0, 1]"\nb.jpg,[1]', {"a": ["0", "1"], "b": ["1"]}),
    "merged tags": (
        sheet([HEAD, ["a.jpg", "sea"], ["b.jpg"]], "B2:B3"),
        {"a": ["sea"], "b": ["sea"]},
    ),
    "merged photos under a merged title": (
        sheet(
            [["Mine"], ["image", "tag"], ["a.jpg", "sea"], [None, "sky"], ["b.jpg", "sky"]],
            *("A1:B1", "A3:A4"),
        ),
        {"a": ["sea", "sky"], "b": ["sky"]},
    ),
    "a line break on a sheet": (
        sheet([HEAD, ["a.jpg", "polar bear\nsea"], ["b.jpg", "polar bear"]]),
        {"a": ["polar bear", "sea"], "b": ["polar bear"]},
    ),
    "a line break in text": (
        'image,tags\r\na.jpg,"polar bear\r\nsea"\r\nb.jpg,sea',
        {"a": ["polar bear", "sea"], "b": ["sea"]},
    ),
    "a date on a sheet": (
        sheet([HEAD, ["a.jpg", datetime.datetime(2024, 3, 1)], ["b.jpg", 2024]]),
        {"a": ["2024-03-01"], "b": ["2024"]},
    ),
    "a date as a heading": (
        sheet([["image", datetime.date(2024, 3, 1), "sea"], ["a.jpg", 1, 0], ["b.jpg", 0, 1]]),
        {"a": ["2024-03-01"], "b": ["sea"]},
    ),
    "an emoji beside an apostrophe": (
        parquet(image=PHOTOS, tags=[["🐶", "children's"], ["sea, calm"]]),
        {"a": ["children's", "🐶"], "b": ["sea, calm"]},
    ),
    "the same as JSON": (
        'image,tags\na.jpg,"[""\\ud83d\\udc36"", ""children\'s""]"\nb.jpg,[]',
        {"a": ["children's", "🐶"], "b": []},
    ),
    "Label Studio's choices": (
        STUDIO.format("choice")
        + '1,1,"{""choices"":[""sky"",""sea""]}",1,/data/upload/1/8a3f12bc-a.jpg,3.2\n'
        + "2,1,old tree,2,/data/upload/1/9b3f12bd-b.jpg,2.5",
        {"a": ["sea", "sky"], "b": ["old tree"]},
    ),
    "Label Studio's boxes": (
        STUDIO.format("label")
        + f"1,1,{BOX},1,/data/local-files/?d=a.jpg,3.2\n2,2,,2,/data/local-files/?d=my/b.jpg,1",
        {"a": ["cat", "dog"], "b": []},
    ),
    "a class named N/A": (
        "Id,Genre,Comedy,N/A\na,['Comedy'],1,0\nb,['N/A'],0,1",
        {"a": ["Comedy"], "b": ["N/A"]},
    ),
    "classes named None and 1984": (
        "id,None,1984,sea\na,1,0,1\nb,0,1,0",
        {"a": ["None", "sea"], "b": ["1984"]},
    ),
    "tags beside metadata": (
        "Image Index,Finding Labels,Visit #,Age\na.jpg,Mass|Edema,0,40\nb.jpg,Mass,2,41",
        {"a": ["Edema", "Mass"], "b": ["Mass"]},
    ),
    "tags and the same as flags": (
        "image,labels,sky,sea\na.jpg,sky,1,0\nb.jpg,sea sky,1,1",
        {"a": ["sky"], "b": ["sea", "sky"]},
    ),
    "a class named box": ("image,box,bag\na.jpg,1,0\nb.jpg,0,1", {"a": ["box"], "b": ["bag"]}),
    "a row of units": ("image,sky,sea\n,-,-\na.jpg,1,0\nb.jpg,0,1", {"a": ["sky"], "b": ["sea"]}),
    "rmsl-tag's verdicts": (
        "image,tag,present,digest,pixels,asked_by,time\na.jpg,sky,1,01,02,audit,9\n"
        "b.jpg,sky,0,03,04,audit,9",
        {"a": ["sky"], "b": []},
    ),
}
SETTLED = {
    "COCO's scores": (
        detections(0.99, 0.01, 0.2, 0.9),
        "annotation 1 has the score 0.99.*--min-score",
        {"min_score": 0.5},
        {"a": ["hot dog"], "b": ["cat"]},
    ),
    "a table's scores": (
        "image,label,score\na.jpg,dog,0.9\na.jpg,cat,0.01\nb.jpg,cat,0.2",
        "--min-score",
        {"min_score": 0.5},
        {"a": ["dog"], "b": []},
    ),
    "findings beside metadata": (
        "file,Finding,Visit,Age\na.jpg,Mass|Edema,0,40\nb.jpg,Mass,2,41",
        "--tag-columns(?s:.*)not used: Finding, Visit, Age",
        {"tag_columns": ("finding",)},
        {"a": ["Edema", "Mass"], "b": ["Mass"]},
    ),
    "observations": (
        "observationID,mediaID,species\no1,a,fox\no2,a,red deer\no3,b,fox",
        "any of observationID, mediaID .*--image-column",
        {"image_column": "mediaID"},
        {"a": ["fox", "red deer"], "b": ["fox"]},
    ),
    "sightings": (
        "sighting_id,shot_id,label\no1,a,fox\no2,b,rat",
        "--image-column",
        {"image_column": "shot_id"},
        {"a": ["fox"], "b": ["rat"]},
    ),
    "a short Russian word": (
        "image,tags\na.jpg,кот\nb.jpg,dog".encode("cp1251"),
        "line 2 .*--encoding",
        {"encoding": "cp1251"},
        {"a": ["кот"], "b": ["dog"]},
    ),
    "Greek headings": (
        "image,φως,dog\na.jpg,1,0\nb.jpg,0,1".encode("cp1253"),
        "--encoding",
        {"encoding": "cp1253"},
        {"a": ["φως"], "b": ["dog"]},
    ),
}


def tags_in(dataset):
    rows = zip(dataset.ids, dataset.labels, strict=True)
    stems = ((name.removesuffix(".jpg")[-1], row.nonzero()[0]) for name, row in rows)
    return {stem: sorted(dataset.classes[j] for j in own) for stem, own in stems}


def read(path, **options):
    return tags_in(read_tags(path, options=TableOptions(**options)).align(PHOTOS))


@pytest.mark.slow
@pytest.mark.parametrize("name", READ)
def test_it_is_read_as_tags_and_among_arrays(write, imported, name):
    content, expected = READ[name]
    assert read(write("mine", content)) == tags_in(imported("arrays", "mine")) == expected


@pytest.mark.parametrize("name", SETTLED)
def test_it_stops_and_the_named_option_settles_it(write, imported, name):
    content, message, options, expected = SETTLED[name]
    with pytest.raises(InputError, match=message):
        read(write("mine", content))
    assert read(write("mine", content), **options) == expected
    ((key, value),) = options.items()
    word = f"--{key.replace('_', '-')}={value[0] if isinstance(value, tuple) else value}"
    assert tags_in(imported("arrays", "mine", word)) == expected


@pytest.mark.parametrize("word", ["café", "Straße"])
def test_one_stray_western_byte_in_utf8_stops(write, word):
    content = f"image,tags\na.jpg,{word}\n".encode() + f"b.jpg,{word}\n".encode("latin-1")
    with pytest.raises(InputError, match=r"line 2 .*--encoding"):
        read(write("t.csv", content))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("word", ["jää", "þýðing", "öö", "à", "€5"])
def test_short_western_words_need_no_option(write, encoding, word):
    content = f"image,tags\na.jpg,{word}\nb.jpg,\n".encode(encoding)
    assert read(write("t.csv", content)) == {"a": [word], "b": []}


def test_every_column_is_shown_with_its_role_and_each_can_be_overruled(write, imported):
    write(
        "t.csv", "image,stem,fold,u,v,label,note\nx.jpg,a,test,1,2,cat,hm\ny.jpg,b,train,3,4,dog,"
    )
    result = imported(
        "arrays", "t.csv", "--image-column=stem", "--split=fold", "--ignore-columns=v"
    )
    assert result.ids == ["a", "b"] and result.split.tolist() == [1, 0]
    assert result.views["t"].tolist() == [[1], [3]]
    assert result.out.splitlines()[:7] == [
        "t.csv: its columns are read as",
        "  not used: image, v",
        "  photo (--image-column): stem",
        "  split (--split): fold",
        "  numbers (--ignore-columns): u",
        "  class (--labels): label",
        "  other: note",
    ]


@pytest.mark.parametrize("own", [("labels", "0", "1"), ("Tags", "a b", "b")])
def test_a_column_of_labels_is_never_a_feature(write, imported, refused, own):
    write("clip.csv", "filenames,e0,e1,{}\na.jpg,0.5,1.5,{}\nb.jpg,2.5,3.5,{}".format(*own))
    write("mine.csv", "image,tags\na.jpg,sky\nb.jpg,sea boat")
    assert "the labels could be any of" in refused("arrays", "clip.csv", "mine.csv")
    result = imported("arrays", "clip.csv", "--tags", "mine.csv")
    assert tags_in(result) == {"a": ["sky"], "b": ["boat", "sea"]}
    assert result.views["clip"].tolist() == [[0.5, 1.5], [2.5, 3.5]]
    assert tags_in(imported("arrays", "clip.csv")) == {"a": own[1].split(), "b": [own[2]]}


def test_rows_of_one_photo_are_never_several_images(write, imported, refused):
    write("t.csv", "image,label,cx,cy,r\na.jpg,red,1,2,3\na.jpg,white,4,5,6\nb.jpg,red,7,8,9")
    assert "--ignore-columns 'cx,cy,r'" in refused("arrays", "t.csv")
    result = imported("arrays", "t.csv", "--ignore-columns", "cx,cy,r")
    assert tags_in(result) == {"a": ["red", "white"], "b": ["red"]}


def test_a_row_of_totals_is_no_photo(write, refused):
    boxes = "image,kind,x,y,w,h\na.jpg,red,1,2,3,4\nb.jpg,red,1,2,3,4\nTotal,,2,4,6,8"
    assert "line 4 is a row of totals" in refused("arrays", write("t.csv", boxes))


def test_observations_are_not_imported_as_photos(write, refused):
    assert "--image-column" in refused("arrays", write("t.csv", SETTLED["observations"][0]))


@pytest.mark.parametrize("word", ["img", "photos"])
def test_a_list_of_photos_beside_the_labels_is_their_names(write, imported, word):
    for part, photos in {"train": "a.jpg\nmy b.jpg\n", "test": "c.jpg\nd.jpg\n"}.items():
        write(f"in/{part}_{word}.txt", photos)
        write(f"in/{part}_label.txt", "1 0 0\n0 1 1\n")
    assert imported("arrays", "in").ids == ["a.jpg", "my b.jpg", "c.jpg", "d.jpg"]


X, Y = np.random.default_rng(0).normal(size=(20, 5)), np.eye(3)[np.arange(20) % 3]


@pytest.mark.parametrize("words", [[], ["--labels", "2"]])
@pytest.mark.parametrize("names", [("train", "test"), ("Tr", "Te")])
def test_a_cell_for_each_part(imported, names, words):
    parts = cells(X[:12].T, Y[:12].T), cells(X[12:].T, Y[12:].T)
    savemat("a.mat", dict(zip(names, parts, strict=True)))
    result = imported("arrays", "a.mat", *words)
    (view,) = result.views.values()
    assert (view == X).all() and (result.labels == Y).all() and result.split.sum() == 8


@pytest.mark.parametrize("widths", [{"features": [[2], [3]]}, {"views": [2, 3]}])
def test_the_views_widths_are_no_view(imported, widths):
    savemat("a.mat", {"X": cells(X[:, :2], X[:, 2:]), "label": Y} | widths)
    assert list(imported("arrays", "a.mat").views) == ["X1", "X2"]


@pytest.mark.parametrize(("share", "sizes"), [("0.3", [6, 7, 7]), ("0.8", [16, 2, 2])])
def test_a_fold_file_is_cut_as_its_name_says(imported, share, sizes):
    savemat("data.mat", {"X": cells(X, X[:, :2]), "label": Y})
    folds = {"data": np.ones((20, 2)), "label": np.ones((20, 3)), "sample_index": np.arange(1, 21)}
    name = f"data_MaskRatios_0.5_TraindataRatio_{share}.mat"
    savemat(name, {f"folds_{key}": cells(value, value) for key, value in folds.items()})
    assert np.bincount(imported("arrays", "data.mat", name).folds[0].parts).tolist() == sizes


IS_TEST, VECTORS = np.arange(20) > 14, X[:3] + 1


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"is_test": IS_TEST, "names": VECTORS}, []),
        ({"is_train": ~IS_TEST, "text": VECTORS}, []),
        ({"held": IS_TEST, "a": -VECTORS, "b": VECTORS}, ["--split=held", "--class-vectors=b"]),
    ],
)
def test_embeddings_come_with_their_split_and_class_vectors(imported, arrays, words):
    np.savez("a.npz", images=X, labels=Y, classes=["u", "v", "w"], **arrays)
    result = imported("arrays", "a.npz", *words)
    assert list(result.views) == ["images"] and (result.split == IS_TEST).all()
    assert (result.class_vectors["images"] == VECTORS).all()


def test_class_vectors_need_the_order_of_worded_classes(imported, refused):
    np.savez("a.npz", images=X, labels=np.array(["w", "u", "v"])[np.arange(20) % 3], text=VECTORS)
    assert "--classes" in refused("arrays", "a.npz")
    assert imported("arrays", "a.npz", "--classes", "w,u,v").labels[0].tolist() == [1, 0, 0]


def test_real_embeddings(imported, real_data):
    result = imported("arrays", path := real_data / "siglip/mirflickr.npz")
    with np.load(path) as given:
        assert (result.split == given["is_test"]).all() and result.ids == given["files"].tolist()
        assert (result.class_vectors["images"] == given["names"]).all()
