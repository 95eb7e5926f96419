"""An example hand-in with Octave's names, parameters and shapes."""

import numpy as np


def computeCost(X, y, theta):
    e = X @ theta - y
    return (e.T @ e).item() / (2 * len(y))


def gradientDescent(X, y, theta, alpha, num_iters):
    J_history = np.zeros((num_iters, 1))
    for i in range(num_iters):
        theta = theta - alpha * (X.T @ (X @ theta - y)) / len(y)
        J_history[i] = computeCost(X, y, theta)
    return theta, J_history
