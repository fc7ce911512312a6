"""Algorithm 1 exactly as printed (Eqs. 1, 5 and 7 to 16), with X as d x n and dense algebra."""

from itertools import combinations

import numpy as np
from numpy.linalg import inv
from sklearn.neighbors import kneighbors_graph


def literal_laplacian(rows, k):
    S = kneighbors_graph(rows, k).toarray()
    S = np.maximum(S, S.T)
    return np.diag(S.sum(axis=1)) - S


class LiteralRMSL:
    def __init__(self, views, Y, start, graphs=None, *, mu, gamma, lam, p, q, k, eps, **_):
        self.X = [rows.T for rows in views]
        self.L = graphs or [literal_laplacian(rows, k) for rows in views]
        self.Y = Y
        self.U = np.diag(np.where(Y.any(axis=1), 1e10, 1.0))
        self.F, self.W, self.b = (list(part) for part in start)
        self.mu = mu
        self.gamma = gamma
        self.lam = lam
        self.p = p
        self.q = q
        self.eps = eps

    def norms(self, R):
        return np.sqrt((R**2).sum(axis=1) + self.eps)

    def residual(self, t):
        return self.X[t].T @ self.W[t] + self.b[t] - self.F[t]

    def objective(self):
        F = self.F
        Y = self.Y
        total = 0.0
        for t in range(len(F)):
            total += np.trace(F[t].T @ self.L[t] @ F[t])
            total += np.trace((F[t] - Y).T @ self.U @ (F[t] - Y))
            loss = (self.norms(self.residual(t)) ** self.p).sum()
            total += self.mu * (loss + self.gamma * (self.W[t] ** 2).sum())
        for t, s in combinations(range(len(F)), 2):
            total += self.lam * (self.norms(F[t] - F[s]) ** self.q).sum()
        return total

    def iterate(self):
        F = self.F
        W = self.W
        b = self.b
        L = self.L
        U = self.U
        Y = self.Y
        p = self.p
        q = self.q
        m, n = len(F), len(Y)
        one = np.ones((n, 1))
        identity = np.eye(n)
        D_loss = [np.diag(1 / (2 / p * self.norms(self.residual(t)) ** (2 - p))) for t in range(m)]
        D_pair = {
            (t, s): np.diag(1 / (2 / q * self.norms(F[t] - F[s]) ** (2 - q)))  # Eq. 8
            for t in range(m)
            for s in range(m)
            if s != t
        }
        for t, (X, D) in enumerate(zip(self.X, D_loss, strict=True)):
            others = [s for s in range(m) if s != t]
            H = identity - one @ (one.T @ D) / (one.T @ D @ one)  # Eq. 11
            HDH = H.T @ D @ H
            XHDH = X @ HDH
            A = inv(XHDH @ X.T + self.gamma * np.eye(len(X))) @ XHDH  # Eq. 12
            ties = self.lam * sum(D_pair[t, s] for s in others)
            M = inv(L[t] + self.mu * (identity - A.T @ X) @ HDH + U + ties)  # Eq. 15
            Q = U @ Y + self.lam * sum(D_pair[t, s] @ F[s] for s in others)  # Eq. 16
            F[t] = M @ Q  # Eq. 14
            W[t] = A @ F[t]  # Eq. 10
            b[t] = (one.T @ D @ (F[t] - X.T @ W[t]) / (one.T @ D @ one))[0]  # Eq. 9
