"""What is asked of Octave about one function, and what the replies show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from pyport.bridge import mfile
from pyport.examining import inputs, properties, thresholds
from pyport.examining.coverage import Coverage
from pyport.examining.flow import Flows
from pyport.examining.meanings import keeps_state, meaning_of, shown
from pyport.examining.question import Question
from pyport.exercise import probing
from pyport.exercise.model import Exercise, Function, Varied
from pyport.exercise.probing import Mode
from pyport.locating.fresh import is_usual
from pyport.result import Place
from pyport.values import comparison
from pyport.values.cases import Case, Role
from pyport.values.meaning import Meaning

_MOST_VARIED_CASES, _MOST_NEAR, _MOST_NEAR_WITH_OPTIMISER, _MOST_FAR = 3, 16, 3, 48
_MOST_THRESHOLDS = 6
_MOST_PROBED_NUMBERS = 50_000  # in a case whose optimisers are run again, or whose lines are watched
_SMALL = 1e-3  # an output below this may be nothing but rounding error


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
        # A script's large data may have a form that its small data has not, such as a third column.
        for case in self.function.slow[:1]:
            if inputs.size(smaller := inputs.shrunk(case.arguments, 40)) <= inputs.MOST_NUMBERS:
                yield Question(case, smaller, modes, has_branches)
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
            if question.limits and not question.lies_on_a_limit(self.tolerance):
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
            meaning=shown(meaning_of(function, self.sources, missed), self.given, self.optimises, self.tolerance),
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
            spared = properties.ON_A_LIMIT
        doubt = properties.lost(self.function.parameters, given.arguments, question.arguments, spared)
        if not all(map(is_usual, outputs, given.expected)):
            doubt = "Octave's answer is not finite, or not of the usual sort"
        elif not self._is_stable(question):
            doubt = "Octave's own answer changes with the last digits of the input"
        elif question.limits and "up" in question.modes:  # zeros took it there, and not a value that is the limit
            doubt = "a computed value lands exactly on a limit, so the least change would give another answer"
        elif not question.limits and self._is_ignored_option(question):
            doubt = "the original ignores the option that was changed"
        source = inputs.written_all(question.arguments)
        is_cut = any(given is each for each in self.function.slow)  # and far too long to read
        label = f"a sample of the rows of {given.label}" if is_cut else f"{self.function.name}({source})"
        case = Case(source, label, Role.FULL, question.arguments, outputs)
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
        return all(question.keeps(mode, self.tolerance) for mode in question.modes if mode not in question.limits)


def _largest(value: Any) -> float:
    return float(abs(value * 1.0).max(initial=0)) if isinstance(value, np.ndarray) else 1


def _can_be_compared(value: Any) -> bool:
    if isinstance(value, list | dict):
        return all(map(_can_be_compared, value.values() if isinstance(value, dict) else value))
    return isinstance(value, np.ndarray | str) and np.size(value) <= 50 * inputs.MOST_NUMBERS
