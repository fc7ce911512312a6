"""What do weak views cost beside a network's? MAP at 5 labels per class, at the defaults."""

import numpy as np
from benchlib.figures import Figure
from benchlib.settings import SEEDS

import rmsl_cli as rmsl

METHODS = ("rmsl_auto", "rmsl_kernel", "kernel_ridge")
NOISE_WIDTHS = (16, 1024)
ALLOWED_LOSS = 1.0


def add_arguments(parser):
    parser.add_argument("file")
    parser.add_argument("network", help="the strong view")
    parser.add_argument("weak", nargs="+", help="the hand-crafted views")
    parser.add_argument("--seeds", type=int, default=SEEDS)


def run(args):
    with rmsl.load(args.file) as data:
        rows, rng = np.arange(len(data)), np.random.default_rng(0)
        strong, weak = ({v: data.read(v, rows) for v in vs} for vs in ([args.network], args.weak))
    noise = {f"noise{width}": rng.normal(size=(len(rows), width)) for width in NOISE_WIDTHS}
    estimators, ours = {name: rmsl.estimator(name) for name in METHODS}, {}
    for added in ({}, weak, noise):
        dataset = rmsl.from_arrays(strong | added, data.labels, split=data.split)
        frame = rmsl.compare(dataset, estimators, labeled_per_class=5, seeds=args.seeds).frame
        means = 100 * frame.groupby("method", sort=False)["map"].mean()
        views = "+".join(strong | added)
        yield Figure(views, means.to_dict())
        ours[views] = means["rmsl_auto"]
    alone = ours.pop(args.network)
    for views, value in ours.items():
        yield Figure(f"rmsl_auto's loss with {views}", alone - value, at_most=ALLOWED_LOSS)
