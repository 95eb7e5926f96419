"""The peak memory of `pyport fit`, as a multiple of the file. It counts the whole process, with Python and NumPy."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import ONE_THREAD

MEGABYTES = 40
ROWS = {
    "two columns, like ex1data1": lambda k: f"{5 + k % 1709 / 101:.4f},{k % 2003 / 83:.4f}\n",
    "three whole numbers, like ex1data2": lambda k: f"{900 + k % 3001},{1 + k % 5},{170000 + 37 * k % 500009}\n",
    "names, dates and decimal commas": lambda k: (
        f"Shop {k % 97};2026-03-{1 + k % 28:02};{k % 911},{k % 7};{k % 83},5\n"
    ),
    "twenty columns of two digits": lambda k: ",".join(str(10 + k * (c + 3) % (89 - c)) for c in range(20)) + "\n",
    "two columns of one digit": lambda k: f"{k % 10},{k % 7}\n",
}


def measured(file):
    """The peak in bytes, and the CPU seconds."""
    line = [sys.executable, "-m", "pyport", "fit", file]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=ONE_THREAD) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"fit gave {process.returncode}")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), usage.ru_utime + usage.ru_stime


def main():
    print("| Table | File | Peak | Multiple | CPU time |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.csv")
        for name, row in ROWS.items():
            part = "".join(map(row, range(10_000)))
            with file.open("w") as stream:
                stream.writelines([part] * (MEGABYTES * 10**6 // len(part)))
            (peak, seconds), size = measured(file), file.stat().st_size
            print(f"| {name} | {size / 1e6:.0f} MB | {peak / 1e6:.0f} MB | {peak / size:.1f} | {seconds:.1f} s |")


if __name__ == "__main__":
    main()
