"""Walk docs/grading.md from the handout to the upload: its commands, its decisions and the output that it shows."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest
from classes import rows, snapshot
from support import ROOT, command, console_examples, write

import pyport

WALK = (ROOT / "docs/grading.md").read_text(encoding="utf-8").partition("\n## Options")[0]


def members(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.usefixtures("no_octave")
def test_a_term(tmp_path):
    steps = console_examples(WALK)
    download = snapshot(shutil.copytree(ROOT / "examples/canvas", tmp_path / "examples/canvas") / "submissions")
    graded = tmp_path / "graded"

    def run_next():
        _, line, shown = next(steps)
        done = command(*shlex.split(line), cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
        assert re.fullmatch(shown, done.stdout), done.stdout

    def scores():
        return {row[1]: row[3] for row in rows(graded / "canvas-import.csv")[2:]}

    run_next()
    own_check = subprocess.run([sys.executable, "starter.py"], cwd=tmp_path / "handout", capture_output=True, text=True)
    assert "UNFINISHED" in own_check.stdout
    run_next()
    assert (scores(), rows(graded / "decisions.csv")[1:]) == (
        {"11": "10", "12": "8", "13": "4", "14": "0"},
        [["examplee", "15", "", ""]],
    )

    write(graded, {"decisions.csv": re.search(r"(?s)```csv\n(.*?)```", WALK)[1]})
    run_next()
    assert scores() == {"11": "10", "12": "8", "13": "4", "14": "0", "15": "7.5"}
    feedback = members(graded / "feedback-upload.zip")
    assert list(feedback) == sorted(download)
    _, late, wrong, _, decided = feedback.values()
    assert "It earned 10, less 2 for being late." in json.loads(late)["cells"][0]["source"]
    assert ("Count your steps." in wrong, "steps-off-by-one" in wrong) == (True, True)
    assert wrong.endswith(download["examplec_13_903_ex1.py"].decode())
    assert ("Score: 7.5 of 10" in decided, "--python" in decided) == (True, False)

    run_next()
    assert (scores(), next(steps, None)) == ({"11": "10", "12": "8", "13": "10", "14": "0", "15": "7.5"}, None)
    assert list(members(graded / "feedback-upload-partial.zip")) == ["examplec_13_903_ex1.py"]


SCALE = {
    "scale.m": "function y = scale(x)\n  y = 2 * abs(x); % the withheld way\n",
    "exercise.toml": 'format = 1\n[functions.scale]\ncalls = ["scale(3)", "scale(5)"]\nhidden = ["scale(-43217)"]\n',
}


@pytest.fixture(scope="module")
def withheld(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("exercise"), SCALE)
    pyport.record(folder)
    pyport.handout(tmp_path_factory.mktemp("handout"), exercise=folder, reference=False)
    return folder


@pytest.mark.parametrize("name", ["{0}_{1}_90{1}_work.py", "{0}_{1}_assignsubmission_file/work.py"])
def test_nothing_that_is_written_shows_a_hidden_case_or_a_withheld_original(tmp_path, withheld, name):
    bodies = ["return 2 * x", "assert x > 0, x; return 2 * x", "return 2 * x if x > 0 else open(str(x))"]
    work = {name.format(f"example{'abc'[k]}", k + 1): f"def scale(x):\n    {body}\n" for k, body in enumerate(bodies)}
    write(tmp_path / "class", work)
    command("grade", "class", "--out", "graded", "--exercise", withheld, "--show-fix", cwd=tmp_path)
    returned = members(tmp_path / "graded/feedback-upload.zip")
    assert ["hidden-case" in text for text in returned.values()][:2] == [True] * 2
    assert [row[3] for row in rows(tmp_path / "graded/grades.csv")[1:]] == ["wrong", "wrong", "unchecked"]
    for text in (*returned.values(), *(c.decode(errors="replace") for c in snapshot(tmp_path / "graded").values())):
        assert not re.search("43217|86434|withheld way", text)
