"""One RMSL fit to as many training images as NUS-WIDE has, streamed from a dataset file.

The data is generated, and the file takes 5.5 GB. RMSL has its defaults and 5 labels per class.
"""

from benchlib.figures import Figure
from benchlib.generated import write_generated
from benchlib.settings import NUSWIDE_CLASSES, NUSWIDE_TRAIN, PAPER_WIDTH
from benchlib.streaming import graph_recall, streamed_scores, streamed_views
from benchlib.timing import in_child, measure

from rmsl_cli import RMSL, load
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split
from rmsl_cli.metrics import mean_average_precision
from rmsl_cli.numerics.graph import laplacian

TEST_ROWS = 5000


def add_arguments(parser):
    parser.add_argument("--train-rows", type=int, default=NUSWIDE_TRAIN)
    parser.add_argument("--width", type=int, default=PAPER_WIDTH, help="of each of the two views")
    parser.add_argument("--classes", type=int, default=NUSWIDE_CLASSES)


def fit(path) -> list[Figure]:
    model = RMSL()
    with load(path) as dataset:
        split = make_split(dataset, Protocol(n_train="all"))
        scaling = measure(streamed_views, dataset, split.train, split.test)
        train, test = scaling.result
        graphs = measure(lambda: [laplacian(view, model.k) for view in train])
        solver = measure(model.fit, train, split.train_labels)
        recalls = [100 * graph_recall(view, model.k) for view in train]
        test_map = mean_average_precision(split.test_labels, streamed_scores(model, test))
    seconds = {"scaling": scaling.seconds, "graphs": graphs.seconds, "solver": solver.seconds}
    return [
        Figure("seconds", seconds),
        Figure("minutes in all", sum(seconds.values()) / 60, at_most=60),
        Figure("peak GB", solver.peak_gb, at_most=12),
        Figure("true neighbours in the graphs (%)", dict(zip("AB", recalls, strict=True))),
        Figure("MAP", {"RMSL": 100 * test_map, "chance": 100 * split.test_labels.mean()}),
    ]


def run(args):
    path, widths = args.scratch / "generated.h5", dict.fromkeys("AB", args.width)
    write_generated(path, args.train_rows, TEST_ROWS, widths, args.classes)
    yield from in_child(fit, path).result
