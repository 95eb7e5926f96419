"""Every command as a whole process, beside one pytest + oct2py process that checks the same hand-in."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import PYPORT, ROOT, median, run, seconds

PEER = """
import numpy as np
from oct2py import octave

import faithful

def test_port():
    octave.addpath("{root}/octave")
    data = np.loadtxt("{root}/data/ex1data1.txt", delimiter=",")
    X, y, zeros = np.c_[np.ones(97), data[:, 0]], data[:, [1]], np.zeros((2, 1))
    np.testing.assert_allclose(faithful.computeCost(X, y, zeros), octave.computeCost(X, y, zeros), 1e-9)
    expected = octave.gradientDescent(X, y, zeros, 0.01, 1500, nout=2)
    for ours, theirs in zip(faithful.gradientDescent(X, y, zeros, 0.01, 1500), expected):
        np.testing.assert_allclose(ours, theirs, 1e-9)
"""


def main(folder):
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    handins, logistic = ROOT / "examples/handins", ROOT / "examples/logistic"
    shutil.copy(handins / "faithful.py", folder)
    (folder / "test_peer.py").write_text(PEER.format(root=ROOT.as_posix()))
    for rows in (200_000, 2_000_000):
        np.savetxt(folder / f"{rows}.csv", np.random.default_rng(0).normal(size=(rows, 10)), "%.6f", ",")
    peer = median(lambda: run(sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", cwd=folder), 5)
    print(f"{peer:7.3f} s  pytest + oct2py")

    compare = ["compare", logistic / "exercise/sigmoid.m", logistic / "port.py", "--call"]
    first = np.median([seconds(lambda k=k: run(PYPORT, *compare, f"sigmoid([{k} 1])")) for k in range(7)])
    print(f"{first:7.3f} s  compare, the first time")
    commands = {
        "check, one NumPy file": (["check", handins / "faithful.py"], 21),
        "check, a wrong file": (["check", handins / "two_decimals.py"], 7),
        "check, a notebook": (["check", handins / "own_style.ipynb"], 7),
        "check, a folder of 8 modules": (["check", ROOT / "pyport/port"], 7),
        "check, an Octave hand-in": (["check", handins / "in-octave"], 7),
        "check --html": (["check", handins / "two_decimals.py", "--html", folder / "page.html"], 7),
        "compare, repeated": ([*compare, "sigmoid([0 1])"], 21),
        "compare, repeated, a 1,000 x 1,000 matrix": ([*compare, "sigmoid(randn(1000))"], 3),
        "--help": (["--help"], 7),
        "parity, live": (["parity"], 3),
        "ex1 --out": (["ex1", "--out", folder / "figures"], 3),
        "fit, ex1data2": (["fit", ROOT / "data/ex1data2.txt"], 7),
        "fit, 200,000 x 10": (["fit", folder / "200000.csv"], 3),
        "fit, 2,000,000 x 10": (["fit", folder / "2000000.csv"], 1),
    }
    for name, (arguments, runs) in commands.items():
        took = median(lambda arguments=arguments: run(PYPORT, *arguments, expect=(0, 1)), runs)
        print(f"{took:7.3f} s  {name}" + (f": {peer / took:.1f}x pytest + oct2py" if "NumPy file" in name else ""))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
