"""The exercise from start to end: the twin of octave/ex1.m."""

from dataclasses import dataclass

import numpy as np

from pyport.port import computeCost, featureNormalize, gradientDescent, normalEqn
from pyport.port.arguments import Array
from pyport.resources import DATA


@dataclass(frozen=True)
class Walkthrough:
    X: Array
    y: Array
    theta: Array
    J_history: Array
    text: str

    def __str__(self) -> str:
        return self.text


def _listed(values: Array, separator: str = "; ", digits: int = 6) -> str:
    return "[" + separator.join(f"{value:.{digits}f}" for value in values.flat) + "]"


def ex1() -> Walkthrough:
    """Run the exercise with the port. Printing the result shows what ex1.m prints."""
    data = np.loadtxt(DATA / "ex1data1.txt", delimiter=",")
    y = data[:, [1]]
    X = np.column_stack([np.ones(len(y)), data[:, 0]])
    theta, J_history = gradientDescent(X, y, np.zeros((2, 1)), 0.01, 1500)

    houses = np.loadtxt(DATA / "ex1data2.txt", delimiter=",")
    _, mu, sigma = featureNormalize(houses[:, :2])
    house_theta = normalEqn(np.column_stack([np.ones(len(houses)), houses[:, :2]]), houses[:, 2])

    text = f"""\
Profit against population, {len(y)} cities
  Cost at theta = [0; 0]: {computeCost(X, y, [0, 0]):.6f}
  Cost at theta = [-1; 2]: {computeCost(X, y, [-1, 2]):.6f}
  Theta after 1500 steps with alpha 0.01: {_listed(theta)}
  Cost there: {J_history[-1, 0]:.6f}
  Theta by the normal equation: {_listed(normalEqn(X, y))}
  Profit predicted for 35,000 people: ${np.dot([1, 3.5], theta).item() * 10000:.2f}
  Profit predicted for 70,000 people: ${np.dot([1, 7], theta).item() * 10000:.2f}
House price against size and bedrooms, {len(houses)} houses
  Means: {_listed(mu, ", ")}
  Standard deviations: {_listed(sigma, ", ")}
  Theta by the normal equation: {_listed(house_theta, digits=3)}
  Price predicted for 1650 square feet and 3 bedrooms: ${np.dot([1, 1650, 3], house_theta).item():.2f}"""
    return Walkthrough(X, y, theta, J_history, text)
