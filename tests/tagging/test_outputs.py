"""rmsl-tag replaces only the files that it wrote, and only as it left them."""

import shutil
from pathlib import Path

import pytest

from rmsl_cli.cli.tag import write_keywords
from rmsl_cli.tagging.keyword_files import WriteReport
from rmsl_cli.utils.written import LISTING
from tests.tagging.commands import LEARN, append, keywords, rows, tag

pytestmark = pytest.mark.usefixtures("folder")
LINE = f"{LEARN} --save-model mine.model"
OUTPUTS = [f"predicted.{end}" for end in ("csv", "html", "doubts.csv", "keywords.csv")]
OUTPUTS.append("mine.model")


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_file_of_the_users_stops_the_command_before_any_work(name, capsys):
    Path(name).write_text("image,tags\n0.png,mine\n")
    before = everything()
    tag(LINE, 2)
    message = capsys.readouterr().err
    assert name in message and "--overwrite" in message and everything() == before


def test_an_edited_output_is_replaced_only_on_request(capsys):
    tag(LINE)
    for name in OUTPUTS:
        content = Path(name).read_bytes()
        Path(name).write_bytes(content + b"mine\n")
        tag(LINE, 2)
        assert f"{name} was changed" in capsys.readouterr().err
        Path(name).write_bytes(content)
    Path("predicted.csv").write_text("mine\n")
    tag(f"{LINE} --overwrite")
    assert rows()


def test_the_advice_to_write_elsewhere_takes_the_answers_along(capsys):
    append("28.png,red,0")
    tag(LEARN)
    Path("predicted.csv").write_text("mine\n")
    tag(LEARN, 2)
    option = capsys.readouterr().err.partition("with another --out add ")[2]
    tag(f"{LEARN} --out other.csv {option}")
    assert {("28.png", "red"), ("32.png", "red")} & keywords("other.keywords.csv") == {
        ("32.png", "red")
    }


def test_another_out_does_not_write_a_rejected_keyword(capsys, monkeypatch):
    written = {}

    def write(photos, into_photos):
        written.update(photos)
        return WriteReport()

    monkeypatch.setattr(write_keywords, "find_exiftool", str)
    monkeypatch.setattr(write_keywords, "write_keywords", write)
    append("28.png,red,0", "29.png,red,0")
    tag(LEARN)
    line = f"{LEARN} --out new/other.csv"
    for option, status in (("", 0), ("--write-keywords photos", 2)):
        tag(f"{line} {option}", status)
        advice = "red on 28.png. To use those answers, add --verdicts predicted.verdicts.csv"
        assert advice in capsys.readouterr().err and not written
    tag(f"{line} --write-keywords photos --verdicts predicted.verdicts.csv")
    (tags,) = [tags for path, tags in written.items() if path.name == "28.png"]
    assert tags.rejected == ["red"]


@pytest.mark.parametrize("option", ["--out", "--save-model"])
def test_no_output_replaces_a_photo(option, capsys):
    before = everything()
    tag(f"{LEARN} {option} photos/0.png --overwrite", 2)
    assert "name of a photo" in capsys.readouterr().err and everything() == before


def test_the_outputs_of_a_release_without_a_list_are_replaced():
    tag(LINE)
    Path(LISTING).unlink()
    tag(f"{LINE} --top 1")
    assert {row["rank"] for row in rows()} == {"1"}
    shutil.copy("predicted.csv", "copy.csv")
    tag(f"{LEARN} --out copy.csv", 2)
