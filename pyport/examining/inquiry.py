"""What is asked of Octave about one function, and what the replies show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np

from pyport.bridge import mfile
from pyport.examining import inputs, properties, thresholds
from pyport.examining.coverage import Coverage
from pyport.examining.flow import Flows
from pyport.exercise import probing
from pyport.exercise.model import Exercise, Function, Varied
from pyport.exercise.probing import Mode, Run
from pyport.locating.fresh import is_usual
from pyport.result import Place
from pyport.values import comparison, restating
from pyport.values.cases import Case, Role
from pyport.values.meaning import Axis, Meaning, Probed
from pyport.values.tolerance import Tolerance

_MOST_VARIED_CASES, _MOST_NEAR, _MOST_NEAR_WITH_OPTIMISER, _MOST_FAR = 3, 16, 3, 48
_MOST_THRESHOLDS = 6
_MOST_PROBED_NUMBERS = 50_000  # in a case whose optimisers are run again, or whose lines are watched
_SMALL = 1e-3  # an output below this may be nothing but rounding error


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


class Inquiry:
    def __init__(self, exercise: Exercise, function: Function) -> None:
        self.function, self.tolerance = function, exercise.tolerance_of(function)
        sources = mfile.needed(exercise.sources, [function.name])
        self.sources = {name: text for name, text in sources.items() if name not in probing.OPTIMISERS}
        self.used = probing.names_in(self.sources)
        self.optimises = bool(self.used & probing.OPTIMISERS)
        self.coverage = Coverage(self.sources)
        self.thresholds = [] if self.optimises else list(thresholds.thresholds(self.sources))[:_MOST_THRESHOLDS]
        self.given = [self._about(case) for case in function.cases_for(Role.SHORT, Role.FULL)]
        # Nothing is concluded from these, and none is varied, since students would see that.
        self.hidden = [self._about(case) for case in function.cases_for(Role.HIDDEN)]
        self.varied = list(self._variations()) if function.may_vary and not keeps_state(self.used) else []

    def _about(self, case: Case) -> Question:
        is_small = inputs.size(case.arguments) <= _MOST_PROBED_NUMBERS
        is_traced = self.coverage.has_branches and is_small
        modes: list[Mode] = []
        if is_traced or self.used & {"reshape", *probing.DECOMPOSITIONS}:
            modes += ["plain"]
        if self.used & probing.DECOMPOSITIONS:
            modes += ["flipped", "first flipped"]
        if self.optimises and is_small:
            modes += ["moved", "further", "elsewhere"]
        if any(0 < _largest(value) < _SMALL for value in case.expected):
            modes += ["up", "up all"]
        return Question(case, case.arguments, modes, is_traced)

    def _variations(self) -> Iterator[Question]:
        flow = Flows(self.sources, ()).of(self.function.name)
        fixed = flow.index_arguments | (self.function.meaning or Meaning()).index_arguments
        whole = [each.given for each in self.given if (each.given.asked or np.inf) >= len(self.function.outputs)]
        starts = [
            (case, case.arguments if inputs.size(case.arguments) <= inputs.MOST_NUMBERS else smaller)
            for case in whole[:_MOST_VARIED_CASES]
            if inputs.size(smaller := inputs.shrunk(case.arguments, 40)) <= inputs.MOST_NUMBERS
        ]
        met = {inputs.written_all(start) for _, start in starts}
        modes: list[Mode] = ["plain", "further", "elsewhere"] if self.optimises else ["plain", "up", "down"]
        has_branches = self.coverage.has_branches
        for case, start in starts[:1] if self.thresholds else ():
            if (short := inputs.shrunk(start, 4)) is not start:  # for a call that can be read
                yield from self._on_limits(case, short)
            yield from self._on_limits(case, start)
        for is_far in (False, True) if has_branches and not self.optimises else (False,):
            most = _MOST_FAR if is_far else _MOST_NEAR_WITH_OPTIMISER if self.optimises else _MOST_NEAR
            for case, start in starts:
                made = inputs.far(start, self.sources) if is_far else inputs.near(start, fixed)
                new = (each for each in made if (text := inputs.written_all(each)) not in met and not met.add(text))  # type: ignore[func-returns-value]
                for arguments in islice(new, max(most // len(starts), 1)):
                    yield Question(case, arguments, modes, has_branches, is_far)

    def _on_limits(self, case: Case, arguments: inputs.Arguments) -> Iterator[Question]:
        every = [each.mode for each in self.thresholds]
        yield (start := Question(case, arguments, ["plain", *every], is_traced=False, limits=every))
        for zeros in thresholds.with_zeros(arguments):
            yield Question(case, zeros, ["plain", "up", "down", *every], False, limits=every, start=start)
        for each in (each for each in self.thresholds if each.file == self.function.name):
            for exact in thresholds.with_limit(arguments, self.function.parameters, each):
                # Nothing is computed before the comparison, so rounding has no say.
                yield Question(case, exact, ["plain", each.mode], False, limits=[each.mode], start=start)

    def _lies_on_a_limit(self, question: Question) -> bool:
        """Whether its answer changes as a limit moves by the last digit, and that of the input before it does not."""
        start = question.start
        return start is not None and any(
            question.outputs(mode) and not self._keeps(question, mode) and self._keeps(start, mode)
            for mode in question.limits
        )

    def code(self, question: Question) -> str:
        requests = [probing.request(self.function, mode) for mode in question.modes]
        if question.is_traced:
            requests[0] = self.coverage.traced(requests[0])
        return "\n".join([probing.giving(question.arguments), *requests]) if requests else ""

    def hear(self, question: Question, replies: Iterator[str]) -> None:
        for mode in question.modes:
            if run := probing.read(next(replies, "")):
                question.runs[mode] = run
            if mode == "plain" and question.is_traced:
                missed = self.coverage.missed(next(replies, ""))
                question.missed = missed if run else None

    def examined(self) -> Function:
        """The function with all that was learnt."""
        function, missed = self.function, self._missed_by(self.given)
        kept, deciding = [], list(self.given)
        for question in self.varied:
            if question.limits and not self._lies_on_a_limit(question):
                continue
            reaches = question.missed is not None and bool(missed - question.missed)
            if (varied := self._varied(question, reaches)) and (reaches or not question.is_far):
                kept.append(varied)
                deciding += [question] * (not varied.doubt and not question.limits)
        probed = {each.given: each.probed for each in (*self.given, *self.hidden)}
        idle = self._missed_by(deciding)
        return replace(
            function,
            cases=tuple(replace(case, probed=probed.get(case, case.probed)) for case in function.cases),
            meaning=self._shown(meaning_of(function, self.sources, missed)),
            varied=tuple(kept),
            never_ran=tuple(sorted(idle - self._refusing_lines(idle), key=lambda p: (p.file, p.line))),
        )

    @staticmethod
    def _missed_by(questions: Sequence[Question]) -> set[Place]:
        return set.intersection(*(each.missed or set() for each in questions))

    def _refusing_lines(self, idle: set[Place]) -> set[Place]:
        """Those whose errors the refused calls have shown."""
        lines = {place: self.sources[(place.file or "")[:-2]].split("\n")[(place.line or 1) - 1] for place in idle}
        starts = [case.refusal[:12] for case in self.function.refused]
        return {place for place, text in lines.items() if any(start in text for start in starts)}

    def _varied(self, question: Question, reaches_more: bool) -> Varied | None:
        """None if the original refuses it."""
        given, outputs = question.given, question.outputs("plain")
        if not outputs or not all(map(_can_be_compared, outputs)):
            return None
        if any(np.size(question.arguments[k]) != np.size(given.arguments[k]) for k in question.probed.blocks):
            return None  # an unrolled vector with numbers to spare
        # Where the original has a branch for other signs or sizes, it is meant for them.
        spared: tuple[str, ...] = (*properties.RANGES, "without repeats") if reaches_more else ()
        if question.limits:
            spared = properties.ON_A_LIMIT if "up" not in question.modes else properties.OF_ZEROS
        doubt = properties.lost(self.function.parameters, given.arguments, question.arguments, spared)
        if not all(map(is_usual, outputs, given.expected)):
            doubt = "Octave's answer is not finite, or not of the usual sort"
        elif not self._is_stable(question):
            doubt = "Octave's own answer changes with the last digits of the input"
        elif not question.limits and self._is_ignored_option(question):
            doubt = "the original ignores the option that was changed"
        source = inputs.written_all(question.arguments)
        case = Case(source, f"{self.function.name}({source})", Role.FULL, question.arguments, outputs)
        keeps_form = inputs.has_form_of(question.arguments, given.arguments)
        return Varied(replace(case, probed=question.probed), doubt, keeps_form)

    def _is_ignored_option(self, question: Question) -> bool:
        """A zero may be hiding a term, so it is no option."""
        given, pairs = question.given, zip(question.arguments, question.given.arguments, strict=True)
        changed = [old for new, old in pairs if new is not old]
        is_option = all(
            properties.is_real(old) and old.size == 1 and old.item() % 1 == 0 < old.item() for old in changed
        )
        outputs = zip(question.outputs("plain"), given.expected, strict=True)
        return is_option and all(comparison.agrees(a, b, self.tolerance) for a, b in outputs)

    def _is_stable(self, question: Question) -> bool:
        if self.optimises:
            return bool(question.probed.rivals)  # they say how far each element can be trusted
        return all(self._keeps(question, mode) for mode in question.modes if mode not in question.limits)

    def _keeps(self, question: Question, mode: Mode) -> bool:
        """Whether the run in this mode gives the plain one's outputs."""
        plain, other = question.outputs("plain"), question.outputs(mode)
        pairs = zip(other, plain, strict=False)
        return len(other) == len(plain) > 0 and all(comparison.agrees(a, b, self.tolerance) for a, b in pairs)

    def _shown(self, meaning: Meaning) -> Meaning:
        """Add what the changed runs show."""
        outputs = range(len(self.function.outputs))

        def moves(k: int, mode: Mode, tolerance: Tolerance) -> bool:
            runs = ((each.outputs(mode), each.given.expected) for each in self.given)
            return any(new and not comparison.agrees(new[k], old[k], tolerance) for new, old in runs)

        counts = [each.runs["plain"].decompositions for each in self.given if "plain" in each.runs]
        diagonal = {k for k in outputs if any(counts) and any(restating.is_diagonal(c.expected[k]) for c in self.cases)}
        optimised = {k for k in outputs if moves(k, "moved", Tolerance())}
        if self.optimises and not any("moved" in each.runs for each in self.given):  # too large to run again
            optimised = set(outputs)
        return replace(
            meaning,
            diagonal_outputs=meaning.diagonal_outputs | diagonal,
            free_signs={k: axis for k in outputs if (axis := self._free_axis(k))} | meaning.free_signs,
            signs_are_tied=max(counts, default=0) == 1,
            optimised=meaning.optimised | optimised,
            rounding=frozenset(k for k in outputs if any(moves(k, m, Tolerance(1e-3, 0)) for m in ("up", "up all"))),
        )

    @property
    def cases(self) -> list[Case]:
        return [each.given for each in self.given]

    def _free_axis(self, k: int) -> Axis | None:
        """An output's signs are free if it changes sign with the vectors, and changes in no other way."""
        found: list[Axis] = []
        for each in self.given:
            expected, flipped, first = each.given.expected[k], each.outputs("flipped"), each.outputs("first flipped")
            if isinstance(expected, np.ndarray) and expected.dtype.kind in "fc" and expected.any():
                if not (flipped and first and comparison.agrees(flipped[k], -expected, self.tolerance)):
                    return None
                axes: tuple[Axis, ...] = ("whole", "columns", "rows")
                turned = ((axis, first[k] * restating.signs(first[k], expected, axis)) for axis in axes)
                found += [axis for axis, value in turned if comparison.agrees(value, expected, self.tolerance)][:1]
        # The first vector may be none of those in the output.
        return next((axis for axis in found if axis != "whole"), "whole" if found else None)


def keeps_state(names: set[str]) -> bool:
    return bool(names & {"persistent", "global"})


def meaning_of(function: Function, sources: dict[str, str], never_ran: Any = ()) -> Meaning:
    """What exercise.toml says, with what the text of the original shows, where the values bear it out."""
    stated, flow = function.meaning or Meaning(), Flows(sources, never_ran).of(function.name)
    cases = function.cases_for(Role.SHORT, Role.FULL)

    def are_positions(values: list[Any], least: int) -> bool:
        values = [each for each in values if isinstance(each, np.ndarray) and each.size]
        real = all(properties.is_real(each) and each.dtype.kind != "b" for each in values)
        return real and all(properties.is_whole(each) and each.min() >= least for each in values) and bool(values)

    def is_index(k: int) -> bool:
        values = [case.arguments[k] for case in cases if k < len(case.arguments)]
        return are_positions(values, 1) and (k not in flow.counts or any(np.size(each) > 1 for each in values))

    outputs = {k for k in flow.index_outputs if k < len(function.outputs)}
    return replace(
        stated,
        index_arguments=stated.index_arguments | set(filter(is_index, flow.index_arguments)),
        index_outputs=stated.index_outputs | {k for k in outputs if are_positions([c.expected[k] for c in cases], 0)},
        gets_ones=frozenset(flow.gets_ones),
        handle_outputs=flow.handle_outputs,
        constants=frozenset(flow.constants),
        keeps_state=keeps_state(probing.names_in(sources)),
    )


def _largest(value: Any) -> float:
    return float(abs(value * 1.0).max(initial=0)) if isinstance(value, np.ndarray) else 1


def _can_be_compared(value: Any) -> bool:
    if isinstance(value, list | dict):
        return all(map(_can_be_compared, value.values() if isinstance(value, dict) else value))
    return isinstance(value, np.ndarray | str) and np.size(value) <= 50 * inputs.MOST_NUMBERS
