"""Tags as other programs and datasets write them: read rightly, or refused with the way out."""

import io
import json
import warnings

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.reading import read_tags
from tests.features.samples import colour_network, noise

pytestmark = pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning")
TRUTH = {"a": "sky", "b": "sea sky", "c": "tree", "d": "sea tree", "e": "sea sky tree", "f": "sea"}
TRUTH = {photo: tags.split() for photo, tags in TRUTH.items()}
WORDS = ["sea", "sky", "tree"]
CYRILLIC = {"sea": "море", "sky": "небо", "tree": "дерево"}
JAPANESE = {"sea": "うみ", "sky": "そら", "tree": "もくざい"}
PATHS = {"sea": "Nature|Water|Open Sea", "sky": "Nature|Blue Sky", "tree": "Plants|Tree"}


def lists(join, header="image,tags", names=None):
    cells = ((p, [names[tag] if names else tag for tag in tags]) for p, tags in TRUTH.items())
    return "".join([f"{header}\n", *(f"{p}.jpg,{join(tags)}\n" for p, tags in cells)])


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


def pairs(header, line):
    rows = (line.format(p, word, int(word in tags)) for p, tags in TRUTH.items() for word in WORDS)
    return "\n".join([header, *rows])


def flags(header, line, no="0"):
    rows = ((p, *("1" if word in tags else no for word in WORDS)) for p, tags in TRUTH.items())
    return "\n".join([header, *(line.format(*row) for row in rows)])


def coco(**changes):
    named = [(p, tag) for p, tags in TRUTH.items() for tag in tags] * 2
    content = {
        "images": [{"id": p, "file_name": f"{p}.jpg"} for p in TRUTH],
        "annotations": [{"image_id": p, "category_id": WORDS.index(tag)} for p, tag in named],
        "categories": [{"id": n, "name": word} for n, word in enumerate(WORDS)],
    }
    return json.dumps(content | changes, indent=1)


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), stream := io.BytesIO())
    return stream.getvalue()


SHEET = [["image", "tags"], *([f"{p}.jpg", "\n".join(tags)] for p, tags in TRUTH.items())]
TICKS = [
    ["Mine"],
    [],
    ["image", *WORDS],
    *([p, *(w in t for w in WORDS)] for p, t in TRUTH.items()),
]
SAME = {
    "Open Images": pairs("ImageID,Source,LabelName,Confidence", "{},verification,{},{}"),
    "verdicts with tabs": pairs("photo\tkeyword\tpresent", "{}.jpg\t{}\t{}.0"),
    "Label Studio": lists(
        lambda tags: quoted(json.dumps({"choices": tags})) if tags[1:] else tags[0], "image,label"
    ),
    "JSON lists": lists(lambda tags: quoted(json.dumps(tags))),
    "NumPy's lists": lists(lambda tags: str(tags).replace(",", "")),
    "CelebA": flags("6\nsea sky tree ", "{}.jpg {:>2} {:>2} {:>2}", "-1"),
    "R's short header": flags('"sea","sky","tree"', '"{}.jpg",{},{},{}'),
    "UC Merced": flags("IMAGE\\LABEL\tsea\tsky\ttree", "{}\t{}\t{}\t{}"),
    "an empty corner": flags(";sea;sky;tree", "{};{};{};{}"),
    "ideographic commas": lists("\u3001".join),
    "full-width marks": lists("\uff0c".join).replace("\uff0c", "\uff1b", 1),
    "COCO": coco(),
    "COCO in one line, UTF-16": coco().replace("\n", "").encode("utf-16"),
    "a workbook": workbook(tags=SHEET),
    "a workbook of ticks under a title": workbook(tags=TICKS),
    "Parquet": parquet(file_name=[f"{p}.jpg" for p in TRUTH], labels=list(TRUTH.values())),
    "bars": lists("|".join),
    "comments": "# exported\n" + lists(" ".join).replace("\nc.jpg", "\n# checked\nc.jpg"),
}


def understood(path, **options):
    tags = read_tags(path, options=TableOptions(**options)).align([f"{p}.jpg" for p in TRUTH])
    assert tags.labeled.all() and tags.masks.known is None
    return [{tags.classes[column] for column in row.nonzero()[0]} for row in tags.labels]


def expected(names=None):
    return [{names[tag] if names else tag for tag in tags} for tags in TRUTH.values()]


@pytest.mark.slow
@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_tags_and_arrays_read_it_alike(write, imported, content):
    assert understood(write("mine.csv", content)) == expected()
    write("hue.csv", "".join(["image,u,v\n", *(f"{p}.jpg,0.5,{ord(p)}\n" for p in TRUTH)]))
    result = imported("arrays", "mine.csv", "hue.csv")
    assert result.classes == WORDS and result.labels.sum(axis=0).tolist() == [4, 3, 3]
    assert "sea (4), sky (3), tree (3)" in result.out


@pytest.mark.parametrize("join", [lambda tags: quoted(", ".join(tags)), ";".join])
def test_a_keywords_path_is_one_keyword(write, join):
    assert understood(write("t.csv", lists(join, names=PATHS))) == expected(PATHS)


SETTLED = {
    "one stray comma": (
        lists(" ".join).replace("sea tree", "sea,tree"),
        "line 5 has a mark between its tags.*--tag-separator space",
        {"tag_separator": " "},
    ),
    "Cyrillic": (
        lists(" ".join, names=CYRILLIC).encode("cp1251"),
        "line 2 is neither UTF-8 nor Western.*--encoding",
        {"encoding": "windows-1251"},
    ),
    "Japanese": (
        lists(" ".join, names=JAPANESE).encode("shift_jis"),
        "--encoding",
        {"encoding": "shift_jis"},
    ),
    "two sheets": (workbook(notes=[["x"]], tags=SHEET), "notes, tags.*--sheet", {"sheet": "tags"}),
    "scores": (
        "image,tag,score\n" + "".join(f"{p}.jpg,{t},0.9\n" for p in TRUTH for t in TRUTH[p]),
        "'score' may say whether.*--ignore-columns",
        {"ignore_columns": ("score",)},
    ),
    "a column of flags": (
        "image,tag,ok\n" + "".join(f"{p}.jpg,{t},{ord(p) % 2}\n" for p in TRUTH for t in TRUTH[p]),
        "'ok' may say whether",
        {"ignore_columns": ("OK",)},
    ),
    "a confidence that is a share": (
        "image,tag,confidence\n" + "".join(f"{p}.jpg,{t},0.7\n" for p in TRUTH for t in TRUTH[p]),
        "line 2: .*not '0.7'.*--ignore-columns",
        {"ignore_columns": ("confidence",)},
    ),
    "unknown headings": (
        lists(lambda tags: f"mine,{';'.join(tags)}", "image,owner,motifs"),
        "holds no tags.*--tag-columns",
        {"tag_columns": ("motifs",)},
    ),
}


@pytest.mark.parametrize("name", SETTLED)
def test_two_readings_stop_and_the_named_option_settles_them(write, name):
    content, message, options = SETTLED[name]
    with pytest.raises(InputError, match=message):
        read_tags(write("t.csv", content))
    names = {"Cyrillic": CYRILLIC, "Japanese": JAPANESE}.get(name)
    assert understood(write("t.csv", content), **options) == expected(names)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lists(" ".join).replace("sea tree", "sea;tree"), "line 5 has a mark"),
        ("image,tags\na.jpg,A|x\nb.jpg,A|y\nc.jpg,B|z\nd.jpg,B|w|v\n", "one keyword with its path"),
        (lists(lambda tags: quoted(json.dumps({"a": tags, "b": 1}))), "line 2: .* no plain list"),
        (coco()[:-20], "not one whole JSON document"),
        (coco(categories=[]), "annotation 1 names image a and category 1"),
        ('[{"image": "a.jpg"}]', "JSON, but not COCO's"),
        ('{"a":' * 100_000, "limit of 32 levels"),
        (workbook(t=[*SHEET, ["g.jpg", "=B2"]]), "cell B8 is a formula with no result"),
        (workbook(t=SHEET)[:-30], "incomplete or damaged"),
        (parquet(image=["a.jpg"])[:-9], "is damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_refused_for_the_right_reason(write, content, message):
    with pytest.raises(InputError, match=message):
        read_tags(write("t", content))


def test_every_line_and_column_is_used_or_named(write):
    text = "My tags\n" + lists(lambda tags: f"{' '.join(tags)},5,me", "image,tags,stars,by")
    with pytest.warns(DataWarning) as caught:
        read_tags(write("t.csv", text + "# the end\nimage,tags,stars,by\n"))
    said = " ".join(str(warning.message) for warning in caught)
    assert "line 1 is" in said and "line 9, 10 is" in said and "not used: stars, by" in said
    with warnings.catch_warnings(action="error"):
        read_tags(write("t.csv", lists(" ".join)))


@pytest.mark.parametrize("option", [{"sheet": "tags"}, {"ignore_columns": ("starz",)}])
def test_an_option_with_nothing_to_act_on_is_refused(write, option):
    with pytest.raises(InputError, match="has nothing that --"):
        understood(write("t.csv", lists(" ".join)), **option)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "listed"), [("b.CR2", "b.CR2"), ("b.nef", "b"), ("b.eps", "b.eps")]
)
def test_extract_says_what_it_understood_and_which_format_it_does_not_read(
    write, rmsl_data, tmp_path, file, listed
):
    write(f"photos/{file}", b"II*\0")
    noise(0).save(tmp_path / "photos/a.jpg")
    write("t.csv", f"image,tags\n{listed},sky sea\na.jpg,sky\n")
    words = ["photos", "--tags", "t.csv", "--views", colour_network(tmp_path / "hues.onnx")]
    result = rmsl_data("extract", *words, "--out", "my.h5")
    assert result.status == 2 and "t.csv: 2 photos, 2 tags: sea (1), sky (2)" in result.out
    assert "in a format that is not read" in result.err and "not there" not in result.err
    assert rmsl_data("extract", *words, "--out", "my.h5", "--skip-broken").status == 0
