"""How often the first finding stands on the faulty line, and what locating adds to one `compare`.

    python benchmarks/locating.py

Each slip in slips.txt is compared twice, each time with an empty cache: as it is, and with locating turned off. The
difference is in CPU time, with that of the sandbox and of Octave.
"""

import difflib
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from json import loads
from pathlib import Path

COMPARE = "import sys; from pyport.cli import main; sys.exit(main())"
WITHOUT_LOCATING = "import pyport.judging; pyport.judging._located = lambda result, *_, **__: (result, {}); " + COMPARE


def translations():
    """For each slip: the function's name, its calls, the Octave, the right Python and the wrong."""
    for entry in Path(__file__).with_name("slips.txt").read_text().split("\n==== ")[1:]:
        head, rest = entry.split("\n", 1)
        name, *calls = head.split(" | ")
        octave, rest = rest.split("----\n")
        right, *slips = ("import numpy as np\n\n\n" + rest).rstrip("\n").split("\n-- ")
        for slip in slips:
            wrong = right + "\n"
            for change in slip.replace("\\n", "\n").split(" && "):
                old, new = change.split(" =>")
                assert old in wrong, (name, old)
                wrong = wrong.replace(old, new.removeprefix(" "), 1)
            yield name, calls, octave, right + "\n", wrong


def faulty_lines(right, wrong):
    """Those that were changed or moved; where one was lost, those on either side."""
    steps = difflib.SequenceMatcher(None, right.split("\n"), wrong.split("\n"), autojunk=False).get_opcodes()
    return {line for step, _, _, a, b in steps if step != "equal" for line in range(a + 1, b + 1) or (a, a + 1)}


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


def main():
    counts, added = Counter(), []
    for name, calls, octave, right, wrong in translations():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, f"{name}.m").write_text(octave)
            Path(folder, "port.py").write_text(wrong)
            result, seconds = compared(COMPARE, name, calls, folder)
            plain, plain_seconds = compared(WITHOUT_LOCATING, name, calls, folder)
        assert plain["verdict"] == result["verdict"], plain
        added.append(seconds - plain_seconds)
        first = next((each for each in result["findings"] if not each["note"]), {})
        is_right = result["verdict"] == "wrong" and first.get("line") in faulty_lines(right, wrong)
        counts[first.get("located") if result["verdict"] == "wrong" else result["verdict"], is_right] += 1
        if not is_right:
            told = ", ".join(str(first.get(key)) for key in ("code", "located", "line"))
            print(f"{name}: {result['verdict']}, {told}; the fault is on {sorted(faulty_lines(right, wrong))}")
    print(f"On the faulty line: {sum(n for (_, is_right), n in counts.items() if is_right)} of {counts.total()}")
    for how in dict.fromkeys(how for how, _ in counts):
        print(f"  {how}: {counts[how, True]} there, {counts[how, False]} elsewhere")
    print(f"Locating adds {statistics.median(added):.2f} s at the median, and {max(added):.2f} s at most")


if __name__ == "__main__":
    main()
