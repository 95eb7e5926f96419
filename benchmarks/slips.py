"""Read a file of slips.

An entry is `==== name | call | call` and the Octave. Then, for each right translation, come `----`, the Python, and a
line for each slip: `-- right => wrong`, with ` && ` between the changes of one slip and \\n for a line end.
"""

import difflib
from pathlib import Path
from typing import NamedTuple

TUNING = Path(__file__).with_name("tuning-slips.txt")


class Slip(NamedTuple):
    name: str
    calls: list[str]
    octave: str
    right: str
    wrong: str

    @property
    def lines(self):
        """Those that were changed or moved; where one was lost, those on either side."""
        matcher = difflib.SequenceMatcher(None, self.right.split("\n"), self.wrong.split("\n"), autojunk=False)
        changes = [(a, b) for step, _, _, a, b in matcher.get_opcodes() if step != "equal"]
        return {line for a, b in changes for line in range(a + 1, b + 1) or (a, a + 1)}

    def write(self, folder):
        """Gives the two files."""
        original, port = Path(folder, f"{self.name}.m"), Path(folder, "port.py")
        original.write_text(self.octave)
        port.write_text(self.wrong)
        return original, port


def slips(file):
    for entry in ("\n" + Path(file).read_text()).split("\n==== ")[1:]:
        head, rest = entry.split("\n", 1)
        name, *calls = head.split(" | ")
        octave, *translations = rest.split("----\n")
        for translation in translations:
            right, *listed = ("import numpy as np\n\n\n" + translation).rstrip("\n").split("\n-- ")
            for slip in listed:
                wrong = right + "\n"
                for change in slip.replace("\\n", "\n").split(" && "):
                    old, new = change.split(" =>")
                    assert old in wrong, (name, old)
                    wrong = wrong.replace(old, new.removeprefix(" "), 1)
                yield Slip(name, calls, octave, right + "\n", wrong)
