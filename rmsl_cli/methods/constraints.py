"""Must-links and cannot-links from tags: the five ways of the RKML supplement's Table 7.

The supplement names the ideas and no algorithms, so all five are reconstructions. Functions
take the view and the labels (1/-1 or 0/1) of the labelled images alone.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, ward
from scipy.special import softmax
from sklearn.cluster import kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from rmsl_cli.errors import NotApplicable
from rmsl_cli.numerics.kmeans import library_kmeans
from rmsl_cli.numerics.view import View, fingerprint
from rmsl_cli.utils.arrays import Array, row_blocks

CONSTRAINTS = ("topics", "classes", "hierarchy", "joint", "shared_tags")

# Clusters are fitted to this many images at most; the others join the nearest.
CLUSTERED_IMAGES = 5000
IMAGES_PER_GROUP = 5
TOPIC_ROUNDS = 30
TOPIC_SMOOTHING = 0.05
VISUAL_DIMENSIONS = 50
PAPER_SHARED_TAGS = 5


def image_groups(
    view: View, Y: Array, constraints: str = "topics", n_groups: int = 100, seed: int = 0
) -> Array:
    """Each image's group, numbered from 0 without gaps. A group's images are must-linked."""
    if constraints == "shared_tags":
        raise NotApplicable(
            "constraints=shared_tags gives pairs, and this method needs groups; "
            "use topics, classes, hierarchy or joint"
        )
    positive = Y > 0

    def compute() -> Array:
        tags = sparse.csr_array(positive, dtype=np.float64)
        if constraints == "classes" or (constraints != "joint" and _single_label(tags)):
            groups = _rarest_tags(positive)
        elif constraints == "topics":
            topics = _fit_topics(tags, n_groups, seed)
            blocks = row_blocks(len(Y), n_groups)
            groups = np.concatenate([topics.posterior(tags[b]).argmax(axis=1) for b in blocks])
        elif constraints == "hierarchy":
            groups = _ward_groups(tags, n_groups, seed)
        else:
            groups = _joint_groups(view, tags, n_groups, seed)
        # The untagged images form one more group.
        groups = np.where(positive.any(axis=1), groups, -1)
        _, renumbered = np.unique(groups, return_inverse=True)
        return renumbered

    return view.memo(("groups", fingerprint(positive), constraints, n_groups, seed), compute)


def one_hot(groups: Array) -> sparse.csr_array:
    """The images x groups indicator matrix."""
    return sparse.csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)))


def group_memberships(view: View, Y: Array, constraints: str, n_groups: int, seed: int) -> Array:
    """Each image's probability of each group: soft for topics, 0 or 1 for the other ways."""
    tags = sparse.csr_array(Y > 0, dtype=np.float64)
    if constraints == "topics" and not _single_label(tags):
        return _fit_topics(tags, n_groups, seed).posterior(tags)
    return one_hot(image_groups(view, Y, constraints, n_groups, seed)).toarray()


@dataclass(frozen=True)
class Links:
    """Images that share `threshold` codes (tags, or a group) must link; with none they cannot."""

    codes: sparse.csr_array
    threshold: int = 1

    def masks(self, rows: Array | slice) -> tuple[Array, Array]:
        """The must-links and the cannot-links from some images to all; none to itself."""
        shared = _shared_codes(self.codes, rows)
        return shared >= self.threshold, shared == 0

    def sample(self, count: int, seed: int) -> tuple[Array, Array]:
        """Up to `count` distinct pairs (i < j), half of each kind, and which of them must link."""
        rng = np.random.default_rng(seed)
        n = self.codes.shape[0]
        must, cannot = _Reservoir(count // 2, rng), _Reservoir(count // 2, rng)
        for rows in row_blocks(n, n):
            for reservoir, mask in zip((must, cannot), self.masks(rows), strict=True):
                # The pair (i, j) has the number i n + j.
                reservoir.offer(np.flatnonzero(np.triu(mask, rows.start + 1)) + rows.start * n)
        numbers = np.concatenate([must.items, cannot.items])
        return np.column_stack(np.divmod(numbers, n)), np.arange(len(numbers)) < len(must.items)


class _Reservoir:
    """A uniform sample of numbers that come in batches: those with the smallest random keys."""

    def __init__(self, size: int, rng: np.random.Generator) -> None:
        self.items: Array = np.empty(0, dtype=int)
        self._keys: Array = np.empty(0)
        self._size = size
        self._rng = rng

    def offer(self, items: Array) -> None:
        self.items = np.concatenate([self.items, items])
        self._keys = np.concatenate([self._keys, self._rng.random(len(items))])
        if len(self.items) > self._size:
            kept = self._keys.argpartition(self._size)[: self._size]
            self.items = self.items[kept]
            self._keys = self._keys[kept]


def image_links(view: View, Y: Array, constraints: str, n_groups: int, seed: int) -> Links:
    """The links that any of the five ways gives.

    `shared_tags` is the paper's "more than 4 shared tags", lowered as far as it must be for
    half of the images to have a must-link.
    """
    if constraints != "shared_tags":
        return Links(one_hot(image_groups(view, Y, constraints, n_groups, seed)))
    tags = sparse.csr_array(Y > 0, dtype=np.float64)
    most = [_shared_codes(tags, rows).max(axis=1) for rows in row_blocks(len(Y), len(Y))]
    return Links(tags, int(np.clip(np.median(np.concatenate(most)), 1, PAPER_SHARED_TAGS)))


def _shared_codes(codes: sparse.csr_array, rows: Array | slice) -> Array:
    """How many codes each of these images shares with each image; -1 with itself."""
    small = codes.astype(np.int16)
    shared = (small[rows] @ small.T).toarray()
    shared[np.arange(len(shared)), np.arange(codes.shape[0])[rows]] = -1
    return shared


def _single_label(tags: sparse.csr_array) -> bool:
    return bool(tags.sum(axis=1).max() <= 1)


def _rarest_tags(positive: Array) -> Array:
    by_rarity = np.argsort(positive.sum(axis=0), kind="stable")
    return positive[:, by_rarity].argmax(axis=1)


def _clustered_rows(tags: sparse.csr_array, n_groups: int, seed: int) -> tuple[Array, int]:
    """The tagged images that clusters are fitted to, and how many clusters they support."""
    tagged = np.flatnonzero(tags.sum(axis=1))
    rows = np.sort(np.random.default_rng(seed).permutation(tagged)[:CLUSTERED_IMAGES])
    tag_sets = len({row.tobytes() for row in tags[rows].astype(bool).toarray()})
    limit = tag_sets if _single_label(tags) else max(2, len(rows) // IMAGES_PER_GROUP)
    return rows, min(n_groups, tag_sets, limit)


def _tag_vectors(tags: sparse.csr_array) -> sparse.csr_matrix:
    """Unit rows in which rare tags weigh more."""
    weights = np.log1p(tags.shape[0] / np.maximum(tags.sum(axis=0), 1))
    return sparse.csr_matrix(normalize(tags * weights))


@dataclass(frozen=True)
class _Topics:
    """A topic model with one topic per image: a mixture of multinomials over the tags."""

    log_prior: Array
    log_tag_chance: Array

    @classmethod
    def estimate(cls, tags: sparse.csr_array, posterior: Array) -> "_Topics":
        counts = tags.T @ posterior + TOPIC_SMOOTHING
        return cls(np.log1p(posterior.sum(axis=0)), np.log(counts / counts.sum(axis=0)))

    def posterior(self, tags: sparse.csr_array) -> Array:
        return softmax(tags @ self.log_tag_chance + self.log_prior, axis=1)


def _fit_topics(tags: sparse.csr_array, n_groups: int, seed: int) -> _Topics:
    rows, count = _clustered_rows(tags, n_groups, seed)
    tags = tags[rows]
    vectors = _tag_vectors(tags)
    centres, _ = kmeans_plusplus(vectors, count, random_state=seed)
    topics = _Topics.estimate(tags, np.eye(count)[pairwise_distances_argmin(vectors, centres)])
    for _ in range(TOPIC_ROUNDS):
        topics = _Topics.estimate(tags, topics.posterior(tags))
    return topics


def _ward_groups(tags: sparse.csr_array, n_groups: int, seed: int) -> Array:
    rows, count = _clustered_rows(tags, n_groups, seed)
    if count < 2:
        return np.zeros(tags.shape[0], dtype=int)
    vectors = _tag_vectors(tags)
    # SciPy takes the distances above the diagonal, and numbers its clusters from 1.
    cosines = (vectors[rows] @ vectors[rows].T).toarray()[~np.tri(len(rows), dtype=bool)]
    distances = np.sqrt(np.maximum(2 - 2 * cosines, 0))
    clusters = fcluster(ward(distances), count, "maxclust") - 1
    centres = (normalize(one_hot(clusters).T, "l1") @ vectors[rows]).toarray()
    groups = pairwise_distances_argmin(vectors, centres)
    groups[rows] = clusters
    return groups


def _joint_groups(view: View, tags: sparse.csr_array, n_groups: int, seed: int) -> Array:
    """k-means on tags beside leading principal components, both at unit total variance."""
    rows, count = _clustered_rows(tags, n_groups, seed)
    if count < 2:
        return np.zeros(len(view), dtype=int)
    vectors = _tag_vectors(tags)
    X = view.rows(rows)
    n_axes = min(VISUAL_DIMENSIONS, *X.shape)
    _, _, axes = randomized_svd(X - X.mean(axis=0), n_axes, random_state=seed)
    parts = [vectors[rows].toarray(), X @ axes.T]
    tag_scale, visual_scale = (np.sqrt(part.var(axis=0).sum()) or 1.0 for part in parts)

    def joined(index: Array | slice) -> Array:
        visual = view.rows(index) @ axes.T
        return np.hstack([vectors[index].toarray() / tag_scale, visual / visual_scale])

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters = library_kmeans(joined(rows), count, rounds=30, seed=seed)
    blocks = row_blocks(len(view), view.shape[1] + tags.shape[1])
    return np.concatenate([clusters.predict(joined(block)) for block in blocks])
