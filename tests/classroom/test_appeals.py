"""Grading into a folder that holds a class already."""

import json
import shutil
import unicodedata
import zipfile
from pathlib import Path

import pytest
from classes import rows, snapshot
from support import RIGHT, ROOT, WRONG, command, write, zipped

import pyport

POINTS = {"cost": 4, "theta": 4, "history": 2}
CANVAS = {
    "examplea_11_901_ex1.py": RIGHT,
    "exampleb_LATE_12_902_ex1.py": WRONG,
    "examplec_13_text.html": "",
    "x.txt": "",
}
MOODLE = {"Example A_11_assignsubmission_file/ex1.py": RIGHT, "Example B_12_assignsubmission_file/ex1.py": WRONG}
PLAIN = {"a.py": RIGHT, "bé.py": WRONG}
LOGISTIC = ROOT / "examples/logistic/exercise"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def grade(tmp_path_factory, out):
    return lambda files, **options: pyport.grade(write(tmp_path_factory.mktemp("in"), files), out, jobs=1, **options)


def scores(out):
    return {row[0]: row[4] for row in rows(out / "grades.csv")[1:]}


@pytest.mark.parametrize(
    "appeal",
    [
        {"exampleb_LATE_12_950_ex1-1.py": RIGHT},
        {"exampleb_LATE_12_950_work.zip": zipped({"ex1.py": RIGHT})},
        {"exampleb.py": RIGHT},
        {"12/one.py": RIGHT, "12/two.py": ""},
    ],
)
def test_an_appeal_updates_one_student_and_keeps_the_others(grade, out, appeal):
    grade(CANVAS, points=POINTS, assignment="Week 2")
    pages = snapshot(out / "feedback")
    summary = str(grade(appeal))
    assert [row[:5] for row in rows(out / "grades.csv")[1:]] == [
        ["examplea", "11", "no", "faithful", "10"],
        ["exampleb", "12", "yes", "faithful", "10"],
        ["examplec", "13", "no", "unchecked", ""],
    ]
    assert [row[3] for row in rows(out / "canvas-import.csv")] == ["Week 2", "10", "10", "10"]
    assert sorted(page == pages[name] for name, page in snapshot(out / "feedback").items()) == [False, True, True]
    for words in ("3 students (canvas)", "2 kept", "exampleb (12) from wrong 4 to faithful 10", "nobody: x.txt"):
        assert words in summary


def test_newcomers_are_added_and_those_who_left_go_only_when_asked(grade, out):
    grade(PLAIN)
    assert "Added: c." in str(grade({"c.py": RIGHT, unicodedata.normalize("NFD", "bé.py"): RIGHT}))
    assert scores(out) == {"a": "1", "bé": "1", "c": "1"}
    assert "Dropped: a, c." in str(grade({"bé.py": WRONG}, drop_absent=True))
    assert (scores(out), len(snapshot(out / "feedback"))) == ({"bé": "0.4"}, 1)


def test_the_whole_class_may_change_its_names_and_points(grade, out):
    grade({f"Participant_{name.partition('_')[2]}": text for name, text in MOODLE.items()})
    grade(MOODLE, points=POINTS)
    assert (scores(out), len(snapshot(out / "feedback"))) == ({"Example A": "10", "Example B": "4"}, 2)


@pytest.mark.parametrize(
    ("first", "second", "options", "reason"),
    [
        (PLAIN, PLAIN, {"exercise": LOGISTIC}, "another exercise"),
        (PLAIN, PLAIN, {"exercise": LOGISTIC, "drop_absent": True}, "another exercise"),
        (PLAIN, {"a.py": RIGHT}, {"points": POINTS}, "--points cost=0.4,theta=0.4,history=0.2"),
        (PLAIN, {"Be.py": RIGHT}, {}, "may or may not be bé"),
        (PLAIN, CANVAS, {}, "they are from canvas"),
        ({"é.py": RIGHT, "e\u0301.py": WRONG}, {"e\u0301.py": RIGHT}, {}, "may or may not be"),
        (CANVAS, MOODLE, {}, "they are from moodle"),
        (CANVAS, {"other.py": RIGHT}, {}, "none of its 3 students"),
        (CANVAS, {"examplea.py": RIGHT, "11.py": WRONG}, {}, "two of them"),
        (CANVAS, {"anon_a3Xk9_950_ex1.py": RIGHT}, {}, "anonymous"),
        ({"a_1_8_ex1.py": RIGHT, "a_2_9_ex1.py": WRONG}, {"a.py": RIGHT}, {}, "more than one"),
        (MOODLE, {"Team_12_assignsubmission_file/ex1.py": RIGHT}, {}, "may or may not be Example B"),
        (MOODLE, {"Example B_72_assignsubmission_file/ex1.py": RIGHT}, {}, "may or may not be Example B"),
    ],
)
def test_what_cannot_belong_together_is_refused_and_changes_nothing(grade, out, first, second, options, reason):
    grade(first)
    before = snapshot(out)
    with pytest.raises(pyport.PyportError, match=reason):
        grade(second, **options)
    assert snapshot(out) == before


@pytest.mark.parametrize("lost", [".pyport", "results.json"])
def test_the_class_outlives_either_of_its_records(grade, out, lost):
    grade(PLAIN)
    shutil.rmtree(out / lost) if lost == ".pyport" else (out / lost).unlink()
    assert grade({"bé.py": RIGHT}).kept == []
    assert scores(out) == {"a": "1", "bé": "1"}


def test_an_emptied_folder_starts_afresh(grade, out):
    grade(CANVAS)
    for path in out.glob("[!.]*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    grade(PLAIN)
    assert scores(out) == {"a": "1", "bé": "0.4"}


def test_a_class_that_cannot_be_read_is_not_replaced(grade, out):
    grade(PLAIN)
    shutil.rmtree(out / ".pyport")
    write(out, {"results.json": '{"format": 1, "unassigned": [], "results": [{}]}'})
    with pytest.raises(pyport.PyportError, match="missing or damaged"):
        grade({"a.py": WRONG})
    assert scores(out) == {"a": "1", "bé": "0.4"}


@pytest.fixture
def old_class(out):
    """What pyport 0.1.0 wrote for CANVAS with POINTS."""
    with zipfile.ZipFile(Path(__file__).with_name("graded-by-0.1.0.zip")) as archive:
        archive.extractall(out)
    return json.loads((out / "results.json").read_text())["results"]


def test_an_appeal_into_a_folder_of_the_first_release(old_class, out, tmp_path):
    pages, appeal = snapshot(out / "feedback"), write(tmp_path / "appeal", {"exampleb_12_950_ex1.py": RIGHT})
    assert "out of 10" in command("grade", appeal, "--out", out).stderr
    done = command("grade", appeal, "--out", out, "--points", "cost=4,theta=4,history=2")
    assert (done.returncode, done.stderr) == (0, "")
    first, second, third = json.loads((out / "results.json").read_text())["results"]
    assert [first, second["score"], third] == [old_class[0], 10, old_class[2]]
    assert snapshot(out / "feedback").keys() == pages.keys()
    assert [row[1] for row in rows(out / "canvas-import.csv")[2:]] == ["11", "12"]


@pytest.mark.usefixtures("old_class")
def test_the_first_releases_folder_keeps_its_edits_and_doubles_nothing_else(grade, out):
    write(out, {"grades.csv": "edited"})
    assert [new.name for _, new in grade(CANVAS, points=POINTS).kept] == ["grades.new.csv"]
    assert ((out / "grades.csv").read_text(), len(snapshot(out / "feedback"))) == ("edited", 3)
