"""One adapter, the cases that decide for it, and what came of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyport.adapting import outputs, readings
from pyport.adapting.adapter import Adapter
from pyport.adapting.outputs import Pick
from pyport.adapting.readings import Reading
from pyport.exercise.model import Exercise, Function
from pyport.running.model import Failure, Outcome
from pyport.values import comparison, diagnosis
from pyport.values.cases import Case, Diagnosis, Observation
from pyport.values.meaning import Meaning
from pyport.values.tolerance import Tolerance


@dataclass(eq=False)
class Trial:
    exercise: Exercise
    adapter: Adapter
    cases: list[Case]  # those that decide
    is_usual: bool = True  # False for one of the many unlikely conventions
    later: list[Case] = field(default_factory=list)  # long ones, which decide too once it has been chosen
    confirmed: list[Observation] = field(default_factory=list)  # quicker ones in their place, which changed nothing
    outcomes: dict[Case, Outcome] = field(default_factory=dict)
    picks: tuple[Pick | None, ...] = ()
    tolerances: dict[Case, Tolerance] = field(default_factory=dict)  # where the author's own values are coarser
    stopped_early: list[Case] = field(default_factory=list)
    keeps_state: bool = False
    readings: set[tuple[Reading, int]] = field(default_factory=set)  # the conventions in which outputs were read
    accepted: set[tuple[Case, int]] = field(default_factory=set)  # outputs that do as well on the objective
    _outputs: dict[Case, tuple[Any, ...]] = field(default_factory=dict)
    _right: dict[Case, tuple[bool, ...]] = field(default_factory=dict)
    _diagnoses: dict[tuple[Case, ...], list[Diagnosis]] = field(default_factory=dict)

    @property
    def function(self) -> Function:
        return self.adapter.function

    def tolerance(self, case: Case | None = None) -> Tolerance:
        return (self.tolerances.get(case) if case else None) or self.exercise.tolerance_of(self.function)

    def agrees(self, actual: Any, expected: Any, case: Case | None = None) -> bool:
        return comparison.agrees(actual, expected, self.tolerance(case))

    def outputs_in(self, case: Case, outcome: Outcome) -> tuple[Any, ...]:
        """The first case that returns fixes where each output is looked for."""
        found = outputs.results(self.function, outcome)
        for spot, value in found.items():  # a lasting record counts from where this call began to add to it
            lengths = [e.size for e, part in zip(case.expected, self.function.parts, strict=True) if part.minor]
            # What is returned may be any of them.
            starts = [size for place, size in outcome.earlier_entries.items() if spot == place or spot[0] == "returned"]
            for earlier in starts if isinstance(value, np.ndarray) and value.ndim else ():
                if any(abs(len(value) - earlier - length) <= 1 < earlier for length in lengths):
                    found[spot], self.keeps_state = value[earlier:], True
        if not any(self.picks):
            exact = self.exercise.exact_outputs
            self.picks = outputs.choose(self.adapter, case, found, lambda a, b: self.agrees(a, b, case), exact)
        taken = tuple(outputs.taken(pick, found) for pick in self.picks)
        return self._read(case, taken, self.function.meaning) if self.function.meaning else taken

    def _read(self, case: Case, taken: tuple[Any, ...], meaning: Meaning) -> tuple[Any, ...]:
        """In Octave's conventions."""
        self.picks = tuple(
            readings.with_base(pick, taken[k], case.expected[k]) if k in meaning.index_outputs else pick
            for k, pick in enumerate(self.picks)
        )
        reader = readings.Reader(self.adapter, meaning, case, lambda a, b: self.agrees(a, b, case))
        read = [reader.read(k, value, pick) for k, (value, pick) in enumerate(zip(taken, self.picks, strict=True))]
        self.readings |= reader.used
        return tuple(case.expected[k] if (case, k) in self.accepted else value for k, value in enumerate(read))

    def accept(self, case: Case, k: int) -> None:
        self.accepted.add((case, k))
        self.readings.add(("other-optimiser", k))
        self.record(case, self.outcomes[case])

    def record(self, case: Case, outcome: Outcome) -> None:
        self.outcomes[case] = outcome
        right = (False,) * len(case.expected)
        if not outcome.failure:
            actual = self._outputs[case] = self.outputs_in(case, outcome)
            right = tuple(self.agrees(a, b, case) for a, b in zip(actual, case.expected, strict=True))
        if case.may_stop and not right[0] and self._has_stopped(case, outcome):
            self.stopped_early.append(case)
            self._outputs.pop(case, None)
            right = (True,) * len(right)
        self._right[case] = right

    def _has_stopped(self, case: Case, outcome: Outcome) -> bool:
        """By returning what Octave has at an earlier step, or by refusing a case that others pass."""
        if outcome.failure:
            return not outcome.failure.fatal and any(right[0] for right in self._right.values())
        return self.function.knowledge.stopped_early(case, self._outputs[case], self.agrees)

    def right(self, cases: Sequence[Case] | None = None) -> list[bool]:
        """For each output, whether it is Octave's in all these cases, or else in all that decide."""
        nothing = (False,) * len(self.function.outputs)
        rows = [self._right.get(case, nothing) for case in cases or self.cases]
        return [all(column) for column in zip(*rows, strict=True)]

    def holds_in(self, other: "Trial") -> bool:
        """Whether each output that is right here is right there."""
        return all(there or not here for here, there in zip(self.right(), other.right(), strict=True))

    def is_confirmed_by(self, other: "Trial") -> bool:
        """Whether it holds in the other. If so, that is put on record."""
        holds = self.holds_in(other)
        self.confirmed += other.seen() if holds else []
        return holds

    def mainly_right(self, cases: Sequence[Case] | None = None) -> bool:
        return all(ok or part.minor for ok, part in zip(self.right(cases), self.function.parts, strict=True))

    @property
    def tried(self) -> list[Case]:
        return [case for case in self.cases if case in self.outcomes]

    def seen(self, cases: Sequence[Case] | None = None) -> list[Observation]:
        return [(case, self._outputs[case]) for case in cases or self.cases if case in self._outputs]

    def failure(self, cases: Sequence[Case] | None = None) -> tuple[Case, Failure] | None:
        failures = ((c, self.outcomes[c].failure) for c in cases or self.tried if c not in self.stopped_early)
        return next(((case, failure) for case, failure in failures if failure), None)

    @property
    def diagnoses(self) -> list[Diagnosis]:
        """The known mistakes that give its numbers. No code runs for this."""
        seen, knowledge = self.seen(), self.function.knowledge
        key = tuple(case for case, _ in seen)
        if key not in self._diagnoses:
            found = knowledge.diagnose(seen, self.agrees) if seen and not all(self.right(key)) else []
            if seen and not (found or knowledge.models_every_mistake):
                found = diagnosis.diagnose(self.function.outputs, seen, self.agrees)
            self._diagnoses[key] = found
        return self._diagnoses[key]
