"""gradientDescent and the descent in `fit`, beside Octave and the textbook NumPy loop. 1,500 steps each.

Every time is the best of its runs, since other work on the machine can only add to it.
"""

import os
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from timing import best

import pyport
from pyport.lesson.condensing import ROWS_AT_ONCE, condense
from pyport.lesson.fitting import descend

STEPS, ALPHA = 1500, 0.01
# Left alone, glibc hands each large temporary back to the kernel, which more than doubles Octave's time.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(10**9), "MALLOC_TRIM_THRESHOLD_": str(10**9)}
TIMED = """function [seconds, theta] = timed(X, y, runs)
for k = 1:runs + 1
    tic; theta = gradientDescent(X, y, zeros(columns(X), 1), 0.01, 1500); times(k) = toc;
end
seconds = min(times(2:end));
end
"""


def textbook(X, y, theta):
    m = len(y)
    J_history = np.zeros((STEPS, 1))
    for step in range(STEPS):
        theta = theta - ALPHA * (X.T @ (X @ theta - y)) / m
        e = X @ theta - y
        J_history[step] = e.T @ e / (2 * m)
    return theta, J_history


def in_fit(table):
    blocks = (table[k : k + ROWS_AT_ONCE] for k in range(0, len(table), ROWS_AT_ONCE))
    return descend(condense(blocks), ALPHA, STEPS)[0]


def measure(timed, X, y, runs):
    zeros = np.zeros((X.shape[1], 1))
    octave, theta = timed(X, y, runs)
    octave = octave.item()
    ours = best(lambda: pyport.gradientDescent(X, y, zeros, ALPHA, STEPS), runs)
    plain = best(lambda: textbook(X, y, zeros), runs)
    table = np.asfortranarray(np.hstack([X[:, 1:], y]))  # as fit's reader gives its blocks
    condensed = best(lambda: in_fit(table), runs)
    error = abs(in_fit(table) / theta - 1).max()
    tracemalloc.start()
    pyport.gradientDescent(X, y, zeros, ALPHA, 3)
    extra = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"{X.shape[0]:,} x {X.shape[1]}: Octave {octave * 1e3:.1f} ms, textbook loop {plain * 1e3:.1f} ms")
    print(f"  gradientDescent {ours * 1e3:.1f} ms: {octave / ours:.1f}x Octave, {plain / ours:.1f}x the textbook loop")
    print(f"    extra memory: one X and {(extra - X.nbytes) / y.nbytes:.1f} vectors")
    print(f"  descent in fit {condensed * 1e3:.1f} ms: {octave / condensed:.1f}x Octave, within {error:.1e}")


def main():
    random = np.random.default_rng(0)
    X = np.column_stack([np.ones(200_000), random.normal(size=(200_000, 9))])
    y = X @ random.uniform(1, 2, size=(10, 1)) + random.normal(size=(200_000, 1))
    course = pyport.ex1()
    with tempfile.TemporaryDirectory() as folder, pyport.Octave(timeout=600) as octave:
        print("Octave", octave.call("version"), "on", octave.call("version", "-blas"))
        for name in ("gradientDescent.m", "computeCost.m"):
            Path(folder, name).write_bytes((Path(__file__).parent.parent / "octave" / name).read_bytes())
        Path(folder, "timed.m").write_text(TIMED)
        timed = octave.load(Path(folder, "timed.m"))
        measure(timed, course.X, course.y, 51)
        measure(timed, X, y, 7)


if __name__ == "__main__":
    if not KEEP_MEMORY.items() <= os.environ.items():  # read only when a process starts; Octave inherits them
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | KEEP_MEMORY)
    main()
