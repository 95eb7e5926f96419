"""Blackboard: `<assignment>_<user>_attempt_<time>_<file>` and a receipt. The word `attempt` is translated."""

import contextlib
import posixpath
import re
from collections import defaultdict
from dataclasses import replace
from datetime import datetime

from pyport.classroom.downloads import contents
from pyport.classroom.student import Hints, Reading, Student
from pyport.handin.files import MB, Entry

_TIME = re.compile(r"_(\d{4}(?:-\d\d){5})(?=_.|\.txt$)")
_NAME = re.compile(r"(?s)(?P<owner>[^/]+_[^/]+)_(?P<word>[^/_\d]+)")
_RECEIPT = re.compile(r"\s*[^:\n]+?[:\N{FULLWIDTH COLON}](?P<name>[^\n]*)\((?P<user>[^()\n]+)\)[ \r]*$", re.MULTILINE)

_File = tuple[str, str, Entry]  # the attempt's time, the student's name for it ("" for the receipt), and the file


def read(entries: list[Entry], hints: Hints) -> Reading:
    owners: dict[str, list[_File]] = defaultdict(list)
    words = set()
    for entry in entries:
        if (time := _TIME.search(entry.path)) and (match := _NAME.fullmatch(entry.path[: time.start()])):
            rest = entry.path[time.end() :]
            owners[match["owner"]].append((time[1], "" if rest == ".txt" else rest[1:], entry))
            words.add(match["word"])
    sure = hints.system or words == {"attempt"}
    if len(words) > 1 and not sure and "attempt" not in words:
        return Reading([])  # the word differs from file to file, so it is more likely a person's name
    # Both the assignment and a user name may hold underscores; only the assignment is shared.
    assignment = posixpath.commonprefix(list(owners)).rpartition("_")[0]
    students = [
        _student(owner[len(assignment) + 1 :] if assignment else owner.rpartition("_")[2], files)
        for owner, files in owners.items()
    ]
    if sure or not students or (len(words) == 1 and any(not path for f in owners.values() for _, path, _ in f)):
        return Reading(students)
    return Reading(
        students,
        f"{students[0].origins[0]} is named as Blackboard does, but no receipt shows that it is. "
        "Pass --system blackboard, or --system folder if each file is another student's.",
    )


def _student(user: str, files: list[_File]) -> Student:
    student = Student(user, user)
    # An attempt that brings only a report does not replace the code of the one before.
    last = contents.last_for_code([(replace(entry, path=path), time) for time, path, entry in files])
    with contextlib.suppress(ValueError):
        student.handed_in = datetime.fromisoformat(f"{last[:10]}T{last[11:].replace('-', ':')}")
    newest = {path: time for time, path, _ in sorted(files, key=lambda file: file[0])}
    for time, path, entry in files:
        if not path and (named := _RECEIPT.match(contents.text(entry, MB)[:1000])):
            student.name, student.id = named["name"].strip(), named["user"]
        is_replaced = path and (time < last or newest[path] != time)
        student.set_aside(entry) if is_replaced else student.take(entry, path)
    return student
