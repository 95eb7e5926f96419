"""A handout is an exercise of its own, with no Octave and no .m files."""

import ast
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support import NUMPY, RIGHT, ROOT, WRONG, command, mistakes, write

import pyport
from pyport.exercise.folder import read_exercise
from pyport.handouts.starter import help_text
from pyport.report import pages

LOGISTIC = ROOT / "examples/logistic"


def without_originals(folder):
    for file in folder.glob("*.m"):
        file.unlink()
    return folder


@pytest.fixture
def logistic(tmp_path):
    return shutil.copytree(LOGISTIC / "exercise", tmp_path / "logistic")


def test_the_handout_of_ex1_keeps_its_modelled_mistakes(tmp_path, check, no_octave):
    done = command("handout", "--out", tmp_path / "out")
    assert done.returncode == 0
    assert {"starter.py", "starter.ipynb", "ex1data1.txt", "computeCost.m"} <= {f.name for f in tmp_path.glob("out/*")}
    folder = without_originals(tmp_path / "out")
    assert check(RIGHT, exercise=folder).verdict == "faithful"
    handed, own = check(WRONG, exercise=folder), check(WRONG)
    assert mistakes(handed) == ["steps-off-by-one"]
    assert handed.to_json() == own.to_json()


@pytest.mark.parametrize("name", ["starter.py", "starter.ipynb"])
@pytest.mark.parametrize("exercise", [None, LOGISTIC / "exercise"])
def test_the_untouched_starter_is_unfinished(tmp_path, name, exercise, no_octave):
    pyport.handout(tmp_path / "out", exercise=exercise)
    result = pyport.check(tmp_path / "out" / name, exercise=without_originals(tmp_path / "out"))
    assert (result.verdict, result.score, set(mistakes(result))) == ("unfinished", 0, {"unfinished"})


def test_a_filled_starter_checks_itself_and_passes_the_grader(tmp_path, logistic, no_octave):
    pyport.handout(tmp_path / "out", exercise=logistic)
    starter = tmp_path / "out/starter.py"
    text = starter.read_text()
    assert 'def costFunctionReg(theta, X, y, lambda_):\n    """COSTFUNCTIONREG Mean log loss and its gradient' in text
    right = (LOGISTIC / "port.py").read_text().replace("lambda_ * theta)", "lambda_ * np.vstack([[0], theta[1:]]))")
    starter.write_text(right + text[text.index("if __name__") :])
    done = subprocess.run([sys.executable, starter], capture_output=True, text=True, cwd=tmp_path, timeout=60)
    assert "score 10 of 10" in done.stdout, done.stderr
    graded = pyport.check(starter, exercise=logistic)
    assert graded.score == 10
    assert pyport.check(tmp_path / "out", exercise=logistic).score == 10, "the whole folder, handed back"
    assert not {"imports-reference", "statement-failed"} & {each.code for each in graded.findings}


@pytest.mark.parametrize(
    "taking",
    [
        "from pyport import check, computeCost, gradientDescent",
        "import pyport\ncomputeCost, gradientDescent = pyport.computeCost, pyport.gradientDescent",
        "import pyport\ndef gradientDescent(X, y, t, a, n):\n  return pyport.gradientDescent(X, y, t, a, n)",
    ],
)
def test_anything_but_check_is_still_the_reference(check, taking):
    result = check(taking + "\nprint(computeCost, gradientDescent)\n")
    assert result.verdict == "unchecked"
    assert "imports-reference" in mistakes(result)


def test_withheld_originals_stay_out_of_the_handout_and_of_later_feedback(tmp_path, logistic, check):
    wrong = (LOGISTIC / "port.py").read_text().replace("1 + np.exp", "2 + np.exp")
    assert "Squeeze each element" in pages.feedback(check(wrong, exercise=logistic))
    pyport.handout(tmp_path / "out", exercise=logistic)
    assert "withheld" in str(pyport.handout(tmp_path / "out", exercise=logistic, reference=False))
    assert not list(tmp_path.glob("out/*.m"))
    assert not any(b"./ (1 + exp" in file.read_bytes() for file in tmp_path.glob("out/*"))
    for folder in (logistic, tmp_path / "out"):
        result = check(wrong, exercise=folder, explain=True)
        assert result.verdict == "wrong"
        assert "Squeeze each element" not in pages.feedback(result)
        assert ".m" not in json.dumps([each.message for each in result.findings]).replace(".md", "")
        assert not any(each.parting for each in result.findings)
    assert "sigmoid.m" not in pyport.handout(tmp_path / "again", exercise=logistic).files


def test_every_kind_of_value_comes_through_a_handout(tmp_path, check):
    source = "function out = same(value)\nout = value;\nend\n"
    calls = ["{1, 'a'; [1 2; 3 4], {true}}", "struct('a', {1, 2})", "struct('b', int8([1 2]))", "['ab'; 'cd']", "1i"]
    calls += ["reshape(1:12, 2, 3, 2)", "zeros(0, 3)", "[NaN -Inf]"]
    table = f"format = 1\n[functions.same]\ncalls = {json.dumps([f'same({each})' for each in calls])}\n"
    folder = write(tmp_path / "own", {"same.m": source, "exercise.toml": table})
    pyport.handout(tmp_path / "out", exercise=folder)
    cases = read_exercise(tmp_path / "out").functions[0].cases
    cell, structs = cases[0].expected[0], cases[1].expected[0]
    assert (cell.shape, cell[0][1], cell[1][0].tolist(), structs.kind) == ((2, 2), "a", [[1, 2], [3, 4]], "struct")
    assert cases[5].expected[0][1, 2, 0] == 6
    assert check(NUMPY + "def same(value):\n    return value\n", exercise=tmp_path / "out").passed


def test_help_text_is_the_first_comment_and_stays_text(tmp_path):
    source = '% Copyright X\n\nfunction y = f(x) % aside\n%F Say """ or \\n\n%   to "it"\n\n% the trick\ny = x;\nend\n'
    assert help_text(source) == 'F Say """ or \\n\nto "it"'
    table = 'format = 1\ntitle = \'a """ b\'\n[functions.f]\ncalls = ["f(1)"]\n'
    pyport.handout(tmp_path / "out", exercise=write(tmp_path / "own", {"f.m": source, "exercise.toml": table}))
    function = ast.parse((tmp_path / "out/starter.py").read_text()).body[2]
    assert ast.get_docstring(function) == help_text(source)


def test_other_files_are_never_overwritten_or_handed_out(tmp_path, logistic):
    with pytest.raises(pyport.PyportError, match="is not pyport's"):
        pyport.handout(logistic, exercise=logistic)
    pyport.handout(tmp_path / "out")
    (tmp_path / "out/starter.py").write_text("mine")
    with pytest.raises(pyport.PyportError, match=r"starter\.py was edited"):
        pyport.handout(tmp_path / "out")
    for refused in (
        command("record", tmp_path / "out"),
        command("handout", "--exercise", tmp_path / "out", "--out", "x"),
    ):
        assert "is a handout" in refused.stderr
    (tmp_path / "out/answers.json").write_text('{"format": 1')
    assert "Fetch the handout again" in command("check", LOGISTIC / "port.py", "--exercise", tmp_path / "out").stderr


def test_the_handout_of_a_script(tmp_path):
    folder = shutil.copytree(ROOT / "examples/ex2", tmp_path / "ex2")
    port = (folder / "ex2.py").rename(tmp_path / "ex2.py")
    pyport.record(write(folder, {"exercise.toml": 'format = 1\nscript = "ex2.m"\n'}))
    assert {"ex2.m", "sigmoid.m", "points.txt"} <= set(pyport.handout(tmp_path / "out", exercise=folder).files)
    out = without_originals(tmp_path / "out")
    assert str(pyport.check(port, exercise=out)) == str(pyport.check(port, exercise=folder))
    done = subprocess.run([sys.executable, out / "starter.py"], capture_output=True, text=True, timeout=60)
    assert done.stdout.startswith("starter.py: UNFINISHED, score 0 of 3"), done.stderr

    def sigmoid(z):
        return 1 / (1 + np.exp(-z))

    assert pyport.check(sigmoid, exercise=out).parts["sigmoid"] == "pass"
    with pytest.raises(pyport.PyportError, match="cannot be withheld"):
        pyport.handout(tmp_path / "other", exercise=folder, reference=False)
