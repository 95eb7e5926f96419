"""Digests that tell whether a result still holds."""

import hashlib
import os
import zlib

from pyport.bridge.locate import find_octave
from pyport.classroom.downloads.contents import is_work
from pyport.classroom.marking import Marker
from pyport.classroom.student import Student
from pyport.exercise import answers, hiding
from pyport.handin.files import MAX_READ, UNREADABLE, Entry, HandIn
from pyport.resources import PACKAGE
from pyport.sandbox.host import Sandbox


def of_run(marker: Marker, sandbox: Sandbox) -> bytes:
    """All that a result rests on besides the hand-in: pyport, the exercise, options and libraries."""
    digest, exercise = hashlib.sha256(), marker.exercise
    for file in sorted(file for pattern in ("*.py", "*.html", "*.m") for file in PACKAGE.rglob(pattern)):
        digest.update(file.read_bytes())
    # Installing or removing a package changes the time of its folder.
    libraries = [(path, os.stat(path).st_mtime_ns) for path in sandbox.libraries() if os.path.exists(path)]
    options = sandbox.settings.python, sandbox.settings.trust, sandbox.settings.limits, marker.show_fix
    scoring = [function.parts for function in exercise.functions], exercise.tolerance, exercise.title
    rules = answers.key(hiding.visible(exercise)), exercise.withheld, exercise.needs_python
    examined = [(f.tolerance, f.meaning, [each.case.label for each in f.varied]) for f in exercise.functions]
    digest.update(repr((answers.key(exercise), rules, examined, scoring, options, libraries, find_octave())).encode())
    return digest.digest()


def of_work(student: Student, handin: HandIn) -> str:
    """What a person saw when they decided, whatever the files were called."""
    files = [*handin.code.values(), *handin.data.values()]
    digests = [hashlib.sha256(content).hexdigest() for content in files]
    for entry in (
        entry for entry in student.entries if entry.path not in handin.code and entry.path not in handin.data
    ):
        if not handin.code:
            digests.append(_of_entry(entry))
        elif not is_work(entry.path):  # beside code, a report's size will do: reading a class's reports is slow
            digests.append(str(entry.size))
    return hashlib.sha256(ascii(sorted(digests)).encode()).hexdigest()[:32]


def _of_entry(entry: Entry) -> str:
    try:
        return hashlib.sha256(entry.read()).hexdigest() if entry.size <= MAX_READ else str(entry.size)
    except UNREADABLE:
        return str(entry.size)


def of_result(run: bytes, student: Student, handin: HandIn, work: str) -> str:
    # `work` knows the contents, and these tell which file has which.
    files = [(name, len(content), zlib.crc32(content)) for name, content in (handin.code | handin.data).items()]
    about = _who(student), work, sorted(files), handin.name, handin.others, handin.refusal, handin.ages
    return hashlib.sha256(run + ascii(about).encode()).hexdigest()


def of_place(run: bytes, student: Student, zip_stamp: object) -> str:
    """While the download's zip is untouched, the same members are the same hand-in, and need not be unpacked."""
    members = [(entry.origin, entry.path, entry.age) for entry in student.entries]
    about = zip_stamp, _who(student), student.refusal, members
    return hashlib.sha256(run + ascii(about).encode()).hexdigest() if zip_stamp else ""


def _who(student: Student) -> object:
    return student.label, student.late, student.handed_in, student.team, student.superseded, student.uploads
