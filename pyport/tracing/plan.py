"""What a tracer is to look at on each line. The plan has one form for both languages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pyport.result import Place

Kind = Literal[
    "plain",
    "if",
    "for",
    "while",
    "return",
    "function",  # its start, where the parameters have their values
    "lambda",
    "pass",  # the start of one pass of a loop, where its counter has its value
]
MOST_PARTS = 16  # of one line


@dataclass(frozen=True)
class Bounds:
    """How much one trace may hold. Each is a count, so that a trace is the same on every machine."""

    visits: int  # to one line; then the loop around it runs unseen
    close_looks: int  # visits to one line at which the parts of its expressions are looked at too
    values: int
    numbers: int = 250_000
    visit_numbers: int = 100  # so many numbers that a line sets count as one more visit
    largest: int = 2_500  # a larger array is kept as a few sums


# The original is seen for longer, so that a right value does not lose its twin to the bounds.
ORIGINAL = Bounds(visits=300, close_looks=120, values=8_000)
HAND_IN = Bounds(visits=200, close_looks=4, values=2_500)


@dataclass(frozen=True)
class Look:
    """An expression to evaluate, with no effect on the program."""

    text: str
    reads: tuple[str, ...] = ()
    is_output: bool = False  # of an Octave function


@dataclass(eq=False)
class Line:
    """The statements that begin on one line, since a tracer stops once a line. Others are named by their position."""

    place: Place
    last_line: int
    kind: Kind
    function: int = -1  # -1 at the top level
    governor: int = -1  # the test or the pass that decides whether it runs
    loop: int = -1  # the innermost loop around it
    opens: int = -1  # the pass that begins whenever it is reached
    last: int = -1  # for a loop or a function, the last line within it
    reads: list[str] = field(default_factory=list)
    picks: list[str] = field(default_factory=list)  # those of which it reads only some elements
    before: list[Look] = field(default_factory=list)  # parts of its expressions; or parameters, counters or outputs
    sets: list[str] = field(default_factory=list)  # for a loop, all that is set within it
    watched: list[str] = field(default_factory=list)  # other arrays that it may change in place
    returns: list[Look] = field(default_factory=list)  # each item of a Python return
    in_part: bool = False  # it sets only some elements
    jumps: bool = False  # break, continue or return
    numbers: list[float] = field(default_factory=list)  # that are written in it
    calls: list[str] = field(default_factory=list)  # for a function, its own name
    # What goes into each argument of the program's own functions, by the function's name: variables and functions.
    arguments: dict[str, list[list[str]]] = field(default_factory=dict)
    only_passed: list[str] = field(default_factory=list)  # variables that it reads only there

    def covers(self, place: Place) -> bool:
        return place.is_within(self.place, self.last_line)

    def note_call(self, name: str, arguments: Sequence[Sequence[str]]) -> None:
        known = self.arguments.setdefault(name, [])
        known += [[] for _ in arguments[len(known) :]]
        for names, more in zip(known, arguments, strict=False):
            extend(names, more)

    @property
    def is_loop(self) -> bool:
        return self.kind in ("for", "while")


Plan = Sequence[Line]


class Planner:
    """Builds a plan in the order of the text, for a reader of either language."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.function = self.governor = self.loop = self.opens = -1

    def add(self, place: Place, last_line: int, kind: Kind) -> Line:
        """A new line, or the one that is already there if this statement shares it."""
        own = kind in ("function", "lambda", "pass")
        for earlier in self.lines[-1:-4:-1]:
            same = (earlier.place.file, earlier.place.cell, earlier.last_line) == (place.file, place.cell, place.line)
            if same and not own and earlier.kind not in ("function", "lambda", "pass"):
                earlier.last_line = last_line
                return earlier
        line = Line(place, last_line, kind, self.function, self.governor, self.loop)
        if not own:
            line.opens, self.opens = self.opens, -1
        self.lines.append(line)
        return line

    def position(self, line: Line) -> int:
        return next(k for k in range(len(self.lines) - 1, -1, -1) if self.lines[k] is line)

    def begin_function(self, place: Place, name: str, parameters: Sequence[str]) -> tuple[int, ...]:
        outer = self.function, self.governor, self.loop, self.opens
        self.function, self.governor, self.loop, self.opens = len(self.lines), -1, -1, -1
        line = self.add(place, place.line or 0, "function")
        line.calls, line.before = [name], [Look(parameter) for parameter in parameters]
        return outer

    def end_function(self, outer: tuple[int, ...]) -> None:
        self.lines[self.function].last = len(self.lines) - 1
        self.function, self.governor, self.loop, self.opens = outer

    def begin_loop(self, head: Line, counters: Sequence[str]) -> tuple[int, int]:
        outer = self.governor, self.loop
        self.governor = self.loop = self.position(head)
        self.add(head.place, head.last_line, "pass").before = [Look(name) for name in counters]
        self.governor = self.opens = len(self.lines) - 1
        return outer

    def end_loop(self, outer: tuple[int, int]) -> None:
        head = self.lines[self.loop]
        head.last = len(self.lines) - 1
        within = (line for line in self.lines[self.loop + 1 :] if line.function == self.function)
        extend(head.sets, [name for line in within for name in line.sets])
        self.governor, self.loop = outer
        self.opens = -1

    def end_test(self, first: int, outer: int) -> None:
        """What follows `if ...: continue` depends on that test, though it is not within it."""
        self.governor = first if any(line.jumps for line in self.lines[first:]) else outer


def extend(items: list[Any], more: Sequence[Any]) -> None:
    items[:] = dict.fromkeys([*items, *more])
