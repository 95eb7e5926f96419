"""A translation of ex2.m, with one slip in it. See docs/comparing.md."""

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import minimize


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def cost_function(theta, X, y):
    h = sigmoid(X @ theta)
    return -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h)), X.T @ (h - y) / len(y)


data = np.loadtxt("points.txt", delimiter=",")
y = data[:, 2]
mu = data[:, :2].mean(axis=0)
sigma = data[:, :2].std(axis=0)
X = np.column_stack([np.ones(len(y)), (data[:, :2] - mu) / sigma])
plt.plot(X[:, 1], X[:, 2], "k+")

cost, grad = cost_function(np.array([0.1, 0.5, -0.5]), X, y)
print(f"Cost: {cost:.4f}")

theta = minimize(cost_function, np.zeros(3), args=(X, y), jac=True).x
accuracy = 100 * np.mean((sigmoid(X @ theta) >= 0.5) == y)
print(f"Accuracy: {accuracy:.1f}")
