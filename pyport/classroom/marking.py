"""All the work on one student that takes time: judging the hand-in, and drawing its page."""

from dataclasses import dataclass

from pyport.classroom.copies import likeness
from pyport.exercise.model import Exercise
from pyport.findings import finding
from pyport.handin.files import HandIn
from pyport.judging import judge, unjudged
from pyport.report import pages
from pyport.report.gradebook import Record
from pyport.result import Result
from pyport.running.sandboxed import SandboxRunner
from pyport.sandbox.host import Sandbox


@dataclass(frozen=True)
class Paper:
    """One student's work, read into memory so that it can go to another process."""

    student: str
    id: str
    handin: HandIn
    superseded: list[str]


@dataclass(frozen=True)
class Marked:
    result: Record
    page: bytes
    likeness: str  # shared by copies


@dataclass(frozen=True)
class Marker:
    """What is the same for the whole class."""

    exercise: Exercise
    show_fix: bool = False

    def mark(self, paper: Paper, sandbox: Sandbox) -> Marked:
        result = judge(paper.handin, self.exercise, SandboxRunner(sandbox), show_fix=self.show_fix, in_class=True)
        return _marked(paper, result)

    def give_up(self, paper: Paper) -> Marked:
        """For a hand-in whose worker was killed twice."""
        return _marked(paper, unjudged(paper.handin, self.exercise, finding("interrupted")))


def _marked(paper: Paper, result: Result) -> Marked:
    if paper.superseded:
        result.findings.append(finding("earlier-attempt", files=", ".join(paper.superseded)))
    return Marked(result.to_json(), pages.feedback(result, paper.student, paper.id).encode(), likeness(paper.handin))
