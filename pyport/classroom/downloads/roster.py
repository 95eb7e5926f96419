"""Who handed in what. Every file ends with one hand-in or is listed as nobody's, and two people never become one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from pyport.classroom import SYSTEMS
from pyport.classroom.downloads import contents, wrappers
from pyport.classroom.downloads.systems import READERS, folder, gradescope
from pyport.classroom.student import Ambiguous, Hints, Reading, Student
from pyport.errors import PyportError
from pyport.handin.files import Entry, composed, is_litter, leaves

_MAX_WRAPPERS = 8
_MAX_DOWNLOADS = 10  # a folder with more in it is a class, and looking into each would be slow


@dataclass(frozen=True)
class Roster:
    system: str
    students: list[Student]
    strays: list[str]


def read_roster(entries: Iterable[Entry], hints: Hints) -> Roster:
    if hints.system not in (None, *SYSTEMS):
        raise PyportError(f"There is no system {hints.system!r}. The choices are {', '.join(SYSTEMS)}.")
    every = sorted(entries, key=lambda entry: entry.path)
    roster = _unwrapped(every, hints, 0) or _plain(every, hints)
    for student in roster.students:
        student.entries = [entry for entry in student.entries if not _is_hidden(entry)]
    _name_apart(roster.students)
    roster.students.sort(key=lambda student: (student.name.casefold(), student.id, student.name))
    return roster


def _unwrapped(entries: list[Entry], hints: Hints, depth: int) -> Roster | None:
    """A system's download at this level, or any class within the only folder or zip that is here."""
    level = [entry for entry in entries if not leaves(entry.path)]
    if found := _recognised(level, hints):
        system, reading = found
        if reading.doubt:
            raise Ambiguous(reading.doubt)
        return _roster(system, reading, entries)
    work = folder.work(level)
    if len(work) != 1 or depth == _MAX_WRAPPERS or hints.system == "single":
        return None
    ((top, wrapper),) = work.items()
    name = composed(folder.owner(top, wrapper))
    if any(name in label for label in hints.known):
        return None
    inner = wrappers.inside(top, wrapper)
    roster = _unwrapped(inner, hints, depth + 1)
    if not roster and hints.system in (None, "folder") and wrappers.holds_students(name, inner, hints):
        roster = _roster("folder", folder.read([entry for entry in inner if not leaves(entry.path)]), inner)
    if not (roster and roster.students):
        return None
    beside = _strays(entries, {entry.origin for entry in wrapper})
    return Roster(roster.system, roster.students, sorted(beside + roster.strays))


def _recognised(entries: list[Entry], hints: Hints) -> tuple[str, Reading] | None:
    """The system whose names explain the most, if they explain at least as much as they leave."""
    wanted = hints.system and hints.system.removesuffix("-groups")
    found = []
    for system, read in READERS.items():
        if wanted in (None, system) and (reading := read(entries, hints)).students:
            claimed = {origin for student in reading.students for origin in student.origins}
            explained = len({entry.path.partition("/")[0] for entry in entries if entry.origin in claimed})
            left = folder.work(entry for entry in entries if entry.origin not in claimed)
            if wanted or explained >= len(left):
                found.append((explained, system, reading, left))
    if not found:
        return None
    _, system, reading, left = max(found, key=lambda candidate: candidate[0])
    if not wanted and len(left) >= len(reading.students) and not reading.doubt:
        doubt = (
            f"Some are {system.title()}'s, but as many are not, such as {min(left)}. Pass --system {system} "
            "to leave those out, or --system folder if each file or folder is another student's."
        )
        reading = Reading(reading.students, doubt)
    return system, reading


def _plain(entries: list[Entry], hints: Hints) -> Roster:
    if hints.system not in (None, "folder", "single"):
        raise PyportError(f"No file is named as --system {hints.system} expects.")
    level = [entry for entry in entries if not leaves(entry.path)]
    work = folder.work(level)
    if not hints.system and wrappers.is_one_handin(work):
        raise PyportError(
            "No student's name was found: these are the files of one hand-in. "
            "Put them in a folder that has the student's name, or use `pyport check`."
        )
    if not hints.system:
        _refuse_classes_within(work)
    reading = folder.read(level)
    if not reading.students:
        raise PyportError(
            "No hand-ins were found. Give a bulk download, or a folder with a file or folder for each student."
        )
    return _roster("folder", reading, entries)


def _refuse_classes_within(work: dict[str, list[Entry]]) -> None:
    """A download that lies beside something else must not pass for one student's work."""
    for top, entries in work.items():
        is_for_many = wrappers.FOR_MANY.fullmatch(name := folder.owner(top, entries))
        if len(work) == 1 or not (is_for_many or len(work) <= _MAX_DOWNLOADS):
            continue
        inner = wrappers.inside(top, entries)
        found = _recognised(inner, Hints())
        if (found and len(found[1].students) > 1) or (
            is_for_many and len(folder.work(inner)) > 1 and wrappers.holds_students(name, inner, Hints("folder"))
        ):
            raise Ambiguous(
                f"{top} seems to hold several students' work. Give it by itself; several downloads can go into "
                "one --out in turn. If it is one student's, pass --system folder."
            )


def _roster(system: str, reading: Reading, entries: list[Entry]) -> Roster:
    claimed = {origin for student in reading.students for origin in student.origins}
    if system == "gradescope":
        claimed |= {entry.origin for entry in entries if entry.path == gradescope.METADATA}
    return Roster(system, reading.students, _strays(entries, claimed))


def _strays(entries: list[Entry], claimed: set[str]) -> list[str]:
    """The files that are nobody's. Hidden ones matter only if they may hold code."""
    left = (entry for entry in entries if entry.origin not in claimed and not entry.origin.endswith("/"))
    return [entry.origin for entry in left if contents.is_work(entry.path) or not _is_hidden(entry)]


def _is_hidden(entry: Entry) -> bool:
    """Whether it is hidden within a hand-in. The folders above that may have any name."""
    return any(is_litter(part) and part in entry.origin.split("/") for part in entry.path.split("/"))


def _name_apart(students: list[Student]) -> None:
    """Give names their usual spelling, but leave no two students with the same name and id."""
    alike = Counter((composed(student.name), student.id) for student in students)
    taken = set()
    for student in students:
        if alike[composed(student.name), student.id] == 1:
            student.name = composed(student.name)
        while student.label in taken:
            student.name += " (another)"
        taken.add(student.label)
