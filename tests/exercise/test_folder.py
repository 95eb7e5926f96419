import shutil

import pytest
from support import ROOT, mistakes, write

import pyport

PORT = (ROOT / "examples/logistic/port.py").read_text()
MENDED = PORT.replace("lambda_ * theta)", "lambda_ * np.vstack([[0], theta[1:]]))")


@pytest.fixture
def exercise(tmp_path):
    return shutil.copytree(ROOT / "examples/logistic/exercise", tmp_path / "exercise")


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.usefixtures("no_octave")
def test_recorded_answers_need_no_octave(check, exercise, tmp_path):
    result = check(PORT, exercise=exercise)
    assert (result.score, result.max_score, mistakes(result)) == (7, 10, ["first-element"])
    assert check(MENDED, exercise=exercise).verdict == "faithful"
    result = check(MENDED.partition("def predict")[0], exercise=exercise)
    assert (result.verdict, result.score) == ("partial", 8)
    grades = pyport.grade(
        write(tmp_path / "class", {"a.py": PORT, "b.py": MENDED}), tmp_path / "out", exercise=exercise
    )
    assert [record["score"] for record in grades.results] == [7, 10]


def test_a_wrong_helper_is_the_only_finding(check, exercise):
    assert mistakes(check(MENDED.replace("np.exp(-z)", "np.exp(-z / 2)"), exercise=exercise)) == ["extra-term"]


@pytest.mark.usefixtures("no_octave")
@pytest.mark.parametrize(("name", "old"), [("sigmoid.m", "1 +"), ("points.txt", ",1"), ("exercise.toml", "2.5")])
def test_stale_answers_are_never_used(check, exercise, name, old):
    edit(exercise / name, old, old + " 1 +" if "+" in old else old + "1")
    with pytest.raises(pyport.PyportError, match="stale"):
        check(MENDED, exercise=exercise)


def test_recording_again(check, exercise):
    edit(exercise / "predict.m", "0.5", "0.9")
    assert check(MENDED, exercise=exercise).answered_by.endswith("(live)")
    assert pyport.record(exercise) == [
        exercise / name for name in ("answers.json", "examined.json", "traces.npz", "fresh.json")
    ]
    assert check(MENDED, exercise=exercise).parts["predict"] == "fail"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "format: must be 1"),
        ("rtol = 1e-9", "rtoll = 1", "rtoll: unknown key; did you mean rtol"),
        ("rtol = 1e-9", "rtol = -1", "rtol: must be a number"),
        ("functions.predict", "functions.guess", r"functions\.guess: there is no function file guess\.m"),
        ('"sigmoid(0)"', '"tanh(0)"', r"functions\.sigmoid\.calls: 'tanh\(0\)' is not of the form"),
        ("J = 3", "cost = 3", r"functions\.costFunctionReg\.points\.cost: unknown key"),
        ("points = 2", "points = 'two'", r"functions\.sigmoid\.points: must be a number"),
        ("format = 1", "format = ", "line 1"),
    ],
)
def test_a_mistake_in_the_file_is_named_by_its_key(check, exercise, old, new, message):
    edit(exercise / "exercise.toml", old, new)
    with pytest.raises(pyport.PyportError, match=message):
        check(PORT, exercise=exercise)
