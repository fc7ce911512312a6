"""Example photos, per-class tables, costs, and sweeps over many keys."""

import base64
import io
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import average_precision_score, label_ranking_average_precision_score

import rmsl_cli as rmsl

pytestmark = pytest.mark.slow


def truth_and_scores(done, row=0):
    saved = np.load(done.file("scores_file", row))
    with h5py.File("toy.h5") as file:
        return file["labels"][()][saved["rows"]], saved["scores"]


@pytest.fixture
def photos(toy):
    """Each image's photo is as grey as twice its row number."""
    Path("photos").mkdir()
    for row in range(120):
        Image.new("RGB", (40, 30), (2 * row,) * 3).save(f"photos/{row}.png")
    with h5py.File("toy.h5", "r+") as file:
        file["ids"] = [f"{row}.png" for row in range(120)]
        file["classes"] = ["=cat", "<b>dog", "a_$bird$"]
    return "dataset.photos=photos"


def test_examples_show_each_photo_with_its_own_tags(run, toy, photos):
    arguments = (toy, "experiment=examples", "methods=[ridge,pop]", "save=[scores]", "out=o")
    done = run(*arguments, photos, draw=True)
    truth, scores = truth_and_scores(done)
    classes = ["=cat", "<b>dog", "a_$bird$"]
    sample, failures = rmsl.load_results("o").exhibits
    assert done.ran == 2 and len({example.name for example in sample.examples}) == 6
    for example in (*sample.examples, *failures.examples):
        row = int(Path(example.name).stem)
        picture = Image.open(io.BytesIO(base64.b64decode(example.jpeg)))
        assert picture.getpixel((0, 0)) == (2 * row,) * 3
        assert example.true_tags == [classes[row % 3]]
        best = scores[row - 60].argmax()
        assert example.predicted["Ridge"] == [
            (classes[best], "right" if best == row % 3 else "wrong")
        ]
    precisions = [label_ranking_average_precision_score(truth[[i]], scores[[i]]) for i in range(60)]
    shown = [precisions[int(Path(example.name).stem) - 60] for example in failures.examples]
    assert shown == sorted(precisions)[:6] and shown[0] < 1

    for suffix in ("pdf", "png", "tex", "csv", "md"):
        assert f'href="./failures.{suffix}"' in Path("o/report.html").read_text()
        assert Path(f"o/failures.{suffix}").is_file()
    assert "<b>dog" not in Path("o/report.html").read_text()
    assert not any(row["tag"].startswith("=") for row in done.rows("examples.csv"))


def test_examples_say_what_is_wrong_with_their_photos(run, toy, photos):
    arguments = (toy, "experiment=examples", "methods=[ridge]")
    assert "name their folder or archive with dataset.photos" in run(*arguments).err
    Path("others").mkdir()
    Image.new("RGB", (9, 9)).save("others/x.png")
    wrong = run(*arguments, "dataset.photos=others")
    assert wrong.status == 2 and "has none of the photos of toy" in wrong.err
    for file in Path("photos").iterdir():
        file.write_bytes(b"broken")
    broken = run(*arguments, photos)
    assert broken.status == 0 and "shown without its photo" in broken.err
    assert "dataset.photos has no effect" in run(toy, photos, "method=ridge", "seeds=1").err


def test_each_class_has_its_ap_and_its_gain_over_the_named_method(run, toy):
    arguments = ("experiment=classes", "methods=[pop,ridge]", "against=pop", "seeds=2")
    done = run(toy, *arguments, "save=[scores]", draw=True)
    by_cell = [average_precision_score(*truth_and_scores(done, n), average=None) for n in range(4)]
    pop, ridge = 100 * np.reshape(by_cell, (2, 2, 3))
    *rows, mean = done.rows("class-ap.csv")

    def column(name):
        return pytest.approx([float(row[name]) for row in rows], abs=1e-3)

    assert ridge.mean(axis=0) == column("Ridge")
    assert (ridge - pop).mean(axis=0) == column("Gain")
    assert (ridge - pop).std(axis=0, ddof=1) == column("Gain sd")
    assert float(mean["Gain"]) == pytest.approx((ridge - pop).mean(), abs=1e-3)
    bars = [float(row["mean"]) for row in done.rows("class-gains.csv")]
    assert bars == pytest.approx(sorted((ridge - pop).mean(axis=0), reverse=True), abs=1e-3)
    assert "†" not in done.out and "less that of Pop" in " ".join(done.out.split())


def test_a_gain_needs_two_methods(run, toy):
    done = run(toy, "experiment=classes", "methods=[ridge]", "seeds=1", "out=o", draw=True)
    assert "class-gains is left out: a gain needs two methods" in Path("o/report.html").read_text()
    assert done.status == 0 and "Gain" not in done.out


def test_a_methods_cost_includes_its_search(run, toy):
    grids = ("params.sfss.grid.mu=[1,10]", "params.sfss.grid.gamma=[1,10]")
    run(toy, "experiment=costs", "methods=[sfss]", "tune=validation", *grids, "seeds=1", "out=o")
    results = rmsl.load_results("o")
    (record,) = results.records
    searched = {each.key: each.fit_seconds + each.score_seconds for each in results.candidates}
    # Each candidate's own time includes the graph, which the search counts once.
    assert max(searched.values()) < record.tuning_seconds < sum(searched.values())
    final = record.fit_seconds + record.score_seconds
    assert record.total_seconds == pytest.approx(record.tuning_seconds + final)
    # A saved choice spares the search, but not its cost.
    run("--config-dir", "o", "--config-name", "tuned", "out=again", "store=empty")
    assert rmsl.load_results("again").records[0].tuning_seconds == record.tuning_seconds
    assert run(toy, "method=ridge", "seeds=1").column("tuning_seconds") == ["0.0"]


def test_a_sweep_over_three_keys_gets_a_sorted_table_and_a_curve_for_each(run, toy):
    keys = ("method.alpha=0.01,1,100", "scaling=none,standard", "n_train=20,60")
    done = run("-m", toy, "method=ridge", *keys, "seeds=1", "out=o", draw=True)
    means = [float(row["5 per class"]) for row in done.rows("summary.csv")]
    assert len(means) == 12 and means == sorted(means, reverse=True) and means[0] > means[-1]
    best = max(done.rows(), key=lambda row: float(row["map"]))
    for key in ("alpha", "scaling", "n_train"):
        others = {"alpha", "scaling", "n_train"} - {key}
        through_best = [row for row in done.rows() if all(row[k] == best[k] for k in others)]
        drawn = [float(row["mean"]) for row in done.rows(f"sensitivity-{key}.csv")]
        assert drawn == pytest.approx([100 * float(row["map"]) for row in through_best], abs=1e-3)
    assert [file.name for file in Path("o").glob("*.yaml")] == ["run.yaml"]


@pytest.mark.parametrize(
    "sweep",
    [
        ["method=ridge,kernel_ridge", "method.alpha=3", "views=A,A+B", "labeled_per_class=2,3"],
        ["method=ridge", "n_train=20,30", "method.alpha=${n_train}", "seeds=[0],[1,2]"],
        [
            "methods=[ridge]",
            "params.ridge={alpha:50},{fusion:late}",
            "views=A+B,B+A",
            "n_train=30,40",
        ],
        ["method=ridge", "dataset=toy.h5,digits", "tune=none,validation", "tune.budget=3"],
        ["experiment=classes,costs", "methods=[ridge,pop],[pop,trel]", "labeled_per_class=[2,3],4"],
    ],
)
def test_one_config_repeats_a_whole_sweep(run, toy, sweep):
    first = run("-m", toy, "seeds=1", *sweep, "out=first")
    again = run("--config-dir", "first", "--config-name", "run", "out=again")
    assert (first.status, again.status, again.ran) == (0, 0, 0)
    assert again.out.rpartition("\n\n")[0] == first.out.rpartition("\n\n")[0]
    assert Path("again/results.csv").read_text() == Path("first/results.csv").read_text()


def test_the_list_is_by_paper_and_explains_a_methods_parameters(run):
    by_paper = {part.partition("\n")[0]: part for part in run("--list").out.split("\n\n")}
    assert "sfss" in by_paper["The RMSL paper"] and "table1" in by_paper["The RMSL paper"]
    assert "lmnn" in by_paper["The RKML paper"] and "rkml-table1" in by_paper["The RKML paper"]
    assert "rmsl_auto" in by_paper["Beyond the papers"] and "Yours" not in by_paper
    assert "method.timeout=3600\n      The seconds after which" in run("--list", "command").out
    assert "Did you mean 'ridge'" in run("--list", "rigde").err
