"""On ports of ex1 in the forms that people write, the line is the faulty one and what is said of it is true."""

import textwrap
from functools import partial

import pytest
from support import NUMPY, RECORD, STEP, cost, descent, mistakes, port

from pyport.judging import judge
from pyport.locating.effort import FOR_A_CLASS, THOROUGH, Effort

# The later course's form: two separate numbers, a loop over the examples, and helpers that are handed in.
SEPARATE = """import numpy as np
def compute_cost(x, y, w, b):
    total = 0
    for k in range(len(x)):
        total += (w * x[k] + b - y[k]) ** 2
    return total / (2 * len(x))
def slopes(x, y, w, b):
    along_w = along_b = 0
    for k in range(len(x)):
        guess = w * x[k] + b
        miss = guess - y[k]
        share = miss * x[k]
        along_w += share
        along_b += miss
    return along_w / len(x), along_b / len(x)
def gradient_descent(x, y, w, b, measure, direction, alpha, num_iters):
    costs = []
    for step in range(num_iters):
        dw, db = direction(x, y, w, b)
        w = w - alpha * dw
        b = b - alpha * db
        costs.append(measure(x, y, w, b))
    return w, b, costs
x, y = np.loadtxt("ex1data1.txt", delimiter=",", unpack=True)
gradient_descent(x, y, 0.0, 0.0, compute_cost, slopes, 0.01, 20)
"""


def faults(result):
    return [each for each in result.findings if not each.note]


def with_descent(body):
    return NUMPY + cost() + "def gradientDescent(X, y, theta, alpha, num_iters):\n" + textwrap.indent(body, "    ")


def line_of(text, piece):
    return text[: text.index(piece)].count("\n") + 1


@pytest.fixture
def no_edits(monkeypatch):
    monkeypatch.setitem(THOROUGH, "python", Effort(0, 0, 1, 0))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("guess = w * x[k] + b", "guess = w * x[k]"), ("share = miss * x[k]", "share = along_b * x[k]")],
)
def test_a_helper_that_is_handed_in_is_traced_though_its_loop_fills_the_trace(check, no_edits, right, wrong):
    found = faults(check(SEPARATE.replace(right, wrong)))[0]
    assert (found.place.line, found.located) == (line_of(SEPARATE, right), "traced")


def test_a_parameter_that_is_held_apart_is_set_beside_its_element_of_theta(check, no_edits):
    found = faults(check(SEPARATE.replace("b - alpha * db", "b - 3 * alpha * db")))[0]
    assert "b differs after line 21, in pass 1; Octave's line 13 gives -2.56908 for theta(1)" in found.message


def test_a_sign_that_could_stand_on_either_line_goes_to_the_one_that_differs(check):
    text = port(step="e = y - X @ theta\ntheta = theta - alpha * X.T @ e / m")
    (found,) = faults(check(text))
    assert (found.code, found.place.line) == ("gradient-sign", line_of(text, "e = y"))


def test_a_factor_that_either_of_two_lines_could_take_is_not_called_proved(check):
    (found,) = faults(check(port(step="slope = 1 / m * X.T @ (X @ theta - y)\ntheta = theta - slope")))
    assert (found.code, found.located) == ("argument-ignored", "traced")


def test_a_sum_that_starts_as_integers_is_mended_where_it_is_overwritten(check):
    step = "e, total = X @ theta - y, np.array([[0], [0]])\nfor k in range(m):\n    total = e[k] * X[[k]].T\n"
    text = port(step=step + "theta = theta - alpha / m * total")
    assert faults(check(text))[0].place.line == line_of(text, "total = e[k]")


def test_each_finding_shows_its_own_edit_though_their_lines_touch(check):
    loop = f"while num_iters >= 0:\n    costs.append(computeCost(X, y, theta))\n    {STEP}\n    num_iters -= 1\n"
    steps, history = faults(check(with_descent(f"m, costs = len(y), []\n{loop}return theta, costs\n"), show_fix=True))
    assert [change.new for change in steps.fix] == [("    while num_iters > 0:",)]
    assert not any("while" in line for change in history.fix for line in change.new)


def test_two_recognised_mistakes_are_both_proved(check):
    body = "total = 0\nfor k in range(1, len(y)):\n    total += (X[k] @ theta - y[k]) ** 2\nreturn (1 / len(y)) * total"
    found = faults(check(NUMPY + cost(body) + descent()))
    assert [(each.code, each.place.line, each.located) for each in found] == [
        ("example-skipped", 4, "proved"),
        ("cost-scale", 6, "proved"),
    ]


def test_one_slip_that_gives_the_numbers_of_two_is_told_once(check):
    step = "new = theta - alpha * X.T @ (X @ theta - y) / m\na, b = new[0, 0], new[1, 0]\ntheta = np.array([[a], [a]])"
    assert mistakes(check(port(step=step))) == ["wrong-variable"]


def test_an_index_is_mended_to_the_next_element_and_not_to_the_last(check):
    step = "g = alpha * X.T @ (X @ theta - y) / m\ntheta = theta.copy()\ntheta[0] -= g[0]\ntheta[1] = theta[0] - g[1]"
    (found,) = faults(check(port(step=step), show_fix=True))
    assert found.fix[0].new[0].strip() == "theta[1] = theta[1] - g[1]"


def test_a_history_that_is_replaced_gets_no_lecture_on_indices(check):
    (found,) = faults(check(port(record="J_history = computeCost(X, y, theta)")))
    assert "earlier values are lost" in found.message
    assert "row" not in found.message


def test_a_mistake_is_recognised_though_the_own_call_has_more_features(check):
    call = """
houses = np.loadtxt("ex1data2.txt", delimiter=",")
X = np.c_[np.ones(47), (houses[:, :2] - houses[:, :2].mean(0)) / houses[:, :2].std(0)]
gradientDescent(X, houses[:, 2:], np.zeros((3, 1)), 0.1, 50)
"""
    assert mistakes(check(port(step=RECORD, record=STEP) + call)) == ["history-before-update"]


def test_giving_up_where_the_cost_rises_does_not_hide_a_step_too_few(check):
    record = f"{RECORD}\nassert i < 2 or J_history[i] < J_history[i - 1]"
    (found,) = faults(check(port(loop="range(1, num_iters)", record=record)))
    assert (found.code, found.located) == ("steps-off-by-one", "proved")


def test_a_descent_that_overflows_is_not_said_to_ignore_its_start(check):
    assert mistakes(check(port(step=STEP.replace("(X @ theta - y)", "(X @ theta - y) ** 2")))) == ["extra-term"]


def test_a_division_of_python_2_is_proved(check):
    text = port(step="theta = theta - (1 / m) * alpha * X.T.dot(X.dot(theta) - y)", loop="xrange(num_iters)")
    (found,) = faults(check(text.replace("X @ theta", "X.dot(theta)")))
    assert (found.code, found.located) == ("theta-not-updated", "proved")
    assert "`1 / m` is the wrong sort of division" in found.message


def test_a_trace_says_which_case_it_is_of_and_where_the_result_first_differs(check, no_edits):
    (found,) = faults(check(port(step="theta = alpha * X.T @ (X @ theta - y) / m")))
    assert "in pass 1; Octave's line 13 gives theta(1) = -2.56908" in found.message
    assert "That is on ex1's X with another y, start and alpha, 11 steps." in found.message


def test_a_class_does_not_trace_code_that_has_used_up_its_time(check, monkeypatch):
    monkeypatch.setitem(FOR_A_CLASS, "python", FOR_A_CLASS["python"]._replace(seconds=0))
    monkeypatch.setattr("pyport.judging.judge", partial(judge, in_class=True))
    result = check(port(step="theta = np.tanh(theta) - alpha"), explain=True)
    assert result.verdict == "wrong"
    assert not any(line.startswith("Traced") for line in result.log)


def test_a_remedy_is_not_called_proved_if_a_usual_slip_elsewhere_gives_the_same_numbers(check):
    (found,) = faults(check(port(before="n = X.shape[1]", step=STEP.replace("/ m", "/ n"))))
    assert (found.code, found.located) == ("gradient-scale", "traced")


def test_a_wrong_theta_comes_before_a_missing_history(check):
    found = mistakes(check(port(step=STEP.replace("- y", "+ y"), record="pass", returns="theta")))
    assert found == ["sign", "history-missing"]


def test_a_gradient_without_the_feature_stands_on_its_sum(check, no_edits):
    text = port(step="total = np.sum(X @ theta - y)\ntheta = theta - alpha / m * total")
    assert faults(check(text))[0].place.line == line_of(text, "total = ")
