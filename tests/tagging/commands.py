import csv
import shlex
from pathlib import Path

import pytest

from rmsl_cli.cli.tag import main
from rmsl_cli.data.tags import read_tags

MIXES = [["red"], ["green"], ["blue"], ["red", "blue"]]
LEARN = "photos --tags tags.csv --views hues.onnx"


def tag(line, status=0):
    with pytest.raises(SystemExit) as ended:
        main(shlex.split(line))
    assert ended.value.code == status


def rows(path="predicted.csv"):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


def likely(number):
    """The tags of a photo that are more likely than not."""
    own = (row for row in rows() if row["image"] == f"{number}.png")
    return {row["tag"] for row in own if float(row["score"]) > 0.5}


def keywords(path="predicted.keywords.csv"):
    """Every pair of a photo's name and a keyword."""
    listed = rows(path)
    return {(row["SourceFile"][2:], name) for row in listed for name in row["Subject"].split(", ")}


def verdicts(path="predicted.verdicts.csv"):
    """The answers in a file, as any command's --tags reads them."""
    tags = read_tags(Path(path))
    pairs = zip(*tags.known.nonzero(), strict=True)
    return {(tags.images[i], tags.classes[j]): bool(tags.labels[i, j]) for i, j in pairs}


def is_right(image, name):
    return name in MIXES[int(Path(image).stem) % 4]


def press(page, *keys):
    """Press keys, and let the page finish what each one starts."""
    finish = "async () => { for (let seen; seen !== pending; ) await (seen = pending); }"
    page.evaluate(finish)
    for key in keys:
        page.keyboard.press(key)
        page.evaluate(finish)


def shown(page):
    """The photo and the tag of each chip."""
    read = "chips => chips.map(chip => [photoOf(chip).name, tagOf(chip)])"
    return [tuple(pair) for pair in page.eval_on_selector_all("#cards li", read)]


def at_cursor(page):
    return tuple(page.evaluate("[photoOf(document.activeElement).name, tagOf(cursor)]"))
