"""What a trace says, as far as the search for an edit needs it."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from pyport.result import Parting, Place
from pyport.tracing.trail import Trail

SURE = 0.8
_MOST_DOUBT = 3


@dataclass(frozen=True)
class Suspicion:
    chances: Mapping[Place, float]  # that the fault is on each line, likeliest first
    parting_at: Callable[[Place], Parting | None] = lambda place: None
    doubtful_sources: Mapping[Place, Collection[Place]] = field(default_factory=dict)  # see Trail, as for the next
    shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    case: str = ""  # the label of the one that was traced

    @classmethod
    def of(cls, trail: Trail) -> "Suspicion":
        return cls(trail.chances, trail.parting_at, trail.doubtful_sources, trail.shapes, trail.case)

    @cached_property
    def best(self) -> float:
        return max(self.chances.values(), default=0)

    def doubt(self, place: Place) -> int:
        """One for each time that a line is five times less likely than the likeliest."""
        if not self.best:
            return 0
        chance = self.chances.get(place)
        return 1 if chance is None else min(round(math.log(self.best / max(chance, 1e-9), 5)), _MOST_DOUBT)


NO_TRACE = Suspicion({})
