import numpy as np
from numpy.typing import ArrayLike

from .arguments import Array, matrix


@np.errstate(all="ignore")
def featureNormalize(X: ArrayLike) -> tuple[Array, Array, Array]:
    """X with every column at mean 0 and deviation 1, then the (1, n) means and deviations."""
    X = matrix(X)

    mu = np.mean(X, axis=0, keepdims=True)
    # Octave's std divides by m - 1, or by 1 for a single row; NumPy's default is m.
    sigma = np.std(X, axis=0, keepdims=True, ddof=1 if len(X) > 1 else 0)
    X_norm = (X - mu) / sigma
    return X_norm, mu, sigma
