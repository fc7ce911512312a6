"""Whatever is written in a supported form reads back equal; damage never ends in a traceback."""

import csv
import io
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.assembly import import_arrays
from rmsl_cli.importing.arrays.readers.arff import import_arff
from rmsl_cli.importing.arrays.variables import ReadOptions
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.tags.reading import read_tags

pytestmark = pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning")
WORDS = ["sky", "café", "海", "it's", 'the"one', "2024", "c#", "50%", "a-b", "picture"]
N = 5
labels = arrays(bool, (N, 3)).filter(lambda Y: Y.any(axis=0).all())
classes = st.lists(st.sampled_from(WORDS), min_size=3, max_size=3, unique=True)
features = arrays(float, (N, 2), elements=st.floats(-1e6, 1e6), fill=st.nothing())


@st.composite
def saved(draw, text):
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"])))


@st.composite
def tabled(draw, rows, separators=",;\t"):
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    text, separator = io.StringIO(), draw(st.sampled_from(separators))
    text.write(draw(st.sampled_from(["", "Our export\n\n", "# made by hand\n"])))
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return draw(saved(text.getvalue() + draw(st.sampled_from(["", "\n\n"]))))


@st.composite
def tags_files(draw):
    Y, names = draw(labels), draw(classes)
    photos = [
        draw(st.sampled_from(["{}.jpg", "my trip/{}.PNG", "#{}.jpg"])).format(n) for n in range(N)
    ]
    own = {p: [names[j] for j in row.nonzero()[0]] for p, row in zip(photos, Y, strict=True)}
    join = draw(st.sampled_from([" ".join, ";".join, ", ".join, json.dumps, repr]))
    layouts = [
        [["image", "tags"], *([p, join(own[p])] for p in own)],
        [["tags", "file"], *([join(own[p]), p] for p in own)],
        [["image", "tag"], *([p, tag] for p in own for tag in own[p] or [""])],
        [["image", *names], *([p, *(int(tag in own[p]) for tag in names)] for p in own)],
        [["image", "tag", "present"], *([p, t, int(t in own[p])] for p in own for t in names)],
    ]
    return draw(tabled(draw(st.sampled_from(layouts)))), {p: set(own[p]) for p in own}


@st.composite
def tables(draw):
    X, has_ids, has_comma = draw(features), draw(st.booleans()), draw(st.booleans())
    cells = [
        [f"{value:.17e}".replace(".", "," if has_comma else ".") for value in row] for row in X
    ]
    rows = [["u", "v", "label"], *([*row, "ab"[n % 2]] for n, row in enumerate(cells))]
    rows = [[f"{n}.jpg" if n else "image"] * has_ids + row for n, row in enumerate(rows)]
    return draw(tabled(rows)), (X.tolist(), [[n % 2 == 0, n % 2 == 1] for n in range(N)])


@st.composite
def arff_files(draw):
    X, Y, names = draw(features), draw(labels), draw(classes)
    escaped = (name.replace("'", "\\'") for name in names)
    lines = ["% a comment", "@RELATION 'r: -C 3'", *(f"@attribute '{n}' {{0,1}}" for n in escaped)]
    lines += ["@attribute u numeric", "@ATTRIBUTE v REAL", "", "@data"]
    for y, x in zip(Y.astype(int).tolist(), X.tolist(), strict=True):
        sparse = "{" + ", ".join(f"{at} {value}" for at, value in enumerate(y + x) if value) + "}"
        lines.append(draw(st.sampled_from([sparse, ",".join(map(str, y + x))])))
    return draw(saved("\n".join(lines))), (X.tolist(), Y.tolist())


def read(name, content):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        if name == "tags.csv":
            tags = read_tags(path)
            rows = zip(tags.images, tags.labels, strict=True)
            return {image: {tags.classes[j] for j in row.nonzero()[0]} for image, row in rows}
        with Sources([path]) as sources:
            found = (import_arff if name.endswith("arff") else import_arrays)(
                sources, ReadOptions()
            )
            views = [np.vstack(list(view.blocks())) for view in found.views]
            return np.hstack(views or [np.zeros((0, 0))]).tolist(), found.dataset.labels.tolist()


KINDS = {"tags.csv": tags_files(), "a.csv": tables(), "a.arff": arff_files()}


@pytest.mark.slow
@pytest.mark.parametrize("name", KINDS)
@settings(max_examples=100)
@given(data=st.data())
def test_what_is_written_reads_back(name, data):
    content, expected = data.draw(KINDS[name])
    assert read(name, content) == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", KINDS)
@settings(max_examples=150)
@given(data=st.data())
def test_any_damage_is_read_or_refused(name, data):
    content, _ = data.draw(KINDS[name])
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.sampled_from([start, start + 1, start + 9, len(content)]))
    marks = st.sampled_from([bytes([mark]) for mark in b"\"',;\t\n{}[]?#%\0\xff"])
    with suppress(InputError):
        read(name, content[:start] + data.draw(marks | st.binary(max_size=4)) + content[end:])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.csv", "a.arff"])
@given(data=st.data())
def test_a_spoilt_number_is_never_read_as_another(name, data):
    content, expected = data.draw(KINDS[name].filter(lambda case: b"\0" not in case[0]))
    places = range(content.lower().index(b"@data" if "arff" in name else b"label"), len(content))
    digits = [
        at for at in places if content[at : at + 1].isdigit() and content[at + 1 : at + 3] != b".j"
    ]
    at, spoilt = (
        data.draw(st.sampled_from(digits)),
        data.draw(st.sampled_from([b"O", b"l", b"\xe9"])),
    )
    with suppress(InputError):
        assert read(name, content[:at] + spoilt + content[at + 1 :]) == expected
