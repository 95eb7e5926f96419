"""Where real hand-ins part from real Octave. In each, the faulty line ends in `# here` or `% here`."""

import numpy as np
import pytest
from following import trail_of
from support import NUMPY, cost, descent, notebook, port, write

import pyport
from pyport.result import Place
from pyport.testing import assert_parity

PIVOT = """function A = pivot(A)
for k = 1:rows(A) - 1
  [~, m] = max(abs(A(k:end, k))); m = m + k - 1;
  A([k m], :) = A([m k], :);
  A(k+1:end, :) -= A(k+1:end, k) / A(k, k) * A(k, :);
end
end
"""
SWAPS_VIEWS = """def pivot(B):
    B = B * 1.0
    for k in range(len(B) - 1):
        m = k + np.argmax(abs(B[k:, k]))
        B[k], B[m] = B[m], B[k]  # here
        B[k + 1:] -= np.outer(B[k + 1:, k] / B[k, k], B[k])
    return B
"""
ENERGY = """function E = energy(x, k)
E = 0;
for i = 2:numel(x)
  stretch = x(i) - x(i - 1);
  E += spring(stretch, k) + 9.81 * x(i);
end
end

function e = spring(s, k)
e = k * s ^ 2 / 2;
end
"""
VECTORISED = """G = 9.81
def stored(gaps, stiffness):
    return stiffness * gaps ** 2 / 2
def energy(x, k):
    x = np.ravel(x)
    gaps = np.diff(x)
    elastic = stored(gaps, k)
    height = G * x[1:]
    return (elastic + height).sum()
"""


def blamed(trail):
    return next(iter(trail.chances))


def parting_of(trail):
    return trail.parting_at(blamed(trail))


def faulty_line(text):
    return next(number for number, line in enumerate(text.split("\n"), 1) if line.endswith(("# here", "% here")))


@pytest.fixture
def compared(tmp_path):
    def run(original, call, text):
        name = call.partition("(")[0]
        write(tmp_path, {f"{name}.m": original, "port/port.py": NUMPY + text})
        trail = trail_of(tmp_path / "port/port.py", tmp_path / f"{name}.m", [call])
        assert blamed(trail).line == faulty_line(NUMPY + text), trail.chances
        return trail

    return run


def test_the_report_has_both_lines_the_pass_the_shapes_and_the_element(compared):
    parting = parting_of(compared(PIVOT, "pivot([1 2 3; 4 5 6; 9 8 1])", SWAPS_VIEWS))
    assert parting.sentence == (
        "B differs after line 6, in pass 1; Octave's line 4 gives A(3, 1) = 1, where yours has B[2, 0] = 9 "
        "(3 of 9 elements differ; size 3x3, and yours has shape (3, 3))."
    )
    assert parting.original == Place("pivot.m", None, 4)
    assert parting.octaves.rows[2] == (("1", True), ("2", True), ("3", True))
    assert parting.yours.rows[0] == (("9", False), ("8", False), ("1", False))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("G = 9.81", "G = 9.8"),
        ("return stiffness * gaps ** 2 / 2", "return (stiffness * gaps) ** 2 / 2"),
        ("gaps = np.diff(x)", "gaps = x[1:] - x[0]"),
        ("height = G * x[1:]", "height = G * x"),  # which raises, two lines on
        ("return (elastic + height).sum()", "return (elastic - height).mean()"),
    ],
)
def test_a_loop_is_matched_with_vectorised_code_and_its_helpers(compared, right, wrong):
    compared(ENERGY, "energy([0.3 1.1 1.7 3.2 3.9 5.3], 2.6)", VECTORISED.replace(right, f"{wrong}  # here"))


def test_a_loop_that_stops_short(compared):
    text = """def energy(x, k):
    x, E = np.ravel(x), 0
    for i in range(1, len(x) - 1):  # here
        stretch = x[i] - x[i - 1]
        E += k * stretch ** 2 / 2 + 9.81 * x[i]
    return E
"""
    parting = parting_of(compared(ENERGY, "energy([0.3 1.1 1.7 3.2 3.9 5.3], 2.6)", text))
    assert parting.sentence == "The loop at line 4 makes 4 passes; Octave's line 3 makes 5."


def test_indices_from_zero_are_twins(compared):
    original = """function s = spread(x)
[~, order] = sort(x);
top = order(end);
s = (x(top) - x(order(2))) / sqrt(numel(x));
end
"""
    text = """def spread(x):
    x = np.ravel(x)
    order = np.argsort(x)
    top = order[-1]
    return (x[top] - x[order[1]]) / len(x)  # here
"""
    compared(original, "spread([0.3 4.1 1.7 3.2 0.9 2.3 2.2])", text)


def test_a_fault_after_a_loop_that_is_past_the_bounds(compared):
    original = (
        "function r = slow(n)\ns = 0;\nfor k = 1:n\n  s += 1 / k ^ 2;\nend\nq = 6 * s;\nr = sqrt(q) + 0.1;\nend\n"
    )
    text = """def slow(n):
    s = 0
    for k in range(1, int(n) + 1):
        s += 1 / k ** 2
    q = 6 + s  # here
    return np.sqrt(q) + 0.1
"""
    assert "Octave's line 6 gives q = 9.86" in parting_of(compared(original, "slow(5000)", text)).sentence


def test_arrays_too_large_to_keep_are_matched_by_their_sums(compared):
    original = "function r = big(n)\nA = sin((1:n)' * (1:n));\nB = A * A;\nr = sum(B(:)) / n;\nend\n"
    text = """def big(n):
    k = np.arange(1, n + 1)
    A = np.sin(np.outer(k, k))
    B = A * A  # here
    return B.sum() / n
"""
    assert "other numbers, of size 80x80" in parting_of(compared(original, "big(80)", text)).sentence


def test_a_loop_that_fills_a_large_array_leaves_room_for_what_follows(compared):
    original = """function r = fill(n)
A = zeros(n);
for k = 1:n ^ 2
  A(k) = sin(k);
end
B = A / 7;
r = norm(B) + 1;
end
"""
    text = """def fill(n):
    n = int(n)
    A = np.sin(np.arange(1, n * n + 1)).reshape(n, n, order="F")
    B = A * 7  # here
    return np.linalg.norm(B, 2) + 1
"""
    assert parting_of(compared(original, "fill(45)", text)).original.line == 6


def test_a_result_that_is_a_struct(compared):
    original = "function [name, s] = parts(x)\nname = 'a';\ns.a = x * 2.5;\ns.b = s.a + 0.3;\nend\n"
    text = "def parts(x):\n    s = {}\n    s['a'] = x * 2.5\n    s['b'] = s['a'] - 0.3  # here\n    return 'a', s\n"
    compared(original, "parts([1.1 2.2 4.7])", text)


ELEMENT_WISE = """temp = np.zeros(theta.shape)
for j in range(len(theta)):
    total = 0
    for r in range(m):
        miss = X[r] @ theta - y[r]
        total += miss * X[r, j] ** 2  # here
    temp[j] = theta[j] - alpha * total / m
theta = temp"""
IN_PLACE = """temp = theta  # here
for j in range(len(theta)):
    temp[j] -= alpha * np.mean((X @ theta - y) * X[:, [j]])
theta = temp"""
AT_THE_TOP = """data = np.loadtxt("ex1data1.txt", delimiter=",")
X, y = np.c_[np.ones(97), data[:, 0]], data[:, 1]
theta, alpha = np.zeros(2), 0.01
for i in range(1500):
    h = X @ theta
    e = np.tanh(h - y)  # here
    theta = theta - alpha * X.T @ e / 97
"""


@pytest.mark.parametrize(
    "step", [ELEMENT_WISE, IN_PLACE, "e = y - X @ theta  # here\ntheta = theta - alpha * X.T @ e / m"]
)
def test_ex1_is_traced_with_no_octave(tmp_path, no_octave, step):
    text = port(step=step)
    assert blamed(trail_of(write(tmp_path, {"ex1.py": text}) / "ex1.py")).line == faulty_line(text)


def test_a_loop_at_the_top_level(tmp_path):
    text = NUMPY + AT_THE_TOP
    assert blamed(trail_of(write(tmp_path, {"ex1.py": text}) / "ex1.py")).line == faulty_line(text)


def test_a_helper_in_another_cell(tmp_path):
    helper = "def misses(X, y, theta):\n    return X @ theta + y"
    cells = notebook(NUMPY, helper, cost("e = misses(X, y, theta)\nreturn np.sum(e ** 2) / (2 * len(y))"), descent())
    trail = trail_of(write(tmp_path, {"ex1.ipynb": cells}) / "ex1.ipynb")
    assert blamed(trail) == Place("ex1.ipynb", 3, 2)
    assert parting_of(trail).original == Place("computeCost.m", None, 8)


def test_a_hand_in_in_octave(tmp_path):
    text = """function [theta, J] = gradientDescent(X, y, theta, alpha, n)
J = zeros(n, 1);
for k = 1:n
  guess = X * theta;
  miss = guess / 2 - y; % here
  theta -= alpha * X' * miss / numel(y);
  J(k) = computeCost(X, y, theta);
end
"""
    right = "function J = computeCost(X, y, t)\nJ = mean((X * t - y) .^ 2) / 2;\n"
    trail = trail_of(write(tmp_path, {"gradientDescent.m": text, "computeCost.m": right}))
    assert blamed(trail) == Place("gradientDescent.m", None, faulty_line(text))
    assert "miss differs after line 5, in pass 1; Octave's line 12 gives e(1) = -" in parting_of(trail).sentence


@pytest.fixture
def exercise(tmp_path):
    toml = 'format = 1\n[functions.pivot]\ncalls = ["pivot([1 2 3; 4 5 6; 9 8 1])"]\n'
    write(tmp_path, {"task/pivot.m": PIVOT, "task/exercise.toml": toml, "port.py": NUMPY + SWAPS_VIEWS})
    pyport.record(tmp_path / "task")
    return tmp_path / "task"


def test_record_stores_traces_and_answers_work_without_them(exercise, request):
    request.getfixturevalue("no_octave")
    handin = exercise.parent / "port.py"
    assert blamed(trail_of(handin, exercise=exercise)).line == 6
    for damaged in (b"PK\x03\x04 and then nothing", b""):
        (exercise / "traces.npz").write_bytes(damaged)
        assert trail_of(handin, exercise=exercise) is None
    (exercise / "traces.npz").unlink()
    assert pyport.check(handin, exercise=exercise).verdict == "wrong"


def test_a_second_comparison_needs_no_octave(compared, request):
    first = compared(PIVOT, "pivot([1 2 3; 4 5 6; 9 8 1])", SWAPS_VIEWS)
    request.getfixturevalue("no_octave")
    assert parting_of(compared(PIVOT, "pivot([1 2 3; 4 5 6; 9 8 1])", SWAPS_VIEWS)) == parting_of(first)


def power(x):
    halves = np.tanh(x) * np.exp(x) / 7
    return np.dot(halves, halves)


def test_assert_parity_traces_what_no_edit_mends(octave, tmp_path):
    source = "function p = f(x)\nhalves = erf(x) / 2;\np = sumsq(halves);\nend\n"
    original = octave.load(write(tmp_path, {"f.m": source}) / "f.m")
    with pytest.raises(AssertionError, match=rf"(?s)line {power.__code__.co_firstlineno + 1}; traced.*halves differs"):
        assert_parity(power, original, np.array([0.3, 1.1, 1.7]))
