"""All that is settled, and can be refused, before the output folder is touched."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from pyport.checking import PathLike
from pyport.classroom.downloads.opening import opened
from pyport.classroom.matching import match
from pyport.classroom.output import consistency
from pyport.classroom.output.earlier import read_earlier, stamp
from pyport.classroom.output.store import Store
from pyport.classroom.scores.decisions import Decisions, read_decisions
from pyport.classroom.scores.lateness import LateRule, late_rule
from pyport.classroom.student import Hints, Student
from pyport.classroom.uploads.participants import Participants, find_participants
from pyport.classroom.uploads.worksheet import read_worksheet
from pyport.errors import PyportError
from pyport.exercise.model import Exercise
from pyport.preparation import chosen_exercise
from pyport.report.gradebook import Book, Label, Record, label_of


@dataclass(frozen=True)
class Request:
    source: Path
    out: Path
    exercise: PathLike | None
    seed: int | None
    points: Mapping[str, float] | None
    assignment: str | None
    system: str | None
    worksheet: PathLike | None
    drop_absent: bool
    late_penalty: str | None
    due: str | None


@dataclass(frozen=True)
class Plan:
    exercise: Exercise
    students: list[Student]  # those to judge
    before: dict[Label, Record]  # what they had at the last run
    book: Book  # the class without them: its records are those who are kept
    dropped: list[Record]
    participants: Participants | None
    decisions: Decisions
    late_rule: LateRule
    notes: list[str]
    stamp: object

    def require_current(self, store: Store) -> None:
        """The plan was made before the folder was locked."""
        if stamp(store.folder) != self.stamp:
            raise PyportError(f"Another pyport has just written to {store.folder}. Run the same command again.")


@contextlib.contextmanager
def planned(request: Request) -> Iterator[Plan]:
    """The download stays open meanwhile."""
    seen, earlier = stamp(request.out), read_earlier(request.out, request.drop_absent)
    with opened(request.source, request.out, _hints(request, earlier)) as roster:
        matching = match(roster, earlier, request.drop_absent)
        kept, dropped = ([], matching.absent) if request.drop_absent else (matching.absent, [])
        exercise, notes = _exercise(request, earlier, kept)
        labels = [*(student.label for student in roster.students), *map(label_of, kept)]
        book = Book(kept, roster.strays, matching.system, exercise.title, exercise.points, request.assignment or "")
        if earlier and matching.system == earlier.system:
            book = replace(book, assignment=book.assignment or earlier.assignment, teams=earlier.teams)
        if earlier and kept:  # the rule for lateness is the whole class's, as the points are
            strays = sorted({*earlier.strays, *book.strays})
            book = replace(book, strays=strays, late_penalty=earlier.late_penalty, due=earlier.due)
        book = replace(book, late_penalty=request.late_penalty or book.late_penalty, due=request.due or book.due)
        max_score = round(sum(book.points.values()), 6)
        rule = late_rule(book.late_penalty, book.due, book.system, max_score)
        participants = None
        if request.worksheet is not None:
            sheet = read_worksheet(Path(request.worksheet))
            participants = find_participants(sheet, labels, book.system, max_score)
            book = replace(book, teams=participants.teams)
        elif book.system == "moodle" and not all(id_ for _, id_ in labels):  # only a team can be without an id
            book = replace(book, teams=True)
        decisions = read_decisions(request.out, labels, max_score)
        yield Plan(
            exercise, roster.students, matching.before, book, dropped, participants, decisions, rule, notes, seen
        )


def _hints(request: Request, earlier: Book | None) -> Hints:
    # 0.1, which wrote down no points, took some names for Canvas's that are not. Its reading settles nothing.
    if not earlier or request.drop_absent or (earlier.system == "canvas" and not earlier.points):
        return Hints(request.system)
    return Hints(request.system, set(map(label_of, earlier.records)))


def _exercise(request: Request, earlier: Book | None, kept: list[Record]) -> tuple[Exercise, list[str]]:
    """The exercise, with the class's points if only some of the class is here and no points are given."""
    exercise, notes = chosen_exercise(request.exercise, request.seed, request.points), []
    if earlier:
        consistency.require_same_exercise(exercise, earlier, kept)
        if kept and not request.points and earlier.points and earlier.points != exercise.points:
            exercise = chosen_exercise(request.exercise, request.seed, earlier.points)
            notes.append(f"The points are the class's: {consistency.points_text(earlier.points)}.")
        consistency.require_same_points(exercise.points, earlier, kept)
    return exercise, notes
