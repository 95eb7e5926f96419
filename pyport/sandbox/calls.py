"""A call to a hand-in's function, and its outcome."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pyport.result import Place

Holder = Literal["array", "whole", "matrix", "pandas", "list"]
Passing = Literal["position", "keyword", "global"]


@dataclass(frozen=True, eq=False)
class PythonProgram:
    description: dict[str, Any]  # as guest/loading.py reads it
    units: list[Place]  # the file and cell that each statement's unit number stands for


@dataclass(frozen=True, eq=False)
class OctaveProgram:
    name: str
    outputs: tuple[str, ...]
    sources: Mapping[str, str]
    origins: Mapping[str, str]  # the hand-in's file for each source
    files: Mapping[str, bytes]


@dataclass(frozen=True)
class Argument:
    passing: Passing
    name: str
    value: Any
    holder: Holder = "array"


@dataclass(frozen=True)
class Call:
    program: PythonProgram | OctaveProgram
    arguments: list[Argument]
    seconds: float
    room: int  # how many numbers may come back
    old_numpy: bool = False


@dataclass(frozen=True)
class Failure:
    """An exception by its class names, or the end of the process as "Timeout" or "Ended"."""

    types: tuple[str, ...]
    message: str
    frames: tuple[Place, ...] = ()  # the hand-in's own, outermost first
    binds: tuple[str, ...] = ()  # the names that a top-level statement would have set

    def __str__(self) -> str:
        return f"{self.types[0]}: {self.message}".rstrip(": ")

    @property
    def fatal(self) -> bool:
        return not {"Timeout", "MemoryError", "Ended"}.isdisjoint(self.types)


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    changed: Mapping[str, Any] = field(default_factory=dict)  # arguments that the call altered
    failure: Failure | None = None
    load_failures: tuple[Failure, ...] = ()
    guessed_data: str = ""  # a missing file for which the exercise's data stood in
