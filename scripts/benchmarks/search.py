"""A search of 40 candidates on 3 folds: the whole command's CPU time, and what the race loses.

Each method is searched on each dataset with one thread and an empty store. Run it with `--beside`
for the gain in time. With `--against-full`, each search is repeated with tune.race=false, and the
test MAP that the race loses is averaged over the datasets, methods, counts and seeds.
"""

from statistics import fmean

from benchlib.commands import dataset_key, rmsl_run
from benchlib.figures import Figure

SEARCH = ["tune=validation", "tune.budget=40", "tune.folds=3", "jobs=1"]
MOST_LOSS = 0.2


def add_arguments(parser):
    parser.add_argument(
        "datasets", nargs="+", metavar="DATASET[:VIEWS]", help="as in data/mirflickr.h5:LLC+FK"
    )
    parser.add_argument("--methods", nargs="+", default=["rmsl", "sfss"])
    parser.add_argument("--counts", default="5", help="labels per class, as in 3,10")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--train-rows", type=int, default=2000)
    parser.add_argument("--against-full", action="store_true", help="also run with no race")


def run(args):
    common = [*SEARCH, f"labeled_per_class=[{args.counts}]", f"seeds={args.seeds}"]
    common.append(f"n_train={args.train_rows}")
    losses = []
    for number, given in enumerate(args.datasets):
        dataset, _, views = given.partition(":")
        for method in args.methods:
            keys = [*common, dataset_key(dataset), f"views={views or 'all'}", f"method={method}"]
            name = f"{method} on {given.rpartition('/')[2]}"
            raced = rmsl_run(args.scratch / f"{number}-{method}", keys, one_thread=True)
            yield Figure(name, {"CPU seconds": raced.cpu_seconds, "MAP": raced.mean_map()})
            if args.against_full:
                folder = args.scratch / f"{number}-{method}-full"
                full = rmsl_run(folder, [*keys, "tune.race=false"], one_thread=True)
                in_full = {"CPU seconds": full.cpu_seconds, "MAP": full.mean_map()}
                yield Figure(f"{name}, with no race", in_full)
                losses.append(full.mean_map() - raced.mean_map())
    if losses:
        yield Figure("mean MAP that the race loses", fmean(losses), at_most=MOST_LOSS)
