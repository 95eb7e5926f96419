"""An example hand-in that takes one step too few."""

import numpy as np


def computeCost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2


def gradientDescent(X, y, theta, alpha, num_iters):
    J_history = np.zeros((num_iters, 1))
    for i in range(1, num_iters):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        J_history[i] = computeCost(X, y, theta)
    return theta, J_history
