from xml.etree import ElementTree

import pytest
from classes import rows
from support import NUMPY, RIGHT, WRONG, cost, descent, notebook, port, write, zipped

import pyport

COST_FILE, DESCENT_FILE = NUMPY + cost(), NUMPY + "from computeCost import computeCost\n" + descent()


@pytest.fixture(params=["zipped", "unzipped"])
def grade(request, tmp_path):
    def run(files, **options):
        if request.param == "zipped":
            source = write(tmp_path, {"download.zip": zipped(files)}) / "download.zip"
        else:
            source = write(tmp_path / "download", files)
        grades = pyport.grade(source, tmp_path / "out", **options)
        return [row[:5] for row in rows(tmp_path / "out/grades.csv")[1:]], grades.unassigned

    return run


def test_canvas(grade, tmp_path):
    files = {
        "examplea_11_901_computeCost-1.py": COST_FILE,
        "examplea_11_902_gradientDescent-2.py": DESCENT_FILE,
        "examplea_LATE_12_903_ex1.py": RIGHT,
        "examplea_LATE_12_1004_ex1-1.py": WRONG,
        "example_c_late_13_905_report_1_2_final.pdf": "%PDF",
        "例子_14_906_work.zip": zipped({"work/ex1.ipynb": notebook(RIGHT)}),
        "__MACOSX/._x": "",
        "stray.py": RIGHT,
    }
    assert grade(files, assignment="Week 2", points={"cost": 4, "theta": 4, "history": 2}) == (
        [
            ["example_c", "13", "yes", "unchecked", ""],
            ["examplea", "11", "no", "faithful", "10"],
            ["examplea", "12", "yes", "wrong", "4"],
            ["例子", "14", "no", "faithful", "10"],
        ],
        ["stray.py"],
    )
    assert rows(tmp_path / "out/canvas-import.csv")[:4] == [
        ["Student", "ID", "Section", "Week 2"],
        ["Points Possible", "", "", "10"],
        ["examplea", "11", "", "10"],
        ["examplea", "12", "", "4"],
    ]


def test_moodle(grade, tmp_path):
    files = {
        "ex1/Пример Один_21_assignsubmission_file/computeCost.py": COST_FILE,
        "ex1/Пример Один_21_assignsubmission_file/gradientDescent.py": DESCENT_FILE,
        "ex1/Participant_22_assignsubmission_file_ex1.py": WRONG,
        "ex1/Participant_23_assignsubmission_file_/broken.zip": "PK",
        "ex1/Participant_24_assignsubmission_onlinetext/onlinetext.html": "hello",
    }
    assert [row[1:4:2] for row in grade(files)[0]] == [
        ["22", "wrong"],
        ["23", "unchecked"],
        ["24", "unchecked"],
        ["21", "faithful"],
    ]
    sheet = rows(tmp_path / "out/moodle-import.csv")
    assert sheet[0] == ["Identifier", "Full name", "Grade", "Last modified (grade)"]
    assert sheet[-1] == ["Participant 21", "Пример Один", "1", ""]


def test_blackboard(grade):
    files = {
        "Week_2_ex_a_attempt_2026-10-01-09-00-00_ex1.py": WRONG,
        "Week_2_ex_a_attempt_2026-10-02-09-00-00_ex1.py": RIGHT,
        "Week_2_ex_a_attempt_2026-10-02-09-00-00.txt": "Name: Example Á (ex_a)\r\nAssignment: Week 2\r\n",
        "Week_2_b7_attempt_2026-10-01-10-00-00.txt": "Name: Example B (b7)\n",
    }
    assert grade(files) == (
        [["Example B", "b7", "no", "unchecked", ""], ["Example Á", "ex_a", "no", "faithful", "1"]],
        [],
    )


def test_gradescope(grade):
    metadata = """
submission_5:
  :submitters:
  - {":name": Example A, ":sid": "007", ":email": a@example.org}
  - :name: !binary RXhhbXBsZSBC
    :sid: 008
    :email: b@example.org
  :created_at: 2026-10-01 09:00:00.000000000 Z
"""
    files = {"submission_metadata.yml": metadata, "submission_5/ex1.py": RIGHT, "submission_6/ex1.py": WRONG}
    listed, strays = grade({f"assignment_1_export/{name}": text for name, text in files.items()})
    assert [row[:2] + row[3:4] for row in listed] == [
        ["Example A", "007", "faithful"],
        ["Example B", "008", "faithful"],
        ["submission_6", "6", "wrong"],
    ]
    assert strays == []


def test_a_plain_folder(grade, tmp_path):
    files = {
        "a.py": RIGHT,
        "a.pdf": "",
        "b/computeCost.py": COST_FILE,
        "b/gradientDescent.py": DESCENT_FILE,
        "c.zip": zipped({"ex1.py": WRONG}),
        "d.py": "",
        "e.pdf": "",
        "=1+1;@x.py": RIGHT,
        "README.txt": "",
        ".DS_Store": "",
    }
    listed, strays = grade(files)
    verdicts = {"a": "faithful", "b": "faithful", "c": "wrong", "d": "unchecked", "e": "unchecked"}
    assert {row[0]: row[3] for row in listed} == {"'=1+1,@x": "faithful", **verdicts}
    assert strays == ["README.txt"]
    suite = ElementTree.parse(tmp_path / "out/junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["6", "1", "2"]


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["README.md", "all/a/ex1.py", "all/b/ex1.py"], ["a", "b"]),
        (["notes.txt", "all/a_1_11_ex1.py", "all/b_2_12_ex1.py"], ["a", "b"]),
        (["all/ex1_a.py", "all/ex1_b.py", "all/ex1.py"], ["ex1_a", "ex1_b"]),
        (["a_2026_10_15.py", "b_2026_10_16.py"], ["a_2026_10_15", "b_2026_10_16"]),
        (["a/ex1.py", "b/.ipynb_checkpoints/ex1.py"], ["a", "b"]),
        (["a/ex1.py", "a/utils.py", "a/mine.py"], ["a"]),
    ],
)
def test_students_are_neither_merged_nor_lost(grade, names, students):
    assert [row[0] for row in grade(dict.fromkeys(names, RIGHT))[0]] == students


def test_canvas_uploads_under_other_names(grade):
    files = {
        "a_1_10_ex1.py": RIGHT + "gradientDescent()",
        "a_1_11_ex1 (1).py": WRONG,
        "b_2_20_ex1.py": WRONG + "gradientDescent()",
        "b_2_21_fixed.py": RIGHT,
        "c_3_30_part-1.py": COST_FILE,
        "c_3_31_part-2.py": NUMPY + descent(record="J_history[i] = np.mean((X @ theta - y) ** 2) / 2"),
    }
    assert [row[3] for row in grade(files)[0]] == ["wrong", "faithful", "faithful"]


def test_a_link_to_another_students_work_is_refused(tmp_path):
    source = write(tmp_path / "class", {"a/ex1.py": RIGHT, "b/notes.txt": ""})
    (source / "b/ex1.py").symlink_to("../a/ex1.py")
    (source / "c").mkdir()
    assert [r["verdict"] for r in pyport.grade(source, tmp_path / "out").results] == ["faithful", *["unchecked"] * 2]


def test_a_class_of_one(tmp_path):
    source = write(tmp_path / "class", {"a/computeCost.py": COST_FILE, "a/work.py": DESCENT_FILE})
    assert [(r["student"], r["verdict"]) for r in pyport.grade(source, tmp_path / "out").results] == [("a", "faithful")]


def test_no_handin_affects_another(tmp_path):
    harm = {
        "hangs": "while True: pass",
        "crashes": "import ctypes; ctypes.string_at(0)",
        "floods": "print('x' * 10**7); raise SystemExit",
        "patches": "np.sum = lambda *a: 0; open('left', 'w'); import builtins; builtins.range = None",
    }
    files = {f"{name}.py": port(before=statement) for name, statement in harm.items()}
    files |= {f"{name}-next.py": port(before="import os; assert not os.listdir()") for name in harm}
    source = write(tmp_path / "class", files)
    one, three = (pyport.grade(source, tmp_path / f"out{jobs}", jobs=jobs, timeout=0.3).results for jobs in (1, 3))
    assert [record["verdict"] for record in one] == ["wrong", "faithful"] * 4
    assert one == three


def test_a_second_run_checks_only_what_changed_and_keeps_edits(tmp_path):
    source, out = write(tmp_path / "class", {"a.py": RIGHT, "b.py": WRONG, "c.py": RIGHT}), tmp_path / "class/out"
    write(out, {"index.html": "the assistant's"})
    assert [pyport.grade(source, out).checked for _ in range(2)] == [3, 0]
    write(source, {"b.py": RIGHT})
    (source / "c.py").unlink()
    write(out, {"grades.csv": "edited"})
    grades = pyport.grade(source, out, drop_absent=True)
    assert (grades.checked, len(list(out.glob("feedback/*")))) == (1, 2)
    assert [(out / name).read_text() for name in ("index.html", "grades.csv")] == ["the assistant's", "edited"]
    assert [new.name for _, new in grades.kept] == ["grades.new.csv", "index.new.html"]
    assert [row[3] for row in rows(out / "grades.new.csv")] == ["verdict", "faithful", "faithful"]
    assert pyport.grade(source, out, points={"cost": 1}).checked == 2


def test_an_untouched_zip_is_not_unpacked_again_and_a_rewritten_one_is(tmp_path, monkeypatch):
    def grade(files=None):
        write(tmp_path, {"class.zip": zipped(files)} if files else {})
        grades = pyport.grade(tmp_path / "class.zip", tmp_path / "out", jobs=1)
        return grades.checked, [record["score"] for record in grades.results]

    assert grade({"a.py": RIGHT, "b.py": WRONG}) == (2, [1, 0.4])
    assert grade({"a.py": RIGHT, "b.py": RIGHT}) == (1, [1, 1])
    monkeypatch.delattr("pyport.classroom.run.gather")
    assert grade() == (0, [1, 1])
