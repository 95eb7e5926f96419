"""A whole port against a whole script, with no set-up. Every expected number is Octave's."""

import json
import shutil
import textwrap
from pathlib import Path

import pytest
from support import NUMPY, ROOT, notebook, write

import pyport
from pyport.cli import main

CASES = Path(__file__).with_name("cases")
SAMPLE, ARRAY = "x = [1 2 4 8.5];\n", "x = np.array([1, 2, 4, 8.5])\n"


@pytest.fixture
def compare(tmp_path):
    def run(octave, python, files=(), **options):
        write(tmp_path, {"run.m": textwrap.dedent(octave), "run.py": NUMPY + textwrap.dedent(python), **dict(files)})
        result = pyport.compare(tmp_path / "run.m", tmp_path / "run.py", **options)
        assert "internal-error" not in [each.code for each in result.findings], result.log
        return result

    return run


def first(result):
    return next((each.code, each.place.line) for each in result.findings if not each.note)


def status(result, name):
    return next(row.status for row in result.rows if row.original == name)


@pytest.mark.parametrize("case", json.loads((CASES / "cases.json").read_text()), ids=lambda case: case["why"])
def test_each_case(case, monkeypatch, capsys):
    monkeypatch.chdir(CASES / case["folder"])
    main([*case["args"], "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["verdict"] in case["verdict"]
    if "lines" in case:
        found = result["findings"][0]
        assert (found["line"] in case["lines"], found["located"]) == (True, "proved")
        assert found["file"] == case.get("file", found["file"])


WRONG = {
    "under another name, printed in other words": (
        SAMPLE + "s = std(x);\nfprintf('Spread %f\\n', s);",
        ARRAY + "deviation = x.std()\nprint('sd:', deviation)",
        4,
    ),
    "only in the printing": (
        SAMPLE + "m = mean(x);\nfprintf('Half %.4f\\n', m / 2);",
        ARRAY + "m = x.mean()\nprint('Half %.4f' % (m // 2))",
        4,
    ),
    "a constant mistyped": (
        "g = 9.81;\nt = sqrt(2 * 10 / g)",
        "g = 9.18\nt = np.sqrt(2 * 10 / g)\nprint(t)",
        2,
    ),
    "a count off by one": (SAMPLE + "n = numel(find(x > 1))", ARRAY + "n = np.sum(x > 2)", 3),
    "a range one short": ("t = 0:0.25:2;\ny = sum(sin(t))", "t = np.arange(0, 2, 0.25)\ny = np.sum(np.sin(t))", 2),
    "two results swapped": (
        SAMPLE + "a = mean(x) / 7;\nb = std(x);",
        ARRAY + "b, a = x.mean() / 7, x.std(ddof=1)",
        3,
    ),
    "a tiny value": ("h = 6.6e-34;\nx = 3;\ne = h * x", "h = 6.6e-34\nx = 3\ne = h / x", 4),
    "a position used as if from 1": (
        SAMPLE + "[~, k] = max(x);\nt = k * 0.37",
        ARRAY + "k = np.argmax(x)\nt = k * 0.37",
        3,
    ),
    "beside random draws": (
        SAMPLE + "r = rand(3, 1);\ns = std(x)",
        ARRAY + "r = np.random.rand(3)\ns = x.std()",
        4,
    ),
    "in main()": (
        SAMPLE + "s = std(x)",
        f"def main():\n    {ARRAY}    s = x.std()\n    print(s)\nif __name__ == '__main__':\n    main()",
        4,
    ),
    "a loop's state, never printed": (
        "x = 1;\nv = 0;\nfor k = 1:9\n  v = v - 0.1 * x;\n  x = x + 0.1 * v;\nend",
        "x = 1\nv = 0\nfor k in range(8):\n    v = v - 0.1 * x\n    x = x + 0.1 * v",
        4,
    ),
    "under a name with its words in another order": (
        SAMPLE + "s = std(x)\nx_norm_val = x / s;",
        ARRAY + "s = x.std(ddof=1)\nxval_norm = x / x.std()",
        4,
    ),
    "a crash": (SAMPLE + "s = x(4) / 3", ARRAY + "s = x[4] / 3", 3),
    "one element of a large array": (
        "A = sin((1:300)' * (1:100));\nB = A + 1;",
        "A = np.sin(np.outer(np.arange(1, 301), np.arange(1, 101)))\nB = A + 1 + (A == A[7, 3])",
        3,
    ),
}


@pytest.mark.parametrize("why", WRONG)
def test_a_wrong_port_is_wrong_on_its_line(compare, why):
    octave, python, line = WRONG[why]
    result = compare(octave, python)
    assert (result.verdict, first(result)[1]) == ("wrong", line)


RIGHT = {
    "other names, found by value": (SAMPLE + "s = std(x)", ARRAY + "deviation = x.std(ddof=1)"),
    "only printed": (SAMPLE + "s = std(x);", ARRAY + "print('%.5f' % x.std(ddof=1))"),
    "random draws": (
        SAMPLE + "r = x + randn(1, 4);\nm = mean(r)\ns = std(x)",
        ARRAY + "r = x + np.random.default_rng().normal(size=4)\nm = r.mean()\nprint(m)\ns = x.std(ddof=1)",
    ),
    "the clock": (
        SAMPLE + "tic;\ns = std(x)\nt = toc;\nfprintf('%f s\\n', t);",
        f"import time\n{ARRAY}t0 = time.time()\ns = x.std(ddof=1)\nt = time.time() - t0\nprint(t, 's')",
    ),
    "a residual of rounding error": (
        "A = [4 1.3; 1.7 3];\nb = [1; 2];\nx = A \\ b\nr = norm(A * x - b + 1e-16)",
        "A = np.array([[4, 1.3], [1.7, 3]])\nb = np.array([1, 2])\n"
        "x = np.linalg.inv(A) @ b\nr = np.linalg.norm(A @ x - b)",
    ),
    "eigenvectors": (
        "A = [2 1; 1 3.5];\n[V, D] = eig(A)",
        "A = np.array([[2, 1], [1, 3.5]])\nD, V = np.linalg.eigh(A)\nV = -V",
    ),
    "steps taken otherwise": (
        SAMPLE + "d = x - mean(x);\nd = d .^ 2;\nd = sum(d) / 3",
        ARRAY + "d = (x - x.mean()) ** 2 / 3\nd = d.sum()",
    ),
    "a printed position and counter": (
        SAMPLE + "[m, k] = min(cos(x));\nfprintf('%f at %d\\n', m, k);\n"
        "for i = 1:2\n  fprintf('Row %d: %f\\n', i, x(i) / 7);\nend",
        ARRAY + "k = np.argmin(np.cos(x))\nm = np.cos(x)[k]\nprint(m, 'at', k)\n"
        "for i in range(2):\n    print(f'Row {i}: {x[i] / 7}')",
    ),
    "a loop's scratch values, and its count from 0": (
        "x = 1;\nn = 1;\nwhile n <= 4\n  new = cos(x);\n  x = new;\n  n = n + 1;\nend\nx",
        "x = 1\nn = 0\nwhile n < 4:\n    new = np.cos(x)\n    x, new = new, x\n    n += 1\nprint(x)",
    ),
    "a function that counts its steps aloud from 0": (
        SAMPLE + "s = spread(x)\nfunction s = spread(x)\nfor k = 1:2, printf('step %d\\n', k); end\ns = std(x);\nend",
        f"def spread(x):\n    for k in range(2):\n        print('step', k)\n    return x.std(ddof=1)\n"
        f"{ARRAY}s = spread(x)",
    ),
    "a helper for one number at a time": (
        SAMPLE + "s = total(x)\nfunction s = total(x)\ns = sum(root(x));\nend\nfunction r = root(x)\nr = sqrt(x);\nend",
        "import math\ndef root(x):\n    return math.sqrt(x)\n"
        f"def total(x):\n    return np.vectorize(root)(x).sum()\n{ARRAY}s = total(x)",
    ),
    "another thing under a like name": (
        SAMPLE + "s = std(x)\nstep = x / 7;",
        ARRAY + "s = x.std(ddof=1)\n_step = np.arange(9) / 7",
    ),
    "another optimiser": (
        SAMPLE + "s = std(x)\nbest = fminsearch(@(c) sum(abs(x - c) .^ 1.5), 0)",
        f"from scipy.optimize import minimize\n{ARRAY}s = x.std(ddof=1)\n"
        "best = minimize(lambda c: sum(abs(x - c) ** 1.5), 0).x",
    ),
    "functions at the script's end, as in MATLAB": (
        SAMPLE + "y = twice(x) / 7\nfunction r = twice(v)\n  r = 2 * v;\nend",
        f"def twice(v):\n    return 2 * v\n{ARRAY}y = twice(x) / 7",
    ),
    "a function as the driver": (
        f"function run()\n{SAMPLE}s = std(x)\nend",
        ARRAY + "s = x.std(ddof=1)",
    ),
    "figures, pauses and a histogram's counts": (
        "clear all; close all; clc\n" + SAMPLE + "figure; hist(x); set(gca, 'x', 1); pause;\nn = hist(x, 3) / 7\nexit",
        ARRAY + "n = np.histogram(x, 3)[0] / 7",
    ),
}


@pytest.mark.parametrize("why", RIGHT)
def test_a_right_port_passes(compare, why):
    result = compare(*RIGHT[why])
    assert result.passed, result.findings


def test_a_port_that_does_half_the_work_or_only_prints_the_answer_does_not_pass(compare):
    result = compare(SAMPLE + "s = std(x)\nr = norm(x)", ARRAY + "s = x.std(ddof=1)")
    assert (result.verdict, first(result)[0], status(result, "r")) == ("partial", "results-missing", "no counterpart")
    assert compare(SAMPLE + "fprintf('%.4f\\n', std(x));", "print('3.3260')").verdict == "unchecked"


@pytest.mark.parametrize(
    ("octave", "python"),
    [("x = 3;\nplot(x);", "x = 3"), ("m = mean(rand(9, 1))", "m = np.random.rand(9).mean()"), ("", "")],
)
def test_without_anything_of_substance_it_is_unchecked(compare, octave, python):
    result = compare(octave, python)
    assert (result.verdict, first(result)[0]) == ("unchecked", "nothing-compared")


def test_what_came_before_the_original_stopped_is_judged(compare, unlocated):
    octave, files = SAMPLE + "s = std(x)\ny = broken(x);\nz = 2", {"broken.m": "function y = broken(x)\ny = x(9);\nend"}
    result = compare(octave, ARRAY + "s = x.std(ddof=1)\ns = 0", files)
    stop = next(each for each in result.findings if each.code == "original-stopped")
    assert (result.verdict, "broken.m, line 2" in stop.message) == ("equivalent", True)
    assert compare(octave, ARRAY + "s = x.std()", files).verdict == "wrong"
    assert compare("x = [1 2;\ny = (", ARRAY).verdict == "unchecked"


def test_a_right_function_does_not_vouch_for_a_call_with_other_arguments(compare):
    files = {"half.m": "function y = half(x)\ny = x / 2;\nend"}
    start = f"def half(x):\n    return x / 2\n{ARRAY}s = x.std(ddof=1)\n"
    octave = SAMPLE + "s = std(x)\nh = half(pi)"
    assert compare(octave, start + "top = x.max() / 7", files).verdict == "equivalent"
    assert compare(octave, start + "other = half(3.14)", files).verdict == "partial"


def test_a_number_that_any_data_would_give_does_not_pass_other_data(compare):
    octave = SAMPLE + "cost = mean(log(2 + 0 * x))"
    assert compare(octave, "x = np.array([3, 5.5])\ncost = np.mean(np.log(2 + 0 * x))").verdict == "partial"


def test_a_size_that_is_counted_otherwise_is_no_fault(compare):
    result = compare(SAMPLE + "n = numel(x);\ns = std(x)\nr = sqrt(n) / 7", ARRAY + "n = len(x) + 1\ns = x.std(ddof=1)")
    assert (result.verdict, first(result)[0]) == ("partial", "results-missing")


def test_a_result_far_from_the_optimisers_is_neither_passed_nor_wrong(compare):
    octave = SAMPLE + "s = std(x)\nb = fminsearch(@(c) abs(c - 2) + 1, 0);\nshare = mean(x < b + 3)"
    python = f"from scipy.optimize import fmin\n{ARRAY}s = x.std(ddof=1)\nb = fmin(lambda c: abs(c - 3) + 1, 0)\n"
    result = compare(octave, python + "share = np.mean(x < b)")
    assert (result.verdict, "far-from-optimum" in [each.code for each in result.findings]) == ("unchecked", True)


FITTED = (
    SAMPLE
    + """s = std(x)
b = fminsearch(@(c) sumsq(c - [2.1; 3.3]), [0; 0]);
fprintf('Training accuracy: %f\\n', 100 * mean(x < b(1) + b(2)));
"""
)
FITTING = f"""from scipy.optimize import minimize
{ARRAY}s = x.std(ddof=1)
res = minimize(lambda c: sum((c - [2.1, 3.3]) ** 2), [0, 0])
b = res.x
"""


@pytest.mark.parametrize(
    ("rest", "verdict"),
    [
        ("print('The accuracy is', 100 * np.mean(x < b.sum()))", "equivalent"),
        ("print('The accuracy is', np.mean(x < b.sum()))", "equivalent"),
        ("print('The accuracy is', 100 * np.mean(x < b[1]))", "wrong"),
        ("print('The accuracy is', 100 * np.mean(x < res.fun + 3))", "unchecked"),
    ],
    ids=["right", "as a share", "a mistake", "from something else that the optimiser gave"],
)
def test_what_follows_an_optimiser_is_judged_from_octaves_optimum(compare, rest, verdict):
    result = compare(FITTED, FITTING + rest)
    assert result.verdict == verdict
    assert verdict != "wrong" or first(result) == ("print-differs", 7)


@pytest.mark.parametrize(("penalty", "verdict"), [("0", "equivalent"), ("k * t**2", "wrong")])
def test_a_function_that_goes_on_from_its_optimiser(compare, unlocated, unvaried, penalty, verdict):
    errors = "function e = errors(x)\nfor k = 1:3\nt = fminsearch(@(t) sumsq(x - t) + k * t ^ 2, 0);\n"
    files = {"errors.m": errors + "e(k) = sumsq(x - t);\nend\nend"}
    python = "def errors(x):\n    best = {k: x.sum() / (4 + k) for k in (1, 2, 3)}\n"
    python += f"    return np.array([((x - t) ** 2).sum() + {penalty} for k, t in best.items()])\n{ARRAY}e = errors(x)"
    assert compare(SAMPLE + "e = errors(x)", python, files).verdict == verdict


def test_another_optimum_that_does_as_well_excuses_what_follows_from_it(compare):
    octave = SAMPLE + "s = std(x)\n[b, low] = fminsearch(@(c) (c(1) + c(2) - 3) ^ 2 + 1.2345, [0; 0]);\nq = 2 * b(1)"
    python = f"from scipy.optimize import minimize\n{ARRAY}s = x.std(ddof=1)\n"
    python += "res = minimize(lambda c: (c.sum() - 3) ** 2 + 1.2345, [40, 0])\nb, low = res.x, res.fun\n"
    assert [compare(octave, f"{python}q = {k} * b[0]").verdict for k in (2, 3)] == ["equivalent", "unchecked"]


def test_a_figure_that_fails_does_not_excuse_a_missing_result(compare):
    python = f"import matplotlib.pyplot as plt\n{ARRAY}s = x.std(ddof=1)\nplt.plot(2 * plt.xlim())"
    assert compare(SAMPLE + "s = std(x)\nr = norm(x)", python).verdict == "partial"


def test_a_port_must_do_something_in_an_optimisers_place(compare):
    assert compare(FITTED, ARRAY + "s = x.std(ddof=1)").verdict == "partial"


def test_what_follows_an_optimiser_cannot_be_left_out(compare):
    result = compare(FITTED, FITTING)
    assert (result.verdict, "what run.m prints on line 4" in result.findings[0].message) == ("partial", True)
    assert compare(FITTED, FITTING + "print('Genauigkeit', np.mean(x < b.sum()))").verdict == "equivalent"


def test_a_function_around_an_optimiser_cannot_be_left_out(compare):
    files = {"lows.m": "function r = lows(x)\nfor k = 1:3\nr(k) = fminsearch(@(t) sumsq(x - k * t), 0);\nend\nend"}
    octave = SAMPLE + "s = std(x)\nb = fminsearch(@(c) sumsq(c - [2.1; 3.3]), [0; 0])\nr = lows(x)"
    assert compare(octave, FITTING, files).verdict == "partial"


@pytest.mark.parametrize(("last", "verdict"), [("s = x.std()", "wrong"), ("s = spread(x)", "unfinished")])
def test_a_blank_function_counts_unless_the_port_does_its_work_elsewhere(compare, unlocated, last, verdict):
    python = f"def spread(x):\n    pass\n{ARRAY}{last}"
    assert compare(SAMPLE + "s = spread(x)", python, {"spread.m": SPREAD}).verdict == verdict


def test_a_second_copy_of_a_right_value_is_no_rival_to_a_later_one(compare):
    octave = SAMPLE + "s = spread(x)\nt = spread([1 7])"
    python = f"def spread(x):\n    return np.std(x, ddof=1)\n{ARRAY}s = spread(x)\nagain = spread(x)"
    assert compare(octave, python, {"spread.m": SPREAD}).verdict == "equivalent"


def test_wrong_numbers_are_told_before_a_later_call_that_fails(compare, unlocated):
    files = {"powers.m": "function r = powers(x)\nr = [x(:), x(:) .^ 2];\nend"}
    python = f"def powers(x):\n    return np.c_[x, x**3] if x.size > 1 else 1 / 0\n{ARRAY}a = powers(x)"
    assert first(compare(SAMPLE + "a = powers(x')\nb = powers(2.5)", python, files))[0] == "differs"


@pytest.mark.parametrize(("columns", "verdict"), [("X", "equivalent"), ("X[:, :2]", "wrong")])
def test_a_slow_call_is_cut_down_and_still_counts(compare, unlocated, columns, verdict):
    slowly = "for k = 1:3e5 * (rows(X) > 999)\nabs(k); abs(k);\nend"
    files = {"lengths.m": f"function r = lengths(X)\n{slowly}\nr = sqrt(sumsq(X, 2));\nend"}
    octave = "a = lengths([1 2; 3 4.5; 5 7])\nb = lengths(rand(1000, 3));"
    python = f"def lengths(X):\n    return np.linalg.norm({columns}, axis=1)\n"
    python += "a = lengths(np.array([[1, 2], [3, 4.5], [5, 7]]))\nb = lengths(np.random.rand(1000, 3))"
    assert compare(octave, python, files).verdict == verdict


@pytest.mark.parametrize(("goal", "verdict"), [("[2.1, 3.3]", "equivalent"), ("[1.1, 4.3]", "unchecked")])
def test_a_descent_of_its_own_that_ends_elsewhere_is_not_passed(compare, goal, verdict):
    python = f"{ARRAY}s = x.std(ddof=1)\nb = np.zeros(2)\nfor _ in range(99):\n    b -= 0.3 * (b - {goal})\n"
    python += "print('Training accuracy:', 100 * np.mean(x < b.sum()))"
    assert compare(FITTED, python).verdict == verdict


def test_a_first_row_that_is_taken_for_a_header_is_the_fault(compare, unlocated):
    python = "data = np.loadtxt('d.txt', skiprows=1)\nprint(data.std(ddof=1))\nprint(data.min() / 7)"
    result = compare("data = load('d.txt');\ns = std(data)\nlow = min(data) / 7", python, {"d.txt": "3\n1\n4\n9"})
    assert (result.verdict, first(result)[1]) == ("wrong", 2)


def test_as_many_printed_lines_are_not_paired_out_of_turn(compare):
    octave = SAMPLE + "fprintf('a %f\\n', norm(x));\nfprintf('b %f\\n', std(x));"
    assert compare(octave, ARRAY + "print('sd', x.std(ddof=1))\nprint('top', x.max() / 7)").verdict == "partial"


def test_an_absent_package_is_not_the_ports_fault(compare):
    result = compare(SAMPLE + "s = std(x)", f"import no_such_package as n\n{ARRAY}s = n.std(x)")
    assert (result.verdict, first(result)[0]) == ("unchecked", "missing-package")


def test_calls_through_an_optimiser_show_what_the_script_itself_hides(compare):
    octave = "c = bowl([0; 0])\nbest = fminunc(@bowl, [0; 0]);"
    bowl = {"bowl.m": "function c = bowl(t)\nc = (t(1) - 1.2345) ^ 2 + 3 * t(2) ^ 2 + t(2);\nend"}
    python = "def bowl(t):\n    return (t[0] - 1.2345) ** 2 + 3 * t[1] ** 2 - t[1]\nc = bowl(np.zeros(2))"
    result = compare(octave, python, bowl)
    assert (result.verdict, first(result)[1], status(result, "c")) == ("wrong", 3, "agrees")


def test_a_notebook_a_folder_and_a_repeat_without_octave(tmp_path, request):
    cells = notebook(NUMPY + "x = np.loadtxt('data/values.txt')", "m = x.mean()\ns = x.std()\ns")
    files = {"port/other.py": "load, std, s, txt = 1, 2, 3, 4", "port/mine.ipynb": cells, "values.txt": "1 2 4 8.5"}
    write(tmp_path, {"run.m": "x = load('values.txt');\ns = std(x)", **files})
    live = pyport.compare(tmp_path / "run.m", tmp_path / "port/mine.ipynb")
    request.getfixturevalue("no_octave")
    again = pyport.compare(tmp_path / "run.m", tmp_path / "port")
    for result in (live, again):
        found = result.findings[0]
        assert (found.code, found.place.cell, found.place.line) == ("population-std", 3, 2)
        assert found.fix[0].new == ("s = x.std(ddof=1)",)
    assert (live.answered_by.endswith("(live)"), again.answered_by.endswith("(recorded)")) == (True, True)
    write(tmp_path, {"values.txt": "1 2 4 9"})
    with pytest.raises(pyport.PyportError, match="Octave"):
        pyport.compare(tmp_path / "run.m", tmp_path / "port")


SPREAD = "function s = spread(x)\ns = std(x);\nend\n"
SOURCES = {
    "the tests in spread.m": {
        "spread.m": SPREAD + "%!shared v\n%! v = [1 5];\n%!assert (spread (v), 0)\n%!error spread ()"
    },
    "demo.m": {"demo.m": "disp(spread([1 2 4]))"},
    "spread.py": {},
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(("ddof", "passed"), [(1, True), (0, False)])
def test_a_function_needs_no_call(tmp_path, unlocated, unvaried, source, ddof, passed):
    python = f"{NUMPY}def spread(x):\n    return np.std(x, ddof={ddof})\nprint(spread(np.array([3, 1, 7])))"
    write(tmp_path, {"spread.m": SPREAD, "spread.py": python} | SOURCES[source])
    result = pyport.compare(tmp_path / "spread.m", tmp_path / "spread.py")
    assert (result.passed, result.findings[-1].message) == (passed, f"The calls were taken from {source}.")


def test_with_no_call_anywhere_it_asks_for_one(tmp_path):
    write(tmp_path, {"spread.m": SPREAD, "spread.py": "def spread(x):\n    return x"})
    with pytest.raises(pyport.PyportError, match="--call"):
        pyport.compare(tmp_path / "spread.m", tmp_path / "spread.py")


def test_an_exercise_of_two_lines_grades_a_class_without_octave(tmp_path, request, unlocated):
    folder = shutil.copytree(ROOT / "examples/ex2", tmp_path / "exercise")
    slip = (folder / "ex2.py").read_text()
    write(folder, {"exercise.toml": 'format = 1\nscript = "ex2.m"\n'})
    write(tmp_path, {"class/a.py": slip, "class/b.py": slip.replace("std(axis=0)", "std(axis=0, ddof=1)")})
    assert pyport.record(folder)[0].name == "run.npz"
    request.getfixturevalue("no_octave")
    pyport.grade(tmp_path / "class", tmp_path / "out", exercise=folder, points={"script": 3})
    students = json.loads((tmp_path / "out/results.json").read_text())["results"]
    assert [(each["verdict"], each["score"]) for each in students] == [("wrong", 2), ("equivalent", 5)]
