"""The names, layouts and return values that real ports of ex1 have."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from pyport.exercise.ex1 import charts, mistakes
from pyport.exercise.model import Agrees, Case, Diagnosis, Knowledge, Layout, Observation
from pyport.result import Chart

_ROW = Layout("a row", np.transpose)
_QUALIFIER = r"(init(ial)?|start(ing)?|current|cur|old|my|in(put)?|train(ing)?|data|the)?"


def _qualified(names: str) -> str:
    return rf"{_QUALIFIER}({names})s?(init(ial)?|start|in|train(ing)?|data|val(ue)?s?|mat(rix)?|vec(tor)?|arr)?"


class Regression(Knowledge):
    """What all of ex1's functions share."""

    surveyed = True
    lesser_names = r"multi|stochastic|sgd|minibatch|logistic|regulari[sz]ed|reg$|poly"
    parameters: Mapping[str, str] = {
        "X": _qualified(r"x+|x(b|bias|aug|ones|norm|new|padded)|feature|input|design"),
        "y": _qualified(r"y+|target|label|output|profit|price"),
        "theta": _qualified(r"th?eta|theta0|thetha|th|t|w|weight|beta|param(eter)?|coef(f|ficient)?"),
        "alpha": _qualified(r"al(ph|f)a|a|lr|eta|l(earn(ing)?)?rate|rate|stepsize|tasa"),
        "num_iters": r"(n|no|noof|nb|num(ber)?(of)?|max|total)?(it(er(ation)?|r)?|epoch|step|loop)s?(num|count)?"
        r"|itera\w+",
    }
    derived: Mapping[str, Callable[[Sequence[Any]], Any]] = {
        r"m|n(um)?(samples|examples|rows)|length|size": lambda arguments: len(arguments[0]),
        r"(j|cost)hist(ory)?": lambda arguments: [],
    }
    layouts: Mapping[str, Sequence[Layout]] = {
        "X": (
            Layout("transposed", np.transpose),
            Layout("without the column of ones", lambda X: X[:, 1:]),
            Layout("flat, without the column of ones", lambda X: X[:, 1:].squeeze()),
        ),
        "y": (_ROW,),
        "theta": (_ROW,),
    }
    tables = ("X", "y")
    counts = ("num_iters",)

    def diagnose_error(self, message: str, case: Case) -> Diagnosis | None:
        return mistakes.of_error(message, case)


class Cost(Regression):
    names = r"(comp\w{0,4}|calc\w{0,5}|get|my)?(cost[eo]?|loss|j)(fun\w{0,5}|fn|j)?|\w*cost\w*"

    def diagnose(self, seen: Sequence[Observation], agrees: Agrees) -> list[Diagnosis]:
        return mistakes.of_cost(seen, agrees)


class Descent(Regression):
    names = r"\w*(grad\w*de[sc]+\w*|de[sc]+\w*grad\w*)|b?gd|descent"
    signs = (
        r"(?ims)\.fit\(|minimize|fmin|polyfit|lstsq|^class (?![^\n]*test)|\A(?=.*^[ \t]*+(for|while)\b)"
        r".*(al(ph|f)a(?! *= *0?\.\d+ *[,)])|learning|\b(lr|eta|rate)\b|de[sc]+ent|grad"
        r"|-=|\b(?P<v>\w++)[^\s=]{0,20} *+= *+(?P=v)\S{0,20} *+-)"
    )
    complete = True

    def regroup(self, items: list[Any]) -> list[Any]:
        """theta may come as two numbers."""
        pair = [item for item in items[:2] if isinstance(item, np.ndarray) and item.size == 1]
        return [np.array([item.item() for item in pair]), *items[2:]] if len(pair) == 2 else items

    def gather(self, items: Sequence[Any], case: Case) -> dict[str, Any]:
        """theta may be the end of a record of thetas, and J_history a column beside the step numbers."""
        found: dict[str, Any] = {}
        steps = case.expected[1].size
        lengths = {steps, steps + 1}
        for k, item in enumerate(items, 1):
            if isinstance(item, np.ndarray) and item.ndim > 1 and item.size > steps and lengths & {*item.shape}:
                found[f"the last row of item {k}"] = item[-1]
                found[f"the last column of item {k}"] = item[:, -1]
        return found

    def diagnose(self, seen: Sequence[Observation], agrees: Agrees) -> list[Diagnosis]:
        return mistakes.of_descent(seen, agrees)

    def locate(self, seen: Sequence[Observation], agrees: Agrees) -> str:
        step = mistakes.first_step(seen, agrees)
        return f"The first step seen to differ is step {step}." if step else ""

    def charts(self, seen: Sequence[Observation]) -> list[Chart]:
        return charts.of_descent(seen)


class Normalization(Regression):
    names = r"features?(norm|scal)\w*|(normali[sz]e|scale)features?"
    layouts: Mapping[str, Sequence[Layout]] = {}

    def diagnose_error(self, message: str, case: Case) -> Diagnosis | None:
        return None


class NormalEquation(Regression):
    names = r"norm(al)?eq\w*"
