"""Lateness is that of the code that counts."""

import time

import pytest
from classes import rows
from support import RIGHT, WRONG, write, zipped

import pyport

POINTS = {"cost": 4, "theta": 4, "history": 2}
CANVAS = {
    "a_1_10_ex1.py": RIGHT,
    "a_LATE_1_11_report.pdf": "",
    "a_LATE_1_12_figures.zip": zipped({"figure.png": ""}),
    "b_2_20_ex1.py": WRONG,
    "b_LATE_2_21_ex1-1.py": RIGHT,
    "c_LATE_3_30_ex1.py": WRONG,
    "d_LATE_4_40_report.pdf": "",
}
# a has code in the last minute, and a late report; b is a minute late; c is into the second day.
TIMED = {
    "blackboard": {
        "W_a_attempt_2026-10-01-23-59-30_ex1.py": RIGHT,
        "W_a_attempt_2026-10-03-09-00-00_report.pdf": "",
        "W_b_attempt_2026-10-01-09-00-00_ex1.py": WRONG,
        "W_b_attempt_2026-10-02-00-00-00_ex1.py": RIGHT,
        "W_c_attempt_2026-10-03-00-01-00_ex1.py": RIGHT,
    },
    "brightspace": {
        "1-9 - a - Oct 1, 2026 1159 PM - ex1.py": RIGHT,
        "1-9 - a - Oct 3, 2026 900 AM - report.zip": zipped({"report.pdf": ""}),
        "2-9 - b - Oct 2, 2026 1200 AM - ex1.py": RIGHT,
        "3-9 - c - Oct 3, 2026 1201 AM - ex1.py": RIGHT,
    },
    "gradescope": {
        "submission_metadata.yml": "".join(
            f"submission_{k}:\n  :submitters:\n  - :name: {name}\n  :created_at: {when}\n"
            for k, name, when in [
                (1, "a", "2026-10-02 06:59:30.123456789 Z"),
                (2, "b", "2026-10-02 00:00:00.000000000 -07:00"),
                (3, "c", "2026-10-03 07:01:00.000000000 Z"),
            ]
        ),
        **{f"submission_{k}/ex1.py": RIGHT for k in (1, 2, 3)},
    },
}


@pytest.fixture
def grade(tmp_path_factory, tmp_path):
    def run(files, **options):
        source = write(tmp_path_factory.mktemp("in"), files)
        grades = pyport.grade(source, tmp_path / "out", points=POINTS, jobs=1, **options)
        return [(row[2], row[4]) for row in rows(tmp_path / "out/grades.csv")[1:]], grades

    return run


@pytest.fixture
def seven_hours_west():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "XXX7")
        time.tzset()
        yield
    time.tzset()


def test_canvas(grade, tmp_path):
    assert grade(CANVAS)[0] == [("no", "10"), ("yes", "10"), ("yes", "4"), ("yes", "")]
    scores, grades = grade(CANVAS, late_penalty="50%")
    assert (scores, grades.checked) == ([("no", "10"), ("yes", "5"), ("yes", "0"), ("yes", "")], 0)
    assert [row[3] for row in rows(tmp_path / "out/canvas-import.csv")[2:]] == ["10", "5", "0"]
    assert "It earned 10, less 5 for being late." in (tmp_path / "out" / grades.results[1]["feedback"]).read_text()

    write(tmp_path, {"out/decisions.csv": "student,id,score,comment\nb,2,10,Extension\n"})
    assert [score for _, score in grade({"c.py": RIGHT})[0]] == ["10", "10", "5", ""]  # an appeal keeps the rule
    assert [score for _, score in grade({"c.py": RIGHT}, late_penalty=0)[0]] == ["10", "10", "10", ""]


@pytest.mark.usefixtures("seven_hours_west")
@pytest.mark.parametrize("system", TIMED)
def test_a_deadline(grade, system):
    files = TIMED[system]
    assert grade(files)[0] == [("no", "10")] * 3
    assert grade(files, due="2026-10-01 23:59", late_penalty="10%/day")[0] == [("no", "10"), ("yes", "9"), ("yes", "8")]
    assert grade(files, due="2026-10-02", late_penalty=2.5)[0] == [("no", "10"), ("no", "10"), ("yes", "7.5")]


def test_a_time_that_cannot_be_read_costs_nothing_and_is_named(grade):
    scores, grades = grade({"1-9 - a - 3 Okt 2026 1201 - ex1.py": RIGHT}, due="2026-10-01", late_penalty=1)
    assert (scores, "times cannot be read: a (1-9)" in str(grades)) == ([("no", "10")], True)


@pytest.mark.parametrize(
    ("files", "options", "reason"),
    [
        (CANVAS, {"late_penalty": 20}, "more than the maximum"),
        (CANVAS, {"late_penalty": -1}, "not understood"),
        (CANVAS, {"late_penalty": "1/day"}, "no times"),
        (CANVAS, {"due": "2026-10-01"}, "no times"),
        ({"a.py": RIGHT}, {"late_penalty": 1}, "neither times nor late marks"),
        (TIMED["blackboard"], {"late_penalty": 1}, "needs --due"),
        (TIMED["blackboard"], {"due": "01/10/2026"}, "not a date"),
        (TIMED["blackboard"], {"due": "2026-02-30"}, "not a date"),
        (TIMED["blackboard"], {"due": "2026-10-01 23:59Z"}, "no zone"),
    ],
)
def test_a_rule_that_cannot_be_applied_is_refused(grade, tmp_path, files, options, reason):
    with pytest.raises(pyport.PyportError, match=reason):
        grade(files, **options)
    assert not (tmp_path / "out").exists()
