"""`pyport grade` on generated classes, with nothing cached, beside the plain script, check50 and nbgrader."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from generated_class import handin, notebook, write_class
from timing import ONE_THREAD, PYPORT, run, seconds

import pyport

CHECK = """
import numpy as np
known = np.load("{answers}")
X, y, zeros = known["X"], known["y"], np.zeros((2, 1))
np.testing.assert_allclose(computeCost(X, y, zeros), known["J"], 1e-9)
theta, history = gradientDescent(X, y, zeros, 0.01, 1500)
np.testing.assert_allclose(theta, known["theta"], 1e-9)
np.testing.assert_allclose(history, known["history"], 1e-9)
"""
CHECK50 = """import check50

@check50.check()
def ex1():
    "matches Octave"
    check50.include("verify.py")
    check50.run("{python} verify.py").exit(0, timeout=60)
"""


def plain_script(size, check):
    """Answers computed once, a new Python for each hand-in, two at a time, one BLAS thread."""

    def one(number):
        cells, verdict = handin(number)
        run(sys.executable, "-c", "\n".join([*cells, check]), env=ONE_THREAD, expect=(int(verdict != "faithful"),))

    with ThreadPoolExecutor(2) as pool:
        return seconds(lambda: list(pool.map(one, range(size)))) / size


def check50(folder, peers, size, check):
    checks = folder / "checks"
    checks.mkdir()
    (checks / ".cs50.yml").write_text("check50: true\n")
    (checks / "__init__.py").write_text(CHECK50.format(python=peers / "python"))
    (checks / "verify.py").write_text("from ex1 import *\n" + check)

    def one(number):
        own = folder / f"check50-{number}"
        own.mkdir()
        cells, verdict = handin(number)
        (own / "ex1.py").write_text("\n".join(cells))
        printed = run(peers / "check50", "--dev", checks, "-o", "json", cwd=own, env=ONE_THREAD, expect=(0, 1))
        assert json.loads(printed)["results"][0]["passed"] == (verdict == "faithful")

    return seconds(lambda: list(map(one, range(size)))) / size


def nbgrader(folder, peers, size, check):
    def write(path, code):
        book = notebook([code, check])
        for cell, graded in zip(book["cells"], (False, True), strict=True):
            about = {"grade": graded, "solution": not graded, "locked": graded, "task": False, "schema_version": 3}
            cell["metadata"]["nbgrader"] = about | {"grade_id": f"cell{graded}"} | ({"points": 1} if graded else {})
            cell["outputs"] = []
        path.mkdir(parents=True)
        (path / "ex1.ipynb").write_text(json.dumps(book))

    course = folder / "course"
    environment = ONE_THREAD | {"PATH": f"{peers}:{ONE_THREAD['PATH']}"}
    write(course / "source/ex1", "\n".join(handin(0)[0]))
    run(peers / "nbgrader", "generate_assignment", "ex1", cwd=course, env=environment)
    for number in range(size):
        write(course / f"submitted/example{number}/ex1", "\n".join(handin(number)[0]))
    return seconds(lambda: run(peers / "nbgrader", "autograde", "ex1", cwd=course, env=environment)) / size


def grade(source, out):
    """Seconds, and the main process's peak memory in MB."""
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen([PYPORT, "grade", source, "--out", out], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            peak = int(line.split()[1]) if line.startswith("VmHWM") else peak
        time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1024


def main(folder, options):
    course = pyport.ex1()
    J = pyport.computeCost(course.X, course.y, [0, 0])
    np.savez(folder / "answers.npz", X=course.X, y=course.y, J=J, theta=course.theta, history=course.J_history)
    check = CHECK.format(answers=folder / "answers.npz")
    plain = plain_script(options.plain, check)
    print(f"the plain script, {options.plain} hand-ins: {plain * 1e3:.0f} ms each")
    for peer in (check50, nbgrader) if options.peers else ():
        print(f"{peer.__name__}, 20 hand-ins: {peer(folder, options.peers.absolute(), 20, check) * 1e3:.0f} ms each")
    for size in options.sizes:
        source, out = folder / f"class{size}", folder / f"out{size}"
        verdicts = write_class(source, size)
        took, peak = grade(source, out)
        results = json.loads((out / "results.json").read_text())["results"]
        assert {result["student"]: result["verdict"] for result in results} == verdicts
        print(
            f"pyport grade, {size:,} hand-ins: {took:.1f} s, {took / size * 1e3:.1f} ms each, "
            f"{plain * size / took:.1f}x the plain script, {peak:.0f} MB; unchanged: {grade(source, out)[0]:.1f} s"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 1000, 10000])
    parser.add_argument("--plain", type=int, default=1000, help="how many hand-ins the plain script gets")
    parser.add_argument("--peers", type=Path, help="the bin folder of an environment with check50 and nbgrader")
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), parser.parse_args())
