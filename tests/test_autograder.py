"""Gradescope's run_autograder, around the pyport that is under test."""

import json
import os
import subprocess
import sys

import pytest
from support import RIGHT, ROOT, port, write

from pyport.sandbox.wasm import location


@pytest.fixture
def autograde(tmp_path):
    """Gives results.json, and whether --trust was used. `fault` is Python that runs before each pyport command."""

    def run(handin, *options, fault="pass"):
        main = f"import os, sys\n{fault}\nfrom pyport.cli import main\nsys.exit(main())"
        programs = {
            "venv/bin/pyport": f'echo "$@" >> "{tmp_path}/calls"\nexec "{sys.executable}" "{tmp_path}/main.py" "$@"',
            "venv/bin/python": f'exec "{sys.executable}" "$@"',
        }
        write(tmp_path, {"submission/ex1.py": handin, "main.py": main})
        for name, script in programs.items():
            (write(tmp_path, {name: f"#!/bin/sh\n{script}\n"}) / name).chmod(0o755)
        script = ROOT / "examples/gradescope/run_autograder"
        subprocess.run([script, *options], env=os.environ | {"AUTOGRADER": str(tmp_path)}, check=True, timeout=100)
        return json.loads((tmp_path / "results/results.json").read_text()), "--trust" in (
            tmp_path / "calls"
        ).read_text()

    return run


def test_it_falls_back_where_the_system_has_no_confinement(autograde):
    results, trusted = autograde(RIGHT, fault="sys.modules['py_landlock'] = None")
    assert (results["score"], trusted) == (1, True)


@pytest.mark.wasm
def test_but_it_takes_the_webassembly_sandbox_first(autograde, tmp_path):
    (tmp_path / "pyport").symlink_to(location.installed().parent)
    results, trusted = autograde(RIGHT, fault="sys.modules['py_landlock'] = None")
    assert (results["score"], trusted) == (1, False)


def test_a_handin_cannot_ask_for_the_fallback(autograde):
    results, trusted = autograde(port(before="import os; print('cannot be confined'); os._exit(3)"))
    assert (results["score"] < 1, trusted) == (True, False)


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        (["--points", "style=1"], "pass"),
        (["--no-such-option"], "pass"),
        (["--help"], "pass"),
        (["--json"], "pass"),
        ([], "if 'check' in sys.argv: os.kill(os.getpid(), 9)"),
        ([], "if 'check' in sys.argv: sys.exit(3)"),
        ([], "sys.exit(1)"),
    ],
)
def test_any_other_failure_leaves_a_placeholder_and_runs_nothing_unconfined(autograde, options, fault):
    results, trusted = autograde(RIGHT, *options, fault=fault)
    assert (results["score"], results["tests"][0]["name"], trusted) == (0, "needs a person", False)
    assert "NOT GRADED YET" in results["output"]
