"""An exercise as data. ex1, an exercise folder and a `compare` call all become one of these."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

from pyport.bridge import mfile
from pyport.errors import PyportError
from pyport.exercise.script import PART, Script
from pyport.guest.wire import Handle
from pyport.result import Chart, Place
from pyport.values.cases import Agrees, Case, Diagnosis, Observation, Role
from pyport.values.meaning import Meaning
from pyport.values.tolerance import Tolerance


@dataclass(frozen=True)
class Part:
    """One output, judged and scored on its own. A minor one that fails makes a hand-in partial, not wrong."""

    name: str
    points: float
    minor: bool = False


class Absence(Enum):
    """What it means when a hand-in lacks a function."""

    UNFINISHED = "essential"
    PARTIAL = "scored"
    NOTHING = "optional"  # and when it is there, it is reported without changing the verdict


class Knowledge:
    """What is known about one function beyond its folder. This base class knows nothing, and needs to know nothing.

    Patterns are matched against names in lower case without underscores.
    """

    names = ""  # the other names that it goes by
    variant_names = ""  # what marks a second version of it, or that version's file
    unrelated_names = ""  # what marks another algorithm
    other_names: Mapping[str, str] = {}  # of each parameter, element such as theta(1), and output
    column_labels: tuple[str, ...] = ()  # what an author may call each column of the main data file
    done_otherwise = ""  # code that shows the job being done, though in no form that was understood
    recorded_by = "", ""  # another function and its output, in which this one's results are recorded
    has_one_data_set = False  # whether its usual case has the very data that a program is meant to give it
    models_every_mistake = False  # whether `diagnose` replaces the diagnoses that hold for any exercise

    def answer(self, arguments: Sequence[Any]) -> tuple[Any, ...] | None:
        """The outputs for arguments that were never put to Octave, from a port that is tested against it."""
        return None

    def symmetric(self, case: Case, chance: random.Random) -> Case | None:
        """A case that no table of the public answers holds, but whose answer follows from Octave's exactly."""
        return None

    def condensed(self, case: Case) -> Case | None:
        """A case with the same answer, and so few examples that it is quick even for loops in plain Python."""
        return None

    def resized(self, arguments: Sequence[Any], rows: int, columns: int) -> tuple[Any, ...] | None:
        """Similar arguments, with a table of another size."""
        return None

    def further_data(self) -> Mapping[str, Any]:
        """By parameter, the columns of any other data set that the exercise has."""
        return {}

    def diverges(self, case: Case) -> bool:
        return False

    def stopped_early(self, case: Case, outputs: Sequence[Any], agrees: Agrees) -> bool:
        return False

    def diagnose(self, seen: Sequence[Observation], agrees: Agrees) -> list[Diagnosis]:
        return []

    def diagnose_error(self, message: str, case: Case) -> Diagnosis | None:
        return None

    def recorded_arguments(self, case: Case) -> list[tuple[Any, ...]]:
        """For a case of `recorded_by`, the arguments that this function gets for each entry of the record."""
        return []

    def is_right_in_record(self, seen: Sequence[Observation], found: Sequence[Diagnosis]) -> bool | None:
        """What the results and the mistakes of `recorded_by` say of this function's own formula."""
        return None

    def is_wrong_in_record(self, seen: Sequence[Observation], name: str) -> bool:
        """Whether a record of this name is meant to hold this function's results, and is far from doing so."""
        return False

    def locate(self, seen: Sequence[Observation], agrees: Agrees) -> str:
        """A sentence on where an unexplained difference begins."""
        return ""

    def charts(self, seen: Sequence[Observation]) -> list[Chart]:
        return []


@dataclass(frozen=True, eq=False)
class Varied:
    """A case that nobody wrote, made from one that was given."""

    case: Case
    doubt: str = ""  # why it cannot decide, if it cannot
    keeps_form: bool = True  # its sizes and counts are those given, so a port has no reason to refuse it


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    parameters: tuple[str, ...]
    outputs: tuple[str, ...]
    parts: tuple[Part, ...]
    cases: tuple[Case, ...]
    absence: Absence = Absence.PARTIAL
    knowledge: Knowledge = field(default_factory=Knowledge)
    tolerance: Tolerance | None = None  # in place of the exercise's
    meaning: Meaning | None = field(default_factory=Meaning)  # None where `knowledge` says how it may be written
    may_vary: bool = True
    for_handles: Mapping[str, str] = field(default_factory=dict)  # the .m files that its function handles call
    refused: tuple[Case, ...] = ()  # the calls on which Octave raises an error
    slow: tuple[Case, ...] = ()  # a script's calls that take too long to be made again, unless they are cut down
    varied: tuple[Varied, ...] = ()
    never_ran: tuple[Place, ...] = ()  # the original's lines that no deciding case reaches

    @property
    def scored(self) -> bool:
        return self.absence is not Absence.NOTHING

    def cases_for(self, *roles: Role) -> list[Case]:
        return [case for case in self.cases if case.role in roles]

    @property
    def usual_case(self) -> Case:
        return (self.cases_for(Role.USUAL) or self.cases)[0]


@dataclass(frozen=True, eq=False)
class Exercise:
    title: str
    sources: Mapping[str, str]  # the reference .m files
    data: Mapping[str, bytes]  # data files by relative path; the first is the main one
    setup: str
    functions: tuple[Function, ...]
    tolerance: Tolerance = field(default_factory=Tolerance)
    answers_file: Path | None = None
    exact_outputs: bool = False  # outputs in another order fail
    answered_by: str = ""
    needs_python: bool = False
    withheld: bool = False  # whether students may not see the .m files
    recorded_as: str = ""  # the key of its answers, once the .m files have been taken out
    built_in: bool = False  # ex1, or its handout
    unseeded: "Exercise | None" = None  # what it was before --seed
    script: Script | None = None  # from whose run the functions and their cases come

    def tolerance_of(self, function: Function) -> Tolerance:
        return function.tolerance or self.tolerance

    @property
    def points(self) -> dict[str, float]:
        """What each scored part is worth."""
        points = {part.name: part.points for function in self.functions if function.scored for part in function.parts}
        return points | ({PART: self.script.points.get(PART, 1)} if self.script and not self.script.only else {})


def signature_of(sources: Mapping[str, str], name: str) -> mfile.Signature:
    """The signature of a reference function, which must name what it takes and gives."""
    signature = mfile.signature(sources.get(name, ""))
    if signature is None:
        raise PyportError(f"there is no function file {name}.m")
    if not signature.outputs:
        raise PyportError(f"{name}.m has no outputs to compare")
    if "varargout" in signature.outputs or "varargin" in signature.parameters:
        raise PyportError(f"{name}.m uses varargin or varargout; name its parameters and outputs")
    return signature


def case_of(name: str, call: str) -> Case:
    """The case for a call written in Octave."""
    match = re.fullmatch(rf"\s*(?:([\w\s,~\[\]]+)=\s*)?{re.escape(name)}\s*\((.*)\)[\s;]*", call, re.DOTALL)
    if not match:
        raise PyportError(f"{call!r} is not of the form {name}(...)")
    return Case(match[2], call.strip(), asked=len(re.findall(r"\w+|~", match[1] or "")) or None)


def outputs_asked(signature: mfile.Signature, cases: Sequence[Case]) -> tuple[str, ...]:
    """Those that any of the calls asks for."""
    if too_many := [case for case in cases if (case.asked or 0) > len(signature.outputs)]:
        raise PyportError(f"{too_many[0].label} asks for more outputs than {signature.name}.m has")
    return signature.outputs[: max(case.asked or len(signature.outputs) for case in cases)]


def handle_texts(value: Any) -> list[str]:
    inner = value.captured if isinstance(value, Handle) else value if isinstance(value, dict) else {}
    own = [value.text] if isinstance(value, Handle) else []
    return own + [text for item in inner.values() for text in handle_texts(item)]
