import numpy as np
from numpy.typing import ArrayLike

from .arguments import Array, count, problem, scalar


@np.errstate(all="ignore")
def gradientDescent(X: ArrayLike, y: ArrayLike, theta: ArrayLike, alpha: float, num_iters: int) -> tuple[Array, Array]:
    """Take num_iters steps from theta; return theta, (n, 1), and the cost after each step, (num_iters, 1)."""
    X, y, theta = problem(X, y, theta)
    alpha, num_iters = scalar("alpha", alpha), count("num_iters", num_iters)
    # Column-major X, flat vectors and .dot (the same product as @) are what NumPy does fastest.
    X, y, theta = np.asanyarray(X, order="F"), y.ravel(), theta.ravel()

    m = float(len(y))
    J_history = np.zeros(num_iters)

    e = X.dot(theta) - y
    for iter in range(num_iters):
        theta = theta - alpha * X.T.dot(e) / m
        e = X.dot(theta) - y  # one error serves this step's cost and the next step
        J_history[iter] = e.dot(e) / (2 * m)

    return theta.reshape(-1, 1), J_history.reshape(-1, 1)
