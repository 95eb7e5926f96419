"""Grade a class: the same judge as `check`, for each student, with everything written to one folder."""

import contextlib
import hashlib
import os
import queue
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from pyport.bridge.locate import find_octave
from pyport.checking import PathLike, settings
from pyport.classroom.roster import Roster, read_roster
from pyport.classroom.store import Store
from pyport.classroom.systems import Student
from pyport.errors import PyportError
from pyport.exercise import answers
from pyport.exercise.model import Exercise
from pyport.handin.files import CODE_LIMITS, UNREADABLE, HandIn, folder_entries, gather, zip_entries
from pyport.judge.verdict import judge
from pyport.preparation import chosen_exercise, with_answers
from pyport.report import gradebook, pages
from pyport.report.gradebook import Record
from pyport.resources import PACKAGE
from pyport.result import MEANINGS, Finding, Result
from pyport.sandbox.host import Sandbox
from pyport.sandbox.limits import Limits


@dataclass(frozen=True)
class Grades:
    results: list[Record]  # as in results.json
    system: str  # canvas, moodle, blackboard, gradescope or folder
    unassigned: list[str]
    checked: int  # the others were unchanged since the last run
    files: list[Path]
    kept: list[tuple[Path, Path]]  # a file that was not ours to replace, and where the new one went

    def __str__(self) -> str:
        counts = Counter(record["verdict"] for record in self.results)
        verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in MEANINGS if counts[verdict])
        lines = [
            f"{len(self.results)} students ({self.system}): {verdicts}",
            f"{self.checked} checked, {len(self.results) - self.checked} unchanged since the last run",
        ]
        if self.unassigned:
            lines.append(
                f"Belonging to nobody: {', '.join(self.unassigned[:10])}{', ...' * (len(self.unassigned) > 10)}"
            )
        return "\n".join(lines + [f"Wrote {file}" for file in self.files])


def grade(
    source: PathLike,
    out: PathLike,
    *,
    exercise: PathLike | None = None,
    points: Mapping[str, float] | None = None,
    assignment: str | None = None,
    jobs: int | None = None,
    python: PathLike | None = None,
    trust: bool = False,
    seed: int | None = None,
    timeout: float = Limits.seconds,
    memory: int = Limits.megabytes,
) -> Grades:
    """Judge every hand-in in a folder or a bulk download, and write the gradebook and pages to `out`."""
    if jobs is not None and jobs < 1:
        raise PyportError("jobs must be at least 1.")
    folder, options = Path(out), settings(python, trust, timeout, memory, source, out, exercise)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.ExitStack() as stack:
        roster = stack.enter_context(_opened(Path(source), folder))
        count = min(jobs or min(cores + 1, 8), len(roster.students))  # one more fills the gaps between calls
        sandboxes = [stack.enter_context(Sandbox(options)) for _ in range(count)]
        task = with_answers(chosen_exercise(exercise, seed, points), sandboxes[0])
        store = stack.enter_context(Store(folder))
        run = _Run(task, store, sandboxes)
        records = run.everyone(roster.students)
        written = _write_reports(store, roster, records, task.title, assignment or task.title)
        store.remove_except({*written, *(record["feedback"] for record in records)})
    kept = [(folder / theirs, folder / ours) for theirs, ours in sorted(store.kept)]
    return Grades(records, roster.system, roster.strays, len(run.checked), [folder / name for name in written], kept)


@contextlib.contextmanager
def _opened(source: Path, out: Path) -> Iterator[Roster]:
    if source.is_dir():
        among = out.resolve().is_relative_to(source.resolve()) and not (out / ".pyport").is_dir()
        if out.resolve() == source.resolve() or (among and any(file.suffix in CODE_LIMITS for file in out.rglob("*"))):
            raise PyportError("The output folder must not be one that holds hand-ins.")
        earlier = {state.parent.resolve() for state in source.glob("*/.pyport")}
        roster = read_roster(folder_entries(source, {out.resolve(), *earlier}))
        files = [entry.origin for student in roster.students for entry in student.entries]
        if len(files) == 1 and zipfile.is_zipfile(source / files[0]):
            raise PyportError(
                f"{source} holds only {files[0]}. If that is the download, give the zip itself; "
                "if it is one hand-in, use `pyport check`."
            )
        yield roster
        return
    if not source.exists():
        raise PyportError(f"There is no file or folder {source}.")
    try:
        archive = zipfile.ZipFile(source)
    except UNREADABLE as error:
        raise PyportError(f"{source} is neither a folder nor a whole zip: {error}.") from None
    with archive:
        yield read_roster(zip_entries(archive))


class _Run:
    def __init__(self, exercise: Exercise, store: Store, sandboxes: Sequence[Sandbox]) -> None:
        self.exercise, self.store, self.sandboxes = exercise, store, sandboxes
        self.checked: list[str] = []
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
        handin = gather(_submission(student), student.entries)
        fingerprint = _fingerprint(self._basis, student, handin)
        if known := self.store.recall(student.source, fingerprint):
            return known
        result = self._judged(handin)
        if self._stopped:  # its process was killed, so the result means nothing
            raise PyportError("The run was stopped.")
        if student.superseded:
            message = f"A later upload replaces {', '.join(student.superseded)}."
            result.findings.append(Finding("earlier-attempt", message, note=True))
        page = self.store.write(_page_name(student), pages.feedback(result, student.name).encode())
        record = {
            "student": student.name,
            "id": student.id,
            "late": student.late,
            **result.to_json(),
            "feedback": page,
        }
        self.store.remember(student.source, fingerprint, record)
        self.checked.append(student.source)
        return record

    def _judged(self, handin: HandIn) -> Result:
        sandbox = self._idle.get()
        try:
            return judge(handin, self.exercise, sandbox)
        finally:
            self._idle.put(sandbox)


def _submission(student: Student) -> str:
    return student.entries[0].path if len(student.entries) == 1 else student.name


def _page_name(student: Student) -> str:
    """Readable, valid on any system, and unique even where letter case is ignored."""
    words = "-".join(re.findall(r"[^\W_]+", f"{student.name[:40]} {student.id[:20]}")).encode()[:150]
    return f"feedback/{words.decode(errors='ignore')}-{hashlib.sha256(student.source.encode()).hexdigest()[:8]}.html"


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


def _write_reports(store: Store, roster: Roster, records: list[Record], title: str, assignment: str) -> list[str]:
    written = [
        store.write("index.html", pages.overview(title, records, roster.strays).encode()),
        store.write("grades.csv", gradebook.grades(records)),
    ]
    if roster.system == "canvas":
        written.append(store.write("canvas-import.csv", gradebook.canvas(records, assignment)))
    elif roster.system == "moodle":
        written.append(store.write("moodle-import.csv", gradebook.moodle(records)))
    written.append(store.write("results.json", gradebook.results(records, roster.strays)))
    written.append(store.write("junit.xml", gradebook.junit(records, title)))
    return written
