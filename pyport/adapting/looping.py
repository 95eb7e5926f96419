"""Examine a loop that takes the steps, wherever it stands, by running its program again with other values."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pyport.adapting import names, portions, ranking, seen
from pyport.adapting.adapter import LoopAdapter
from pyport.adapting.bench import Bench, answered
from pyport.adapting.calling import FEW_STEPS, SINGLE
from pyport.adapting.evidence import Evidence
from pyport.adapting.portions import Kind, Slot, kinds, position
from pyport.adapting.recognition import Option, Recognised, known_columns
from pyport.adapting.seen import Reach
from pyport.adapting.trial import Trial
from pyport.exercise.model import Function
from pyport.handin.code import Loop
from pyport.running.model import Dial, LoopOutcome, Rerun, Seen, Spot
from pyport.values.cases import Case, Role

_MOST_READINGS, _MOST_DIAGNOSED, _MOST_VERIFIED = 300, 12, 3
_MOST_PASSES = 2000
_NUMBER = re.compile(rb"(?<![\w.])-?\d+\.?\d*(?:[eE][-+]?\d+)?(?![\w.])")


def can_be_a_loop(function: Function) -> bool:
    """Whether it takes counted steps from a start to an output of the same name, and has answers for any values."""
    every = kinds(function)
    has_steps = Kind.TABLE in every and Kind.COUNT in every and function.outputs[0] in function.parameters
    return has_steps and function.knowledge.answer(function.cases[0].arguments) is not None


class Looper:
    def __init__(self, bench: Bench, function: Function, program: str, loop: Loop) -> None:
        self.bench, self.function, self.program, self.loop = bench, function, program, loop
        self.reach = Reach.of(bench.code, loop, program)
        self.count = kinds(function).index(Kind.COUNT)
        self.start = function.parameters.index(function.outputs[0])
        self.first = Rerun(program, loop, FEW_STEPS, bench.limits.short_seconds)
        self._ran: dict[tuple[object, ...], LoopOutcome] = {}

    def examine(self) -> Evidence | None:
        """None if it does not look like the function at all."""
        ran = self._run(self.first)
        trials = []
        for adapter in self._readings(ran):
            trial = Trial(self.bench.exercise, adapter, [])
            if self._add(trial, self.first, "the program's own values"):
                trials.append(trial)
                if sum(each.mainly_right() for each in trials) >= _MOST_VERIFIED:
                    break
        right = [trial for trial in trials if trial.mainly_right()]
        likely = right or sorted(trials[:_MOST_DIAGNOSED], key=ranking.rank)[:1]
        for trial in likely:
            self._vary(trial, ran)
            if trial.mainly_right():
                break
        best = min(likely, key=ranking.rank, default=None)
        if best is None:
            return None
        evidence = Evidence(
            self.function, self.loop, "the loop", frozenset([self.program]), best, likely, best.cases[0]
        )
        evidence.helpers, evidence.sure = self.reach.helpers, self._is_plain(best)
        evidence.spoilt = ran.spoilt if ran.spoilt and ran.spoilt.cause != "cut" else None
        # A fixed answer would pass if nothing could be varied.
        evidence.needs_other_call = (
            len({case.expected[0].tobytes() for case in best.cases if case.role is Role.SHORT}) < 2
        )
        return evidence if evidence.is_recognised or evidence.sure else None

    def _run(self, rerun: Rerun) -> LoopOutcome:
        key = rerun.passes, bool(rerun.data), *((dial.name, dial.new.tobytes()) for dial in rerun.dials)
        if key not in self._ran:
            self._ran[key] = self.bench.session.rerun(rerun)
        return self._ran[key]

    def _is_mentioned(self, spot: Spot) -> bool:
        return spot[1] in self.reach.names and (spot[1] != "self" or spot[-1] in self.reach.names)

    def _readings(self, ran: LoopOutcome) -> Iterator[LoopAdapter]:
        """Each way to find the arguments among the loop's variables and the numbers in its code, likeliest first."""
        changed = {spot for spot, each in ran.after.items() if spot in ran.before and not _same(each, ran.before[spot])}
        ordered = sorted(ran.before, key=lambda spot: (spot not in changed, not self._is_mentioned(spot)))
        values = {
            spot: ran.before[spot] for spot in ordered if not (spot in changed and ran.before[spot].array.size > 12)
        }
        recognised = Recognised(self.function, values)
        others = [k for k, kind in enumerate(kinds(self.function)) if kind is Kind.NUMBER]
        scored: dict[tuple[Any, ...], tuple[float, LoopAdapter]] = {}
        for options in seen.combinations(recognised, [Option((), 4)], skipped=self.count):
            slots = [slot for option in options for slot in option.slots]
            state = [slot.spot for slot in slots if slot.portion.argument == self.start]
            if not state or any(slot.spot in changed and slot.spot not in state for slot in slots):
                continue
            doubt = sum(option.doubt for option in options) + 8 * sum(not self._is_mentioned(s.spot) for s in slots)
            doubt += 10 * sum(spot not in changed for spot in state)
            lacking = [k for k in others if all(slot.portion.argument != k for slot in slots)]
            for number in [n for n in self.reach.numbers if 0 < n <= 2] if lacking else [0.0]:
                written = dict.fromkeys(lacking, np.array([[number]]))
                adapter = LoopAdapter(self.function, (*slots, *self._steps(ran)), self.loop, self.program, written)
                key = (*state, *(value.tobytes() for value in self._arguments(adapter, ran) or ()))
                score = doubt + 3 * (number in (0.5, 1, 2))
                if key not in scored or score < scored[key][0]:
                    scored[key] = score, adapter
        return (adapter for _, adapter in sorted(scored.values(), key=lambda pair: pair[0])[:_MOST_READINGS])

    def _steps(self, ran: LoopOutcome) -> list[Slot]:
        """The variable that says how many steps to take: the largest whole number that the loop's first line names."""
        numbers = {
            spot: each.array.item()
            for spot, each in ran.before.items()
            if spot[-1] in self.loop.facts.header_names and not each.array.ndim and portions.is_whole(each.array)
            if spot in ran.after and _same(each, ran.after[spot])
        }
        spots = sorted((spot for spot in numbers if numbers[spot] >= 2), key=lambda spot: -numbers[spot])
        return [Slot(spot, portions.Portion(self.count), as_seen=True) for spot in spots[:1]]

    def _arguments(self, adapter: LoopAdapter, ran: LoopOutcome) -> list[Any] | None:
        """The steps are those that it was asked for, if it took about as many, and else those that it took."""
        if any(slot.spot not in ran.before for slot in adapter.slots):
            return None
        values = [ran.before[slot.spot].array for slot in adapter.slots]
        found = {**adapter.written, **portions.arguments_in(self.function, adapter.slots, values)}
        if ran.cut or self.count not in found or abs(found[self.count].item() - ran.passes) > 1:
            found[self.count] = np.array([[float(max(ran.passes, 1))]])
        return [found[k] for k in range(len(kinds(self.function)))]

    def _add(self, trial: Trial, rerun: Rerun, label: str, role: Role = Role.SHORT) -> bool:
        """Make a case of what the loop starts from in this run, and record what it leaves."""
        adapter, ran = trial.adapter, self._run(rerun)
        assert isinstance(adapter, LoopAdapter)
        arguments = self._arguments(adapter, ran)
        if arguments is None:
            return False
        try:
            case = answered(self.function, Case("", "", role), arguments, "")
        except ValueError:  # they do not fit one another
            return False
        if case is None or not all(abs(value).max(initial=0) < 1e100 for value in case.expected):
            return False
        if np.allclose(case.expected[0], arguments[self.start], rtol=1e-7, atol=0):  # doing nothing would pass
            return False
        case = replace(case, label=f"{label}, {int(arguments[self.count].item()):,} steps")
        if any(ran.before[slot.spot].array.dtype == np.float32 for slot in adapter.slots):
            trial.tolerances[case] = SINGLE
        adapter.reruns[case] = rerun
        trial.cases.append(case)
        trial.record(case, adapter.outcome(ran))
        return True

    def _vary(self, trial: Trial, ran: LoopOutcome) -> None:
        adapter, limits = trial.adapter, self.bench.limits
        other_data = replace(self.first, data=_other_data(self.function, self.bench.code.data))
        data = [
            slot for slot in adapter.slots if kinds(self.function)[slot.portion.argument] in (Kind.TABLE, Kind.COLUMN)
        ]
        moved = self._run(other_data).before
        if all(slot.spot in moved and _same(moved[slot.spot], ran.before[slot.spot]) for slot in data):
            # Its numbers are in its code, or are its own. Then y, at least, can be changed where it is set.
            targets = [slot for slot in data if slot.portion.argument == position(self.function, Kind.COLUMN)]
            other_data = replace(self.first, dials=[_dial(slot, ran, lambda y: 0.9 * y + 1.5) for slot in targets])
        self._add(trial, other_data, "other data")

        turns = {Kind.NUMBER: lambda alpha: 0.7 * alpha, Kind.COUNT: lambda steps: 0 * steps + 2 * FEW_STEPS}
        settings = [(slot, turns.get(kinds(self.function)[slot.portion.argument])) for slot in adapter.slots]
        dials = [_dial(slot, ran, turn) for slot, turn in settings if turn]
        asks_for_steps = self.count not in adapter.unreached
        turned = replace(self.first, dials=dials, passes=4 * FEW_STEPS if asks_for_steps else 2 * FEW_STEPS)
        # Another number of steps may upset the rest of a program, which is written for its own.
        if dials and not self._run(turned).failure:
            self._add(trial, turned, "other settings")

        starts = [slot for slot in adapter.slots if slot.portion.argument == self.start]
        shifted = [_dial(s, ran, lambda v, s=s: v + _offsets(v) + s.portion.element) for s in starts]
        spare = Trial(trial.exercise, adapter, [], picks=trial.picks)
        # A program may keep a second copy of its start, so a failure from another start shows nothing.
        if self._add(spare, replace(self.first, dials=shifted), "another start") and spare.mainly_right():
            self._add(trial, replace(self.first, dials=shifted), "another start")

        if trial.mainly_right():
            whole = replace(self.first, passes=_MOST_PASSES, seconds=limits.seconds)
            spare = Trial(trial.exercise, adapter, [], picks=trial.picks)
            if self._add(spare, whole, "", Role.FULL) and not _broke_off(spare, self._run(whole)):
                self._add(trial, whole, "the program's own values", Role.FULL)

    def _is_plain(self, trial: Trial) -> bool:
        """Whether its variables have the usual names, so that it is surely meant as this function."""
        function = self.function

        def is_named(slot: Slot) -> bool:
            ours = function.parameters[slot.portion.argument]
            ours += f"({slot.portion.element + 1})" * (slot.portion.cut == "element")
            return self._is_mentioned(slot.spot) and names.value_rank(function, ours, slot.spot[-1]) is not None

        chief = [s for s in trial.adapter.slots if kinds(function)[s.portion.argument] in (Kind.VECTOR, Kind.NUMBER)]
        has_rate = any(kinds(function)[slot.portion.argument] is Kind.NUMBER for slot in chief)
        return has_rate and all(map(is_named, chief)) and self.loop.facts.computes


def _broke_off(trial: Trial, ran: LoopOutcome) -> bool:
    """Whether it left its last pass before the step, as a loop that tests for convergence may."""
    seen_ = trial.seen()
    if ran.cut or not seen_ or all(trial.right()):
        return False
    case, outputs = seen_[0]
    count = kinds(trial.function).index(Kind.COUNT)
    asked = [ran.before[slot.spot].array.item() for slot in trial.adapter.slots if slot.portion.argument == count]
    ended_itself = not asked or ran.passes < asked[0] - 1
    right = trial.mainly_right() or trial.function.knowledge.stopped_early(case, outputs, trial.agrees)
    return ended_itself and right


def _same(a: Seen, b: Seen) -> bool:
    return bool(np.array_equal(a.array, b.array, equal_nan=True))


def _offsets(value: Any) -> Any:
    return 0.3 - 0.8 * np.arange(value.size).reshape(value.shape)


def _dial(slot: Slot, ran: LoopOutcome, turn: Any) -> Dial:
    old = ran.before[slot.spot].array
    return Dial(str(slot.spot[-1]), old, np.asarray(turn(old.astype(float))))


def _other_data(function: Function, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The same files, laid out as they are, with other numbers for the exercise's. Some features are negative."""
    other: dict[float, bytes] = {}
    for letter, column in reversed(known_columns(function)):
        whole = portions.is_whole(column)
        values = (0.8 * column - 0.6 * column.mean() if letter == "f" else 0.9 * column + 0.25 * column.mean()).tolist()
        other |= {
            old: b"%.0f" % new if whole else b"%.4f" % new for old, new in zip(column.tolist(), values, strict=True)
        }
    tables = {name: content for name, content in files.items() if len(content) < 2**16 and b"\0" not in content}
    return {name: _NUMBER.sub(lambda m: other.get(float(m[0]), m[0]), content) for name, content in tables.items()}
