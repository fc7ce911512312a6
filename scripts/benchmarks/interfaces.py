"""Every command and Python call, in CPU seconds on one thread, on inputs of your choice.

A run has RMSL and ridge with the default keys. The photos are encoded once before the timing, since
`bench features` measures that.
"""

from pathlib import Path

import numpy as np
from benchlib.commands import dataset_key, rmsl_run, run_command
from benchlib.figures import Figure
from benchlib.timing import measure
from threadpoolctl import threadpool_limits

import rmsl_cli as rmsl

RUN = ["methods=[rmsl,ridge]", "labeled_per_class=5", "jobs=1"]
NAMES = "sky,people,water,tree,night"


def add_arguments(parser):
    parser.add_argument("datasets", nargs="*", type=Path, help="dataset files")
    parser.add_argument("--photos", nargs="*", type=Path, default=[], help="folders of .jpg files")


def commands_on(dataset, folder):
    def data(*words):
        return run_command(folder, "rmsl-data", words, one_thread=True)

    def run_with(*keys):
        return rmsl_run(folder, [dataset_key(dataset), *RUN, *keys], one_thread=True)

    yield "rmsl-data info", data("info", str(dataset))
    yield "rmsl-data import", data("import", "arrays", str(dataset), "--out", "plan.yaml")
    yield "rmsl-run", run_with("save=[models]")
    yield "rmsl-run, stored", run_with("save=[models]")


def calls_on(dataset, folder):
    loaded = measure(rmsl.load, dataset)
    yield "load", loaded
    data = loaded.result
    views = {name: np.asarray(view) for name, view in data.views.items()}
    made = measure(lambda: rmsl.from_arrays(views, data.labels, split=data.split))
    yield "from_arrays", made
    keys = {"labeled_per_class": 5, "jobs": 1, "store": str(folder / "own-store")}
    compared = measure(lambda: rmsl.compare(made.result, ["rmsl", "ridge"], **keys))
    yield "compare", compared
    yield "Results.report", measure(compared.result.report, folder / "report")
    yield "Results.fit", measure(compared.result.fit, compared.result.frame.iloc[0])
    stored = measure(rmsl.load_results, folder / "out")
    yield "load_results", stored
    yield "Results.to_latex", measure(stored.result.to_latex, "summary")
    model = measure(rmsl.load_model, folder / "out" / stored.result.frame["model_file"][0])
    yield "load_model", model
    yield "Model.predict", measure(model.result.predict, views)


def commands_on_photos(photos, folder):
    folder.mkdir()
    names = sorted(photo.name for photo in photos.glob("*.jpg"))
    lines = [f"{name},{NAMES.split(',')[number % 2]}" for number, name in enumerate(names)]
    (folder / "tags.csv").write_text("\n".join(["image,tags", *lines]))
    tag = [str(photos), "--names", NAMES, "--jobs", "1"]
    run_command(folder, "rmsl-tag", [*tag, "--save-model", "my.model"])
    extract = ["extract", str(photos), "--tags", "tags.csv", "--views", "siglip", "--out", "my.h5"]
    by_model = [str(photos), "--model", "my.model", "--out", "again.csv"]
    for name, command, words in (
        ("rmsl-tag --names", "rmsl-tag", tag),
        ("rmsl-tag --model", "rmsl-tag", by_model),
        ("rmsl-data extract", "rmsl-data", extract),
    ):
        yield name, run_command(folder, command, words, one_thread=True)


def run(args):
    for command in ("rmsl-run", "rmsl-data", "rmsl-tag"):
        timed = run_command(args.scratch, command, ["--help"], one_thread=True)
        yield Figure(f"{command} --help", timed.cpu_seconds)
    for number, dataset in enumerate(args.datasets):
        folder = args.scratch / f"dataset-{number}"
        with threadpool_limits(1):
            for timings in (commands_on, calls_on):
                for name, timed in timings(dataset.resolve(), folder):
                    yield Figure(f"{dataset.stem}, {name}", timed.cpu_seconds)
    for number, photos in enumerate(args.photos):
        for name, timed in commands_on_photos(photos.resolve(), args.scratch / f"photos-{number}"):
            yield Figure(f"{photos}, {name}", timed.cpu_seconds)
