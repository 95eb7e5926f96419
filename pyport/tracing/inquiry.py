"""What is known of a wrong run, once it has been set beside the original's."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal

from pyport.tracing.pairing import Pairing
from pyport.tracing.plan import Line
from pyport.tracing.steps import Step
from pyport.tracing.twins import Twins, vouched

# A wrong result, with the original's; or the visit to the line that raised an error, with nothing.
Symptom = tuple[Step, Step | None]


@dataclass(frozen=True)
class Evidence:
    """Two steps that should be alike, and how they are not."""

    step: Step
    counterpart: Step
    kind: Literal["value", "passes", "skipped", "extra", "alias"] = "value"


@dataclass(eq=False)
class Suspect:
    """A step at which the run may first have gone wrong."""

    step: Step
    time: float
    signs: dict[str, float] = field(default_factory=dict)  # blame.py has their weights
    wrongness: float = 0.0  # how surely it is wrong, through its own fault or an earlier one
    evidence: Evidence | None = None


class Inquiry:
    def __init__(self, twins: Twins, symptoms: Sequence[Symptom], raised: bool) -> None:
        self.twins, self.trace, self.values, self.stock = twins, twins.trace, twins.values, twins.stock
        self.symptoms, self.raised = symptoms, raised
        self.pairing = Pairing(twins, [(step, expected) for step, expected in symptoms if expected])
        self.copied = cache(self._copied)
        self.is_right = cache(self._is_right)
        wrong = {each for step, _ in symptoms for each in self.with_copied(step)}
        self.vouched, self.partly_vouched = vouched(self.values, set(filter(twins.is_proof, self.trace.steps)), wrong)

    def _is_right(self, step: Step) -> bool:
        if step.role in ("given", "counter") or not step.size:
            return True
        return bool(self.twins.of(step)) or self._is_known_number(step) or self.twins.is_proof(step)

    def is_doubtful(self, step: Step) -> bool:
        return not (self.is_right(step) or step in self.vouched)

    def _is_known_number(self, step: Step) -> bool:
        return step.size == 1 and (
            self.values.is_known(step) or self.trace.numbers[step.span.start] in self.stock.constants
        )

    def _copied(self, step: Step) -> Step | None:
        """The input that it only passes on."""
        if step.role in ("test", "changed") or not step.size:
            return None
        if step.line.in_part and step.earlier:
            written = self.values.written(step)
            return step.earlier if written is not None and not written.size else None
        numbers = self.trace.numbers
        own, is_table = numbers[step.span].tobytes(), sum(length > 1 for length in step.shape) > 1
        alike = (each for each in reversed(step.inputs) if each.shape == step.shape or not is_table)
        return next((each for each in alike if numbers[each.span].tobytes() == own), None)

    def with_copied(self, step: Step) -> list[Step]:
        """The step, and those before it through which its value was passed on."""
        chain = [step]
        while (earlier := self.copied(chain[-1])) and earlier.role != "given":
            chain.append(earlier)
        return chain

    @cached_property
    def _readers(self) -> dict[Step, list[Step]]:
        found: dict[Step, list[Step]] = {}
        for step in self.trace.steps:
            for each in step.inputs if step.role != "part" else ():
                found.setdefault(each, []).append(step)
        return found

    @cached_property
    def returned_by(self) -> dict[int, list[Step]]:
        """The results of each function, by its position in the plan."""
        found: dict[int, list[Step]] = {}
        for step in self.trace.steps:
            if step.role == "returned":
                found.setdefault(step.line.function, []).append(step)
        return found

    def completed(self, step: Step) -> Step:
        """The value that a sum, or an array that is being filled, has when something else reads it."""
        while len(following := self._readers.get(step, [])) == 1 and following[0].site == step.site:
            step = following[0]
        return step

    @cached_property
    def first_of_odd_lengths(self) -> list[Step]:
        """The first step to have each length that reaches the result or the error, and that the original never has."""
        ends = [each for symptom in self.symptoms for each in (symptom[0], *symptom[0].inputs)]
        lengths = {length for each in ends for length in each.shape} - self.stock.lengths - {0, 1}
        named = [step for step in self.trace.steps if step.role != "part"]
        return [next(step for step in named if length in step.shape) for length in sorted(lengths)]

    @cached_property
    def idle(self) -> list[Line]:
        """The lines that would have set something, had a test let them run."""
        governed = (line for line in self.trace.plan if line.sets and line.governor >= 0)
        return [] if self.raised else [line for line in governed if line not in self.trace.visits]
