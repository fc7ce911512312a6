"""An earlier run's report.html, read back and set again with today's templates.

A committed folder lacks the jackknives and objectives behind its marks, verdicts and curves. Its
page still shows them all, so they are taken from there, and nothing is computed.
"""

import re
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from bs4 import BeautifulSoup, Tag

from rmsl_cli.report.files.html_report import rendered
from rmsl_cli.report.files.records_csv import read_results
from rmsl_cli.report.tables.boxes import Box, Panel
from rmsl_cli.report.text.caveats import TUNED_ON_TEST

NOTICE = (
    "This page was set anew without training. Its numbers, marks, figures and notes are those of "
    "the original run."
)
_RUN_FILES = ("results.csv", "run.yaml", "tuned.yaml")
_PIXELS_PER_INCH = 150


def set_anew(folder: Path) -> str:
    """Today's page for the folder. It is refused unless it says all that the earlier one said."""
    earlier = BeautifulSoup((folder / "report.html").read_text("utf-8"), "html.parser")
    records = read_results(folder / "results.csv")
    sections = [each for each in earlier.select("section") if re.fullmatch(r"s\d+", each["id"])]
    exhibits = [_exhibit(section, earlier, folder) for section in sections]
    names = [each["summary"].exhibit.name for each in exhibits]
    n_tuned_on_test = sum(record.tune == "test" for record in records)
    # The first paragraph counts the cells.
    _, *paragraphs = earlier.select("body > p:not(.files)")
    page = rendered(
        "report.html",
        title=earlier.h1.text,
        exhibits=exhibits,
        notices=list(dict.fromkeys([*_texts(earlier.select("#notices li")), NOTICE])),
        links={name: _files_of(name, folder) for name in names},
        run_files=[name for name in _RUN_FILES if (folder / name).is_file()],
        datasets=list(dict.fromkeys(record.dataset for record in records)),
        data_notes=[each.text for each in paragraphs if not each.get("class")],
        statuses=Counter(record.status for record in records),
        tuned_on_test=TUNED_ON_TEST if n_tuned_on_test else "",
        only_some=n_tuned_on_test < len(records),
        classes={
            each.summary.text: _rows(each, "tr") for each in earlier.select("#classes details")
        },
        failures=_rows(earlier, "#gaps tbody tr"),
        warnings=_rows(earlier, "#warnings tbody tr"),
        provenance=_rows(earlier, "#provenance tbody tr"),
        config_yaml=earlier.select_one("#config pre").text,
    )
    if _content(BeautifulSoup(page, "html.parser")) != _content(earlier):
        raise SystemExit(f"{folder}: a part of report.html would be lost. Train it again.")
    return page


def _content(page: BeautifulSoup) -> list[Any]:
    """Each section's words, marks, hints and figures, without its links to files."""
    content: list[Any] = []
    for section in page.select("section:not(#notices)"):
        words = (text for text in section.strings if not text.find_parent(class_="files"))
        content.append("".join("".join(words).split()))
        content += [(each.name, each.text) for each in section.select("b, u")]
        content += [each["title"] for each in section.select("[title]")]
        content += [each["src"] for each in section.select("img")]
    return content


def _exhibit(section: Tag, page: BeautifulSoup, folder: Path) -> dict[str, Any]:
    """What the templates read of an exhibit."""
    in_contents = page.select_one(f"nav a[href='#{section['id']}']").text
    first_file = section.select_one(".files a")
    # Pages without links to files have each exhibit's name in their table of contents.
    name = first_file.text.removesuffix(".csv") if first_file else in_contents
    tables = section.select(".scroll:has(table)")
    description = section.select_one(":scope > p:not(.files)")
    notes = [_texts(each.select("li")) for each in section.select("ul.notes")]
    is_claims = bool(tables) and tables[0].select("thead th")[-1].text == "Verdict"
    summary = SimpleNamespace(
        title=section.h2.text,
        description=description.text if description else "",
        exhibit=SimpleNamespace(
            name=name,
            title=in_contents if first_file else section.h2.text,
            kind="claims" if is_claims else "",
        ),
        caveats=[],
        table_notes=lambda: notes[-1],
    )
    shown = {"summary": summary, "panels": list(map(_panel, tables)), "png": ""}
    shown["is_table"] = section.details is None
    if section.img:
        shown["png"] = section.img["src"].partition(",")[2]
        shown["drawing"] = SimpleNamespace(
            name=f"{name}-diagram" if shown["is_table"] else name,
            width=int(section.img["width"]) / _PIXELS_PER_INCH,
            notes=notes[0],
        )
    return shown


def _panel(table: Tag) -> Panel:
    before = table.find_previous_sibling()
    rows = [[_box(cell, row) for cell in row.select("th, td")] for row in table.select("tr")]
    return Panel(before.text if before and before.name == "h3" else "", rows)


def _box(cell: Tag, row: Tag) -> Box:
    if cell.name == "th":
        kinds = row.get("class", [])
        return Box(cell.text.strip(), muted="muted" in kinds, below_rule="below-rule" in kinds)
    aside = cell.small.text if cell.small else ""
    text, marks = re.fullmatch(r"(.*?)([†↑↓]*)", cell.text.strip(), re.DOTALL).groups()
    return Box(
        text.removesuffix(aside).strip(),
        aside,
        best=cell.b is not None,
        second=cell.u is not None,
        significant="†" in marks,
        muted=cell.i is not None,
        hint=cell.get("title", ""),
        arrow=marks.lstrip("†"),
    )


def _files_of(name: str, folder: Path) -> list[str]:
    suffixes = ("csv", "md", "pdf", "png", "tex")
    names = (f"{stem}.{suffix}" for stem in (name, f"{name}-diagram") for suffix in suffixes)
    return [each for each in names if (folder / each).is_file()]


def _rows(part: Tag, selector: str) -> list[list[str]]:
    return [_texts(row.find_all(["th", "td"])) for row in part.select(selector)]


def _texts(tags: list[Tag]) -> list[str]:
    return [tag.text for tag in tags]
