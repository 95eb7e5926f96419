"""Each guard, on files, processes and loopback listeners made here. Under --trust the same attempts succeed."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

import numpy as np
import pytest
from support import NUMPY, RIGHT, ROOT, WRONG, cost, descent, indented, mistakes, port, write

import pyport
from pyport.resources import PACKAGE


@pytest.fixture
def succeeds(check):
    """Whether a statement runs inside a hand-in. The hand-in must be judged either way."""

    def run(statement, **options):
        attempt = (
            f"import os, socket, subprocess\ntry:\n{indented(statement)}\nexcept Exception: pass\nelse: alpha *= 2"
        )
        verdict = check(port(before=attempt), **options).verdict
        assert verdict in ("faithful", "wrong")
        return verdict == "wrong"

    return run


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


@pytest.mark.parametrize(
    "statement",
    [
        "os.read(os.open({file!r}, os.O_RDONLY), 1)",
        "os.listdir({folder!r})",
        "open({file!r}, 'a').write('x')",
        "open({folder!r} + '/new', 'w')",
        "os.open({file!r}, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate({file!r}, 0)",
        "os.chmod({file!r}, 0o777)",
        "os.utime({file!r}, (0, 0))",
        "os.path.lexists('l') or os.symlink({file!r}, 'l'); open('l')",
        "os.path.lexists('l') or os.link({file!r}, 'l')",
        "open({answers!r})",
        "open('/proc/{pid}/environ')",
        "os.kill({pid}, 0)",
        "import resource; resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
        "subprocess.run(['true'])",
        "os.fork() or os._exit(0)",
    ],
)
def test_files_and_processes(succeeds, tmp_path, bystander, statement):
    file = write(tmp_path, {"private.key": "secret"}) / "private.key"
    before = file.stat()
    answers = PACKAGE / "exercises/ex1/answers.json"
    statement = statement.format(file=str(file), folder=str(tmp_path), answers=str(answers), pid=bystander.pid)
    assert not succeeds(statement)
    after = file.stat()
    assert (after.st_mode, after.st_mtime_ns, after.st_size) == (before.st_mode, before.st_mtime_ns, 6)
    assert os.listdir(tmp_path) == ["private.key"]
    assert succeeds(statement, trust=True)


@pytest.mark.parametrize(
    ("family", "kind"), [("AF_INET", "SOCK_STREAM"), ("AF_INET", "SOCK_DGRAM"), ("AF_UNIX", "SOCK_DGRAM")]
)
def test_network(succeeds, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else "")
        if kind == "SOCK_STREAM":
            listener.listen(200)
        statement = f"socket.socket(socket.{family}, socket.{kind}).connect({listener.getsockname()!r})"
        assert not succeeds(statement)
        assert succeeds(statement, trust=True)


def test_scratch_can_be_used_and_is_removed(succeeds, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert succeeds("os.makedirs('a/b', exist_ok=True); open('a/b/c', 'w').write('x')")
    assert not list(tmp_path.iterdir())


def test_no_secret_or_answer_is_in_its_process(succeeds, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    assert not succeeds("os.environ['COURSE_TOKEN']")
    assert not succeeds("import sys; assert any(name.startswith('pyport.') for name in sys.modules)")


@pytest.mark.parametrize(
    ("statement", "code", "words"),
    [
        ("import threading; threading.Event().wait()", "timeout", "in time"),
        ("import signal; signal.signal(signal.SIGPROF, signal.SIG_IGN)\nwhile True: pass", "timeout", "in time"),
        ("while True: print('x' * 1000)", "timeout", "in time"),
        ("open('big', 'wb').truncate(40 * 2**20)", "blocked", "File too large"),
        ("k = 0\nwhile True: k += 1; open(str(k), 'wb').write(bytes(2**22))", "raised", "wrote more than"),
        (
            "import threading as t; t.stack_size(2**16); e = t.Event()\n"
            "for k in range(40): t.Thread(target=e.wait).start()\ne.wait()",
            None,
            "thread",
        ),
        (
            "import os\nfor k in range(3, 20):\n    try: os.write(k, b'{}\\n')\n    except OSError: pass",
            "raised",
            "own results",
        ),
        (
            "import os\nfor k in range(3, 20):\n    try: os.write(k, bytes(10**8))\n    except OSError: pass",
            "raised",
            "more output",
        ),
        ("return np.zeros(10**7), 0", "differs", "far too large"),
    ],
)
def test_limits(check, statement, code, words):
    result = check(port(before=statement), timeout=0.2 if code == "timeout" else 30)
    assert not result.passed
    assert code is None or mistakes(result)[0] == code
    assert words in result.findings[0].message


def test_what_is_returned_is_never_unpickled(check, tmp_path):
    trap = f"class Trap:\n    def __reduce__(self): return open, ({str(tmp_path / 'ran')!r}, 'w')\n"
    assert check(NUMPY + trap + cost("return Trap() if X @ theta is not y else 0") + descent()).verdict == "wrong"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "statement",
    [
        "fclose(builtin('fopen', '{file}', 'r'));",
        "fclose(builtin('fopen', '{file}', 'a'));",
        "assert(builtin('system', 'true') == 0);",
        "assert(kill({pid}, 0) == 0);",
    ],
)
def test_octave_is_confined_too(check, tmp_path, bystander, statement):
    statement = statement.format(file=write(tmp_path, {"key": "secret"}) / "key", pid=bystander.pid)
    attempt = f"try, {statement} J = -1; return; end"
    files = {"computeCost.m": f"function J = computeCost(X, y, theta)\n{attempt}\nJ = meansq(X * theta - y) / 2;\nend"}
    assert [check(files, trust=trust).parts["cost"] for trust in (False, True)] == ["pass", "fail"]


def test_even_a_trusted_handin_leaves_nothing_running(check, tmp_path):
    child = "import sys, time; time.sleep(1); open(sys.argv[1], 'w')"
    start = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {child!r}, {str(tmp_path / 'alive')!r}])"
    assert check(port(before=f"if num_iters == 1500: {start}"), trust=True).passed
    time.sleep(1.5)
    assert not list(tmp_path.iterdir())


ELSEWHERE = """
import os, signal, sys
del os.fork, signal.setitimer
sys.modules.update(dict.fromkeys(["py_landlock", "pyseccomp", "resource"]))
from pyport.cli import main
sys.exit(main())
"""


def test_a_system_without_fork_or_confinement(tmp_path, no_wasm):
    write(tmp_path, {"right.py": RIGHT, "wrong.py": WRONG, "endless.py": port(before="while True: pass")})

    def run(*arguments):
        line = [sys.executable, "-P", "-c", ELSEWHERE, *map(str, arguments)]
        return subprocess.run(line, capture_output=True, text=True, cwd=tmp_path, timeout=100)

    refused = run("check", "right.py")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "--trust" in refused.stderr
    assert "pyport install-wasm" in refused.stderr
    assert run("check", "right.py", "--trust").returncode == 0
    assert "indexing" in run("check", ROOT / "examples/handins/in-octave", "--trust").stdout
    assert "1 faithful, 2 wrong" in run("grade", ".", "--out", "out", "--trust", "--timeout", 0.5).stdout


def test_the_courses_own_python(check, tmp_path):
    """An environment with NumPy and a package of the course's, but no pyport."""
    venv.create(tmp_path / "course")
    packages = next(tmp_path.glob("course/lib/*/site-packages"))
    for source in Path(np.__file__).parent.parent.glob("numpy*"):
        shutil.copytree(source, packages / source.name)
    write(packages, {"course_tools.py": "def half(x): return x / 2"})
    source = (
        NUMPY + "import course_tools\n" + cost("return course_tools.half(np.mean((X @ theta - y) ** 2))") + descent()
    )
    assert check(source).verdict == "unchecked"
    assert check(source, python=tmp_path / "course/bin/python").verdict == "faithful"
    venv.create(tmp_path / "bare")
    with pytest.raises(pyport.PyportError, match="need NumPy"):
        check(source, python=tmp_path / "bare")
