import numpy as np
from numpy.typing import ArrayLike

from .arguments import Array, column, matrix


@np.errstate(all="ignore")
def normalEqn(X: ArrayLike, y: ArrayLike) -> Array:
    """The (n, 1) theta of least cost; the shortest one when columns of X depend on one another."""
    X = matrix(X)
    y = column("y", y, X, 0)

    theta: Array = pinv(X.T @ X) @ X.T @ y
    return theta


def pinv(A: Array) -> Array:
    """Octave's pinv: its cut-off for small singular values, and NaN where NumPy would raise."""
    if not np.isfinite(A).all():
        return np.full(A.T.shape, np.nan)
    return np.asarray(np.linalg.pinv(A, rcond=max(A.shape) * np.finfo(float).eps), dtype=np.float64)
