import pytest

from rmsl_cli.data.matching import match_photos
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.importing.tags.reading import read_tags

PHOTOS = ["a.jpg", "b.jpg", "c.jpg", "d.jpg"]
CLEAN = "image,tags\na.jpg,sky sun\nb.jpg,café\nc.jpg,\n"
VARIANTS = {
    "clean": CLEAN,
    "BOM, quotes, CRLF": '\ufeff"image","tags"\r\na.jpg,sky sun\r\nb.jpg,café\r\nc.jpg,\r\n\r\n',
    "shuffled and padded": "image,tags\nc.jpg, \nb.jpg,  café \n a.jpg , sun   sky\n",
    "UTF-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows semicolons": ("sep=;\n" + CLEAN.replace(",", ";")).encode("cp1252"),
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "title": "My photos,\n,\n" + CLEAN,
    "no header": CLEAN.partition("\n")[2],
    "other headings": "Notes,Keywords,File Name\nok,sky;sun,a.jpg\n,café,b.jpg\n,,c.jpg\n",
    "unquoted commas": "image,tags\na.jpg,sky,sun\nb.jpg,café\nc.jpg\n",
    "pandas lists": ",image,tags\n0,a.jpg,\"['sky', 'sun']\"\n1,b.jpg,['café']\n2,c.jpg,[]\n",
    "row per tag": "image,tag\na.jpg,sky\nb.jpg,café\na.jpg,sun\nc.jpg,\n",
    "column per tag": "image,café,sky,sun\na.jpg,0,1,1\nb.jpg,1,0,0\nc.jpg,0,0,0\nd.jpg,,,\n",
    "signs": "image,café,sky,sun\na.jpg,-1,1,1\nb.jpg,1,-1,-1\nc.jpg,-1,-1,-1\nd.jpg,0,0,0\n",
    "exponents": "image,café,sky,sun\na.jpg,0.0,1.0E+00,1\nb.jpg,1e0,0,0\nc.jpg,0,0,0\n",
    "crosses": "image,café,sky,sun\na.jpg,,x,x\nb.jpg,X,,\nc.jpg,,,\n",
    "Windows paths": "image,tags\nC:\\p\\A.JPG,sky sun\nC:\\p\\b,café\nC:\\p\\c.jpeg,\n",
}


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_variants_give_the_same_labels(write, content):
    dataset = read_tags(write("tags.csv", content)).align(PHOTOS)
    assert dataset.classes == ["café", "sky", "sun"]
    assert dataset.labels.tolist() == [[0, 1, 1], [1, 0, 0], [0, 0, 0], [0, 0, 0]]
    # c.jpg has no tag; d.jpg has not been looked at.
    assert dataset.labeled.tolist() == [True, True, True, False]


def test_tags_may_hold_spaces_when_another_separator_is_used(write):
    path = write("t.csv", "image,tags\na.jpg,blue sky; sun\nb.jpg,sea lion\n")
    assert read_tags(path).classes == ["blue sky", "sea lion", "sun"]
    path = write("t.csv", "image,tags\na.jpg,blue sky\nb.jpg,\n")
    tags = read_tags(path, separator=";", blank_unlabeled=True)
    assert tags.classes == ["blue sky"] and tags.labeled.tolist() == [True, False]


def test_split_and_letter_case(write):
    path = write("t.csv", "image,split,tags\nb.jpg,Test,Sky\na.jpg,train,sky\nc.jpg,test,sky\n")
    with pytest.warns(DataWarning, match="Sky/sky"):
        dataset = read_tags(path).align(PHOTOS)
    assert dataset.classes == ["sky"] and dataset.split.tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "z.jpg,sky\n", r"not there: z.jpg \(line 5\)"),
        (CLEAN + "a.jpg,sea\n", "lines 2 and 5: a.jpg is listed twice"),
        (CLEAN + "A.JPG,sea\n", r"a.jpg \(line 2\) and A.JPG \(line 5\)"),
        ("image,split,tags\na.jpg,later,sky\n", "line 2: the split is 'later'"),
        ("image,sky,sun\na.jpg,1,0\nb.jpg,2,1\n", "line 3, column 'sky'"),
        ('image,tags\na.jpg,"sky\nb.jpg,sun\n', "line 2: a quote is left open"),
        ("image,tags\n", "names no photo"),
        ("", "is empty"),
        (b"PK\x03\x04\x14\x00", "spreadsheet"),
    ],
)
def test_faults_are_named(write, content, message):
    with pytest.raises(InputError, match=message):
        read_tags(write("tags.csv", content)).align(PHOTOS)


def test_a_namesake_in_another_folder_is_not_taken():
    assert match_photos(["x/1.jpg", "y/1.jpg"], ["top/y/1.jpg"], "list") == [None, 0]
    with pytest.raises(InputError, match=r"could be any of x/1.jpg, y/1.jpg"):
        match_photos(["1.jpg"], ["x/1.jpg", "y/1.jpg"], "list")


def test_a_pair_that_nobody_judged_is_unknown(write):
    lines = 'image,tag,present\na.jpg,sky,1\na.jpg,"sea, calm",0\nb.jpg,\'=1,1\n'
    dataset = read_tags(write("t.csv", lines)).align(PHOTOS)
    assert dataset.classes == ["=1", "sea, calm", "sky"]
    assert dataset.labeled.tolist() == [True, True, False, False]
    assert dataset.labels[:2].tolist() == [[0, 0, 1], [1, 0, 0]]
    assert dataset.masks.known[:2].tolist() == [[0, 1, 1], [1, 0, 0]]
    with pytest.raises(InputError, match="line 5: an earlier line says the opposite"):
        read_tags(write("t.csv", lines + "a.jpg,sky,0\n"))


def test_exiftools_keywords_may_hold_spaces(write):
    lines = "SourceFile,XMP:Subject,IPTC:Keywords\n./a.jpg,sea lion,\n./b.jpg,,blue sky\n"
    assert read_tags(write("t.csv", lines)).classes == ["blue sky", "sea lion"]
