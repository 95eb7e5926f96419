"""An example hand-in that was never begun."""


def computeCost(X, y, theta):
    raise NotImplementedError


def gradientDescent(X, y, theta, alpha, num_iters):
    raise NotImplementedError
