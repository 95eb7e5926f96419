"""From a hand-in's trace and the original's to the lines that are to blame."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from pyport.result import Parting, Place
from pyport.tracing import telling
from pyport.tracing.blame import Blame
from pyport.tracing.inquiry import Inquiry, Symptom
from pyport.tracing.steps import Step, Trace
from pyport.tracing.twins import Stock, Twins, plain_name


class Trail:
    """`outputs` are the positions of the wrong results. If the call failed, `frames` say where, outermost first."""

    def __init__(
        self, trace: Trace, stock: Stock, outputs: Sequence[int], frames: Sequence[Place] = (), case: str = ""
    ) -> None:
        self._trace, self.case = trace, case
        with np.errstate(all="ignore"):
            twins = Twins(trace, stock)
            symptoms = _failure(trace, frames) if frames else _wrong_results(twins, outputs)
            self.blame = Blame(Inquiry(twins, symptoms, bool(frames))) if symptoms else None
        # For each line that ran, the chance that the fault is there, likeliest first.
        self.chances: Mapping[Place, float] = self.blame.chances() if self.blame else {}

    @cached_property
    def doubtful_sources(self) -> dict[Place, list[Place]]:
        """For each line, the others from which it reads a value that nothing shows to be right."""
        found: dict[Place, list[Place]] = {}
        if blame := self.blame:
            for step in (suspect.step for suspect in blame.suspects):
                others = (each for each in step.inputs if each.line is not step.line)
                sources = found.setdefault(step.line.place, [])
                sources += [each.line.place for each in others if blame.inquiry.is_doubtful(each)]
        return found

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of each variable and expression that keeps its number of axes, by its text without spaces."""
        seen: dict[str, dict[int, tuple[int, ...]]] = {}
        for step in self._trace.steps:
            if step.role != "test":
                seen.setdefault(step.name, {})[len(step.shape)] = step.shape
        return {name.replace(" ", ""): each.popitem()[1] for name, each in seen.items() if len(each) == 1}

    def parting_at(self, place: Place) -> Parting | None:
        """Where a fault on this line first shows. None if an error comes before any sure difference."""
        witness = self.blame.witness(place) if self.blame else None
        if not (self.blame and witness and witness.evidence):
            return None
        with np.errstate(all="ignore"):
            return telling.parting(witness.evidence, self.blame.inquiry.trace, self.blame.inquiry.stock.trace, place)


def _failure(trace: Trace, frames: Sequence[Place]) -> list[Symptom]:
    visits = (visit for place in reversed(frames) for line, visit in trace.visits.items() if line.covers(place))
    return [(visit, None)] if (visit := next(visits, None)) else []


def _wrong_results(twins: Twins, outputs: Sequence[int]) -> list[Symptom]:
    """An author may return the results in any order, or leave them in an argument, so they are found by value."""
    trace, theirs = twins.trace, twins.stock.trace
    returned = [step for step in trace.results.values() if not _is_a_result(twins, step)]
    latest = {step.name: step for step in trace.steps if step.role in ("set", "changed", "returned")}
    left = sorted((step for step in latest.values() if not _is_a_result(twins, step)), key=lambda step: -step.time)
    symptoms: list[Symptom] = []
    for position in outputs:
        expected = theirs.results.get(position)
        in_order = [trace.results[position]] if expected and trace.results.keys() == theirs.results.keys() else []
        if expected:
            sized = [step for step in (returned if trace.results else left) if step.size == expected.size]
            named = [step for step in returned if plain_name(step.name) == plain_name(expected.name)]
            ranked = [*(step for step in in_order if step in sized), *sized, *named, *in_order, *returned]
        else:  # a struct or a cell, of which only the numbers that went into it were seen
            ranked = [step for step in (*trace.results.values(), *left) if not twins.of(step)]
        unused = [step for step in ranked if all(step is not other for other, _ in symptoms)]
        symptoms += [(step, expected) for step in unused[:1]]
    return symptoms


def _is_a_result(twins: Twins, step: Step) -> bool:
    return twins.values.key(step) in map(twins.stock.values.key, twins.stock.trace.results.values())
