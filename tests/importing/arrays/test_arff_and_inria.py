import shutil

import numpy as np
import pytest

HEAD = (
    "@attribute a numeric\n@attribute 'b b' REAL\n@attribute c1{0,1}\n@attribute c2 {0, 1}\n@data\n"
)
DENSE = ["1,0,0,1\n", "0,0,0,0\n", "0,2.5,1,0\n"]
SPARSE = "{0 1,3 1}\n% a comment\n{}\n{1 2.5, 2 1} % another\n"
XML = """<labels xmlns="http://mulan.sourceforge.net/labels">
<label name="c1"/><label name="c2"/></labels>"""


@pytest.mark.parametrize("rows", ["".join(DENSE), SPARSE])
@pytest.mark.parametrize("told_by", ["xml", "relation", "option"])
def test_arff(imported, write, rows, told_by):
    relation = "'set: -C -2'" if told_by == "relation" else "set"
    if told_by == "xml":
        write("set.xml", XML)
    options = ["--label-count", 2] if told_by == "option" else []
    result = imported("arff", write("set.arff", f"@relation {relation}\n{HEAD}{rows}"), *options)
    assert result.views["Features"].tolist() == [[1, 0], [0, 0], [0, 2.5]]
    assert result.labels.tolist() == [[0, 1], [0, 0], [1, 0]] and result.classes == ["c1", "c2"]


def test_arff_faults(refused, write):
    assert "--label-count" in refused("arff", write("a.arff", HEAD + DENSE[0]))
    unknown = write("a.arff", HEAD + "".join(DENSE).replace("2.5", "?"))
    assert "view Features, row 3, column 2" in refused("arff", unknown, "--label-count", 2)
    assert "line 6 has 2 values" in refused("arff", write("a.arff", HEAD + "1,0"))


def test_nominal_attributes(imported, write):
    text = "@attribute hue {red,'pale, blue'}\n@attribute kind {cat,dog}\n@data\n"
    text += "red,dog\n'pale, blue',cat\n{}\n"
    result = imported("arff", write("a.arff", text), "--labels", "kind")
    assert result.views["Features"].tolist() == [[1, 0], [0, 1], [1, 0]]
    assert result.classes == ["cat", "dog"] and result.labels[:, 1].tolist() == [1, 0, 0]


def test_train_test_and_their_union_side_by_side(imported, write):
    for name, rows in {
        "-train": DENSE[:2],
        "-test": DENSE[2:],
        "": DENSE,
        "-sparse": SPARSE,
    }.items():
        write(f"in/Corel5k{name}.arff", HEAD + "".join(rows))
    write("in/Corel5k.xml", XML)
    result = imported("arff", "in")
    assert result.split.tolist() == [0, 0, 1] and "classes  2" in result.out


def vectors(rows, length_type, value_type):
    length = np.array(len(rows[0]), length_type).tobytes()
    return b"".join(length + np.array(row, value_type).tobytes() for row in rows)


@pytest.fixture
def inria(write):
    for part, n in {"train": 2, "test": 1}.items():
        write(f"in/corel5k_{part}_annot.hvecs", vectors([[1, 0], [1, 1]][:n], "<u2", "<u2"))
        write(f"in/corel5k_{part}_Gist.fvec", vectors([[0.5, 2]] * n, "<u4", "<f4"))
        write(f"in/corel5k_{part}_Lab.hvecs32", vectors([[70000, 1, 2]] * n, "<u4", "<u4"))
        write(f"in/corel5k_{part}_list.txt", "".join(f"{part}/{i}\r\n" for i in range(n)))
    return write("in/corel5k_dictionary.txt", "class\nsun\n").parent


@pytest.mark.parametrize("packed", [False, True])
def test_inria(imported, inria, packed):
    result = imported("inria", shutil.make_archive("corel5k", "bztar", inria) if packed else inria)
    assert list(result.views) == ["Gist", "Lab"] and result.views["Lab"][2].tolist() == [
        70000,
        1,
        2,
    ]
    assert result.labels.tolist() == [[1, 0], [1, 1], [1, 0]] and result.classes == ["class", "sun"]
    assert result.ids == ["train/0", "train/1", "test/0"] and result.split.tolist() == [0, 0, 1]
    assert "train 2 (official 4,500)" in result.err


def test_a_vector_file_cut_in_mid_row(refused, inria):
    path = inria / "corel5k_train_Gist.fvec"
    path.write_bytes(path.read_bytes()[:-3])
    assert "Gist.fvec is incomplete: it ends in the middle of row 2" in refused("inria", inria)
