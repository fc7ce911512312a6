"""The review page while the server is busy, and its counts, in a real browser."""

import shutil
import threading
from functools import wraps

import pytest
from playwright.sync_api import expect

from rmsl_cli.errors import InputError
from rmsl_cli.tagging.review import LiveReview
from tests.tagging.commands import card, keywords, press, rows, shown, tag, verdicts

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("colour_names")]
NAMES = "photos --names red,green,blue"
PATIENCE_SECONDS = 60
expect.set_options(timeout=1000 * PATIENCE_SECONDS)


class Stall:
    """Keeps a method of the review from going on, as a large collection does."""

    def __init__(self, monkeypatch, action):
        self.has_begun, self.may_end = threading.Event(), threading.Event()
        method = getattr(LiveReview, action)

        @wraps(method)
        def stalled(live_review, **arguments):
            self.has_begun.set()
            self.may_end.wait(PATIENCE_SECONDS)
            return method(live_review, **arguments)

        monkeypatch.setattr(LiveReview, action, stalled)


def answer_by_click(page, number, label):
    """Click, and wait for the server's reply but not for the page's queue."""
    button = page.locator(f"#cards .{label}").nth(number)
    button.evaluate("button => imageOf(button).decode()")
    with page.expect_response("**/api/answer", timeout=500 * PATIENCE_SECONDS):
        button.click()


@pytest.mark.parametrize(("key", "action"), [("w", "write"), ("4", "catalogue")])
def test_answers_outlast_a_page_that_is_closed_while_the_server_is_busy(
    served, visit, monkeypatch, key, action
):
    page = visit(served(NAMES))
    first, second, *_ = shown(page)
    stall = Stall(monkeypatch, action)
    page.keyboard.press(key)
    expect(page.locator("#busy")).to_be_visible()
    assert stall.has_begun.wait(PATIENCE_SECONDS)
    answer_by_click(page, 0, "yes")
    answer_by_click(page, 1, "no")
    page.close()
    assert verdicts() == {first: True, second: False}
    assert {row["asked_by"] for row in rows("predicted.verdicts.csv")} == {"question"}
    stall.may_end.set()


def test_an_undo_that_must_wait_keeps_its_place_and_guards_the_page(served, visit, monkeypatch):
    page = visit(served(NAMES))
    first = shown(page)[0]
    press(page, "y")
    stall = Stall(monkeypatch, "catalogue")
    page.keyboard.press("4")
    page.keyboard.press("z")
    page.locator("#cards .no").first.click()
    is_free = "window.dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    assert not page.evaluate(is_free)
    stall.may_end.set()
    press(page)
    assert verdicts() == {first: False} and page.evaluate(is_free)
    expect(page.locator("#busy")).to_be_hidden()


def test_a_failed_write_stays_in_sight_while_the_person_answers(served, visit, monkeypatch):
    def fail(_):
        raise InputError("it is read-only")

    monkeypatch.setattr(LiveReview, "write", fail)
    page = visit(served(NAMES))
    press(page, "w", "y")
    assert "read-only" in page.inner_text("#problem") and page.is_visible("#problem")
    page.get_by_label("Close the message").click()
    assert page.is_hidden("#problem")


def test_the_list_counts_the_keywords_that_are_written(served, visit):
    shutil.copy("photos/1.png", "photos/copy.png")
    page = visit(f"{served(NAMES)}#view=photos")
    for number in (1, 5):
        card(page, number).get_by_placeholder("Add a tag").fill("Fido")
        press(page, "Enter")
    tag(NAMES)
    n_written = sum(name == "Fido" for _, name in keywords())
    assert n_written > 3
    expect(page.locator("#tags small").last).to_have_text(f"2 answers, {n_written} keywords")


def test_an_undo_corrects_the_audits_counts(served, visit):
    page = visit(f"{served(NAMES)}#view=audit")
    press(page, "b", *"y" * 6)
    assert "checked 6 of" in page.inner_text("#about")
    press(page, "z")
    expect(page.locator("#about")).to_contain_text("checked 5 of")
    assert page.inner_text("#audit tbody tr").split("\t")[2] == "5"
