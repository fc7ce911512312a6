import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics.pairwise import additive_chi2_kernel, cosine_similarity

from rmsl_cli import RKML
from rmsl_cli.errors import InputError
from rmsl_cli.methods.input_checks import signed_labels
from rmsl_cli.methods.rkml import solve
from rmsl_cli.methods.rkml.basis import LandmarkKernel
from rmsl_cli.methods.rkml.spectrum import Spectrum
from rmsl_cli.methods.rkml.target import WEIGHTINGS, semantic_target
from rmsl_cli.numerics.view import View
from rmsl_cli.numerics.vote import tag_matrix
from tests.methods.rkml.data import tagged_images

X, Y, NEW = tagged_images()
N = len(X)
TAGS = (Y > 0).astype(float)


def close(actual, expected, tolerance=1e-8):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def literal_target(weighting="log-entropy", rank=7):
    local, overall = weighting.split("-")
    p = TAGS / TAGS.sum(axis=0)
    weighted = {"binary": TAGS > 0, "tf": TAGS, "log": np.log(1 + TAGS)}[local] * {
        "binary": 1.0,
        "normal": (TAGS**2).sum(axis=0) ** -0.5,
        "idf": np.log2(N / (1 + TAGS.sum(axis=0))),
        "entropy": 1 + (p * np.log(np.where(p > 0, p, 1))).sum(axis=0) / np.log(N),
    }[overall]
    left = np.linalg.svd(weighted)[0][:, :rank] * TAGS.any(axis=1)[:, None]
    return left / np.maximum(np.linalg.norm(left, axis=1, keepdims=True), 1e-300)


def rbf(A, B, training=X):
    return np.exp(-cdist(A, B, "sqeuclidean") / (0.32 * pdist(training, "sqeuclidean").mean()))


def literal_similarity(K, k_new, T, rank=N, delta=0.0):
    U, s, _ = np.linalg.svd(K)
    inverse = U[:, :rank] @ np.diag((s[:rank] ** 2 + delta) ** -0.5) @ U[:, :rank].T
    return k_new @ (inverse @ (T @ T.T) @ inverse) @ K


def similarity(model, new=NEW):
    return model.transform(new) @ model.embedding_.T


@pytest.mark.parametrize(("rank", "delta"), [(N, 0), (20, 0), (N, 0.12), (20, 0.12)])
def test_exact_model_is_the_literal_formula(rank, delta):
    model = RKML(width=0.32, rank=rank, delta=delta, semantic_rank=4).fit(X, Y)
    expected = literal_similarity(rbf(X, X), rbf(NEW, X), literal_target(rank=4), rank, delta)
    close(similarity(model), expected)


def test_undamped_full_rank_model_reproduces_its_target():
    Z = RKML(width=0.32, delta=0).fit(X, Y).transform(X)
    T = literal_target()
    close(Z @ Z.T, T @ T.T)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_every_weighting_is_its_table_entry(weighting):
    T = semantic_target(tag_matrix(Y), weighting, 4).rows()
    if weighting == "cosine":
        close(T @ T.T, cosine_similarity(TAGS))
    else:
        close(T @ T.T, literal_target(weighting, 4) @ literal_target(weighting, 4).T)


def test_unused_and_universal_tags_carry_no_weight():
    padded = np.column_stack([Y, -np.ones(N), np.ones(N)])
    close(similarity(RKML().fit(X, padded)), similarity(RKML().fit(X, Y)))


def test_fractions_are_of_the_images_and_of_the_tags():
    fractions = RKML(rank=0.25, semantic_rank=0.43).fit(X, Y)
    close(similarity(fractions), similarity(RKML(rank=15, semantic_rank=3).fit(X, Y)))
    assert RKML(rank=999, semantic_rank=999).fit(X, Y).transform(NEW).shape == (15, 7)


def test_chi_squared_kernel_is_the_literal_formula():
    scale = 0.5 * -additive_chi2_kernel(X).sum() / (N * (N - 1))
    K, k_new = (np.exp(additive_chi2_kernel(A, X) / scale) for A in (X, NEW))
    model = RKML(kernel="chi2", width=0.5).fit(X, Y)
    close(similarity(model), literal_similarity(K, k_new, literal_target(), delta=0.12))


def test_views_average_their_kernels():
    views = [X[:, :5], 100 * X[:, 5:]]
    new = [NEW[:, :5], 100 * NEW[:, 5:]]
    K = np.mean([rbf(v, v, v) for v in views], axis=0)
    k_new = np.mean([rbf(a, v, v) for a, v in zip(new, views, strict=True)], axis=0)
    expected = literal_similarity(K, k_new, literal_target(), delta=0.12)
    close(similarity(RKML(width=0.32).fit(views, Y), new), expected)


@pytest.mark.parametrize("kernel", ["rbf", "chi2"])
@pytest.mark.parametrize(("rank", "delta"), [(N, 0), (20, 0), (N, 0.12)])
def test_nystrom_with_every_image_as_a_landmark_is_exact(monkeypatch, kernel, rank, delta):
    monkeypatch.setattr(solve, "MOMENT_BLOCK_BYTES", 8 * N * 11)
    views = [X, X[:, :5]]
    new = [NEW, NEW[:, :5]]
    exact = RKML(kernel=kernel, width=0.32, rank=rank, delta=delta).fit(views, Y)
    basis = LandmarkKernel(exact.basis_.kernels, exact.basis_.anchors)
    target = semantic_target(tag_matrix(Y), "log-entropy", 7)
    solution = solve.solve_streamed(basis, basis.anchors, target, rank, delta)
    Z = solve.embed(basis, [View.of(v) for v in new], solution.coef, np.float64)
    close(Z @ solution.embedding.T, similarity(exact, new))


@pytest.mark.parametrize(("single_above", "tolerance"), [(2**28, 1e-8), (0, 1e-4)])
def test_nystrom_is_least_squares_on_the_landmarks(monkeypatch, single_above, tolerance):
    monkeypatch.setattr(solve, "SINGLE_PRECISION_ABOVE", single_above)
    model = RKML(width=0.32, delta=0, n_landmarks=20).fit(X + 1e4, Y)
    landmarks = model.basis_.anchors[0].matrix() - 1e4
    G = np.linalg.lstsq(rbf(X, landmarks), literal_target())[0]
    expected = rbf(NEW, landmarks) @ G @ (rbf(X, landmarks) @ G).T
    assert len(np.unique(landmarks, axis=0)) == 20
    close(similarity(model, NEW + 1e4), expected, tolerance)


def test_nystrom_never_holds_all_images_by_all_landmarks(monkeypatch):
    monkeypatch.setattr(solve, "MOMENT_BLOCK_BYTES", 2**19)
    monkeypatch.setattr(solve, "EMBEDDING_BLOCK_BYTES", 2**19)
    many, labels, new = tagged_images(n=20_000)
    tracemalloc.start()
    RKML(n_landmarks=300).fit(many, labels).decision_function(new)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 300 * 8 / 4


def test_linear_kernel_gives_rlml():
    G = np.linalg.lstsq(X, literal_target())[0]
    close(similarity(RKML(kernel="linear", delta=0).fit(X, Y)), NEW @ G @ (X @ G).T)


@pytest.mark.parametrize("copies", [1, 10], ids=["primal", "dual"])
def test_damped_rlml_is_the_kernel_formula(copies):
    wide, new = np.tile(X, copies), np.tile(NEW, copies)
    expected = literal_similarity(wide @ wide.T / 2, new @ wide.T / 2, literal_target(), 5, 3.0)
    model = RKML(kernel="linear", rank=5, delta=3).fit(np.hsplit(wide, 2), Y)
    close(similarity(model, np.hsplit(new, 2)), expected)


def test_rkmlh_learns_one_for_a_must_link_and_zero_otherwise():
    classes = np.arange(N) % 4
    model = RKML(width=0.32, delta=0, target="binary").fit(X, 2 * np.eye(4)[classes] - 1)
    close(similarity(model, X), classes[:, None] == classes)


@pytest.mark.parametrize("vote", ["plain", "weighted"])
def test_neighbours_by_inner_product_vote(vote):
    model = RKML(k=9, vote=vote).fit(X, Y)
    sim = similarity(model)
    weights = (sim >= np.sort(sim, axis=1)[:, [-9]]) * (sim if vote == "weighted" else 1)
    close(model.decision_function(NEW), weights @ TAGS)


def test_unlabelled_images_play_no_part():
    mixed = RKML().fit(np.vstack([NEW, X]), np.vstack([np.zeros((15, 7)), Y]))
    close(mixed.decision_function(NEW), RKML().fit(X, Y).decision_function(NEW))


@pytest.mark.parametrize("n_landmarks", [None, 25])
def test_a_sweep_shares_one_decomposition_and_equals_separate_fits(monkeypatch, n_landmarks):
    sweep = [{"rank": 9}, {"delta": 0}, {"semantic_rank": 2}, {"weighting": "cosine"}, {"k": 3}, {}]
    models = [RKML(n_landmarks=n_landmarks, **change) for change in sweep]
    separate = [model.fit(X, Y).decision_function(NEW) for model in models]
    calls = []
    decompose = Spectrum.of

    def counted(*args):
        calls.append(args)
        return decompose(*args)

    monkeypatch.setattr(Spectrum, "of", counted)
    train, test = View.of(X), View.of(NEW)
    close([model.fit([train], Y).decision_function([test]) for model in models], separate)
    assert len(calls) == 1
    other = RKML(n_landmarks=n_landmarks).fit([train], Y[::-1]).decision_function([test])
    close(other, RKML(n_landmarks=n_landmarks).fit(X, Y[::-1]).decision_function(NEW))


def test_a_mistyped_weighting_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'tf-idf'"):
        RKML(weighting="tfidf").fit(X, Y)


def test_a_huge_label_matrix_reaches_the_fit_without_a_copy():
    huge = np.full((2**16 + 1, 2**10), -1, dtype=np.int8)
    assert signed_labels(huge, None, len(huge)) is huge
