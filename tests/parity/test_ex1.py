"""The port against real Octave, through oct2py. To test another port, change the import."""

import inspect
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import ROOT, command

from pyport import port
from pyport.bridge import mfile
from pyport.testing import assert_parity

FUNCTIONS = sorted(file.stem for file in (ROOT / "octave").glob("*.m") if file.stem != "ex1")
ZEROS = np.zeros((2, 1))


@pytest.fixture(params=["Octave", "Python"])
def call(request, octave):
    """Each published figure is asserted for both languages."""
    return octave.call if request.param == "Octave" else lambda name, *args: getattr(port, name)(*args)


def published(actual, figures, digits=6):
    assert_allclose(np.ravel(actual), figures, rtol=0, atol=0.5 * 10**-digits)


def test_cost(call, cities):
    published(call("computeCost", *cities, ZEROS), 32.072734)
    published(call("computeCost", *cities, [-1, 2]), 54.242455)


def test_1500_steps(call, cities):
    theta, J_history = call("gradientDescent", *cities, ZEROS, 0.01, 1500)
    published(theta, [-3.630291, 1.166362])
    published(J_history[[0, -1]], [6.737190, 4.483388])
    published(np.array([[1, 3.5], [1, 7]]) @ theta * 10000, [4519.77, 45342.45], digits=2)


@pytest.mark.parametrize(("steps", "theta"), [(3000, [-3.878051, 1.191253]), (100_000, [-3.895781, 1.193034])])
def test_more_steps(call, cities, steps, theta):
    published(call("gradientDescent", *cities, ZEROS, 0.01, steps)[0], theta)


def test_normal_equation(call, cities):
    published(call("normalEqn", *cities), [-3.895781, 1.193034])


def test_the_largest_alpha_that_converges_is_0_024324(call, cities):
    below, above = (call("gradientDescent", *cities, ZEROS, alpha, 3000)[1] for alpha in (0.024323, 0.024325))
    assert below[-1] < below[-2]
    assert above[-1] > above[-2]


def test_twenty_points(call):
    X = np.column_stack([np.ones(20), np.arange(1, 21)])
    y = [3, 4, 5, 5, 2, 4, 7, 8, 11, 8, 12, 11, 13, 13, 16, 17, 18, 17, 19, 21]
    theta, J_history = call("gradientDescentTol", X, y, [1, 1], 0.01, 1e-5, 100_000)
    assert J_history.shape == (4035, 1)
    published(theta, [0.51583286, 0.96992163], digits=8)
    published(J_history[-1], 1.01496241, digits=8)
    published(call("normalEqn", X, y), [0.51578947, 0.96992481], digits=8)


def test_houses(call):
    data = np.loadtxt(ROOT / "data/ex1data2.txt", delimiter=",")
    _, mu, sigma = call("featureNormalize", data[:, :2])
    published(mu, [2000.680851, 3.170213])
    published(sigma, [794.702354, 0.760982])
    theta = call("normalEqn", np.column_stack([np.ones(47), data[:, :2]]), data[:, 2])
    assert_allclose(theta.ravel(), [89597.909543, 139.210674, -8738.019112], rtol=1e-10, atol=5e-7)
    published([1, 1650, 3] @ theta, 293081.46, digits=2)


def test_history_with_each_sides_own_blas(octave, cities):
    arguments = (*cities, ZEROS, 0.01, 1500)
    assert_parity(
        port.gradientDescent(*arguments)[1], octave.call("gradientDescent", *arguments)[1], rtol=1e-14, atol=0
    )


class Pinned(np.ndarray):
    """An array whose products are summed from left to right, like Pinned.m."""

    def dot(self, vector):
        sums = np.cumsum(np.asarray(self) * np.ravel(vector), axis=-1)[..., -1]
        return sums.view(Pinned) if sums.ndim else sums


def test_history_is_identical_bit_for_bit_when_the_order_of_summation_is_pinned(octave, cities):
    printed = octave.eval(f"""
        addpath('{Path(__file__).parent}');
        data = load('{ROOT / "data/ex1data1.txt"}');
        X = Pinned([ones(97, 1), data(:, 1)]);
        [theta, J_history] = gradientDescent(X, data(:, 2), [0; 0], 0.01, 1500);
        fprintf('%.17g ', theta, J_history);
    """)
    X, y = cities
    ours = np.vstack(port.gradientDescent(X.view(Pinned), y, ZEROS, 0.01, 1500))
    assert_array_equal(ours.ravel(), np.array(printed.split(), dtype=float), strict=False)
    assert ours.size == 1502


@pytest.mark.parametrize("name", FUNCTIONS)
def test_signature_and_shapes(octave, cities, name):
    signature = mfile.signature((ROOT / f"octave/{name}.m").read_text())
    assert tuple(inspect.signature(getattr(port, name)).parameters) == signature.parameters

    given = {"X": cities[0], "y": cities[1], "theta": ZEROS, "alpha": 0.01, "num_iters": 7, "tol": 0, "max_iters": 7}
    returned = getattr(port, name)(*(given[parameter] for parameter in signature.parameters))
    sizes = octave.eval(f"""
        X = ones(97, 2); y = ones(97, 1); theta = [0; 0]; alpha = 0.01; num_iters = 7; tol = 0; max_iters = 7;
        [{", ".join(signature.outputs)}] = {name}({", ".join(signature.parameters)});
        fprintf('%d ', {", ".join(f"size({output})" for output in signature.outputs)});
    """)
    shapes = [(1, 1) if type(v) is float else v.shape for v in (returned if type(returned) is tuple else [returned])]
    assert np.ravel(shapes).tolist() == [int(length) for length in sizes.split()]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_test_blocks_of_the_original(octave, name):
    printed = octave.eval(f"addpath('{ROOT / 'octave'}'); [p, n] = test('{name}', 'quiet'); fprintf('%d %d', p, n);")
    passed, total = map(int, printed.split())
    assert passed == total > 0


def test_originals_print_nothing(octave):
    code = """X = [1 1; 1 2]; y = [1; 2]; t = [0; 0]; computeCost(X, y, t); computeGradient(X, y, t); normalEqn(X, y);
        gradientDescent(X, y, t, 0.1, 2); gradientDescentTol(X, y, t, 0.1, 0, 2); featureNormalize(X);"""
    assert octave.eval(code) == ""


def test_ex1_prints_the_same_in_both_languages(octave):
    printed = command("ex1").stdout
    assert printed == octave.eval(f"run('{ROOT / 'octave/ex1.m'}')")
    assert "$45342.45" in printed
