"""Table I, untuned, on a real dataset or at NUS-WIDE's shape: the whole command.

A dataset is given by its name, as in `table1 corel5k --data-dir data`, so that its config's views
and parameters apply. It runs with one worker and one thread. Beside a commit, each cell's MAP must
agree with that commit's to 0.1 points.

Without a dataset, features are generated. Their file takes 12 GB with a quarter of the test rows,
which is the default.
"""

from pathlib import Path

from benchlib.commands import dataset_key, rmsl_run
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
    parser.add_argument("dataset", nargs="?", help="a dataset's name or file")
    parser.add_argument("--data-dir", type=Path, default=Path("data"), help="where named ones are")
    add_shape_arguments(parser, NUSWIDE_TEST // 4)


def add_shape_arguments(parser, test_rows):
    parser.add_argument("--train-rows", type=int, default=NUSWIDE_TRAIN)
    parser.add_argument("--test-rows", type=int, default=test_rows)
    parser.add_argument("--width", type=int, default=PAPER_WIDTH)


def make_table(data_folder, folder, *more_keys):
    keys = ["experiment=table1", "dataset=nuswide", "seeds=1", f"data_dir={data_folder}"]
    return rmsl_run(folder, [*keys, *more_keys])


def name_of(cell):
    fusion = " (late fusion)" if cell.fusion == "late" else ""
    return f"{cell.method} on {cell.views}{fusion} at {cell.labeled_per_class} per class"


def run(args):
    if args.dataset:
        keys = ["experiment=table1", dataset_key(args.dataset), "seeds=1", "jobs=1"]
        keys.append(f"data_dir='{args.data_dir.resolve()}'")
        table = rmsl_run(args.scratch, keys, one_thread=True)
    else:
        path, widths = args.scratch / "nuswide.h5", dict.fromkeys(NUSWIDE_VIEWS, args.width)
        write_generated(path, args.train_rows, args.test_rows, widths, NUSWIDE_CLASSES)
        table = make_table(args.scratch, args.scratch)
    cells = table.results()
    yield Figure("cells", len(cells))
    yield Figure("seconds", table.seconds)
    yield Figure("CPU seconds", table.cpu_seconds)
    yield Figure("peak GB", table.peak_gb)
    yield Figure("mean MAP", table.mean_map())
    of_cells = {name_of(cell): 100 * cell.map for cell in cells.itertuples()}
    yield Figure("MAP", of_cells, agrees_within=0.1)
