"""How each course system names the files in a bulk download."""

import base64
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from pyport.errors import PyportError
from pyport.handin.files import CODE_LIMITS, MB, UNREADABLE, Entry

_CANVAS = re.compile(
    r"(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
_MOODLE = re.compile(r"(?P<name>[^/]+)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext|comments)(?:_/|_|/)(?P<file>.*)")
_BLACKBOARD = re.compile(r"(?P<owner>[^/]+_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_GRADESCOPE = re.compile(r"(?P<folder>submission_\d+)/(?P<file>.*)")
_METADATA = "submission_metadata.yml"


@dataclass
class Student:
    name: str
    id: str = ""
    late: bool = False
    source: str = ""  # what tells this student from every other in the download
    entries: list[Entry] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)


# Each reader gives the students that it recognises, and the entries that it used.
Reading = tuple[list[Student], list[Entry]]


def _matches(pattern: re.Pattern[str], entries: list[Entry]) -> list[tuple[re.Match[str], Entry]]:
    return [(match, entry) for entry in entries if (match := pattern.fullmatch(entry.path))]


def _canvas(entries: list[Entry]) -> Reading:
    matches = _matches(_CANVAS, entries)
    if len({(match["id"], match["name"]) for match, _ in matches}) > len({match["id"] for match, _ in matches}):
        return [], []  # several names share the number, so it is a year or the like, and no id
    students: dict[str, Student] = {}
    for match, entry in sorted(matches, key=lambda pair: -int(pair[0]["upload"] or 0)):
        student = students.setdefault(match["id"], Student(match["name"], match["id"], source=match["id"]))
        student.late |= bool(match["late"])
        own = replace(entry, path=match["file"] or match["typed"], age=len(student.entries))
        # Canvas numbers a file that is uploaded again, which would break the imports between files.
        name = re.sub(r"-\d+(?=\.\w+$)", "", own.path)
        later = next((other for other in student.entries if other.path == name), None)
        if later is None:
            student.entries.append(replace(own, path=name))
        elif own.path != name and _are_parts(own, later):
            student.entries.append(own)
        else:
            student.superseded.append(entry.path)
    return list(students.values()), [entry for _, entry in matches]


def _are_parts(*files: Entry) -> bool:
    """Whether part-1.py and part-2.py hold different functions, and so are no two attempts at one file."""
    first, second = (set(re.findall(r"\bdef (\w+)", _text(file, CODE_LIMITS[".ipynb"]))) for file in files)
    return bool(first and second and first.isdisjoint(second))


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

    loader = type("Loader", (getattr(yaml, "CBaseLoader", yaml.BaseLoader),), {})
    # Ruby may write a name that is not ASCII as !binary.
    yaml.add_constructor("!binary", lambda _, node: base64.b64decode(node.value).decode(errors="replace"), loader)
    try:
        # The base loader makes only text, lists and dicts, so an id keeps its leading zeros.
        tree = yaml.load(_text(entry, 200 * MB), loader)
        return {
            folder: [{key.lstrip(":"): str(value) for key, value in person.items()} for person in about[":submitters"]]
            for folder, about in tree.items()
            if _GRADESCOPE.fullmatch(folder + "/")
        }
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise PyportError(f"{_METADATA} is not as Gradescope writes it: {error}") from None


SYSTEMS: dict[str, Callable[[list[Entry]], Reading]] = {
    "moodle": _moodle,
    "blackboard": _blackboard,
    "gradescope": _gradescope,
    "canvas": _canvas,
}
