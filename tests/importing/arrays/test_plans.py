"""Runs on a plan, which reads a researcher's own files where they lie."""

import os
import re
import shlex
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.io import savemat

import rmsl_cli as rmsl
from rmsl_cli.importing.arrays.plans import scans
from rmsl_cli.importing.arrays.plans.opening import open_plan

N = 120
RNG = np.random.default_rng(0)
Y = np.eye(3, dtype=np.uint8)[np.arange(N) % 3]
LLC, FC7 = (Y @ RNG.normal(size=(3, d)) + RNG.normal(size=(N, d)) for d in (6, 9))
IDS = np.array([f"im{number}" for number in range(N)], "S")
SHUFFLE = RNG.permutation(N)
TRAIN, TEST = np.split(RNG.permutation(N), 2)
QUICK = "method=ridge", "seeds=1", "labeled_per_class=3"
PLAN = """name: mine
arrays:
  views:
    LLC: llc.h5:features
    FC7: {train: fc7_train.h5:data, test: fc7_test.h5:data}
  labels: labels.h5:Y
  classes: names.txt
  split: {train: labels.h5:train_idx, test: labels.h5:test_idx, first_row: 1}
  ids: {LLC: llc.h5:ids, labels: labels.h5:ids}
"""


def save(path, **arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)


@pytest.fixture
def plan(tmp_path, monkeypatch):
    """The files of a plan in a folder of their own. Gives a function that writes the plan."""
    monkeypatch.setenv("RMSL_CACHE", str(tmp_path / "cache"))
    Path("own").mkdir()
    save("own/llc.h5", features=LLC[SHUFFLE], ids=IDS[SHUFFLE])
    save("own/fc7_train.h5", data=FC7[TRAIN].T)
    save("own/fc7_test.h5", data=FC7[TEST].T)
    save("own/labels.h5", Y=Y, ids=IDS, train_idx=TRAIN + 1, test_idx=TEST + 1)
    Path("own/names.txt").write_text("no\n010\nsky\n")

    def write(text=PLAN, name="mine"):
        Path(f"own/{name}.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        return f"dataset=own/{name}.yaml"

    return write


def test_a_plan_gives_its_arrays(plan):
    plan()
    mine = rmsl.load("own/mine.yaml")
    assert (mine.views["LLC"][:] == LLC).all() and (mine.views["FC7"][[7, 2]] == FC7[[7, 2]]).all()
    assert (mine.labels == Y).all() and mine.classes == ["no", "010", "sky"]
    assert np.flatnonzero(mine.split).tolist() == sorted(TEST) and mine.ids[:2] == ["im0", "im1"]


def test_a_plan_gives_the_numbers_of_its_import_and_copies_nothing(plan, run, rmsl_data):
    keys = "methods=[rmsl,sfss,ridge]", "seeds=1", "store=null"
    chosen = plan()
    before = sorted(Path("own").iterdir())
    from_plan = run(chosen, *keys)
    assert sorted(Path("own").iterdir()) == before and set(from_plan.column("dataset")) == {"mine"}
    assert rmsl_data("import", "arrays", "own/mine.yaml", "--out", "mine.h5").status == 0
    assert run("dataset=mine.h5", *keys).column("map") == from_plan.column("map")
    assert run(chosen, *keys, "jobs=2").column("map") == from_plan.column("map")


@pytest.mark.parametrize(
    ("file", "name", "index"),
    [("llc", "features", 0), ("fc7_test", "data", 0), ("labels", "Y", 0), ("llc", "ids", None)],
)
def test_the_store_sees_an_edit_to_any_file(plan, run, file, name, index):
    chosen = plan()
    assert (run(chosen, *QUICK).ran, run(chosen, *QUICK).ran) == (1, 0)
    before = os.stat(f"own/{file}.h5")
    with h5py.File(f"own/{file}.h5", "r+") as opened:
        array = opened[name]
        array[index if index is not None else ...] = array[1] if index is not None else IDS
    os.utime(f"own/{file}.h5", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run(chosen, *QUICK).ran == 1


def test_a_file_is_hashed_once_and_again_after_an_edit(plan, run, rmsl_data, monkeypatch):
    monkeypatch.setattr(scans, "_SMALL_VALUES", 0)
    monkeypatch.setattr(scans, "SETTLED_SECONDS", 0.05)
    hashed, scan = [], scans.scan_blocks
    monkeypatch.setattr(scans, "scan_blocks", lambda *a, **k: hashed.append(a[3]) or scan(*a, **k))
    chosen = plan()
    monkeypatch.setattr("rmsl_cli.data.scan._QUIET_SECONDS", 0)
    checked = rmsl_data("info", "own/mine.yaml")
    assert checked.status == 0 and len(hashed) == 3 and "hashing view LLC: 100%" in checked.err
    first = run(chosen, *QUICK, "store=null")
    assert run(plan(PLAN.replace("mine", "other")), *QUICK).status == 0 and len(hashed) == 3
    save("own/llc.h5", features=RNG.normal(size=LLC.shape), ids=IDS)
    assert run(chosen, *QUICK).column("map") != first.column("map")
    assert len(hashed) == 4 and "llc.h5" in hashed[-1]


@pytest.mark.parametrize("file", ["a.npy", "a.mat", "a.npz"])
def test_other_formats_and_rows_of_nan(plan, file):
    values = np.where(np.arange(N)[:, None] == 5, np.nan, LLC)
    np.save("own/a.npy", values.T)
    np.savez("own/a.npz", X=values)
    savemat("own/a.mat", {"X": values})
    plan(f"arrays:\n  views: {{A: {file}, B: {file}}}\n  labels: labels.h5:Y\n")
    mine = rmsl.load("own/mine.yaml")
    assert np.flatnonzero(~mine.masks.present["A"]).tolist() == [5]
    assert (mine.read("A", [6, 5, 0]) == [LLC[6], 0 * LLC[5], LLC[0]]).all()


def test_matlabs_large_files_are_read_a_few_rows_at_a_time(plan, monkeypatch):
    with h5py.File("own/a.mat", "w", userblock_size=512) as file:
        file.create_dataset("X", data=LLC.T, chunks=(2, 10), compression="gzip")
    plan("arrays:\n  views: {A: a.mat:X}\n  labels: labels.h5:Y\n")
    n_values, read = [], h5py.Dataset.__getitem__
    with open_plan(Path("own/mine.yaml")) as mine:
        monkeypatch.setattr(
            h5py.Dataset, "__getitem__", lambda *a: n_values.append(read(*a).size) or read(*a)
        )
        assert (mine.read("A", [12, 10]) == LLC[[12, 10]]).all() and n_values == [3 * 6]


def test_class_folders_can_be_the_labels_and_a_moved_photo_is_seen(plan, run, rmsl_data):
    for row in range(N):
        Path(f"own/photos/{'abc'[row % 3]}").mkdir(parents=True, exist_ok=True)
        Path(f"own/photos/{'abc'[row % 3]}/im{row}.jpg").write_text(str(row))
    sources = "own/llc.h5", "own/photos", "--tags-from", "folders"
    assert rmsl_data("import", "arrays", *sources, "--out", "plans/a.yaml").status == 0
    assert (rmsl.load("plans/a.yaml").labels == Y[SHUFFLE]).all()
    assert [run("dataset=plans/a.yaml", *QUICK).ran for _ in range(2)] == [1, 0]
    Path("own/photos/a/im0.jpg").rename("own/photos/b/im0.jpg")
    assert run("dataset=plans/a.yaml", *QUICK).ran == 1


@pytest.mark.slow
def test_the_readmes_plan_gives_table_one(run):
    readme = (Path(rmsl.__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    Path("data").mkdir()
    Path("data/nuswide.yaml").write_text(re.search(r"```yaml\n(arrays:.*?)```", readme, re.S)[1])
    for number, name in enumerate(("llc", "fk", "fc6", "fc7")):
        save(f"data/{name}.h5", features=LLC + np.random.default_rng(number).normal(size=LLC.shape))
    save("data/labels.h5", Y=Y, is_test=np.isin(np.arange(N), TEST))
    table = run("experiment=table1", "seeds=1", "labeled_per_class=3")
    assert table.status == 0 and set(table.column("dataset")) == {"nuswide"}
    assert {"LLC", "FK", "FC6", "FC7", "LLC+FK", "FC6+FC7"} <= set(table.column("views"))


def test_a_column_of_a_table_can_be_the_labels_or_the_split(plan):
    rows = (f"{x[0]},{x[1]},{row % 3 * 2},{row % 2}\n" for row, x in enumerate(LLC))
    Path("own/t.csv").write_text("a,b,sp,held\n" + "".join(rows))
    plan("arrays:\n  views: {A: t.csv}\n  labels: t.csv:sp\n  split: t.csv:held\n")
    mine = rmsl.load("own/mine.yaml")
    assert (mine.views["A"][:] == LLC[:, :2]).all() and (mine.labels == Y).all()
    assert mine.split.tolist() == [0, 1] * (N // 2)


@pytest.mark.parametrize(
    "saved",
    [
        PLAN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAN.encode("utf-16"),
        "# café\n---\n" + PLAN.replace("llc.h5:features", '"./llc.h5:/features"  # LLC') + "\n\n",
    ],
)
def test_a_plan_as_editors_save_it(plan, saved):
    plan(saved)
    assert (rmsl.load("own/mine.yaml").views["LLC"][:] == LLC).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("llc.h5:features", "llc.h5:feature", "Did you mean 'features'"),
        ("llc.h5:features", "lcc.h5:features", "line 4: arrays.views.LLC names"),
        ("llc.h5:features", "llc.h5: features", "line 4 is not YAML"),
        ("llc.h5:features", "llc.h5", "holds several arrays"),
        ("    FC7:", "    LLC:", "line 5: arrays.views has the key 'LLC' twice"),
        ("  classes", "  clases", "line 7: arrays has an unknown key 'clases'"),
        ("name: mine", "nome: mine", "nome"),
        ("name: mine", "path: a.h5", "Remove 'path'"),
        ("first_row: 1", "first_row: 0", "lists row 120"),
        ("  labels: labels.h5:Y\n", "", "names no labels"),
        ("  classes: names.txt", "  classes: [a, b]", "Give one name for each with classes."),
        ("  classes", "  samples: both\n  classes", "Write one of: rows, columns"),
        ("  classes", "  sheet: Tags\n  classes", "sheet"),
        ("{LLC: llc.h5:ids, ", "{", "LLC: llc.h5:ids  # <--"),
        ("{LLC: llc.h5:ids, ", "{FK: llc.h5:ids, ", "unknown key 'FK'"),
        ("arrays:", "array:", "has no key 'arrays'"),
        ("  ids:", "ids:", "line 9: ids belongs under arrays"),
    ],
)
def test_a_faulty_plan_stops_a_run_and_info(plan, run, rmsl_data, old, new, message):
    stopped = run(plan(PLAN.replace(old, new)), *QUICK)
    assert stopped.status == 2 and message in stopped.err and "mine.yaml" in stopped.err
    done = rmsl_data("info", "own/mine.yaml")
    assert done.status == 2 and message in done.err


def test_a_link_to_another_file_is_refused(plan, run):
    save("own/link.h5", features=h5py.ExternalLink("llc.h5", "features"))
    assert "only links" in run(plan(PLAN.replace("llc.h5:f", "link.h5:f")), *QUICK).err


def test_a_plan_is_a_dataset_config(plan, run):
    text = PLAN + "top_classes: 2\nparams: {ridge: {alpha: 1e3}}\n"
    first = run(plan(text), *QUICK, "out=first")
    assert "1000" in first.rows()[0]["alpha"] and first.column("top_classes") == ["2"]
    assert run(plan(text), *QUICK, "dataset.top_classes=3").column("top_classes") == ["3"]
    assert run("dataset=mine", "data_dir=own", *QUICK).column("map") == first.column("map")

    Path("conf/dataset").mkdir(parents=True)
    Path("conf/dataset/ours.yaml").write_text(re.sub(r"(\w+\.(h5|txt))", r"../../own/\1", text))
    second = run("--config-dir", "conf", "dataset=ours", *QUICK, "out=second")
    assert second.column("map") == first.column("map")
    for folder in ("first", "second"):
        again = run("--config-dir", folder, "--config-name", "run", f"out={folder}-again")
        assert again.column("map") == first.column("map") and again.ran == 0


def test_a_missing_benchmark_names_both_ways_and_then_takes_the_plan(plan, run, rmsl_data):
    fallen_back = run("experiment=table1", "seeds=1", "n_train=200", "methods=[pop]").err
    message = run("dataset=nuswide", *QUICK).err
    for text in (message, fallen_back):
        assert "rmsl-data get nuswide" in text and "FILES --out data/nuswide.yaml" in text
    save("LLC.h5", features=LLC)
    save("FK.h5", features=FC7)
    command = re.search(r"rmsl-data (import arrays FILES .*)", message)[1]
    words = shlex.split(command.replace("FILES", "LLC.h5 FK.h5 own/labels.h5"))
    assert rmsl_data(*words).status == 0
    assert sorted(file.name for file in Path("data").glob("[!.]*")) == ["nuswide.yaml"]
    finished = run("dataset=nuswide", *QUICK)
    assert (finished.column("dataset"), finished.column("views")) == (["nuswide"], ["LLC+FK"])


def test_an_edited_plan_is_not_replaced(plan, rmsl_data):
    command = "import", "arrays", "own/llc.h5", "own/labels.h5", "--out", "a.yaml"
    assert rmsl_data(*command).status == rmsl_data(*command).status == 0
    Path("a.yaml").write_text(edited := Path("a.yaml").read_text() + "# mine\n")
    assert rmsl_data(*command).status == 2 and Path("a.yaml").read_text() == edited
    assert rmsl_data(*command, "--overwrite").status == 0 and Path("a.yaml").read_text() != edited


def test_labels_in_a_view_stop_a_run_on_any_source(plan, run, rmsl_data):
    save("own/llc.h5", features=np.c_[LLC, Y], ids=IDS)
    save("leak.h5", **{"views/A": np.c_[LLC, Y], "views/B": FC7, "labels": Y})
    for chosen in (plan(), "dataset=leak.h5"):
        assert run(chosen, *QUICK, "allow_labels_in_views=true").status == 0
        assert "give allow_labels_in_views=true" in run(chosen, *QUICK).err
        assert rmsl_data("info", chosen[8:]).status == 2
        assert rmsl_data("info", chosen[8:], "--allow-labels-in-views").status == 0
    assert run("dataset=leak.h5", *QUICK, "views=B").status == 0
    assert run(plan(PLAN + "  allow_labels_in_views: true\n"), *QUICK).status == 0
    assert rmsl_data("import", "arrays", "own/mine.yaml", "--out", "allowed.h5").status == 0
    assert run("dataset=allowed.h5", *QUICK).status == 0


@pytest.mark.parametrize(("n_twins", "stops"), [(2, False), (3, True)])
def test_twins_are_counted_and_above_one_percent_stop(run, rmsl_data, n_twins, stops):
    view, labels = RNG.normal(size=(260, 8)), np.arange(260) % 3
    view[60 : 60 + n_twins] = view[:n_twins]
    np.savez("a.npz", X=view, y=labels, is_test=np.arange(260) >= 60)
    counted = f"{n_twins} of the 200 test images have an exact twin"
    done = rmsl_data("import", "arrays", "a.npz", "--out", "a.h5")
    printed = done.out + done.err
    assert done.status == 0 and counted in printed and ("a run will stop" in printed) == stops
    assert rmsl_data("info", "a.h5").status == run("dataset=a.h5", *QUICK).status == 2 * stops
    assert rmsl_data("info", "a.h5", "--allow-twins").status == 0
    assert run("dataset=a.h5", *QUICK, "allow_twins=true", "out=out", draw=True).status == 0
    assert counted in Path("out/summary.tex").read_text()


@pytest.mark.parametrize("name", ["mine", "corel5k"])
def test_a_stale_copy_does_not_hide_its_plan(plan, run, rmsl_data, name):
    plan(PLAN.removeprefix("name: mine\n"), name)
    by_name = f"dataset={name}", "data_dir=own", *QUICK
    assert rmsl_data("import", "arrays", f"own/{name}.yaml", "--out", f"own/{name}.h5").status == 0
    assert run(*by_name).status == 0
    save("own/llc.h5", features=LLC[SHUFFLE] + 1, ids=IDS[SHUFFLE])
    os.utime(f"own/{name}.h5", (0, 0))
    stopped = run(*by_name)
    assert stopped.status == 2 and "is newer than it" in stopped.err
    assert rmsl_data(*shlex.split(stopped.err.splitlines()[-1])[1:]).status == 0
    assert run(*by_name).status == 0
    assert (rmsl.load(f"own/{name}.h5").views["LLC"][:] == LLC + 1).all()


def test_a_file_of_arrays_as_the_dataset_leads_to_its_plan(run, rmsl_data):
    savemat("d.mat", {"X": LLC, "Y": Y})
    stopped = run("dataset=d.mat", *QUICK)
    assert rmsl_data(*shlex.split(stopped.err.splitlines()[-1])[1:]).status == 0
    assert run("dataset=mine.yaml", *QUICK).status == 0
