"""From a wrong translation to its faulty line."""

import json
import resource
import shutil
import textwrap
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from support import NUMPY, RECORD, RIGHT, ROOT, STEP, cost, descent, mistakes, notes, port, write

import pyport
from pyport.cli import main
from pyport.judging import judge
from pyport.locating.effort import FOR_A_CLASS, THOROUGH, Effort
from pyport.locating.varying import variations
from pyport.report.text import render
from pyport.testing import assert_parity

CASES = Path(__file__).with_name("cases")
HALVED = NUMPY + cost("return np.sum((X @ theta - y) ** 2) / len(y)")


def located(result):
    return [(each.code, each.place.line, each.located) for each in result.findings if not each.note]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def few_edits(monkeypatch):
    """For a search that is meant to find nothing."""
    monkeypatch.setitem(THOROUGH, "python", FOR_A_CLASS["python"])


@pytest.fixture
def compare(tmp_path):
    def run(octave, python, *calls):
        write(tmp_path, {"f.m": f"function r = f(x)\n{octave}\nend\n", "f.py": NUMPY + textwrap.dedent(python)})
        return pyport.compare(tmp_path / "f.m", tmp_path / "f.py", calls)

    return run


@pytest.mark.parametrize("case", json.loads((CASES / "cases.json").read_text()), ids=lambda case: case["folder"])
def test_the_first_finding_stands_on_the_faulty_line(case, cache, monkeypatch, capsys, untimed):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))  # Octave answers once for the translations of one function
    monkeypatch.chdir(CASES / case["folder"])
    main([*case["args"], "--json"])
    result = json.loads(capsys.readouterr().out)
    codes = {each["code"] for each in result["findings"]}
    assert result["verdict"] in case["verdict"]
    assert set(case.get("codes", ())) <= codes - set(case.get("not_codes", ()))
    assert codes.isdisjoint(case.get("not_codes", ()))
    first = next((each for each in result["findings"] if not each["note"]), dict.fromkeys(["line", "cell"]))
    assert first["line"] in case.get("lines", [None])
    assert first["cell"] == case.get("cell")


def test_compare_shows_the_edit_and_the_worst_difference(compare):
    result = compare("r = x .^ 2;", "def f(x):\n    return x.astype(int) ^ 2\n", "f([1 2 30])")
    assert (result.verdict, result.score) == ("wrong", 0)
    assert (
        "r(1) is 3 where Octave has 1.0 (3 of 3 elements differ; the worst: r(3) is 28 " in result.findings[0].message
    )
    assert "-     return x.astype(int) ^ 2\n    +     return x" in render(result)


def test_students_see_the_edit_only_when_that_is_asked_for(tmp_path, capsys):
    write(tmp_path, {"class/ada.py": HALVED + descent()})
    for asked in (True, False):  # the second class folder is written over the first
        options = ["--show-fix"] * asked
        main(["check", str(tmp_path / "class/ada.py"), *options])
        printed = capsys.readouterr().out
        assert "line 3; proved by an edit" in printed
        assert ("Edit at" in printed) is asked
        main(["grade", str(tmp_path / "class"), "--out", str(tmp_path / "out"), *options])
        (student,) = json.loads((tmp_path / "out/results.json").read_text())["results"]
        assert bool(student["findings"][0]["fix"]) is asked


def test_a_hint_fits_the_code(check):
    lost_half, precedence = (
        check(NUMPY + cost(f"return {factor} * np.sum((X @ theta - y) ** 2)") + descent()).findings[0]
        for factor in ("1 / len(y)", "1 / 2 * len(y)")
    )
    assert lost_half.code == precedence.code == "cost-scale"
    assert "brackets" in precedence.message
    assert "brackets" not in lost_half.message


def test_a_faulty_helper_is_charged_once(check):
    result = check(HALVED + descent())
    assert (result.verdict, result.parts) == ("wrong", {"cost": "fail", "theta": "pass", "history": "pass"})
    assert (mistakes(result), notes(result)) == (["cost-scale"], {"faulty-helper"})


def test_a_helper_that_no_edit_mends_is_charged_once_too(check, few_edits):
    hopeless = NUMPY + cost("a = np.tanh(theta[1, 0])\nreturn a")
    assert check(hopeless + descent()).parts == {"cost": "fail", "theta": "pass", "history": "pass"}
    assert check(hopeless + descent(step=RECORD, record=STEP)).parts["history"] == "fail"


def test_a_part_with_a_fault_of_its_own_still_fails(check):
    result = check(HALVED + descent(step=RECORD, record=STEP))
    assert result.parts == {"cost": "fail", "theta": "pass", "history": "fail"}
    assert located(result) == [("cost-scale", 3, "proved"), ("history-before-update", 9, "proved")]


def test_a_helper_that_both_functions_use_is_told_of_once_and_passes_neither(check):
    text = RIGHT.replace("X @ theta", "h(X, theta)") + "def h(X, theta):\n    return -X @ theta\n"
    result = check(text)
    assert located(result) == [("sign", 13, "traced")]  # a + on line 3 would mend the cost as well
    assert result.score == 0


def test_a_helper_that_has_passed_is_not_blamed_for_a_history_of_the_wrong_length(check):
    text = RIGHT.partition("def gradientDescent")[0] + textwrap.dedent("""\
        def gradientDescent(X, y, theta, alpha, num_iters):
            costs = []
            for _ in range(num_iters):
                theta = theta - alpha / len(y) * X.T @ (X @ theta - y)
                costs.append(computeCost(X, y, theta))
                costs.append(computeCost(X, y, theta))
            return theta, costs
        """)
    (found,) = check(text).findings
    assert found.code == "extra-statement"
    assert "costs.append" in text.split("\n")[found.place.line - 1]


def test_two_independent_slips(check):
    result = check(port(loop="range(1, num_iters)", step=STEP.replace("alpha", "2 * alpha")))
    assert sorted(located(result)) == [("gradient-scale", 9, "proved"), ("steps-off-by-one", 8, "proved")]


def test_a_constant_at_the_top_level(compare):
    result = compare("r = 9.81 * x + x .^ 2;", "G = 9.18\ndef f(x):\n    return G * x + x ** 2\n", "f([1 2.5 4])")
    assert located(result) == [("constant", 2, "proved")]


def test_a_loop_at_the_top_level(check):
    script = """import numpy as np
data = np.loadtxt("ex1data1.txt", delimiter=",")
X, y = np.c_[np.ones(97), data[:, 0]], data[:, 1]
theta, alpha, costs = np.zeros(2), 0.01, []
for i in range(1500):
    costs.append(np.mean((X @ theta - y) ** 2) / 2)
    theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
"""
    assert located(check(script)) == [("history-before-update", 6, "proved")]


def test_an_octave_hand_in(check):
    files = {name: (ROOT / "octave" / name).read_text() for name in ("gradientDescent.m", "computeGradient.m")}
    files["computeCost.m"] = "function J = computeCost(X, y, theta)\ne = X * theta - y\nJ = e' * e / 2 * numel(y);\n"
    result = check(files, show_fix=True)
    assert located(result) == [("cost-scale", 3, "proved")]
    assert result.findings[0].fix[0].new == ("J = e' * e / (2 * numel(y));",)


def test_an_edit_that_fits_only_the_given_call_proves_nothing(compare):
    result = compare("r = gamma(x);", "def f(x):\n    return x + 1\n", "f(4)")  # x + 2 would give 6
    assert result.findings[0].located != "proved"
    assert result.findings[0].fix == ()


def test_edits_that_never_end_are_stopped(compare):
    python = "def f(x):\n    n = 0\n    while x > 3:\n        x = x / 2\n        n += 1\n    return n\n"
    result = compare("r = 0; while x > 1, x = x / 2; r++; end", python, "f(40.5)", "f(7.5)")
    assert result.findings[0].fix[0].new == ("    while x > 1:",)


def test_an_original_that_never_ends_on_other_arguments_is_stopped(compare):
    began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    result = compare("r = 0; while x != 0, x -= 0.5; r++; end", "def f(x):\n    return -2 * x\n", "f(2.5)")
    assert located(result) == [("sign", 3, "traced")]
    assert sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - began < 8  # --timeout is 20


def test_a_slip_that_either_of_two_lines_could_hold_is_not_called_proved(compare):
    python = """\
        def f(x):
            logs = np.log(np.ravel(x))
            gap = logs[0] - logs[1]
            half = gap / 2
            return np.exp(half)
        """
    result = compare("r = sqrt(x(2) / x(1));", python, "f([1.5 4.25 0.3])")
    assert result.findings[0].located == "traced"
    assert "but the slip may instead be at f.py, line" in result.findings[0].message


def test_an_edit_that_may_only_make_up_for_an_earlier_line_is_not_called_proved(compare):
    python = """\
        def f(x):
            odds = 3 ** np.ravel(x)
            return odds[0] / odds[1]
        """  # it should divide by their sum, but a cumsum on the line before does as well
    result = compare("r = 1 / (1 + 3 ^ (x(2) - x(1)));", python, "f([1.5 0.7])")
    assert result.findings[0].fix
    assert result.findings[0].located == "traced"


def test_of_two_edits_that_mend_it_the_usual_slip_is_named(compare):
    python = """\
        def f(x):
            gaps = np.ravel(x)[:-1] - np.ravel(x)[1:]
            cubes = gaps ** 3
            return cubes.sum()
        """  # a minus sign on any line mends it too
    result = compare("r = 0; for k = 2:numel(x), r += (x(k) - x(k - 1)) ^ 3; end", python, "f([1.5 0.7 4.1 2.6])")
    assert result.findings[0].place.line == 3


def test_a_recognised_mistake_that_no_edit_undoes_stands_where_it_is_made(check, few_edits):
    text = RIGHT.partition("def gradientDescent")[0] + textwrap.dedent("""\
        def gradientDescent(X, y, theta, alpha, num_iters):
            for _ in range(num_iters):
                for row, price in zip(X, y):
                    theta = theta - alpha / len(y) * (row @ theta - price) * row[:, None]
            return theta
        """)
    line = text.split("\n").index("        for row, price in zip(X, y):") + 1
    assert located(check(text))[0] == ("update-per-example", line, "traced")


def test_no_edits_are_tried_for_a_history_in_which_nothing_is_stored(check):
    result = check(port(record="pass"), explain=True)
    assert mistakes(result) == ["history-unfilled"]
    assert not any("edits of" in line for line in result.log)


def test_a_class_gets_fewer_edits_but_not_where_points_hang_on_them(check, monkeypatch):
    monkeypatch.setitem(FOR_A_CLASS, "python", Effort(0, 0, 0, 0))
    monkeypatch.setattr("pyport.judging.judge", partial(judge, in_class=True))
    result = check(HALVED + descent(step=RECORD, record=STEP))
    assert [each[2] == "proved" for each in located(result)] == [True, False]


def test_a_recorded_exercise_proves_without_octave(tmp_path, request):
    folder = shutil.copytree(ROOT / "examples/logistic/exercise", tmp_path / "exercise")
    pyport.record(folder)
    request.getfixturevalue("no_octave")
    wrong = (
        write(tmp_path, {"p.py": (ROOT / "examples/logistic/port.py").read_text().replace("exp(-", "exp(")}) / "p.py"
    )
    result = pyport.check(wrong, exercise=folder, show_fix=True)
    assert [[change.place.line for change in each.fix] for each in result.findings[:2]] == [[7], [14]]
    assert [each.located for each in result.findings if not each.note] == [
        "proved",
        "proved",
    ]  # the example has a slip too
    assert [name for name, status in result.parts.items() if status == "fail"] == ["sigmoid", "costFunctionReg.grad"]


def spread(x):
    return np.std(x)


def relative_spread(x):
    return spread(x) / np.mean(x)


def cubed(x):
    return x ^ 3


def test_assert_parity_names_the_line_and_leaves_the_port_as_it_was(octave, tmp_path):
    write(
        tmp_path, {"f.m": "function r = f(x)\nr = std(x) / mean(x);\nend", "g.m": "function r = g(x)\nr = x .^ 3;\nend"}
    )
    x = np.array([1.0, 2.5, 4.0])
    line = spread.__code__.co_firstlineno + 1
    with pytest.raises(AssertionError, match=rf"(?s)line {line}; proved by an edit.*\+     return np.std\(x, ddof=1\)"):
        assert_parity(relative_spread, octave.load(tmp_path / "f.m"), x)
    assert spread(x) == pytest.approx(1.5**0.5)
    with pytest.raises(TypeError, match="does not raise to a power"):
        assert_parity(cubed, octave.load(tmp_path / "g.m"), x)


def test_fresh_arguments_keep_what_a_translation_may_rely_on():
    symmetric, labels, ordered = np.array([[2.5, -1], [-1, 0]]), np.array([[1.0, 3, 2]]), np.array([[0.5, 1, 7]])
    varied = variations([symmetric, labels, ordered, np.array([[3.0]]), "text"])
    assert len(varied) == 3
    for A, y, x, width, text in varied:
        assert (A[0, 1], sorted(np.sign(A).ravel())) == (A[1, 0], [-1, -1, 0, 1])
        assert A.max() != 2.5
        assert (sorted(y.ravel()), x.argsort().tolist(), width % 2, text) == ([1, 2, 3], [[0, 1, 2]], 1, "text")
