"""The hand-in's J_history and path of theta, beside Octave's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyport.result import Chart
from pyport.values.cases import Observation, Role

_FEW_ROWS = 10


def of_descent(seen: Sequence[Observation]) -> list[Chart]:
    long = (pair for pair in seen if pair[0].role in (Role.FULL, Role.DRAWN))
    full = max(long, key=lambda pair: pair[0].expected[1].size, default=None)
    if full is None:
        return []
    case, (_, history) = full
    charts = []
    if isinstance(history, np.ndarray) and history.squeeze().ndim == 1:
        curves = _curve(case.expected[1]), _curve(history)
        title = "J_history on ex1" if len(case.arguments[0]) > _FEW_ROWS else "J_history on a few rows like ex1's"
        charts.append(Chart(title, "step (log scale)", "cost J", *curves, log_x=True))
    walk = sorted(
        (pair for pair in seen if pair[0].role is Role.DRAWN or pair is full),
        key=lambda pair: pair[0].expected[1].size,
    )
    if len(walk) > 1:
        steps = ", ".join(f"{case.expected[1].size}" for case, _ in walk)
        paths = _path([case.expected[0] for case, _ in walk]), _path([outputs[0] for _, outputs in walk])
        title = f"theta after 0, {steps} steps"
        charts.append(Chart(title, "theta(1), the intercept", "theta(2), the slope", *paths, dots=True))
    return charts


def _curve(history: Any) -> list[tuple[float, float]]:
    costs = history.real.ravel()
    steps = sorted({round(len(costs) ** (k / 49)) for k in range(50)}) if len(costs) else []
    return [(step, float(costs[step - 1])) for step in steps]


def _path(thetas: list[Any]) -> list[tuple[float, float]]:
    pairs = [theta.real.ravel() for theta in thetas if isinstance(theta, np.ndarray) and theta.size == 2]
    return [(0, 0), *((float(a), float(b)) for a, b in pairs)]
