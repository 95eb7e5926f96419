import json
from dataclasses import replace

import pytest
from support import ROOT, command

import pyport
from pyport.exercise import answers
from pyport.exercise.folder import read_exercise
from pyport.exercise.model import Tolerance
from pyport.exercises.ex1.definition import ex1_exercise, parity_exercise
from pyport.values.comparison import difference


def test_parity_is_live_when_there_is_an_octave():
    done = command("parity", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["passed"], len(report["rows"])) == (0, True, 10)
    assert report["answered_by"].endswith("(live)")


@pytest.mark.usefixtures("no_octave")
def test_without_octave_the_recording_answers_and_says_so(tmp_path):
    assert "(recorded)" in command("parity").stdout
    assert command("ex1", "--out", tmp_path).returncode == 0
    names = ["contours", "fit", "learning-rates", "octave-and-python", "surface"]
    assert sorted(file.stem for file in tmp_path.glob("*.png")) == names


@pytest.mark.usefixtures("no_octave")
def test_parity_can_fail(monkeypatch):
    monkeypatch.setattr(pyport.port, "computeCost", lambda X, y, theta: 54.2425)
    result = pyport.parity()
    assert [row.function for row in result.rows if not row.agrees] == ["computeCost"]
    assert "does NOT match" in str(result)


@pytest.mark.parametrize(
    "make", [ex1_exercise, parity_exercise, lambda: read_exercise(ROOT / "examples/logistic/exercise")]
)
def test_recorded_answers_are_the_live_ones(octave, make):
    exercise = make()
    recorded = answers.load(exercise, exercise.answers_file)
    assert recorded, "the recording is stale: run `pyport record`"
    live = answers.answered(exercise, answers.ask(exercise, octave.replies), "live")
    for old, new in zip(recorded.functions, live.functions, strict=True):
        for a, b in zip(old.cases, new.cases, strict=True):
            assert difference([*a.arguments, *a.expected], [*b.arguments, *b.expected], Tolerance(1e-12, 1e-14)) is None


def test_a_recording_is_useless_once_a_source_or_an_input_changes():
    exercise = parity_exercise()
    changes = [
        {"sources": {**exercise.sources, "computeCost": exercise.sources["computeCost"].replace("2 * m", "m")}},
        {"data": {**exercise.data, "ex1data1.txt": b"1,2\n"}},
        {"setup": exercise.setup + "y = y + 1;"},
    ]
    assert [answers.load(replace(exercise, **change), exercise.answers_file) for change in changes] == [None] * 3
