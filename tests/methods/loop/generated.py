"""A generated collection whose tags' names say something, but not all."""

import numpy as np

import rmsl_cli as rmsl

SHARES = [0.04, 0.08, 0.15, 0.3]


def collection(n=600, width=24, seed=0):
    """Features, class vectors and the truth."""
    rng = np.random.default_rng(seed)
    truth = rng.random((n, len(SHARES))) < SHARES
    looks = rng.normal(size=(len(SHARES), width))
    features = truth @ looks + 1.1 * rng.normal(size=(n, width)) + 1
    return features, looks + 1.2 * rng.normal(size=looks.shape), truth


def new_loop(named=True, seed=0, **how):
    features, vectors, truth = collection(**how)
    return rmsl.Loop(features, list("abcd"), vectors if named else None, seed), truth


def answer(loop, truth, rounds, size=8):
    for _ in range(rounds):
        for row, tag in loop.ask(size):
            loop.answer(row, tag, truth[row, tag])
