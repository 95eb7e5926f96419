"""An import file changes no grade that pyport has no score for, and reaches nobody else."""

import csv
import io

import pytest
from classes import rows
from support import RIGHT, WRONG, write

import pyport
from pyport.classroom.uploads.worksheet import read_worksheet

POINTS = {"cost": 4, "theta": 3.5, "history": 2.5}
STUDENTS = {
    "Example Á_71_assignsubmission_file/ex1.py": RIGHT,
    "OExample B_72_assignsubmission_file/ex1.py": WRONG,
    "Example C_73_assignsubmission_file/report.pdf": "",
    "Example D_74_assignsubmission_file/ex1.py": RIGHT,
}
ENGLISH = """\
Identifier,Full name,ID number,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade),Feedback comments
Participant 71,Example Á,5,Submitted,,10.00,Yes,-,
Participant 72,O'Example B,6,Submitted,9.00,10.00,Yes,"Monday, 2 March 2026, 9:05 AM","- good; see <b>this</b>"
Participant 73,Example C,7,Submitted,8.00,10.00,Yes,-,
Participant 74,Another Example,8,Submitted,,10.00,Yes,-,
"""
GERMAN = """\
ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Bewertung kann geändert werden,Zuletzt geändert,Kommentar
Teilnehmer/in71,Example A,Abgegeben,Rot & Blau,,"10,00",Ja,-,
Teilnehmer/in72,Example B,Abgegeben,Team_2,"10,00","10,00",Ja,-,
Teilnehmer/in73,=1+1,Abgegeben,Rot & Blau,,"10,00",Ja,-,
Teilnehmer/in74,Example D,Abgegeben,Standard-Gruppe,,"10,00",Ja,-,
Teilnehmer/in75,Example E,Keine Abgabe,Team 3,,"10,00",Ja,-,
"""
TEAMS = {
    "Rot amp; Blau_72_assignsubmission_file/ex1.py": RIGHT,
    "Team 2_71_assignsubmission_file/ex1.py": WRONG,
    "Standard-Gruppe_assignsubmission_file/ex1.py": RIGHT,
}


@pytest.fixture
def grade(tmp_path):
    def run(files, sheet=None, points=POINTS):
        worksheet = sheet and write(tmp_path, {"sheet.csv": sheet}) / "sheet.csv"
        source = write(tmp_path / "class", files)
        summary = str(pyport.grade(source, tmp_path / "out", points=points, worksheet=worksheet, jobs=1))
        return [row for file in tmp_path.glob("out/*-import.csv") for row in rows(file)], summary

    return run


def test_canvas_gets_no_empty_cell(grade):
    sheet, summary = grade({"a_11_901_ex1.py": RIGHT, "b_12_text.html": "", "team_1_13_902_ex1.py": WRONG})
    assert sheet[2:] == [["a", "11", "", "10"], ["team_1", "13", "", "4"]]
    assert "leaves out the 1 without a score" in summary


@pytest.mark.parametrize(
    ("files", "words"), [({"anon_12345_901_ex1.py": RIGHT}, "no user ids"), (TEAMS, "these are teams")]
)
def test_ids_that_are_nobodys_get_no_file(grade, files, words):
    sheet, summary = grade(files)
    assert (sheet, words in summary) == ([], True)


def test_the_english_file_says_what_it_needs(grade):
    sheet, summary = grade(STUDENTS | {"Other_74_assignsubmission_file/ex1.py": RIGHT})
    assert [(row[0], row[2]) for row in sheet[1:]] == [("Participant 71", "10"), ("Participant 72", "4")]
    for words in ("English", "teams", "Allow updating records", "--worksheet", "Example D (74), Other (74)"):
        assert words in summary


def test_the_worksheet_gets_scores_and_no_other_change(grade):
    sheet, summary = grade(STUDENTS, ENGLISH)
    expected = list(csv.reader(io.StringIO(ENGLISH)))[:3]
    expected[1][4], expected[2][4] = "10", "4"
    assert sheet == expected
    assert "not clear: Example D (74)" in summary


def test_each_member_gets_the_teams_score_in_any_language(grade):
    sheet, _ = grade(TEAMS, GERMAN)
    assert [(row[0][-2:], row[4]) for row in sheet[1:]] == [("71", "10"), ("72", "4"), ("73", "10"), ("74", "10")]
    assert (sheet[0][4], sheet[3][1]) == ("Bewertung", "'=1+1")


def test_teams_stay_known_without_the_worksheet(grade):
    numbered = dict(list(TEAMS.items())[:2])
    assert [len(grade(numbered, sheet)[0]) for sheet in (GERMAN, None)] == [4, 0]


def test_blind_marking(grade):
    sheet = "标识,状态,成绩,最高分,可更改,最后修改\n参与者 71,已提交,,10.00,是,-\n参与者 7,已提交,,10.00,是,-\n"
    assert grade({"参与者_71_assignsubmission_file/ex1.py": WRONG}, sheet)[0][1:] == [
        ["参与者 71", "已提交", "4", "10.00", "是", "-"]
    ]


@pytest.mark.parametrize(
    ("files", "sheet", "reason"),
    [
        (STUDENTS, ENGLISH.replace("10.00", "100.00"), "add up to 100"),
        (STUDENTS, ENGLISH.replace("Participant 7", "Participant 9"), "same assignment"),
        (TEAMS, ENGLISH, "same assignment"),
        ({"a.py": RIGHT}, ENGLISH, "for a class from Moodle"),
        (STUDENTS, ENGLISH.encode("utf-16"), "not UTF-8"),
        (STUDENTS, ENGLISH.encode("cp1252"), "not UTF-8"),
        (STUDENTS, ENGLISH.replace("Participant 73", "Participant 71"), "line 4 lists Participant 71 a second time"),
        (STUDENTS, ENGLISH.replace("Participant 73", "73"), "line 4"),
        (STUDENTS, ENGLISH.replace("10.00", "Pass"), "scale"),
        (TEAMS, GERMAN.replace('"10,00"', "gut"), "scale"),
        (STUDENTS, "\n", "no line names"),
    ],
)
def test_a_worksheet_that_does_not_fit_is_refused(grade, tmp_path, files, sheet, reason):
    with pytest.raises(pyport.PyportError, match=reason):
        grade(files, sheet)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "Week 2,,,\n\n" + text.replace("\n", "\n,,,\n"),
        lambda text: text.replace('"10,00"', "10").replace(",", ";"),
        lambda text: text.replace('"10,00"', "10").replace(",", "\t"),
        lambda text: text.replace("\n", ",,\n"),
        lambda text: text.replace("Abgegeben", "x" * 200_000),
    ],
)
def test_a_worksheet_as_people_save_it(tmp_path, save):
    sheet = read_worksheet(write(tmp_path, {"sheet.csv": save(GERMAN)}) / "sheet.csv")
    assert (list(sheet.rows), sheet.header[sheet.grade], sheet.maximum) == (
        ["71", "72", "73", "74", "75"],
        "Bewertung",
        10,
    )


def decide(folder, text):
    write(folder, {"out/decisions.csv": "student,id,score,comment\n" + text})


def test_comments_go_into_the_worksheet_and_leave_a_teachers_own(grade, tmp_path):
    decide(tmp_path, ',71,9,"a < b;=1\nGood"\n,72,,Again\n,73,,Send the code\n')
    sheet, summary = grade(STUDENTS, ENGLISH.replace("</b>", '</b><p class=""pyport"">Old</p>'))
    assert [(row[4], row[-1]) for row in sheet[1:]] == [
        ("9", '<p class="pyport">a &lt; b;&#61;1<br>Good</p>'),
        ("4", '- good; see <b>this</b><p class="pyport">Again</p>'),
        ("", '<p class="pyport">Send the code</p>'),
    ]
    assert "Allow updating" not in summary


def test_comments_in_another_language_and_what_its_dates_need(grade, tmp_path):
    decide(tmp_path, "Team 2,71,,Gut\n")
    sheet, summary = grade(TEAMS, GERMAN)
    assert [row[-1] for row in sheet[1:]] == ["", '<p class="pyport">Gut</p>', "", ""]
    assert "Allow updating records" in summary
    dates_last = GERMAN.replace(",Kommentar", "").replace("-,\n", '"Montag, 2. März 2026, 09:05"\n')
    sheet, summary = grade(TEAMS, dates_last)
    assert (sheet[2][-1], "no column for feedback comments" in summary) == ("Montag, 2. März 2026, 09:05", True)
