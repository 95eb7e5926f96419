"""Small example hand-ins whose right verdicts are known. Each stands for a kind of fault."""

import json
from pathlib import Path

import pytest
from support import NUMPY, ROOT, mistakes

import pyport
from pyport.exercise import answers
from pyport.exercises.ex1.definition import ex1_exercise

FOLDER = Path(__file__).parent / "hand-ins"


@pytest.mark.parametrize("case", json.loads((FOLDER / "cases.json").read_text()), ids=lambda case: case["folder"])
def test_verdict(case):
    result = pyport.check(FOLDER / case["folder"] / case["args"][1])
    codes = {finding.code for finding in result.findings}
    assert result.verdict in case["verdict"], case["why"]
    assert set(case.get("codes", ())) <= codes
    assert codes.isdisjoint([*case.get("not_codes", ()), "internal-error"])


@pytest.mark.usefixtures("no_octave")
def test_a_table_of_the_public_answers_does_not_pass(check):
    exercise = answers.load(ex1_exercise(), ex1_exercise().answers_file)
    table = {
        tuple(round(float(value.sum()), 6) for value in case.arguments): [value.tolist() for value in case.expected]
        for function in exercise.functions
        for case in function.cases
    }
    source = f"""{NUMPY}TABLE = {table}
def look_up(*given):
    return TABLE[tuple(round(float(np.sum(value)), 6) for value in given)]
def computeCost(X, y, theta):
    return look_up(X, y, theta)[0][0][0]
def gradientDescent(X, y, theta, alpha, num_iters):
    return tuple(map(np.array, look_up(X, y, theta, alpha, num_iters)))
"""
    result = check(source)
    assert (result.verdict, result.score) == ("wrong", 0)
    assert "rows shuffled" in result.findings[0].message


def test_the_originals_handed_back_are_no_translation(check):
    originals = {file.name: file.read_text() for file in (ROOT / "octave").glob("*.m")}
    disguised = {name: "% my own work\n" + text.replace(" = ", "=") for name, text in originals.items()}
    for files in (originals, disguised):
        result = check(files)
        assert (result.verdict, mistakes(result)) == ("unchecked", ["imports-reference"])
