"""Examine a loop that takes the steps, wherever it stands, by running its program again with other values."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Any

import numpy as np

from pyport.adapting import data_files, loop_readings, own_data, ranking
from pyport.adapting.adapter import LoopAdapter, arrays_in
from pyport.adapting.bench import SINGLE, Bench, answered, is_comparable, port_answer
from pyport.adapting.evidence import Evidence
from pyport.adapting.portions import Kind, Slot, kinds
from pyport.adapting.recognition import Recognised
from pyport.adapting.seen import Reach
from pyport.adapting.trial import Trial
from pyport.exercise.model import Function
from pyport.handin.code import Loop
from pyport.running.model import Dial, LoopOutcome, Rerun, Seen, Spot
from pyport.values.cases import Case, Role

_FEW_STEPS, _MOST_STEPS = 11, 2000
_OWN_VALUES = "the program's own values"
_MOST_DIAGNOSED, _MOST_VERIFIED = 6, 3


@lru_cache(maxsize=64)
def can_be_a_loop(function: Function) -> bool:
    """Whether it takes counted steps from a start to an output of the same name, and has answers for any values."""
    every = kinds(function)
    has_steps = Kind.TABLE in every and Kind.COUNT in every and function.outputs[0] in function.parameters
    return has_steps and function.knowledge.answer(function.cases[0].arguments) is not None


def has_other_columns(evidence: Evidence) -> bool:
    assert evidence.trial
    table = kinds(evidence.function).index(Kind.TABLE)
    own, usual = evidence.trial.cases[0].arguments[table], evidence.function.usual_case.arguments[table]
    return bool(own.shape[1] != usual.shape[1])


def has_the_exercises_data(evidence: Evidence) -> bool:
    return _data_of(evidence).is_exercise_data


def _data_of(evidence: Evidence) -> Recognised:
    assert evidence.own_run
    given: dict[Spot, Seen] = {("argument", k): Seen(value) for k, value in enumerate(evidence.own_run.arguments)}
    return Recognised(evidence.function, given)


class Looper:
    def __init__(self, bench: Bench, function: Function, program: str, loop: Loop) -> None:
        self.bench, self.function, self.program, self.loop = bench, function, program, loop
        self.reach = Reach.of(bench.code, loop, program)
        around = [each for each in bench.code.definitions if each.holds(loop.place)][-1:]
        shared = frozenset(parameter.name for each in around for parameter in each.parameters)
        self.blank = LoopAdapter(function, (), loop, program, {}, shared)
        self.first = Rerun(program, loop, _FEW_STEPS, bench.limits.short_seconds)
        self._ran: dict[tuple[object, ...], LoopOutcome] = {}
        self.own = self._run(self.first)

    def examine(self) -> Evidence | None:
        """None if it does not look like the function at all."""
        likely = self._likely_trials()
        for trial in likely:
            self._vary(trial)
            if trial.mainly_right():
                break
        best = min(likely, key=ranking.rank, default=None)
        if best is None:
            return None
        assert isinstance(best.adapter, LoopAdapter)
        evidence = Evidence(
            self.function, self.loop, "the loop", frozenset([self.program]), best, likely, best.cases[0]
        )
        evidence.helpers = self.reach.helpers
        is_plain = loop_readings.is_plain(best.adapter, self.reach)
        evidence.sure = is_plain or (not evidence.is_recognised and self._begins_rightly(best.adapter))
        # With the further data it needs more parameters, and may hold them in more variables than can be read.
        data = _data_of(evidence)
        evidence.sure &= data.is_main_data or not data.is_exercise_data or has_other_columns(evidence)
        evidence.spoilt = self.own.spoilt if self.own.spoilt and self.own.spoilt.cause != "cut" else None
        if best.mainly_right():
            evidence.misused = own_data.spoilt_in(self.function, best.cases[0], self.loop.place)
        # A fixed answer would pass if nothing could be varied.
        answers = {case.expected[0].tobytes() for case in best.cases if case.role is Role.SHORT}
        evidence.needs_other_call = best.mainly_right() and len(answers) < 2
        return evidence if evidence.is_recognised or evidence.sure else None

    def _likely_trials(self) -> list[Trial]:
        """The readings under which its first steps are right; or else the one that shows its mistake best."""
        trials: list[Trial] = []
        right: list[Trial] = []
        readings = loop_readings.readings(self.blank, self.reach, self.own)
        for adapter in readings:
            if len(trials) >= _MOST_DIAGNOSED and not self._may_be_right(adapter):
                continue
            if trial := self._trial(adapter, self.first, _OWN_VALUES):
                (right if trial.mainly_right() else trials).append(trial)
                if len(right) >= _MOST_VERIFIED:
                    break
        recognised = (trial for trial in trials[:_MOST_DIAGNOSED] if ranking.is_recognised(trial))
        begun = (self._trial(each, self.first, _OWN_VALUES) for each in readings if self._begins_rightly(each))
        nearest = sorted(trials[:_MOST_DIAGNOSED], key=self._doubt)
        return right or [*islice(filter(None, chain(recognised, begun, nearest)), 1)]

    def _begins_rightly(self, adapter: LoopAdapter) -> bool:
        """Whether its first pass moves a parameter as the original's does, which shows what it is for."""
        ran, start = self._run(replace(self.first, passes=1)), loop_readings.start_of(self.function)
        arguments, after = loop_readings.arguments(adapter, ran), loop_readings.state_after(adapter, ran)
        expected = port_answer(self.function, arguments) if arguments else None
        if not (arguments and expected) or after is None:
            return False
        is_right = np.isclose(after, expected[0], rtol=1e-9, atol=0)
        return bool((is_right & ~np.isclose(arguments[start], expected[0], rtol=1e-6, atol=0)).any())

    def _doubt(self, trial: Trial) -> tuple[bool, float]:
        assert isinstance(trial.adapter, LoopAdapter)
        return not loop_readings.is_plain(trial.adapter, self.reach), ranking.error(trial)

    @np.errstate(all="ignore")
    def _may_be_right(self, adapter: LoopAdapter) -> bool:
        """A quick test: the numbers of the right result are somewhere among those that the loop left."""
        arguments = loop_readings.arguments(adapter, self.own)
        expected = port_answer(self.function, arguments) if arguments else None
        return expected is not None and all(
            (abs(self._numbers_left - number) <= 1e-3 * abs(number) + 1e-6).any() for number in expected[0].flat
        )

    @cached_property
    def _numbers_left(self) -> Any:
        arrays = [*arrays_in(self.own.returned), *(seen.array for seen in self.own.after.values())]
        return np.concatenate([np.zeros(0), *(array.ravel() for array in arrays)])

    def _run(self, rerun: Rerun) -> LoopOutcome:
        key = rerun.passes, bool(rerun.data), *((dial.name, dial.new.tobytes()) for dial in rerun.dials)
        if key not in self._ran:
            self._ran[key] = self.bench.session.rerun(rerun)
        return self._ran[key]

    def _trial(self, adapter: Any, rerun: Rerun, label: str, like: Trial | None = None) -> Trial | None:
        """A trial of one case, made of what the loop starts from in this run."""
        function, ran = self.function, self._run(rerun)
        arguments = loop_readings.arguments(adapter, ran)
        role = Role.FULL if rerun.passes == _MOST_STEPS else Role.SHORT
        case = answered(function, Case("", "", role), arguments, "") if arguments else None
        if not (arguments and case and is_comparable(case)):
            return None
        if np.allclose(case.expected[0], arguments[loop_readings.start_of(function)], rtol=1e-7, atol=0):
            return None  # doing nothing would pass
        case = replace(case, label=f"{label}, {int(arguments[kinds(function).index(Kind.COUNT)].item()):,} steps")
        trial = Trial(self.bench.exercise, adapter, [case], picks=like.picks if like else ())
        if any(ran.before[slot.spot].array.dtype == np.float32 for slot in adapter.slots):
            trial.tolerances[case] = SINGLE
        adapter.reruns[case] = rerun
        trial.record(case, adapter.outcome(ran))
        return trial

    def _vary(self, trial: Trial) -> None:
        """Add to a trial the runs with other data, other settings and another start, and then the whole run."""
        adapter = trial.adapter
        _join(trial, self._trial(adapter, self._with_other_data(adapter.slots), "other data", trial))

        mentioned = [slot for slot in adapter.slots if loop_readings.is_mentioned(slot.spot, self.reach)]
        dials = self._dials(mentioned, Kind.NUMBER, lambda rate, _: 0.7 * rate)
        dials += self._dials(adapter.slots, Kind.COUNT, lambda steps, _: 0 * steps + 2 * _FEW_STEPS)
        rerun = replace(self.first, dials=dials, passes=3 * _FEW_STEPS)
        # Another number of steps may upset the rest of a program, which is written for its own.
        if dials and not self._run(rerun).failure and (turned := self._trial(adapter, rerun, "other settings", trial)):
            if trial.mainly_right() and not turned.mainly_right() and not self._run(rerun).cut:
                trial.cases.clear()  # a run that we cut short cannot show how many steps it takes
            _join(trial, turned)

        dials = self._dials(
            adapter.slots, Kind.VECTOR, lambda start, slot: start + _offsets(start) + slot.portion.element
        )
        moved = self._trial(adapter, replace(self.first, dials=dials), "another start", trial)
        # A program may keep a second copy of its start, so a failure from another start shows nothing.
        if moved and moved.mainly_right() and trial.mainly_right():
            _join(trial, moved)

        if trial.mainly_right() and not self._holds_on_few_rows(trial):
            rerun = replace(self.first, passes=_MOST_STEPS, seconds=self.bench.limits.seconds)
            whole = self._trial(adapter, rerun, _OWN_VALUES, trial)
            if whole and not _broke_off(whole, self._run(rerun)):
                _join(trial, whole)

    def _holds_on_few_rows(self, trial: Trial) -> bool:
        """Whether all that is right so far stays so in the whole run, which is far quicker with shortened files."""
        rerun = replace(self.first, passes=_MOST_STEPS, data=data_files.shortened(self.bench.code.data))
        whole = self._trial(trial.adapter, rerun, "its files cut short", trial)
        return whole is not None and trial.is_confirmed_by(whole)

    def _with_other_data(self, slots: Collection[Slot]) -> Rerun:
        rerun = replace(self.first, data=data_files.with_other_numbers(self.function, self.bench.code.data))
        before, now = self.own.before, self._run(rerun).before
        targets = [slot.spot for slot in slots if kinds(self.function)[slot.portion.argument] is Kind.COLUMN]
        if targets and all(spot in now and loop_readings.same(now[spot], before[spot]) for spot in targets):
            # Its numbers are in its code, or are its own. Then y, at least, can be changed where it is set.
            return replace(self.first, dials=self._dials(slots, Kind.COLUMN, lambda y, _: 0.9 * y + 1.5))
        return rerun

    def _dials(self, slots: Collection[Slot], kind: Kind, turn: Callable[[Any, Slot], Any]) -> list[Dial]:
        chosen = [(s, self.own.before[s.spot].array) for s in slots if kinds(self.function)[s.portion.argument] is kind]
        return [Dial(str(slot.spot[-1]), old, np.asarray(turn(old.astype(float), slot))) for slot, old in chosen]


def _join(trial: Trial, other: Trial | None) -> None:
    for case in other.cases if other else ():
        assert other
        trial.cases.append(case)
        trial.tolerances |= other.tolerances
        trial.record(case, other.outcomes[case])


def _broke_off(trial: Trial, ran: LoopOutcome) -> bool:
    """Whether it ended itself within its last pass, as a loop that tests for convergence may, and is right so far."""
    if ran.cut or not trial.seen() or all(trial.right()):
        return False
    count, (case, outputs) = kinds(trial.function).index(Kind.COUNT), trial.seen()[0]
    asked = [ran.before[slot.spot].array.item() for slot in trial.adapter.slots if slot.portion.argument == count]
    is_right = trial.mainly_right() or trial.function.knowledge.stopped_early(case, outputs, trial.agrees)
    return is_right and all(ran.passes < steps - 1 for steps in asked)


def _offsets(value: Any) -> Any:
    return 0.3 - 0.8 * np.arange(value.size).reshape(value.shape)
