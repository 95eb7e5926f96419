"""One record and one page for each student of a download: remembered from the last run, or made now."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from functools import partial

from pyport.classroom import fingerprints
from pyport.classroom.crew import Crew, hired
from pyport.classroom.marking import Marker, Paper
from pyport.classroom.output.store import Store
from pyport.classroom.student import Student
from pyport.classroom.uploads import feedback_zip
from pyport.handin.files import HandIn, composed, gather
from pyport.report.gradebook import Label, Record
from pyport.sandbox.host import Sandbox

# A fault of the machine or of pyport says nothing about the hand-in, so the next run must try again.
_TEMPORARY_FAULTS = ("interrupted", "internal-error")


class Run:
    def __init__(
        self, marker: Marker, sandbox: Sandbox, store: Store, before: Mapping[Label, Record], zip_stamp: object
    ) -> None:
        self._marker, self._sandbox, self._store, self._before = marker, sandbox, store, before
        self._basis, self._zip_stamp = fingerprints.of_run(marker, sandbox), zip_stamp

    def everyone(self, students: Sequence[Student], jobs: int | None) -> tuple[list[Record], int]:
        """Their records, and how many had to be checked."""
        remembered = [self._remembered(student) for student in students]
        waiting = [student for student, record in zip(students, remembered, strict=True) if not record]
        made: list[Record] = []
        if waiting:
            with hired(self._marker, self._sandbox, len(waiting), jobs) as crew:
                made = crew.each(partial(self._checked, crew), waiting)
        unused = iter(made)
        return [record or next(unused) for record in remembered], len(made)

    def _remembered(self, student: Student) -> Record | None:
        before = self._before.get(student.label)

        def fingerprint() -> str:
            handin = _handin(student)
            return fingerprints.of_result(self._basis, student, handin, fingerprints.of_work(student, handin))

        shortcut = fingerprints.of_place(self._basis, student, self._zip_stamp)
        known = self._store.memory.recall(page_name(student.label, before), fingerprint, shortcut)
        if not (known and os.path.isfile(os.path.join(self._store.folder, known["feedback"]))):
            return None
        return before if before == known else known  # so that a large class is in memory only once

    def _checked(self, crew: Crew, student: Student) -> Record:
        handin, before = _handin(student), self._before.get(student.label)
        page, work = page_name(student.label, before), fingerprints.of_work(student, handin)
        marked = crew.mark(Paper(student.name, student.id, handin, student.superseded))
        self._store.memory.forget(page)  # what was remembered goes with the page that is now replaced
        record = {
            "student": student.name,
            "id": student.id,
            "late": student.late,
            **marked.result,
            "feedback": self._store.write(page, marked.page),
            "digest": work,
            "likeness": marked.likeness,
            **({"handed_in": student.handed_in.isoformat()} if student.handed_in else {}),
            **({"team": student.team} if student.team else {}),
        }
        record |= feedback_zip.address(student, handin, record, before, self._store)
        if not any(finding["code"] in _TEMPORARY_FAULTS for finding in record["findings"]):
            fingerprint = fingerprints.of_result(self._basis, student, handin, work)
            shortcut = fingerprints.of_place(self._basis, student, self._zip_stamp)
            self._store.memory.remember(page, fingerprint, shortcut, record)
        return record


def _handin(student: Student) -> HandIn:
    name = composed(student.entries[0].path) if len(student.entries) == 1 else student.name
    return HandIn(name, refusal=student.refusal) if student.refusal else gather(name, student.entries)


def page_name(label: Label, before: Record | None) -> str:
    """Readable, valid on any system, and unique even where letter case is ignored. Once given, it stays."""
    if before:
        return re.sub(r"\.new\d*\.html$", ".html", before["feedback"])
    words = "-".join(re.findall(r"[^\W_]+", f"{label[0][:40]} {label[1][:20]}")).encode()[:150]
    mark = hashlib.sha256(ascii(label).encode()).hexdigest()[:8]
    return f"feedback/{words.decode(errors='ignore')}-{mark}.html"
