"""rmsl-tag takes every layout that extract does, and its keywords make the round trip."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from rmsl_cli.cli.tag import main
from tests.features.samples import colour_network, painted
from tests.importing.tags.test_layouts import LAYOUTS, TRUTH, hub, xmp


@pytest.fixture
def tag(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RMSL_CACHE", str(tmp_path / "cache"))
    network = str(colour_network(tmp_path / "hues.onnx"))

    def run(*words):
        with pytest.raises(SystemExit) as ended:
            main([*words, "--views", network])
        printed = capsys.readouterr()
        assert ended.value.code == 0, printed.err
        return printed.out

    return run


@pytest.mark.parametrize("layout", ["class folders", "YOLO", "sidecars", "a row for each box"])
def test_a_layout_teaches(tag, layout):
    files, words = LAYOUTS[layout]
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert "4 photos, 2 tags: cat (3), old dog (2)" in tag("photos", *words)


def test_every_tags_file_teaches(tag):
    hub("a.parquet", TRUTH)
    Path("one.csv").write_text("image,tags\np0.jpg,cat\np1.jpg,cat dog")
    Path("two.csv").write_text("image,tags\np2.jpg,dog\np3.jpg,cat")
    printed = tag("a.parquet", "--tags", "one.csv", "--tags", "two.csv")
    assert "4 photos, 2 tags: cat (3), dog (2)" in printed


def test_parquet_teaches(tag):
    hub("a.parquet", TRUTH)
    assert "4 photos, 2 tags: cat (3), old dog (2)" in tag("a.parquet", "--tags", "a.parquet")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
@pytest.mark.parametrize("where", ["photos", "sidecars"])
def test_keywords_make_the_round_trip_twice(tag, where):
    def subjects():
        found = subprocess.check_output(["exiftool", "-q", "-json", "-Subject", "photos"])
        files = sorted(json.loads(found), key=lambda file: file["SourceFile"])
        return {Path(file["SourceFile"]).name.split(".")[0]: file.get("Subject") for file in files}

    Path("photos").mkdir()
    names = {"red": "Portland, Oregon", "blue": "海"}
    colours = ["red", "blue"] * 8
    for number, colour in enumerate(colours):
        own = {"xmp": xmp([names[colour]]).encode()} if number < 12 else {}
        painted([colour], number).save(f"photos/{number}.jpg", **own)
    words = ["photos", "--tags-from", "keywords", "--write-keywords", where]
    tag(*words)
    expected = {str(number): names[colour] for number, colour in enumerate(colours)}
    assert subjects() == expected
    assert "changed 0 photos and 0 sidecars" in tag(*words)

    rejected = ["image,tag,present", "15.jpg,海,0", "1.jpg,海,0", "3.jpg,海,1"]
    Path("mine.csv").write_text("\n".join([*rejected, '0.jpg,"Portland, Oregon",1']), "utf-8")
    tag("photos", "--tags", "mine.csv", "--write-keywords", where)
    after = subjects()
    assert "海" not in (after["15"] or "") and "海" in after["1"]
