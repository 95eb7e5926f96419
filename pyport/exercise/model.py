"""An exercise as data. ex1, an exercise folder and a `compare` call all become one of these."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, Literal

from pyport.bridge import mfile
from pyport.errors import PyportError
from pyport.result import Chart


@dataclass(frozen=True)
class Tolerance:
    rtol: float = 1e-9
    atol: float = 1e-12

    def __post_init__(self) -> None:
        for name, value in (("rtol", self.rtol), ("atol", self.atol)):
            if not 0 <= value < float("inf"):
                raise PyportError(f"{name} must be a number from 0 up, not {value}.")


class Role(Enum):
    """What a case is for."""

    SHORT = auto()  # decides, and is so brief that a small part of the time limit is plenty
    FULL = auto()  # decides
    SPARE = auto()  # decides in place of short cases that the hand-in cannot take
    EXTRA = auto()  # goes beyond the exercise, so a failure is only a note
    DRAWN = auto()  # only feeds a chart


@dataclass(frozen=True, eq=False)
class Case:
    """One call. `arguments` and `expected` are filled in from Octave's answers."""

    source: str
    label: str
    role: Role = Role.FULL
    arguments: tuple[Any, ...] = ()
    expected: tuple[Any, ...] = ()
    note: str = "fixed-size"  # the code of the note, if it is an extra case and fails


@dataclass(frozen=True)
class Part:
    """One output, judged and scored on its own. A minor one that fails makes a hand-in partial, not wrong."""

    name: str
    points: float
    minor: bool = False


class Absence(Enum):
    """What it means when a hand-in lacks a function."""

    UNFINISHED = auto()
    PARTIAL = auto()
    NOTHING = auto()  # and when it is there, it is reported without changing the verdict


@dataclass(frozen=True)
class Layout:
    """One way in which an author may hold an argument."""

    description: str
    apply: Callable[[Any], Any]


@dataclass(frozen=True)
class Diagnosis:
    """A mistake that explains the whole difference in some outputs."""

    code: str
    message: str
    outputs: tuple[int, ...]
    guide: str = ""  # a section of docs/translating.md
    telling: bool = True  # False if calling the function wrongly could cause the same symptom
    site: Literal["output", "loop", "function"] = "output"  # where to point: at best, the line that sets it
    mimics: str = ""  # a parameter for which another value would have the same effect
    modelled: bool = True  # False if it only describes a symptom, and does not give the hand-in's numbers


# A case with what the hand-in returned for each output: None where it returned nothing.
Observation = tuple[Case, Sequence[Any]]
Agrees = Callable[[Any, Any], bool]


class Knowledge:
    """What is known about real ports of one function. This base class knows nothing."""

    surveyed = False  # whether its cases are known to expose a wrong layout or order of arguments
    names = ""  # a pattern for the other names that it goes by, in lower case without underscores
    lesser_names = ""  # a pattern for the names of variants and of their files
    parameters: Mapping[str, str] = {}  # a pattern for the other names of each parameter
    derived: Mapping[str, Callable[[Sequence[Any]], Any]] = {}  # extra parameters, by pattern
    layouts: Mapping[str, Sequence[Layout]] = {}  # layouts to try besides Octave's own and flat
    tables: Sequence[str] = ()  # the parameters that may be pandas objects
    counts: Sequence[str] = ()  # the parameters that are always integers
    signs = ""  # a pattern for names that show the job being done outside any function
    complete = False  # whether `diagnose` replaces the diagnoses that hold for any exercise

    def regroup(self, items: list[Any]) -> list[Any]:
        """The returned items, with any that make up one output joined."""
        return items

    def gather(self, items: Sequence[Any], case: Case) -> dict[str, Any]:
        """Outputs that can be put together from what was returned, by description."""
        return {}

    def diagnose(self, seen: Sequence[Observation], agrees: Agrees) -> list[Diagnosis]:
        return []

    def diagnose_error(self, message: str, case: Case) -> Diagnosis | None:
        return None

    def locate(self, seen: Sequence[Observation], agrees: Agrees) -> str:
        """A sentence on where an unexplained difference begins."""
        return ""

    def charts(self, seen: Sequence[Observation]) -> list[Chart]:
        return []


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    parameters: tuple[str, ...]
    outputs: tuple[str, ...]
    parts: tuple[Part, ...]
    cases: tuple[Case, ...]
    absence: Absence = Absence.PARTIAL
    knowledge: Knowledge = field(default_factory=Knowledge)

    @property
    def scored(self) -> bool:
        return self.absence is not Absence.NOTHING


@dataclass(frozen=True)
class Exercise:
    title: str
    sources: Mapping[str, str]  # the reference .m files
    data: Mapping[str, bytes]  # data files by relative path; the first is the main one
    setup: str
    functions: tuple[Function, ...]
    tolerance: Tolerance = field(default_factory=Tolerance)
    answers_file: Path | None = None
    exact_outputs: bool = False  # outputs in another order or orientation fail
    answered_by: str = ""

    @property
    def points(self) -> dict[str, float]:
        """What each scored part is worth."""
        return {part.name: part.points for function in self.functions if function.scored for part in function.parts}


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
    match = re.fullmatch(rf"\s*(?:[\w\s,~\[\]]+=\s*)?{re.escape(name)}\s*\((.*)\)[\s;]*", call, re.DOTALL)
    if not match:
        raise PyportError(f"{call!r} is not of the form {name}(...)")
    return Case(match[1], call.strip())
