"""An example hand-in for the exercise beside it. Its gradient has one mistake."""

import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def costFunctionReg(theta, X, y, lambda_):
    m = len(y)
    h = sigmoid(X @ theta)
    J = -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h)) + lambda_ * np.sum(theta[1:] ** 2) / (2 * m)
    grad = (X.T @ (h - y) + lambda_ * theta) / m
    return J, grad


def predict(theta, X):
    return sigmoid(X @ theta) >= 0.5
