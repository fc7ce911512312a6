"""Any sequence of answers, sheets, edits, renames and writes leaves what a plain model has."""

import html
import json
import os
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from rmsl_cli.report.text.escape import csv_text
from rmsl_cli.tagging.verdicts import COLUMNS
from tests.features.samples import painted
from tests.tagging.commands import MIXES, append, ids_of, keywords, open_desk, rows, tag, turn
from tests.tagging.libraries import keywords_of, labels

COMMAND = "photos --names red,green"
VERDICTS = Path("predicted.verdicts.csv")
CELLS = {True: "1", False: "0", None: ""}
OWNER = "owner"
N_PHOTOS = 3

photos = st.integers(0, N_PHOTOS - 1)
# Few pairs, so that the steps often meet.
pairs = st.sampled_from([(0, "red"), (1, "red"), (0, "typed")])
answers = st.sampled_from([True, False, None])
people = st.sampled_from(["ann", "bob"])


@dataclass
class Model:
    """The manual's rules. It numbers what it hears, and knows no clock, name or hash."""

    answers: dict = field(default_factory=dict)
    heard: list = field(default_factory=list)
    newest_edit: dict = field(default_factory=dict)

    def say(self, who, pair, present):
        self.heard.append((who, pair, present))
        self.answers.pop(pair, None)
        if present is not None:
            self.answers[pair] = present

    def bring(self, person, pair, present, number, n_heard):
        if number <= self.newest_edit.get((person, pair), 0):
            return
        self.newest_edit[person, pair] = number
        unseen = [
            (who, said)
            for who, about, said in self.heard[n_heard:]
            if about == pair and who != person
        ]
        if present is None:
            stands = pair in self.answers and not unseen
        else:
            stands = not any(who == OWNER or said is None for who, said in unseen)
        if stands:
            self.say(person, pair, present)


class Library(RuleBasedStateMachine):
    """A review that stays open, the command, and two people with sheets."""

    def __init__(self, folder):
        super().__init__()
        os.chdir(tempfile.mkdtemp(dir=folder))
        Path("photos").mkdir()
        self.names = [f"{number}.jpg" for number in range(N_PHOTOS)]
        for number, name in enumerate(self.names):
            painted(MIXES[number], number).save(f"photos/{name}")
        self.model = Model()
        self.sheets, self.edits = {}, {"ann": {}, "bob": {}}
        self.n_edits, self.downloads, self.typed_files = 0, [], []
        self.live_review = open_desk(COMMAND)
        self.send_sheets(["ann", "bob"])

    @rule(pair=pairs, present=answers)
    def answer_in_the_page(self, pair, present):
        photo, name = pair
        self.live_review.answer(
            ids_of(self.live_review)[self.names[photo]], name, present, "question"
        )
        self.model.say(OWNER, pair, present)

    @rule(pair=pairs, present=answers)
    def append_a_row(self, pair, present):
        append(f"{self.names[pair[0]]},{pair[1]},{CELLS[present]}")
        self.model.say(OWNER, pair, present)

    @precondition(lambda self: self.model.answers)
    @rule(data=st.data(), how=st.sampled_from(["reverse", "empty", "delete"]))
    def change_a_row_and_sort(self, data, how):
        pair = data.draw(st.sampled_from(sorted(self.model.answers)))
        present = not self.model.answers[pair] if how == "reverse" else None
        table = sorted(rows(VERDICTS), key=lambda row: row["digest"])
        (row,) = [row for row in table if self.pair_of(row) == pair]
        row["present"] = CELLS[present]
        if how == "delete":
            table.remove(row)
        VERDICTS.write_text(csv_text([COLUMNS, *(row.values() for row in table)]))
        self.model.say(OWNER, pair, present)

    @rule(pair=pairs, present=st.booleans(), again=st.booleans())
    def bring_a_typed_file(self, pair, present, again):
        row = f"{self.names[pair[0]]},{pair[1]},{CELLS[present]}"
        if again and self.typed_files:
            row = self.typed_files[0]
        if row not in self.typed_files:
            self.typed_files.append(row)
            append(row, path=f"typed{self.typed_files.index(row)}.csv")
            self.model.say(OWNER, pair, present)
        open_desk(f"{COMMAND} --verdicts typed{self.typed_files.index(row)}.csv")

    @rule(receivers=st.lists(people, min_size=1, unique=True))
    def send_sheets(self, receivers):
        tag(COMMAND)
        embedded = re.search("value='(.*)'></data>", Path("predicted.html").read_text())[1]
        sheet = json.loads(html.unescape(embedded))
        shown = {photo["name"]: photo for photo in sheet["photos"]}
        for person in receivers:
            in_order = [shown[name] for name in self.names]
            self.sheets[person] = in_order, sheet["knownUntil"], len(self.model.heard)

    @rule(person=people, pair=pairs, present=answers, year=st.sampled_from([1999, 2099]))
    def answer_on_a_sheet_and_download(self, person, pair, present, year):
        """The rows are as sheet.js writes them, which the tests in a browser check."""
        shown, known_until, n_heard = self.sheets[person]
        self.n_edits += 1
        photo = shown[pair[0]]
        row = [photo["name"], pair[1], CELLS[present], photo["digest"], photo["id"]]
        row += [f"sheet/{person}/{self.n_edits:09}/{known_until}", f"{year}-01-01T00:00:00.000Z"]
        self.edits[person][pair] = row, (person, pair, present, self.n_edits, n_heard)
        lines, edits = zip(*self.edits[person].values(), strict=True)
        Path(f"download{len(self.downloads)}.csv").write_text(csv_text([COLUMNS, *lines]))
        self.downloads.append(edits)

    @rule(person=people, pair=pairs, first=st.booleans(), second=answers, is_in_order=st.booleans())
    def correct_a_download_and_bring_both(self, person, pair, first, second, is_in_order):
        self.answer_on_a_sheet_and_download(person, pair, first, 2099)
        self.answer_on_a_sheet_and_download(person, pair, second, 1999)
        last = len(self.downloads) - 1
        self.bring([last - 1, last] if is_in_order else [last, last - 1])

    @precondition(lambda self: self.downloads)
    @rule(data=st.data())
    def bring_any_downloads(self, data):
        newest_first = range(len(self.downloads))[::-1]
        self.bring(data.draw(st.lists(st.sampled_from(newest_first), min_size=1, max_size=3)))

    def bring(self, numbers):
        for number in numbers:
            open_desk(f"{COMMAND} --verdicts download{number}.csv")
            for edit in self.downloads[number]:
                self.model.bring(*edit)

    @rule(first=photos, second=photos)
    def rename(self, first, second):
        """Two photos swap their names, or one gets a new name."""
        old = list(self.names)
        self.names[first], self.names[second] = old[second], old[first]
        if first == second:
            self.names[first] = f"x{old[first]}"
        Path("photos").rename("before")
        Path("photos").mkdir()
        for old_name, name in zip(old, self.names, strict=True):
            for file in Path("before").glob(f"{old_name}*"):
                file.rename(Path("photos", file.name.replace(old_name, name)))
        Path("before").rmdir()
        self.live_review = open_desk(COMMAND)

    @rule(photo=photos, orientation=st.integers(1, 8))
    def rotate(self, photo, orientation):
        turn(f"photos/{self.names[photo]}", orientation)
        self.live_review = open_desk(COMMAND)

    @precondition(lambda _: shutil.which("exiftool"))
    @rule()
    def write_keywords(self):
        tag(f"{COMMAND} --write-keywords sidecars")
        said = {(self.names[photo], name): yes for (photo, name), yes in self.model.answers.items()}
        in_files = {
            (each, name) for each in self.names for name in keywords_of(Path("photos", each))
        }
        assert in_files == keywords()
        assert all((pair in in_files) == is_yes for pair, is_yes in said.items())
        if any(said.values()):
            learnt = labels(Path("photos"))
            confirmed = {(each, name) for each in learnt for name in learnt[each]}
            assert confirmed == {pair for pair in said if said[pair]}

    def pair_of(self, row):
        return self.names.index(row["image"]), row["tag"]

    @invariant()
    def the_page_and_the_file_have_the_models_answers(self):
        number_of = {key: self.names.index(name) for name, key in ids_of(self.live_review).items()}
        in_page = {
            (number_of[each["photo"]], each["tag"]): each["present"]
            for each in self.live_review.catalogue()["verdicts"]
            if each["present"] is not None
        }
        assert in_page == self.model.answers
        table = rows(VERDICTS) if VERDICTS.exists() else []
        in_file = [(self.pair_of(row), row["present"] == "1") for row in table]
        assert sorted(in_file) == sorted(self.model.answers.items())


@pytest.mark.slow
def test_the_log_never_differs_from_a_plain_model(folder, colour_names):
    quick = settings(max_examples=10, stateful_step_count=30, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Library(folder), settings=quick)
