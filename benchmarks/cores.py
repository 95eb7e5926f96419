"""How many cores `grade` can keep busy, with judging in threads and in worker processes.

What the main process does is under one interpreter lock. So its CPU time for each hand-in caps the rate, however many
cores there are, and the whole CPU time divided by that is the number of cores that can be used.
"""

import argparse
import os
import resource
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from generated_class import write_class

import pyport
from pyport.classroom import crew


def clocks():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), time.process_time(), children.ru_utime + children.ru_stime


def main(folder, size, jobs):
    verdicts = write_class(folder / "class", size)
    for kind, crew.FEWEST_FOR_PROCESSES in {"threads": size + 1, "processes": 0}.items():
        for count in jobs:
            before = clocks()
            results = pyport.grade(folder / "class", folder / f"{kind}{count}", jobs=count).results
            wall, own, others = (end - start for start, end in zip(before, clocks(), strict=True))
            assert {result["student"]: result["verdict"] for result in results} == verdicts
            print(
                f"{kind}, --jobs {count or 'default'}: {size / wall:.0f} a second. CPU time for each: "
                f"{(own + others) / size * 1e3:.1f} ms, {own / size * 1e3:.1f} of them in the main process. "
                f"At most {size / own:.0f} a second, on {(own + others) / own:.1f} cores."
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--size", type=int, default=500)
    parser.add_argument("--jobs", type=int, nargs="+", default=[None])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), options.size, options.jobs)
