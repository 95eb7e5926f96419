"""The names that real ports of ex1 use, and what the mathematics of linear regression lets us do."""

import functools
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pyport import port
from pyport.exercise.model import Knowledge
from pyport.exercises.ex1 import charts, mistakes
from pyport.resources import DATA
from pyport.result import Chart
from pyport.values.cases import Agrees, Case, Diagnosis, Observation

_SPARE_ROWS = 3  # so that the number of rows is no other size in the problem
_QUALIFIER = r"(init(ial)?|start(ing)?|current|cur|old|my|in(put)?|train(ing)?|data|the)?"
_ENDING = r"(init(ial)?|start|in|cur(r|rent)?|train(ing)?|data|val(ue)?s?|mat(rix)?|vec(tor)?|arr)?"


def _qualified(names: str) -> str:
    return rf"{_QUALIFIER}({names})s?{_ENDING}"


@functools.cache
def _houses() -> Any:
    return np.loadtxt(DATA / "ex1data2.txt", delimiter=",")


class Regression(Knowledge):
    """What all of ex1's functions share."""

    variant_names = r"multi"
    unrelated_names = r"stochastic|sgd|minibatch|logistic|regulari[sz]ed|reg$|poly|ridge|lasso|adam|momentum"
    column_labels = r"x|.*(pop|area).*", r"y|.*(prof|price).*"
    other_names: Mapping[str, str] = {
        "X": _qualified(r"x+|x(b|bias|aug|ones|norm|new|padded)|feature|input|design"),
        "y": _qualified(r"y+|target|label|output|profit|price"),
        "theta": _qualified(r"th?eta|theta0|thetha|th|t|w|weight|beta|param(eter)?|coef(f|ficient)?"),
        "theta(1)": _qualified(r"b|c|bias|intercept|(th?eta|th|t|w|b|beta)(0|zero)"),
        "theta(2)": _qualified(r"w|m|a|k|weight|slope|(th?eta|th|t|w|b|beta)(1|one)"),
        "alpha": _qualified(r"al(ph|f)a|a|lr|eta|l(earn(ing)?)?rate|rate|stepsize|tasa"),
        "num_iters": r"(n|no|noof|nb|num(ber)?(of)?|max|total)?(it(er(ation)?|r)?|epoch|step|loop)s?(num|count)?"
        r"|itera\w+",
        "J_history": r"(j|cost|loss|error)\w*|\w*hist\w*",
    }

    def further_data(self) -> Mapping[str, Any]:
        return {"X": _houses()[:, :2], "y": _houses()[:, 2:]}

    def diagnose_error(self, message: str, case: Case) -> Diagnosis | None:
        return mistakes.of_error(message, case)


class _OfTheta(Regression):
    """A function of X, y and theta."""

    has_one_data_set = True

    def symmetric(self, case: Case, chance: random.Random) -> Case:
        """Rows in another order change nothing. Scaling y and theta scales theta by as much, and J by its square."""
        X, y, theta, *settings = case.arguments
        order, scale = chance.sample(range(len(X)), len(X)), chance.choice((-1, 1)) * chance.randint(501, 1999) / 1000
        *thetas, costs = case.expected
        return replace(
            case,
            label=f"{case.label}, with the rows shuffled, and y and theta times {scale}",
            arguments=(X[order], scale * y[order], scale * theta, *settings),
            expected=(*(scale * each for each in thetas), scale**2 * costs),
        )

    def condensed(self, case: Case) -> Case:
        """The examples count only through their means and covariances, which a few rows can have as well."""
        X, y, *others = case.arguments
        examples, rows = np.column_stack([X[:, 1:], y]), X.shape[1] + _SPARE_ROWS
        means = examples.mean(axis=0)
        spread = np.linalg.qr(examples - means).R * np.sqrt(rows / len(X))
        # Orthonormal columns that each add up to zero.
        directions = np.linalg.qr(np.vander(np.arange(rows), X.shape[1] + 1, increasing=True)).Q[:, 1:]
        few = means + directions @ spread
        return replace(
            case,
            label=f"{case.label}, on {rows} rows with the same means and covariances",
            arguments=(np.column_stack([np.ones(rows), few[:, :-1]]), few[:, -1:], *others),
        )

    def resized(self, arguments: Sequence[Any], rows: int, columns: int) -> tuple[Any, ...]:
        X, y, theta, *settings = arguments
        kept = np.arange(rows) % len(X)
        further = [np.cos(k * X[:, 1]) for k in range(2, columns)]
        return np.column_stack([X, *further])[kept], y[kept], np.resize(theta, (columns, 1)), *settings


class Cost(_OfTheta):
    names = r"(comp\w{0,4}|calc\w{0,5}|get|my)?(cost[eo]?|loss|j)(fun\w{0,5}|fn|j)?|\w*cost\w*"
    recorded_by = "gradientDescent", "J_history"

    def answer(self, arguments: Sequence[Any]) -> tuple[Any, ...]:
        return (np.array([[port.computeCost(*arguments)]]),)

    def diagnose(self, seen: Sequence[Observation], agrees: Agrees) -> list[Diagnosis]:
        return mistakes.of_cost(seen, agrees)

    def recorded_arguments(self, case: Case) -> list[tuple[Any, ...]]:
        X, y, theta, alpha, steps = case.arguments
        return [(X, y, port.gradientDescent(X, y, theta, alpha.item(), k + 1)[0]) for k in range(int(steps.item()))]

    def is_right_in_record(self, seen: Sequence[Observation], found: Sequence[Diagnosis]) -> bool | None:
        def ends_with_its_own_cost(case: Case, theta: Any, history: Any) -> bool:
            X, y, start, *_ = case.arguments
            if not (isinstance(theta, np.ndarray) and isinstance(history, np.ndarray) and theta.size == start.size):
                return False
            return bool(np.isclose(history, port.computeCost(X, y, theta.real.ravel()), rtol=1e-9, atol=0).any())

        if seen and all(ends_with_its_own_cost(case, *outputs) for case, outputs in seen):
            return True
        return mistakes.costs_are_right(found)

    def is_wrong_in_record(self, seen: Sequence[Observation], name: str) -> bool:
        """No choice of the moment at which it is recorded makes a cost leave the range of the descent's own."""

        def strays(case: Case, history: Any) -> bool:
            costs = np.append(case.expected[1], port.computeCost(*case.arguments[:3]))
            if not (isinstance(history, np.ndarray) and abs(history.size - costs.size) <= 2 and history.all()):
                return False
            return bool(np.median(history) < 0.9 * costs.min() or np.median(history) > 1.1 * costs.max())

        is_named = re.fullmatch(r"j(s|hist\w*|val\w*)?|\w*(cost|loss)\w*", name)
        return bool(is_named) and any(strays(case, outputs[1]) for case, outputs in seen)


class Descent(_OfTheta):
    names = r"\w*(grad\w*de[sc]+\w*|de[sc]+\w*grad\w*)|b?gd|descent"
    done_otherwise = (
        r"(?ims)\A(?=.*^[ \t]*+(for|while)\b)"
        r".*(al(ph|f)a(?! *= *0?\.\d+ *[,)])|learning|\b(lr|eta|rate)\b|de[sc]+ent|grad"
        r"|-=|\b(?P<v>\w++)[^\s=]{0,20} *+= *+\(?(?P=v)\S{0,20} *+-)"
    )
    models_every_mistake = True

    def answer(self, arguments: Sequence[Any]) -> tuple[Any, ...]:
        X, y, theta, alpha, steps = arguments
        return port.gradientDescent(X, y, theta, alpha.item(), int(steps.item()))

    def diverges(self, case: Case) -> bool:
        X, alpha = case.arguments[0], case.arguments[3].item()
        return bool(alpha * np.linalg.eigvalsh(X.T @ X / len(X))[-1] > 2)

    def stopped_early(self, case: Case, outputs: Sequence[Any], agrees: Agrees) -> bool:
        return mistakes.step_reached(case, outputs[0], agrees) is not None

    def diagnose(self, seen: Sequence[Observation], agrees: Agrees) -> list[Diagnosis]:
        return mistakes.of_descent(seen, agrees)

    def locate(self, seen: Sequence[Observation], agrees: Agrees) -> str:
        step = mistakes.first_step(seen, agrees)
        return f"The first step seen to differ is step {step}." if step else ""

    def charts(self, seen: Sequence[Observation]) -> list[Chart]:
        return charts.of_descent(seen)


class Normalization(Knowledge):
    names = r"features?(norm|scal)\w*|(normali[sz]e|scale)features?"


class NormalEquation(Regression):
    names = r"norm(al)?eq\w*"
