"""An original that is a script: its source, and what one run of it showed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

PART = "script"  # the part that stands for the script's own variables and printed numbers


@dataclass(frozen=True, eq=False)
class Numbers:
    """What a variable held. Of a large array there is only a sample, as guest/narrating.py describes."""

    shape: tuple[int, ...]
    array: NDArray[Any]


@dataclass
class Moment:
    """One top-level statement that ran. A loop is one statement."""

    line: int
    values: dict[str, Numbers] = field(default_factory=dict)  # afterwards; a field goes by a name such as par.beta
    printed: str = ""


@dataclass(frozen=True, eq=False)
class RecordedCall:
    function: str
    line: int  # of the top-level statement under way
    arguments: Sequence[Any]
    outputs: Sequence[Any]
    asked: int  # how many outputs its caller took
    seconds: float


@dataclass(frozen=True)
class Stop:
    """Why a script did not reach its end."""

    file: str
    line: int
    reason: str


@dataclass
class Run:
    version: str = ""  # of Octave
    moments: list[Moment] = field(default_factory=list)
    calls: list[RecordedCall] = field(default_factory=list)
    stop: Stop | None = None


@dataclass(frozen=True)
class Script:
    file: str
    source: str
    only: str = ""  # a function, where the script serves for nothing but its cases
    points: Mapping[str, float] = field(default_factory=dict)  # of parts, which are known only after a run
    run: Run | None = None
