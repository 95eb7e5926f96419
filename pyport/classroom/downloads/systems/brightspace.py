"""Brightspace: `13394-80551 - <name> - Mar 29, 2026 1205 PM - <file>`, or that prefix as a folder."""

import contextlib
import re
from collections import defaultdict
from dataclasses import replace
from datetime import datetime

from pyport.classroom.downloads import contents
from pyport.classroom.student import Hints, Reading, Student
from pyport.handin.files import Entry

_PIECE = r"(?:(?! - )[^/])"  # a character that does not end a piece of the name
_NAME = re.compile(
    rf"(?s)(?P<id>\d+-\d+) - (?P<name>[^/]*?) - (?P<time>{_PIECE}{{0,30}}\d{{4}}{_PIECE}{{4,30}})(?: - |/)(?P<file>.*)"
)
# The hour and the minutes run together, so the minutes are the last two digits.
_CLOCK = re.compile(r"(?i)(?P<day>.*\S)\s+(?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)\s*(?:(?P<half>[ap])\.?m\.?)?")
_DAYS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")


def read(entries: list[Entry], hints: Hints) -> Reading:
    students: dict[str, Student] = {}
    attempts: dict[str, dict[str, list[tuple[str, Entry]]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        if match := _NAME.fullmatch(entry.path):
            students.setdefault(match["id"], Student(match["name"], match["id"]))
            attempts[match["id"]][match["time"]].append((match["file"], entry))
    for key, student in students.items():
        times = {written: _time(written) for written in attempts[key]}
        if len(times) > 1 and None in times.values():
            student.refusal = f"Which attempt is the latest cannot be read from the dates {' and '.join(times)}."
        latest_first = sorted(times, key=lambda written: times[written] or datetime.min, reverse=True)
        for age, written in enumerate(latest_first):
            _add_attempt(student, attempts[key][written], age)
        arrivals = [(entry, time) for entry in student.entries if (time := times[latest_first[entry.age]])]
        if arrivals and not student.refusal:
            student.handed_in = contents.last_for_code(arrivals)
    return Reading(list(students.values()))


def _add_attempt(student: Student, files: list[tuple[str, Entry]], age: int) -> None:
    """Students add a report or a second function in an upload of its own, so an earlier one may still count."""
    later = list(student.entries)
    code = [entry for entry in later if contents.holds_code(entry)]
    for path, entry in files:
        replaced = any(path == other.path for other in later)
        if code and contents.is_work(path) and not replaced:
            replaced = not contents.are_parts([replace(entry, path=path)], code)
        student.set_aside(entry) if replaced else student.take(entry, path, age)


def _time(written: str) -> datetime | None:
    if clock := _CLOCK.fullmatch(written):
        half = (clock["half"] or "").lower()
        hour = int(clock["hour"]) % 12 + 12 * (half == "p") if half else int(clock["hour"])
        day = re.sub(r"[,.]|(?<=Sep)t\b", "", clock["day"])
        for form in _DAYS:
            with contextlib.suppress(ValueError):
                return datetime.strptime(day, form).replace(hour=hour, minute=int(clock["minute"]))
    return None
