"""What regions add to rmsl_auto's MAP, to the F1 of rmsl-tag, and to the time of an extraction.

The datasets must have been made with `--views siglip --regions`. The extractions run on one thread
with an empty cache.
"""

from pathlib import Path

from benchlib.commands import dataset_key, rmsl_run, run_command
from benchlib.figures import Figure
from benchlib.settings import SEEDS
from benchlib.tagged_photos import answer_up_to, f1_by_tag

import rmsl_cli as rmsl


def add_arguments(parser):
    parser.add_argument("datasets", nargs="*", help="dataset files with regions")
    parser.add_argument("--least-gain", type=float, default=1.5, help="in MAP, with the names")
    parser.add_argument("--photos", type=Path, help="a folder of .jpg files, to time an extraction")
    parser.add_argument("--count", type=int, default=100, help="of those photos")


def map_by_count(folder, dataset, names, regions):
    counts = "[0,1,5,15]" if names else "[1,5,15]"
    keys = [dataset_key(dataset), "method=rmsl_auto", f"labeled_per_class={counts}"]
    keys += [f"method.names={names}", f"method.regions={regions}", f"seeds={SEEDS}"]
    frame = rmsl_run(folder, keys).results()
    return 100 * frame.groupby("labeled_per_class")["map"].mean().rename(str)


def f1_by_answers(path, regions):
    """The loop on the test photos, whose labels give the answers. An unknown label is a no."""
    dataset = rmsl.load(path)
    rows = dataset.split == 1
    truth = dataset.labels[rows]
    loop = rmsl.Loop(
        dataset.views["siglip"][rows],
        dataset.classes,
        dataset.class_vectors["siglip"],
        regions=dataset.regions["siglip"][rows] if regions else None,
    )
    marks = answer_up_to((0, 10, 40), loop, truth)
    return {f"{mark} answers": f1_by_tag(loop.keywords(), truth).mean() for mark in marks}


def extraction_seconds(args, *options):
    folder = args.scratch / "".join(["extract", *options])
    (folder / "photos").mkdir(parents=True)
    lines = ["image,tags"]
    for number, photo in enumerate(sorted(args.photos.glob("*.jpg"))[: args.count]):
        (folder / "photos" / photo.name).write_bytes(photo.read_bytes())
        lines.append(f"{photo.name},{'dog' if number % 2 else 'cat'}")
    (folder / "tags.csv").write_text("\n".join(lines))
    words = ["extract", "photos", "--tags", "tags.csv", "--views", "siglip", "--out", "made.h5"]
    words += ["--cache", "cache", "--jobs", "1", *options]
    return run_command(folder, "rmsl-data", words).cpu_seconds


def run(args):
    for number, dataset in enumerate(args.datasets):
        for names in (True, False):
            name = f"{Path(dataset).stem}, {'with' if names else 'without'} names"
            folder = args.scratch / str(number)
            whole, both = (map_by_count(folder, dataset, names, use) for use in (False, True))
            yield Figure(f"{name}, whole photos", whole.to_dict())
            yield Figure(f"{name}, with regions", both.to_dict())
            least = args.least_gain if names else None
            yield Figure(f"{name}, gain", (both - whole).to_dict(), at_least=least)
        for name, regions in (("whole photos", False), ("with regions", True)):
            yield Figure(f"{Path(dataset).stem}, F1, {name}", f1_by_answers(dataset, regions))
    if args.photos:
        plain, with_regions = extraction_seconds(args), extraction_seconds(args, "--regions")
        yield Figure("CPU seconds", {"whole photos": plain, "with regions": with_regions})
        yield Figure("the cost of regions", with_regions / plain, at_most=1.1)
