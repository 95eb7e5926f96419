import numpy as np
from numpy.typing import ArrayLike

from .arguments import Array, count, problem, scalar
from .computeCost import computeCost
from .computeGradient import computeGradient


@np.errstate(all="ignore")
def gradientDescentTol(
    X: ArrayLike, y: ArrayLike, theta: ArrayLike, alpha: float, tol: float, max_iters: int
) -> tuple[Array, Array]:
    """Step until no component of the gradient is larger than tol, or for max_iters steps.

    J_history has one row for each step taken. Divergence raises ArithmeticError.
    """
    X, y, theta = problem(X, y, theta)
    alpha, tol, max_iters = scalar("alpha", alpha), scalar("tol", tol), count("max_iters", max_iters)

    J_history = np.zeros((max_iters, 1))
    # A converging descent never raises the cost; the margin allows for rounding.
    J_limit = 2 * computeCost(X, y, theta) + np.finfo(float).eps * (y.T @ y).item()
    grad = computeGradient(X, y, theta)
    iter = 0

    while iter < max_iters and not (abs(grad) <= tol).all():
        iter = iter + 1
        theta = theta - alpha * grad
        J_history[iter - 1] = computeCost(X, y, theta)
        if not J_history[iter - 1, 0] <= J_limit:
            raise ArithmeticError(
                f"gradientDescentTol: diverged at step {iter}; lower alpha, and check X and y for NaN"
            )
        grad = computeGradient(X, y, theta)

    return theta, J_history[:iter].copy()
