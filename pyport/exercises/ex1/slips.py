"""Descents that are wrong in known ways. A hand-in has a slip if it gives the numbers that the slip gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from pyport.resources import DATA
from pyport.values.cases import Case

Array = Any


@dataclass(frozen=True, eq=False)
class Slip:
    """One change to one aspect of the descent. Two slips in different aspects can come together."""

    code: str
    aspect: str
    change: Any
    detail: str = ""


def _sums(factors: Callable[[Array], Any]) -> Callable[[Array, Array, Array], Array]:
    """A gradient in which single numbers from X stand where its columns should."""
    return lambda X, y, theta: (X @ theta - y).sum() * np.array(factors(X))


def _scale(detail: str, factor: Callable[[int], float]) -> Slip:
    return Slip("gradient-scale", "scale", factor, detail)


SLIPS = (
    Slip("sequential-update", "order", (0, (0, 1))),
    Slip("sequential-update", "order", (1, (0, 1)), " from the second step on"),
    Slip("sequential-update", "order", (0, (1, 0))),
    Slip("steps-off-by-one", "steps", lambda steps: steps - 1, "one step too few"),
    Slip("steps-off-by-one", "steps", lambda steps: steps + 1, "one step too many"),
    Slip("early-return", "steps", lambda steps: 1, "a single step"),
    Slip("start-ignored", "start", 0.0, "zeros"),
    Slip("start-ignored", "start", 1.0, "ones"),
    Slip("argument-ignored", "alpha", 0.01, "alpha"),
    Slip("argument-ignored", "alpha", 1.0, "alpha"),
    Slip("argument-ignored", "y", None, "y"),
    Slip("argument-ignored", "X", None, "X"),
    Slip("gradient-sign", "sign", -1),
    _scale("m times too long, as when 1/m is left out", lambda m: m),
    _scale("twice too long", lambda m: 2),
    _scale("half as long as it should be", lambda m: 0.5),
    _scale("m times too short, as when it is divided by m twice", lambda m: 1 / m),
    _scale("m/2 times too long, as when m is not the number of examples", lambda m: m / 2),
    _scale("2m times too long", lambda m: 2 * m),
    _scale("m squared times too long, as when it is multiplied by m", lambda m: m * m),
    _scale("divided by m - 1, not by m (was the first row of data read as a header?)", lambda m: m / (m - 1)),
    _scale("divided by m + 1, not by m", lambda m: m / (m + 1)),
    Slip("gradient-summed", "gradient", lambda X, y, t: np.full(2, (X.T @ (X @ t - y)).sum()), "Each parameter"),
    Slip("gradient-summed", "gradient", lambda X, y, t: np.cumsum(X.T @ (X @ t - y)), "The slope"),
    Slip("gradient-summed", "gradient", lambda X, y, t: np.full(2, (X.T @ (X @ t - y)).mean()), "Each parameter"),
    Slip("indexing", "gradient", _sums(lambda X: (1, 1))),
    Slip("indexing", "gradient", lambda X, y, theta: np.full(2, (theta.sum() - y).sum())),
    Slip("indexing", "gradient", _sums(lambda X: (1, X[0, 1]))),
    Slip("indexing", "gradient", _sums(lambda X: (1, X[1, 1]))),
    Slip("indexing", "gradient", _sums(lambda X: (1, X[1].sum()))),
    Slip("indexing", "gradient", _sums(lambda X: X[:2].sum(axis=1))),
    # An m by m error, summed or averaged along either axis.
    Slip("broadcast", "gradient", lambda X, y, theta: X.T @ (X @ theta - y.mean())),
    Slip("broadcast", "gradient", lambda X, y, theta: X.T @ ((X @ theta).mean() - y)),
    Slip("broadcast", "gradient", lambda X, y, theta: X.T @ (X @ theta - y.mean()) * len(y)),
    Slip("broadcast", "gradient", lambda X, y, theta: X.T @ ((X @ theta).mean() - y) * len(y)),
    Slip("broadcast", "gradient", _sums(lambda X: (1, X[:, 1].sum()))),
    Slip("broadcast", "gradient", _sums(lambda X: X.sum(axis=0))),
    Slip("example-skipped", "gradient", lambda X, y, theta: X[1:].T @ (X @ theta - y)[1:], "first"),
    Slip("example-skipped", "gradient", lambda X, y, theta: X[:-1].T @ (X @ theta - y)[:-1], "last"),
    Slip("update-per-example", "gradient", None),
    Slip("stale-gradient", "memory", "stale"),
    Slip("gradient-accumulates", "memory", "sum"),
    Slip("gradient-accumulates", "memory", "divided sum"),
    Slip("gradient-accumulates", "memory", "shared sum"),
    Slip("update-overwritten", "origin", lambda start, theta, move: start),
    Slip("parameter-mixed-up", "origin", lambda start, theta, move: theta[[0, 0]]),
    Slip("parameter-mixed-up", "origin", lambda start, theta, move: theta[0] - [0, move[0]]),
    Slip("integer-theta", "type", "theta"),
    Slip("integer-theta", "type", "theta from the start"),
    Slip("single-precision", "type", "data"),
    Slip("integer-theta", "type", "gradient"),
    Slip("integer-theta", "type", "result"),
)
_ALONE = (
    Slip("theta-not-updated", "scale", lambda m: 0),
    Slip("argument-ignored", "steps", lambda steps: 1500, "num_iters"),
)
Story = tuple[Slip, ...]
SINGLES: tuple[Story, ...] = (_ALONE[:1], *((slip,) for slip in SLIPS))
PAIRS: tuple[Story, ...] = (
    *((a, b) for a, b in combinations(SLIPS, 2) if a.aspect != b.aspect),
    *((_ALONE[0], slip) for slip in SLIPS if slip.aspect == "start"),
    _ALONE[1:],
)
COMMON_PAIRS = tuple(pair for pair in PAIRS if all(slip.aspect in ("order", "steps", "scale") for slip in pair))


def endings(case: Case, stories: tuple[Story, ...]) -> Array:
    """The last theta under each story, one in each row."""
    return _endings(tuple((value.shape, value.astype(float).tobytes()) for value in case.arguments), stories)


@lru_cache(maxsize=256)  # by content, since most of a class runs on the same values
def _endings(content: tuple[tuple[tuple[int, ...], bytes], ...], stories: tuple[Story, ...]) -> Array:
    case = Case("", "", arguments=tuple(np.frombuffer(numbers).reshape(shape) for shape, numbers in content))
    return np.array([_descend(case, story)[-1] for story in stories])


@lru_cache(maxsize=1024)
def thetas(case: Case, story: Story) -> Array:
    """theta before the first step and after each one, in rows."""
    return _descend(case, story)


@lru_cache(maxsize=1)
def _course() -> tuple[Array, Array]:
    cities = np.loadtxt(DATA / "ex1data1.txt", delimiter=",")
    return np.column_stack([np.ones(len(cities)), cities[:, 0]]), cities[:, 1]


def data(case: Case, story: Story = ()) -> tuple[Array, Array]:
    """The X and the flat y that a function with these slips works on."""
    ignored = {slip.aspect for slip in story}
    if len(case.arguments[0]) != len(_course()[0]):
        ignored = set()
    X = _course()[0] if "X" in ignored else case.arguments[0]
    return X, _course()[1] if "y" in ignored else case.arguments[1].ravel()


def _per_example(X: Array, y: Array, rate: float) -> Callable[[Array, Array, Array], Array]:
    """The gradient that a whole pass amounts to when theta moves after each example."""
    whole_pass = np.eye(2, 3)  # takes [theta; 1] to the new theta
    for x, target in zip(X, y, strict=True):
        whole_pass = whole_pass - rate * np.outer(x, x @ whole_pass - [0, 0, target])
    return lambda X, y, theta: (theta - whole_pass @ np.append(theta, 1)) / rate


@np.errstate(all="ignore")
def _descend(case: Case, story: Story) -> Array:
    changes = {slip.aspect: slip.change for slip in story}
    (X, y), (theta, alpha, num_iters) = data(case, story), case.arguments[2:]
    m = len(X)
    start = np.full(2, changes["start"]) if "start" in changes else theta.ravel()
    rate = changes.get("alpha", alpha.item()) * changes.get("sign", 1) * changes.get("scale", lambda m: 1)(m)
    gradient = changes.get("gradient", lambda X, y, theta: (X.dot(theta) - y).dot(X))
    gradient = gradient or _per_example(X, y, rate / m)
    first_in_turn, turns = changes.get("order", (np.inf, ()))
    origin = changes.get("origin")
    memory, held_as = changes.get("memory"), changes.get("type")

    if held_as == "theta from the start":
        start, held_as = np.trunc(start), "theta"
    elif held_as == "data":
        X, y = X.astype(np.float32), y.astype(np.float32)

    path, carried = [start], np.zeros(2)
    for step in range(changes.get("steps", int)(int(num_iters.item()))):
        theta = path[-1].copy()
        for moved in [[j] for j in turns] if step >= first_in_turn else [slice(None)]:
            total = gradient(X, y, start if memory == "stale" else theta)
            if memory == "shared sum":
                total = np.cumsum(total) + carried[1]
            elif memory in ("sum", "divided sum"):
                total = total + carried
            if memory:
                carried[moved] = (total / m if memory == "divided sum" else total)[moved]
            move = rate * np.trunc(total / m) if held_as == "gradient" else rate / m * total
            theta[moved] = ((origin(start, theta, move) if origin else theta) - move)[moved]
            theta = np.trunc(theta) if held_as == "theta" else theta
        path.append(theta)
    if held_as == "result":
        path[-1] = np.trunc(path[-1])
    return np.array(path)
