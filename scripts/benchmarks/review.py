"""The review's speed and memory on generated features: 100,000 photos, 50 tags, 2,000 answers.

It times what the server does for the page, with the write to disk, but no photo is decoded.
"""

import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from benchlib.figures import Figure
from benchlib.generated import generated_labels
from benchlib.timing import measure, peak_gb

from rmsl_cli import Loop
from rmsl_cli.features.collection import Collection, Workspace
from rmsl_cli.features.photos import Photo
from rmsl_cli.tagging.answers import Answers, GivenTags
from rmsl_cli.tagging.brought import take_up_file
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.pixel_hashes import PixelDigests
from rmsl_cli.tagging.review import LiveReview
from rmsl_cli.tagging.session import Session
from rmsl_cli.tagging.verdicts import Verdict
from rmsl_cli.utils.arrays import row_blocks

WIDTH, N_TAGS, ROUNDS = 768, 50, 10


def generated(n_photos):
    """Features, class vectors that point roughly at the tags' looks, and the truth."""
    rng, truth = np.random.default_rng(0), generated_labels(n_photos, N_TAGS)
    looks = rng.standard_normal((N_TAGS, WIDTH), np.float32)
    features = rng.standard_normal((n_photos, WIDTH), np.float32)
    for block in row_blocks(n_photos, WIDTH):
        features[block] += truth[block].astype(np.float32) @ looks / 5
    return features, looks + 1.5 * rng.standard_normal(looks.shape), truth


def add_arguments(parser):
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--answers", type=int, default=2000)


def run(args):
    features, vectors, truth = generated(args.photos)
    classes = [f"tag {tag}" for tag in range(N_TAGS)]
    making = measure(Loop, features, classes, vectors)
    loop = making.result
    yield Figure("seconds to make the loop", making.seconds)

    asking, verdicts = [], []
    for _ in range(4):
        for row, tag in loop.ask(args.answers // 4):
            present = bool(truth[row, tag])
            loop.answer(row, tag, present)
            verdicts.append(Verdict(f"{row}.jpg", classes[tag], present, "", "", "question", ""))
        asking.append(measure(loop.ask, 20).seconds)

    digests = [f"{row:032x}" for row in range(args.photos)]
    photos = [Photo(f"{row}.jpg", Path()) for row in range(args.photos)]
    pixels = [PixelDigests(digest, digest) for digest in digests]
    pictures = Pictures.of(Collection(photos, digests, Workspace()), pixels)
    with tempfile.TemporaryDirectory(dir=".") as folder:
        given = GivenTags(classes, np.zeros(truth.shape, np.int8))
        answers = Answers(pictures, given, Path(folder), Path(folder, "predicted.csv"))
        with answers.log.editing() as history:
            take_up_file(history, Path(folder, "earlier.csv"), verdicts)
        live_review = LiveReview(
            Session(answers, SimpleNamespace(loop=lambda _: loop)), 5, None, str
        )
        yield Figure("seconds for all probabilities, once", measure(loop.probabilities).seconds)
        taking, rounds = [], []
        for _ in range(ROUNDS):
            reply = measure(live_review.questions)
            rounds.append(reply.seconds)
            for photo in reply.result["photos"]:
                name = photo["chips"][0]["tag"]
                present = bool(truth[int(photo["id"], 16), classes.index(name)])
                taking.append(
                    measure(live_review.answer, photo["id"], name, present, "question").seconds
                )

    for what, times, limit in [
        ("until an answer is on disk", taking, 0.1),
        ("for the page's next questions", rounds, 1),
        (f"for Loop.ask(20) after {args.answers // 4} new answers", asking, 1),
    ]:
        seconds = {"median": np.median(times), "longest": max(times)}
        yield Figure(f"seconds {what}", seconds, at_most=limit)
    yield Figure("peak GB", peak_gb(), at_most=3)
