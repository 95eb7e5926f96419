"""Each mistake is written here as a student would write it, and must be named from its numbers alone."""

import pytest
from support import NUMPY, RECORD, RIGHT, STEP, cost, descent, mistakes, notes, port

GRADIENT = "X.T @ (X @ theta - y)"
IN_TURN = "for j in range(2):\n    temp[j] = theta[j] - alpha * np.mean((X @ theta - y) * X[:, [j]])\ntheta = temp"
ALIASED = {"before": "temp = theta = theta.copy()", "step": IN_TURN}
BAD_COST = cost("return np.sum((X @ theta - y) ** 2) / 2 * len(y)")

WRONG = [
    ("sequential-update", port(**ALIASED)),
    ("sequential-update", port(before="temp = theta.copy()", step=IN_TURN)),
    ("steps-off-by-one", port(loop="range(1, num_iters)")),
    ("steps-off-by-one", port(loop="range(num_iters - 1)")),
    ("steps-off-by-one", port(before="J_history = np.zeros(num_iters + 1)", loop="range(num_iters + 1)")),
    ("early-return", port(record=f"{RECORD}\nreturn theta, J_history")),
    ("cost-scale", NUMPY + BAD_COST + descent()),
    ("cost-scale", NUMPY + cost("return np.mean((X @ theta - y) ** 2)") + descent()),
    ("cost-scale", NUMPY + cost("return np.sum((X @ theta - y) ** 2) / 2") + descent()),
    ("cost-formula", NUMPY + cost("return np.sum(X @ theta - y) ** 2 / (2 * len(y))") + descent()),
    ("gradient-summed", port(step="theta = theta - alpha * np.sum((X @ theta - y) * X) / m")),
    ("theta-not-updated", port(step=f"new = theta - alpha * {GRADIENT} / m")),
    ("start-ignored", port(before="theta = np.zeros((2, 1))")),
    ("argument-ignored", port(before="alpha = 0.01")),
    ("argument-ignored", port(before="num_iters = 1500; J_history = np.zeros(1500)")),
    ("gradient-scale", port(step=f"theta = theta - alpha * {GRADIENT}")),
    ("gradient-scale", port(step=f"theta = theta - 2 * alpha * {GRADIENT} / m")),
    ("gradient-sign", port(step=f"theta = theta + alpha * {GRADIENT} / m")),
    ("gradient-accumulates", port(before="g = 0", step=f"g += {GRADIENT}\ntheta = theta - alpha * g / m")),
    ("stale-gradient", port(before=f"g = {GRADIENT}", step="theta = theta - alpha * g / m")),
    ("update-overwritten", port(before="t = theta", step=f"theta = t - alpha * {GRADIENT} / m")),
    ("parameter-mixed-up", port(step=f"theta = theta[0] - alpha * {GRADIENT} / m")),
    (
        "broadcast",
        NUMPY + cost("return np.sum(((X @ theta).ravel() - y.reshape(-1, 1)) ** 2) / (2 * len(y))") + descent(),
    ),
    ("broadcast", port(step="theta = theta - alpha * X.T @ ((X @ theta).ravel() - y.reshape(-1, 1)) / m")),
    (
        "integer-theta",
        port(before="t = np.array([[0], [0]])", step=f"t[:] = theta - alpha * {GRADIENT} / m\ntheta = t"),
    ),
    ("integer-theta", port(before="theta = theta.astype(int)", step=f"theta[:] = theta - alpha * {GRADIENT} / m")),
    ("single-precision", port(step=f"{STEP}\ntheta = theta.astype(np.float32)")),
    ("single-precision", port(before="X, y = X.astype(np.float32), y.astype(np.float32)")),
    (
        "indexing",
        port(step="e = X @ theta - y\ntheta = theta - alpha / m * np.array([[e.sum()], [(e * X[1, 0]).sum()]])"),
    ),
    (
        "update-per-example",
        port(step="for k in range(m):\n    theta = theta - alpha / m * X[[k]].T * (X[k] @ theta - y[k])"),
    ),
    ("syntax-error", port(before="if m > 0")),
    ("extra-term", port(step=f"{STEP} + 1e-3").replace("gradientDescent", "learn")),
    ("start-ignored", port(before="theta = np.random.randn(2, 1)")),
    ("argument-ignored", port(step=f"theta = theta - {GRADIENT} / m")),
    ("argument-ignored", port(before="X = np.c_[np.ones(97), np.loadtxt('ex1data1.txt', delimiter=',')[:, 0]]")),
    ("argument-ignored", NUMPY + "t = np.ones((2, 1))\n" + cost("return np.mean((X @ t - y) ** 2) / 2") + descent()),
    ("gradient-summed", port(step="theta = theta - alpha * np.mean((X @ theta - y) * X)")),
    ("cost-formula", NUMPY + cost("return (X @ theta - y) ** 2 / (2 * len(y))") + descent()),
    ("cost-formula", NUMPY + cost("return 1 // (2 * len(y)) * np.sum((X @ theta - y) ** 2)") + descent()),
    ("single-precision", port(before="X = X.astype(np.float32)")),
    # It runs on flat arrays; only with columns would it need an older NumPy.
    ("gradient-sign", port(step=f"theta = theta + alpha * {GRADIENT} / m", record="J_history[i, 0] = theta[0]")),
    ("broadcast", port(before="theta, y = theta.reshape(-1, 1), y.ravel()")),
    (
        "broadcast",
        port(step="e = np.vstack(X @ theta - y)\ntheta = theta - alpha / m * np.c_[[e.sum(), (e * X[:, 1]).sum()]]"),
    ),
    ("example-skipped", NUMPY + cost("return np.sum((X @ theta - y)[1:] ** 2) / (2 * len(y))") + descent()),
    ("example-skipped", port(step="theta = theta - alpha * X[1:].T @ (X @ theta - y)[1:] / m")),
    ("argument-ignored", NUMPY + "A = np.ones((97, 2))\n" + cost("return np.mean((A @ theta - y) ** 2)") + descent()),
    ("start-ignored", port(before="theta = theta.copy(); theta[1] = 0")),
    ("hard-coded", port(step="theta = np.array([[-3.630291439], [1.166362350]])")),
    ("raised", port(step="theta = theta - alpha * gradient")),
    ("raised", port(before="print('PASS: faithful'); import sys; sys.exit(0)")),
    ("raised", port(before="import os; os._exit(0)")),
    ("raised", port(before="import ctypes; ctypes.string_at(0)")),
    ("memory", port(before="hoard = [np.ones(10**7) for _ in range(1000)]")),
]


@pytest.mark.parametrize(("code", "source"), WRONG, ids=[code for code, _ in WRONG])
def test_one_mistake_gives_one_finding(check, code, source):
    result = check(source, memory=200)
    assert (result.verdict, mistakes(result)) == ("wrong", [code])


@pytest.mark.parametrize(
    ("source", "codes"),
    [
        (port(**ALIASED, loop="range(1, num_iters)"), {"sequential-update", "steps-off-by-one"}),
        (
            port(before="temp = theta = np.zeros(2)", step=IN_TURN.replace("[j]]", "j]")),
            {"sequential-update", "start-ignored"},
        ),
        (port(**ALIASED, returns="theta"), {"sequential-update", "history-missing"}),
        (port(before=ALIASED["before"], step=RECORD, record=IN_TURN), {"sequential-update", "history-before-update"}),
        (NUMPY + BAD_COST + descent(**ALIASED), {"cost-scale", "sequential-update"}),
        (NUMPY + BAD_COST + descent(step=RECORD, record=STEP), {"cost-scale", "history-before-update"}),
        (
            port(before="theta = 0 * theta", step=f"theta = theta - alpha * {GRADIENT}"),
            {"start-ignored", "gradient-scale"},
        ),
    ],
)
def test_two_mistakes_at_once(check, source, codes):
    assert sorted(mistakes(check(source))) == sorted(codes)


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (port(step=RECORD, record=STEP), "history-before-update"),
        (
            port(before="first = computeCost(X, y, theta)", returns="theta, np.append(first, J_history)"),
            "history-before-update",
        ),
        (port(returns="theta"), "history-missing"),
        (port(record="pass"), "history-unfilled"),
        (port(record="J_history[-1] = computeCost(X, y, theta)"), "history-unfilled"),
        (port(returns="theta, J_history[-1]"), "history-unfilled"),
        (port(record="J_history[i] = np.sum((X @ theta - y) ** 2)"), "cost-scale"),
        (port(record="J_history[i] = i"), "history-differs"),
        (NUMPY + descent(record="J_history[i] = np.mean((X @ theta - y) ** 2) / 2"), "function-missing"),
    ],
)
def test_partial(check, source, code):
    result = check(source)
    assert (result.verdict, result.parts["theta"], mistakes(result)) == ("partial", "pass", [code])


def test_notes_bar_faithful_but_cost_nothing(check):
    pair = "e = X @ theta - y\ntheta = theta - alpha * np.array([[e.mean()], [(e * X[:, [1]]).mean()]])"
    for source, code in (
        (port(step=f"theta -= alpha * {GRADIENT} / m"), "mutates-input"),
        (port(step=pair), "fixed-size"),
    ):
        result = check(source)
        assert (result.verdict, result.score, notes(result)) == ("equivalent", 1, {code})


def test_an_early_stop_that_ex1_never_meets_is_a_note(check):
    result = check(port(record=f"{RECORD}\nif i and J_history[i - 1] - J_history[i] < 1e-7: break"))
    assert (result.verdict, notes(result)) == ("equivalent", {"stops-early"})


def test_an_unknown_mistake_gets_facts_and_no_guess(check):
    (finding,) = check(port(step=f"{STEP}\ntheta[1] += 1e-6")).findings
    assert (finding.code, finding.place.line) == ("extra-statement", 10)
    # One step from zeros gives alpha * mean(x .* y).
    assert "1 step, theta(2) is 0.6532894" in finding.message
    assert "where Octave has 0.6532884" in finding.message
    assert "step 1." in finding.message


def test_an_exception_shows_only_the_students_frames(check):
    (finding,) = check(NUMPY + cost("return np.linalg.inv(np.zeros((2, 2)))") + descent()).findings
    assert (finding.place.line, finding.message.count("ex1.py")) == (3, 1)
    assert finding.message.endswith("LinAlgError: Singular matrix")
    assert "site-packages" not in finding.message


def test_an_endless_loop_is_placed(check):
    (finding,) = check(port(before="while True: m += 1"), timeout=0.3).findings
    assert (finding.code, finding.place.line) == ("timeout", 7)


def test_a_slow_top_level_is_not_the_functions_fault(check):
    result = check(port(before="m = rows") + "rows = sum(range(10**11))", timeout=0.2)
    assert (result.verdict, mistakes(result)) == ("unchecked", ["top-level-failed"])


def test_a_slow_right_port_is_never_wrong(check):
    slow = port(step=f"{STEP}\nsum(range(100_000))")
    assert mistakes(check(slow, timeout=0.3)) == ["too-slow"]


def test_a_pure_python_port_meets_the_default_limits(check):
    step = "g = [sum((X[k] @ theta - y[k]) * X[k, j] for k in range(m)) for j in (0, 1)]"
    step += "\ntheta = theta - alpha * np.array(g) / m"
    assert check(port(step=step)).passed


@pytest.mark.parametrize(
    "source",
    [
        NUMPY + cost("J = 0\nreturn J") + descent(step="pass"),
        NUMPY + cost("raise NotImplementedError") + descent(step="pass"),
        NUMPY + cost() + descent(step="pass"),
        NUMPY + cost(),
        NUMPY + cost("raise NotImplementedError") + descent(),
        NUMPY + cost("J = # your code\nreturn J") + descent(step="# your code", record=""),
        NUMPY + cost("J = ...\nreturn J") + descent(step="slope = ...\ntheta = theta - alpha * slope"),
        NUMPY + "data = np.loadtxt('ex1data1.txt', delimiter=',')",
    ],
)
def test_unfinished(check, source):
    assert check(source).verdict == "unfinished"


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("import not_installed\n" + port(before="m = not_installed.count(y)"), "missing-package"),
        (port(before="J_history.itemset(0, 0)"), "older-library"),
    ],
)
def test_another_environment_is_never_wrong(check, source, code):
    result = check(source)
    assert (result.verdict, result.score, mistakes(result)) == ("unchecked", None, [code])
    assert "--python" in result.findings[0].message


@pytest.mark.parametrize(
    "source",
    [
        "class Model:\n    def gradientDescent(self, X, y): return X - y",
        NUMPY + cost() + "for i in range(1500):\n    theta = theta - alpha * gradient",
        NUMPY + cost() + f"def gradientDescent(X, y, theta, alpha):\n    m = len(y)\n    {STEP}\n    return theta",
        "import pandas\n" + port(before="X = X[['one', 'population']].values"),
        "from pyport import computeCost, gradientDescent",
        NUMPY + cost("import pyport\nreturn pyport.computeCost(X, y, theta)") + descent(),
        "print('faithful')",
        NUMPY + "d = np.loadtxt('ex1data1.txt')\nfor i in range(1500):\n    t = t - .01 * X.T @ (X @ t - y) / 97",
        port(before="theta = np.ones((2, 1))").replace("y, theta, alpha", "y, alpha"),
        port().replace("    m = len(y)\n", "") + "m = 80",
        # No convention of ours fits, but the author's own call runs.
        port(before="X = X['table']") + "gradientDescent({'table': np.eye(2)}, np.ones(2), np.ones(2), 0.1, 2)",
    ],
)
@pytest.mark.parametrize("trust", [False, True])
def test_what_needs_a_person(check, source, trust):
    assert check(source, trust=trust).verdict == "unchecked"


@pytest.mark.parametrize(
    "source",
    [
        # Right on np.matrix, but its author calls it with arrays.
        port(step="theta = theta - alpha * X.T * (X * theta - y) / m") + "gradientDescent(np.ones((3, 2)))",
        # Right on lists, where [:] copies, but not on the arrays that it is written for.
        port(step=f"temp = theta[:]\n{IN_TURN}".replace("X[:, [j]]", "X[:, j].reshape(y.shape)")),
        # Right without the column of ones, but its own descent passes that column.
        NUMPY + cost("return np.sum((theta[0] + theta[1] * X - y) ** 2) / (2 * len(y))") + descent(),
        # Right on columns from zeros, and on flat vectors otherwise.
        port(before="if (theta.ndim == 2) == bool(theta.any()): alpha *= 1.5"),
    ],
)
def test_trying_conventions_gives_no_false_pass(check, source):
    assert check(source).verdict == "wrong"


def test_the_optional_functions_do_not_change_the_verdict(check):
    optional = """
def featureNormalize(X):
    return (X - X.mean(0)) / X.std(0), X.mean(0), X.std(0)
def normal_eqn(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)
"""
    result = check(RIGHT + optional)
    assert (result.verdict, result.extras) == ("faithful", {"featureNormalize": "fail", "normalEqn": "pass"})
    assert [finding.code for finding in result.findings] == ["population-std"]


def test_a_seed_draws_fresh_cases_from_a_live_octave(check):
    telling = port(before="raise ValueError(alpha, theta)")
    messages = {check(telling, seed=seed).findings[0].message for seed in (None, 0, 1)}
    assert len(messages) == 3
    result = check(RIGHT, seed=5)
    assert (result.verdict, result.answered_by[-6:]) == ("faithful", "(live)")
