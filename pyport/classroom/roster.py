"""Who handed in what: a folder of students, or a course system's bulk download."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from pyport.errors import PyportError
from pyport.handin.files import CODE_LIMITS, DATA_SUFFIXES, MB, UNREADABLE, Entry, leaves

_CANVAS = re.compile(
    r"(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?:(?P<upload>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
_MOODLE = re.compile(r"(?P<name>[^/]+)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext|comments)(?:_/|_|/)(?P<file>.*)")
_BLACKBOARD = re.compile(r"(?P<owner>[^/]+_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_GRADESCOPE = re.compile(r"(?P<folder>submission_\d+)/(?P<file>.*)")
_METADATA = "submission_metadata.yml"
_NOT_A_STUDENT = re.compile(r"(?i)(readme|index|licen[cs]e|notes|requirements|grades|roster|ex1data\d)\.\w+")


@dataclass
class Student:
    name: str
    id: str = ""
    late: bool = False
    source: str = ""  # what tells this student from every other in the download
    entries: list[Entry] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Roster:
    system: str
    students: list[Student]
    strays: list[str]


# Each reader gives the students that it recognises, and the entries that it used.
Reading = tuple[list[Student], list[Entry]]


def read_roster(entries: Iterable[Entry], is_archive: bool) -> Roster:
    every = sorted(entries, key=lambda entry: entry.path)
    safe = [entry for entry in every if not leaves(entry.origin)]
    unwrapped = _unwrapped(safe)
    unsafe = [entry.origin for entry in every if leaves(entry.origin)]
    for system, reader in _SYSTEMS.items():
        # Zipping a folder wraps it in its name, but a folder that was named itself holds the students.
        inside = safe if system == "folder" and not is_archive else unwrapped
        students, used = reader(inside)
        claimed = {entry.origin for entry in used}
        left = [entry for entry in inside if entry.origin not in claimed]
        # A few files named like a system's do not make a folder of students that system's download.
        if students and (system == "folder" or len(_tops(used)) >= len(_tops(filter(_may_be_work, left)))):
            students.sort(key=lambda student: (student.name.casefold(), student.id, student.source))
            return Roster(system, students, [entry.origin for entry in left if not entry.path.endswith("/")] + unsafe)
    raise PyportError(
        "No hand-ins were found. Give a bulk download, or a folder with a file or folder for each student."
    )


def _tops(entries: Iterable[Entry]) -> set[str]:
    return {entry.path.partition("/")[0] for entry in entries}


def _may_be_work(entry: Entry) -> bool:
    return "/" in entry.path or _is_code(entry.path)


def _is_code(path: str) -> bool:
    return posixpath.splitext(path)[1].lower() in (*CODE_LIMITS, ".zip")


def _unwrapped(entries: list[Entry]) -> list[Entry]:
    """Leave out a folder that holds everything, unless it is the only student's own."""
    while len(tops := _tops(entries)) == 1 and all("/" in entry.path for entry in entries):
        top = tops.pop() + "/"
        inner = [replace(entry, path=entry.path[len(top) :]) for entry in entries if entry.path != top]
        own = any(pattern.fullmatch(top) for pattern in (_MOODLE, _GRADESCOPE))
        with_code = {entry.path.partition("/")[0] for entry in inner if "/" in entry.path and _is_code(entry.path)}
        if own or not inner or (len(with_code) < 2 and any(_is_exercise_file(entry.path) for entry in inner)):
            break
        entries = inner
    return entries


def _is_exercise_file(path: str) -> bool:
    return bool(re.fullmatch(r"(?i)(ex\w*\d\w*|main|compute_?cost|gradient_?descent)\.(py|ipynb|m)", path))


def _matches(pattern: re.Pattern[str], entries: list[Entry]) -> list[tuple[re.Match[str], Entry]]:
    return [(match, entry) for entry in entries if (match := pattern.fullmatch(entry.path))]


def _canvas(entries: list[Entry]) -> Reading:
    matches = _matches(_CANVAS, entries)
    students: dict[str, Student] = {}
    latest: dict[tuple[str, str], Entry] = {}
    for match, entry in sorted(matches, key=lambda pair: int(pair[0]["upload"] or 0)):
        student = students.setdefault(match["id"], Student(match["name"], match["id"], source=match["id"]))
        student.late |= bool(match["late"])
        # Canvas numbers a file that is uploaded again, which would break the imports between files.
        name = re.sub(r"-\d+(?=\.\w+$)", "", match["file"] or match["typed"])
        if earlier := latest.get((student.id, name)):
            student.superseded.append(earlier.path)
        latest[student.id, name] = entry
    for (id_, name), entry in latest.items():
        students[id_].entries.append(replace(entry, path=name))
    return list(students.values()), [entry for _, entry in matches]


def _moodle(entries: list[Entry]) -> Reading:
    matches = _matches(_MOODLE, entries)
    students: dict[str, Student] = {}
    for match, entry in matches:
        student = students.setdefault(match["id"], Student(match["name"], match["id"], source=match["id"]))
        if match["file"]:
            student.entries.append(replace(entry, path=match["file"]))
    return list(students.values()), [entry for _, entry in matches]


def _blackboard(entries: list[Entry]) -> Reading:
    matches = _matches(_BLACKBOARD, entries)
    attempts: dict[str, list[tuple[re.Match[str], Entry]]] = defaultdict(list)
    for match, entry in matches:
        attempts[match["owner"]].append((match, entry))
    # Both the assignment and a user name may hold underscores; only the assignment is shared.
    assignment = posixpath.commonprefix(list(attempts)).rpartition("_")[0]
    students = []
    for owner, files in attempts.items():
        user = owner[len(assignment) + 1 :] if assignment else owner.rpartition("_")[2]
        student = Student(user, user, source=owner)
        last = max(match["time"] for match, _ in files)
        for match, entry in files:
            if not match["file"]:
                if named := re.search(r"(?m)^Name:\s*(.*?)\s*\(([^()]+)\)\s*$", _text(entry, MB)):
                    student.name, student.id = named[1], named[2]
            elif match["time"] == last:
                student.entries.append(replace(entry, path=match["file"]))
            else:
                student.superseded.append(entry.path)
        students.append(student)
    return students, [entry for _, entry in matches]


def _text(entry: Entry, most_bytes: int) -> str:
    try:
        return entry.read().decode("utf-8-sig", errors="replace") if entry.size <= most_bytes else ""
    except UNREADABLE:
        return ""


def _gradescope(entries: list[Entry]) -> Reading:
    matches = _matches(_GRADESCOPE, entries)
    files: dict[str, list[Entry]] = defaultdict(list)
    for match, entry in matches:
        files[match["folder"]] += [replace(entry, path=match["file"])] if match["file"] else []
    metadata = [entry for entry in entries if entry.path == _METADATA]
    described = _submissions(metadata[0]) if metadata else {}
    students: dict[str, Student] = {}
    for folder in sorted({*files, *described}, key=lambda name: int(name.partition("_")[2])):
        for person in described.get(folder) or [{"name": folder, "sid": folder.partition("_")[2]}]:
            id_ = person.get("sid") or person.get("email") or ""
            source = person.get("email") or id_ or f"{folder} {person.get('name')}"
            superseded = [entry.origin for entry in students[source].entries] if source in students else []
            students[source] = Student(person.get("name") or id_, id_, False, source, files[folder], superseded)
    return list(students.values()), [entry for _, entry in matches] + metadata


def _submissions(entry: Entry) -> dict[str, list[dict[str, str]]]:
    """The submitters of each submission."""
    import yaml

    try:
        # The base loader makes only text, lists and dicts, so an id keeps its leading zeros.
        tree = yaml.load(_text(entry, 200 * MB), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return {
            folder: [{key.lstrip(":"): str(value) for key, value in person.items()} for person in about[":submitters"]]
            for folder, about in tree.items()
            if _GRADESCOPE.fullmatch(folder + "/")
        }
    except (yaml.YAMLError, AttributeError, LookupError, TypeError) as error:
        raise PyportError(f"{_METADATA} is not as Gradescope writes it: {error}") from None


def _folder(entries: list[Entry]) -> Reading:
    students: dict[str, Student] = {}
    used = []
    for entry in entries:
        top, slash, rest = entry.path.partition("/")
        stem, suffix = posixpath.splitext(top)
        if slash or not (_NOT_A_STUDENT.fullmatch(top) or suffix.lower() in (*DATA_SUFFIXES[1:], ".xlsx")):
            # alice.py and alice.pdf are one student's.
            name = top if slash or (entry.link is not None and not suffix) else stem.removesuffix(".tar")
            student = students.setdefault(name, Student(name, source=name))
            student.entries += [replace(entry, path=rest or top)] if rest or not slash else []
            used.append(entry)
    return list(students.values()), used


_SYSTEMS: dict[str, Callable[[list[Entry]], Reading]] = {
    "moodle": _moodle,
    "blackboard": _blackboard,
    "gradescope": _gradescope,
    "canvas": _canvas,
    "folder": _folder,
}
