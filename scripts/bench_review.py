"""The review's speed and memory on generated features: 100,000 photos, 50 tags, 2,000 answers.

It times what the server does for the page, with the write to disk, but no photo is decoded.
"""

import argparse
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from benchlib import generated_labels, hardware_line, peak_gb, verdict

from rmsl_cli.arrays import row_blocks
from rmsl_cli.features.collection import Collection, Workspace
from rmsl_cli.features.photos import Photo
from rmsl_cli.methods.loop.loop import Loop
from rmsl_cli.tagging.answers import Answers, Given
from rmsl_cli.tagging.brought import take_up_file
from rmsl_cli.tagging.desk import Desk
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.pixel_hashes import PixelDigests
from rmsl_cli.tagging.session import Session
from rmsl_cli.tagging.verdicts import Verdict

WIDTH, N_TAGS, ROUNDS = 768, 50, 10


def generated(n_photos):
    """Features, class vectors that point roughly at the tags' looks, and the truth."""
    rng, truth = np.random.default_rng(0), generated_labels(n_photos, N_TAGS)
    looks = rng.standard_normal((N_TAGS, WIDTH), np.float32)
    features = rng.standard_normal((n_photos, WIDTH), np.float32)
    for block in row_blocks(n_photos, WIDTH):
        features[block] += truth[block].astype(np.float32) @ looks / 5
    return features, looks + 1.5 * rng.standard_normal(looks.shape), truth


def timed(function, *args):
    start = time.perf_counter()
    return function(*args), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--answers", type=int, default=2000)
    args = parser.parse_args()
    print(hardware_line())
    features, vectors, truth = generated(args.photos)
    classes = [f"tag {tag}" for tag in range(N_TAGS)]
    loop, seconds = timed(Loop, features, classes, vectors)
    print(f"making the loop: {seconds:.1f} s")

    asking, verdicts = [], []
    for _ in range(4):
        for row, tag in loop.ask(args.answers // 4):
            present = bool(truth[row, tag])
            loop.answer(row, tag, present)
            verdicts.append(Verdict(f"{row}.jpg", classes[tag], present, "", "", "question", ""))
        asking.append(timed(loop.ask, 20)[1])

    digests = [f"{row:032x}" for row in range(args.photos)]
    photos = [Photo(f"{row}.jpg", Path()) for row in range(args.photos)]
    pixels = [PixelDigests(digest, digest) for digest in digests]
    pictures = Pictures.of(Collection(photos, digests, Workspace()), pixels)
    with tempfile.TemporaryDirectory(dir=".") as folder:
        given = Given(classes, np.zeros(truth.shape, np.int8))
        answers = Answers(pictures, given, Path(folder), Path(folder, "predicted.csv"))
        with answers.log.editing() as history:
            take_up_file(history, Path(folder, "earlier.csv"), verdicts)
        desk = Desk(Session(answers, SimpleNamespace(loop=lambda _: loop)), 5, None, str)
        print(f"all probabilities, once at the start: {timed(loop.probabilities)[1]:.1f} s")
        taking, rounds = [], []
        for _ in range(ROUNDS):
            reply, seconds = timed(desk.questions)
            rounds.append(seconds)
            for photo in reply["photos"]:
                name = photo["chips"][0]["tag"]
                present = bool(truth[int(photo["id"], 16), classes.index(name)])
                taking.append(timed(desk.answer, photo["id"], name, present, "question")[1])

    def within(what, times, limit):
        claim = f"{what}: median {np.median(times):.3f} s, longest {max(times):.3f} s"
        return verdict(f"{claim}, for {limit} s", max(times) < limit)

    met = [
        within("an answer is on disk", taking, 0.1),
        within("the page's next questions", rounds, 1),
        within(f"Loop.ask(20) after {args.answers // 4} new answers", asking, 1),
        verdict(f"peak memory: {peak_gb():.2f} GB, for 3 GB", peak_gb() < 3),
    ]
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
