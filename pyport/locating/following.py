"""Trace a trial's smallest failing case on both sides."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from pyport.adapting.adapter import CallAdapter, LoopAdapter
from pyport.adapting.bench import Bench
from pyport.adapting.trial import Trial
from pyport.errors import PyportError
from pyport.exercise.answers import Engine
from pyport.handin.code import Block, Definition
from pyport.running.model import Call
from pyport.tracing.originals import Originals, smallest_first
from pyport.tracing.trail import Trail
from pyport.values.cases import Case


def failing_cases(trial: Trial) -> list[Case]:
    """Smallest first. One that ran out of time or memory would only do so again."""
    failures = {case: trial.outcomes[case].failure for case in trial.tried if not all(trial.right([case]))}
    return smallest_first([case for case, failure in failures.items() if not (failure and failure.fatal)])


def _naming(helpers: Sequence[Block], call: Call) -> Call:
    """The functions that a definition names are traced with it. It never names one that it is handed as an argument."""
    own = call.scene.definition
    facts = replace(own.facts, names=own.facts.names | {each.name for each in helpers if isinstance(each, Definition)})
    return replace(call, scene=replace(call.scene, definition=replace(own, read_facts=lambda: facts)))


def follow(bench: Bench, trial: Trial, engine: Engine, helpers: Sequence[Block] = ()) -> Trail | None:
    """None if either side cannot be traced, as when the original's trace was not recorded and there is no Octave."""
    originals, function, adapter = Originals.of(bench.exercise), trial.function, trial.adapter
    failing = failing_cases(trial)
    if not (failing and bench.exercise.sources):
        return None
    case = next((case for case in failing if originals.stock(function, case)), failing[0])
    if isinstance(adapter, CallAdapter):
        call = adapter.call(case, bench.limits)
        traced = bench.session.trace(_naming(helpers, call) if bench.code.language == "python" else call)
    else:
        assert isinstance(adapter, LoopAdapter)
        traced = bench.session.trace(adapter.reruns[case])
    if traced and not originals.stock(function, case):
        bench.session.close()  # the sandbox holds one process at a time
        with contextlib.suppress(PyportError):
            originals.ask(function, [case], engine)
    stock = originals.stock(function, case)
    if not (traced and stock):
        return None
    failure, wrong = trial.outcomes[case].failure, [k for k, right in enumerate(trial.right([case])) if not right]
    bench.log.append(f"Traced {adapter.name} and the original on {case.label}.")
    return Trail(traced, stock, wrong, failure.frames if failure else (), case.label)
