import json
import pickle
import re
import shutil
import sys
import zipfile
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest

from rmsl_cli.cli.data import extract
from rmsl_cli.cli.tag.options import build_parser
from rmsl_cli.features.networks.pretrained import Pretrained
from rmsl_cli.features.sift import handcrafted
from rmsl_cli.utils.archives import read_arrays, write_arrays
from tests.tagging.commands import LEARN, MIXES, rows, tag

pytestmark = pytest.mark.usefixtures("folder")


def edit_tags(old, new):
    Path("tags.csv").write_text(Path("tags.csv").read_text().replace(old, new))


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, name, attributes):
        self.elements.append((name, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    def all(self, wanted):
        return [attributes for name, attributes in self.elements if name == wanted]


def test_untagged_photos_get_their_tags_in_order(capsys):
    tag(LEARN)
    assert list(rows()[0]) == ["image", "rank", "tag", "score"]
    assert len(rows()) == 12 * 3
    for number in range(28, 40):
        own = [row for row in rows() if row["image"] == f"{number}.png"]
        assert [row["rank"] for row in own] == ["1", "2", "3"]
        assert own == sorted(own, key=lambda row: -float(row["score"]))
        assert {row["tag"] for row in own if float(row["score"]) > 0.5} == set(MIXES[number % 4])
    assert rows("predicted.doubts.csv") == []
    printed = capsys.readouterr().out
    assert "quality is unknown" in printed and "%" not in printed


def test_a_corrected_tag_is_no_longer_doubted_and_nothing_is_encoded_again(monkeypatch, capsys):
    edit_tags("\n5.png,green", "\n5.png,red")
    tag(LEARN)
    doubts = [(row["image"], row["tag"], row["doubt"]) for row in rows("predicted.doubts.csv")]
    assert doubts == [("5.png", "red", "wrong"), ("5.png", "green", "missing")]
    assert "5.png: red?" in capsys.readouterr().out
    edit_tags("\n5.png,red", "\n5.png,green")
    monkeypatch.setattr(Pretrained, "prepare", None)
    monkeypatch.setattr("rmsl_cli.features.photos.Photo.decode", None)
    tag(LEARN)
    assert rows("predicted.doubts.csv") == []


@pytest.mark.slow
def test_a_saved_model_tags_new_photos_alike_on_another_machine(monkeypatch):
    monkeypatch.setitem(handcrafted.WIDTHS, "BoW", 8)
    tag(f"{LEARN},BoW --save-model mine.model --top 2")
    with zipfile.ZipFile("new.zip", "w") as archive:
        archive.write("photos/31.png", "31.png")
    for gone in ("photos", "cache"):
        shutil.rmtree(gone)
    tag("new.zip --model mine.model --out later/new.csv --top 2")
    assert rows("later/new.csv") == [row for row in rows() if row["image"] == "31.png"]
    assert len(rows("later/new.csv")) == 2


def test_bad_models_are_refused_and_never_unpickled(capsys):
    class Trap:
        def __reduce__(self):
            return open, ("unpickled", "w")

    tag(f"{LEARN} --save-model good")
    arrays = read_arrays(Path("good"))
    Path("cut").write_bytes(Path("good").read_bytes()[:500])
    Path("pickle").write_bytes(pickle.dumps(Trap()))
    write_arrays(Path("inner"), arrays | {"labels": np.array([Trap()])})
    header = json.loads(arrays["header"].tobytes()) | {"format_version": 4}
    write_arrays(Path("newer"), arrays | {"header": np.array(json.dumps(header).encode())})
    for name in ("cut", "pickle", "inner", "newer"):
        tag(f"photos --model {name}", status=2)
        cause = "has format version 4" if name == "newer" else "is not a whole model"
        assert f"error: {name} {cause}" in capsys.readouterr().err
    assert not Path("unpickled").exists()


def test_names_stay_text_and_every_picture_is_there():
    Path("photos/30.png").rename('photos/=a "<i>" #1%.png')
    edit_tags("red", "<script>x</script>")
    edit_tags("green", "=1+1")
    tag(f"{LEARN} --out out#1/p.csv")
    assert {"'=1+1", "<script>x</script>", "blue"} == {row["tag"] for row in rows("out#1/p.csv")}
    assert '\'=a "<i>" #1%.png' in {row["image"] for row in rows("out#1/p.csv")}
    page = Page(Path("out#1/p.html").read_text())
    assert len(page.all("script")) == 1
    assert {"<script>x</script>", '=a "<i>" #1%.png'} <= set(page.texts)
    links = [image["src"] for image in page.all("img")] + [link["href"] for link in page.all("a")]
    assert len(links) == 80
    assert all("#" not in link and Path("out#1", unquote(link)).is_file() for link in links)


def test_thumbnails_follow_the_photos_and_are_never_taken_for_photos():
    tag(f"{LEARN} --out photos/p.csv")
    Path("photos/30.png").unlink()
    Path("photos/p.thumbnails/mine.jpg").write_bytes(b"not ours to delete")
    tag(f"{LEARN} --out photos/p.csv")
    assert len(rows("photos/p.csv")) == 11 * 3
    assert len(list(Path("photos/p.thumbnails").iterdir())) == 39 + 1


def test_two_tagged_photos_are_enough_and_so_are_all():
    Path("tags.csv").write_text("image,tags\n0.png,red\n1.png,green\n")
    tag(f"{LEARN} --top 1")
    assert [row["tag"] for row in rows() if row["image"] in ("4.png", "5.png")] == ["red", "green"]
    lines = "".join(f"{number}.png,{MIXES[number % 4][0]}\n" for number in range(40))
    Path("tags.csv").write_text(f"image,tags\n{lines}")
    tag(LEARN)
    assert Path("predicted.csv").read_text() == "image,rank,tag,score\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{LEARN} --out tags.csv", "is an input"),
        (f"{LEARN} --out p.html", "share a name"),
        (f"{LEARN} --out .", "is a folder"),
        (LEARN.replace("tags.csv", "same.csv"), "nothing to tell apart"),
        (LEARN.replace("tags.csv", "absent.csv"), r"gone\.png \(line 3\)"),
        ("photos --model nothing", "is not there"),
        ("photos --model tags.csv --names dog", "--names cannot go with --model"),
        ("photos", "say what to find"),
        ("photos --names ,", "holds no name"),
        ("photos --names list.txt", "list.txt is missing"),
        (f"{LEARN} --min-precision 0.9", "needs an audit"),
        (f"{LEARN} --verdicts gone.csv", r"gone\.csv is missing"),
        (f"{LEARN} --verdicts tags.csv", "line 1: the headings must be"),
        (f"{LEARN} --names dog", "needs a view that reads names"),
    ],
)
def test_mistakes_end_with_a_message_and_no_output(capsys, line, message):
    Path("same.csv").write_text("image,tags\n0.png,red\n4.png,red\n")
    Path("absent.csv").write_text("image,tags\n0.png,red\ngone.png,blue\n")
    tag(line, status=2)
    assert re.search(f"error: .*{message}", capsys.readouterr().err)
    assert not list(Path().glob("predicted*"))


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    tag("photos --tags tags.csv", status=2)
    assert "pip install '.[networks]'" in capsys.readouterr().err


@pytest.mark.parametrize("build", [build_parser, extract.build_parser])
def test_every_options_help_gives_its_default(build):
    parser = build()
    options = [each for each in parser._actions if each.option_strings and each.dest != "help"]
    unexplained = [
        each.dest for each in options if not each.required and "(default: " not in each.help
    ]
    assert options and not unexplained
    assert "(default: 320)" in " ".join(parser.format_help().split())
