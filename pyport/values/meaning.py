"""What a function's numbers mean. A port may hold them in another way only where this says so."""

from dataclasses import dataclass, field
from typing import Any, Literal

Axis = Literal["columns", "rows", "whole"]
Block = tuple[int, int, int]  # a matrix within a vector: where it begins, its rows and its columns


@dataclass(frozen=True)
class Meaning:
    """Arguments and outputs are given by position. All of it comes from the original, or from exercise.toml."""

    index_arguments: frozenset[int] = frozenset()  # positions or labels, which count from 1
    index_outputs: frozenset[int] = frozenset()
    diagonal_arguments: frozenset[int] = frozenset()
    diagonal_outputs: frozenset[int] = frozenset()
    gets_ones: frozenset[int] = frozenset()  # arguments before which the original puts a column of ones
    free_signs: dict[int, Axis] = field(default_factory=dict)  # outputs, and what may change sign as one
    signs_are_tied: bool = False  # they all come from one decomposition, as U and V do
    optimised: frozenset[int] = frozenset()  # outputs that move with an optimiser's result
    rounding: frozenset[int] = frozenset()  # outputs that may be nothing but rounding error, such as a residual
    handle_outputs: dict[int, int] = field(default_factory=dict)  # arguments that are called for several outputs
    constants: frozenset[float] = frozenset()  # the numbers that the original gives a name to, such as n = 1899
    keeps_state: bool = False


@dataclass(frozen=True)
class Probed:
    """What Octave showed of one call, beyond its outputs."""

    blocks: dict[int, tuple[Block, ...]] = field(default_factory=dict)  # by argument: the matrices unrolled in it
    # The outputs when each optimiser is run on to the end, from its own result and from another start.
    rivals: tuple[tuple[Any, ...], ...] = ()
