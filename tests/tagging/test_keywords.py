"""Tags through the real ExifTool, into copies of the photos and back."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from rmsl_cli.importing.tags.reading import read_tags
from tests.features.samples import painted
from tests.tagging.commands import LEARN, MIXES, rows, tag

pytestmark = pytest.mark.usefixtures("folder")
NAMES = {"red": "rouge foncé", "green": "緑", "blue": 'the "blue" one'}


def exiftool(*words):
    command = ["exiftool", "-q", *words, "-r", "."]
    return subprocess.run(command, cwd="copies", capture_output=True, check=True).stdout


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
def test_given_and_likely_tags_reach_the_photos_and_come_back():
    Path("photos/=deep, down").mkdir()
    painted(["red", "blue"], 99).save("photos/=deep, down/43.jpg")
    lines = [f"{n}.png\t{';'.join(map(NAMES.get, MIXES[n % 4]))}\n" for n in range(28)]
    Path("tags.csv").write_text("".join(["image\ttags\n", *lines]), "utf-8")
    before = {path: path.read_bytes() for path in Path("photos").rglob("*.*")}
    tag(LEARN)
    assert before == {path: path.read_bytes() for path in Path("photos").rglob("*.*")}

    shutil.copytree("photos", "copies")
    exiftool("-csv=../predicted.keywords.csv", "-sep", ", ", "-overwrite_original")
    photos = json.loads(exiftool("-json", "-XMP:Subject", "-IPTC:Keywords"))
    jpeg = next(photo for photo in photos if photo["SourceFile"].endswith("43.jpg"))
    assert set(jpeg["Subject"]) == set(jpeg["Keywords"]) == {NAMES["red"], NAMES["blue"]}

    Path("back.csv").write_bytes(exiftool("-csv", "-Subject", "-Keywords"))
    back = read_tags(Path("back.csv"))
    assert len(back.images) == 41
    for image, labels in zip(back.images, back.labels, strict=True):
        found = {back.classes[column] for column in labels.nonzero()[0]}
        assert found == set(map(NAMES.get, MIXES[int(Path(image).stem) % 4]))
    tag("copies --tags back.csv --views hues.onnx")
    assert rows() == rows("predicted.doubts.csv") == []


@pytest.mark.parametrize("odd", ["Paris, France", "1,000", "=1+1", "-ish", "[old] print"])
def test_the_keywords_file_keeps_any_tag_whole(odd):
    names = {"red": odd, "green": "green", "blue": "blue"}
    lines = [f"{n}.png\t{';'.join(map(names.get, MIXES[n % 4]))}\n" for n in range(28)]
    Path("tags.csv").write_text("".join(["image\ttags\n", *lines]))
    tag(f"{LEARN} --tag-separator ';'")
    back = read_tags(Path("predicted.keywords.csv"))
    assert len(back.images) == 40
    for image, labels in zip(back.images, back.labels, strict=True):
        found = {back.classes[column] for column in labels.nonzero()[0]}
        assert found == set(map(names.get, MIXES[int(Path(image).stem) % 4]))
    cells = [row["Subject"] for row in rows("predicted.keywords.csv")]
    assert "blue" in cells and not any(cell.startswith(("=", "-", "'")) for cell in cells)
