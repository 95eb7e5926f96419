"""Digests that tell whether a result still holds."""

import hashlib
import os

from pyport.bridge.locate import find_octave
from pyport.classroom.marking import Marker
from pyport.classroom.student import Student
from pyport.exercise import answers
from pyport.handin.files import HandIn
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
    digest.update(repr((answers.key(exercise), scoring, options, libraries, find_octave())).encode())
    return digest.digest()


def of_result(run: bytes, student: Student, handin: HandIn) -> str:
    files = sorted((handin.code | handin.data).items())
    about = (
        student.name,
        student.id,
        student.late,
        student.superseded,
        handin.name,
        handin.others,
        handin.refusal,
        handin.ages,
    )
    digest = hashlib.sha256(run + ascii((about, [(name, len(content)) for name, content in files])).encode())
    for _, content in files:
        digest.update(content)
    return digest.hexdigest()
