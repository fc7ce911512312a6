import csv
import shlex
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from rmsl_cli.cli.tag import main
from rmsl_cli.cli.tag.options import build_parser
from rmsl_cli.cli.tag.requests import session_request
from rmsl_cli.importing.tags.reading import read_tags
from rmsl_cli.tagging.opening import open_session
from rmsl_cli.tagging.review import LiveReview

MIXES = [["red"], ["green"], ["blue"], ["red", "blue"]]
LEARN = "photos --tags tags.csv --views hues.onnx"
# Waits for the page's queue of actions, for what runs beside it, and for the photo at the cursor.
FINISH = """async () => {
    for (let seen; seen !== pending; ) await (seen = pending).then(() => beside);
    if (cursor?.isConnected && isOnScreen(imageOf(cursor))) {
        await imageOf(cursor).decode().catch(() => {});
    }
}"""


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


def open_desk(line, min_precision=None):
    session = open_session(session_request(build_parser().parse_args(line.split())), print)
    return LiveReview(session, 5, min_precision, lambda: "the files")


def ids_of(live_review):
    """The key by which the page knows each photo."""
    return {photo["name"]: photo["id"] for photo in live_review.catalogue()["photos"]}


def append(*lines, path="predicted.verdicts.csv"):
    """Write rows by hand. A new file gets the three headings."""
    before = Path(path).read_text() if Path(path).exists() else "image,tag,present\n"
    Path(path).write_text(before + "".join(f"{line}\n" for line in lines))


def turn(path, orientation):
    """Set a JPEG's EXIF flag, and leave its pixels alone."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    content, segment = Path(path).read_bytes(), exif.tobytes()
    if content[2:4] == b"\xff\xe1":
        content = content[:2] + content[4 + int.from_bytes(content[4:6]) :]
    header = b"\xff\xe1" + (len(segment) + 2).to_bytes(2)
    Path(path).write_bytes(content[:2] + header + segment + content[2:])


def press(page, *keys):
    """Press keys, and let the page finish what each one starts."""
    page.evaluate(FINISH)
    for key in keys:
        page.keyboard.press(key)
        page.evaluate(FINISH)


def shown(page):
    """The photo and the tag of each chip."""
    read = "chips => chips.map(chip => [photoOf(chip).name, tagOf(chip)])"
    return [tuple(pair) for pair in page.eval_on_selector_all("#cards li", read)]


def at_cursor(page):
    return tuple(page.evaluate("[photoOf(document.activeElement).name, tagOf(cursor)]"))


def download(page):
    """Save the sheet's download under the name that it suggests, and return that."""
    with page.expect_download() as started:
        press(page, "Escape", "d")
    started.value.save_as(started.value.suggested_filename)
    return started.value.suggested_filename


def card(page, number):
    return page.locator("#cards figure").filter(has=page.get_by_text(f"{number}.png", exact=True))


def click(page, number, label):
    """Click a button of a photo's card, once the photo is there."""
    card(page, number).scroll_into_view_if_needed()
    card(page, number).locator("img").evaluate("image => image.decode()")
    card(page, number).get_by_label(label).click()
    press(page)
