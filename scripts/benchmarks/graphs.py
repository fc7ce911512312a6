"""Neighbour graphs of NUS-WIDE's size, and the growth of RMSL's time, on tiles of real photos.

Each photo gives 12 tiles, so MIRFLICKR's photos are enough. Pixels has few directions that matter,
Gradients has many, and Layer is as wide as a network's features. Times are in CPU seconds.
"""

import warnings
from pathlib import Path

import numpy as np
from benchlib.figures import Figure
from benchlib.tiles import layer_view, tile_views
from benchlib.timing import measure

from rmsl_cli import RMSL
from rmsl_cli.numerics.graph import adjacency
from rmsl_cli.numerics.view import View

K = RMSL().k
N_QUERIES = 1000
VIEWS = ("Pixels", "Gradients", "Layer")


def add_arguments(parser):
    parser.add_argument("photos", type=Path, help="a folder of .jpg files")
    parser.add_argument("--rows", type=int, default=160_000, help="of each graph")
    parser.add_argument("--views", nargs="*", choices=VIEWS, default=VIEWS, help="for the graphs")
    parser.add_argument("--width", type=int, default=2048, help="of the view Layer")
    parser.add_argument("--sizes", type=int, nargs=2, default=[5000, 50_000], help="of RMSL's fits")


def recall(X, graph):
    """The share of the true K nearest neighbours that the graph joins to a sample of the images."""
    queries = np.random.default_rng(1).permutation(len(X))[:N_QUERIES]
    half_norms = 0.5 * np.einsum("ij,ij->i", X, X)
    held = []
    for rows in np.array_split(queries, 5):
        for row, scores in zip(rows, half_norms - X[rows] @ X.T, strict=True):
            scores[row] = np.inf
            # Of equally near images, such as blank tiles, any will do.
            is_near = scores <= np.partition(scores, K - 1)[K - 1]
            held.append(min(K, np.count_nonzero(is_near[graph[[row]].indices])))
    return np.mean(held) / K


def seconds_of_fit(views, n):
    """RMSL's time with 5 labels for each of 10 made-up classes, on views of variance 1."""
    Y = np.zeros((n, 10))
    Y[:50] = 2 * np.tile(np.eye(10), (5, 1)) - 1
    scaled = [X[:n] / X[:n].var(axis=0).sum() ** 0.5 for X in views.values()]
    return measure(RMSL().fit, scaled, Y).cpu_seconds


def run(args):
    small, big = sorted(args.sizes)
    views = tile_views(args.photos, max(big, args.rows if args.views else 0))
    # The figures show what a warning of poor recall would say.
    warnings.filterwarnings("ignore", "the approximate graph")

    seconds = {f"{n:,}": seconds_of_fit(views, n) for n in (small, big)}
    yield Figure("RMSL's seconds", seconds)
    growth = seconds[f"{big:,}"] / seconds[f"{small:,}"]
    yield Figure("growth in RMSL's time", growth, at_most=1.2 * big / small)

    for name in args.views:
        X = (layer_view(views, args.width) if name == "Layer" else views[name])[: args.rows]
        X = X - X.mean(axis=0)
        graph = measure(adjacency, View.of(X), K)
        yield Figure(f"{name}, seconds", graph.cpu_seconds)
        yield Figure(f"{name}, true neighbours (%)", 100 * recall(X, graph.result), at_least=95)
