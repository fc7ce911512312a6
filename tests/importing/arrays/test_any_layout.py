"""One random dataset, written in many layouts. An import gives it exactly or stops."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml
from scipy.io import savemat

import rmsl_cli as rmsl

pytestmark = pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning")
SEEDS = range(160)


@dataclass
class Truth:
    views: dict
    labels: np.ndarray
    is_test: np.ndarray
    ids: np.ndarray


def random_dataset(rng):
    n_images = int(rng.integers(16, 30))
    names = ["LLC", "FK", "FC7"][: rng.integers(1, 4)]
    # Now and then a view is square, or as wide as there are classes.
    widths = rng.choice([3, 5, 8, 11, n_images], len(names), p=[0.1, 0.3, 0.3, 0.25, 0.05])
    views = {name: rng.normal(size=(n_images, d)) for name, d in zip(names, widths, strict=True)}
    labels = np.eye(3, dtype=int)[rng.permutation(n_images) % 3]
    if rng.random() < 0.5:
        labels |= rng.random(labels.shape) < 0.2
    is_test = rng.permutation(n_images) < rng.integers(5, 8)
    ids = np.array([f"im{number}" for number in rng.permutation(500)[:n_images]])
    return Truth(views, labels, is_test, ids)


@dataclass
class Layout:
    """Writes a dataset at random, and keeps the plan that a person would write for it."""

    rng: np.random.Generator
    truth: Truth
    files: dict = field(default_factory=dict)
    plan: dict = field(default_factory=dict)

    def __post_init__(self):
        self.suffix = self.pick(".h5", ".npz", ".mat", ".npy")
        self.in_one_file = self.suffix != ".npy" and self.rng.random() < 0.3
        self.split = self.pick("parts", "parts", "flags", "rows", "rows", "names", "none")
        self.ids_name = self.pick("ids", "ids", "filenames", "img", None)
        self.archive = self.pick(None, None, "zip", "gztar", "one for each part")
        if self.split != "parts" and self.archive == "one for each part":
            self.archive = None
        if self.split == "names":
            self.ids_name = self.ids_name or "ids"
        self.turns = self.pick("none", "none", "all", "some")
        self.is_shuffled = self.ids_name is not None and self.rng.random() < 0.7
        self.plan = {"views": {}, "ids": {}, "samples": self.pick("rows", "columns")}
        for name, values in self.truth.views.items():
            self.plan["views"][name], _ = self.store_array(name, values)
        labels = self.truth.labels
        if (labels.sum(axis=1) == 1).all() and self.rng.random() < 0.5:
            labels = labels.argmax(axis=1)
        self.plan["labels"], label_rows = self.store_array("labels", labels)
        self.store_split(label_rows)
        self.store_strays()

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def store(self, owner, name, values, part=None):
        """Put an array into the file of its owner, and give the reference to it."""
        folder, tail = "in", f"_{part}" if part else ""
        if self.archive == "one for each part" and part:
            folder, tail = part, ""
        if name == "features" and (self.in_one_file or self.suffix == ".npy"):
            name = owner
        elif name == self.ids_name and (self.in_one_file or self.suffix == ".npy"):
            name = f"{owner}_{name}"
        file, inner = (f"{owner}{tail}", name) if not self.in_one_file else ("all", name + tail)
        if self.suffix == ".npy":
            file, inner = name + tail, ""
        self.files.setdefault(Path(folder, file + self.suffix), {})[inner] = values
        packed = {None: "", "gztar": ".tar.gz"}.get(self.archive, ".zip")
        return f"{folder}{packed}/{file}{self.suffix}" + (f":{inner}" if inner else "")

    def store_array(self, owner, values):
        n_images = len(values)
        order = self.rng.permutation(n_images) if self.is_shuffled else np.arange(n_images)
        parts = {None: order}
        if self.split == "parts":
            is_test = self.truth.is_test[order]
            parts = {"train": order[~is_test], "test": order[is_test]}
        is_turned = self.turns == "all" or (self.turns == "some" and self.rng.random() < 0.5)
        if values.shape == (n_images, n_images):
            is_turned = self.plan["samples"] == "columns"
        name = "labels" if owner == "labels" else "features"
        stored, ids = {}, {}
        for part, rows in parts.items():
            stored[part] = self.store(
                owner, name, values[rows].T if is_turned else values[rows], part
            )
            if self.ids_name:
                ids[part] = self.store(owner, self.ids_name, self.truth.ids[rows], part)
        if ids:
            self.plan["ids"][owner] = ids.get(None, ids)
        return stored.get(None, stored), order

    def store_split(self, label_rows):
        is_test = self.truth.is_test[label_rows]
        if self.split == "flags":
            name = self.pick("is_test", "split", "held")
            self.plan["split"] = self.store("labels", name, is_test.astype(np.uint8))
            self.plan["ids"] |= {"split": self.plan["ids"]["labels"]} if self.ids_name else {}
        elif self.split in ("rows", "names"):
            first_row = int(self.rng.integers(2))
            names = self.pick(("train_idx", "test_idx"), ("trainval_loc", "test_loc"), ("a", "b"))
            self.plan["split"] = {"first_row": first_row}
            for part, name, mask in zip(("train", "test"), names, (~is_test, is_test), strict=True):
                rows = self.rng.permutation(np.flatnonzero(mask))
                listed = (
                    rows + first_row if self.split == "rows" else self.truth.ids[label_rows][rows]
                )
                self.plan["split"][part] = self.store("labels", name, listed)
            self.plan["ids"] |= {"split": self.plan["ids"]["labels"]} if self.ids_name else {}

    def store_strays(self):
        strays = {"version": np.array([2]), "weight": self.rng.random(len(self.truth.labels))}
        strays["comment"] = np.array(["made for a test"])
        for name, values in strays.items():
            if (
                self.suffix != ".npy"
                and self.archive != "one for each part"
                and self.rng.random() < 0.3
            ):
                self.store("labels", name, values, "train" if self.split == "parts" else None)

    def write(self):
        """Write the files, and give the sources of an import."""
        for path, arrays in self.files.items():
            path.parent.mkdir(exist_ok=True)
            if self.suffix == ".npy":
                np.save(path, arrays[""])
            elif self.suffix == ".npz":
                np.savez(path, **arrays)
            elif self.suffix == ".mat":
                savemat(
                    path,
                    {k: v.astype(object) if v.dtype.kind == "U" else v for k, v in arrays.items()},
                )
            else:
                with h5py.File(path, "w") as file:
                    for name, values in arrays.items():
                        values = values.astype("S") if values.dtype.kind == "U" else values
                        file.create_dataset(name, data=values, chunks=self.pick(None, True))
        folders = sorted({str(path.parent) for path in self.files})
        if self.archive is None:
            return folders
        kind = "gztar" if self.archive == "gztar" else "zip"
        archives = [Path(shutil.make_archive(each, kind, each)).name for each in folders]
        for folder in folders:
            shutil.rmtree(folder)
        return archives


def assert_is(truth, path, layout):
    """Whatever the order of its rows, each image has its own features, labels, part and id."""
    data = rmsl.load(path)
    assert len(data.views) == len(truth.views)
    read = [np.asarray(view) for view in data.views.values()]
    first = next(iter(truth.views.values()))
    (own,) = (view for view in read if sorted(view[:, 0]) == sorted(first[:, 0]))
    rows = [first[:, 0].tolist().index(value) for value in own[:, 0]]
    for values in truth.views.values():
        assert any(np.array_equal(view, values[rows]) for view in read)
    assert np.array_equal(data.labels, truth.labels[rows]) and data.labeled.all()
    if layout.split == "none":
        assert data.split is None
    else:
        assert np.array_equal(data.split, truth.is_test[rows])
    assert data.ids is None or data.ids == truth.ids[rows].tolist()


@pytest.mark.slow
def test_an_import_gives_the_dataset_or_stops_and_a_plan_gives_it(rmsl_data, tmp_path, monkeypatch):
    n_imported = 0
    for seed in SEEDS:
        (tmp_path / str(seed)).mkdir()
        monkeypatch.chdir(tmp_path / str(seed))
        rng = np.random.default_rng(seed)
        truth = random_dataset(rng)
        layout = Layout(rng, truth)
        sources = layout.write()
        print(seed, layout.plan)

        Path("own.yaml").write_text(yaml.safe_dump({"arrays": layout.plan}))
        assert_is(truth, "own.yaml", layout)

        out = ("guessed.yaml", "guessed.h5")[seed % 2]
        result = rmsl_data("import", "arrays", *sources, "--out", out)
        print(seed, layout.plan, result.out, result.err)
        if result.status == 0:
            n_imported += 1
            assert_is(truth, out, layout)
        else:
            assert result.status == 2 and not Path(out).exists()
    # Stopping is safe, but it must not be the rule.
    assert n_imported > len(SEEDS) / 2
