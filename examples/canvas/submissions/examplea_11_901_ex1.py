"""An example hand-in that is right."""

import numpy as np


def computeCost(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / (2 * len(y))


def gradientDescent(X, y, theta, alpha, num_iters):
    J_history = np.zeros((num_iters, 1))
    for i in range(num_iters):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        J_history[i] = computeCost(X, y, theta)
    return theta, J_history
