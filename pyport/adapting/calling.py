"""Examine one definition: first as its author calls it, and otherwise as its signature suggests."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pyport.adapting import conventions, names, ranking, seen, signatures
from pyport.adapting.adapter import Adapter, CallAdapter
from pyport.adapting.bench import Bench, answered, with_values
from pyport.adapting.evidence import Evidence
from pyport.adapting.portions import Kind, kinds, position
from pyport.adapting.ranking import Standing
from pyport.adapting.recognition import Recognised
from pyport.adapting.seen import Reach
from pyport.adapting.trial import Trial
from pyport.exercise.model import Function
from pyport.running.model import Holder, Scene, Setting, Watched
from pyport.values.cases import Case, Role
from pyport.values.tolerance import Tolerance

_MOST_SCENES, _SHORTLIST = 4, 3
FEW_STEPS = 11
SINGLE = Tolerance(1e-4, 1e-6)  # for the author's own data in float32


class Caller:
    def __init__(
        self, bench: Bench, function: Function, scenes: Sequence[Scene], watched: Watched, siblings: Sequence[Adapter]
    ) -> None:
        """`siblings` are the adapters that have served for the exercise's other functions."""
        self.bench, self.function, self.scenes, self.watched, self.siblings = bench, function, scenes, watched, siblings
        self.definition = definition = scenes[0].definition
        self.others = [s for s in watched.scenes if s.names and not s.caller and s.definition is not definition]
        takes_functions = any(parameter.name in definition.facts.called for parameter in definition.parameters)
        given = [s.definition for s in self.others if takes_functions and not names.serves(s.definition.name)]
        self.reach = Reach.of(bench.code, definition, watched.program, given)
        name = f"{definition.owner}.{definition.name}" if definition.owner else definition.name
        programs = frozenset(scene.program for scene in scenes)
        self.evidence = Evidence(function, definition, name, programs, helpers=self.reach.helpers)

    def examine(self, by_name: bool) -> Evidence:
        """Without a name that marks it as the function, only the likely ways of calling it are tried."""
        evidence = self.evidence
        own = list(self._own_trials())
        counting = [(trial, case) for trial, case in own if case]
        right = next(((t, c) for t, c in own if t.mainly_right() and (c or not counting)), None)
        if right:
            evidence.trial, evidence.own_run = right
            evidence.stray_runs = [trial for trial, case in counting if not trial.mainly_right([case])]
        elif counting:
            self._settle_own_runs(counting, by_name)
        else:
            inferred = self._inferred(by_name)
            evidence.trial = min([*filter(None, [inferred]), *(t for t, _ in own)], key=ranking.rank, default=None)
        if evidence.trial:
            self._finish(evidence.trial, by_name)
        return evidence

    def _own_trials(self) -> Iterator[tuple[Trial, Case | None]]:
        """A trial for each distinct call of the author's, until one is right. With it the own run, if that counts."""
        met: set[object] = set()
        for scene in self.scenes if Kind.TABLE in kinds(self.function) else ():
            values = self.reach.within(scene.values)
            key = tuple((spot, each.array.shape, each.array.dtype, each.holder) for spot, each in values.items())
            if scene.caller is None or key in met or len(met) >= _MOST_SCENES:
                continue
            recognised = Recognised(self.function, values)
            adapters = seen.by_value(recognised, scene)
            if adapters and not self.bench.is_spent(adapters[0]):
                is_sound = scene.spoilt_arguments is None or scene.spoilt_arguments.cause == "cut"
                trial, own_run = self._as_the_author_calls(recognised, adapters)
                counts = own_run is not None and recognised.is_exercise_data and is_sound
                met.add(key if counts else (key, "does not count"))
                if own_run and counts:
                    trial.cases.append(own_run)
                yield trial, own_run if counts else None
                if trial.mainly_right() and counts:
                    return

    def _as_the_author_calls(self, recognised: Recognised, adapters: list[CallAdapter]) -> tuple[Trial, Case | None]:
        trial = self._best([[self.bench.trial(adapter)] for adapter in adapters])
        adapter = trial.adapter
        assert isinstance(adapter, CallAdapter)
        arguments = seen.own_arguments(adapter)
        if not all(trial.right()):
            others = [self._resized(adapter, arguments), self._in_long_runs(trial, arguments)]
            if twins := seen.with_twins(recognised, adapter):
                others.append(self.bench.trial(twins))
            for other in filter(None, others):
                if ranking.rank(self._best([[other]]))[:2] < ranking.rank(trial)[:2]:
                    trial = other
        return trial, self._own_run(trial, arguments)

    def _resized(self, adapter: CallAdapter, arguments: list[Any]) -> Trial | None:
        """Cases of the size of the author's own, for code that is written for that size."""
        function, table = self.function, kinds(self.function).index(Kind.TABLE)
        if arguments[table].shape == function.usual_case.arguments[table].shape or len(arguments[table]) > 1000:
            return None
        trial = self.bench.trial(adapter)
        rows, columns = arguments[table].shape
        resized = ((case, function.knowledge.resized(case.arguments, rows, columns)) for case in trial.cases)
        cases = (answered(function, case, new, f"{case.label}, on {rows} x {columns}") for case, new in resized if new)
        trial.cases = [case for case in cases if case and not case.may_stop]
        return trial if trial.cases else None

    def _in_long_runs(self, trial: Trial, arguments: Sequence[Any]) -> Trial | None:
        """Printing every num_iters // 100 steps, or reading J_history[100], fails only on our short cases."""
        count, failed = position(self.function, Kind.COUNT), trial.failure()
        if (
            count is None
            or not failed
            or failed[0].role is not Role.SHORT
            or failed[1].cause not in ("misfit", "raised")
        ):
            return None
        steps = np.clip(arguments[count], self.function.usual_case.arguments[count], 10_000)
        cases = with_values(self.function, _brief(trial), {count: steps})[:-1]
        cases += [case for case in trial.cases if case.role is Role.FULL]
        return Trial(trial.exercise, trial.adapter, cases, trial.is_usual) if len(cases) > 1 else None

    def _own_run(self, trial: Trial, arguments: list[Any]) -> Case | None:
        """The author's own call again, with every value as it was but for the number of steps."""
        function, adapter, like = self.function, trial.adapter, trial.cases[0]
        assert isinstance(adapter, CallAdapter)
        count, changed = position(function, Kind.COUNT), {}
        if count is not None and count not in adapter.unreached:
            arguments = [*arguments]
            arguments[count] = np.minimum(arguments[count], like.arguments[count])
        try:
            case = answered(function, replace(like, may_stop=False), arguments, "the program's own arguments")
        except ValueError:  # they do not fit one another
            return None
        if case is None or not all(abs(value).max(initial=0) < 1e100 for value in case.expected):
            return None
        case = replace(case, label="the program's own arguments")
        changed = {
            slot.spot: each
            for slot, each in zip(adapter.slots, adapter.call(case, self.bench.limits).settings, strict=False)
            if slot.portion.argument == count
        }
        adapter.own[case] = tuple(changed.get(slot.spot) or Setting(slot.spot, None) for slot in adapter.slots)
        data = [s for s in adapter.slots if kinds(function)[s.portion.argument] in (Kind.TABLE, Kind.COLUMN)]
        if any(adapter.scene.values[slot.spot].array.dtype == np.float32 for slot in data):
            trial.tolerances[case] = SINGLE
        self.bench.run(trial, [case])
        return case if case in trial.outcomes else None

    def _settle_own_runs(self, counting: list[tuple[Trial, Case]], by_name: bool) -> None:
        """No call of the author's is right both as it stands and with our values."""
        evidence = self.evidence
        trial, own_run = min(counting, key=lambda pair: (not pair[0].mainly_right([pair[1]]), ranking.rank(pair[0])))
        evidence.trial, evidence.own_run = trial, own_run
        ours = [case for case in trial.cases if case is not own_run]
        failed = trial.failure()
        if trial.mainly_right([own_run]) and not failed:
            return
        other = self._inferred(by_name) if not trial.mainly_right(ours) else None
        if trial.mainly_right(ours):
            evidence.right_otherwise = Trial(trial.exercise, trial.adapter, ours)
        elif other and other.mainly_right():
            # An error may come from the version of a library, or from how we imitated the author's containers.
            is_plain = all(slot.holder in ("array", "matrix") for slot in trial.adapter.slots)
            own_failure = trial.failure([own_run])
            if trial.mainly_right([own_run]) or (own_failure and not (is_plain and own_failure[1].cause == "misfit")):
                evidence.trial, evidence.own_run = other, None
            elif not (trial.adapter.indirect and other.adapter.indirect):
                evidence.right_otherwise = other

    def _inferred(self, by_name: bool) -> Trial | None:
        scene = self.scenes[-1] if self.scenes[-1].caller is None else self.scenes[0]
        scene = self.scenes[0] if self.definition.owner or self._reads_globals(self.scenes[0]) else scene
        bindings = signatures.bindings(self.function, scene, self.reach.within(scene.values), self.others)
        if not bindings:
            return None
        trial = self._best(self._stages(bindings, by_name))
        if by_name and not trial.mainly_right():
            longer = self._in_long_runs(trial, self.function.usual_case.arguments)
            trial = longer if longer and not self._best([[longer]]).failure() else trial
        if by_name and not trial.mainly_right() and not ranking.is_recognised(trial):
            self.evidence.needs_other_call = self._needs_other_call(bindings[0], trial)
        return trial

    def _reads_globals(self, scene: Scene) -> bool:
        return any(spot[0] == "global" for spot in self.reach.within(scene.values))

    def _stages(self, bindings: list[CallAdapter], by_name: bool) -> Iterator[list[Trial]]:
        first = bindings[0]
        met: set[object] = set()

        def trials(adapter: CallAdapter, listed: Sequence[conventions.Convention], usual: bool = True) -> list[Trial]:
            fresh = [slots for slots in dict.fromkeys(listed) if (slots, id(adapter)) not in met]
            met.update((slots, id(adapter)) for slots in fresh)
            made = (self.bench.trial(replace(adapter, slots=slots, own={}), usual) for slots in fresh)
            return [trial for trial in made if len(trial.cases) > bool(adapter.unreached)]

        if self.bench.code.language == "octave":
            yield trials(first, [first.slots])
            yield [trial for binding in bindings[1:] for trial in trials(binding, [binding.slots])]
            return
        calls = [replace(first, scene=scene) for scene in self.scenes[:_MOST_SCENES] if scene.caller]
        shown = [*map(conventions.as_seen, calls), *conventions.carried_over(first, self.siblings)]
        for convention in (*conventions.usual(first)[:1], *shown, *conventions.usual(first)):
            yield trials(first, [convention])
        for binding in bindings[1:]:
            yield trials(binding, [*conventions.carried_over(binding, self.siblings), *conventions.usual(binding)])
        likeliest = min(self.evidence.tried, key=ranking.rank, default=None)
        if likeliest is None or self._is_wrong_in_any_shape() or not (by_name or first.sure or len(bindings) < 7):
            return
        for binding in bindings[:6]:
            yield trials(binding, conventions.mixed(binding), usual=False)
        for holder in self._containers_in_evidence():
            yield trials(first, conventions.held_in(first, holder), usual=False)

    def _is_wrong_in_any_shape(self) -> bool:
        """Whether one known mistake shows with columns and flat vectors alike, so that no layout is at fault."""
        first, *others = self.evidence.tried
        mains = [outputs[0] for trial in (first, *others) for _, outputs in trial.seen(trial.cases[:1])]
        alike = others and len(mains) > len(others) and all(first.agrees(main, mains[0]) for main in mains)
        return bool(alike) and Kind.TABLE in kinds(self.function) and ranking.is_recognised(first)

    def _containers_in_evidence(self) -> list[Holder]:
        """np.matrix makes * a matrix product, and a list makes [:] a copy: under either, a real mistake could pass.

        So they are tried only if the program hands such arrays to its functions, or this one refuses plain arrays
        for want of their methods.
        """
        held = {
            each.holder
            for scene in self.watched.scenes
            for spot, each in scene.values.items()
            if spot[0] == "argument" and each.array.size > 2
        }
        failures = [failed[1] for trial in self.evidence.tried if trial.is_usual and (failed := trial.failure())]
        if any(failure.cause == "container" for failure in failures):
            held |= {"pandas", "list"}
        return [holder for holder in ("matrix", "pandas", "list") if holder in held]

    def _needs_other_call(self, binding: CallAdapter, trial: Trial) -> bool:
        """Whether the author's own call, which we could not read or never saw, may be one that works."""
        calls = [scene for scene in self.scenes if scene.caller and not scene.spoilt_arguments]
        if calls and not trial.seen() and not self.evidence.own_run:
            own = CallAdapter(self.function, (), calls[0])
            return own.run(self.bench.session, trial.cases[:1], self.bench.limits)[0].failure is None
        if calls or not self.watched.failures or self.bench.code.language == "octave":
            return False
        others = [c for holder in ("matrix", "list") for c in conventions.held_in(binding, holder)]
        unseen = [self.bench.trial(replace(binding, slots=slots), is_usual=False) for slots in others]
        is_called = any(
            self.definition.name in self.bench.code.line(f.frames[0]) for f in self.watched.failures if f.frames
        )
        spoilt_call = is_called or any(failure.cause != "undefined" for failure in self.watched.failures)
        return spoilt_call and bool(unseen) and self._best([unseen]).mainly_right()

    def _best(self, stages: Iterable[list[Trial]]) -> Trial:
        """The first trial that is right, or else the likeliest, with all its cases run."""
        bench = self.bench
        tried: list[Trial] = []
        for stage in stages:
            if tried and bench.is_spent(tried[0].adapter):
                break
            bench.run_together([(trial, _probes(trial)) for trial in stage])
            ran = [trial for trial in stage if trial.outcomes]
            tried += ran
            self.evidence.tried += ran
            for trial in sorted(ran, key=lambda trial: -sum(trial.right(_probes(trial)))):
                if trial.mainly_right(_probes(trial)):
                    bench.run(trial, _brief(trial))
                    if all(trial.right(_brief(trial))) or (trial.mainly_right(_brief(trial)) and _is_accounted(trial)):
                        bench.run(trial, trial.cases)
                        return trial
        shortlist = sorted(tried, key=ranking.rank)[:_SHORTLIST]
        for trial in shortlist:
            bench.run(trial, _brief(trial))
        best = min(shortlist, key=ranking.rank)
        if ranking.standing(best) < Standing.FAILED:
            bench.run(best, best.cases)
        return best

    def _finish(self, trial: Trial, by_name: bool) -> None:
        evidence, adapter = self.evidence, trial.adapter
        assert isinstance(adapter, CallAdapter)
        given = {slot.spot[1] for slot in adapter.slots if slot.spot[0] == "global" and not slot.as_seen}
        failed = trial.failure()
        undefined = {"*"} if failed and failed[1].cause == "undefined" else set()
        spoilt = adapter.scene.spoilt_globals
        needed = sorted((self.reach.outer_names | undefined) & set(spoilt) - given, key=lambda name: name == "*")
        evidence.spoilt = min((spoilt[name] for name in needed), key=lambda f: f.cause == "cut", default=None)
        # Five arguments that are all there to see mark a function as surely as its name does.
        is_marked = by_name or (len(kinds(self.function)) >= 5 and self.definition.facts.computes)
        evidence.sure = is_marked and adapter.sure


def _brief(trial: Trial) -> list[Case]:
    return [case for case in trial.cases if case.role is Role.SHORT] or trial.cases


def _probes(trial: Trial) -> list[Case]:
    """With a table of examples, one case tells conventions apart. Otherwise it may take all."""
    return _brief(trial)[: 1 if Kind.TABLE in kinds(trial.function) else None]


def _is_accounted(trial: Trial) -> bool:
    """Whether its minor outputs are wrong in a way that no other convention would mend."""
    return any(found.distinctive for found in trial.diagnoses)
