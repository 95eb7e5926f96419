"""What is asked of a running hand-in, and what is seen. None of it depends on the language or the sandbox."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from pyport.errors import Interrupted as Interrupted
from pyport.exercise.script import Numbers
from pyport.guest.wire import Handle
from pyport.handin.code import Block, Code, Definition, Loop
from pyport.result import Place
from pyport.sandbox.limits import Limits

if TYPE_CHECKING:  # a right hand-in is never traced, and does not wait for the import
    from pyport.tracing.steps import Trace

# Where a value is kept: ("argument", "X"), ("global", "m") or ("local", "theta"), followed by any attributes,
# keys or positions that lead to it, as in ("argument", "self", "theta"). A method that the program never calls gets
# a new object, made with the ("constructor", "alpha") spots.
Spot = tuple[str | int, ...]
# "whole" is an array or a number that is given as integers if all its values are whole.
Holder = Literal["array", "whole", "matrix", "pandas", "list"]
Dialect = Literal["older-python", "older-numpy"]
Cause = Literal[
    "raised",  # an error of the code's own
    "misfit",  # the same, but of the sort that arguments of another shape would cause
    "container",  # the same, but it asked an argument for a method or a column that it does not have
    "undefined",  # a name that was never set
    "unwritten",  # it met None or an ellipsis where a value should be, or says that it is not implemented
    "overflow",
    "syntax",
    "timeout",
    "memory",
    "ended",  # the process ended, or was ended for breaking a limit
    "cut",  # a long loop was left early, while the program was watched
    "absent",  # it needs a module, a package or a function file that is not here
    "guessed",  # it read a table that is not here, and got the exercise's
    "blocked",  # a file or a service that it cannot have
    "outdated",  # a part of an older Python or library that is not imitated
    "reference",  # it imports pyport
]
PASSES = 500  # that one loop may make, with those of the loops within it, while a program is watched


@dataclass(frozen=True)
class Failure:
    cause: Cause
    text: str = ""  # as the language words it, such as "NameError: name 'm' is not defined"
    frames: tuple[Place, ...] = ()  # the hand-in's own, outermost first
    name: str = ""  # the name, module or file that is undefined, absent or guessed

    @property
    def fatal(self) -> bool:
        return self.cause in ("timeout", "memory", "ended")


@dataclass(frozen=True, eq=False)
class Seen:
    """Numbers that the program held. A plain number has no dimensions, in Octave too."""

    array: NDArray[np.generic]
    holder: Holder = "array"


@dataclass(frozen=True, eq=False)
class Scene:
    """A moment at which a definition can be called: the author's own call of it, or the end of the program."""

    program: str
    number: int  # by which its runner knows it
    definition: Definition
    names: tuple[str, ...]  # under which it can still be called when the program ends; none if it was replaced
    values: Mapping[Spot, Seen]  # its arguments, and the globals that it may read
    caller: Place | None = None  # None at the end of the program, where there are no arguments
    spoilt_arguments: Failure | None = None  # an earlier failure on which the call depends
    spoilt_globals: Mapping[str, Failure] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class LoopSighting:
    """The first time that a loop ran."""

    loop: Loop
    passes: int
    inside: tuple[Block, ...]  # the calls and loops that were under way, outermost first
    length: int = 0  # of what it goes through, where that shows at its start; anything over PASSES counts as one more


@dataclass(frozen=True)
class Watched:
    """What one program did. A statement that fails spoils only itself, and a long loop is left by PASSES."""

    program: str
    scenes: Sequence[Scene]  # the first call from each line, in order; then one for each definition that is left
    loops: Sequence[LoopSighting]
    failures: Sequence[Failure]  # in order
    dialects: frozenset[Dialect] = frozenset()


class Callback(Handle):
    """A function handle for a hand-in to call, with the number of its outputs and the .m files that it needs."""

    def __init__(self, handle: Handle, outputs: int, sources: Mapping[str, str]) -> None:
        super().__init__(handle.text, handle.captured)
        self.outputs, self.sources = outputs, sources


@dataclass(frozen=True)
class Told:
    """What one statement left in its variables and printed, in a run of the whole program."""

    place: Place
    column: int
    values: Sequence[tuple[str, Numbers]]
    printed: str
    failure: Failure | None  # its own, or an earlier one on which it depends


@dataclass(frozen=True)
class Setting:
    """A value to put at a spot: numbers, text, a struct or cell, or the Scene of a function to pass.

    None stands for a fresh copy of what the author had there.
    """

    spot: Spot
    value: Any
    holder: Holder | None = None  # None for the sort of container that the author had there, with its labels


@dataclass(frozen=True)
class Patch:
    """Edited text for the definition that begins at a place, or for a constant that is set there."""

    place: Place
    text: str


@dataclass(frozen=True, eq=False)
class Call:
    """Arguments without a setting are copies of the author's. What the last call left in globals stays there."""

    scene: Scene
    settings: Sequence[Setting]
    seconds: float
    room: int  # how many numbers may come back
    patches: Sequence[Patch] = ()  # in force for this call alone, which may then run out of time with no harm done


@dataclass(frozen=True)
class Outcome:
    value: Any = None  # several outputs are a list
    left: Mapping[Spot, Any] = field(default_factory=dict)  # what the call changed: arguments, attributes, globals
    failure: Failure | None = None
    stand_in: Failure | None = None  # it used a stand-in for something absent, which may or may not have mattered
    # The length that each lasting list had before this call added to it.
    earlier_entries: Mapping[Spot, int] = field(default_factory=dict)
    dialects: frozenset[Dialect] = frozenset()


@dataclass(frozen=True)
class Dial:
    """Wherever a variable or attribute of this name is given the old value, outside the loop, it gets the new."""

    name: str
    old: NDArray[np.generic]
    new: NDArray[np.generic]


@dataclass(frozen=True)
class Rerun:
    """Run a program afresh, as far as the end of one loop's first run and of the function that holds it."""

    program: str
    loop: Loop
    passes: int  # after which the loop is left, if it has not ended
    seconds: float
    data: Mapping[str, bytes] = field(default_factory=dict)  # files to offer in place of those in Code.data
    dials: Sequence[Dial] = ()


@dataclass(frozen=True)
class LoopOutcome:
    before: Mapping[Spot, Seen] = field(default_factory=dict)  # all that the loop could see; none if never reached
    after: Mapping[Spot, Seen] = field(default_factory=dict)
    passes: int = 0  # that were begun
    cut: bool = False
    returned: Any = None  # by the function that holds the loop
    failure: Failure | None = None  # inside the loop
    spoilt: Failure | None = None  # an earlier failure, or a stand-in, on which the loop depends


class Session(Protocol):
    """One hand-in, running. If a request ends its process, the next one starts it again."""

    def watch(self, program: str, patient: bool = False) -> Watched:
        """Run one of Code.programs from the top. With `patient`, no loop is left early."""

    def narrate(
        self, program: str, on_statement: Callable[[Place], object], given: Sequence[tuple[Place, str, Any]] = ()
    ) -> Sequence[Told] | None:
        """Run a program to its end, if its language allows. That run then serves as the one that is watched.

        After each `given` statement, the variable of that name gets those numbers.
        """

    def call(self, calls: Sequence[Call]) -> list[Outcome]:
        """The outcome of each call, up to the first whose failure is fatal."""

    def rerun(self, rerun: Rerun) -> LoopOutcome: ...

    def seconds(self) -> float:
        """The CPU time that its present process has used."""

    def trace(self, run: Call | Rerun) -> "Trace | None":
        """What each line produces in such a run, if that can be seen."""

    def close(self) -> None: ...


class Runner(Protocol):
    @property
    def limits(self) -> Limits: ...

    def open(self, code: Code) -> Session: ...

    def replies(self, sources: Mapping[str, str], files: Mapping[str, bytes], code: str) -> list[str]:
        """Run protocol code in Octave, beside these .m sources and data files. No session may be running.

        It raises CutShort if a reply is late. After `protocol.within`, that is an OutOfTime.
        """
