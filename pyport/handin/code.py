"""A hand-in's code as it is written, in either language. What it does is found by running it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from pyport.result import Excerpt, Finding, Place

Language = Literal["python", "octave"]


@dataclass(frozen=True)
class Facts:
    """What a block of code says. Comments and strings say nothing."""

    names: frozenset[str] = frozenset()  # every variable, function and attribute that its body mentions
    outer_names: frozenset[str] = frozenset()  # those that it takes from outside, or declares global
    called: frozenset[str] = frozenset()
    numbers: tuple[float, ...] = ()
    computes: bool = True  # False for a blank template, which has no arithmetic yet
    header_names: frozenset[str] = frozenset()  # those in a loop's first line
    result_lines: tuple[int, ...] = ()  # the line that last sets each thing that a function returns


@dataclass(frozen=True, eq=False)
class Block:
    place: Place
    last_line: int
    read_facts: Callable[[], Facts]  # most blocks are never asked about

    @cached_property
    def facts(self) -> Facts:
        return self.read_facts()

    def holds(self, place: Place) -> bool:
        return place.is_within(self.place, self.last_line)


@dataclass(frozen=True, eq=False)
class Loop(Block):
    """A for or while statement."""


@dataclass(frozen=True)
class Parameter:
    name: str
    optional: bool = False
    keyword_only: bool = False


@dataclass(frozen=True, eq=False)
class Definition(Block):
    """A function, a method or a named lambda."""

    name: str
    parameters: tuple[Parameter, ...]  # a method's include self
    owner: str = ""  # the class of a method
    syntax_error: str = ""  # why it cannot be read, where that shows without running it

    def place_of_result(self, position: int) -> Place:
        lines = self.facts.result_lines
        return replace(self.place, line=lines[min(position, len(lines) - 1)]) if lines else self.place


@dataclass
class Code:
    language: Language
    texts: Mapping[tuple[str, int | None], str]  # the source of each file, or cell of a file
    definitions: Sequence[Definition]  # a neighbour's too, in the order of the files
    loops: Sequence[Loop]
    # Each file at which a run can start, with all the files that it uses, itself first.
    programs: Mapping[str, Sequence[str]]
    data: Mapping[str, bytes]  # the files on offer under any path, by lower-case name: its own and the exercise's
    main_data: str | None = None  # what stands in for a table that it asks for and nobody has
    neighbours: Collection[str] = ()  # files that may be used, but are not the hand-in's own
    left_beside: Collection[str] = ()  # modules beside a single file, which were not read
    ages: Mapping[str, int] = field(default_factory=dict)  # as in files.Entry
    passed_over: str = ""  # a sentence on any code in another language that was not read
    problems: Sequence[Finding] = ()  # files that cannot be read
    labels: Mapping[tuple[str, int | None], str] = field(default_factory=dict)  # of cells, such as "In [3]"

    def lines(self, place: Place) -> list[str]:
        """The whole file or cell in which a place lies."""
        return self.texts.get((place.file or "", place.cell), "").split("\n")

    def line(self, place: Place) -> str:
        lines = self.lines(place)
        return lines[place.line - 1] if place.line and 0 < place.line <= len(lines) else ""

    def excerpt(self, block: Block) -> Excerpt:
        return Excerpt(block.place, self.lines(block.place)[(block.place.line or 1) - 1 : block.last_line])

    def with_helpers(self, block: Block, files: Collection[str]) -> list[Block]:
        """The block, and the definitions in these files that it mentions, directly or through one another."""
        unmet = [definition for definition in self.definitions if definition.place.file in files]
        found = [block]
        for each in found:
            found += [other for other in unmet if other.name in each.facts.names and other is not block]
            unmet = [other for other in unmet if other.name not in each.facts.names]
        return found
