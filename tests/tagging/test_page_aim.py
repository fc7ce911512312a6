"""A key or a click acts on the photo that the person is looking at, and none is passed over."""

from pathlib import Path

import pytest

from rmsl_cli.tagging import contact_sheet, server
from tests.tagging.commands import at_cursor, download, press, shown, tag, verdicts

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("colour_names")]
NAMES = "photos --names red,green,blue"


@pytest.mark.parametrize("view", ["questions", "keywords"])
def test_a_key_acts_on_the_photo_that_was_enlarged(served, visit, view):
    page, said = visit(f"{served(NAMES)}#view={view}"), {}
    # After an answer the cursor is on the next photo, so none of these is under it already.
    for number, closing in ((3, "Escape"), (2, "e"), (1, "click"), (0, "back")):
        said[shown(page)[number]] = False
        page.locator(".picture").nth(number).click()
        page.wait_for_selector("#zoom[open]")
        if closing == "click":
            page.click("#zoom")
        elif closing == "back":
            page.go_back()
        else:
            page.keyboard.press(closing)
        page.wait_for_selector("#zoom", state="hidden")
        page.wait_for_function("() => !location.hash.includes('zoom')")
        press(page, "n")
        assert verdicts() == said, closing


def test_a_second_click_or_key_does_not_reach_the_next_round(served, visit):
    page = visit(served(NAMES), prepare=lambda tab: tab.clock.install(time=0))
    questions = shown(page)
    press(page, *"nnnnn")
    box = page.locator("#cards .no").last.bounding_box()
    spot = box["x"] + 10, box["y"] + 10
    # With the page's clock stopped, the second click comes at once, however slow the machine is.
    page.clock.pause_at(3600)
    with page.expect_response("**/api/questions"):
        page.mouse.click(*spot)
    page.wait_for_selector("#cards li[data-state=rejected]", state="detached")
    page.evaluate("Promise.all([...document.images].map(image => image.decode()))")
    page.mouse.click(*spot)
    page.keyboard.press("n")
    page.clock.resume()
    press(page)
    # A slow double click, which the browser knows as one.
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page)
    assert verdicts() == dict.fromkeys(questions, False)


def test_a_double_click_is_one_answer_and_moves_nothing(visit):
    tag(NAMES)
    page = visit()
    press(page, "2")
    before = page.locator("#cards .no").first.bounding_box()
    page.locator("#cards .no").first.dblclick()
    press(page)
    assert page.locator("#cards .no").first.bounding_box() == before
    assert verdicts(download(page)) == {shown(page)[0]: False}


def test_a_key_after_the_menu_is_an_answer(served, visit):
    page = visit(served(f"{NAMES},night"))
    page.focus("#tag")
    page.select_option("#tag", "green")
    press(page, "n")
    # The menu also keeps the focus when it is closed without a choice.
    page.focus("#tag")
    press(page, "n")
    assert page.input_value("#tag") == "green" and shown(page)[0][1] == "green"
    assert verdicts() == dict.fromkeys(shown(page)[:2], False)
    press(page, "t")
    assert page.evaluate("document.activeElement.id") == "tag"


def test_a_key_does_not_answer_for_a_photo_that_was_scrolled_away(served, visit):
    page = visit(f"{served(NAMES)}#view=keywords")
    page.evaluate("scrollTo(0, 1500)")
    press(page, "n")
    assert not Path("predicted.verdicts.csv").exists()
    marked = at_cursor(page)
    assert marked != shown(page)[0] and 0 < page.locator("li.cursor").bounding_box()["y"] < 720
    press(page, "n")
    assert verdicts() == {marked: False}


def test_a_key_does_not_answer_for_a_photo_that_has_not_come(served, visit):
    page, held = visit(served(NAMES)), []
    page.route("**/photos/**", lambda route: held.append(route))
    asked = {name for name, _ in shown(page)}
    unseen = next(name for name in ("9.png", "17.png", "25.png", "33.png") if name not in asked)
    page.evaluate("name => (go({ view: 'photos', search: name }), pending)", unseen)
    assert not page.evaluate("imageOf(cursor).complete")
    page.keyboard.press("n")
    page.evaluate("pending")
    assert not Path("predicted.verdicts.csv").exists()


@pytest.mark.parametrize("is_live", [True, False])
def test_turning_pages_skips_no_keyword_and_the_place_is_kept(served, visit, monkeypatch, is_live):
    monkeypatch.setattr(server, "_REVIEW_PAGE_PHOTOS", 12)
    monkeypatch.setattr(contact_sheet, "PAGE_PHOTOS", 12)
    tag(NAMES)
    page = visit(served(NAMES) if is_live else None)
    press(page, "4" if is_live else "2")
    first_page = shown(page)
    press(page, *"nnn", "]")
    second_page = shown(page)
    press(page, *"nn", "ArrowDown", "ArrowDown")
    place = at_cursor(page), page.evaluate("scrollY")
    assert place[1] > 0
    # Paging and Undo are at hand, wherever the page is scrolled to.
    assert all(0 < page.locator(each).bounding_box()["y"] < 720 for each in ("#next", "#undo"))

    page.reload()
    press(page)
    assert shown(page) == second_page and (at_cursor(page), page.evaluate("scrollY")) == place
    page.go_back()
    page.locator("#range", has_text="1 to 12").wait_for()
    press(page)
    assert shown(page) == first_page and at_cursor(page) == first_page[3]

    seen = list(first_page)
    while page.is_enabled("#next"):
        press(page, "]")
        seen += shown(page)
    left = "pairCards((photo, chip) => answerOf(photo, chip) ?? chip.isKeyword)"
    left = page.evaluate(f"{left}.map(card => [card.name, card.chips[0].tag])")
    assert len(left) > 24 and set(map(tuple, left)) <= set(seen) and len(set(seen)) == len(seen)
