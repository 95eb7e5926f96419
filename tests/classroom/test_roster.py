"""Who handed in what, for each way of naming."""

import os
import unicodedata

import pytest
from classes import PACKINGS, download, roster
from support import NUMPY, RIGHT, WRONG, cost, descent, zipped

import pyport

COST, DESCENT = NUMPY + cost(), NUMPY + descent()
UUID = "3f2504e0-4f89-41d3-9a0c-0305e82c3301"


@pytest.fixture(params=["folder", "zip"])
def read(request, tmp_path):
    """The students as "name|id|their files"."""

    def run(files, system=None):
        files = files if isinstance(files, dict) else dict.fromkeys(files, RIGHT)
        students, _ = roster(download(tmp_path, files, request.param), system)
        return [f"{name}|{id_}|{' '.join(sorted(own))}" for name, id_, own in students]

    return run


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            ["anon_a3Xk9_5001_ex1.py", "LATE_anon_12345_5002_ex1.py", "anon_A3xK9_text.html"],
            ["anon_12345||ex1.py", "anon_A3xK9||text.html", "anon_a3Xk9||ex1.py"],
        ),
        (["team_1_101_5001_ex1.py", "team_2_205_5002_ex1.py"], ["team_1|101|ex1.py", "team_2|205|ex1.py"]),
        (["Team_1_101_5001_ex1.py"], ["Team_1|101|ex1.py"]),
        (["owls_1_101_5001_ex1.py", "owls_2_LATE_205_5002_ex1.py"], ["owls_1|101|ex1.py", "owls_2|205|ex1.py"]),
        (["owls_1_101_5001_ex1.py", "owls_1_101_5002_notes.pdf"], ["owls_1|101|ex1.py notes.pdf"]),
        (["owls_1_101_text.html", "owls_2_102_5001_ex1.py"], ["owls_1|101|text.html", "owls_2|102|ex1.py"]),
        # Students' own names for their files often start with a number.
        (["a_101_5001_7712345_ex1.py", "b_102_5002_ex1.py"], ["a|101|7712345_ex1.py", "b|102|ex1.py"]),
        (["a_1_5001_2026_ex1.py", "b_2_5002_2026_ex1.py"], ["a|1|2026_ex1.py", "b|2|2026_ex1.py"]),
        (["a_101_5001_771_ex1.py", "b_102_5002_772_ex1.py"], ["a|101|771_ex1.py", "b|102|772_ex1.py"]),
        (
            ["a_1_5_fit.py", "a_1_6_draw.py", "b_2_7_fit.py", "b_2_8_draw.py"],
            ["a|1|draw.py fit.py", "b|2|draw.py fit.py"],
        ),
        (["a_7_5001_01_ex1.py"], ["a|7|01_ex1.py"]),
        ([f"a_1_10_ex1-{UUID}.py", "a_1_9_ex1-7.py", f"b_2_11_ex1-{UUID}.py"], ["a|1|ex1.py", "b|2|ex1.py"]),
        (
            [".Example_7_assignsubmission_file/ex1.py", ". B_8_assignsubmission_file_ex1.py"],
            [". B|8|ex1.py", ".Example|7|ex1.py"],
        ),
        (
            ["Red_7_assignsubmission_file/ex1.py", "Default group_assignsubmission_file/ex1.py"],
            ["Default group||ex1.py", "Red|7|ex1.py"],
        ),
        (["A_7_assignsubmission_file/a.py", "B_7_assignsubmission_file/b.py"], ["A|7|a.py", "B|7|b.py"]),
        (["ex_1_a_2026-10-01-09-00-00_x.py", "ex_1_b_2026-10-01-09-00-00_x.py"], None),
        (["a_2026_10_15.py", "b_2026_10_16.py"], None),
        (["all/a.py", "all/b.py", "all/main.py"], ["a||a.py", "b||b.py", "main||main.py"]),
        (["all/normalman.py", "all/plotkin.py"], ["normalman||normalman.py", "plotkin||plotkin.py"]),
        (["appeal/a/ex1.py"], ["a||ex1.py"]),
        (["j.doe", "j.roe", "k.py", "k.bak"], ["j.doe||j.doe", "j.roe||j.roe", "k||k.bak k.py"]),
    ],
)
def test_names(read, names, students):
    assert read(names) == (students or [f"{name[:-3]}||{name}" for name in names])


@pytest.mark.parametrize(
    ("names", "choices"),
    [
        (["hw_1_20231001_a.py", "hw_1_20231002_b.py", "hw_1_20231003_c.py"], {"folder": 3, "canvas": 1}),
        (["ml_1_5001_a.py", "ml_1_5002_b.py"], {"folder": 2, "canvas": 1}),
        (["ml_1_5001_a/ex1.py", "ml_1_5002_b/ex1.py", "ml_2_5003_c/ex1.py", "ml_2_5004_d/ex1.py"], {"folder": 4}),
        (["hw_1_5_a.py", "hw_1_6_b.pdf"], {"folder": 2}),
        (["a_1_20231001_ex1.py", "b_2_20231002_ex1.py"], {"folder": 2, "canvas": 2}),
        (["a_1_5_ex1.py", "b.py"], {"folder": 2, "canvas": 1}),
        (["owls_7_101_5001_ex1.py"], {"canvas": 1, "canvas-groups": 1}),
        (["ex_1_v_2026-10-01-09-00-00_a.py", "ex_1_v_2026-10-02-09-00-00_b.py"], {"folder": 2, "blackboard": 1}),
        (["w/a_1_5_ex1.py", "w/b_2_6_ex1.py", "solution.py"], {"folder": 2}),
        (["section 1/a.py", "section 1/b.py", "section 2/c.py"], {"folder": 2}),
        (["w/ex_01/a.py", "w/ex_02/a.py"], {"folder": 2, "single": 1}),
        (["w/a.py", "w/b.py", "w/main.py", "w/utils.py"], {"folder": 4, "single": 1}),
    ],
)
def test_a_doubt_stops_the_run_until_it_is_settled(read, names, choices):
    with pytest.raises(pyport.PyportError, match="two ways") as refusal:
        read(names)
    for system, count in choices.items():
        assert f"--system {system}" in str(refusal.value)
        assert len(read(names, system)) == count


def test_the_two_readings_of_a_numbered_group(read):
    assert read(["owls_7_101_5001_ex1.py"], "canvas") == ["owls|7|5001_ex1.py"]
    assert read(["owls_7_101_5001_ex1.py"], "canvas-groups") == ["owls_7|101|ex1.py"]
    with pytest.raises(pyport.PyportError, match="No file is named as --system moodle"):
        read(["owls_7_101_5001_ex1.py"], "moodle")


@pytest.mark.parametrize("joint", [" - ", "/"])
def test_brightspace(read, joint):
    files = {
        "1-9 - Example - A - Mar 28, 2026 905 PM|old.py": RIGHT,
        "1-9 - Example - A - Mar 28, 2026 1005 PM|new - v2.py": WRONG,
        "1-9 - Example - A - Apr 1, 2026 1205 AM|report.pdf": "",
        "2-9 - Example B - Sept 1, 2026 1205 AM|computeCost.py": COST,
        "2-9 - Example B - 1 September, 2026 1:05 PM|gradientDescent.py": DESCENT,
        "3-9 - Example B - Mar 28, 2026 905 AM|ex1.py": RIGHT,
        "index.html": "",
    }
    assert read({name.replace("|", joint): text for name, text in files.items()}) == [
        "Example - A|1-9|new - v2.py report.pdf",
        "Example B|2-9|computeCost.py gradientDescent.py",
        "Example B|3-9|ex1.py",
    ]


def test_brightspace_attempts_in_an_unknown_order_need_a_person(tmp_path):
    files = {"1-9 - A - 1 mrt 2026 905 - ex1.py": RIGHT, "1-9 - A - 1 mei 2026 905 - ex1.py": WRONG}
    files["2-9 - B - 1 mrt 2026 905 - ex1.py"] = RIGHT
    first, second = pyport.grade(download(tmp_path, files), tmp_path / "out").results
    assert (first["verdict"], second["verdict"]) == ("unchecked", "faithful")
    assert "1 mei 2026" in first["findings"][0]["message"]


@pytest.mark.parametrize(("word", "label"), [("poging", "Naam:"), ("tentative", "Nom :"), ("尝试", "名称\uff1a")])
def test_blackboard_in_any_language(read, word, label):
    files = {
        f"Week_2_ex_a_{word}_2026-10-01-09-00-00_old.py": WRONG,
        f"Week_2_ex_a_{word}_2026-10-02-09-00-00_ex1.py": RIGHT,
        f"Week_2_ex_a_{word}_2026-10-02-09-00-00.txt": f"{label} Example (A) (ex_a)\r\nName: Forged (b)\r\n",
    }
    assert read(files) == ["Example (A)|ex_a|ex1.py"]


def test_gradescope_tells_people_apart_by_more_than_their_sid(read):
    people = [("A", "0", "a@example.org"), ("B", "0", ""), ("C", "0", ""), ("A", "0", "b@example.org")]
    people += [("D", "", ""), ("D", "", ""), people[0]]
    metadata = "".join(
        f"---\nsubmission_{k}:\n  :submitters:\n  - :name: {name}\n    :sid: '{sid}'\n    :email: {email}\n...\n"
        for k, (name, sid, email) in enumerate(people)
    )
    assert read({"submission_metadata.yml": metadata} | {f"submission_{k}/f{k}.py": RIGHT for k in range(7)}) == [
        "A (a@example.org)|0|f6.py",
        "A (b@example.org)|0|f3.py",
        "B|0|f1.py",
        "C|0|f2.py",
        "D (submission_4)||f4.py",
        "D (submission_5)||f5.py",
    ]


@pytest.mark.parametrize(
    "names",
    [
        [os.fsdecode(name.encode("gbk")) for name in ("例甲", "例乙")],
        [os.fsdecode(name.encode("latin-1")) for name in ("Exé", "Exè")],
        [os.fsdecode(name.encode("shift-jis")) for name in ("表A", "表B", "C")],
        [unicodedata.normalize(form, "Exé") for form in ("NFC", "NFD")],
        ["ex", "EX"],
    ],
)
@pytest.mark.parametrize("packing", ["folder", "zip"])
def test_spellings_stay_apart(tmp_path, names, packing):
    files = {f"{name}.py": RIGHT if k else WRONG for k, name in enumerate(names)}
    results = pyport.grade(download(tmp_path, files, packing), tmp_path / "out", jobs=1).results
    assert sorted(record["verdict"] for record in results) == ["faithful"] * (len(names) - 1) + ["wrong"]
    assert len({record["student"] for record in results}) == len(list(tmp_path.glob("out/feedback/*"))) == len(names)


def test_backslashes_and_accents_as_windows_and_macos_write_them(tmp_path):
    (tmp_path / "class.zip").write_bytes(zipped({"Пример\\ex1.py": RIGHT, "Exe\u0301\\ex1.py": RIGHT}))
    assert [name for name, _, _ in roster(tmp_path / "class.zip")[0]] == ["Exé", "Пример"]


@pytest.mark.parametrize("packing", PACKINGS)
def test_environments_and_hidden_names(tmp_path, packing):
    environment = ["pyvenv.cfg", "bin/activate_this.py", "lib/python3.11/os.py", "Scripts/tool.py"]
    names = ["a/ex1.py", "a/lib/mine.py", "a/.old/ex1.py", "b/pyvenv.cfg", ".c/ex1.py", "venv/ex1.py", ".gitignore"]
    names += [f"{folder}/{name}" for folder in ("a", "env") for name in environment]
    students, strays = roster(download(tmp_path, dict.fromkeys(names, RIGHT), packing))
    assert [(name, sorted(own)) for name, _, own in students] == [
        ("a", ["ex1.py", "lib/mine.py", "pyvenv.cfg"]),
        ("b", ["pyvenv.cfg"]),
    ]
    assert [stray.split("/")[-2] for stray in strays] == [".c", "env", "venv"]


def test_one_students_folder_or_zip_is_not_a_class(read):
    assert read({"a/cost.py": COST, "a/descent.py": DESCENT}) == ["a||cost.py descent.py"]


def test_a_lone_zip_may_be_one_student(tmp_path):
    source = download(tmp_path, {"a.zip": zipped({"ex1/computeCost.py": COST, "ex1/ex1.py": RIGHT})})
    assert [(r["student"], r["verdict"]) for r in pyport.grade(source, tmp_path / "out").results] == [("a", "faithful")]


def test_one_handin_without_a_name_is_not_a_class(read):
    with pytest.raises(pyport.PyportError, match="files of one hand-in"):
        read({"computeCost.py": COST, "gradientDescent.py": DESCENT})


def test_two_files_of_one_name_need_a_person(tmp_path):
    source = download(tmp_path, {"a.py": WRONG, "a/a.py": RIGHT, "b.py": RIGHT})
    assert [r["verdict"] for r in pyport.grade(source, tmp_path / "out").results] == ["unchecked", "faithful"]
