"""Habits that real ports have, each in a small program of our own."""

import pytest
from forms import COST, FORMS, LOAD, STEPS
from support import RECORD, RIGHT, ROOT, STEP, mistakes, notes, port

from pyport.running.python import PythonSession

THE_2022_COURSE = FORMS["the 2022 course, without its utils"].replace("RATE", "alpha")
IN_PANDAS = """import numpy as np, pandas as pd
table = pd.read_csv('ex1data1.txt', header=None)
X, y = pd.DataFrame({0: 1.0, 1: table[0]}), table[1]
def computeCost(X, y, theta):
    return ((X.values @ theta.values[:, 0] - y.values) ** 2).mean() / 2
def gradientDescent(X, y, theta, alpha, num_iters):
    costs = []
    for i in range(num_iters):
        move = alpha * X.values.T @ (X.values @ theta.values[:, 0] - y.values) / len(y)
        for j in (0, 1):
            STORE
        costs.append(computeCost(X, y, theta))
    return theta, costs
gradientDescent(X, y, pd.DataFrame([0, 0]), 0.01, 1500)
"""


def taking(taken, returned="w, b"):
    source = THE_2022_COURSE.replace("return w, b", f"return {returned}")
    return source.replace("\ngradient_descent(", f"\n{taken}, _, _ = gradient_descent(")


@pytest.mark.parametrize(("taken", "returned"), [("w, b", "b, w"), ("b_final, w_final", "w, b")])
def test_results_that_are_taken_for_each_other(check, taken, returned):
    result = check(taking(taken, returned))
    assert (result.verdict, mistakes(result), result.parts["theta"]) == ("wrong", ["results-swapped"], "fail")
    assert result.findings[0].place.line == taking(taken, returned).count("\n")


@pytest.mark.parametrize(("taken", "returned"), [("b, w", "b, w"), ("w, b", "w, b"), ("p, q", "b, w")])
def test_any_order_is_right_if_the_caller_follows_it(check, taken, returned):
    assert check(taking(taken, returned)).passed


def test_theta_and_its_history_taken_for_each_other(check):
    call = "J_history, theta = gradientDescent(X, y[:, None], np.zeros((2, 1)), 0.01, 1500)\n"
    assert mistakes(check(RIGHT + LOAD + call)) == ["results-swapped"]


@pytest.mark.parametrize(
    "store", ["theta.iloc[j, 0] -= move[j]", "theta[0][j] = theta[0][j] - move[j]", "theta.loc[j][0] -= move[j]"]
)
def test_what_earlier_pandas_stored(check, store):
    result = check(IN_PANDAS.replace("STORE", store))
    assert result.passed, result.findings
    assert "older-numpy" in notes(result)


def test_a_python_2_lambda_in_brackets(check):
    result = check(port(before="half = lambda(size): size / 2", step=STEP.replace("/ m", "/ half(2 * m)")))
    assert result.passed


def test_a_known_mistake_in_the_own_run_of_a_descent_with_its_own_start(check):
    descent = """
def gradientDescent(X, y, steps, alpha):
    theta = np.zeros(2)
    for i in range(steps):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        return theta
gradientDescent(X, y, 900, 0.01)
"""
    result = check(LOAD + COST + descent)
    assert (result.verdict, mistakes(result)[0]) == ("wrong", "early-return")


def test_a_loop_in_the_cost_is_no_sign_of_a_descent(check):
    cost = """
def cost(X, y, theta):
    total = 0
    for i in range(len(y)):
        total += (X[i] @ theta - y[i]) ** 2
    return total / (2 * len(y))
cost(X, y, np.zeros(2))
compute_gradient(X, y, np.zeros(2))
"""
    assert check(LOAD + cost).verdict == "unfinished"


@pytest.mark.parametrize(
    "changes",
    [
        {"loop": "range(min(num_iters, 1500))"},
        {"record": RECORD + "\nif i > 20 and J_history[i - 1] - J_history[i] < 1e-4: alpha = 0.0"},
    ],
)
def test_a_mistake_that_only_a_long_run_shows(check, changes):
    assert check(port(**changes)).verdict == "wrong"


def test_the_long_run_is_made_on_all_rows_where_a_few_will_not_do(check):
    few, fixed = (check(source, explain=True) for source in (RIGHT, port(before="m = 97")))
    assert few.passed
    assert fixed.passed
    assert ["on 5 rows" in "\n".join(each.log) for each in (few, fixed)] == [True, False]


def test_a_record_in_a_global_beside_a_longer_one(check):
    descent = """
def gradientDescent(X, y, theta, alpha, steps):
    path.append(theta)
    for i in range(steps):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        path.append(theta)
        costs.append(cost(X, y, theta))
    return theta
path, costs = [], []
gradientDescent(X, y, np.zeros(2), 0.01, 1500)
"""
    assert check(LOAD + COST + descent).passed
    with_first_cost = descent.replace("    path.append(theta)\n    for", "    costs.append(cost(X, y, theta))\n    for")
    assert mistakes(check(LOAD + COST + with_first_cost)) == ["history-before-update"]


def test_a_descent_for_two_parameters_that_is_run_on_three(check):
    houses = "h = np.loadtxt('ex1data2.txt', delimiter=',')\nX = np.c_[np.ones(47), h[:, :2] / [2000, 3]]\n"
    call = "gradientDescent(X, h[:, [2]], np.zeros((3, 1)), 0.01, 400)\n"
    source = port(step="theta = theta[:2] - alpha * X[:, :2].T @ (X[:, :2] @ theta[:2] - y) / (m + 3)", record="")
    assert check(source + houses + call).verdict == "wrong"


def test_the_chart_of_a_right_descent_shows_the_long_run(check):
    (chart,) = check(RIGHT).charts
    assert chart.title == "J_history on a few rows like ex1's"


def test_a_loop_on_another_table_is_not_taken_for_the_work(check):
    elsewhere = FORMS["a script with its data in its code"].replace("RATE", "alpha / 2")
    assert check({"ex1.py": RIGHT, "tutorial.py": elsewhere}).passed
    assert not check({"ex1.py": RIGHT, "run.py": FORMS["a script"].replace("RATE", "alpha / 2")}).passed


def test_a_record_of_the_slope_is_no_history_of_the_cost(check):
    script = FORMS["a script"].replace("RATE", "alpha").replace("costs[i] = ", "slope_history.append(theta[1]); ")
    script = script.replace("costs = np.zeros(steps)", "slope_history = []")
    assert "history-missing" in mistakes(check(COST + script + "cost(X, y, theta)"))


def test_a_syntax_error_is_told_before_other_failed_statements(check):
    result = check(RIGHT + "one\ntwo\nthree\nprint(1 +)\n")
    assert "SyntaxError" in next(each for each in result.findings if each.code == "statement-failed").message


@pytest.mark.parametrize(
    "reading",
    [
        "import pandas\nf = pandas.read_csv('ex1data1.txt')\nx, y = f['City population'].values, f.profit.values",
        "rows = open('ex1data1.txt').read().split('\\n')\n"
        "x, y = np.array([[*map(float, row.split(','))] for row in rows]).T",
    ],
    ids=["a header", "no last line end"],
)
def test_a_data_file_that_was_edited_and_not_handed_in(check, reading):
    script = FORMS["a script"].replace("x, y = table[:, 0], table[:, 1]", reading)
    right, wrong = (check(script.replace("RATE", rate)) for rate in ("alpha", "alpha / 2"))
    assert (right.passed, "data-supplied" in notes(right)) == (True, True)
    assert mistakes(wrong) == ["gradient-scale"]
    own_copy = {"ex1.py": script.replace("RATE", "alpha"), "ex1data1.txt": (ROOT / "data/ex1data1.txt").read_bytes()}
    assert "data-supplied" not in notes(check(own_copy))


SCRIPT = FORMS["a script"].replace("RATE", "alpha")
OWN_RUN = LOAD + "gradientDescent(X, y[:, None], np.zeros((2, 1)), 0.01, 1500)\n"


@pytest.mark.parametrize("program", [SCRIPT, RIGHT + OWN_RUN], ids=["a loop", "a call"])
@pytest.mark.parametrize(
    ("change", "is_right"),
    [
        ("x = np.sort(x)", False),
        ("x = np.random.permutation((x - 8) / 4)", False),
        ("order = np.argsort(x); x, y = (x[order] - 8) / 4, y[order]", True),
        ("order = np.random.permutation(97)[:70]; x, y = x[order], y[order]", True),
    ],
)
def test_rows_must_stay_together(check, program, change, is_right):
    result = check(program.replace("X = np.c_", f"{change}\nX = np.c_"))
    assert mistakes(result) == ([] if is_right else ["wrong-data"])


def test_a_loop_on_a_scaled_part_of_the_data(check):
    split = "x, y, rest = (x[:70] - 8) / 4, y[:70], y[70:]\nX = np.c_"
    source = SCRIPT.replace("X = np.c_", split).replace("x[:70]", "np.log(x[:70])")
    assert check(source).passed


SWEEP = """
rates, steps = [0.001, 0.02], 200
costs = np.zeros((2, steps))
for run, alpha in enumerate(rates):
    theta = np.zeros(2)
    for i in range(steps):
        theta = theta - RATE * X.T @ (X @ theta - y) / m
        costs[run, i] = ((X @ theta - y) ** 2).mean() / 2
"""


def test_a_sweep_over_alpha(check):
    assert check(LOAD + SWEEP.replace("RATE", "alpha")).passed
    assert check(LOAD + SWEEP.replace("RATE", "np.array([rates[0], alpha])")).verdict == "wrong"


def test_an_own_run_may_stop_where_it_diverges(check):
    guarded = port(record=RECORD + "\nif i > 3 and J_history[i] > J_history[i - 1]: break")
    assert check(guarded + OWN_RUN.replace("0.01", "1")).passed


@pytest.mark.parametrize(
    "files",
    [
        {"settings.py": "alpha, steps = 0.02, 800\n", "ex1.py": "import settings\n"},
        {"ex1.py": "class settings:\n    alpha = 0.02\n    steps = 800\n"},
    ],
    ids=["a module", "a class"],
)
def test_settings_that_are_kept_apart(check, files):
    steps = STEPS.replace("range(steps)", "range(settings.steps)")
    program = files["ex1.py"] + LOAD + "theta, costs = np.zeros(2), np.zeros(settings.steps)\n" + steps
    assert check({**files, "ex1.py": program.replace("RATE", "settings.alpha")}).passed
    assert mistakes(check({**files, "ex1.py": program.replace("RATE", "settings.alpha / 2")})) == ["gradient-scale"]


def test_a_loop_that_works_in_the_columns_of_a_frame(check):
    source = """import pandas as pd
frame = pd.read_csv('ex1data1.txt', names=['x', 'y'])
b, w, alpha, log = 0, 0, 0.01, []
frame['gap'] = -frame.y
for i in range(300):
    b, w = b - alpha * frame.gap.mean(), w - alpha * (frame.gap * frame.x).mean()
    frame['gap'] = b + w * frame.x - frame.y
    log.append({'step': i, 'cost': (frame.gap ** 2).mean() / 2})
"""
    assert check(source).passed


def test_python_2_unpacks_a_lambdas_argument_and_has_file(check):
    source = """rows = [map(float, line.split(',')) for line in file('ex1data1.txt')]
b, w, alpha, costs = 0.0, 0.0, 0.01, []
for step in xrange(50):
    gaps = map(lambda (x, y): b + w * x - y, rows)
    b, w = b - alpha * sum(gaps) / len(rows), w - alpha * sum(g * r[0] for g, r in zip(gaps, rows)) / len(rows)
    costs.append(sum(map(lambda (x, y): (b + w * x - y) ** 2, rows)) / (2 * len(rows)))
"""
    assert check(source).passed


def test_a_wrong_formula_in_a_record_of_costs(check):
    wrong = SCRIPT.replace("((X @ theta - y) ** 2).sum()", "(X @ theta - y).sum() ** 2")
    assert [check(source).parts["cost"] for source in (wrong, wrong.replace("costs", "drift"))] == ["fail", "missing"]


def test_a_method_that_only_calls_the_descent_is_not_taken_for_it(check):
    model = """
class Model:
    def __init__(self, X, y):
        self.X, self.y, self.theta, self.alpha, self.iterations = X, y, np.zeros(2), 0.01, 40
    def learn(self):
        for i in range(self.iterations):
            self.theta -= self.alpha * self.X.T @ (self.X @ self.theta - self.y) / len(self.y)
    def guess(self, size):
        self.learn()
        return self.theta @ [1, size]
Model(X, y).guess(12)
"""
    assert check(LOAD + model).parts["theta"] == "pass"


UNUSUAL_NAMES = """
lift = tilt = 0.0
pace = 0.01
for i in range(300):
    gap = lift + tilt * x - y
    lift, tilt = lift SIGN pace * gap.mean(), tilt - pace * (gap * x).mean()
"""


def test_a_first_step_shows_what_a_loop_is_for(check):
    right, wrong = (check(LOAD + UNUSUAL_NAMES.replace("SIGN", sign)) for sign in "-+")
    assert (right.parts["theta"], wrong.parts["theta"]) == ("pass", "fail")


def test_three_numbers_on_the_further_data_are_not_read_as_two(check):
    source = """import numpy as np
size, rooms, y = np.loadtxt('ex1data2.txt', delimiter=',').T
size = size / 2000
theta0 = theta1 = theta2 = 0.0
alpha = 0.01
for i in range(300):
    gap = theta0 + theta1 * size + theta2 * rooms - y
    theta0 -= alpha * gap.mean()
    theta1 -= alpha * (gap * size).mean()
    theta2 -= alpha * (gap * rooms).mean()
"""
    assert check(source).verdict == "unchecked"


def test_a_second_loop_that_carries_on(check):
    first = LOAD + "theta, alpha, costs = np.zeros(2), 0.01, []\n"
    steps = "for i in range(50):\n    theta = theta - alpha * GRADIENT / m\n    costs.append(cost(X, y, theta))\n"
    right, wrong = (steps.replace("GRADIENT", f"{each} @ (X @ theta - y)") for each in ("X.T", "x"))
    assert check(COST + first + right + right).passed
    assert mistakes(check(COST + first + right + wrong)) == ["rival-definitions"]


def test_a_wrong_run_on_the_further_data_gets_a_note(check):
    houses = "h = np.loadtxt('ex1data2.txt', delimiter=',')\nX = np.c_[np.ones(47), h[:, :2] / [2000, 3]]\n"
    second_run = houses + "gradientDescent(X, h[:, [2]], np.zeros((3, 1)), 0.01, 400)\n"
    with_stale_m = RIGHT.replace("    m = len(y)\n", "")
    assert ["stray-call" in notes(check(each + OWN_RUN + second_run)) for each in (RIGHT, with_stale_m)] == [
        False,
        True,
    ]


def test_a_loop_on_targets_that_lost_their_fractions(check):
    assert mistakes(check(SCRIPT.replace("table[:, 1]", "table[:, 1].astype(int)"))) == ["wrong-data"]


def test_a_function_that_imports_its_helper_when_it_is_called(check):
    files = {"ex1.py": port(before="from halving import half", step=STEP.replace("/ m", "/ half(2 * m)"))}
    assert check({**files, "halving.py": "TWO = 2\ndef half(size):\n    return size / TWO\n"}).passed


def test_a_helpers_parameter_is_no_use_of_the_variable_with_its_name(check):
    source = (
        LOAD
        + COST
        + """
def step(X, y, theta, alpha):
    return theta - alpha * X.T @ (X @ theta - y) / len(y)
X_train, y_train = X[:60], y[:60]
theta, alpha, costs = np.zeros(2), 0.01, []
for i in range(100):
    theta = step(X_train, y_train, theta, alpha)
    costs.append(cost(X_train, y_train, theta))
"""
    )
    assert check(source).passed


def test_an_endless_loop_is_named_by_its_first_line(check):
    source = port(step="step = 0\nwhile step < 1:\n    J = computeCost(X, y, theta)")
    (found,) = (each for each in check(source, timeout=0.2).findings if not each.note)
    assert (found.code, source.split("\n")[found.place.line - 1].strip()) == ("timeout", "while step < 1:")


def passes_seen(result):
    return [int(line.split()[-2]) for line in result.log if "saw a loop make" in line]


def test_a_loop_that_is_going_to_be_too_long_is_left_sooner(check):
    loops = "for a in range(500): pass\nfor b in range(501): pass\nfor c in iter(range(501)): pass\n"
    result = check(RIGHT + loops, explain=True)
    assert result.passed
    assert passes_seen(result) == [500, 120, 500]


def test_data_that_is_read_until_a_break_is_whole(check):
    reading = """
rows, file = [], open('ex1data1.txt')
for i in range(100000):
    line = file.readline()
    if not line:
        break
    rows.append([float(each) for each in line.split(',')])
data = np.array(rows)
gradientDescent(np.c_[np.ones(len(data)), data[:, 0]], data[:, [1]], np.zeros((2, 1)), 0.01, 1500)
"""
    result = check(RIGHT + reading, explain=True)
    assert (result.verdict, passes_seen(result)[0]) == ("faithful", 98)


def test_an_endless_loop_is_tried_twice_at_most(check, monkeypatch, unlocated):
    outcomes, call = [], PythonSession.call
    monkeypatch.setattr(PythonSession, "call", lambda *given: outcomes.extend(got := call(*given)) or got)
    source = port(before="while True: m += 1").replace(
        "def gradientDescent(X, y, theta,", "def gradientDescent(X, y, t,"
    )
    assert check(source, timeout=0.3).verdict == "wrong"
    assert sum(bool(each.failure and each.failure.cause == "timeout") for each in outcomes) <= 2


@pytest.mark.parametrize(
    "scaffolding",
    [
        "from marking import Base\nclass Sender(Base):\n    def __init__(self):\n        super().__init__('ex1', 3)\n"
        "sender = Sender()\nsender[1] = computeCost\n",
        "from course_tests import *\ntest_the_cost(computeCost)\n",
    ],
)
def test_what_fails_for_want_of_a_courses_own_module_is_not_the_authors_crash(check, scaffolding):
    assert notes(check(RIGHT + scaffolding)) == set()
    assert notes(check(RIGHT + "test_the_cost(computeCost)\n")) == {"statement-failed"}


def test_rows_that_are_stacked_from_an_iterator_as_older_numpy_allowed(check):
    script = FORMS["a script"].replace("np.c_[np.ones(len(x)), x]", "np.vstack(zip(np.ones(len(x)), x))")
    assert "zip" in script
    right, wrong = (check(script.replace("RATE", rate)) for rate in ("alpha", "-alpha"))
    assert (right.passed, "older-numpy" in notes(right), wrong.verdict) == (True, True, "wrong")


def test_an_optional_template_that_hands_its_argument_back_is_not_reported(check):
    template = """
def featureNormalize(X):
    scaled, mu, sigma = X.copy(), np.zeros(X.shape[1]), np.zeros(X.shape[1])
    # ===== your code here =====

    # ==========================
    return scaled, mu, sigma
"""
    assert check(RIGHT + template).findings == []
    assert "differs" in notes(check(RIGHT + template.replace("=\n\n", "=\n    scaled = X - 1\n")))


SUMMED_IN_PANDAS = """import numpy as np, pandas as pd
table = pd.read_csv('ex1data1.txt', header=None)
X, y, theta, alpha = pd.DataFrame({0: 1.0, 1: table[0]}), table[1], np.zeros(2), 0.01
def cost(X, y, theta):
    return ((X.dot(theta) - y) ** 2).mean() / 2
HEAD
    for i in range(steps):
        theta = theta - alpha / len(y) * np.array(np.sum(X.mul(X.dot(theta) - y, axis=0)))
        costs.append(cost(X, y, theta))
"""


@pytest.mark.parametrize(
    ("head", "call"),
    [
        (
            "def descent(X, y, theta, alpha, steps, costs):",
            "    return theta, costs\ndescent(X, y, theta, alpha, 50, [])",
        ),
        ("steps, costs = 50, []\nif True:", ""),
    ],
)
def test_a_sum_that_went_down_the_columns_in_older_pandas(check, head, call):
    source = SUMMED_IN_PANDAS.replace("HEAD", head) + call
    result = check(source)
    assert (result.verdict, mistakes(result)[0]) == ("unchecked", "older-library")
    assert check(source.replace("axis=0))", "axis=0), axis=0)")).passed
    assert check(source.replace("axis=0))", "axis=0).values)")).verdict == "wrong"
