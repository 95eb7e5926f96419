"""pyport as users install it: a wheel, through Gradescope's setup.sh, and then from git."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, WRONG, write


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
    run("bash", root / "source/setup.sh", env=os.environ | {"AUTOGRADER": str(root), "PATH": path})
    (root / "results").mkdir()
    return root


@pytest.mark.parametrize(
    ("source", "score", "statuses"), [(WRONG, 0.4, ["passed", "failed", "failed"]), ("x = 1", 0, ["failed"])]
)
def test_gradescope(autograder, source, score, statuses):
    write(autograder / "submission", {"ex1.py": source})
    run(autograder / "source/run_autograder", env=os.environ | {"AUTOGRADER": str(autograder)})
    results = json.loads((autograder / "results/results.json").read_text())
    assert (results["score"], [test["status"] for test in results["tests"]]) == (score, statuses)
    assert ("steps-off-by-one" if score else "NOT GRADED YET") in results["output"]


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_every_command_runs_outside_the_checkout(autograder, tmp_path, origin):
    programs, examples = autograder / "venv/bin", shutil.copytree(ROOT / "examples", tmp_path / "examples")
    if origin == "git":
        copy = shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "venv", "__pycache__"))
        for step in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m copy"):
            run("git", *step.split(), cwd=copy)
        run(programs / "pip", "install", "--force-reinstall", "--no-deps", f"git+{copy.as_uri()}")
        shutil.rmtree(copy)
    expected = {
        "parity": "The port matches",
        "ex1 --out figures": "[-3.630291; 1.166362]",
        "fit logistic/exercise/points.txt": "40 rows",
        "check handins/faithful.py --html page.html": "FAITHFUL",
        "grade handins --out graded": "1 faithful, 1 equivalent, 2 wrong",
        "compare logistic/exercise/sigmoid.m logistic/port.py --call sigmoid(1:3)": "FAITHFUL",
        "record logistic/exercise": "answers.json",
        "explain sequential-update": "temp = v.copy()",
        "install-octave --if-missing": "octave",
    }
    for line, words in expected.items():
        assert words in run(programs / "pyport", *line.split(), cwd=examples)
    assert not run(programs / "pyport", "record", expect=2, cwd=examples), "it must not rewrite the installed ex1"
