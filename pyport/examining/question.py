"""One input that is put to the original, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pyport.exercise.probing import Mode, Run
from pyport.result import Place
from pyport.values import comparison
from pyport.values.cases import Case
from pyport.values.meaning import Probed
from pyport.values.tolerance import Tolerance


@dataclass
class Question:
    """The runs of the original on one input."""

    given: Case  # or the one that it is made from
    arguments: tuple[Any, ...]
    modes: Sequence[Mode]
    is_traced: bool
    is_far: bool = False
    limits: Sequence[Mode] = ()  # the thresholds on which it may lie
    start: "Question | None" = None  # the input from which it was brought there
    runs: dict[Mode, Run] = field(default_factory=dict)  # those in which the original did not fail
    missed: set[Place] | None = None

    def outputs(self, mode: Mode) -> tuple[Any, ...]:
        return self.runs[mode].outputs if mode in self.runs else ()

    @property
    def probed(self) -> Probed:
        rivals = (self.outputs("further"), self.outputs("elsewhere"))
        return Probed(self.runs["plain"].blocks if "plain" in self.runs else {}, rivals if all(rivals) else ())

    def keeps(self, mode: Mode, tolerance: Tolerance) -> bool:
        """Whether the run in this mode gives the plain one's outputs."""
        plain, other = self.outputs("plain"), self.outputs(mode)
        pairs = zip(other, plain, strict=False)
        return len(other) == len(plain) > 0 and all(comparison.agrees(a, b, tolerance) for a, b in pairs)

    def lies_on_a_limit(self, tolerance: Tolerance) -> bool:
        """Whether its answer changes as a limit moves by the last digit, and that of the input before it does not."""
        return self.start is not None and any(
            self.outputs(mode) and not self.keeps(mode, tolerance) and self.start.keeps(mode, tolerance)
            for mode in self.limits
        )
