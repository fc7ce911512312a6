"""Seconds per photo on one core for LLC plus FK, with encoders of the paper's sizes.

Encoding costs the same whatever the encoders were fitted to, so the vocabulary and the mixture are
drawn from the photos' own descriptors and the last projection is random. Decoding is included.
"""

import time
from pathlib import Path

import numpy as np
from benchlib.figures import Figure
from sklearn.datasets import load_sample_images
from threadpoolctl import threadpool_limits

from rmsl_cli.features.encoder import BATCH_PHOTOS, Batch
from rmsl_cli.features.photos import Photo, find_photos
from rmsl_cli.features.sift import descriptors as sift
from rmsl_cli.features.sift import handcrafted
from rmsl_cli.features.sift.fitting import fit_pca


def add_arguments(parser):
    parser.add_argument("source", nargs="?", type=Path, help="photos (default: scikit-learn's two)")
    parser.add_argument("--photos", type=int, default=64, help="how many to encode")
    parser.add_argument("--sift-step", type=int, default=sift.DEFAULT_STEP)


def full_size_encoders(descriptors: np.ndarray, step: int) -> list[handcrafted.SiftEncoder]:
    rng, gaussians = np.random.default_rng(0), handcrafted.GAUSSIANS
    words = rng.choice(descriptors, handcrafted.WIDTHS["LLC"])
    centre, axes = fit_pca(descriptors, handcrafted.REDUCED_LENGTH)
    points = descriptors @ axes
    length = 2 * gaussians * points.shape[1]
    fisher = {
        "sift_centre": centre,
        "sift_axes": axes,
        "weights": np.full(gaussians, 1 / gaussians),
        "means": rng.choice(points, gaussians).astype(np.float64),
        "variances": np.tile(points.var(axis=0, dtype=np.float64) / 2, (gaussians, 1)),
        "centre": np.zeros(length, np.float32),
        "axes": rng.random((length, handcrafted.WIDTHS["FK"]), np.float32),
    }
    grid = {"sift_step": step, "sift_side": sift.DEFAULT_SIDE}
    return [
        handcrafted.SiftEncoder({"kind": "LLC"} | grid, {"words": words}),
        handcrafted.SiftEncoder({"kind": "FK"} | grid, fisher),
    ]


def run(args):
    if args.source:
        found = find_photos(args.source).photos
    else:
        found = [Photo(name, Path(name)) for name in load_sample_images().filenames]
    photos = [found[row * len(found) // args.photos] for row in range(args.photos)]

    greys = [sift.grey_levels(photo.decode(), sift.DEFAULT_SIDE) for photo in photos[:8]]
    descriptors = np.concatenate([sift.dense_sift(grey, args.sift_step) for grey in greys])
    per_photo = len(descriptors) // len(greys)
    encoders = full_size_encoders(descriptors, args.sift_step)
    for encoder in encoders:
        encoder.prepare()

    with threadpool_limits(1):
        start = time.process_time()
        for first in range(0, len(photos), BATCH_PHOTOS):
            batch = Batch([photo.decode() for photo in photos[first : first + BATCH_PHOTOS]])
            for encoder in encoders:
                encoder.encode(batch)
        seconds = (time.process_time() - start) / len(photos)
    yield Figure("descriptors a photo", per_photo)
    yield Figure("CPU seconds a photo", seconds, at_most=0.25)
