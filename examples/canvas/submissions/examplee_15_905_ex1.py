"""An example hand-in that imports a file which was not handed in."""

import my_steps
import numpy as np


def computeCost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2


def gradientDescent(X, y, theta, alpha, num_iters):
    J_history = np.zeros((num_iters, 1))
    for i in range(num_iters):
        theta = my_steps.step(X, y, theta, alpha)
        J_history[i] = computeCost(X, y, theta)
    return theta, J_history
