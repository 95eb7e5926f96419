"""How often the first finding stands on the faulty line, and what locating adds to one `compare`.

    python benchmarks/locating.py [FILE]

Each slip in the file is compared twice, each time with an empty cache: as it is, and with locating turned off. The
difference is in CPU time, with that of the sandbox and of Octave. slips.py describes the file. pyport was tuned on
tuning-slips.txt, and not on the default.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from json import loads

from slips import TUNING, slips

UNSEEN = TUNING.with_name("slips.txt")
COMPARE = "import sys; from pyport.cli import main; sys.exit(main())"
WITHOUT_LOCATING = "import pyport.judging; pyport.judging._located = lambda result, *_, **__: (result, {}); " + COMPARE


def compared(program, name, calls, folder):
    """The result, and the CPU seconds that it took."""
    arguments = ["compare", f"{name}.m", "port.py", "--json", *(word for call in calls for word in ("--call", call))]
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"XDG_CACHE_HOME": cache}
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(
            [sys.executable, "-c", program, *arguments], cwd=folder, env=environment, capture_output=True
        )
        return loads(done.stdout), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(file=UNSEEN):
    counts, added = Counter(), []
    for slip in slips(file):
        with tempfile.TemporaryDirectory() as folder:
            slip.write(folder)
            result, seconds = compared(COMPARE, slip.name, slip.calls, folder)
            plain, plain_seconds = compared(WITHOUT_LOCATING, slip.name, slip.calls, folder)
        assert plain["verdict"] == result["verdict"], plain
        added.append(seconds - plain_seconds)
        first = next((each for each in result["findings"] if not each["note"]), {})
        is_right = result["verdict"] == "wrong" and first.get("line") in slip.lines
        counts[first.get("located") if result["verdict"] == "wrong" else result["verdict"], is_right] += 1
        if not is_right:
            told = ", ".join(str(first.get(key)) for key in ("code", "located", "line"))
            print(f"{slip.name}: {result['verdict']}, {told}; the fault is on {sorted(slip.lines)}")
    print(f"On the faulty line: {sum(n for (_, is_right), n in counts.items() if is_right)} of {counts.total()}")
    for how in dict.fromkeys(how for how, _ in counts):
        print(f"  {how}: {counts[how, True]} there, {counts[how, False]} elsewhere")
    print(f"Locating adds {statistics.median(added):.2f} s at the median, and {max(added):.2f} s at most")


if __name__ == "__main__":
    main(*sys.argv[1:])
