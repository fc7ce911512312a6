"""Small programs that stand for other people's methods. None imports the package."""

import sys
from pathlib import Path

import yaml

# Ridge regression on the joined views, which also keeps a copy of every file that it is given.
RIDGE = """
import os, shutil, sys, uuid
import numpy as np

data, split, out, alpha = sys.argv[1:5]
if seen := os.environ.get("SEEN"):
    copy = os.path.join(seen, uuid.uuid4().hex)
    shutil.copyfile(data, copy + ".data")
    shutil.copyfile(split, copy + ".split")
data, split = np.load(data), np.load(split)
train, test = (np.hstack([data[f"{p}_{v}"] for v in data["views"]]) for p in ("train", "test"))
labelled = split["train_labels"].any(axis=1)
X, Y = train[labelled], split["train_labels"][labelled]
centred = X - X.mean(axis=0)
W = np.linalg.solve(centred.T @ centred + float(alpha) * np.eye(X.shape[1]), centred.T @ Y)
np.savez(out, rows=split["test"], scores=(test - X.mean(axis=0)) @ W + Y.mean(axis=0))
"""


def write_program(source=RIDGE, name="theirs", folder="mine", **config):
    """A method folder with one program, and the arguments that make rmsl-run use it."""
    methods = Path(folder, "method")
    methods.mkdir(parents=True, exist_ok=True)
    (methods / f"{name}_train.py").write_text(source)
    run = [sys.executable, f"{name}_train.py", "{data}", "{split}", "{scores}", "{alpha}"]
    config = {"method": "command", "run": run, "alpha": 2.0} | config
    (methods / f"{name}.yaml").write_text(yaml.safe_dump(config))
    return "--config-dir", folder
