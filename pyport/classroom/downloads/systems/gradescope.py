"""Gradescope: `submission_<number>/<path>`, and a file that says who handed in each."""

import base64
import re
from collections import Counter, defaultdict
from datetime import UTC, datetime

from pyport.classroom.downloads import contents
from pyport.classroom.student import Hints, Reading, Student
from pyport.errors import PyportError
from pyport.handin.files import MB, Entry

METADATA = "submission_metadata.yml"
_NAME = re.compile(r"(?s)(?P<folder>submission_\d+)/(?P<file>.*)")


def read(entries: list[Entry], hints: Hints) -> Reading:
    files: dict[str, list[tuple[str, Entry]]] = defaultdict(list)
    described: dict[str, tuple[list[dict[str, str]], datetime | None]] = {}
    for entry in entries:
        if match := _NAME.fullmatch(entry.path):
            files[match["folder"]].append((match["file"], entry))
        elif entry.path == METADATA:
            described = _submitters(entry)
    students: dict[tuple[str, str, str], Student] = {}
    for folder in sorted({*files, *described}, key=lambda name: int(name.partition("_")[2]), reverse=True):
        people, time = described.get(folder, ([], None))
        people = people or [{"name": folder, "sid": folder.partition("_")[2]}]
        # An sid is typed in by people, and so may be shared or missing. Only those who agree in everything are one.
        for name, sid, email in {(p.get("name", ""), p.get("sid", ""), p.get("email", "")) for p in people}:
            key = name, sid, email or ("" if sid else folder)
            has_later = key in students
            team = folder if len(people) > 1 else ""
            new = Student(name or sid or email or folder, sid or email, handed_in=time, team=team)
            student = students.setdefault(key, new)
            for path, entry in files[folder]:
                student.set_aside(entry) if has_later else student.take(entry, path)
    labels = Counter(student.label for student in students.values())
    for (_, _, mark), student in students.items():
        if labels[student.label] > 1:
            student.name += f" ({mark})"
    return Reading(list(students.values()))


def _submitters(entry: Entry) -> dict[str, tuple[list[dict[str, str]], datetime | None]]:
    """The people behind each submission, and its time."""
    import yaml

    loader = type("Loader", (getattr(yaml, "CBaseLoader", yaml.BaseLoader),), {})
    # Ruby may write a name that is not ASCII as !binary.
    yaml.add_constructor(
        "!binary", lambda _, node: base64.b64decode(node.value).decode(errors="backslashreplace"), loader
    )
    # Each submission is written on its own, and may bring the marks that start and end a whole document.
    text = re.sub(r"(?m)^(\.\.\.|---)[ \r]*$", "", contents.text(entry, 200 * MB))
    try:
        # The base loader makes only text, lists and dicts, so an id keeps its leading zeros.
        tree = yaml.load(text, loader)
        return {
            folder: (
                [{key.lstrip(":"): str(value) for key, value in person.items()} for person in about[":submitters"]],
                _time(str(about.get(":created_at"))),
            )
            for folder, about in tree.items()
            if _NAME.fullmatch(folder + "/")
        }
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise PyportError(f"{METADATA} is not as Gradescope writes it: {error}") from None


def _time(written: str) -> datetime | None:
    """YAML puts a space before the zone, and means UTC where there is none."""
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[-+Z])", "", written)).replace(microsecond=0)
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
