"""Moodle: `<name>_<number>_assignsubmission_file/<path>`. The number is a participant's or a team's."""

import re
from collections import Counter
from collections.abc import Sequence

from pyport.classroom.student import Hints, Reading, Student
from pyport.handin.files import Entry, composed
from pyport.report.gradebook import Label, Record, label_of

# Those who are in no team have no number.
_NAME = re.compile(r"(?s)(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?P<joint>_/|_|/)(?P<file>.*)")


def read(entries: list[Entry], hints: Hints) -> Reading:
    students: dict[Label, Student] = {}
    for entry in entries:
        if "_assignsubmission_" in entry.path and (match := _NAME.fullmatch(entry.path)):
            label = composed(match["name"]), match["id"] or ""
            if label not in students:
                students[label] = Student(*label, uploads={"": _feedback_name(label, match["joint"])})
            students[label].take(entry, match["file"])
    return Reading(list(students.values()))


def _feedback_name(label: Label, joint: str = "/") -> str:
    """Joined as in the download, which differs between releases. Moodle takes what follows the first _ for the id."""
    name = re.sub(r"[_/\\\0]", " ", label[0]).lstrip(".~")
    return f"{name}_{label[1]}_assignsubmission_file{joint}feedback.html"


def feedback_names(records: Sequence[Record]) -> list[str | None]:
    """Where each student's page goes in a zip of feedback files. None where it could reach someone else."""
    ids = Counter(record["id"] for record in records)
    return [
        record.get("upload", _feedback_name(label_of(record))) if record["id"] and ids[record["id"]] == 1 else None
        for record in records
    ]
