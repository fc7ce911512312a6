"""rmsl-tag replaces only the files that it wrote, and only as it left them."""

import shutil
from pathlib import Path

import pytest

from rmsl_cli.utils.written import LISTING
from tests.tagging.commands import LEARN, rows, tag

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
