"""Random problems, edge cases, and proof that the comparison can fail."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyport import PyportError, port
from pyport.testing import assert_parity


@st.composite
def problems(draw):
    m, n = draw(st.integers(1, 40)), draw(st.integers(1, 6))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    return random.normal(size=(m, n)), random.normal(size=(m, 1)), random.normal(size=(n, 1))


def same(octave, name, *arguments):
    ours, theirs = getattr(port, name)(*arguments), octave.call(name, *arguments)
    assert_parity(ours, theirs)
    if isinstance(ours, tuple):
        assert [value.shape for value in ours] == [value.shape for value in theirs]


@given(problems(), st.floats(0, 0.05), st.integers(0, 60))
def test_random_problems(octave, problem, alpha, steps):
    X, y, _ = problem
    same(octave, "computeCost", *problem)
    same(octave, "computeGradient", *problem)
    same(octave, "gradientDescent", *problem, alpha, steps)
    same(octave, "gradientDescentTol", *problem, alpha, 0.3, steps)
    same(octave, "featureNormalize", X)
    if len(X) > 2 * X.shape[1]:
        same(octave, "normalEqn", X, y)


EDGES = {
    "one row": ([[1.0, 2.0]], [[3.0]], [[0.0], [1.0]]),
    "one column": ([[1.0], [2.0]], [[3.0], [5.0]], [[0.0]]),
    "rank deficient": ([[1.0, 2.0], [2.0, 4.0], [3.0, 6.0]], [[1.0], [2.0], [4.0]], [[0.0], [0.0]]),
    "NaN": ([[1.0, np.nan], [1.0, 2.0]], [[1.0], [2.0]], [[1.0], [1.0]]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("edge", EDGES)
def test_edge_cases(octave, edge):
    X, y, theta = EDGES[edge]
    same(octave, "computeCost", X, y, theta)
    same(octave, "normalEqn", X, y)
    same(octave, "featureNormalize", X)
    for steps in (-1, 0, 5):
        same(octave, "gradientDescent", X, y, theta, 0.01, steps)


@pytest.mark.filterwarnings("error")
def test_divergence(octave, cities):
    same(octave, "gradientDescent", *cities, [0, 0], 1.0, 400)
    arguments = (*cities, [0, 0], 0.03, 1e-5, 1000)
    with pytest.raises(ArithmeticError, match="diverged at step 2") as ours:
        port.gradientDescentTol(*arguments)
    with pytest.raises(PyportError) as theirs:
        octave.call("gradientDescentTol", *arguments)
    assert str(ours.value) == str(theirs.value)


WRONG_PORTS = {
    "a step too few": lambda X, y, theta, alpha, n: port.gradientDescent(X, y, theta, alpha, n - 1),
    "alpha off in its 7th digit": lambda X, y, theta, a, n: port.gradientDescent(X, y, theta, a * 1.000001, n),
    "single precision": lambda X, *rest: port.gradientDescent(X.astype(np.float32), *rest),
    "theta as a row": lambda *args: (port.gradientDescent(*args)[0].T, port.gradientDescent(*args)[1]),
    "only the last cost": lambda *args: (port.gradientDescent(*args)[0], port.gradientDescent(*args)[1][-1, 0]),
    "no history": lambda *args: port.gradientDescent(*args)[0],
    "NaN": lambda *args: tuple(value * np.nan for value in port.gradientDescent(*args)),
}


@pytest.mark.parametrize("name", WRONG_PORTS)
def test_a_wrong_port_fails(octave, cities, name):
    arguments = (*cities, np.zeros((2, 1)), 0.01, 1500)
    expected = octave.call("gradientDescent", *arguments)
    with pytest.raises(AssertionError, match="where Octave"):
        assert_parity(WRONG_PORTS[name](*arguments), expected)
