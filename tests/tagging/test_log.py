"""The log of answers: rows by hand, files of --verdicts, rotations, and what a release left."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from rmsl_cli.features.collection import Workspace, check_photos
from rmsl_cli.features.photos import find_photos
from rmsl_cli.tagging.pixel_hashes import pixel_digests
from rmsl_cli.tagging.verdicts import COLUMNS
from rmsl_cli.utils.archives import read_arrays, write_arrays
from tests.features.samples import noise, painted
from tests.tagging.commands import append, ids_of, keywords, open_desk, rows, tag, turn, verdicts
from tests.tagging.libraries import labels

pytestmark = pytest.mark.usefixtures("folder", "colour_names")
NAMES = "photos --names red,green,blue"
VERDICTS = Path("predicted.verdicts.csv")
HEADINGS = ",".join(COLUMNS)


@pytest.fixture
def release():
    return "de28711"


def say(live_review, number, present):
    live_review.answer(ids_of(live_review)[f"{number}.png"], "red", present, "question")


def reds(path=VERDICTS):
    return {int(Path(row["image"]).stem): row["present"] == "1" for row in rows(path)}


def digests(name):
    photos, _ = check_photos(find_photos(Path(name)).photos, Workspace())
    return pixel_digests(photos)[0]


def test_a_row_by_hand_is_the_newest_wherever_it_stands(capsys):
    live_review = open_desk(NAMES)
    for number in (3, 0, 1, 2):
        say(live_review, number, True)
    headings, _, *lines = VERDICTS.read_text().splitlines()
    copied = lines[0].replace("0.png", "8.png")
    by_hand = ["./1.png,red,0", *lines, "2.png,red,", copied, "typo.png,red,1"]
    VERDICTS.write_text("\n".join([headings, *by_hand]))
    tag(NAMES)
    yeses = dict.fromkeys([("0.png", "red"), ("8.png", "red"), ("typo.png", "red")], True)
    assert verdicts() == yeses | {("1.png", "red"): False}
    printed = capsys.readouterr().out
    assert "your edits added 2 answers, 1 correction, 2 take-backs." in printed
    assert "not here (typo.png)" in printed


@pytest.mark.parametrize("file", [str(VERDICTS), "mine.csv"])
def test_a_row_may_name_its_photo_by_any_end_of_its_path_that_is_clear(file, capsys):
    moves = {0: "a/0.png", 4: "a/b/4.png", 8: "a/8.png", 12: "a/same.png", 16: "b/same.png"}
    for number, name in moves.items():
        Path("photos", name).parent.mkdir(exist_ok=True)
        Path(f"photos/{number}.png").rename(f"photos/{name}")
    shutil.copy("photos/a/0.png", "photos/b/0.png")
    line = f"{NAMES} --verdicts {file}"
    names = ["0.png", "B\\4.PNG", "photos/a/8.png", "elsewhere/20.png", "same.png"]
    append(*(f"{name},red,0" for name in names), path=file)
    typed = Path(file).read_text()
    tag(line, status=2)
    message = f"{file}: the row for 'red' on 'same.png' could mean any of a/same.png"
    assert message in capsys.readouterr().err and Path(file).read_text() == typed

    Path(file).write_text(typed.replace("same.png", "b/same.png"))
    tag(line)
    assert "Your 4 answers, and 1 that wait" in capsys.readouterr().out
    meant = ["a/0.png", "a/b/4.png", "a/8.png", "elsewhere/20.png", "b/same.png"]
    assert sorted(row["image"] for row in rows(VERDICTS)) == sorted(meant)


def test_a_bare_name_stays_with_the_photo_that_bore_it():
    say(open_desk(NAMES), 0, True)
    Path("photos/0.png").rename("photos/100.png")
    Path("photos/sub").mkdir()
    Path("photos/4.png").rename("photos/sub/0.png")
    append("0.png,red,0")
    open_desk(NAMES)
    assert verdicts() == {("100.png", "red"): False}


def test_a_tag_that_is_gone_is_in_no_file_that_is_passed_on():
    append("0.png,secret,1", "1.png,mistyped,1", "2.png,withdrawn,1")
    live_review = open_desk(NAMES)
    live_review.start_audit()
    live_review.remove_tag("secret")
    live_review.rename_tag("mistyped", "renamed")
    append("2.png,withdrawn,")
    tag(NAMES)
    written = "".join(path.read_text() for path in Path().glob("predicted.*") if path.is_file())
    assert "renamed" in written and not re.search("secret|mistyped|withdrawn", written)


def test_an_editor_that_stayed_open_loses_no_later_answer():
    live_review = open_desk(NAMES)
    say(live_review, 0, True)
    say(live_review, 1, True)
    opened = VERDICTS.read_text()
    say(live_review, 0, False)
    say(live_review, 1, None)
    say(live_review, 2, True)
    VERDICTS.write_text(f"{opened}3.png,red,1\n")
    live_review.catalogue()
    assert reds() == {0: False, 2: True, 3: True}


def test_a_cell_that_is_changed_and_changed_back_counts_both_times():
    live_review = open_desk(NAMES)
    say(live_review, 0, True)
    opened = VERDICTS.read_text()
    for text, expected in ((opened.replace(",red,1,", ",red,0,"), False), (opened, True)):
        VERDICTS.write_text(text)
        assert live_review.catalogue()["verdicts"][0]["present"] is expected


@pytest.mark.parametrize(
    "text",
    [
        "image,tag,present\n0.png,red,1\n1.png,red,1\n1.png,red,0\n",
        "sep=;\r\nTag; Image; Present\r\nred;0.png;yes\r\nred;1.png;no\r\n\r\n",
        "0.png\tred\t1\n1.png\tred\t0",
    ],
)
def test_a_file_of_three_columns_counts_once(text, capsys):
    Path("mine.csv").write_text(text, newline="")
    live_review = open_desk(f"{NAMES} --verdicts mine.csv")
    assert reds() == {0: True, 1: False} and "added 2 answers." in capsys.readouterr().out
    say(live_review, 0, None)
    shutil.copy("mine.csv", "copy.csv")
    open_desk(f"{NAMES} --verdicts mine.csv --verdicts copy.csv")
    assert reds() == {1: False} and capsys.readouterr().out.count("added nothing new") == 2


def test_of_a_file_that_has_grown_only_the_new_rows_count():
    append("0.png,red,1", "1.png,red,1", path="mine.csv")
    say(open_desk(f"{NAMES} --verdicts mine.csv"), 0, None)
    append("1.png,red,0", "2.png,red,1", path="mine.csv")
    open_desk(f"{NAMES} --verdicts mine.csv")
    assert reds() == {1: False, 2: True}


def test_a_backup_changes_nothing_and_a_copy_that_went_on_elsewhere_does():
    live_review = open_desk(NAMES)
    for number in range(3):
        say(live_review, number, True)
    shutil.copy(VERDICTS, "backup.csv")
    shutil.copy(VERDICTS, "laptop.verdicts.csv")
    say(live_review, 0, None)
    say(open_desk(f"{NAMES} --out laptop.csv"), 1, False)
    open_desk(f"{NAMES} --verdicts laptop.verdicts.csv --verdicts backup.csv")
    assert reds() == {1: False, 2: True}


def test_answers_count_though_this_machines_clock_went_back():
    VERDICTS.write_text(f"{HEADINGS}\n0.png,red,1,,,question,2099-01-01T00:00:00.000Z\n")
    live_review = open_desk(NAMES)
    say(live_review, 0, False)
    live_review.start_audit()
    drawn = live_review.audit()["photos"][0]
    live_review.answer(drawn["id"], drawn["chips"][0]["tag"], True, "audit")
    assert open_desk(NAMES).audit()["audit"][0]["checked"] == 1 and not verdicts()["0.png", "red"]


def test_deleting_the_verdicts_starts_anew_and_a_damaged_log_is_named(capsys):
    append("0.png,red,1", path="mine.csv")
    say(open_desk(f"{NAMES} --verdicts mine.csv"), 1, True)
    VERDICTS.unlink()
    open_desk(f"{NAMES} --verdicts mine.csv")
    assert (
        reds() == {0: True} and "1.png" in Path("predicted.review/answers.before.jsonl").read_text()
    )
    log = Path("predicted.review/answers.jsonl")
    log.write_text(log.read_text()[:-20])
    tag(NAMES, status=2)
    assert f"{log} cannot be read" in capsys.readouterr().err
    log.unlink()
    tag(NAMES)
    assert reds() == {0: True}


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
def test_no_exif_flag_changes_a_pictures_key(suffix):
    # It is shrunk by two with a pixel left over, so turning the shrunk photo back would not do.
    image, keys = noise(0, 1027, 1025) if suffix == "tif" else noise(0), set()
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        image.save(f"{orientation}.{suffix}", exif=exif)
        keys.add(digests(f"{orientation}.{suffix}"))
    assert len({each.stored for each in keys}) == 1 and len({each.upright for each in keys}) == 8


@pytest.mark.parametrize("orientations", [(6, 8), (3, 6), (1,)])
def test_a_rejected_keyword_stays_away_from_a_rotated_photo(orientations):
    painted(["red"], 0).save("photos/portrait.jpg")
    turn("photos/portrait.jpg", 6)
    # As release de28711 saved it, by the upright pixels.
    upright = digests("photos/portrait.jpg").upright
    VERDICTS.write_text(
        f"{HEADINGS}\nportrait.jpg,red,0,,{upright},loop,2026-01-01T00:00:00.000Z\n"
    )
    for orientation in orientations:
        turn("photos/portrait.jpg", orientation)
        tag(NAMES)
        assert ("portrait.jpg", "red") not in keywords() and ("0.png", "red") in keywords()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
def test_an_answer_that_was_written_and_read_back_can_still_be_taken_back():
    for number in range(6, 40):
        Path(f"photos/{number}.png").unlink()
    append("0.png,red,1", "1.png,red,1", "2.png,tpyo,1")
    tag(f"{NAMES} --write-keywords sidecars")
    live_review = open_desk(f"{NAMES} --tags-from keywords")
    say(live_review, 1, None)
    live_review.rename_tag("tpyo", "typo")
    tag(f"{NAMES} --tags-from keywords --write-keywords sidecars")
    assert labels(Path("photos")) == {"0.png": {"red"}, "2.png": {"typo"}}


def test_the_downloads_of_release_de28711_add_their_edits_and_nothing_else():
    def write(name, *lines):
        dated = [f"{said},,,{way},2026-01-0{day}T00:00:00.000Z" for said, way, day in lines]
        by_hand = f"3.png,red,1,,{digests('photos/3.png').upright}"
        Path(name).write_text("\n".join([HEADINGS, *dated, by_hand]))

    # Those downloads repeat the answers that their sheet showed.
    shown = [("0.png,red,1", "question", 1), ("1.png,red,1", "question", 1)]
    write(VERDICTS, *shown)
    write("older.csv", *shown, ("2.png,red,1", "sheet", 2))
    write("newer.csv", shown[0], ("1.png,red,", "sheet", 3), ("2.png,red,0", "sheet", 3))
    for number in (0, 3):
        say(open_desk(NAMES), number, None)
    open_desk(f"{NAMES} --verdicts newer.csv --verdicts older.csv")
    assert reds() == {2: False}


def test_an_audit_in_notes_of_format_1_goes_on():
    live_review = open_desk(NAMES)
    live_review.add_tag("people")
    live_review.start_audit()
    for photo in live_review.audit()["photos"][:3]:
        live_review.answer(photo["id"], photo["chips"][0]["tag"], True, "audit")
    before = live_review.audit()
    (path,) = Path("predicted.review").glob("*.npz")
    arrays = read_arrays(path) | {"format_version": 1, "time": np.array("2026-01-01T00:00:00.000Z")}
    del arrays["source"]
    shutil.rmtree("predicted.review")
    write_arrays(Path("predicted.review/aeb1dab0d46d.npz"), arrays)
    assert open_desk(NAMES).audit() == before


def test_the_review_that_release_de28711_left_is_taken_up_whole(released):
    for own in Path("photos").glob("*.png"):
        own.unlink()
    before = rows(VERDICTS)
    for _ in range(2):
        live_review = open_desk("photos --names sky,sea,tree")
        assert live_review.catalogue()["classes"] == ["sky", "sea", "tree", "people"]
        everything = live_review.audit()["audit"][0]
        assert (everything["keywords"], everything["checked"]) == (15, 3)
        after = rows(VERDICTS)
        assert len(after) == 8 and [row | {"digest": ""} for row in after] == [
            row | {"digest": ""} for row in before
        ]
