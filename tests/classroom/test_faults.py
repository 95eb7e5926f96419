"""A fault of the machine is never a grade, and never a traceback."""

import resource
import shutil
import subprocess
import sys

import pytest
from classes import rows, snapshot
from support import RIGHT, ROOT, WRONG, command, write

import pyport
from pyport.classroom import marking
from pyport.result import Finding

CLASS = {"a.py": RIGHT, "b.py": WRONG}


@pytest.fixture
def source(tmp_path):
    return write(tmp_path / "class", CLASS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    pyport.grade(write(tmp_path_factory.mktemp("class"), CLASS), out)
    return out


@pytest.fixture
def graded(graded_once, out):
    """`out`, as a first run on `source` leaves it."""
    return shutil.copytree(graded_once, out)


def scores(out):
    return [row[4] for row in rows(out / "grades.csv")[1:]]


@pytest.mark.parametrize("code", ["interrupted", "internal-error"])
def test_a_temporary_fault_is_not_remembered(source, out, monkeypatch, code):
    def disturbed(*arguments, **options):
        result = judge(*arguments, **options)
        result.verdict, result.findings = "unchecked", [Finding(code, "Something happened.")]
        return result

    judge = marking.judge
    with monkeypatch.context() as patch:
        patch.setattr(marking, "judge", disturbed)
        pyport.grade(source, out)
    assert scores(out) == ["", ""]
    assert (pyport.grade(source, out).checked, scores(out)) == (2, ["1", "0.4"])


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[:5000],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data.replace(b"fingerprint", b"fingerpr\xffnt"),
    ],
)
def test_a_damaged_memory_gets_one_line_and_is_made_anew(source, graded, damage):
    file = graded / ".pyport/state.db"
    file.write_bytes(damage(file.read_bytes()))
    done = command("grade", source, "--out", graded)
    assert (done.returncode, done.stderr, done.stdout.count("state.db was damaged")) == (0, "", 1)
    assert scores(graded) == ["1", "0.4"]


def test_a_changed_digit_in_the_memory_is_no_grade(source, graded):
    file = graded / ".pyport/state.db"
    file.write_bytes(file.read_bytes().replace(b'"score": 0.4', b'"score": 0.9'))
    assert (pyport.grade(source, graded).checked, scores(graded)) == (1, ["1", "0.4"])


def test_deleting_the_memory_doubles_only_what_was_edited(source, graded):
    shutil.rmtree(graded / ".pyport")
    write(graded, {"junit.xml": "edited"})
    write(source, {"b.py": RIGHT})
    assert [new.name for _, new in pyport.grade(source, graded).kept] == ["junit.new.xml"]
    assert (scores(graded), len(snapshot(graded / "feedback"))) == (["1", "1"], 2)


def test_a_copy_without_hidden_files_is_not_doubled(source, graded):
    copy = shutil.copytree(graded, graded.with_name("copy"), ignore=shutil.ignore_patterns(".*"))
    assert pyport.grade(source, copy).kept == []


@pytest.mark.parametrize("room", [100, 5000, 13_000])
def test_a_full_disk_gets_one_line_and_loses_nothing(source, graded, room, monkeypatch):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python would leave .pyc files that are cut short
    write(source, {"b.py": RIGHT})
    done = command("grade", source, "--out", graded, preexec_fn=fill)
    assert (done.returncode, len(done.stderr.splitlines()), str(graded) in done.stderr) == (2, 1, True)
    assert scores(graded) == ["1", "0.4"]
    assert (pyport.grade(source, graded).kept, scores(graded)) == ([], ["1", "1"])


def test_output_to_a_full_disk_gets_one_line(source):
    with open("/dev/full", "w") as full:
        line = [sys.executable, "-Pm", "pyport", "check", source / "a.py"]
        done = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "pyport: No space left on device\n")


HOMELESS = """
import os, pwd, sys
for name in [name for name in os.environ if name == "HOME" or name.startswith("XDG_")]:
    del os.environ[name]
pwd.getpwuid = {}.__getitem__
from pyport.cli import main
sys.exit(main())
"""


@pytest.mark.parametrize("name", ["check", "grade", "compare"])
def test_no_home_folder_is_needed(source, out, tmp_path, monkeypatch, name):
    from pyport.bridge.locate import require_octave

    monkeypatch.setenv("OCTAVE_EXECUTABLE", str(require_octave().executable))
    logistic = ROOT / "examples/logistic"
    arguments = {
        "check": [source / "a.py", "--seed", "1"],
        "grade": [source, "--out", out, "--seed", "1"],
        "compare": [logistic / "exercise/sigmoid.m", logistic / "port.py", "--call", "sigmoid(1)"],
    }
    line = [sys.executable, "-Pc", HOMELESS, name, *arguments[name]]
    done = subprocess.run(line, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stderr, (tmp_path / "~").exists()) == (0, "", False)


@pytest.mark.usefixtures("no_octave")
def test_no_home_folder_and_no_octave(source, out, tmp_path, monkeypatch):
    def run(*arguments):
        line = [sys.executable, "-Pc", HOMELESS, *arguments]
        return subprocess.run(line, capture_output=True, text=True, cwd=tmp_path)

    monkeypatch.delenv("PYPORT_HOME")
    write(source, {"c/computeCost.m": "function J = computeCost(X, y, theta)\n  J = sum(theta);\n"})
    done = run("grade", source, "--out", out)
    assert (done.returncode, done.stderr, scores(out)) == (0, "", ["1", "0.4", ""])
    assert rows(out / "grades.csv")[3][5] == "no-octave"
    for arguments, words in {("check", source / "a.py", "--seed", "1"): "Octave", ("install-octave",): "home"}.items():
        done = run(*arguments)
        assert (done.returncode, len(done.stderr.splitlines()), words in done.stderr) == (2, 1, True)
    assert not (tmp_path / "~").exists()
