"""RKML at a million images, streamed from HDF5, against its bare matrix products.

The data is generated, with class structure. The bare products are the ones that the fit and the
vote need, in the same precision, timed on a few blocks of rows before and after the run and
scaled to all rows. Reading, exponentials, the eigendecomposition and sorting are not among them.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from benchlib import hardware_line, in_child, verdict, write_generated

from rmsl_cli import RKML
from rmsl_cli.arrays import row_blocks
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.evaluation.precision_recall import annotation_measures
from rmsl_cli.methods.rkml.solve import MOMENT_BLOCK_BYTES, working_precision
from rmsl_cli.numerics.view import View


def fit_and_vote(path: Path, args: argparse.Namespace) -> dict[str, Any]:
    """Fit to the training rows of the file and annotate its test rows."""
    with h5py.File(path) as file:
        X, labels, n = file["views/X"], file["labels"].astype(np.int8), args.images
        dataset = Dataset(str(path), {"X": X}, np.empty((len(X), 0)), [], np.ones(len(X), bool))
        whole = View(lambda rows: dataset.read("X", rows), X.shape)
        train, test = whole.subset(np.arange(n)), whole.subset(np.arange(n, len(X)))
        Y, truth = labels[:n], labels[n:]
        counts = Y.sum(axis=0)
        # 0/1 becomes -1/1 in place: at full size the labels are a gigabyte.
        Y *= 2
        Y -= 1
        start = time.perf_counter()
        model = RKML(n_landmarks=args.landmarks, semantic_rank=args.semantic_rank, k=args.k)
        model.fit([train], Y)
        fitted = time.perf_counter()
        scores = model.decision_function([test])
        return {
            "fit": fitted - start,
            "vote": time.perf_counter() - fitted,
            "ap_at_1": annotation_measures(truth, scores, counts)["ap_at_1"],
            "commonest": truth[:, counts.argmax()].mean(),
        }


def bare_seconds(args: argparse.Namespace, dtype: Any) -> float:
    """The time of the products alone for all rows, from `--sample-blocks` blocks of them."""
    rows = next(row_blocks(args.images, args.landmarks, MOMENT_BLOCK_BYTES)).stop
    rng = np.random.default_rng(0)
    X, landmarks, T, G, queries = (
        rng.random(shape, dtype)
        for shape in [
            (rows, args.features),
            (args.landmarks, args.features),
            (rows, args.semantic_rank),
            (args.landmarks, args.semantic_rank),
            (args.test_images, args.semantic_rank),
        ]
    )
    C, gram = X @ landmarks.T, np.ones((args.landmarks, args.landmarks), dtype)
    similarity = queries @ T.T
    start = time.perf_counter()
    for _ in range(args.sample_blocks):
        np.matmul(X, landmarks.T, out=C)
        np.matmul(C.T, C, out=gram)
        C.T @ T
        np.matmul(X, landmarks.T, out=C)
        np.matmul(queries, (C @ G).T, out=similarity)
    return (time.perf_counter() - start) * args.images / (rows * args.sample_blocks)


def main() -> int:
    """Run the benchmark; the exit status says whether both targets are met."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default, meaning in [
        ("images", 1_000_000, "training images"),
        ("test-images", 2000, "images annotated by the vote"),
        ("features", 1000, "columns of the view"),
        ("tags", 1000, "number of tags"),
        ("landmarks", 5000, "Nystrom samples"),
        ("semantic-rank", 100, "dimensions of the embedding"),
        ("k", 500, "neighbours that vote"),
        ("sample-blocks", 2, "blocks that the bare products are timed on, before and again after"),
    ]:
        parser.add_argument(f"--{name}", type=int, default=default, help=f"{meaning} ({default})")
    parser.add_argument("--folder", type=Path, help="where the 4 GB file goes (a temporary one)")
    args = parser.parse_args()
    if args.landmarks >= args.images or args.semantic_rank > args.tags:
        parser.error("--landmarks must be below --images, and --semantic-rank at most --tags")
    dtype = working_precision(args.images, args.landmarks)

    print(hardware_line())
    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        path = Path(folder, "generated.h5")
        write_generated(path, args.images, args.test_images, {"X": args.features}, args.tags)
        before = bare_seconds(args, dtype)
        run = in_child(fit_and_vote, path, args)
        after = bare_seconds(args, dtype)
    result, bare = run.result, (before + after) / 2
    total = result["fit"] + result["vote"]
    print(
        f"{args.images:,} x {args.features:,} generated images, {args.tags:,} tags, "
        f"{args.landmarks:,} landmarks, {args.semantic_rank} dimensions, {np.dtype(dtype)}\n"
        f"fit {result['fit']:.1f} s; vote for {args.test_images:,} images {result['vote']:.1f} s\n"
        f"bare products {bare:.1f} s ({before:.1f} before the run and {after:.1f} after it, "
        f"each scaled from {args.sample_blocks} blocks)\n"
        f"AP@1 {result['ap_at_1']:.1%}; the commonest tag alone gives {result['commonest']:.1%}"
    )
    fast = verdict(f"{total / bare:.2f}x the bare products, at most 1.5x", total <= 1.5 * bare)
    small = verdict(f"peak memory {run.peak_gb:.2f} GB, under 4 GB", run.peak_gb < 4)
    return 0 if fast and small else 1


if __name__ == "__main__":
    sys.exit(main())
