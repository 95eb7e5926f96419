"""A large class is marked in processes. They give the same results as threads, and none outlives the run."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from classes import snapshot
from generated_class import write_class
from support import RIGHT, command, port, write

import pyport
from pyport.classroom import crew, worker

ALWAYS_PROCESSES = """
import sys
from pyport.classroom import crew
from pyport.cli import main
crew.FEWEST_FOR_PROCESSES = 0
sys.exit(main())
"""


@pytest.fixture
def in_processes(monkeypatch):
    monkeypatch.setattr(crew, "FEWEST_FOR_PROCESSES", 0)


def test_processes_write_what_threads_write(tmp_path):
    write_class(tmp_path / "class", 6)
    pyport.grade(tmp_path / "class", tmp_path / "threads")
    # A script with no __main__ guard, which multiprocessing would run again in each worker.
    write(tmp_path, {"script.py": ALWAYS_PROCESSES})
    subprocess.run([sys.executable, "script.py", "grade", "class", "--out", "processes"], cwd=tmp_path, check=True)
    threads, processes = (
        {name: content for name, content in snapshot(tmp_path / out).items() if not name.startswith(".")}
        for out in ("threads", "processes")
    )
    assert threads == processes


@pytest.mark.usefixtures("in_processes")
@pytest.mark.parametrize(("kills", "verdict", "checked_again"), [(1, "faithful", 0), (2, "unchecked", 1)])
def test_a_killed_worker_is_replaced_and_is_never_a_grade(tmp_path, monkeypatch, kills, verdict, checked_again):
    def send_and_kill(self, message):
        send(self, message)
        if getattr(message, "student", "") == "a" and next(left, False):
            self._process.kill()

    send, left = worker.Worker._send, iter([True] * kills)
    monkeypatch.setattr(worker.Worker, "_send", send_and_kill)
    source = write(tmp_path / "class", {"a.py": RIGHT, "b.py": RIGHT})
    assert [r["verdict"] for r in pyport.grade(source, tmp_path / "out").results] == [verdict, "faithful"]
    again = pyport.grade(source, tmp_path / "out")
    assert (again.checked, [r["verdict"] for r in again.results]) == (checked_again, ["faithful"] * 2)


@pytest.mark.usefixtures("in_processes")
def test_a_worker_that_cannot_start_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "_BOOT", "raise SystemExit(1)")
    with pytest.raises(pyport.PyportError, match="could not be started as a worker"):
        pyport.grade(write(tmp_path / "class", {"a.py": RIGHT, "b.py": RIGHT}), tmp_path / "out")


def processes_under(folder):
    """Every process of a run has its working directory in the run's temporary folder."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [link] * os.readlink(link).startswith(str(folder))
        except OSError:
            continue
    return found


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("program", [["-m", "pyport"], ["-c", ALWAYS_PROCESSES]], ids=["threads", "processes"])
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_nothing_and_goes_on(tmp_path, how, program):
    verdicts = write_class(tmp_path / "class", 3)
    write(tmp_path / "class", {"z.py": port(before="import threading; threading.Event().wait()")})
    temporary, arguments = tmp_path / "tmp", ["grade", tmp_path / "class", "--out", tmp_path / "out", "--jobs", "2"]
    temporary.mkdir()
    with subprocess.Popen(
        [sys.executable, "-P", *program, *arguments],
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        wait_until(lambda: len(list(tmp_path.glob("out/feedback/*.html"))) == 3)
        time.sleep(0.3)
        assert processes_under(temporary)
        assert "Another pyport" in command(*arguments).stderr
        run.send_signal(how)
        assert run.wait(5) == (130 if how == signal.SIGINT else -9)
        assert run.stderr.read() == (b"pyport: stopped\n" if how == signal.SIGINT else b"")  # every worker has ended
    wait_until(lambda: not processes_under(temporary) and not list(temporary.iterdir()))
    write(tmp_path / "class", {"z.py": RIGHT})
    assert "1 checked, 3 unchanged" in command(*arguments).stdout
    results = json.loads((tmp_path / "out/results.json").read_text())["results"]
    assert {record["student"]: record["verdict"] for record in results} == verdicts | {"z": "faithful"}
