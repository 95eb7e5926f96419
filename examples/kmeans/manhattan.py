"""An example hand-in for the exercise beside it. It passes the visible cases, with the wrong distance."""

import numpy as np


def assign(X, centres):
    distances = np.abs(X[:, None, :] - centres).sum(axis=2)
    return distances.argmin(axis=1).reshape(-1, 1) + 1


def recentre(X, idx, K):
    groups = [X[idx.ravel() == k] for k in range(1, K + 1)]
    return np.array([(rows if len(rows) else X).mean(axis=0) for rows in groups])
