"""The contact sheet in a real browser."""

import json
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from rmsl_cli.tagging import contact_sheet
from tests.features.samples import painted
from tests.tagging.commands import (
    LEARN,
    MIXES,
    append,
    at_cursor,
    card,
    click,
    download,
    keywords,
    press,
    rows,
    shown,
    tag,
    verdicts,
)

pytestmark = pytest.mark.slow


def run_shown_command(page):
    tag(shlex.join(shlex.split(page.inner_text("code"))[1:]))


def test_the_place_outlasts_a_reload_and_an_enlarged_photo(visit, monkeypatch):
    monkeypatch.setattr(contact_sheet, "PAGE_PHOTOS", 5)
    Image.open("photos/33.png").save("photos/33.tif")
    Path("photos/33.png").unlink()
    tag(f"{LEARN} --top 1")
    page = visit()
    press(page, "2")
    page.select_option("#tag", "green")
    press(page, "Escape", "]")
    place = [(name, "green") for name in ("21.png", "25.png", "29.png", "33.tif", "37.png")]
    assert shown(page) == place
    press(page, "ArrowRight", "ArrowRight", "ArrowRight", "e")
    page.wait_for_function("document.querySelector('#zoom[open] img').naturalWidth === 48")
    page.go_back()
    page.wait_for_selector("#zoom", state="hidden")
    assert at_cursor(page) == ("33.tif", "green")
    page.reload()
    press(page)
    assert shown(page) == place
    press(page, "/", "5")
    assert shown(page) == [("5.png", "green"), ("25.png", "green")]


def test_least_sure_first_starts_at_the_threshold(visit, colour_names):
    tag("photos --names red,green,blue")
    page = visit()
    page.select_option("#tag", "blue")
    page.select_option("#order", "unsure")
    press(page)
    threshold = json.loads(page.get_attribute("#catalogue", "value"))["thresholds"][2]
    scores = {row["image"]: float(row["score"]) for row in rows() if row["tag"] == "blue"}
    gaps = [abs(scores[name] - threshold) for name, _ in shown(page)]
    assert gaps[0] < min(gaps) + 0.002 and gaps[-1] > max(gaps) - 0.002
    assert scores[shown(page)[0][0]] > min(scores.values()) + 0.01


def test_no_round_of_answers_is_lost(visit):
    command = f"{LEARN} --top 2 --save-model mine.model"
    tag(command)
    page, left_open, new = visit(), visit(), '=lawn "cut"'
    click(page, 28, "Yes: red")
    click(page, 30, "No: blue")
    for _ in range(2):
        click(page, 29, "No: green")
    # Typed, and left without Enter.
    card(page, 33).get_by_placeholder("Add a tag").fill(new)
    page.reload()
    press(page)
    first = {("28.png", "red"): True, ("30.png", "blue"): False, ("33.png", new): True}
    assert verdicts(download(page)) == first
    assert page.inner_text("code").endswith(command)
    run_shown_command(page)
    assert ("30.png", "blue") not in keywords()

    # The first command again, a renamed photo, and a tab from before the run.
    Path("photos/28.png").rename("photos/100.png")
    tag(command)
    click(left_open, 32, "Yes: red")
    assert ("32.png", "red") in verdicts(download(left_open))
    run_shown_command(left_open)
    del first["28.png", "red"]
    assert verdicts() == first | {("32.png", "red"): True, ("100.png", "red"): True}

    page.reload()
    press(page, "3")
    assert page.is_disabled("#download") and shown(page)[0] == ("32.png", "red")
    assert card(page, 30).locator("li").get_attribute("data-state") == "rejected"
    click(page, 30, "No: blue")
    download(page)
    run_shown_command(page)
    assert ("30.png", "blue") not in verdicts() and ("30.png", "blue") in keywords()


def test_two_collections_with_one_out_share_nothing(visit):
    tag(LEARN)
    page = visit()
    click(page, 28, "No: red")
    first_name = download(page)
    shutil.move("photos", "first")
    with zipfile.ZipFile("photos.zip", "w") as archive:
        for number in range(40):
            painted(MIXES[number % 4], 100 + number).save("one.png")
            archive.write("one.png", f"{number}.png")
    tag(LEARN.replace("photos", "photos.zip"))
    page.reload()
    press(page)
    assert page.is_disabled("#download")
    click(page, 29, "No: green")
    second_name = download(page)
    assert second_name != first_name and verdicts(second_name) == {("29.png", "green"): False}
    press(page, "e")
    page.wait_for_function("document.querySelector('#zoom[open] img').naturalWidth === 48")
    press(page, "e")
    page.wait_for_selector("#zoom", state="hidden")
    press(page, "x")
    assert page.is_disabled("#discard") and [row["present"] for row in rows(download(page))] == [""]
    tag(LEARN.replace("photos", "first"))
    page.reload()
    press(page)
    assert verdicts(download(page)) == {("28.png", "red"): False}


def test_the_keyboard_alone_is_enough_and_a_model_stays_in_the_command(visit):
    tag(f"{LEARN} --save-model mine.model")
    Path("photos/0.png").unlink()
    tag("photos --model mine.model --top 2")
    page = visit()
    second = rows()[1]["tag"]
    press(page, "n", "y", "y", "z", "ArrowRight", "ArrowRight", "a", *"RED", "Enter", "Escape")
    expected = {("1.png", "green"): False, ("1.png", second): True, ("3.png", "red"): True}
    assert verdicts(download(page)) == expected
    run_shown_command(page)
    assert verdicts() == expected and ("1.png", "green") not in keywords()
    assert {row["tag"] for row in rows()} == {"red", "green", "blue"} and len(rows()) == 2 * 39 - 1


def test_edits_that_release_f73527c_left_in_the_browser_are_kept(visit):
    tag(LEARN)
    page = visit()
    page.evaluate(
        """localStorage.setItem(
            `rmsl-tag 1 ${location.pathname} photos`, '[["30.png", "blue", false]]')"""
    )
    page.reload()
    assert verdicts(download(page)) == {("30.png", "blue"): False}


def test_of_the_edits_that_release_de28711_left_only_the_new_ones_return(visit):
    append("29.png,green,1")
    tag(LEARN)
    page = visit()
    page.evaluate(
        """for (const [name, tag] of [["29.png", "green"], ["30.png", "blue"]]) {
            const photo = embedded.photos.find((each) => each.name === name).id;
            const edit = JSON.stringify({ photo, tag, present: false, time: "2020" });
            localStorage.setItem(`rmsl-tag 2 ${location.pathname} ${photo} ${tag}`, edit);
        }"""
    )
    page.reload()
    assert verdicts(download(page)) == {("30.png", "blue"): False}


def sent(name):
    """The address of a copy of the sheet and its thumbnails, without the photos."""
    shutil.copytree("predicted.thumbnails", f"{name}/predicted.thumbnails", dirs_exist_ok=True)
    return Path(shutil.copy("predicted.html", name)).absolute().as_uri()


@pytest.mark.parametrize("order", [(0, 1, 0), (1, 0)])
def test_corrections_on_a_sent_sheet_arrive_whatever_its_clock_says(visit, order):
    append("28.png,red,1", "32.png,red,1")
    tag(LEARN)
    page = visit(sent("friend"), prepare=lambda tab: tab.clock.set_fixed_time("2020-01-01"))
    for number, label in ((28, "No: red"), (29, "No: green"), (30, "No: blue"), (32, "No: red")):
        click(page, number, label)
    downloads = [download(page)]
    for number, label in ((28, "Yes: red"), (29, "No: green"), (30, "Yes: blue")):
        click(page, number, label)
    downloads.append(download(page))
    assert downloads[0] != downloads[1] and downloads[1] in page.inner_text("code")
    tag(LEARN + "".join(f" --verdicts {downloads[number]}" for number in order))
    expected = {("28.png", "red"): True, ("30.png", "blue"): True, ("32.png", "red"): False}
    assert verdicts() == expected


def test_no_download_brings_back_an_answer_that_was_taken_back(visit, capsys):
    append("28.png,red,0")
    tag(LEARN)
    ann, bob = visit(sent("ann"), "ann"), visit(sent("bob"), "bob")
    click(ann, 29, "No: green")
    anns = download(ann)
    tag(f"{LEARN} --verdicts {anns}")
    assert f"{anns}: its 1 row added 1 answer." in capsys.readouterr().out
    append("28.png,red,", "29.png,green,")
    click(bob, 29, "No: green")
    click(bob, 30, "No: blue")
    bobs = download(bob)
    assert anns != bobs and len(rows(bobs)) == 2
    tag(f"{LEARN} --verdicts {anns} --verdicts {bobs}")
    assert verdicts() == {("30.png", "blue"): False}
    printed = capsys.readouterr().out
    assert f"{anns}: its 1 row added nothing new." in printed and "green on 29.png" in printed


@pytest.mark.parametrize("out", ["predicted.csv", "second/predicted.csv"])
def test_collections_that_share_photos_keep_their_sheets_apart(visit, out):
    tag(LEARN)
    page = visit(sent("inbox"))
    click(page, 28, "No: red")
    card(page, 29).get_by_placeholder("Add a tag").fill("private")
    page.keyboard.press("Enter")
    press(page)
    shutil.copytree("photos", "most")
    Path("most/38.png").unlink()
    tag(f"{LEARN.replace('photos', 'most')} --out {out}")
    shutil.copy(Path(out).with_suffix(".html"), "inbox")
    page.reload()
    press(page)
    assert page.is_disabled("#download") and "private" not in page.inner_text("body")
    tag(LEARN)
    sent("inbox")
    page.reload()
    assert len(verdicts(download(page))) == 2


def test_a_sent_sheet_enlarges_its_thumbnails(visit):
    tag(LEARN)
    page = visit(sent("friend"))
    press(page, "e")
    page.wait_for_function("document.querySelector('#zoom[open] img').naturalWidth === 48")
