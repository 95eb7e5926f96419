"""How each course system names the files in a bulk download."""

from collections.abc import Callable

from pyport.classroom.downloads.systems import blackboard, brightspace, canvas, gradescope, moodle
from pyport.classroom.student import Hints, Reading
from pyport.handin.files import Entry

# Canvas's names have the least to mark them, so it loses a tie.
READERS: dict[str, Callable[[list[Entry], Hints], Reading]] = {
    "moodle": moodle.read,
    "brightspace": brightspace.read,
    "blackboard": blackboard.read,
    "gradescope": gradescope.read,
    "canvas": canvas.read,
}
