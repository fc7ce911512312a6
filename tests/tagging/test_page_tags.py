"""The review page's list of tags, its audit and its messages, in a real browser."""

import re

import numpy as np
import pytest

from rmsl_cli.methods.loop.loop import Loop
from tests.tagging.commands import append, at_cursor, open_desk, press, shown, tag, verdicts

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("colour_names")]
NAMES = "photos --names red,green,blue"


def listed(page):
    return page.locator("#tags b").all_inner_texts()


def test_a_mistyped_tag_is_renamed_merged_and_removed(served, visit):
    append("0.png,gren,0", "1.png,gren,1", "0.png,green,1", "2.png,Prais,1", "3.png,oops,1")
    page = visit(served(NAMES))
    assert page.get_by_label("Rename red").count() == 0
    for old, new in (("gren", "GREEN"), ("Prais", "Paris, France")):
        page.typed_reply = new
        page.get_by_label(f"Rename {old}").click()
        press(page)
    page.get_by_label("Remove oops").click()
    press(page)
    assert listed(page) == ["red", "green", "blue", "Paris, France"]
    expected = {("0.png", "green"), ("1.png", "green"), ("2.png", "Paris, France")}
    assert verdicts() == dict.fromkeys(expected, True)
    assert open_desk(NAMES).catalogue()["classes"] == listed(page)


def test_an_audit_of_one_tag_says_why_it_ends(served, visit):
    append(*(f"{number}.png,green,{int(number % 4 == 1)}" for number in range(30)))
    page = visit(f"{served(NAMES)}#view=audit&tag=green")
    press(page, "b")
    count = len(shown(page))
    assert 0 < count < 6 and "asks only about those" in page.inner_text("#about")
    press(page, *"y" * count)
    about = page.inner_text("#about")
    assert not shown(page) and "none is left to check. Choose All tags" in about
    assert f"you checked {count} of" in about


def test_an_audit_for_a_precision_counts_every_answer(served, visit):
    # So many keywords that the audit begins with the surest of them, and not with all.
    names = ",".join(f"tag{number}" for number in range(16))
    append(*(f"{row}.png,{name},1" for name in names.split(",") for row in range(20)))
    page = visit(f"{served(f'photos --names {names}', 0.8)}#view=audit")
    press(page, "b", *"y" * 12)
    _, n_keywords, n_checked, _ = page.inner_text("#audit tbody tr").split("\t")
    assert int(n_keywords) >= 300 and n_checked == "12"
    assert re.search(rf"checked 12 of {n_keywords} keywords, but", page.inner_text("#about"))


def test_a_name_that_found_nothing_is_named_and_still_asked_about(
    served, visit, monkeypatch, capsys
):
    def unfound(loop):
        return np.equal(loop.classes, "yeti") & ~(loop.answers() > 0).any(axis=0)

    monkeypatch.setattr(Loop, "unfound", property(unfound))
    tag(f"{NAMES},yeti")
    assert "Nothing was found for 'yeti'." in capsys.readouterr().out
    assert "Nothing was found for 'yeti'." in visit().inner_text("#about")
    page = visit(served(f"{NAMES},yeti"))
    page.locator("#tags button", has_text="found nothing").click()
    press(page)
    assert at_cursor(page)[1] == "yeti" and "found nothing" in page.inner_text("#about")
    press(page, *"ynnnnn")
    assert "found nothing" not in page.inner_text("body")


def test_messages_go_away(served, visit):
    page = visit(served(NAMES), prepare=lambda tab: tab.clock.install(time=0))
    page.clock.pause_at(3600)
    press(page, "w")
    assert page.inner_text("#status") == "Written: the files"
    page.clock.run_for(6000)
    assert page.is_hidden("#status")
    press(page, "+", " ", "Enter")
    assert "printable" in page.inner_text("#problem")
    page.get_by_label("Close the message").click()
    assert page.is_hidden("#problem")
