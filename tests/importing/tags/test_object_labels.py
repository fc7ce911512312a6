"""CVAT's XML, objects that are marked as difficult, and the scores in YOLO's files."""

import json
import re

import pytest

from rmsl_cli.errors import InputError
from rmsl_cli.importing.formats import read_tags_folder
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.reading import read_tags
from tests.importing.tags.test_layouts import PHOTOS, TRUTH, tags_in, voc

pytestmark = pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning")


def cvat(shapes, subsets=None):
    images = "".join(
        f'<image id="0" name="{photo}.jpg" subset="{(subsets or {}).get(photo, "default")}">{own}'
        "</image>\n"
        for photo, own in shapes.items()
    )
    meta = "<meta><task><labels><label><name>cat</name></label></labels></task></meta>"
    return f'<?xml version="1.0" encoding="utf-8"?>\n<annotations>{meta}\n{images}</annotations>'


SHAPES = {
    "p0": '<box label="cat"/><box label="old dog" outside="1"/>',
    "p1": '<polygon label="cat"><attribute name="score">high</attribute></polygon>'
    '<tag label="old dog"/>',
    "p2": '<skeleton label="old dog"><points label="paw"/></skeleton>',
    "p3": '<mask label="cat"/><box label="cat"/>',
}


@pytest.fixture
def photos(write):
    for name, content in PHOTOS.items():
        write(name, content)


@pytest.mark.parametrize("tags", ["export/annotations.xml", "export"])
def test_cvats_xml_gives_the_tags_and_the_split(write, photos, extracted, imported, tags):
    subsets = {"p0": "Train", "p1": "Test", "p2": "Validation"}
    write("export/annotations.xml", cvat(SHAPES, subsets))
    write("hue.csv", "".join(["image,u,v\n", *(f"{p}.jpg,0.5,{p[1]}.25\n" for p in TRUTH)]))
    from_photos = extracted("photos", "--tags", tags).dataset
    for dataset in (from_photos, imported("arrays", "hue.csv", "--tags", tags)):
        assert tags_in(dataset) == list(TRUTH.items()) and dataset.split.tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.partition("\n")[2],
    ],
)
def test_cvats_xml_is_known_however_it_is_saved(write, save):
    assert tags_in(read_tags(write("t", save(cvat(SHAPES)))).dataset()) == list(TRUTH.items())


def test_namesakes_in_cvats_subsets_stay_apart(write):
    text = cvat({"a": SHAPES["p0"], "b": SHAPES["p2"]}, {"a": "Train", "b": "Test"})
    tags = read_tags(write("t.xml", text.replace("b.jpg", "a.jpg")))
    aligned = tags.align(["images/Test/a.jpg", "images/Train/a.jpg"])
    assert aligned.labels.tolist() == [[0, 1], [1, 0]] and aligned.split.tolist() == [1, 0]


def test_cvats_scores_are_guesses(write):
    path = write("t.xml", cvat({"a": '<box label="cat" score="0.9"/><box label="x" score=".1"/>'}))
    with pytest.raises(InputError, match="--min-score"):
        read_tags(path)
    assert read_tags(path, options=TableOptions(min_score=0.5)).classes == ["cat"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<annotations><track label="cat"/></annotations>', "tracks of a video.*CVAT for images"),
        ('<?xml version="1.0"?><labels/>', "starts with <labels>, but not CVAT's"),
        (cvat({"a": "<box/>"}), "a.jpg has a <box> with no label"),
        (cvat(SHAPES).replace("p1.jpg", "p0.jpg"), "2 images named default/p0.jpg"),
        (cvat(SHAPES).replace("p1.jpg", ""), "number 2 has no name"),
        (cvat(SHAPES)[:-5], "not well-formed"),
    ],
)
def test_other_xml_is_refused_for_the_right_reason(write, text, message):
    with pytest.raises(InputError, match=message):
        read_tags(write("t.xml", text))


def test_one_voc_file_leads_to_its_folder(write, photos, refused, extracted):
    for photo, tags in TRUTH.items():
        write(f"voc/{photo}.xml", voc(tags))
    advice = re.search("--tags .*", refused("arrays", "photos", "--tags", "voc/p0.xml"))
    assert tags_in(extracted("photos", *advice[0].split()).dataset) == list(TRUTH.items())


# Each photo's objects, with 1 for those that are difficult.
OBJECTS = {
    "p0": [("cat", 1), ("cat", 0)],
    "p1": [("cat", 0), ("dog", 1)],
    "p2": [("dog", 0)],
    "p3": [("cat", 1)],
}
ROWS = [(photo, name, flag) for photo, own in OBJECTS.items() for name, flag in own]


def voc_object(name, flag):
    return f"<object><name>{name}</name><difficult>{flag}</difficult></object>"


def cvat_box(name, flag):
    return f'<box label="{name}"><attribute name="difficult">{bool(flag)}</attribute></box>'


def class_list(name):
    def mark(photo):
        return max((1 - flag for own, flag in OBJECTS[photo] if own == name), default=-1)

    return "".join(f"{photo} {mark(photo):2}\n" for photo in OBJECTS)


COCO = {
    "images": [{"id": photo, "file_name": f"{photo}.jpg"} for photo in OBJECTS],
    "categories": [{"id": name, "name": name} for name in ("cat", "dog")],
    "annotations": [{"image_id": p, "category_id": n, "difficult": flag} for p, n, flag in ROWS],
}
DIFFICULT = {
    "voc": {
        f"voc/{photo}.xml": f"<annotation>{''.join(voc_object(*o) for o in own)}</annotation>"
        for photo, own in OBJECTS.items()
    },
    "Main": {f"Main/{name}_trainval.txt": class_list(name) for name in ("cat", "dog")},
    "cvat.xml": {
        "cvat.xml": cvat({p: "".join(cvat_box(*o) for o in own) for p, own in OBJECTS.items()})
    },
    "coco.json": {"coco.json": json.dumps(COCO)},
    "boxes.csv": {
        "boxes.csv": "filename,class,xmin,ymin,xmax,ymax,difficult\n"
        + "".join(f"{photo}.jpg,{name},1,2,30,40,{flag}\n" for photo, name, flag in ROWS)
    },
}


@pytest.mark.parametrize("tags", DIFFICULT)
@pytest.mark.parametrize("choice", [None, "positive", "negative"])
def test_difficult_objects_are_unknown_unless_asked(
    write, photos, extracted, imported, tags, choice
):
    for name, content in DIFFICULT[tags].items():
        write(name, content)
    write("hue.csv", "".join(["image,u,v\n", *(f"{p}.jpg,0.5,{p[1]}.25\n" for p in OBJECTS)]))
    words = ["--tags", tags, *(["--difficult", choice] if choice else [])]
    result = extracted("photos", *words)
    assert "2 labels rest on objects marked difficult" in result.out
    for dataset in (result.dataset, imported("arrays", "hue.csv", *words)):
        hard = int(choice == "positive")
        assert dataset.labels.tolist() == [[1, 0], [1, hard], [0, 1], [hard, 0]]
        if choice:
            assert dataset.masks.known is None
        else:
            assert dataset.masks.known.tolist() == [[1, 1], [1, 0], [1, 1], [0, 1]]


BOX = "0.5 0.5 0.2 0.1"
CORNERS = "0.1 0.1 0.4 0.2 0.3 0.6 0.1 0.5"
POLYGON = f"{CORNERS} 0.1 0.3"
FOUND_KEYPOINTS = BOX + " 0.4 0.6 0.98" * 17
# The places of two objects.
PLACES = {
    "boxes": (BOX, BOX),
    "boxes in pixels": ("50 50 20 10", "50 50 20 12"),
    "oriented boxes": (CORNERS, CORNERS),
    "segments": (POLYGON, f"{POLYGON} 0.2 0.2"),
    "segments that end at the edge": (f"{CORNERS} 0.1 1", CORNERS),
    "keypoints": (FOUND_KEYPOINTS, FOUND_KEYPOINTS),
}
TRACKS = {"": ("", ""), "tracks": (1, 7), "one track": (1, 1), "one not followed": (2, "")}


def yolo_classes(write, lines, **options):
    write("labels/classes.txt", "sure\nunsure")
    folder = write("labels/a.txt", "".join(f"{n} {line}\n" for n, line in enumerate(lines))).parent
    return read_tags_folder(folder, TableOptions(**options)).classes


@pytest.mark.parametrize("tracks", TRACKS.values(), ids=TRACKS)
@pytest.mark.parametrize("places", PLACES.values(), ids=PLACES)
def test_a_score_is_a_guess_after_any_shape(write, places, tracks):
    lines = [" ".join(map(str, line)) for line in zip(places, (0.9, 0.01), tracks, strict=True)]
    with pytest.raises(InputError, match=r"a\.txt, line 1.* 0\.9\b.*--min-score 0\.5"):
        yolo_classes(write, lines)
    assert yolo_classes(write, lines, min_score=0.5) == ["sure"]


@pytest.mark.parametrize(
    "lines",
    [
        *(places for name, places in PLACES.items() if name != "keypoints"),
        [BOX + " 0.4 0.6 2" * 16 + " 0 0 0", BOX + " 0.4 0.6 2" * 17],
        ["10 10 40 20 30 60", "10 10 40 20 30 60 1 50"],
        [f"{POLYGON} 1", f"{CORNERS} 5"],
    ],
)
def test_shapes_without_scores_are_tags(write, lines):
    assert yolo_classes(write, lines) == ["sure", "unsure"]


@pytest.mark.parametrize(
    "place", [f"{BOX} 7", FOUND_KEYPOINTS, "0.1 0.1 0.4 0.2 0.3 1", POLYGON + " 0.2 0.3" * 2]
)
def test_a_last_number_that_may_be_no_score_stops_and_the_way_on_works(
    write, photos, refused, extracted, place
):
    write("labels/classes.txt", "cat\nold dog")
    for photo, tags in TRUTH.items():
        write(f"labels/{photo}.txt", "".join(f"{int(tag != 'cat')} {place}\n" for tag in tags))
    assert "give --no-scores" in refused("arrays", "photos", "--tags", "labels")
    dataset = extracted("photos", "--tags", "labels", "--no-scores").dataset
    assert tags_in(dataset) == list(TRUTH.items())
