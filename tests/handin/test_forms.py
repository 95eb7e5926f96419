"""Right ports, handed in as people hand them in."""

import pytest
from support import NUMPY, RIGHT, STEP, WRONG, cost, descent, indented, mistakes, notebook, notes, port, zipped

LOAD = "data = np.loadtxt('ex1data1.txt', delimiter=',')\n"
COST_WITH_M = cost("return np.sum((X @ theta - y) ** 2) / (2 * m)")


@pytest.mark.parametrize(
    "clutter",
    [
        "input('go on')",
        "import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt\nplt.show()",
        "import not_installed, os\nfrom plotData import plotData\nfrom absent import *",
        "print 'Python 2: %d' % (1,\n  2)\nprint\nfor i in range(2): print i,",
        "%matplotlib inline\n!pip install numpy\nnp.sum?",
        "raise SystemExit(0)",
        "while True: pass",
        "X = np.loadtxt('missing.csv')\ntheta = gradientDescent(X, 1, 2, 3, 4)",
        "def broken(:\n    pass",
        "x = (1,",
        "try: pass\nexcept ValueError, e: pass",
        "# caf\xe9",
    ],
)
def test_clutter_changes_nothing(check, clutter):
    assert check(f"{NUMPY}{clutter}\n{cost()}{descent()}{clutter}\n").verdict == "faithful"


@pytest.mark.parametrize(
    "content",
    [
        RIGHT.replace("\n", "\r\n"),
        RIGHT.replace("\n", "\r"),
        "\ufeff" + RIGHT,
        "# 代价\n".encode("gbk") + RIGHT.encode(),
    ],
)
def test_encodings_and_line_ends(check, content):
    assert check(content).verdict == "faithful"


@pytest.mark.parametrize(
    "inside",
    [
        "print(i, theta, 'x' * 10000)",
        "print 'step', i",
        "plt.plot(X[:, 1], X @ theta); fig, (a, b, c) = plt.subplots(1, 3); a.set_title('x'); plt.pause(1)",
        "line, = plt.plot(1); import time; time.sleep(1); input()",
        "if i % (num_iters // 10) == 0: print(i)",
    ],
)
def test_printing_and_plotting_inside_are_harmless(check, inside):
    assert check("import matplotlib.pyplot as plt\n" + port(step=f"{STEP}\n{inside}")).verdict == "faithful"


@pytest.mark.parametrize(
    "loading",
    [
        LOAD + "m = len(data)",
        "m = len(np.genfromtxt(r'C:\\Users\\example\\ml\\ex1data1.txt', delimiter=','))",
        "import os\nos.chdir('/no/such')\nm = len(open(os.path.join(os.getcwd(), 'data', 'ex1data1.txt')).readlines())",
        "import pandas as pd\nd = pd.read_csv('../in/ex1data1.csv', header=None)\nd.insert(0, 'i', 1)\nm = len(d)",
        "rows = []\nwith open('/ml/ex1data1.txt') as f:\n    for row in f: rows.append(row)\nm = len(rows)",
        "if __name__ == '__main__':\n" + indented(LOAD + "input()\nm = len(data)"),
        "def load():\n    global m\n" + indented(LOAD + "m = len(data)") + "\nload()",
        "m = len(np.loadtxt('trucks.txt', delimiter=','))",
    ],
)
def test_a_top_level_m(check, loading):
    later = "computeCost(np.ones((m, 2)), np.ones(m), np.ones(2))\nm = len(np.loadtxt('ex1data2.txt', delimiter=','))\n"
    result = check(f"{NUMPY}{COST_WITH_M}{descent()}{loading}\n{later}")
    assert (result.verdict, notes(result)) == ("equivalent", {"uses-global"})


@pytest.mark.parametrize(
    ("imports", "name"),
    [
        ("from computeCost import computeCost", "computeCost"),
        ("from computeCost import *", "computeCost"),
        ("import computeCost as cc", "cc.computeCost"),
        ("from .computeCost import computeCost", "computeCost"),
        ("from . import computeCost as cc", "cc.computeCost"),
        ("import ex1.computeCost", "ex1.computeCost.computeCost"),
        ("from course.ex1.computeCost import computeCost", "computeCost"),
    ],
)
def test_modules(check, imports, name):
    files = {
        "ex1/computeCost.py": f"{NUMPY}import missing\n{cost()}input()\nraise SystemExit",
        "ex1/gradientDescent.py": f"{NUMPY}{imports}\n" + descent(record=f"J_history[i] = {name}(X, y, theta)"),
        "ex1/.ipynb_checkpoints/gradientDescent.py": WRONG,
    }
    assert check(files).verdict == "faithful"
    assert check({"handin.zip": zipped(files)}).verdict == "faithful"


def test_a_notebook_names_its_cell(check):
    cells = ["%pylab inline", "%%bash\nls", "%%time\n" + cost(), descent(loop="range(1, num_iters)")]
    result = check({"ex1.ipynb": notebook(*cells)})
    place = result.findings[0].place
    assert (mistakes(result), place.file, place.cell, place.line) == (["steps-off-by-one"], "ex1.ipynb", 5, 5)


CONVENTIONS = {
    "y and theta flat": ("e = X @ theta - y; assert e.ndim == 1", "X.T @ e"),
    "y flat": ("e = (X @ theta)[:, 0] - y", "(X.T @ e)[:, None]"),
    "theta flat": ("e = (X @ theta)[:, None] - y", "(X.T @ e)[:, 0]"),
    "theta a row": ("e = X @ theta[:, :].T - y", "e.T @ X"),
    "X transposed": ("e = X.T @ theta - y", "X @ e"),
    "X without the column of ones": ("e = theta[0] + theta[1] * X - y", "np.array([[e.sum()], [(e * X).sum()]])"),
    "X and y as pandas": ("e = X.values @ theta - y.values", "X.values.T @ e"),
    "X as pandas; y flat, as pandas; theta flat": ("e = X.dot(theta) - y; e.name", "X.T.dot(e).values"),
}


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_array_conventions(check, convention):
    error, gradient = CONVENTIONS[convention]
    code = NUMPY + cost(f"{error}\nreturn np.sum(np.asarray(e) ** 2) / (2 * y.size)")
    result = check(code + descent(step=f"{error}\ntheta = theta - alpha / m * ({gradient})"))
    assert (result.verdict, result.used[1].convention) == ("equivalent", convention)
    slipped = check(code + descent(step=f"{error}\ntheta = theta - 2 * alpha / m * ({gradient})"))
    assert (slipped.verdict, mistakes(slipped)) == ("wrong", ["gradient-scale"])


@pytest.mark.parametrize(
    ("header", "prologue"),
    [
        ("gradient_descent(theta, x, Y, iterations, lr)", "X, y, alpha, num_iters = x, Y, lr, iterations"),
        ("gradientDecent(X, y, theta, alpha=0.5, num_iters=3, verbose=False)", ""),
        ("GradientDescent(X, y, theta, m, alpha, n)", "num_iters = n; assert m == 97"),
        (
            "bajar(datos, salida, pesos, pasos, paso)",
            "X, y, theta, alpha, num_iters = datos, salida, pesos, paso, pasos",
        ),
        ("gradientDescent(X, y, theta, *, alpha, num_iters)", ""),
        ("gradientDescent(X, y, theta)", "num_iters = iterations"),
        ("gradientDescent(X, y, alpha, num_iters)", "theta = np.zeros((2, 1))"),
        ("gradientDescent(X, y, theta, alpha, num_iters, colour)", ""),
    ],
)
def test_names_and_parameters(check, header, prologue):
    code = descent().replace("gradientDescent(X, y, theta, alpha, num_iters):", f"{header}:\n    {prologue}")
    assert check(f"{NUMPY}alpha = 0.01\niterations = 1500\n{cost()}{code}").verdict == "equivalent"


@pytest.mark.parametrize(
    "returns",
    [
        "J_history, theta",
        "theta, np.zeros((num_iters, 2)), J_history",
        "{'theta': theta, 'costs': J_history}",
        "theta[0, 0], theta[1, 0], list(J_history)",
        "theta, np.c_[np.arange(num_iters), J_history]",
    ],
)
def test_what_is_returned(check, returns):
    assert check(port(returns=returns)).verdict == "equivalent"


def test_a_history_kept_in_a_global_list_starts_afresh(check):
    code = (
        NUMPY
        + "costs = []\n"
        + cost()
        + descent(record="costs.append(computeCost(X, y, theta))", returns="theta, costs")
    )
    assert check(code).passed


def test_plain_lists(check):
    error = "y.count(0); e = [row[0] * theta[0] + row[1] * theta[1] - target for row, target in zip(X, y + [])]"
    step = f"{error}\ntheta = [theta[j] - alpha / m * sum(d * row[j] for d, row in zip(e, X)) for j in (0, 1)]"
    result = check(NUMPY + cost(f"{error}\nreturn sum(d * d for d in e) / (2 * len(y))") + descent(step=step))
    assert (result.verdict, "as lists" in result.used[1].convention) == ("equivalent", True)


def test_progress_that_needs_many_steps(check):
    assert check(port(step=f"{STEP}\nif i % (num_iters // 100) == 0: print(i)")).verdict == "equivalent"
    fixed = port(loop="range(1500)")
    assert check(fixed).verdict == "wrong"


def test_the_module_that_is_imported_counts(check):
    files = {"ex1.py": "import mine\nmine.gradientDescent()", "mine.py": WRONG, "spare.py": RIGHT + "gradientDescent()"}
    assert check(files).verdict == "wrong"


def test_a_broken_cell_replaces_nothing(check):
    assert check({"ex1.ipynb": notebook(RIGHT, "def gradientDescent(X, y, theta, alpha, num_iters)\n    pass")}).passed


def test_functions_inside_main(check):
    assert check("def main():\n" + indented(cost() + descent()) + NUMPY).passed


def test_a_history_that_broadcasts_only_under_our_first_convention(check):
    flat = cost("h = theta[0] * X[:, 0] + theta[1] * X[:, 1]\nreturn sum((h - y) ** 2) / (2 * len(y))")
    assert check(
        NUMPY + flat + descent(before="J_history = []", record="J_history.append(computeCost(X, y, theta))")
    ).passed


def test_the_last_definition_counts_and_rivals_are_reported(check):
    fixed, spoilt = check(WRONG + descent()), check(RIGHT + descent(loop="range(1, num_iters)"))
    assert (fixed.verdict, spoilt.verdict) == ("faithful", "wrong")
    assert "rival-definitions" in notes(fixed) & notes(spoilt)


def test_the_definition_for_the_second_data_set_is_not_the_one(check):
    second = "data = np.loadtxt('ex1data2.txt', delimiter=',')\n" + descent(step=f"theta = theta.reshape(3, 1)\n{STEP}")
    run = (
        "gradientDescent(np.c_[np.ones(len(data)), data[:, :-1]], data[:, -1:], np.zeros((len(data.T), 1)), 1e-9, 50)\n"
    )
    result = check(RIGHT + LOAD + run + second + run)
    assert (result.verdict, result.used[1].place.line) == ("faithful", 4)


def test_two_files_that_disagree_need_a_person(check):
    result = check({"a.py": RIGHT, "b.py": WRONG})
    assert (result.verdict, mistakes(result)) == ("unchecked", ["rival-definitions"])


OCTAVE_COST = "function J = computeCost(X, y, theta)\nJ = sum((X * theta - y) .^ 2) / (2 * length(y))\nend\n"
OCTAVE_DESCENT = """function [theta, J_history] = gradientDescent(X, y, theta, alpha, num_iters)
for k = 1:num_iters
  theta = theta - alpha * X' * (X * theta - y) / length(y);
  J_history(k, 1) = computeCost(X, y, theta);
end
plot(J_history); pause;
end
"""


@pytest.mark.parametrize(
    ("old", "new", "verdict", "codes"),
    [
        ("", "", "faithful", []),
        ("1:num_iters", "0:num_iters", "wrong", ["range-end"]),
        ("alpha *", "2 * alpha *", "wrong", ["gradient-scale"]),
        ("J_history(k, 1)", "J_history(k)", "equivalent", []),
        (
            "  J_history(k, 1) = computeCost(X, y, theta);\nend\nplot(J_history);",
            "end\n",
            "partial",
            ["history-missing"],
        ),
        ("pause;", "while true, disp(1); end", "wrong", ["timeout"]),
        ("pause;", "exit(0);", "wrong", ["raised"]),
        ("pause;", "x = (;", "wrong", ["syntax-error"]),
    ],
)
def test_octave_handins(check, old, new, verdict, codes):
    files = {"computeCost.m": OCTAVE_COST, "gradientDescent.m": OCTAVE_DESCENT.replace(old, new), "load.m": "x"}
    result = check(files, timeout=1 if "timeout" in codes else 30)
    assert (result.verdict, mistakes(result)) == (verdict, codes)


def test_an_octave_file_that_was_left_out(check):
    result = check({"gradientDescent.m": OCTAVE_DESCENT})
    assert (result.verdict, set(mistakes(result))) == ("unchecked", {"missing-file"})


@pytest.mark.usefixtures("no_octave")
def test_an_octave_handin_without_octave(check):
    assert mistakes(check({"computeCost.m": OCTAVE_COST})) == ["no-octave"]


def test_octave_functions_inside_a_script(check):
    assert check({"ex1.m": f"clear; pause\n{OCTAVE_COST}error('stop')\n{OCTAVE_DESCENT}exit\n"}).verdict == "faithful"


def test_the_courses_own_m_files_do_not_pass_for_a_port(check):
    files = {"computeCost.m": OCTAVE_COST, "gradientDescent.m": OCTAVE_DESCENT}
    assert check(files | {"ex1.py": WRONG}).verdict == "wrong"
    assert check(files | {"ex1.py": "print(1)"}).verdict == "unchecked"
