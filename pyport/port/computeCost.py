import numpy as np
from numpy.typing import ArrayLike

from .arguments import problem


@np.errstate(all="ignore")  # Octave gives Inf and NaN without a warning
def computeCost(X: ArrayLike, y: ArrayLike, theta: ArrayLike) -> float:
    """Half the mean squared error of predicting y by X @ theta."""
    X, y, theta = problem(X, y, theta)

    m = len(y)
    h = X @ theta
    e = h - y
    J = e.T @ e / (2 * m)
    return float(J.item())
