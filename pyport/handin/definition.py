"""A function found in a hand-in, in either language."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from pyport.result import Excerpt, Finding, Place
from pyport.sandbox.calls import OctaveProgram, PythonProgram


@dataclass(frozen=True)
class Parameter:
    name: str
    optional: bool = False
    keyword_only: bool = False


class Definition(ABC):
    name: str
    place: Place
    parameters: tuple[Parameter, ...]
    is_python: bool
    is_python2 = False
    age = 0  # of its file, as in files.Entry
    is_parsed = True
    is_nested = False  # taken out of another function or a block, so it may lack what it needs

    @property
    @abstractmethod
    def excerpt(self) -> Excerpt:
        """Its source."""

    @property
    @abstractmethod
    def computes(self) -> bool:
        """False for a blank template, which has no arithmetic yet."""

    @property
    @abstractmethod
    def needs(self) -> Collection[str]:
        """The names that it or its helpers look up."""

    @abstractmethod
    def program(self, supplied: frozenset[str] = frozenset()) -> PythonProgram | OctaveProgram:
        """What must be loaded to call it, if the caller supplies these top-level variables."""

    @abstractmethod
    def place_of_output(self, position: int) -> Place:
        """The line that last sets what it returns at this position, or else its own."""

    @property
    def place_of_loop(self) -> Place:
        """Its first loop, or else its own line."""
        loops = (k for k, line in enumerate(self.excerpt.lines) if re.match(r"\s*(for|while)\b.*[:=<(]", line))
        return replace(self.place, line=(self.place.line or 1) + next(loops, 0))

    @property
    def variables(self) -> Collection[str]:
        """The top-level variables that it reads."""
        return ()

    @property
    def is_called(self) -> bool:
        """Whether the hand-in's own code calls it."""
        return False

    @property
    def is_imported(self) -> bool:
        """Whether another of the hand-in's files imports and calls it."""
        return False

    @property
    def is_garbled(self) -> bool:
        """Whether it or a helper has a syntax error that no other version of the language would accept."""
        return False

    def own_call(self) -> PythonProgram | None:
        """The author's own first call of it, as a program that only needs loading."""
        return None

    @property
    def is_for_other_data(self) -> bool:
        """Whether its author uses it on another of the exercise's data sets than the main one."""
        return False


@dataclass
class Contents:
    """What was found in a hand-in."""

    definitions: Sequence[Definition]
    texts: dict[tuple[str, int | None], str]  # the source of each file, or cell of a file
    uses_pandas: bool = False
    problems: list[Finding] = field(default_factory=list)
    left_beside: Collection[str] = ()  # modules beside a single file, which were not read

    @cached_property
    def text(self) -> str:
        return "\n".join(self.texts.values())

    def line(self, place: Place) -> str:
        lines = self.texts.get((place.file or "", place.cell), "").split("\n")
        return lines[place.line - 1] if place.line and 0 < place.line <= len(lines) else ""
