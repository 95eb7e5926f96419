import numpy as np
from numpy.typing import ArrayLike

from .arguments import Array, problem


@np.errstate(all="ignore")
def computeGradient(X: ArrayLike, y: ArrayLike, theta: ArrayLike) -> Array:
    """The (n, 1) partial derivatives of computeCost at theta."""
    X, y, theta = problem(X, y, theta)

    m = len(y)
    h = X @ theta
    e = h - y
    grad: Array = (X.T @ e) / m
    return grad
