"""`grade` and `check` on a lifelike generated class, or on a folder of real hand-ins, beside the plain script.

No plain script can call real hand-ins, whose names and shapes all differ. So the peer is given less than it would have
to do: for each hand-in, a new Python that imports the libraries which the hand-in imports, and then runs the textbook
descent. It runs no driver, draws nothing, and none of a hand-in's own code.
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lifelike_class import write_class
from timing import ONE_THREAD, PYPORT, ROOT, run, seconds

from pyport.bridge.locate import require_octave

LIBRARIES = {"pandas": "pandas", "matplotlib": "matplotlib.pyplot", "pylab": "matplotlib.pyplot", "scipy": "scipy"}
TEXTBOOK = f"""import numpy as np
data = np.loadtxt({str(ROOT / "data/ex1data1.txt")!r}, delimiter=",")
X, y, theta, costs = np.c_[np.ones(97), data[:, 0]], data[:, 1], np.zeros(2), []
for step in range(1500):
    theta = theta - 0.01 / 97 * X.T @ (X @ theta - y)
    costs.append(np.sum((X @ theta - y) ** 2) / 194)
"""
IN_OCTAVE = (
    f"addpath('{ROOT}/octave'); d = load('{ROOT}/data/ex1data1.txt');"
    "gradientDescent([ones(97, 1), d(:, 1)], d(:, 2), [0; 0], 0.01, 1500);"
)


def plain_script(handins):
    def one(handin):
        files = [file for file in handin.rglob("*") if file.suffix in (".py", ".ipynb")]
        if not files:
            octave = require_octave()
            return run(octave.executable, "--norc", "--eval", IN_OCTAVE, env=ONE_THREAD | octave.environment)
        text = "".join(file.read_text(errors="replace") for file in files)
        used = {module for name, module in LIBRARIES.items() if re.search(rf"(import|from) {name}\b", text)}
        return run(sys.executable, "-c", "".join(f"import {module}\n" for module in used) + TEXTBOOK, env=ONE_THREAD)

    with ThreadPoolExecutor(2) as pool:
        return seconds(lambda: list(pool.map(one, handins)))


def main(folder, options):
    source = options.folder or folder / "class"
    verdicts = None if options.folder else write_class(source, options.size)
    handins = sorted(each for each in source.iterdir() if each.is_dir())
    plain = plain_script(handins)
    took = seconds(lambda: run(PYPORT, "grade", source, "--out", folder / "out"))
    results = json.loads((folder / "out/results.json").read_text())["results"]
    assert verdicts in (None, {result["student"]: result["verdict"] for result in results})
    each = 1e3 / len(handins)
    print(f"the plain script, {len(handins)} hand-ins: {plain * each:.0f} ms each")
    print(f"pyport grade: {took * each:.0f} ms each, {plain / took:.1f}x the plain script")
    times = [seconds(lambda h=h: run(PYPORT, "check", h, expect=(0, 1, 2))) for h in handins[: options.checks]]
    median, slow = statistics.median(times), sum(time > 3 for time in times)
    print(f"pyport check, {len(times)}: median {median:.2f} s, worst {max(times):.1f} s, {slow} over 3 s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="with a folder for each real hand-in")
    parser.add_argument("--size", type=int, default=200, help="of the generated class")
    parser.add_argument("--checks", type=int, default=100, help="how many hand-ins are also checked one by one")
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), parser.parse_args())
