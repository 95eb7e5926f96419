"""Turn what callers pass into the arrays that Octave would hold, or say why that cannot be done."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def numbers(name: str, value: ArrayLike) -> Array:
    """Real doubles, for which `*` is element by element."""
    if type(value) is np.ndarray and value.dtype == np.float64:
        return value  # without waiting for np.ma to load
    try:
        if np.iscomplexobj(value) or np.ma.is_masked(value) or value is None:
            raise TypeError("it is complex, masked or None")
        array = np.asanyarray(value, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None
    return np.asarray(array) if isinstance(array, np.matrix | np.ma.MaskedArray) else array


def matrix(X: ArrayLike) -> Array:
    """X with one example in each row. A flat X is one column."""
    X = numbers("X", X)
    if X.ndim > 2:
        raise ValueError(f"X has shape {X.shape}, but must have shape (m, n)")
    return X if X.ndim == 2 else X.reshape(-1, 1)


def column(name: str, value: ArrayLike, X: Array, axis: int) -> Array:
    """A column with one entry for each row (axis 0) or each column (axis 1) of X."""
    vector, size = numbers(name, value), X.shape[axis]
    if (vector.shape or (1,)) not in ((size,), (size, 1)):
        raise ValueError(
            f"{name} has shape {vector.shape}, but X has shape {X.shape}, "
            f"so {name} must have shape ({size}, 1) or ({size},)"
        )
    return vector.reshape(size, 1)


def problem(X: ArrayLike, y: ArrayLike, theta: ArrayLike) -> tuple[Array, Array, Array]:
    """X as (m, n), y as (m, 1) and a copy of theta as (n, 1)."""
    X = matrix(X)
    return X, column("y", y, X, 0), column("theta", theta, X, 1).copy()


def scalar(name: str, value: ArrayLike) -> float:
    array = numbers(name, value)
    if array.size != 1:
        raise ValueError(f"{name} has shape {array.shape}, but must be one number, of shape ()")
    return float(array.item())


def count(name: str, value: ArrayLike) -> int:
    """A number of steps. As in Octave, 1e3 will do, and a negative number means none."""
    number = scalar(name, value)
    if not number.is_integer():
        raise ValueError(f"{name} must be a whole number, not {number}")
    return max(int(number), 0)
