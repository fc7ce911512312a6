"""Write models.zip: a small saved model of every method, with the scores that it gives.

Run it only to add a method. The models that are there stand for users' files, and stay. To record
a new method again before it is committed, first run `git restore tests/released/models.zip`.
"""

import io
import tempfile
import zipfile
from pathlib import Path

import numpy as np

import rmsl_cli as rmsl
from rmsl_cli.methods.registry import METHODS

ARCHIVE = Path(__file__).with_name("models.zip")


def images(n):
    """Two views of three classes, from no random generator, whose stream could change."""
    labels = np.eye(3)[np.arange(n) % 3]
    noise = np.sin(np.arange(n * 3).reshape(n, 3) ** 2)
    return [labels + 0.3 * noise, 5 * labels[:, ::-1] + noise[::-1]], labels


if __name__ == "__main__":
    views, labels = images(36)
    with (
        zipfile.ZipFile(ARCHIVE, "a", zipfile.ZIP_LZMA) as archive,
        tempfile.TemporaryDirectory() as store,
    ):
        new = [name for name in METHODS if f"{name}.npz" not in archive.namelist()]
        if not new:
            raise SystemExit(f"{ARCHIVE.name} already has every method, and none is replaced.")
        names = {"A": np.eye(3), "B": np.eye(3)[::-1]}
        by_name = dict(zip(names, views, strict=True))
        data = rmsl.from_arrays(by_name, labels, split=np.arange(36) >= 30, class_vectors=names)
        results = rmsl.compare(
            data, new, labeled_per_class=8, seeds=1, save=["scores", "models"], store=store
        )
        for record in results.records:
            archive.write(results.files[record.files["model_file"]], f"{record.method}.npz")
            np.save(
                scores := io.BytesIO(),
                np.load(results.files[record.files["scores_file"]])["scores"],
            )
            archive.writestr(f"{record.method}.npy", scores.getvalue())
