"""A program that tags photos through the Python interface of release f73527c, and nothing newer.

Run with that release in an empty folder, it prints tagging_f73527c.json.
"""

import json
from pathlib import Path

import numpy as np
from PIL import Image
from rmsl_cli.features.networks.graph import PIXELS, Graph
from rmsl_cli.tagging.keywords import keywords_csv
from rmsl_cli.tagging.learn import known_labels, learn, learnable
from rmsl_cli.tagging.model import Calibration, Context, fit_scorer, score
from rmsl_cli.tagging.result import Result
from rmsl_cli.tagging.review import Review, held_out_scores
from rmsl_cli.tagging.saved import load_tagger, save_tagger
from rmsl_cli.tagging.sheet import Card, write_sheet

from rmsl_cli.data.tags import read_tags
from rmsl_cli.features.collection import Workspace, check_photos
from rmsl_cli.features.photos import find_photos
from rmsl_cli.features.views import Options, plan_views

COLOURS = ["red", "green", "blue"]
N_PHOTOS = 27
N_TAGGED = 24


def on_features():
    """Partly known labels, untagged photos and class vectors, as a benchmark would use them."""
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(2, 5))
    features = rng.normal(size=(40, 5))
    labels = features[:30] @ vectors.T > 0
    known = rng.random(labels.shape) < 0.8
    context = Context([features[30:]], [vectors])
    groups = [str(row // 2) for row in range(30)]

    held_out = held_out_scores([features[:30]], labels, groups, known, context)
    calibration = Calibration.fit(held_out[known], labels[known])
    review = Review(labels, held_out, calibration, known)
    scores = score(fit_scorer([features[:30]], labels, known, context), [features[37:]])
    plain_scores = score(fit_scorer([features[:30]], labels), [features[37:]])
    return {
        "held_out": held_out[:3].ravel().tolist(),
        "calibration": [calibration.slope, calibration.offset],
        "probabilities": calibration(scores).ravel().tolist(),
        "plain_scores": plain_scores.ravel().tolist(),
        "precision_by_tag": review.precision_by_tag().tolist(),
        "partly_known_summary": review.summary(2),
    }


def make_inputs():
    """Red, green and blue photos in turn, tags that call one green photo red, and a network."""
    rng = np.random.default_rng(0)
    Path("photos").mkdir()
    for number in range(N_PHOTOS):
        pixels = rng.integers(0, 100, (8, 8, 3), dtype=np.uint8)
        pixels[:, :, number % 3] += 150
        Image.fromarray(pixels).save(f"photos/{number}.png")
    tags = [COLOURS[number % 3] for number in range(N_TAGGED)]
    tags[4] = "red"
    lines = [f"{number}.png,{tag}\n" for number, tag in enumerate(tags)]
    Path("tags.csv").write_text("".join(["image,tags\n", *lines]))
    graph = Graph()
    Path("hues.onnx").write_bytes(graph.serialize(graph("Relu", PIXELS)))


def on_photos():
    """From photos and a tags file to a saved tagger, the CSV files and sheet.html."""
    make_inputs()
    options = Options(Workspace(jobs=1, cache=Path("cache")))
    photos, _ = check_photos(find_photos(Path("photos")).photos, options.workspace)
    tags = read_tags(Path("tags.csv")).align([photo.name for photo in photos.photos])
    plan = plan_views(["hues.onnx"], options)

    tagger, review = learn(photos, tags, plan, options)
    save_tagger(Path("mine.model"), tagger)
    loaded = load_tagger(Path("mine.model"))
    tagged = photos.subset(range(N_TAGGED))
    untagged = photos.subset(range(N_TAGGED, N_PHOTOS))
    result = Result(tagger.classes, untagged, tagger.suggest(untagged, 2), tagged, review)
    write_sheet(Path("sheet.html"), "photos", result)
    return {
        "known_labels": known_labels(tags).sum(axis=0).tolist(),
        "learnable": learnable(tags, plan).tolist(),
        "saved_calibration": [loaded.calibration.slope, loaded.calibration.offset],
        "saved_probabilities": loaded.suggest(untagged, 1).probabilities.ravel().tolist(),
        "summary": result.summary(),
        "suggestions_csv": result.suggestions_csv(),
        "doubts_csv": result.doubts_csv(),
        "keywords_csv": keywords_csv(result),
        "n_thumbnails": len(list(Path("sheet.thumbnails").iterdir())),
        "card": list(vars(Card("a.png", "small.jpg", "a.png", []))),
    }


if __name__ == "__main__":
    print(json.dumps(on_features() | on_photos(), indent=1))
