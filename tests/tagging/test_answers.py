"""The verdicts file, the audit behind --min-precision, and the saved model, without a browser."""

import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import rmsl_cli as rmsl
from rmsl_cli.errors import InputError
from rmsl_cli.features.collection import Workspace, check_photos
from rmsl_cli.features.photos import find_photos
from rmsl_cli.tagging.tagger_file import load_tagger
from rmsl_cli.tagging.verdicts import COLUMNS, Verdict, read_verdicts
from tests.tagging.commands import LEARN, is_right, keywords, open_desk, rows, tag, verdicts

pytestmark = pytest.mark.usefixtures("folder", "colour_names")
COLOURS = ["red", "green", "blue"]
NAMES = "photos --names red,green,blue"


def answer_round(live_review, photos, asked_by):
    for photo in photos:
        name = photo["chips"][0]["tag"]
        live_review.answer(photo["id"], name, is_right(photo["name"], name), asked_by)


def write_verdicts(*lines):
    Path("predicted.verdicts.csv").write_text("\n".join([",".join(COLUMNS), *lines]))


@pytest.mark.slow
def test_answers_follow_a_photo_and_wait_for_it(capsys):
    write_verdicts("28.png,red,0", "29.png,Green,0", "30.png,blue,0")
    tag(LEARN)
    Path("photos/28.png").rename("photos/32b.png")
    Path("photos/29.png").rename("away.png")
    # Another name and other bytes, as after writing keywords and renaming.
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Keywords", "mine")
    Image.open("photos/30.png").save("photos/edited.png", pnginfo=notes)
    Path("photos/34.png").replace("photos/30.png")
    tag(LEARN)
    assert "Your 2 answers, and 1 that wait" in capsys.readouterr().out
    assert not {("32b.png", "red"), ("edited.png", "blue")} & keywords()
    assert ("30.png", "blue") in keywords()
    shutil.copy("away.png", "photos/back.png")
    tag(f"{LEARN} --tags predicted.verdicts.csv --names red --views siglip --out other.csv")
    expected = {("32b.png", "red"), ("back.png", "Green"), ("edited.png", "blue")}
    assert verdicts("other.verdicts.csv") == dict.fromkeys(expected, False)


def test_answers_about_one_tag_leave_the_others_as_they_were():
    tag(NAMES)
    before = {(row["image"], row["tag"]): row["score"] for row in rows() if row["tag"] != "red"}
    write_verdicts(*(f"{number}.png,red,1" for number in range(0, 40, 4)))
    tag(NAMES)
    assert before.items() <= {(row["image"], row["tag"]): row["score"] for row in rows()}.items()


def test_the_saved_model_gives_the_commands_keywords_and_probabilities():
    write_verdicts("0.png,red,0", "1.png,red,1", "2.png,blue,1", "5.png,green,1")
    live_review = open_desk(NAMES)
    live_review.start_audit()
    drawn = live_review.audit()["photos"][0]
    live_review.answer(drawn["id"], drawn["chips"][0]["tag"], False, "audit")
    tag(f"{NAMES} --save-model mine.model")
    photos, _ = check_photos(find_photos(Path("photos")).photos, Workspace())
    encoder = load_tagger(Path("mine.model")).encoders["siglip"]
    (features,), (flat,) = photos.blocks(encoder), photos.blocks(encoder.regions)
    regions = flat.reshape(len(flat), -1, features.shape[1])
    model = rmsl.load_model("mine.model")
    found = {
        (f"{row}.png", model.classes[tag])
        for row, tag in np.argwhere(model.predict(features, regions=regions))
    }
    assert found == keywords() and ("1.png", "red") in found
    probabilities = model.predict_proba(features, regions=regions)
    for row in rows():
        pair = int(Path(row["image"]).stem), model.classes.index(row["tag"])
        assert probabilities[pair] == pytest.approx(float(row["score"]), abs=1e-4)


@pytest.mark.slow
def test_min_precision_keeps_only_what_the_audit_has_shown(capsys):
    live_review = open_desk(NAMES, 0.8)
    live_review.start_audit()
    answer_round(live_review, live_review.audit()["photos"], "audit")
    tag(f"{NAMES} --min-precision 0.8")
    assert keywords() == {pair for pair, present in verdicts().items() if present}
    assert "0 keywords are shown to reach 80%. More answers" in capsys.readouterr().out
    for _ in range(3):
        answer_round(live_review, live_review.audit()["photos"], "audit")
    Path("photos").rename("moved")
    tag(f"{NAMES} --min-precision 0.8".replace("photos", "moved"))
    printed = capsys.readouterr().out
    n_kept = len(keywords() - verdicts().keys())
    assert f"you checked {len(verdicts())} of" in printed and f"leaves {n_kept} to keep" in printed
    assert len(keywords()) > 35 and all(is_right(*pair) for pair in keywords())


def test_chosen_answers_never_count_in_the_audit_and_outdate_it():
    live_review = open_desk(NAMES)
    live_review.start_audit()
    drawn = live_review.audit()["photos"]
    answer_round(live_review, drawn[:2], "audit")
    answer_round(live_review, drawn[2:], "browse")
    for photo in live_review.catalogue()["photos"][:12]:
        live_review.answer(photo["id"], "green", True, "question")
    reply = live_review.audit()
    assert reply["audit"][0]["checked"] == 2 and "Since then" in reply["summary"]


@pytest.mark.parametrize(
    ("place", "wording"),
    [(0, "but not the first in"), (2, "but only the first 2 in"), (5, "keywords at random")],
)
def test_the_audit_counts_right_after_a_take_back_and_a_new_answer(place, wording):
    live_review = open_desk(NAMES)
    live_review.start_audit()
    drawn = live_review.audit()["photos"]
    answer_round(live_review, drawn, "audit")
    whole = live_review.audit()["summary"]
    live_review.answer(drawn[place]["id"], drawn[place]["chips"][0]["tag"], None, "browse")
    reply = live_review.audit()
    assert all(part in reply["summary"] for part in ("checked 5 of", wording, "back 1 answer,"))
    assert reply["photos"][0] == drawn[place]
    answer_round(live_review, [drawn[place]], "browse")
    assert live_review.audit()["summary"] == whole and "checked 6 of" in whole


def test_an_added_tag_outlasts_the_run_and_belongs_to_its_collection():
    open_desk(NAMES).add_tag(" light   green ")
    assert "light green" in open_desk(NAMES).catalogue()["classes"]
    assert open_desk(NAMES.replace("photos", "photos/1.png")).catalogue()["classes"] == COLOURS
    open_desk(NAMES).remove_tag("Light Green")
    assert "light green" not in open_desk(NAMES).catalogue()["classes"]


def test_long_work_sees_the_answers_as_they_were_when_it_began():
    live_review = open_desk(NAMES)
    photo = live_review.catalogue()["photos"][0]["id"]

    def answer():
        with live_review.turns.of("answer"):
            live_review.answer(photo, "new", True, "browse")

    with live_review.turns.of("write"):
        person = threading.Thread(target=answer)
        person.start()
        person.join(60)
        assert verdicts() == {("0.png", "new"): True}
        assert live_review.catalogue()["classes"] == COLOURS
    assert live_review.catalogue()["classes"] == [*COLOURS, "new"]


def test_writers_at_once_lose_nothing():
    desks = {name: open_desk(NAMES) for name in COLOURS}

    def write(name):
        for photo in desks[name].catalogue()["photos"][:15]:
            desks[name].answer(photo["id"], name, True, "question")

    writers = [threading.Thread(target=write, args=(name,)) for name in COLOURS]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert len(verdicts()) == 45


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_verdicts_file_that_a_spreadsheet_saved_reads_the_same(encoding):
    text = ";".join(COLUMNS) + '\r\n\'=é.png;"a;b";TRUE;;;sheet;;\r\n;;;;\r\n'
    Path("saved.csv").write_bytes(text.encode(encoding))
    assert read_verdicts(Path("saved.csv")) == [Verdict("=é.png", "a;b", True, "", "", "sheet", "")]


@pytest.mark.parametrize(
    "line",
    [
        "0.png,red,2",
        "0.png,,1",
        "0.png,red,1,,,,today",
        "a,b,1,,,,,x",
        "a,b,1,,,,2026-13-01T00:00:00.000Z",
    ],
)
def test_a_damaged_verdicts_file_is_named_and_left_alone(line):
    write_verdicts("1.png,red,0", line)
    with pytest.raises(InputError, match=r"predicted\.verdicts\.csv, line 3"):
        open_desk(LEARN)
    assert Path("predicted.verdicts.csv").read_text().endswith(line)
