"""What the benchmarks share."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYPORT = str(Path(sys.executable).with_name("pyport"))
ONE_THREAD = os.environ | {"OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "Agg"}


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median(action, runs):
    action()  # warm the file cache
    return statistics.median(seconds(action) for _ in range(runs))


def best(action, runs):
    action()
    return min(seconds(action) for _ in range(runs))


def run(*command, expect=(0,), **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode not in expect:
        raise SystemExit(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout
