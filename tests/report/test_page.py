"""report.html as a reader meets it: its title, its links, and its tables in a narrow window."""

import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

import rmsl_cli as rmsl
from rmsl_cli.report.exhibit import Entry
from tests.report.examples import exhibit, gallery, records_of, seeds, write_report


def test_the_page_has_a_title_in_words_links_and_the_reason_for_a_left_out_table(tmp_path):
    table = {"rows": {"methods": ["ridge", "pop"]}}
    exhibits = {"first": table | {"title": "Two baselines"}, "again": table, "third": {}}
    with pytest.warns(UserWarning, match="left out"):
        rmsl.compare("digits", exhibits=exhibits, seeds=1, n_train=60, store=None, out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "<h1>Ridge, Pop and RMSL on digits</h1>" in page
    assert '<a href="#s0">Two baselines</a>' in page
    assert "again is left out: here it would repeat first" in page
    links = re.findall(r'href="\./(.*?)"', page)
    assert {"first.tex", "first.csv", "third.md", "results.csv", "run.yaml"} <= set(links)
    assert all((tmp_path / link).is_file() for link in links)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_long_row_name_leaves_room_for_the_numbers(tmp_path):
    by_class = {f"class {number}": 0.5 for number in range(40)}
    name = "a method with a very long name and many parameters " * 3
    table = exhibit(
        *(Entry("", name, x, seeds(0.5, method=name, class_ap=by_class)) for x in range(20))
    )
    write_report(tmp_path, [table], records_of(table), title="", config_yaml="")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for width in (400, 1200):
            page.set_viewport_size({"width": width, "height": 800})
            page.goto((tmp_path / "report.html").as_uri())
            page.locator("#classes summary").click()
            for section in ("#s0", "#classes"):
                sticky = page.locator(f"{section} tbody th").first.bounding_box()
                assert sticky["x"] + sticky["width"] < width / 2


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_nothing_is_hidden_or_shrunk_on_a_laptop_or_a_phone(tmp_path):
    by_name = {shown.name: shown for shown in gallery()}
    long = exhibit(*(Entry("", row, "x", seeds(0.5, warnings=["word" * 30])) for row in range(60)))
    shown = [long, by_name["claims"], by_name["curves"]]
    write_report(tmp_path, shown, records_of(*shown), title="", config_yaml="a: " + "b" * 200)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((tmp_path / "report.html").as_uri())
        for width, height in ((1366, 768), (390, 844)):
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate("document.documentElement.scrollWidth") == width
            assert page.locator("#s0 .scroll").bounding_box()["height"] > height
            verdict = page.locator("#s1 td", has_text="holds").bounding_box()
            assert verdict["x"] + verdict["width"] <= width
            # A figure of a page's width, at 96 pixels an inch.
            assert page.locator("#s2 a[href='./curves.png'] img").bounding_box()["width"] >= 7 * 96
