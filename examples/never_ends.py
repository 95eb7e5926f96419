"""An example hand-in whose loop forgets to count its steps."""

import numpy as np


def computeCost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2


def gradientDescent(X, y, theta, alpha, num_iters):
    J_history, step = np.zeros((num_iters, 1)), 0
    while step < num_iters:
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        J_history[step] = computeCost(X, y, theta)
    return theta, J_history
