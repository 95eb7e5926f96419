"""Moodle: `<name>_<number>_assignsubmission_file/<path>`. The number is a participant's or a team's."""

import re

from pyport.classroom.student import Hints, Label, Reading, Student
from pyport.handin.files import Entry, composed

# Those who are in no team have no number.
_NAME = re.compile(r"(?s)(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?:_/|_|/)(?P<file>.*)")


def read(entries: list[Entry], hints: Hints) -> Reading:
    students: dict[Label, Student] = {}
    for entry in entries:
        if "_assignsubmission_" in entry.path and (match := _NAME.fullmatch(entry.path)):
            label = composed(match["name"]), match["id"] or ""
            students.setdefault(label, Student(*label)).take(entry, match["file"])
    return Reading(list(students.values()))
