"""The native sandbox proves that it holds, and a full disk is never the hand-in's fault."""

import errno
import shutil
import tempfile
from pathlib import Path

import pytest
from support import RIGHT, ROOT, mistakes, port

import pyport
from pyport.bridge import protocol
from pyport.sandbox import linux


@pytest.mark.parametrize(("leak", "words"), [("files", "read a file"), ("calls", "change a file's mode")])
def test_rules_that_do_not_hold_are_noticed_before_any_handin_runs(check, monkeypatch, tmp_path, leak, words):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    if leak == "files":
        allow = linux.Ruleset.allow_writing
        monkeypatch.setattr(linux.Ruleset, "allow_writing", lambda rules, _: allow(rules, str(tmp_path)))
    else:
        monkeypatch.setattr(linux, "system_call_filter", lambda: "BgAAAAAA/38=")  # BPF for "allow everything"
    with pytest.raises(pyport.PyportError, match=words):
        check(f"open({str(tmp_path / 'ran')!r}, 'w')\n" + RIGHT, sandbox="native")
    assert not list(tmp_path.iterdir())


def test_an_unknown_sandbox_is_refused(check):
    with pytest.raises(pyport.PyportError, match="auto, native, wasm"):
        check(RIGHT, sandbox="docker")
    with pytest.raises(pyport.PyportError, match="--python"):
        check(RIGHT, sandbox="wasm", python="python3")


def fill_disk(monkeypatch, when):
    measure = shutil.disk_usage

    def usage(folder):
        real = measure(folder)
        return real._replace(used=real.total, free=0) if when(Path(folder)) else real

    monkeypatch.setattr(shutil, "disk_usage", usage)


def test_a_disk_that_is_full_at_the_start_is_one_clear_error(check, monkeypatch):
    fill_disk(monkeypatch, lambda _: True)
    with pytest.raises(pyport.PyportError, match=r"^The disk for temporary files .* is full\. .*TMPDIR"):
        check(RIGHT)


@pytest.mark.parametrize("mistake", ["", "; alpha *= 2"])
def test_a_disk_that_fills_during_a_run_gives_no_grade(check, monkeypatch, mistake):
    fill_disk(monkeypatch, lambda root: (root / "scratch/log").exists())
    result = check(port(before="open('log', 'w')" + mistake))
    assert (result.verdict, mistakes(result)) == ("unchecked", ["interrupted"])


def test_nor_does_one_on_which_octave_cannot_be_staged(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(protocol, "prepare", full)
    result = pyport.check(ROOT / "examples/handins/in-octave")
    assert (result.verdict, mistakes(result)) == ("unchecked", ["interrupted"])
