"""Linear regression on a user's own table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyport.errors import PyportError
from pyport.lesson.condensing import Condensed, condense
from pyport.lesson.table import Table, open_table
from pyport.port import computeCost, gradientDescent
from pyport.port.arguments import Array
from pyport.result import FORMAT

DEFAULT_ALPHA, DEFAULT_STEPS, MAX_STEPS = 0.01, 1500, 10**8


@dataclass(frozen=True)
class Descent:
    alpha: float
    largest_alpha: float
    J_history: Array


@dataclass(frozen=True)
class Fit:
    features: list[str]
    target: str
    rows: int
    sample: Array  # evenly spaced rows, with the target last
    theta: Array
    cost: float
    optimum: Array
    least_cost: float
    descent: Descent | None
    notes: list[str]

    def predict(self, features: ArrayLike) -> float:
        """The prediction for one example, given without the leading 1."""
        example = np.ravel(features)
        if example.size != len(self.features) or not np.isfinite(example).all():
            needed = f"{len(self.features)} finite number{'s' * (len(self.features) > 1)}"
            raise PyportError(f"A prediction needs {needed}, for {', '.join(self.features)}.")
        return float(np.append(1, example) @ self.theta.ravel())

    @property
    def distance(self) -> float:
        """How far theta is from the optimum."""
        return float(np.linalg.norm(self.theta - self.optimum))

    def to_json(self, examples: Sequence[Sequence[float]] = ()) -> dict[str, Any]:
        descent = self.descent and {
            "alpha": self.descent.alpha,
            "largest_alpha": self.descent.largest_alpha,
            "iters": len(self.descent.J_history),
            "optimum": self.optimum.ravel().tolist(),
            "least_cost": self.least_cost,
            "distance": self.distance,
        }
        return {
            "format": FORMAT,
            "rows": self.rows,
            "features": self.features,
            "target": self.target,
            "theta": self.theta.ravel().tolist(),
            "cost": self.cost,
            "descent": descent,
            "predictions": [self.predict(example) for example in examples],
            "notes": self.notes,
        }

    def __str__(self) -> str:
        return self.describe()

    def describe(self, examples: Sequence[Sequence[float]] = ()) -> str:
        method = "least squares"
        if self.descent:
            method = f"{len(self.descent.J_history)} steps of descent with alpha {self.descent.alpha:g}"
        names = ["intercept", *self.features]
        width = max(map(len, names))
        lines = [f"{self.target}, fitted to {self.rows} rows by {method}"]
        lines += [f"  {name:<{width}}  {value: .9g}" for name, value in zip(names, self.theta.flat, strict=True)]
        lines.append(f"Cost: {self.cost:.9g}")
        if self.descent:
            optimum = ", ".join(f"{value:.9g}" for value in self.optimum.flat)
            lines.append(f"Optimum: [{optimum}], with cost {self.least_cost:.9g}")
            lines.append(f"The descent ended {self.distance:.3g} away from it.")
        for example in examples:
            lines.append(f"Prediction for {', '.join(f'{x:.15g}' for x in example)}: {self.predict(example):.9g}")
        return "\n".join(lines)


def descend(table: Condensed, alpha: float | None, iters: int) -> tuple[Array, Descent]:
    """The descent from zeros. A step takes no longer for a table with more rows."""
    X, y = table.problem()
    largest = float(2 * len(y) / np.linalg.norm(X, 2) ** 2)
    if alpha is None:
        alpha = DEFAULT_ALPHA if largest > DEFAULT_ALPHA else float(f"{largest / 2:.2g}")
    if not alpha > 0:
        raise PyportError(f"alpha must be above 0, not {alpha:g}.")
    if alpha >= largest:
        raise PyportError(f"alpha {alpha:g} diverges on this table. The largest that converges is {largest:.5g}.")
    theta, J_history = gradientDescent(X, y, np.zeros(X.shape[1]), alpha, iters)
    return theta, Descent(alpha, largest, J_history)


def _target_column(table: Table, target: str | int | None) -> int:
    """A number counts the columns of names and dates too."""
    if target is None:
        return len(table.names) - 1
    names, wanted = [*table.names], str(target).strip()
    for place, name in table.left_out.items():
        names.insert(place, name)
    matches = [k for k, name in enumerate(names) if name == wanted]
    matches = matches or [k for k, name in enumerate(names) if name.casefold() == wanted.casefold()]
    if len(matches) != 1:
        if not (wanted.isdecimal() and 1 <= int(wanted) <= len(names)):
            choices = f"Give a number from 1 to {len(names)}, or one of: {', '.join(table.names)}."
            raise PyportError(f"The target {wanted!r} is not one column. {choices}")
        matches = [int(wanted) - 1]
    if matches[0] in table.left_out:
        raise PyportError(f"The target {names[matches[0]]!r} holds names or dates, and not numbers.")
    return matches[0] - sum(place < matches[0] for place in table.left_out)


@np.errstate(all="ignore")
def fit(
    path: str | os.PathLike[str],
    *,
    target: str | int | None = None,
    alpha: float | None = None,
    iters: int | None = None,
    decimal: str | None = None,
) -> Fit:
    """Fit the table's last column, or `target`, to the others. With `alpha` or `iters`, do it by descent."""
    if iters is not None and not 0 <= iters <= MAX_STEPS:
        raise PyportError(f"iters must be from 0 to {MAX_STEPS}.")
    with open_table(Path(path), decimal) as table:
        column = _target_column(table, target)
        features = [k for k in range(len(table.names)) if k != column]
        condensed = condense(block[:, [*features, column]] for block in table.blocks)
    optimum, least_cost, is_unique = condensed.least_squares()
    notes = table.notes
    if not is_unique:
        notes.append("columns are constant or depend on one another, so other values of theta fit as well")
    theta, cost, descent = optimum, least_cost, None
    if alpha is not None or iters is not None:
        theta, descent = descend(condensed, alpha, DEFAULT_STEPS if iters is None else iters)
        cost = computeCost(*condensed.problem(), theta)
    return Fit(
        features=[table.names[k] for k in features],
        target=table.names[column],
        rows=condensed.rows,
        sample=condensed.sample,
        theta=theta,
        cost=cost,
        optimum=optimum,
        least_cost=least_cost,
        descent=descent,
        notes=notes,
    )
