"""The review page in a real browser, against the real command."""

import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.tagging.commands import (
    LEARN,
    at_cursor,
    is_right,
    keywords,
    press,
    shown,
    verdicts,
)

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


class Review:
    """`rmsl-tag --review` in a process of its own."""

    def __init__(self, line, port=0):
        script = f"import sys; sys.path.insert(0, {str(ROOT)!r}); import rmsl_cli.cli.tag as tag"
        words = [*line.split(), "--review", "--no-browser", "--port", str(port)]
        command = [sys.executable, "-c", f"{script}; tag.main()", *words]
        self.process = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            text=True,
            # Tests that run in the background would pass on that Ctrl-C is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        lines = (line for line in self.process.stdout if line.startswith("Review: "))
        self.address = next(lines).split()[1]
        self.port = urlsplit(self.address).port

    def end(self, how):
        self.process.send_signal(how)
        return self.process.communicate(timeout=120)[0]


@pytest.fixture
def review(folder):
    started = []
    Path("tags.csv").write_text("image,tags\n0.png,red\n1.png,green\n2.png,blue\n")

    def start(*how):
        started.append(Review(*how))
        return started[-1]

    yield start
    for each in started:
        each.process.kill()
        each.process.communicate()


def answer(page, count):
    """Answer truthfully by key, and return what was said."""
    said = {}
    for _ in range(count):
        pair = at_cursor(page)
        assert pair not in said
        said[pair] = is_right(*pair)
        press(page, "y" if said[pair] else "n")
    return said


def test_a_whole_review_by_keyboard(review, visit):
    server = review(LEARN)
    page, said = visit(server.address), {}
    for _ in range(3):
        questions = shown(page)
        assert len(questions) == 6 and len({name for _, name in questions}) == 1
        assert not said.keys() & questions
        said |= answer(page, 6)
        assert verdicts() == said
    page.evaluate("Promise.all([...document.images].map(image => image.decode()))")

    # Undo reaches back into the last round, even after a reload.
    page.reload()
    press(page, "z")
    last, _ = said.popitem()
    assert verdicts() == said and shown(page) == questions and at_cursor(page) == last
    press(page, "s")
    assert last not in shown(page)
    press(page, "z")
    said |= answer(page, 1)
    assert last in said and verdicts() == said

    press(page, "+", *"Pink", "Enter")
    assert {name for _, name in shown(page)} == {"Pink"}
    assert "You added Pink, so its keywords come from" in page.inner_text("#about")
    press(page, "5")
    page.select_option("#tag", "")
    press(page, "Escape")
    assert shown(page)[: len(said)] == list(said)[::-1]

    press(page, "2", "b", "w")
    frozen = keywords() - said.keys() - {("0.png", "red"), ("1.png", "green"), ("2.png", "blue")}
    checked = answer(page, 12)
    assert checked.keys() <= frozen and verdicts() == said | checked
    share = f"{sum(checked.values()) / 12:.0%} (95% interval"
    assert page.inner_text("#audit tbody tr").startswith(f"All tags\t{len(frozen)}\t12\t{share}")

    printed = server.end(signal.SIGINT)
    assert server.process.returncode == 0
    assert f"12 of {len(frozen)} keywords at random. The share of right ones is {share}" in printed
    assert "Since then" not in printed
    assert keywords() >= frozen - {pair for pair in checked if not checked[pair]}


def test_two_tabs_and_a_killed_server(review, visit):
    server = review(LEARN)
    first, second = visit(server.address), visit(server.address)
    pair = at_cursor(first)
    press(first, "y")
    press(second, "n")
    said = {pair: False} | answer(second, 2)
    press(first, "z")
    assert "changed elsewhere" in first.inner_text("#problem") and verdicts() == said

    server.end(signal.SIGKILL)
    unsaved = at_cursor(second)
    press(second, "y")
    assert "Not done" in second.inner_text("#problem") and at_cursor(second) == unsaved
    assert second.get_attribute("li.cursor", "data-state") == "open"
    server = review(LEARN, server.port)
    press(second, "y")
    assert "Open the whole address" in second.inner_text("#problem") and verdicts() == said
    said |= answer(visit(server.address), 4)
    assert verdicts() == said


def test_touch_at_a_phones_width(review, browser):
    context = browser.new_context(viewport={"width": 360, "height": 740}, has_touch=True)
    page = context.new_page()
    page.goto(review(LEARN).address)
    page.locator("#cards .no").first.tap()
    press(page)
    assert verdicts() == {shown(page)[0]: False}
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    heights = "buttons => buttons.map(button => button.offsetHeight).filter(Boolean)"
    assert min(page.eval_on_selector_all("button", heights)) >= 44
    context.close()
