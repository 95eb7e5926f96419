"""What was learnt of a hand-in, as one value: it takes a case to a run, and the run's results to outputs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from pyport.adapting import portions
from pyport.adapting.portions import Slot
from pyport.exercise.model import Function
from pyport.handin.code import Block, Definition, Loop
from pyport.running.model import Call, Failure, LoopOutcome, Outcome, Rerun, Scene, Session, Setting
from pyport.sandbox.limits import Limits
from pyport.values.cases import Case, Role

_LEAST_ROOM = 100_000


@dataclass(frozen=True, eq=False)
class Adapter(ABC):
    function: Function
    slots: tuple[Slot, ...]

    @property
    @abstractmethod
    def block(self) -> Block: ...

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def program(self) -> str: ...

    @abstractmethod
    def run(self, session: Session, cases: Sequence[Case], limits: Limits) -> list[Outcome]:
        """The outcome of each case, up to the first whose failure is fatal."""

    @property
    def convention(self) -> str:
        """In words; empty for Octave's own shapes."""
        return portions.describe(self.function, self.slots)

    @property
    def unreached(self) -> list[int]:
        """The arguments that there is no way to give."""
        covered = {k for slot in self.slots for k in slot.portion.covers}
        covered |= portions.implied_counts(self.function)
        return [k for k in range(len(portions.kinds(self.function))) if k not in covered]

    @property
    def unknown(self) -> list[int]:
        """The arguments for which the usual values are only assumed."""
        return self.unreached

    @property
    def indirect(self) -> list[int]:
        """The arguments that are not given as parameters."""
        direct = {k for slot in self.slots if slot.is_parameter for k in slot.portion.covers}
        return [k for k in range(len(portions.kinds(self.function))) if k not in direct]

    def __str__(self) -> str:
        def holds(slot: Slot) -> str:
            name = self.function.parameters[slot.portion.argument]
            detail = f"({slot.portion.element + 1})" if slot.portion.cut == "element" else ""
            return name + detail if slot.portion.covers else f"{slot.portion.cut} of {name}"

        given = ", ".join(f"{spot_name(slot.spot)}={holds(slot)}" for slot in self.slots)
        return f"{self.name}({given}) with {self.convention or 'the shapes of Octave'}"


@dataclass(frozen=True, eq=False)
class CallAdapter(Adapter):
    """A function, a lambda or a method."""

    scene: Scene
    fixed: tuple[Setting, ...] = ()  # for parameters that the exercise does not have
    sure: bool = True  # if not, a failure may be ours
    own: dict[Case, tuple[Setting, ...]] = field(default_factory=dict)  # the author's own runs
    partners: Mapping[int, "CallAdapter"] = field(default_factory=dict)  # other functions, by the output that they give

    @property
    def block(self) -> Definition:
        return self.scene.definition

    @property
    def name(self) -> str:
        return f"{self.block.owner}.{self.block.name}" if self.block.owner else self.block.name

    @property
    def program(self) -> str:
        return self.scene.program

    def call(self, case: Case, limits: Limits) -> Call:
        settings = self.own.get(case) or [
            Setting(
                slot.spot,
                portions.laid_out(self.function, case, slot.portion, slot.shape),
                None if slot.as_seen else slot.holder,
            )
            for slot in self.slots
            if slot.portion.argument < len(case.arguments)
        ]
        seconds = limits.short_seconds if case.role in (Role.SHORT, Role.EXTRA) else limits.seconds
        if not self.sure and case.role is Role.SHORT:  # a guess can make a loop endless, and then proves nothing
            seconds /= 4
        return Call(self.scene, [*settings, *self.fixed], seconds, _room(case))

    def run(self, session: Session, cases: Sequence[Case], limits: Limits) -> list[Outcome]:
        calls = [self.calls(case, limits) for case in cases]
        outcomes = iter(session.call([call for listed in calls for call in listed]))
        return [self.joined(listed) for _ in cases if (listed := list(islice(outcomes, 1 + len(self.partners))))]

    def calls(self, case: Case, limits: Limits) -> list[Call]:
        return [each.call(case, limits) for each in (self, *self.partners.values())]

    def joined(self, outcomes: Sequence[Outcome]) -> Outcome:
        """One outcome from those of `calls`, with each partner's result in its place."""
        first, *others = outcomes
        if failed := next((each for each in outcomes if each.failure), None if others else first):
            return failed
        own = iter(first.value if isinstance(first.value, list) else [first.value])
        given = dict(zip(self.partners, others, strict=False))
        places = range(len(self.function.outputs))
        return replace(first, value=[given[k].value if k in given else next(own, None) for k in places])


@dataclass(frozen=True, eq=False)
class LoopAdapter(Adapter):
    """A loop, reached by running its program. Its cases are read from what it starts with."""

    loop: Loop
    file: str  # of its program
    written: Mapping[int, Any]  # the arguments that stand in its code as plain numbers
    shared: frozenset[str]  # the parameters of the function around it, whose values its caller has too
    reruns: dict[Case, Rerun] = field(default_factory=dict)

    @property
    def block(self) -> Loop:
        return self.loop

    @property
    def name(self) -> str:
        return "the loop"

    @property
    def program(self) -> str:
        return self.file

    @property
    def unknown(self) -> list[int]:
        return []

    def run(self, session: Session, cases: Sequence[Case], limits: Limits) -> list[Outcome]:
        return [self.outcome(session.rerun(self.reruns[case])) for case in cases]

    def outcome(self, ran: LoopOutcome) -> Outcome:
        """What it left. A record that was made ready for more passes than it was allowed is cut to those."""

        def filled(after: Any, before: Any = None) -> Any:
            if isinstance(after, list | dict):
                return [filled(item) for item in (after.values() if isinstance(after, dict) else after)]
            is_ready_made = isinstance(after, np.ndarray) and max(after.shape, default=0) > 2 * ran.passes + 2
            same_shape = before is not None and is_ready_made and before.shape == after.shape
            return _filled_part(before if same_shape else 0, after) if ran.cut and is_ready_made else after

        start = self.function.parameters.index(self.function.outputs[0])
        state = [slot.spot for slot in self.slots if slot.portion.argument == start]
        # If its function returns the result, the caller gets only that and what lasts outside the function.
        is_returned = sum(array.size for array in arrays_in(ran.returned)) >= 2
        left = {}
        for spot, seen in ran.after.items():
            before = ran.before[spot].array if spot in ran.before else None
            is_changed = before is None or not np.array_equal(before, seen.array, equal_nan=True)
            lasts = not is_returned or spot[0] == "global" or spot[1] in self.shared
            if spot in state or (is_changed and lasts):
                left[spot] = filled(*_this_runs_part(seen.array, before))
        failure = ran.failure or (None if ran.before else Failure("raised", "the program did not get as far"))
        return Outcome(filled(ran.returned), left, failure, ran.spoilt)


def _this_runs_part(after: Any, before: Any) -> tuple[Any, Any]:
    """A record may hold several runs: one after another, or each in a row or a column."""
    if before is not None and after.ndim == before.ndim == 1 and 2 < len(before) < len(after):
        return after[len(before) :], None
    if before is not None and after.ndim == 2 and after.shape == before.shape and min(after.shape) > 1:
        for new, old in ((after, before), (after.T, before.T)):
            rows = np.flatnonzero((new != old).any(axis=1))
            if len(rows) == 1 and new.shape[1] > 2:
                return new[rows[0]], old[rows[0]]
    return after, before


def _filled_part(before: Any, after: Any) -> Any:
    changed = (before != after) & (after == after)
    if after.ndim == 2 and len(after) < after.shape[1]:
        changed, after = changed.T, after.T
    rows = np.flatnonzero(changed.reshape(len(after), -1).any(axis=1))
    return after[: rows[-1] + 1] if rows.size else after


def arrays_in(value: Any) -> list[Any]:
    if isinstance(value, list | dict):
        return [array for item in (value.values() if isinstance(value, dict) else value) for array in arrays_in(item)]
    return [value] if isinstance(value, np.ndarray) else []


def spot_name(spot: Sequence[object]) -> str:
    return ".".join(map(str, spot[1:]))


@lru_cache(maxsize=256)
def _room(case: Case) -> int:
    return _LEAST_ROOM + 4 * _size([*case.expected, *case.arguments])


def _size(value: Any) -> int:
    if isinstance(value, list | dict):
        return sum(1 + _size(item) for item in (value.values() if isinstance(value, dict) else value))
    return value.size if isinstance(value, np.ndarray) else len(value) if isinstance(value, str) else 1
