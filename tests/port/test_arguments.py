import numpy as np
import pandas as pd
import pytest

from pyport import computeCost, featureNormalize, gradientDescent, gradientDescentTol, normalEqn

X, Y, THETA = [[1, 1], [1, 2]], [1, 3], [0, 0]


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize(
    "holder",
    [list, np.array, lambda v: np.matrix(v).reshape(2, -1), pd.DataFrame, lambda v: np.array(v, dtype=np.uint8)],
)
def test_any_container_gives_plain_columns(holder):
    theta, J_history = gradientDescent(holder(X), holder(Y), holder(THETA), 0.5, 1.0)
    assert (type(theta), type(J_history)) == (np.ndarray, np.ndarray)
    assert (theta.tolist(), J_history.tolist()) == ([[1], [1.75]], [[(1.75**2 + 1.5**2) / 4]])
    J = computeCost(holder(X), holder(Y), holder(THETA))
    assert (type(J), J) == (float, 2.5)


def test_inputs_are_neither_changed_nor_shared():
    arrays = [np.array(value, dtype=float, order="F") for value in (X, Y, THETA)]
    for array in arrays:
        array.flags.writeable = False
    featureNormalize(arrays[0])
    normalEqn(*arrays[:2])
    gradientDescentTol(*arrays, 0.1, 0, 3)
    assert not np.shares_memory(gradientDescent(*arrays, 0.1, 0)[0], arrays[2])


@pytest.mark.parametrize(
    ("y", "theta", "message"),
    [
        ([[1, 3]], THETA, r"y has shape \(1, 2\), but X has shape \(2, 2\)"),
        (1, THETA, r"y has shape \(\), but X has shape \(2, 2\)"),
        (Y, [[0, 0], [0, 0]], r"theta has shape \(2, 2\), but X has shape \(2, 2\)"),
        (Y, [0], r"theta has shape \(1,\), but X has shape \(2, 2\)"),
        (["a", "b"], THETA, "y must be a rectangular array of real numbers"),
        ([1j, 2], THETA, "y must be a rectangular array of real numbers"),
    ],
)
def test_what_would_broadcast_is_refused(y, theta, message):
    with pytest.raises(ValueError, match=message):
        computeCost(X, y, theta)


def test_alpha_and_steps_are_checked():
    with pytest.raises(ValueError, match=r"alpha has shape \(2,\)"):
        gradientDescent(X, Y, THETA, [0.1, 0.2], 3)
    with pytest.raises(ValueError, match="num_iters must be a whole number"):
        gradientDescent(X, Y, THETA, 0.1, 2.5)
