"""What the author's own program does decides, in whatever form it is written."""

import ast
import random

import pytest
from forms import COST, FORMS, LOAD, OCTAVE_SCRIPT, SETTINGS, STEPS
from support import NUMPY, RECORD, RIGHT, STEP, WRONG, command, cost, descent, mistakes, notebook, notes, port, write

OWN_RUN = LOAD + "gradientDescent(X, y[:, None], np.zeros((2, 1)), 0.01, 1500)\n"


@pytest.mark.parametrize("form", [*FORMS, "an Octave script"])
def test_a_right_one_passes_and_a_wrong_one_is_named(check, form):
    name, source = ("ex1.py", FORMS[form]) if form in FORMS else ("ex1.m", OCTAVE_SCRIPT)
    right, wrong = (check({name: source.replace("RATE", rate)}) for rate in ("alpha", "alpha / 2"))
    assert (right.verdict, right.score) == ("equivalent", 1), right.findings
    assert (wrong.verdict, mistakes(wrong)) == ("wrong", ["gradient-scale"])


def script(old="", new=""):
    return LOAD + SETTINGS + STEPS.replace("RATE", "alpha").replace(old, new)


@pytest.mark.parametrize(
    ("source", "verdict", "codes"),
    [
        (script("range(steps)", "range(1, steps)"), "wrong", ["steps-off-by-one"]),
        (script("X.T", "abs(X).T"), "wrong", ["differs"]),
        (script("(2 * m)", "m"), "wrong", ["cost-scale"]),
        (script("costs[i] = ", "last = "), "partial", ["history-unfilled"]),
        (script("    theta = ", "    if i == 500: alpha /= 2\n    theta = "), "wrong", ["constant"]),
        (script("theta - alpha", "np.array([-3.63, 1.166]) - 0 * alpha"), "wrong", ["hard-coded"]),
        (script("X.T @", "X @"), "wrong", ["raised", "function-missing"]),
    ],
)
def test_mistakes_in_a_script(check, source, verdict, codes):
    result = check(source)
    assert (result.verdict, mistakes(result)) == (verdict, codes)


def test_it_is_said_where_an_answer_comes_from_the_port(check):
    assert "answered-by-port" in notes(check(script()))
    assert notes(check(RIGHT + OWN_RUN)) == set()


@pytest.mark.parametrize(
    ("source", "code", "words"),
    [
        (RIGHT + OWN_RUN.replace("y[:, None]", "y"), "broadcast", "y with shape (97,)"),
        (
            port(step="theta[:] = theta - alpha * X.T @ (X @ theta - y) / m")
            + OWN_RUN.replace("np.zeros((2, 1))", "np.array([[9], [9]])"),
            "integer-theta",
            "theta with shape (2, 1) and integer type",
        ),
        (RIGHT + OWN_RUN.replace("0.01, 1500", "1500, 0.01"), "own-run", "num_iters for alpha"),
    ],
)
def test_the_authors_own_run_counts(check, source, code, words):
    result = check(source)
    finding = next(each for each in result.findings if "is right for other arrays" in each.message)
    assert (result.verdict, finding.code) == ("wrong", code)
    assert words in finding.message


def test_one_right_run_is_enough(check):
    result = check(RIGHT + OWN_RUN.replace("y[:, None]", "y") + OWN_RUN)
    assert (result.verdict, notes(result)) == ("faithful", {"stray-call"})


@pytest.mark.parametrize(
    ("source", "note"),
    [
        (RIGHT + OWN_RUN.replace("0.01", "0.5"), "diverges"),
        (RIGHT + OWN_RUN + "prediction = [1, 3.5] @ undefined\n", "statement-failed"),
        (RIGHT + OWN_RUN.replace("','", "',', skiprows=1"), "rows-dropped"),
    ],
)
def test_choices_and_crashes_elsewhere_are_only_notes(check, source, note):
    result = check(source)
    assert (result.verdict, notes(result)) == ("faithful", {note})


def test_a_run_that_we_spoilt_does_not_count(check):
    """Here the reshaping needs a module that is absent, so the call gets a flat y."""
    run = "import shapes\ny = y.reshape(shapes.column())\ngradientDescent(X, y, np.zeros((2, 1)), 0.01, 1500)"
    assert check(RIGHT + LOAD + run).passed


@pytest.mark.parametrize("wrong_one", ["ex1.py", "ex1_multi.py"])
def test_neither_version_hides_the_other(check, wrong_one):
    files = {"ex1.py": RIGHT, "ex1_multi.py": RIGHT, wrong_one: WRONG}
    files["ex1_multi.py"] = files["ex1_multi.py"].replace("gradientDescent", "gradientDescentMulti")
    result = check(files)
    assert (result.verdict, result.findings[0].place.file) == ("wrong", wrong_one)


def test_a_second_version_that_is_blank_or_crashes_costs_nothing(check):
    for step in ("pass", "theta = theta - undefined"):
        assert check(RIGHT + descent(step=step).replace("gradientDescent", "gradientDescentMulti")).score == 1


@pytest.mark.parametrize(
    "source",
    [
        port(before="alpha = min(alpha, 1)"),
        port(loop="range(min(num_iters, 1500))"),
        port(record=f"{RECORD}\nif i and J_history[i] > J_history[i - 1]: alpha /= 2"),
    ],
)
def test_large_alphas_long_runs_and_rising_costs(check, source):
    assert check(source).verdict == "wrong"


def test_giving_up_on_a_rising_cost_is_a_note(check):
    result = check(port(record=f"{RECORD}\nif i and J_history[i] > J_history[i - 1] * 1.001: raise ValueError"))
    assert (result.verdict, notes(result)) == ("equivalent", {"stops-early"})


@pytest.mark.parametrize(
    "draw",
    [
        "np.random.default_rng().random()",
        "np.random.RandomState().rand()",
        "random.SystemRandom().random()",
        "random.seed() or random.random()",
        "np.random.seed(int(time.time() * 1e6) % 2**32) or np.random.rand()",
        "os.urandom(1)[0] + 1",
        "secrets.randbelow(10**6)",
    ],
)
def test_results_are_the_same_from_run_to_run(check, draw):
    source = "import os, random, secrets, time\n" + port(step=f"{STEP} + 1e-3 * ({draw})")
    first, second = (check(source).to_json() for _ in range(2))
    assert first == second
    assert first["verdict"] == "wrong"


def test_a_long_top_level_loop_that_is_needed_runs_to_its_end(check):
    halves = "half = 0\nfor k in range(4096):\n    half += 1 / 8192\n"
    assert check(NUMPY + halves + cost("return half * np.mean((X @ theta - y) ** 2)") + descent()).passed


def test_a_function_that_is_made_and_not_defined(check):
    made = "import functools\ndef scaled(X, y, theta, by):\n    return by * np.mean((X @ theta - y) ** 2)\n"
    verdicts = [
        check(f"{NUMPY}{made}computeCost = functools.partial(scaled, by={by})\n{descent()}").passed for by in (0.5, 1)
    ]
    assert verdicts == [True, False]


def test_a_fit_by_a_library_is_no_descent(check):
    assert check(LOAD + COST + "theta = np.linalg.lstsq(X, y)[0]").verdict == "unfinished"


def test_explain_tells_what_was_run_seen_and_tried(tmp_path):
    file = write(tmp_path, {"ex1.py": RIGHT + OWN_RUN + "undefined"}) / "ex1.py"
    told = command("check", file, "--explain").stderr
    for words in ("Ran ex1.py", "saw gradientDescent(X=array (97, 2)", "NameError", "1,600 steps, on 5 rows"):
        assert words in told


class _Renamer(ast.NodeTransformer):
    def __init__(self, names):
        self.names = names

    def visit_Name(self, node):
        return ast.Name(self.names.get(node.id, node.id), node.ctx)

    def visit_arg(self, node):
        return ast.arg(self.names.get(node.arg, node.arg))


def disguised(source, chance):
    """With its variables renamed, comments and unused code added, and perhaps as a notebook."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)} - {"self"}
    names = {name: f"v{chance.randrange(10**6)}" for name in sorted(own) if chance.random() < 0.7}
    clutter = (
        "# X = np.matrix(X); import pandas; print 'x'; xrange(3)",
        "'''gradientDescent, as in Python 2'''",
        "J_history_unused = []",
        "unused = __import__('numpy').matrix([[1, 2], [3, 4]])",
        "def never_called(a, b, c):\n    return a * b - c",
        "for k_unused in range(20):\n    square_unused = k_unused * k_unused",
    )
    statements = [ast.unparse(node) for node in _Renamer(names).visit(tree).body]
    cells = [cell for statement in statements for cell in (*chance.sample(clutter, chance.randrange(2)), statement)]
    return {"work.ipynb": notebook(*cells)} if chance.random() < 0.5 else {"work.py": "\n".join(cells)}


STAR = port(step="theta = theta - alpha * X.T * (X * theta - y) / m")
VIEW = port(step="t = theta[:]\nfor j in (0, 1):\n    t[j] = theta[j] - alpha * np.mean((X @ theta - y) * X[:, [j]])")
SOURCES = [
    *((source.replace("RATE", "alpha"), True) for form, source in FORMS.items() if "2" not in form.split()),
    *((source.replace("RATE", "2 * alpha"), False) for source in list(FORMS.values())[:6]),
    *((source, False) for source in (STAR, STAR + OWN_RUN, VIEW, VIEW + OWN_RUN, WRONG)),
    (RIGHT, True),
    (RIGHT + OWN_RUN, True),
]


@pytest.mark.parametrize("seed", range(len(SOURCES)))
def test_what_does_not_change_a_program_does_not_change_whether_it_passes(check, seed):
    source, passes = SOURCES[seed]
    files = disguised(source, random.Random(seed))
    assert check(files).passed == passes, files


def test_theta_as_the_ends_of_two_records(check):
    source = """
def descend(x, y, slope, level, alpha, steps):
    levels, slopes = [level], [slope]
    for i in range(steps):
        gap = levels[-1] + slopes[-1] * x - y
        levels.append(levels[-1] - alpha * gap.mean())
        slopes.append(slopes[-1] - alpha * (gap * x).mean())
    return levels, slopes
descend(x, y, 0, 0, 0.01, 1500)
"""
    result = check(LOAD + COST + source)
    assert (result.verdict, result.parts["theta"]) == ("partial", "pass")


def test_an_octave_program_that_keeps_theta_as_a_row(check):
    files = {
        "cost.m": "function J = cost(X, y, theta)\nJ = meansq(X * theta' - y) / 2;\nend",
        "descend.m": """function [theta, J] = descend(X, y, theta, alpha, steps)
for k = 1:steps, theta -= alpha * mean((X * theta' - y) .* X); J(k) = meansq(X * theta' - y) / 2; end
end""",
        "main.m": "d = load('ex1data1.txt'); descend([ones(97, 1), d(:, 1)], d(:, 2), [0 0], 0.01, 1500);",
    }
    assert check(files).verdict == "equivalent"


def test_a_call_that_only_fails_may_come_from_a_notebooks_lost_cell(check):
    run = "gradientDescent(x[:, None], y[:, None], np.zeros((2, 1)), 0.01, 1500)"
    verdicts = [check(files).verdict for files in ({"a.ipynb": notebook(RIGHT, LOAD, run)}, RIGHT + LOAD + run)]
    assert verdicts == ["unchecked", "wrong"]


def test_a_spare_script_for_other_data_does_not_stand_for_the_work(check):
    files = {"ex1.py": port(returns="theta") + OWN_RUN, "spare.py": RIGHT + OWN_RUN.replace("ex1data1", "other")}
    assert check(files).verdict == "partial"


def test_a_descent_of_w_and_b_for_several_features_spoils_nothing(check):
    several = """
def gradient_descent_multi(X, y, w, b, alpha, num_iters):
    for i in range(num_iters):
        gap = X @ w + b - y
        w, b = w - alpha * X.T @ gap / len(y), b - alpha * gap.mean()
    return w, b
houses = np.loadtxt('ex1data2.txt', delimiter=',')
gradient_descent_multi(houses[:, :2], houses[:, 2], np.zeros(2), 0, 1e-8, 400)
"""
    assert check(RIGHT + OWN_RUN + several).passed


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("table[:, 0], table[:, 1]", "table[:, 1], table[:, 0]", " belongs"),
        ("table[:, 1]", "table[:, 0]", "y holds a feature"),
        ("np.ones", "np.zeros", "X has a column of zeros"),
        ("',')", "',').astype(int)", "lost their fractions"),
    ],
)
def test_data_that_the_program_mixes_up(check, old, new, words):
    result = check(RIGHT + OWN_RUN.replace(old, new))
    assert (result.verdict, mistakes(result)) == ("wrong", ["wrong-data"])
    assert words in result.findings[0].message
    assert check(RIGHT + OWN_RUN.replace(old, new) + OWN_RUN).passed


HOUSES = LOAD.replace("ex1data1", "ex1data2") + "X, y = np.c_[np.ones(47), table[:, :2] / [2000, 3]], table[:, 2]\n"


def test_a_right_run_on_the_houses_does_not_hide_a_wrong_one_on_the_cities(check):
    run = "gradientDescent(X, y[:, None], np.zeros((3, 1)), 0.01, 400)"
    assert check(RIGHT + OWN_RUN.replace("y[:, None]", "y") + HOUSES + run).verdict == "wrong"


def test_a_script_for_the_houses_counts_too(check):
    second = script().replace(LOAD, HOUSES).replace("zeros(2)", "zeros(3)")
    verdicts = [check(script() + second.replace("alpha *", rate)).verdict for rate in ("alpha *", "2 * alpha *")]
    assert verdicts == ["equivalent", "wrong"]


@pytest.mark.parametrize(
    "reading",
    [
        "import sys\nname = sys.argv[1]\n",
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('file')\nname = p.parse_args().file\n",
    ],
)
def test_data_that_is_named_on_the_command_line(check, reading):
    assert check(reading + script().replace("'ex1data1.txt'", "name")).passed


def test_steps_that_a_generator_takes(check):
    source = """
import itertools
def steps(X, y, theta, alpha):
    while True:
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        yield theta
thetas = list(itertools.islice(steps(X, y, np.zeros(2), 0.01), 1500))
"""
    assert check(LOAD + COST + source).parts["theta"] == "pass"


def test_an_absent_package_is_named_when_it_hides_the_call(check):
    source = "import frames\n" + port(before="X = X[['one', 'size']]") + "gradientDescent(*frames.load())"
    assert mistakes(check(source)) == ["missing-package"]


def test_a_second_version_that_is_right_as_it_is_run_only_gets_a_note(check):
    second = descent(before="y = prices").replace("gradientDescent", "gradientDescentMulti")
    run = "prices = y[:, None]\ngradientDescentMulti(X, prices, np.zeros((3, 1)), 0.01, 400)"
    assert check(RIGHT + OWN_RUN + second + HOUSES + run).passed


def test_the_number_of_examples_is_not_taken_for_the_steps(check):
    source = FORMS["one step in a function"].replace("RATE", "alpha").replace("theta, alpha):", "theta, alpha, size):")
    assert check(source.replace("theta, 0.01)", "theta, 0.01, m)")).passed
