"""decisions.csv reaches every output, is never overwritten, and is read as spreadsheets save it."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest
from classes import rows, snapshot
from support import RIGHT, WRONG, command, write

import pyport
from pyport.classroom.scores.decisions import Decision, read_decisions

POINTS = {"cost": 4, "theta": 4, "history": 2}
CANVAS = {"examplea_11_901_ex1.py": RIGHT, "exampleb_12_902_ex1.py": WRONG, "examplec_13_903_ex1.pdf": "%PDF 1"}
HEADER = "student,id,score,comment\n"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def grade(tmp_path_factory, out):
    def run(files=CANVAS, decisions=None, points=POINTS):
        if decisions is not None:
            write(out, {"decisions.csv": HEADER + decisions})
        return pyport.grade(write(tmp_path_factory.mktemp("in"), files), out, points=points, jobs=1)

    return run


def imported(out):
    return {row[1]: row[3] for row in rows(out / "canvas-import.csv")[2:]}


def page(out, name):
    return next(out.glob(f"feedback/{name}-*.html")).read_text(encoding="utf-8")


def test_decisions_reach_every_file_and_can_be_withdrawn(grade, out):
    grade()
    assert rows(out / "decisions.csv") == [["student", "id", "score", "comment"], ["examplec", "13", "", ""]]
    assert "decisions.csv" in page(out, "examplec")
    first = snapshot(out)

    typed = 'examplec,13,7.5,"Right, on <paper>"\n,12,,See me\nexamplea,,0,\n'
    grades = grade(decisions=typed)
    assert (grades.checked, grades.kept, (out / "decisions.csv").read_text()) == (0, [], HEADER + typed)
    assert [[row[4], *row[6:]] for row in rows(out / "grades.csv")[1:]] == [
        ["0", "10", "", ""],
        ["4", "4", "", "See me"],
        ["7.5", "", "", "Right, on <paper>"],
    ]
    assert imported(out) == {"11": "0", "12": "4", "13": "7.5"}
    assert "examplec (13) from unchecked to unchecked 7.5" in str(grades)
    for words in ("Score: 7.5 of 10", "Right, on &lt;paper&gt;"):
        assert words in page(out, "examplec")
    assert "decisions.csv" not in page(out, "examplec")
    assert "Need a person (0)" in (out / "index.html").read_text(encoding="utf-8")
    with zipfile.ZipFile(out / "feedback-upload.zip") as upload:
        assert b"See me" in upload.read("exampleb_12_902_ex1.py")

    (out / "decisions.csv").unlink()
    grade()
    assert {name for name, content in snapshot(out).items() if content != first[name]} <= {
        ".pyport-written",
        ".pyport/state.db",
    }


def test_a_student_who_is_not_in_this_download_can_be_decided_on(grade, out):
    grade()
    shutil.rmtree(out / ".pyport")
    grade({"examplea_11_901_ex1.py": RIGHT}, "exampleb,12,9,Nearly\n")
    assert imported(out) == {"11": "10", "12": "9"}
    assert "the automatic check gave 4" in page(out, "exampleb")


@pytest.mark.parametrize(
    ("change", "points", "flagged"),
    [
        ({"exampleb_12_902_ex1.py": RIGHT}, POINTS, ["the hand-in has changed since", ""]),
        ({"examplec_13_903_ex1.pdf": "%PDF 2"}, POINTS, ["", "the hand-in has changed since"]),
        ({}, POINTS | {"cost": 14}, ["the maximum was 10 then"] * 2),
    ],
)
def test_a_decision_on_what_has_changed_is_flagged_until_it_is_renewed(grade, out, change, points, flagged):
    def flags(grades):
        return [record["decision"]["outdated"] for record in grades.results[1:]]

    grade()
    assert flags(grade(decisions="exampleb,12,6,\nexamplec,13,7,\n")) == ["", ""]
    for _ in range(2):
        grades = grade(CANVAS | change, points=points)
        assert (flags(grades), imported(out)["12"], "Look again" in str(grades)) == (flagged, "6", True)
    assert flags(grade(CANVAS | change, "exampleb,12,8,\nexamplec,13,7,Still so\n", points)) == ["", ""]


def test_a_decision_goes_with_the_handin_that_was_on_the_page(grade):
    grade()
    grades = grade(CANVAS | {"exampleb_12_902_ex1.py": RIGHT}, "exampleb,12,6,\n")
    assert "exampleb (12): the hand-in has changed" in str(grades)


def test_a_bad_row_loses_nothing_and_uploads_nothing(grade, out, tmp_path):
    grade(decisions="exampleb,12,6,Good\n")
    write(out, {"decisions.csv": HEADER + "exampleb,12,6o,Good\nexamplec,13,7,\n"})
    done = command("grade", write(tmp_path / "in", CANVAS), "--out", out, "--points", "cost=4,theta=4,history=2")
    assert "row 2 for exampleb (12), was not used: the score '6o' is not a number" in done.stderr
    assert [row[4] for row in rows(out / "grades.csv")[1:]] == ["10", "6", "7"]
    assert imported(out) == {"11": "10", "13": "7"}
    with zipfile.ZipFile(out / "feedback-upload.zip") as upload:
        assert upload.namelist() == ["examplea_11_901_ex1.py"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("name,points\na,1\n", "no line has the labels"),
        ("", "no line has the labels"),
        (b"PK\x03\x04\x00\x00\xff", "no line has the labels"),
        (HEADER + 'a,11,1,"open\nb,12,2,\n', "in row 2, quotation marks"),
    ],
)
def test_a_file_that_cannot_be_read_changes_nothing(grade, out, content, reason):
    write(out, {"decisions.csv": content})
    with pytest.raises(pyport.PyportError, match=reason):
        grade()
    assert list(snapshot(out)) == ["decisions.csv"]


def test_a_decision_in_a_folder_of_the_first_release(grade, out):
    with zipfile.ZipFile(Path(__file__).with_name("graded-by-0.1.0.zip")) as archive:
        archive.extractall(out)
    grade({"examplea_11_901_ex1.py": RIGHT}, "examplec,13,5,Typed in\n")
    assert (imported(out)["13"], page(out, "examplec").count("Typed in")) == ("5", 1)


LABELS = [("Łukasz Exämple", "007"), ("examplejo", "123456789012345"), ("=Twin", "21"), ("=Twin", "22"), ("007", "")]


def read(folder, content, maximum=10):
    return read_decisions(write(folder, {"decisions.csv": content}), LABELS, maximum)


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffstudent,id,score,comment\r\nŁukasz Exämple,007,7.5,"schön; so\r\nweiter"\r\n',
        'student;id;score;comment\r\nŁukasz Exämple;7;7,5;"schön; so\nweiter"\r\n;;;\r\n',
        'student;id;score;comment\r\n?ukasz Exämple;7;7,50;"schön; so\nweiter"\r\n'.encode("cp1252"),
        'student\tid\tscore\tcomment\nŁukasz Exämple\t7.0\t7,5\t"schön; so\nweiter"\n'.encode("utf-16"),
        'sep=;\nWeek 2\n\n Score ;Mine;Comment;ID;Student;;\n7,5;x;"schön; so\nweiter";;exämple, łukasz\n',
        'student,id,score,comment\rLukasz Example, 007, "7,5", "schön; so\nweiter"\rgone,99,,',
    ],
)
def test_as_spreadsheets_and_people_save_it(tmp_path, content):
    decisions = read(tmp_path, content)
    assert (decisions.made, decisions.bad_rows) == ({LABELS[0]: Decision(7.5, "schön; so\nweiter")}, [])


@pytest.mark.parametrize(
    ("cells", "whose"),
    [("examplejo,1.23457E+14", 1), ("Jo Example,123456789012345", 1), ("'=Twin,22", 3), (",21", 2), ("007,", 4)],
)
def test_whom_a_row_means(tmp_path, cells, whose):
    assert list(read(tmp_path, f"{HEADER}{cells},1,\n").made) == [LABELS[whose]]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (",21,7,5", "may be one score"),
        (",21,7,5,good", "column without a label"),
        (",21,11,", "above the maximum"),
        (",21,-1,", "not a number"),
        (",21,nan,", "not a number"),
        (",21,07. Mai,", "not a number"),
        (",21,7,#NAME?", "formula"),
        (",,7,", "names no student"),
        ("=Twin,,7,", "may mean"),
        ("examplejo,21,7,", "the id 21 is =Twin's"),
        ("Someone,21,7,", "the id 21 is =Twin's"),
        ("examplejo,5,7,", "not in the class"),
        (",22,8,", "row 2 decides otherwise"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, reason):
    decisions = read(tmp_path, f"{HEADER},22,7,\n{row}\n")
    (named,) = decisions.bad_rows
    assert ("row 3" in named, reason in named, decisions.made) == (True, True, {LABELS[3]: Decision(7, "")})


def test_a_thousands_mark_is_not_guessed(tmp_path):
    assert read(tmp_path, f"{HEADER},21,1.000,").made == {LABELS[2]: Decision(1, "")}
    assert "may mean 1 or 1000" in read(tmp_path, f"{HEADER},21,1.000,", maximum=1000).bad_rows[0]


def test_a_workbook_saved_beside_it_is_pointed_out(tmp_path):
    os.utime(write(tmp_path, {"decisions.xlsx": ""}) / "decisions.xlsx", (2**31, 2**31))
    assert "decisions.xlsx is newer" in read(tmp_path, HEADER).notes[0]
