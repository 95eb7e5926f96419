"""A plain folder, with a file, a folder or a zip for each student."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from pyport.classroom.downloads import contents
from pyport.classroom.student import Reading, Student
from pyport.handin.files import DATA_SUFFIXES, ENVIRONMENT_MARK, Entry, is_litter

_NOT_A_STUDENT = re.compile(r"(?i)(readme|index|licen[cs]e|notes|requirements|grades|roster|ex\d+(data\d)?)\.\w+")
_TABLES = (*DATA_SUFFIXES[1:], ".xlsx")
# Any other ending may be part of the name, as in j.doe.
_ENDING = re.compile(
    r"(?i)(\.tar)?\.(py|ipynb|m|mlx|zip|rar|7z|tar|t?gz|bz2|xz|pdf|docx?|odt|rtf|pages|txt|md|html?|png|jpe?g)$"
)


def tops(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """The files and folders at this level that may be someone's, each with all that is in it."""
    found = defaultdict(list)
    for entry in entries:
        found[entry.path.partition("/")[0]].append(entry)
    return {name: inside for name, inside in found.items() if not is_litter(name) and not _is_environment(name, inside)}


def work(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """Those of them that may hold code."""
    return {name: inside for name, inside in tops(entries).items() if is_folder(inside) or contents.is_work(name)}


def is_folder(inside: list[Entry]) -> bool:
    return any("/" in entry.path for entry in inside)


def owner(name: str, inside: list[Entry]) -> str:
    """a/, a.py and a.pdf are all a's."""
    return name if is_folder(inside) else _ENDING.sub("", name)


def _is_environment(name: str, inside: list[Entry]) -> bool:
    """Whether it is the assistant's own virtual environment, and not a student's folder that has one."""
    files = (entry.path for entry in inside if not entry.path.endswith("/") and "/." not in entry.path)
    return "env" in name.lower() and list(files) == [f"{name}/{ENVIRONMENT_MARK}"]


def read(entries: list[Entry]) -> Reading:
    students: dict[str, Student] = {}
    found = {
        name: inside
        for name, inside in tops(entries).items()
        if is_folder(inside) or not (_NOT_A_STUDENT.fullmatch(name) or name.lower().endswith(_TABLES))
    }
    owner_of = {name: owner(name, inside) for name, inside in found.items()}
    owners = set(owner_of.values())
    for name, inside in found.items():
        whose = owner_of[name]
        if whose == name and not is_folder(inside) and inside[0].link is None:
            stem = posixpath.splitext(name)[0]
            whose = stem if stem in owners else name  # a.bak beside a.py
        student = students.setdefault(whose, Student(whose))
        for entry in inside:
            student.take(entry, entry.path.partition("/")[2] if "/" in entry.path else name)
    return Reading(list(students.values()))
