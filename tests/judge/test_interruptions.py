"""A fault of the machine is never a grade. Only processes that these tests start are signalled."""

import os
import signal
import threading

import pytest
from support import RIGHT, STEP, command, mistakes, port, write

from pyport.sandbox.job import Job
from pyport.sandbox.native import NativeEngine

BUSY = port(step=f"{STEP}\nsum(range(5000))")


@pytest.fixture
def on_calls(monkeypatch):
    """Do something to a job just before each of its first few batches of calls."""

    def arrange(action, times):
        send, left = Job.send, [times]

        def interfering(job, message):
            if b'"do": "call"' in message[:20] and left[0]:
                left[0] -= 1
                action(job)
            send(job, message)

        monkeypatch.setattr(Job, "send", interfering)
        return left

    return arrange


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP])
@pytest.mark.parametrize(("times", "verdict", "codes"), [(1, "faithful", []), (2, "unchecked", ["interrupted"])])
def test_a_worker_that_is_killed_or_stopped_is_tried_again(check, on_calls, how, times, verdict, codes):
    left = on_calls(lambda job: os.kill(job.pid, how), times)
    result = check(RIGHT, timeout=0.15 if how == signal.SIGSTOP else 30)
    assert (result.verdict, mistakes(result), left) == (verdict, codes, [0])


def test_a_pause_costs_a_hand_in_nothing(check, on_calls):
    def pause(job):
        os.kill(job.pid, signal.SIGSTOP)
        threading.Timer(1.5, os.kill, (job.pid, signal.SIGCONT)).start()

    on_calls(pause, 1)
    assert check(BUSY, timeout=1).verdict == "faithful"


def test_a_launcher_that_is_killed_is_started_again(check, on_calls, monkeypatch):
    launchers, spawn = [], NativeEngine._spawn_launcher
    monkeypatch.setattr(NativeEngine, "_spawn_launcher", lambda self: launchers.append(spawn(self)) or launchers[-1])
    on_calls(lambda _: (launchers[0].kill(), launchers[0].wait()), 1)
    assert (check(RIGHT).verdict, len(launchers)) == ("faithful", 2)


def test_a_number_of_5001_digits_gets_one_line(tmp_path):
    write(tmp_path, {"exercise.toml": "format = " + "1" * 5001, "ex1.py": RIGHT})
    done = command("check", tmp_path / "ex1.py", "--exercise", tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "5001 digits" in done.stderr
