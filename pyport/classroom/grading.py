"""Grade a class: the same judge as `check`, for each student, with everything written to one folder."""

import contextlib
import hashlib
import os
import queue
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from tqdm import tqdm

from pyport.bridge.locate import find_octave
from pyport.checking import PathLike, settings
from pyport.classroom.plan import Request, planned
from pyport.classroom.publishing import publish
from pyport.classroom.store import Store
from pyport.classroom.student import Label, Student
from pyport.errors import PyportError
from pyport.exercise import answers
from pyport.exercise.model import Exercise
from pyport.findings import finding
from pyport.handin.files import HandIn, composed, gather
from pyport.judging import judge
from pyport.preparation import with_answers
from pyport.report import pages
from pyport.report.gradebook import Record
from pyport.report.summary import Grades
from pyport.resources import PACKAGE
from pyport.result import Result
from pyport.running.sandboxed import SandboxRunner
from pyport.sandbox.host import Sandbox
from pyport.sandbox.limits import Limits


def grade(
    source: PathLike,
    out: PathLike,
    *,
    exercise: PathLike | None = None,
    points: Mapping[str, float] | None = None,
    assignment: str | None = None,
    system: str | None = None,
    worksheet: PathLike | None = None,
    drop_absent: bool = False,
    jobs: int | None = None,
    python: PathLike | None = None,
    sandbox: str = "auto",
    trust: bool = False,
    seed: int | None = None,
    timeout: float = Limits.seconds,
    memory: int = Limits.megabytes,
) -> Grades:
    """Judge every hand-in in a folder or a bulk download, and write the gradebook and pages to `out`.

    Students who are in `out` already but not in `source` are kept, unless `drop_absent`.
    """
    if jobs is not None and jobs < 1:
        raise PyportError("jobs must be at least 1.")
    options = settings(python, trust, timeout, memory, source, out, exercise, worksheet, kind=sandbox)
    request = Request(Path(source), Path(out), exercise, seed, points, assignment, system, worksheet, drop_absent)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.ExitStack() as stack:
        plan = stack.enter_context(planned(request))
        count = min(jobs or min(cores + 1, 8), len(plan.students))  # one more fills the gaps between calls
        sandboxes = [stack.enter_context(Sandbox(options)) for _ in range(count)]
        task = with_answers(plan.exercise, sandboxes[0])
        store = stack.enter_context(Store(request.out))
        plan.require_current(store)
        run = _Run(task, store, sandboxes, plan.before)
        return publish(plan, run.everyone(plan.students), len(run.checked), store)


def _is_lasting(result: Result) -> bool:
    """A fault of the machine or of pyport says nothing about the hand-in, so the next run must try again."""
    return not any(finding.code in ("interrupted", "internal-error") for finding in result.findings)


class _Run:
    def __init__(
        self, exercise: Exercise, store: Store, sandboxes: Sequence[Sandbox], before: Mapping[Label, Record]
    ) -> None:
        self.exercise, self.store, self.sandboxes, self.before = exercise, store, sandboxes, before
        self.checked: list[Label] = []
        self._idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
        for sandbox in sandboxes:
            self._idle.put(sandbox)
        self._basis = _basis(exercise, sandboxes[0])
        self._stopped = False

    def everyone(self, students: Sequence[Student]) -> list[Record]:
        with ThreadPoolExecutor(len(self.sandboxes)) as pool:
            try:
                futures = [pool.submit(self._one, student) for student in students]
                for done in tqdm(as_completed(futures), total=len(futures), unit=" hand-ins", disable=None):
                    done.result()
                return [future.result() for future in futures]
            except BaseException:
                self._stopped = True
                pool.shutdown(wait=False, cancel_futures=True)
                for sandbox in self.sandboxes:
                    sandbox.interrupt()
                raise

    def _one(self, student: Student) -> Record:
        before = self.before.get(student.label)
        name, page = _submission(student), _page_name(student, before)
        handin = HandIn(name, refusal=student.refusal) if student.refusal else gather(name, student.entries)
        fingerprint = _fingerprint(self._basis, student, handin)
        known = self.store.memory.recall(page, fingerprint)
        if known and os.path.isfile(os.path.join(self.store.folder, known["feedback"])):
            return before if before == known else known  # so that a large class is in memory only once
        result = self._judged(handin)
        if self._stopped:  # its process was killed, so the result means nothing
            raise PyportError("The run was stopped.")
        if student.superseded:
            result.findings.append(finding("earlier-attempt", files=", ".join(student.superseded)))
        self.store.memory.forget(page)  # what was remembered goes with the page that is now replaced
        record = {
            "student": student.name,
            "id": student.id,
            "late": student.late,
            **result.to_json(),
            "feedback": self.store.write(page, pages.feedback(result, student.name, student.id).encode()),
        }
        if _is_lasting(result):
            self.store.memory.remember(page, fingerprint, record)
        self.checked.append(student.label)
        return record

    def _judged(self, handin: HandIn) -> Result:
        sandbox = self._idle.get()
        try:
            return judge(handin, self.exercise, SandboxRunner(sandbox))
        finally:
            self._idle.put(sandbox)


def _submission(student: Student) -> str:
    return composed(student.entries[0].path) if len(student.entries) == 1 else student.name


def _page_name(student: Student, before: Record | None) -> str:
    """Readable, valid on any system, and unique even where letter case is ignored. Once given, it stays."""
    if before:
        return re.sub(r"\.new\d*\.html$", ".html", before["feedback"])
    words = "-".join(re.findall(r"[^\W_]+", f"{student.name[:40]} {student.id[:20]}")).encode()[:150]
    mark = hashlib.sha256(ascii(student.label).encode()).hexdigest()[:8]
    return f"feedback/{words.decode(errors='ignore')}-{mark}.html"


def _basis(exercise: Exercise, sandbox: Sandbox) -> bytes:
    """A digest of all that a result rests on besides the hand-in: pyport, the exercise, options and libraries."""
    digest = hashlib.sha256()
    for file in sorted(file for pattern in ("*.py", "*.html", "*.m") for file in PACKAGE.rglob(pattern)):
        digest.update(file.read_bytes())
    # Installing or removing a package changes the time of its folder.
    libraries = [(path, os.stat(path).st_mtime_ns) for path in sandbox.libraries() if os.path.exists(path)]
    options = sandbox.settings.python, sandbox.settings.trust, sandbox.settings.limits
    scoring = [function.parts for function in exercise.functions], exercise.tolerance
    digest.update(repr((answers.key(exercise), scoring, options, libraries, find_octave())).encode())
    return digest.digest()


def _fingerprint(basis: bytes, student: Student, handin: HandIn) -> str:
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
    digest = hashlib.sha256(basis + ascii((about, [(name, len(content)) for name, content in files])).encode())
    for _, content in files:
        digest.update(content)
    return digest.hexdigest()
