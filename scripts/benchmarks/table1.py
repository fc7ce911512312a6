"""Table I at NUS-WIDE's shape, on generated features: the whole command.

The dataset file takes 12 GB with a quarter of the test rows, which is the default.
"""

from benchlib.commands import rmsl_run
from benchlib.figures import Figure
from benchlib.generated import write_generated
from benchlib.settings import (
    NUSWIDE_CLASSES,
    NUSWIDE_TEST,
    NUSWIDE_TRAIN,
    NUSWIDE_VIEWS,
    PAPER_WIDTH,
)


def add_arguments(parser):
    add_shape_arguments(parser, NUSWIDE_TEST // 4)


def add_shape_arguments(parser, test_rows):
    parser.add_argument("--train-rows", type=int, default=NUSWIDE_TRAIN)
    parser.add_argument("--test-rows", type=int, default=test_rows)
    parser.add_argument("--width", type=int, default=PAPER_WIDTH)


def make_table(data_folder, folder):
    keys = ["experiment=table1", "dataset=nuswide", "seeds=1", f"data_dir={data_folder}"]
    return rmsl_run(folder, keys)


def run(args):
    path, widths = args.scratch / "nuswide.h5", dict.fromkeys(NUSWIDE_VIEWS, args.width)
    write_generated(path, args.train_rows, args.test_rows, widths, NUSWIDE_CLASSES)
    table = make_table(args.scratch, args.scratch)
    yield Figure("cells", len(table.results()))
    yield Figure("seconds", table.seconds)
    yield Figure("peak GB", table.peak_gb)
    yield Figure("mean MAP", table.mean_map())
