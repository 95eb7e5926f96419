"""Python 2, and what NumPy, SciPy and pandas once allowed. USED says which of them a hand-in turned out to need."""

from __future__ import annotations

import functools
import math
import time

import numpy as np

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

USED: set[str] = set()
PYTHON, LIBRARY = "older-python", "older-numpy"


def _noting(dialect: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def noted(*arguments: Any, **keywords: Any) -> Any:
        USED.add(dialect)
        return function(*arguments, **keywords)

    return noted


def _is_integer(value: Any) -> bool:
    return isinstance(value, int) or getattr(getattr(value, "dtype", None), "kind", "") in ("i", "u")


def divide(left: Any, right: Any) -> Any:
    return left // right if _is_integer(right) and _is_integer(left) else left / right


def divide_in_place(left: Any, right: Any) -> Any:
    if _is_integer(right) and _is_integer(left):
        left //= right
    else:
        left /= right
    return left


def _listed(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: list(function(*arguments))


def unpacking(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda together: function(*together)


class _Range(list):  # type: ignore[type-arg]
    def __init__(self, *bounds: int) -> None:
        super().__init__(range(*bounds))


def builtins(python2: bool) -> dict[str, Any]:
    """Names that are no longer there, and under Python 2 those that have changed."""
    gone: dict[str, Any] = {
        "xrange": range,
        "raw_input": lambda *_: "",
        "reduce": functools.reduce,
        "reload": lambda module: module,
    }
    names: dict[str, Any] = {name: _noting(PYTHON, function) for name, function in gone.items()}
    # As `from numpy import *` gave them.
    names.update({name: _noting(LIBRARY, _NUMPY[name]) for name in ("mat", "asscalar", "asfarray")})
    if python2:
        names.update(long=int, unicode=str, basestring=str, range=_Range, file=open)
        names.update(map=_listed(map), zip=_listed(zip), filter=_listed(filter))
    return names


def as_numbers(value: Any) -> Any:
    """With each 1-element array as the number that it stood for before NumPy 2.4."""
    if type(value) in (list, tuple):
        return type(value)(map(as_numbers, value))
    if getattr(value, "ndim", 0) and getattr(value, "size", 0) == 1:
        return np.asarray(value).item()
    return value


def as_sequence(arrays: Any) -> Any:
    """NumPy before 1.25 stacked whatever an iterator gave."""
    if not hasattr(arrays, "__next__"):
        return arrays
    USED.add(LIBRARY)
    return list(arrays)


def retried(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    try:
        return function(*arguments, **keywords)
    except (TypeError, ValueError) as error:
        try:
            result = function(*as_numbers(arguments), **keywords)
        except (TypeError, ValueError):
            if "0-dimensional" in str(error):  # no NumPy ever took a longer array for a number
                raise TypeError("only size-1 arrays can be converted to Python scalars") from None
            raise error from None
    USED.add(LIBRARY)
    return result


def stored_as_number(value: Any) -> Any:
    """For an element that refused the value. If this changes nothing, it will refuse it again."""
    number = as_numbers(value[0] if type(value) is list and len(value) == 1 and np.ndim(value[0]) else value)
    if number is not value:
        USED.add(LIBRARY)
    return number


_NUMPY: dict[str, Any] = {
    "float": float,
    "int": int,
    "bool": bool,
    "object": object,
    "complex": complex,
    "str": str,
    "math": math,
    "float_": np.float64,
    "NaN": math.nan,
    "NAN": math.nan,
    "Inf": math.inf,
    "Infinity": math.inf,
    "infty": math.inf,
    "mat": np.asmatrix,
    "product": np.prod,
    "alltrue": np.all,
    "sometrue": np.any,
    "row_stack": np.vstack,
    "round_": np.round,
    "alen": len,
    "rank": np.ndim,
    "asscalar": lambda a: a.item(),
    "asfarray": lambda a, dtype=float: np.asarray(a, dtype),
}


def _offer(module: Any, older: Callable[[str], Any]) -> None:
    """Let a module answer for names that it has lost."""
    present = vars(module).get("__getattr__")
    if hasattr(present, "older"):
        return

    def look_up(name: str) -> Any:
        try:
            if present:
                return present(name)
        except AttributeError:
            pass
        found = None if name.startswith("_") else older(name)
        if found is None:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        USED.add(LIBRARY)
        return found

    look_up.older = older  # type: ignore[attr-defined]
    module.__getattr__ = look_up


def install() -> None:
    _offer(np, _NUMPY.get)
    vars(time).setdefault("clock", time.perf_counter)


def extend_scipy(scipy: Any) -> None:
    """SciPy once offered all of NumPy's names."""
    _offer(scipy, lambda name: getattr(np, name, None))
    scipy.__all__ = [name for name in np.__all__ if name not in ("min", "max", "round", "abs", "bool", "pow")]


def extend_optimize(optimize: Any) -> None:
    """minimize once flattened its starting point."""
    minimize = optimize.minimize

    def flattening(fun: Any, x0: Any, *arguments: Any, **keywords: Any) -> Any:
        if np.ndim(x0) > 1:
            USED.add("older-numpy")
            x0 = np.asarray(x0).ravel()
        return minimize(fun, x0, *arguments, **keywords)

    optimize.minimize = flattening
