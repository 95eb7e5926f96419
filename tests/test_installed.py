"""pyport as users install it: from git, and as a wheel through Gradescope's setup.sh."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from support import ROOT, WRONG, write

TWICE = 'format = 1\n[functions.twice]\ncalls = ["twice(3)"]\n'


def run(*line, expect=0, **options):
    done = subprocess.run(list(map(str, line)), capture_output=True, text=True, **options)
    assert done.returncode == expect, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def autograder(tmp_path_factory):
    root = tmp_path_factory.mktemp("autograder")
    shutil.copytree(ROOT / "examples/gradescope", root / "source")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", root / "source", ROOT)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run("bash", root / "source/setup.sh", "--numpy-only", env=os.environ | {"AUTOGRADER": str(root), "PATH": path})
    (root / "results").mkdir()
    return root


@pytest.mark.wasm  # setup.sh installs that sandbox, and every dependency
@pytest.mark.parametrize(
    ("source", "score", "statuses"), [(WRONG, 0.4, ["passed", "failed", "failed"]), ("x = 1", 0, ["failed"])]
)
def test_gradescope(autograder, source, score, statuses):
    write(autograder / "submission", {"ex1.py": source})
    run(autograder / "source/run_autograder", env=os.environ | {"AUTOGRADER": str(autograder)})
    results = json.loads((autograder / "results/results.json").read_text())
    assert (results["score"], [test["status"] for test in results["tests"]]) == (score, statuses)
    assert ("steps-off-by-one" if score else "NOT GRADED YET") in results["output"]


@pytest.mark.wasm
def test_the_wheel_brings_all_that_the_commands_need(autograder, tmp_path):
    run_every_command(autograder / "venv/bin", tmp_path)


def test_every_command_runs_after_an_install_from_git(tmp_path):
    copy = shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "venv", "__pycache__"))
    for step in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m copy"):
        run("git", *step.split(), cwd=copy)
    # The dependencies take half a minute to install, so the new environment borrows those of this one.
    environment = tmp_path / "venv"
    venv.create(environment, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    run(sys.executable, "-m", "pip", "--python", environment, "install", "--no-deps", f"git+{copy.as_uri()}")
    write(packages, {"borrowed.pth": "\n".join(site.getsitepackages())})
    shutil.rmtree(copy)
    assert run(environment / "bin/python", "-Ic", "import pyport; print(pyport.__file__)").startswith(str(packages))
    run_every_command(environment / "bin", tmp_path)


def run_every_command(programs, folder):
    examples = shutil.copytree(ROOT / "examples", folder / "examples")
    write(examples / "twice", {"twice.m": "function y = twice(x)\ny = 2 * x;\n", "exercise.toml": TWICE})
    options = {"cwd": examples, "env": {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}}
    expected = {
        "parity": "The port matches",
        "ex1 --out figures": "[-3.630291; 1.166362]",
        "fit logistic/exercise/points.txt": "40 rows",
        "check handins/faithful.py --html page.html": "FAITHFUL",
        "grade handins --out graded": "1 faithful, 1 equivalent, 2 wrong",
        "compare logistic/exercise/sigmoid.m logistic/port.py --call sigmoid(1:3)": "FAITHFUL",
        "record twice": "answers.json",
        "handout --out handout": "starter.ipynb",
        "explain sequential-update": "temp = v.copy()",
        "install-octave --if-missing": "octave",
    }
    for line, words in expected.items():
        assert words in run(programs / "pyport", *line.split(), **options)
    assert not run(programs / "pyport", "record", expect=2, **options), "it must not rewrite the installed ex1"
