"""Tagging by name, and from tags that are only partly judged."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from rmsl_cli import load_model
from rmsl_cli.methods import anchored_ridge
from rmsl_cli.methods.anchored_ridge import AnchoredRidge
from tests.tagging.commands import MIXES, append, keywords, likely, rows, tag

pytestmark = pytest.mark.usefixtures("folder", "colour_names")


def first(number):
    return next(row["tag"] for row in rows() if row["image"] == f"{number}.png")


def test_names_alone_tag_every_photo_and_claim_no_quality(capsys):
    tag("photos --names red,green,blue --save-model named.model")
    assert all(first(number) in MIXES[number % 4] for number in range(40))
    out, err = capsys.readouterr()
    assert "warning" not in err
    assert "quality is unknown" in out and "%" not in out
    tag("photos --model named.model --out again.csv")
    assert rows("again.csv") == rows()


def test_a_name_that_fits_no_photo_is_no_keyword_of_the_run_or_of_its_model():
    tag("photos --names red,giraffe --save-model named.model")
    tag("photos --model named.model --out again.csv")
    assert {name for _, name in keywords()} == {"red"}
    assert keywords("again.keywords.csv") == keywords()


@pytest.mark.parametrize(("most_photos", "n_shelves"), [(40, 1), (39, 0)])
def test_regions_are_used_up_to_a_number_of_photos(monkeypatch, most_photos, n_shelves):
    monkeypatch.setattr("rmsl_cli.tagging.encoded.MOST_PHOTOS_WITH_REGIONS", most_photos)
    tag("photos --names red,green,blue --save-model named.model --cache own")
    assert len(list(Path("own").glob("regions-*"))) == n_shelves
    assert len(load_model("named.model").estimator.keyworder_.space.names.regions) == n_shelves


def test_a_code_is_found_by_its_description():
    Path("names.txt").write_text("red\nblue\nC7\n")
    tag("photos --names names.txt --describe C7=green")
    assert {first(number) for number in range(1, 40, 4)} == {"C7"}


def test_a_name_that_the_tags_file_lacks_is_suggested_for_tagged_photos_too():
    Path("tags.csv").write_text("image,tags\n0.png,red\n2.png,blue\n3.png,red blue\n1.png,red\n")
    tag("photos --tags tags.csv --names Red,green")
    own = {row["image"]: row for row in rows() if row["image"] in ("0.png", "1.png")}
    assert [(row["tag"], row["rank"]) for row in own.values()] == [("green", "1")] * 2
    assert float(own["1.png"]["score"]) > 3 * float(own["0.png"]["score"])


@pytest.mark.slow
@pytest.mark.parametrize("views", ["hues.onnx", "siglip"])
def test_a_tag_that_was_only_ever_accepted_neither_spreads_nor_counts_as_absent(views):
    lines = [f"{n}.png,red,{int('red' in MIXES[n % 4])}\n" for n in range(28)]
    Path("tags.csv").write_text(
        "".join(["image,tag,present\n", *lines, "1.png,green,1\n5.png,green,1"])
    )
    tag(f"photos --tags tags.csv --views {views}")
    assert [n for n in range(40) if "green" in likely(n)] == list(range(9, 40, 4))


def test_a_released_taggers_tag_is_a_gaussian_process_on_its_own_known_labels():
    rng = np.random.default_rng(0)
    X, new, truth = rng.normal(size=(50, 4)), rng.normal(size=(6, 4)), rng.random((50, 4)) < 0.4
    known = (rng.random((50, 4)) < [1, 0.8, 0.3, 0]) & (np.arange(50) < 30)[:, None]
    scores = AnchoredRidge().fit([X], truth, known=known).decision_function([new])

    def features(rows):
        return np.exp(-cdist(rows, X, "sqeuclidean") / pdist(X, "sqeuclidean").mean())

    def kernel(rows):
        K, inner = features(rows), features(X)
        centred = K - K.mean(axis=1, keepdims=True) - inner.mean(axis=0) + inner.mean()
        return centred + anchored_ridge.LEVEL_VARIANCE

    for column, given in enumerate(known.T):
        prior = 2 * truth[given, column].sum() / 30 - 1
        K = kernel(X[given])[:, given] + 0.1 * np.eye(given.sum())
        shift = kernel(new)[:, given] @ np.linalg.solve(K, 2 * truth[given, column] - 1 - prior)
        np.testing.assert_allclose(scores[:, column], prior + shift, atol=1e-9)


def test_a_typed_tag_gets_keywords_from_its_yeses_and_not_from_its_name():
    # The stand-in knows this name, as SigLIP seems to know that of a pet.
    append("1.png,green,1")
    tag("photos --names red,blue")
    assert {image for image, name in keywords() if name == "green"} == {"1.png"}
    append(*(f"{number}.png,green,{int(number % 4 == 1)}" for number in range(16)))
    tag("photos --names red,blue")
    greens = {image for image, name in keywords() if name == "green"}
    assert greens == {f"{number}.png" for number in range(1, 40, 4)}
