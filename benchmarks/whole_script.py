"""The time and memory of `pyport compare` on a whole script, beside those of the two programs alone.

    python benchmarks/whole_script.py [SCRIPT.m PORT.py]

Without arguments it takes examples/ex2 with its slip mended, and a driver with generated data of 5,000 x 400.
Linux only. CPU time is summed over all processes, and memory is the peak of the largest one.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import scipy.io
from timing import ONE_THREAD, PYPORT, ROOT

from pyport.bridge.locate import require_octave
from pyport.running.octave import stand_ins

LARGE = {
    "large.m": """load('digits.mat');
X = [ones(size(X, 1), 1), X];
theta = zeros(size(X, 2), 1);
for step = 1:100
  [J, grad] = costFunction(theta, X, y);
  theta = theta - 0.05 * grad;
end
fprintf('Cost: %f\\n', J);
accuracy = 100 * mean((sigmoid(X * theta) >= 0.5) == y)
""",
    "large.py": """import numpy as np
from scipy.io import loadmat

def sigmoid(z):
    return 1 / (1 + np.exp(-z))

def cost_function(theta, X, y):
    h = sigmoid(X @ theta)
    return -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h)), X.T @ (h - y) / len(y)

data = loadmat("digits.mat")
X, y = np.column_stack([np.ones(5000), data["X"]]), data["y"].ravel()
theta = np.zeros(X.shape[1])
for step in range(100):
    J, grad = cost_function(theta, X, y)
    theta = theta - 0.05 * grad
print(f"Cost: {J:f}")
print(100 * np.mean((sigmoid(X @ theta) >= 0.5) == y))
""",
}


def measured(command, folder, **environment):
    """Seconds by the clock, seconds of CPU time, and megabytes."""
    began = time.perf_counter()
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    process = subprocess.Popen(command, cwd=folder, env=ONE_THREAD | environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command} gave {process.returncode}")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def report(script, port, scratch, runs=3):
    headless = scratch / "headless"
    headless.mkdir(exist_ok=True)
    for name, text in stand_ins.headless(["pause", *stand_ins.protocol.SILENT]).items():
        (headless / f"{name}.m").write_text(text)
    octave, cache = require_octave(), scratch / "cache"
    alone = [*octave.command, "--eval", f"warning off; addpath('{headless}'); source('{script.name}')"]
    # pyport loads no plotting library, so the port alone does not either.
    silent = (
        "import runpy, sys, unittest.mock as m; sys.modules.update({'matplotlib': m.Mock(), 'matplotlib.pyplot': 0})"
    )
    compare = [PYPORT, "compare", script, port]

    def first():
        shutil.rmtree(cache, ignore_errors=True)
        return measured(compare, script.parent, XDG_CACHE_HOME=str(cache))

    rows = {
        "Octave alone": lambda: measured(alone, script.parent, **octave.environment),
        "the port alone": lambda: measured(
            [sys.executable, "-c", f"{silent}; runpy.run_path({str(port)!r}, run_name='__main__')"], script.parent
        ),
        "the first comparison": first,
        "a repeat, with no Octave to be found": lambda: measured(
            compare, script.parent, XDG_CACHE_HOME=str(cache), PATH="", OCTAVE_EXECUTABLE="", PYPORT_HOME=str(scratch)
        ),
    }
    print(f"\n| {script.name} | Seconds | CPU seconds | MB |\n| --- | --- | --- | --- |")
    for name, run in rows.items():
        clock, cpu, megabytes = map(statistics.median, zip(*(run() for _ in range(runs)), strict=True))
        print(f"| {name} | {clock:.2f} | {cpu:.2f} | {megabytes:.0f} |", flush=True)


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if sys.argv[1:]:
            return report(*(Path(each).resolve() for each in sys.argv[1:3]), scratch)
        folder = shutil.copytree(ROOT / "examples/ex2", scratch / "ex2")
        port = folder / "ex2.py"
        port.write_text(port.read_text().replace("std(axis=0)", "std(axis=0, ddof=1)"))
        report(folder / "ex2.m", port, scratch)
        for file, text in LARGE.items():
            (folder / file).write_text(text)
        X = np.random.default_rng(0).normal(size=(5000, 400))
        scipy.io.savemat(folder / "digits.mat", {"X": X, "y": (X[:, :1] + X[:, 1:2] > 0) * 1.0})
        return report(folder / "large.m", folder / "large.py", scratch)


if __name__ == "__main__":
    main()
