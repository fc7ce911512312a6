"""Extracting VGG-16's two layers on a GPU: photos a second of the whole command, and agreement.

The photos of a folder are repeated up to --photos, each copy with bytes of its own, so that the
cache spares none. The weights are random, which changes no time and needs no download. The cosine
is the least between a row from the GPU and the same photo's from ONNX Runtime on the CPU.
"""

from itertools import cycle, islice
from pathlib import Path

import h5py
import numpy as np
from benchlib.commands import run_command
from benchlib.figures import Figure

LAYERS = ("vgg16_fc6", "vgg16_fc7")
COMPARED = 64


def add_arguments(parser):
    parser.add_argument("folder", type=Path, help="a folder of JPEG photos")
    parser.add_argument("--photos", type=int, default=100_000, help="how many to extract")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--fast", action="store_true", help="extract in bfloat16")


def write_photos(originals, count, folder):
    (folder / "photos").mkdir(parents=True)
    for number, content in enumerate(islice(cycle(originals), count)):
        # A decoder stops at the JPEG's end mark.
        (folder / f"photos/{number}.jpg").write_bytes(content + b"%d" % number)
    lines = [f"{number}.jpg,{'even' if number % 2 == 0 else 'odd'}" for number in range(count)]
    (folder / "tags.csv").write_text("\n".join(["image,tags", *lines]))


def write_weights(path):
    import timm
    from safetensors.torch import save_file

    save_file(timm.create_model("vgg16").state_dict(), path)


def extract(folder, weights, name, *options):
    """The command's cost, and the first rows of both layers."""
    views = ",".join(f"{layer}={weights}" for layer in LAYERS)
    words = ["extract", "photos", "--tags", "tags.csv", "--views", views, "--out", f"{name}.h5"]
    cost = run_command(folder, "rmsl-data", [*words, "--cache", name, *options])
    with h5py.File(folder / f"{name}.h5") as made:
        rows = np.vstack([made["views"][layer][:COMPARED] for layer in LAYERS]).astype(float)
    return cost, rows / np.linalg.norm(rows, axis=1, keepdims=True)


def run(args):
    originals = [path.read_bytes() for path in sorted(args.folder.glob("*.jpg"))]
    weights = args.scratch / "vgg16.safetensors"
    write_weights(weights)
    write_photos(originals, COMPARED, args.scratch / "few")
    write_photos(originals, args.photos, args.scratch / "all")
    _, expected = extract(args.scratch / "few", weights, "cpu", "--device", "cpu")
    options = ["--device", args.device, *(["--fast"] if args.fast else [])]
    cost, rows = extract(args.scratch / "all", weights, "gpu", *options)
    yield Figure("photos a second", args.photos / cost.seconds, at_least=1000)
    yield Figure("the command", {"seconds": cost.seconds, "peak GB of its own": cost.peak_gb})
    yield Figure(
        "1 - cosine", 1 - (rows * expected).sum(1).min(), at_most=1e-2 if args.fast else 1e-4
    )
