"""A sweep that the store holds already: the whole command, on the digits."""

import shutil

from benchlib.commands import rmsl_run
from benchlib.figures import Figure


def add_arguments(parser):
    parser.add_argument("--mus", type=int, default=15, help="values of mu")
    parser.add_argument("--gammas", type=int, default=10, help="values of gamma")


def run(args):
    sweep = ["-m", f"method.mu=range(1,{args.mus + 1})", f"method.gamma=range(1,{args.gammas + 1})"]
    sweep += ["n_train=100", "seeds=1"]
    yield Figure("mean MAP", rmsl_run(args.scratch, sweep).mean_map())
    yield Figure("seconds into its own output folder", rmsl_run(args.scratch, sweep).seconds)
    shutil.rmtree(args.scratch / "out")
    yield Figure("seconds into an empty one", rmsl_run(args.scratch, sweep).seconds)
