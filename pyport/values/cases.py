"""A call with its right answer, and what can be said of another answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal

from pyport import findings
from pyport.values.meaning import Probed


class Role(Enum):
    """What a case is for."""

    SHORT = auto()  # decides, and is so brief that a small part of the time limit is plenty
    FULL = auto()  # decides
    USUAL = auto()  # is not run, but has the values that an author is likeliest to have fixed
    EXTRA = auto()  # goes beyond the exercise, so a failure is only a note
    DRAWN = auto()  # only feeds a chart
    HIDDEN = auto()  # decides, but is run last, and nothing of it is shown


@dataclass(frozen=True, eq=False)
class Case:
    """One call. `arguments` and `expected` are filled in from Octave's answers."""

    source: str
    label: str
    role: Role = Role.FULL
    arguments: tuple[Any, ...] = ()
    expected: tuple[Any, ...] = ()
    may_stop: bool = False  # whether a descent may end early here, for a note
    by_port: bool = False  # whether `expected` comes from our port, and not from Octave
    asked: int | None = None  # how many outputs the call asks for, if it says
    refusal: str = ""  # Octave's error, where it refuses the call
    probed: Probed = field(default_factory=Probed)


@dataclass(frozen=True)
class Diagnosis:
    """A mistake that explains the whole difference in some outputs."""

    code: str
    outputs: tuple[int, ...]
    details: tuple[str, ...] = ()  # for the places in its message
    distinctive: bool = True  # False if calling the function wrongly could cause the same symptom
    site: Literal["output", "loop", "function"] = "output"  # where to point: at best, the line that sets it
    mimics: str = ""  # a parameter for which another value would have the same effect
    modelled: bool = True  # False if it only describes a symptom, and does not give the hand-in's numbers

    @property
    def message(self) -> str:
        return findings.message(self.code, *self.details)


# A case with what the hand-in returned for each output: None where it returned nothing.
Observation = tuple[Case, Sequence[Any]]
Agrees = Callable[[Any, Any], bool]
