"""Progress on a long run, and the size of the cache."""

import os
import time

from support import write

import pyport
from pyport import cache
from pyport.report import progress
from pyport.resources import cache_folder


def test_progress_names_each_sides_line(tmp_path):
    write(tmp_path, {"a.m": "x = 2;\ny = sqrt(x)", "a.py": "x = 2\ny = x ** 0.5"})
    told = []
    assert pyport.compare(tmp_path / "a.m", tmp_path / "a.py", progress=told.append).verdict == "faithful"
    assert {"Octave is at a.m, line 2 of 2", "the port is at a.py, line 2"} <= set(told)


def test_only_a_long_run_shows_progress(monkeypatch, capsys):
    with progress.Progress() as show:
        show("quick")
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.05)
    with progress.Progress() as show:
        show("slow\x1b")
        time.sleep(0.5)
    assert capsys.readouterr().err.startswith("pyport: slow (")


def test_the_cache_keeps_what_was_used_last(monkeypatch):
    folder = write(cache_folder(), {f"runs/{k}.npz": b"x" * 100 for k in range(5)} | {"runs/mine.txt": b"x"})
    for k, days in enumerate([0, 1, 2, 3, 400]):
        os.utime(folder / f"runs/{k}.npz", (time.time() - 86400 * days,) * 2)

    def left():
        cache.prune()
        return sorted(file.stem for file in folder.glob("runs/*"))

    assert left() == ["0", "1", "2", "3", "mine"]
    cache.mark_used(folder / "runs/3.npz")
    monkeypatch.setattr(cache, "MOST_BYTES", 250)
    assert left() == ["0", "3", "mine"]
    monkeypatch.setattr(cache, "MOST_BYTES", 1)
    assert left() == ["3", "mine"]
