"""Gradescope: `submission_<number>/<path>`, and a file that says who handed in each."""

import base64
import re
from collections import Counter, defaultdict

from pyport.classroom import contents
from pyport.classroom.student import Hints, Reading, Student
from pyport.errors import PyportError
from pyport.handin.files import MB, Entry

METADATA = "submission_metadata.yml"
_NAME = re.compile(r"(?s)(?P<folder>submission_\d+)/(?P<file>.*)")


def read(entries: list[Entry], hints: Hints) -> Reading:
    files: dict[str, list[tuple[str, Entry]]] = defaultdict(list)
    described: dict[str, list[dict[str, str]]] = {}
    for entry in entries:
        if match := _NAME.fullmatch(entry.path):
            files[match["folder"]].append((match["file"], entry))
        elif entry.path == METADATA:
            described = _submitters(entry)
    students: dict[tuple[str, str, str], Student] = {}
    for folder in sorted({*files, *described}, key=lambda name: int(name.partition("_")[2]), reverse=True):
        people = described.get(folder) or [{"name": folder, "sid": folder.partition("_")[2]}]
        # An sid is typed in by people, and so may be shared or missing. Only those who agree in everything are one.
        for name, sid, email in {(p.get("name", ""), p.get("sid", ""), p.get("email", "")) for p in people}:
            key = name, sid, email or ("" if sid else folder)
            has_later = key in students
            student = students.setdefault(key, Student(name or sid or email or folder, sid or email))
            for path, entry in files[folder]:
                student.set_aside(entry) if has_later else student.take(entry, path)
    labels = Counter(student.label for student in students.values())
    for (_, _, mark), student in students.items():
        if labels[student.label] > 1:
            student.name += f" ({mark})"
    return Reading(list(students.values()))


def _submitters(entry: Entry) -> dict[str, list[dict[str, str]]]:
    """The people behind each submission."""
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
            folder: [{key.lstrip(":"): str(value) for key, value in person.items()} for person in about[":submitters"]]
            for folder, about in tree.items()
            if _NAME.fullmatch(folder + "/")
        }
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise PyportError(f"{METADATA} is not as Gradescope writes it: {error}") from None
