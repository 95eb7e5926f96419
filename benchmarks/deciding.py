"""A rerun of `pyport grade` after an edit to decisions.csv, on a zipped download. It must check nothing again."""

import argparse
import json
import resource
import statistics
import tempfile
import zipfile
from pathlib import Path

from generated_class import write_class
from timing import PYPORT, run, seconds

NAMES = {"canvas": "{name}_{id}_{id}5_ex1{suffix}", "moodle": "{name}_{id}_assignsubmission_file/ex1{suffix}"}
RUNS = 5


def cpu_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main(folder, size):
    names = list(write_class(folder / "class", size))
    for system, form in NAMES.items():
        download, out = folder / f"{system}.zip", folder / system
        with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
            for id_, file in enumerate(sorted((folder / "class").iterdir()), 1):
                archive.write(file, form.format(name=file.stem, id=id_, suffix=file.suffix))
        run(PYPORT, "grade", download, "--out", out)
        for decided in (size // 20, size):
            before = cpu_seconds()
            took = [rerun(download, out, names[:decided], (k + 1) / 16) for k in range(RUNS)]
            print(
                f"{system}, {size:,} students, {decided:,} decisions changed: {statistics.median(took):.2f} s "
                f"({(cpu_seconds() - before) / RUNS:.2f} s of CPU time in all processes)"
            )


def rerun(download, out, names, score):
    rows = [f"{name},,{score},A comment." for name in names]
    (out / "decisions.csv").write_text("\n".join(["student,id,score,comment", *rows]))
    printed = []
    took = seconds(lambda: printed.append(run(PYPORT, "grade", download, "--out", out)))
    results = json.loads((out / "results.json").read_text())["results"]
    assert "\n0 checked" in printed[0]
    assert [result["student"] for result in results if result["score"] == score] == names
    return took


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), parser.parse_args().size)
