"""No setting is lost: it takes effect, or a message names it."""

import os
import sys
from pathlib import Path

import h5py
import pytest

import rmsl_cli as rmsl
from tests.runner.outside.programs import RIDGE, write_program

EXAMPLES = str(Path(__file__).parents[2] / "examples")
QUICK = ("seeds=1", "n_train=60")


def own(text, name="mine.yaml", head="defaults: [config, _self_]\n"):
    Path("own", name).parent.mkdir(parents=True, exist_ok=True)
    Path("own", name).write_text(head + text)
    return ("-cd", "own", "-cn", "mine") if name == "mine.yaml" else ("-cd", "own")


def experiment(spec):
    text = f"exhibits:\n  shown: {spec}\n"
    return (*own(text, "experiment/mine.yaml", "# @package _global_\n"), "experiment=mine")


@pytest.mark.slow
def test_captions_follow_the_measure(run, toy):
    done = run(toy, "experiment=table1", "measure=ap_at_1", "labeled_per_class=2", "seeds=1")
    assert "AP@1" in done.out and "MAP" not in done.out
    assert f"{100 * float(done.column('ap_at_1')[0]):.1f}" in done.out


@pytest.mark.slow
@pytest.mark.parametrize("more", [(), ("labeled_per_class=[2,4]",), ("experiment=table4",)])
def test_several_measures_share_one_table(run, toy, more):
    done = run(toy, "measure=[map,ap_at_1]", "seeds=1", *more)
    row = done.rows()[0]
    assert f"{100 * float(row['map']):.2f}" in done.out and "MAP" in done.out
    assert f"{100 * float(row['ap_at_1']):.1f}" in done.out and "AP@1" in done.out


def test_one_parameter_cannot_have_two_values(run, toy):
    done = run("-m", toy, "method=ridge", "method.alpha=0.001,1000", "params.ridge.alpha=2")
    assert done.status == 2 and "method.alpha=0.001 and params.ridge.alpha=2" in done.err


@pytest.mark.slow
def test_the_command_line_wins_over_a_file_under_either_spelling(run, toy):
    mine = own("params: {rmsl: {mu: 2}}\ntune: {mode: test}\n")
    done = run(*mine, toy, "seeds=1", "method.mu=7", "tune=none", "out=first")
    assert (done.column("mu"), done.column("tune")) == (["7.0"], ["none"])
    assert run("-cd", "first", "-cn", "run", "out=second").column("mu") == ["7.0"]
    assert run(*own("method: {mu: 2}\n"), toy, "seeds=1", "params.rmsl.mu=7").column("mu") == [
        "7.0"
    ]
    assert run(*own("datasets: [toy.h5]\n"), *QUICK, "dataset=digits").column("dataset") == [
        "digits"
    ]


@pytest.mark.slow
@pytest.mark.parametrize("head", ["defaults: [config, _self_]\n", ""])
@pytest.mark.parametrize("count", ["5", "6"])
def test_a_users_value_wins_even_if_it_equals_the_default(run, toy, count, head):
    done = run(
        *own(f"labeled_per_class: {count}\n", head=head), toy, "experiment=table1", "seeds=1"
    )
    assert set(done.column("labeled_per_class")) == {count}


def test_a_default_value_set_in_a_file_is_not_searched_or_replaced(run, write_dataset):
    write_dataset("data/nuswide.h5", views=("LLC", "FK"))
    mine = own("scaling: auto\nmethod: {mu: 100, gamma: 1, lambda: 0.1, p: 1.9}\n")
    of_dataset = "++dataset.params.rmsl={gamma: 1e4, scaling: none}"
    done = run(*mine, "dataset=nuswide", of_dataset, "seeds=1", "tune=test", "method.grid.q=[1,2]")
    assert {(r["gamma"], r["scaling"]) for r in done.rows("search.csv")} == {("1.0", "auto")}


@pytest.mark.slow
def test_a_printed_config_runs_as_the_command_did(run, toy):
    command = (toy, "experiment=table1", "seeds=1", "method.mu=3", "views=A")
    printed = run(*command, "--cfg", "job").out
    table = run(*command).column("map")
    released_form = printed[: printed.index("pinned:")]
    for text in (printed, released_form):
        assert run(*own(text, head="")).column("map") == table and len(table) == 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("axis", "column", "values"),
    [
        ("{setting: dataset, values: [a, b]}", "dataset", ["a", "b"]),
        ("{setting: views, values: [A, B]}", "views", ["A", "B"]),
        ("{setting: method, values: [ridge, fme]}", "method", ["ridge", "fme"]),
        ("{setting: scaling, values: [unit, none]}", "scaling", ["unit", "none"]),
        ("{variants: [{label: x, with: {dataset: b, views: B}}]}", "views", ["B"]),
    ],
)
def test_an_axis_sets_any_key_of_a_cell(run, write_dataset, axis, column, values):
    write_dataset("data/a.h5"), write_dataset("data/b.h5", seed=1)
    data = () if "dataset" in axis else ("dataset=a",)
    done = run(*experiment(f"{{columns: {axis}}}"), *data, "seeds=1")
    assert done.column(column) == values and len(set(done.column("map"))) == len(values)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["method=ridge", "methods=[fme]"], "method=ridge"),
        (["datasets=[toy.h5]"], "dataset=toy.h5"),
        (["params.sfss.mu=1"], "params.sfss.mu"),
        (["top_classes=3", "+dataset.top_classes=2"], "dataset.top_classes"),
        (["+dataset.params.rigde.alpha=1"], "params.rigde"),
        (["experiment=noise", "method.p=1.5", "methods=[rmsl]", "label_noise=0"], "method.p"),
        (
            ["experiment=noise", "noise_kind=flip", "methods=[rmsl]", "label_noise=0.2"],
            "noise_kind",
        ),
        (["experiment=figure7", "method=ridge"], "method=ridge"),
        (["experiment=figure7", "methods=[ridge]"], "methods=[ridge]"),
        (["experiment=rkml-table1", "tune=none", "measure=map"], "measure"),
        (["test_fraction=0.3"], "test_fraction"),
        (["noise_kind=missing"], "noise_kind"),
        (["tune.folds=2"], "tune.folds"),
        (["method.grid.mu=[1,2]"], "method.grid.mu"),
        (["hydra.job.chdir=true"], "hydra.job.chdir"),
        (["hydra.sweep.dir=elsewhere"], "hydra.sweep.dir"),
        (["hydra.run.dir=elsewhere", "out=here"], "hydra.run.dir"),
    ],
)
def test_a_setting_with_no_effect_is_named(run, toy, arguments, named):
    done = run(toy, "seeds=1", *arguments)
    assert done.status == 0
    assert f"warning: {named} " in done.err and "no effect" in done.err, done.err


def test_settings_that_take_effect_draw_no_warning(run, toy):
    done = run(
        *(toy, "seeds=1", "method=ridge", "methods=[ridge,fme]", "params.fme.k=5", "split=random"),
        *("test_fraction=0.3", "tune=validation", "tune.folds=2", "method.grid.alpha=[1,2]"),
        *("params.fme.mu=1", "params.fme.gamma=1", "label_noise=0.1", "noise_kind=missing"),
    )
    assert done.status == 0 and "warning" not in done.err


@pytest.mark.slow
@pytest.mark.parametrize("data", ["dataset=toy.h5", "datasets=[toy.h5,digits]", "dataset=digits"])
def test_a_datasets_key_holds_however_the_dataset_is_named(run, toy, data):
    assert set(run(data, "+dataset.top_classes=2", *QUICK).column("count_classes")) == {"2"}


@pytest.mark.slow
def test_a_figures_earlier_stages_are_tuned_as_asked(run, toy):
    grids = [f"method.grid.{key}=[1,2]" for key in ("mu", "gamma", "lambda")]
    for asked, scored_on in ((), "test"), (("tune=validation",), "validation"):
        done = run(toy, "experiment=figure3", *grids, *asked)
        assert {row["scored_on"] for row in done.rows("search.csv")} == {scored_on}
        assert set(done.column("tune")) == {scored_on}


@pytest.mark.slow
def test_a_folders_methods_run_only_when_none_is_named(run, toy):
    def methods(*arguments):
        return run("--config-dir", EXAMPLES, toy, "seeds=1", *arguments).column("method")

    assert methods() == ["rmsl", "centroid"]
    assert methods("method=ridge") == ["ridge"]
    assert methods("-m", "method.mu=1,2") == ["rmsl", "rmsl"]


def test_a_swept_parameter_labels_its_own_method_only(run, toy):
    done = run("-m", toy, "methods=[rmsl,ridge]", "method.mu=1,2", "seeds=1")
    assert done.out.count("RMSL, mu=") == 2 and done.out.count("Ridge") == 1
    assert "Ridge, mu" not in done.out


def test_captions_come_from_the_records(run, toy):
    with h5py.File("toy.h5", "a") as file:
        file["labeled"] = [row >= 20 for row in range(120)]
    assert "all labelled" not in run(toy, "labeled_per_class=all", "seeds=1").out
    done = run(toy, "method=pop", "tune=validation", "seeds=1")
    assert done.column("tune") == ["none"] and "tune=validation" not in done.out


@pytest.mark.slow
def test_different_problems_are_told_apart_and_not_tested(run, toy, write_dataset):
    write_dataset("v2/toy.h5", seed=1)
    done = run("-m", "dataset=toy.h5,v2/toy.h5", "method=ridge")
    assert done.column("dataset") == ["toy"] * 3 + ["v2/toy"] * 3
    for shown in (done.out, run("-m", toy, "top_classes=2,3", "method=ridge").out):
        assert "†" not in shown and "*" not in shown
    assert "*" in run("-m", toy, "method=ridge", "method.alpha=1e-3,1e3").out


@pytest.mark.slow
def test_a_smaller_run_leaves_no_stale_file_and_keeps_the_users(run, toy):
    big = ("-m", toy, "method=ridge", "method.alpha=1,2", "save=[splits,models]", "out=o")
    run(*big, draw=True)
    Path("o/notes.md").write_text("mine")
    Path("o/run-1.yaml").write_text("edited")
    run(toy, "method=pop", "out=o", draw=True)
    run(toy, "method=pop", "out=fresh", draw=True)
    kept = {"notes.md", "run-1.yaml", "splits", "models"}
    assert set(os.listdir("o")) == {*os.listdir("fresh"), *kept}


def test_named_seeds(run, toy):
    every = run(toy, "method=ridge", "seeds=5").column("map")
    done = run(toy, "method=ridge", "seeds=[3,4]")
    assert (done.column("seed"), done.column("map"), done.ran) == (["3", "4"], every[3:], 0)


def test_the_scaling_that_auto_chose_is_recorded(run, toy):
    with h5py.File("toy.h5", "a") as file:
        file["views/B"][:, 0] *= 1e4
    done = run(toy, "method=ridge", "seeds=1")
    assert (done.column("scaling"), done.column("scaling_used")) == (["auto"], ["none+standard"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sweep", "kind"),
    [
        (["method.mu=0.1,10,1e3"], "lines"),
        (["method.mu=1,10", "method.p=1,2"], "surface"),
        (["labeled_per_class=2,4", "method=ridge,fme"], "lines"),
        (["method=ridge,fme"], None),
    ],
)
def test_a_sweep_over_numbers_draws_itself(run, toy, sweep, kind):
    done = run("-m", toy, *sweep, "seeds=1", "out=o", draw=True)
    figures = [each for each in rmsl.load_results("o").exhibits if each.name == "sensitivity"]
    assert [figure.kind for figure in figures] == [kind] * bool(kind)
    if kind:
        drawn = [float(row["mean"]) for row in done.rows("sensitivity.csv")]
        assert sorted(drawn) == pytest.approx(
            sorted(100 * float(v) for v in done.column("map")), 1e-5
        )
        assert Path("o/sensitivity.pdf").is_file() and figures[0].column_label


def test_a_curve_over_the_labels_keeps_each_measure_in_its_own_panel(run, toy):
    keys = ("labeled_per_class=2,3", "method.alpha=1,10", "n_train=20,30")
    run("-m", toy, "method=ridge", *keys, "measure=[map,ap_at_1]", "seeds=1", "out=o")
    exhibits = {each.name: each for each in rmsl.load_results("o").exhibits}
    places = [(e.panel, e.column) for e in exhibits["sensitivity-labeled_per_class"].entries]
    assert places == [("toy, MAP", 2), ("toy, MAP", 3), ("toy, AP@1", 2), ("toy, AP@1", 3)]


def test_a_keys_curve_does_not_push_out_the_sensitivity_figure(run, toy, write_dataset):
    write_dataset("other.h5", seed=1)
    keys = ("method=ridge,kernel_ridge", "dataset=toy.h5,other.h5", "method.alpha=1,10")
    done = run("-m", *keys, "seeds=1", "out=o")
    names = {each.name for each in rmsl.load_results("o").exhibits}
    assert names >= {"sensitivity", "sensitivity-alpha"} and "warning" not in done.err


@pytest.mark.slow
def test_a_saved_sweep_over_methods_keeps_a_files_text_as_it_was(run, toy):
    mine = own("method: {latex: '$\\mu$'}\n")
    run(*mine, "-m", toy, "method=ridge,pop", "seeds=1", "out=first")
    run("-cd", "first", "-cn", "run", "out=again")
    assert rmsl.load_results("again").exhibits[0].latex["Ridge"] == r"$\mu$"


@pytest.mark.slow
def test_a_programs_own_parameter_named_fusion_reaches_it(run, toy):
    check = "import sys\nassert sys.argv[-1] == 'attention'\n"
    words = [sys.executable, "theirs_train.py", "{data}", "{split}", "{scores}", "{alpha}"]
    mine = write_program(check + RIDGE, run=[*words, "{fusion}"], fusion="attention")
    assert run(*mine, toy, "method=theirs", "views=A", "seeds=1").column("status") == ["ok"]


def test_a_placeholder_cannot_have_the_name_of_a_configs_own_key(run, toy):
    mine = write_program(run=["train", "{scores}", "{alpha}", "{label}"], label="Theirs")
    done = run(*mine, toy, "method=theirs")
    assert done.status == 2 and "`label` has another meaning" in done.err


@pytest.mark.slow
@pytest.mark.parametrize("head", ["", "defaults: [_self_]\n"])
def test_a_method_that_refers_to_a_run_key_is_listed_and_packed(run, toy, head):
    mine = own("_target_: sklearn.linear_model.Ridge\n", "method/fixed.yaml", head)
    write_program(folder="own", alpha="${n_train}")
    with Path("own/method/theirs.yaml").open("a") as file:
        file.write(head)
    assert "method.alpha=${n_train}" in run(*mine, "--list", "theirs").out
    done = run(*mine, toy, "method=theirs", "params.fixed.alpha=2", *QUICK, "save=[pack]", "out=o")
    assert done.status == 0 and "${n_train}" in Path("o/method/theirs.yaml").read_text()
    assert run("-cd", "o", "-cn", "run", "store=empty", "out=again").ran == 0


def test_no_config_of_a_packed_sweep_names_this_machines_folders(run, write_dataset, monkeypatch):
    write_dataset("here/corel5k.h5")
    monkeypatch.setenv("RMSL_DATA", str(Path("here").absolute()))
    sweep = ("-m", "dataset=corel5k", "method=ridge", "method.alpha=1,2", "seeds=1")
    run(*sweep, "save=[pack]", f"store={Path('store').absolute()}", "out=o")
    for name in ("run", "run-0", "run-1"):
        assert str(Path.cwd()) not in Path(f"o/{name}.yaml").read_text()
