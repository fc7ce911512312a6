"""The sheet's round trip in Firefox, which gives each file a storage of its own."""

import shlex
import shutil
from pathlib import Path

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.tagging.commands import FINISH, LEARN, tag, verdicts

pytestmark = pytest.mark.slow
PATIENCE_SECONDS = 120


@pytest.fixture
def firefox(folder, monkeypatch):
    """Playwright drives only its own build of Firefox, so Mozilla's driver is used."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("needs Firefox")
    monkeypatch.setenv("HOME", str(folder))
    downloads = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
    }
    driver = Marionette(
        bin=program, app="fxdesktop", port=0, headless=True, prefs=downloads, gecko_log="gecko.log"
    )
    driver.start_session()
    driver.timeout.script = PATIENCE_SECONDS
    yield driver
    driver.cleanup()


def press(firefox, *keys):
    finish = f"window.eval({FINISH!r})().then(arguments[0])"
    firefox.execute_async_script(finish, sandbox=None)
    for key in keys:
        firefox.actions.sequence("key", "keyboard").key_down(key).key_up(key).perform()
        firefox.execute_async_script(finish, sandbox=None)


def download(firefox):
    """Press Download, and return the command that the sheet shows, once its file is whole."""
    press(firefox, "d")
    _, *words = shlex.split(firefox.find_element(By.ID, "command").text)
    file = Path(words[0].removeprefix("--verdicts="))
    Wait(firefox, PATIENCE_SECONDS).until(lambda _: file.exists() and file.stat().st_size)
    return shlex.join(words)


def test_answers_corrections_and_take_backs_arrive(firefox):
    tag(LEARN)
    firefox.navigate(Path("predicted.html").absolute().as_uri() + "#view=keywords&search=2")
    press(firefox, *"nnn")
    firefox.refresh()
    first = download(firefox)
    press(firefox, "z", "y")
    second = download(firefox)
    tag(first)
    pairs = [("2.png", "blue"), ("12.png", "red"), ("20.png", "red")]
    assert verdicts() == dict.fromkeys(pairs, False)
    tag(second)
    tag(first)
    assert verdicts() == dict(zip(pairs, [False, False, True], strict=True))

    firefox.refresh()
    press(firefox)
    assert not firefox.find_element(By.ID, "download").is_enabled()
    press(firefox, Keys.ARROW_LEFT, "u")
    tag(download(firefox))
    assert len(verdicts()) == 2
