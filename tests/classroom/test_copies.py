from classes import snapshot
from support import NUMPY, RIGHT, WRONG, cost, descent, notebook, write

import pyport
from pyport.classroom.copies import copies, likeness
from pyport.handin.files import HandIn

STARTER = NUMPY + cost("pass") + "def gradientDescent(X, y, theta, alpha, num_iters):\n    raise NotImplementedError\n"


def groups(folder, files):
    results = pyport.grade(write(folder / "class", files), folder / "out").results
    return [[record["student"] for record in group] for group in copies(results)], results


def test_copies_are_on_the_class_page_only(tmp_path):
    files = {
        "exampleA.py": RIGHT,
        "exampleB/mine.py": '"""My own work."""\n' + RIGHT.replace(" = ", "=").replace("\n", "  # mine\r\n\n"),
        "exampleC.ipynb": notebook(NUMPY, cost(), descent()),
        "exampleD.py": WRONG,
        **dict.fromkeys(["starterA.py", "starterB.py"], STARTER),
        **dict.fromkeys(["emptyA.py", "emptyB.py"], "# nothing"),
    }
    found, results = groups(tmp_path, files)
    assert found == [["exampleA", "exampleB", "exampleC"]]
    assert [record["score"] for record in results[2:5]] == [1, 1, 1]
    assert [name for name, content in snapshot(tmp_path / "out").items() if b"opies" in content] == ["index.html"]


def test_a_teams_members_are_no_copies(tmp_path):
    metadata = "submission_1:\n  :submitters:\n  - :name: a\n  - :name: b\n"
    assert groups(tmp_path, {"submission_metadata.yml": metadata, "submission_1/ex1.py": RIGHT})[0] == []


def test_what_is_a_comment_depends_on_the_language():
    def of(name, text):
        return likeness(HandIn("", {name: text.encode()}))

    assert of("a.m", "x = y'; % it's mine\nz = 1;") == of("b.m", "x=y';\n\nz=1; # no")
    assert of("a.py", "x = y % 2") != of("a.py", "x = y % 3")
    assert of("a.py", "x = '#' + a") != of("a.py", "x = '#' + b")
