"""Who handed in what: a course system's bulk download, or a folder of students."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pyport.classroom.systems import SYSTEMS, Reading, Student
from pyport.errors import PyportError
from pyport.handin.files import CODE_LIMITS, DATA_SUFFIXES, Entry, leaves

# Names that a part of an exercise has, and a person does not.
_PART = re.compile(
    r"(?i)(ex(ercise)?_?\d+(_?multi|_?reg)?|main|utils?|helpers?|__init__|src|code|data|tests?"
    r"|(compute|gradient|plot|warm|feature|normal)[\w]*)(\.\w+)?"
)
_NOT_A_STUDENT = re.compile(r"(?i)(readme|index|licen[cs]e|notes|requirements|grades|roster|ex\d+(data\d)?)\.\w+")


@dataclass(frozen=True)
class Roster:
    system: str
    students: list[Student]
    strays: list[str]


def read_roster(entries: Iterable[Entry]) -> Roster:
    every = sorted(entries, key=lambda entry: entry.path)
    level = [entry for entry in every if not leaves(entry.origin)]
    while True:
        system, (students, used) = _recognised(level)
        inner = _inside_wrapper(level) if system == "folder" else None
        if inner is None:
            break
        level = inner
    if not students:
        raise PyportError(
            "No hand-ins were found. Give a bulk download, or a folder with a file or folder for each student."
        )
    claimed = {entry.origin for entry in used}
    strays = [entry.origin for entry in every if entry.origin not in claimed and not entry.origin.endswith("/")]
    students.sort(key=lambda student: (student.name.casefold(), student.id, student.source))
    return Roster(system, students, strays)


def _recognised(entries: list[Entry]) -> tuple[str, Reading]:
    for system, reader in SYSTEMS.items():
        students, used = reader(entries)
        claimed = {entry.origin for entry in used}
        # A few files named like a system's do not make a folder of students that system's download.
        if students and len(_tops(used)) >= len(_work(entry for entry in entries if entry.origin not in claimed)):
            return system, (students, used)
    return "folder", _folder(entries)


def _tops(entries: Iterable[Entry]) -> set[str]:
    return {entry.path.partition("/")[0] for entry in entries}


def _work(entries: Iterable[Entry]) -> set[str]:
    """The files and folders at this level that may be someone's code."""
    return _tops(e for e in entries if "/" in e.path or e.path.lower().endswith((*CODE_LIMITS, ".zip")))


def _inside_wrapper(entries: list[Entry]) -> list[Entry] | None:
    """What the only folder holds, if that is the class and not one student's work."""
    if len(work := _work(entries)) != 1:
        return None
    top = work.pop() + "/"
    inner = [replace(e, path=e.path[len(top) :]) for e in entries if e.path.startswith(top) and e.path != top]
    if not inner:
        return None
    if _recognised(inner)[0] != "folder" or _inside_wrapper(inner):
        return inner
    names = _work(inner)
    people = [name for name in names if not _PART.fullmatch(name)]
    return inner if len(people) > max(1, len(names) / 2) else None


def _folder(entries: list[Entry]) -> Reading:
    students: dict[str, Student] = {}
    used = []
    for entry in entries:
        top, slash, rest = entry.path.partition("/")
        stem, suffix = posixpath.splitext(top)
        if slash or not (_NOT_A_STUDENT.fullmatch(top) or suffix.lower() in (*DATA_SUFFIXES[1:], ".xlsx")):
            name = top if slash else stem.removesuffix(".tar")  # a.py and a.pdf are one student's
            student = students.setdefault(name, Student(name, source=name))
            student.entries += [replace(entry, path=rest or top)] if rest or not slash else []
            used.append(entry)
    return list(students.values()), used
