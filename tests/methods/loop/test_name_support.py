"""Names are judged against reference words, so that those that fit nothing get nothing."""

import numpy as np
import pytest

import rmsl_cli as rmsl
from rmsl_cli.errors import InputError
from rmsl_cli.methods.loop.estimator import LoopModel
from rmsl_cli.methods.loop.reference_words import WORDS, packaged_vectors, vectors_like

TAGS = ["common", "rare", "once", "absent", "missing"]
COMMON, RARE, ONCE, ABSENT, MISSING = range(5)
WORD_VECTORS = np.random.default_rng(1).normal(size=(105, 200))
NAMES, REFERENCES = WORD_VECTORS[:5], WORD_VECTORS[5:]


def photos(n=600, seed=0):
    """Features and the truth. Each photo also shows three of the reference words."""
    rng = np.random.default_rng(seed)
    truth = rng.random((n, len(TAGS))) < [0.3, 0.04, 0, 0, 0]
    truth[0] = np.arange(len(TAGS)) == ONCE
    others = REFERENCES[rng.integers(len(REFERENCES), size=(n, 3))].sum(axis=1)
    return truth @ NAMES + others + 0.5 * rng.normal(size=others.shape), truth


def new_loop(tags=slice(None), references=REFERENCES):
    features, truth = photos()
    return rmsl.Loop(features, TAGS[tags], NAMES[tags], reference_vectors=references), truth


def test_names_that_fit_nothing_get_nothing_and_the_others_keep_their_photos():
    (loop, truth), (unjudged, _) = new_loop(), new_loop(references=[None])
    assert unjudged.keywords()[:, ABSENT:].mean() > 0.1 and not unjudged.unfound.any()
    assert loop.unfound.tolist() == [False, False, False, True, True]
    assert not loop.keywords()[:, ABSENT:].any()
    assert loop.keywords()[truth].mean() > 0.9
    assert np.flatnonzero(loop.keywords()[:, ONCE]).tolist() == [0]


def test_a_name_that_found_nothing_does_not_change_the_other_tags():
    (loop, truth), (without, _) = new_loop(), new_loop(slice(ABSENT))
    for each in (loop, without):
        for row in range(10):
            each.answer(row, COMMON, truth[row, COMMON])
    np.testing.assert_allclose(loop.probabilities()[:, :ABSENT], without.probabilities(), atol=1e-3)


def test_it_is_still_asked_about_but_less_than_the_others_and_noes_give_it_no_keyword():
    loop, truth = new_loop()
    for _ in range(20):
        for row, tag in loop.ask(4):
            loop.answer(row, tag, truth[row, tag])
        assert not loop.keywords()[:, ABSENT:].any()
    n_answers = np.count_nonzero(loop.answers(), axis=0)
    assert n_answers[ABSENT:].min() > 0 and n_answers[ABSENT:].max() < n_answers.mean()


def test_one_yes_does_not_spread_and_its_take_back_restores_the_verdict():
    loop, _ = new_loop()
    (pair,) = loop.ask(1, ABSENT)
    loop.answer(*pair, True)
    assert not loop.unfound[ABSENT] and loop.keywords()[:, ABSENT].sum() == 1
    loop.forget(*pair)
    assert loop.unfound[ABSENT] and not loop.keywords()[:, ABSENT].any()


@pytest.mark.parametrize("kind", ["unfound", "distrusted", "unnamed"])
def test_yeses_alone_give_at_most_as_many_guesses_also_in_a_saved_model(kind):
    features, truth = photos()
    vectors = {"unfound": NAMES[[ABSENT]], "distrusted": NAMES[[COMMON]], "unnamed": None}[kind]
    references = None if vectors is None else REFERENCES
    loop = rmsl.Loop(features, ["Fido"], vectors, reference_vectors=references)
    if kind == "distrusted":
        loop.distrust_name(0)
        assert not loop.unfound[0]
    counts = [loop.keywords().sum()]
    for row in np.flatnonzero(truth[:, COMMON])[:6]:
        loop.answer(row, 0, True)
        counts.append(loop.keywords().sum())
    assert counts[:2] == [0, 1] and counts[-1] == 12
    model = rmsl.Model(LoopModel.of(loop.keyworder()), {"view": loop.scalers[0]}, ["Fido"])
    np.testing.assert_array_equal(model.predict([features]), loop.keywords())
    loop.answer_all(truth[:, :1], np.c_[:600] < 100)
    assert (loop.keywords() == truth[:, :1]).mean() > 0.9


def test_yeses_teach_a_tag_whose_name_says_nothing():
    features, truth = photos()
    loop = rmsl.Loop(features, ["Rex"], NAMES[[ABSENT]], reference_vectors=REFERENCES)
    assert loop.unfound.all()
    loop.answer_all(truth[:, :1], np.c_[:600] < 100)
    assert (loop.keywords() == truth[:, :1]).mean() > 0.9


def test_a_saved_model_gives_new_photos_next_to_nothing_unless_they_show_the_name(tmp_path):
    loop, _ = new_loop()
    model = rmsl.Model(LoopModel.of(loop.keyworder()), {"view": loop.scalers[0]}, TAGS)
    model.save(tmp_path / "saved")
    model = rmsl.load_model(tmp_path / "saved")
    np.testing.assert_allclose(model.predict_proba([photos()[0]]), loop.probabilities(), atol=1e-4)
    new, _ = photos(seed=2)
    assert model.predict([new])[:, ABSENT:].mean() < 0.005
    assert model.predict([new + 2 * NAMES[ABSENT]])[:, ABSENT].mean() > 0.9


def test_a_name_that_is_far_from_every_photo_still_finds_its_own():
    features, truth = photos()
    # All photos share a further direction, from which this name points away.
    features = np.column_stack([features, np.full(len(features), 10)])
    name = np.append(NAMES[RARE], -12)[None]
    references = np.pad(REFERENCES, [(0, 0), (0, 1)])
    loop = rmsl.Loop(features, ["rare"], name, reference_vectors=references)
    assert loop.keywords()[truth[:, RARE]].mean() > 0.8


def test_a_view_without_names_has_no_say():
    features, _ = photos()
    views = [features[::-1, :9], features]
    loop = rmsl.Loop(views, TAGS, [None, NAMES], reference_vectors=[None, REFERENCES])
    assert loop.unfound.tolist() == [False, False, False, True, True]


def test_the_package_knows_each_siglip_by_its_vectors_and_no_other_encoder():
    assert [vectors.shape for vectors in packaged_vectors().values()] == [(len(WORDS), 768)] * 2
    for vectors in packaged_vectors().values():
        assert all(vectors_like(word[None]) is vectors for word in vectors)
        assert vectors_like(vectors[:, ::-1]) is None and vectors_like(vectors[:, :512]) is None


@pytest.mark.parametrize("number", [0, 1])
def test_siglips_class_vectors_are_judged_by_default(number):
    vectors = list(packaged_vectors().values())[number].astype(float)
    # Stand-ins for photos of the first forty words.
    features = np.repeat(vectors[:40] - vectors.mean(axis=0), 5, axis=0)
    tags = [WORDS.index("horse"), WORDS.index("printer")]
    loop = rmsl.Loop(features, ["horse", "printer"], vectors[tags])
    assert loop.unfound.tolist() == [False, True]


def test_aerial_photos_show_their_own_tags_and_no_wildlife(real_data):
    aerial, corel = (np.load(real_data / f"siglip/{name}.npz") for name in ("aerial", "corel5k"))
    is_wildlife = np.isin(corel["classes"], ["bear", "tiger", "fox", "lion", "deer"])
    vectors = np.vstack([aerial["prompted"], corel["prompted"][is_wildlife]])
    loop = rmsl.Loop(
        aerial["images"], [*aerial["classes"], *corel["classes"][is_wildlife]], vectors
    )
    assert loop.unfound.tolist() == [False] * 17 + [True] * 5
    assert loop.keywords().any(axis=0).tolist() == [True] * 17 + [False] * 5


@pytest.mark.parametrize(
    ("names", "references", "message"),
    [
        (NAMES, REFERENCES[:3], "at least 20 words x 200 columns"),
        (NAMES, REFERENCES[:, :9], "at least 20 words x 200 columns"),
        (NAMES, REFERENCES * np.nan, "reference_vectors of view 1"),
        (NAMES, [REFERENCES] * 2, "for each of the 1 views"),
        (None, REFERENCES, "Give its class_vectors too"),
    ],
)
def test_mistakes_are_named(names, references, message):
    with pytest.raises(InputError, match=message):
        rmsl.Loop(photos(9)[0], TAGS, names, reference_vectors=references)
