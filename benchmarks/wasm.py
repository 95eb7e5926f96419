"""`pyport check` and `pyport grade` in the WebAssembly sandbox. It must be installed: `pyport install-wasm`."""

import argparse
import json
import os
import tempfile
from collections import Counter
from pathlib import Path

from generated_class import write_class
from timing import PYPORT, ROOT, median, run, seconds


def cpu_seconds():
    return os.times().children_user + os.times().children_system


def main(folder, size):
    one = median(lambda: run(PYPORT, "check", ROOT / "examples/handins/faithful.py", "--sandbox", "wasm"), 5)
    print(f"pyport check: {one:.1f} s")
    expected, before = write_class(folder / "class", size), cpu_seconds()
    took = seconds(lambda: run(PYPORT, "grade", folder / "class", "--out", folder / "out", "--sandbox", "wasm"))
    print(f"pyport grade, {size} hand-ins: {took:.0f} s on the clock, {cpu_seconds() - before:.0f} s of CPU time")
    results = json.loads((folder / "out/results.json").read_text())["results"]
    # A hand-in whose work needs pandas, SciPy or Octave is unchecked where the sandbox lacks them.
    verdicts = Counter(
        "right" if result["verdict"] == expected[result["student"]] else result["verdict"] for result in results
    )
    print(f"verdicts: {dict(verdicts)}")
    assert set(verdicts) <= {"right", "unchecked"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=200)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), parser.parse_args().size)
