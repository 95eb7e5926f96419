"""The WebAssembly sandbox gives the native verdicts, and is chosen where there is no other."""

import json
import shutil
import sys

import pytest
from support import NUMPY, RIGHT, ROOT, WRONG, cost, descent, mistakes, port, write

import pyport
from pyport.sandbox import linux

pytestmark = pytest.mark.wasm

SCRIPT = """import os
import numpy as np
import matplotlib.pyplot as plt
os.system("clear")
data = np.loadtxt("../data/ex1data1.txt", delimiter=",")
X, y, theta = np.c_[np.ones(97), data[:, 0]], data[:, 1], np.zeros(2)
for step in range(1500):
    theta -= 0.01 * X.T @ (X @ theta - y) / 97
plt.plot(X @ theta)
"""
RECURSIVE = """
def gradientDescent(X, y, theta, alpha, num_iters):
    if num_iters == 0:
        return theta, np.zeros((0, 1))
    theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
    last, history = gradientDescent(X, y, theta, alpha, num_iters - 1)
    return last, np.vstack([[[computeCost(X, y, theta)]], history])
"""


def outline(result):
    return result.verdict, result.parts, [(found.code, found.place) for found in result.findings]


@pytest.mark.parametrize(
    "source",
    [
        RIGHT,
        WRONG,
        SCRIPT,
        NUMPY + cost() + RECURSIVE,
        port(before="theta = theta + np.random.rand(*theta.shape)"),
        NUMPY + cost("print 'cost'\nreturn float(sum((X.dot(theta) - y) ** 2)) / (2 * len(y))") + descent(),
    ],
    ids=["right", "wrong", "script", "recursive", "random", "python 2"],
)
def test_verdicts_and_findings_are_the_native_ones(check, source):
    assert outline(check(source, sandbox="wasm")) == outline(check(source, sandbox="native"))


@pytest.mark.parametrize(
    "before",
    [
        "import pandas as pd; y = pd.DataFrame(y).values",
        "from scipy.linalg import blas; alpha = blas.ddot([alpha], [1.0])",
        "import threading; threading.Thread(target=int).start()",
        "y = y[np.repeat(np.arange(m), np.ones(m, dtype=np.int64))]",  # it wants 32-bit counts there
    ],
)
def test_what_it_lacks_never_makes_a_right_handin_wrong(check, before):
    result = check(port(before=before), sandbox="wasm")
    assert result.verdict != "wrong"
    assert (result.parts["cost"], "fail" in result.parts.values()) == ("pass", False)


def test_octave_handins_need_trust():
    handin = ROOT / "examples/handins/in-octave"
    refused = pyport.check(handin, sandbox="wasm")
    assert (refused.verdict, mistakes(refused)) == ("unchecked", ["octave-unconfined"])
    assert outline(pyport.check(handin, sandbox="wasm", trust=True)) == outline(pyport.check(handin))


def test_without_a_native_sandbox_record_and_compare_run_the_reference(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "py_landlock", None)
    exercise = shutil.copytree(ROOT / "examples/logistic/exercise", tmp_path / "exercise")
    (exercise / "answers.json").unlink()
    assert exercise / "answers.json" in pyport.record(exercise)
    write(tmp_path, {"twice.m": "function y = twice(x)\n  y = 2 * x;\nend", "port.py": "def twice(x): return x + x"})
    assert pyport.compare(tmp_path / "twice.m", tmp_path / "port.py", "twice([1 2])").passed
    write(tmp_path, {"script/ex.m": "x = 2 * 21;\nprintf('%d\\n', x);", "script/ex.py": "x = 21 + 21\nprint(x)"})
    assert pyport.compare(tmp_path / "script/ex.m", tmp_path / "script/ex.py").passed


def test_auto_turns_to_it_when_the_native_canary_is_reached(check, monkeypatch):
    monkeypatch.setattr(linux, "system_call_filter", lambda: "BgAAAAAA/38=")  # BPF for "allow everything"
    assert check(port(before="import sys; assert sys.platform == 'emscripten'")).verdict == "faithful"


def test_nothing_is_carried_from_one_handin_to_the_next(tmp_path):
    """Each goes wrong if it finds a trace of another, and then leaves its own."""
    traces = """import os, numpy as np
places = ["left", "/tmp/left", "/guest/left", os.path.dirname(np.__file__) + "/left"]
stale = hasattr(np, "left") or any(map(os.path.exists, places))
np.left = [open(place, "w") for place in places]
"""
    handins = {f"{name}.py": f"# {name}\n" + traces + port(before="alpha *= 1 + stale") for name in "abc"}
    pyport.grade(write(tmp_path / "class", handins), tmp_path / "out", sandbox="wasm", jobs=1)
    results = json.loads((tmp_path / "out/results.json").read_text())["results"]
    assert [result["verdict"] for result in results] == ["faithful"] * 3
