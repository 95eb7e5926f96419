"""The port's side of a whole comparison: choose its program, run it, and set it against the script's run."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from pyport.adapting import names
from pyport.adapting.bench import Bench
from pyport.exercise.answers import Engine
from pyport.exercise.model import Exercise
from pyport.findings import finding
from pyport.handin.code import Code
from pyport.handin.python import PythonCode
from pyport.result import Place, Result
from pyport.running.model import Failure
from pyport.scripts import deciding, narrowing, octave_flow, pinning, python_flow
from pyport.scripts.weighing import Comparison
from pyport.verdict.assessment import Assessment
from pyport.verdict.decision import unchecked

_MOST_FAULTS_TOLD = 3
_QUICK_SECONDS = 3


class Runs(NamedTuple):
    compared: Comparison
    failures: Sequence[Failure]  # of the port's
    is_quick: bool  # enough to be run again and again


def with_one_program(code: Code, exercise: Exercise) -> Code:
    """Of several, the one with the script's name; or else with its data, its functions or most of its words."""
    script = exercise.script
    assert script

    def words(text: str) -> set[str]:
        return set(map(names.plain, re.findall(r"\w+", text)))

    def standing(program: str) -> tuple[bool, list[bool], int, int]:
        stem = posixpath.splitext(posixpath.basename(program))[0]
        own = "\n".join(text for (file, _), text in code.texts.items() if file == program)
        has_its_name = names.plain(stem) == names.plain(script.file.removesuffix(".m"))
        reads_its_data = [posixpath.splitext(posixpath.basename(name))[0] in own for name in exercise.data]
        functions = words(own) & {names.plain(function.name) for function in exercise.functions}
        return has_its_name, reads_its_data, len(functions), len(words(own) & words(script.source))

    chosen = max(code.programs, key=standing, default=None)
    if chosen is None:
        return code
    defined = {names.plain(d.name) for d in code.definitions if d.place.file in code.programs[chosen]}
    wanted = {names.plain(function.name) for function in exercise.functions} - defined
    offering = {d.place.file for d in code.definitions if names.plain(d.name) in wanted}
    modules = [
        file for file in code.programs if file in offering and names.plain(posixpath.basename(file)[:-3]) in wanted
    ]
    programs = {file: code.programs[file] for file in (chosen, *modules)}
    files = {file for used in programs.values() for file in used}
    definitions = [each for each in code.definitions if each.place.file in files]
    return replace(code, programs=programs, definitions=definitions, neighbours=set(code.neighbours) - files)


def compare(bench: Bench, progress: Callable[[str], object]) -> Runs | None:
    """None for a port that is not in Python."""
    exercise, code, script = bench.exercise, bench.code, bench.exercise.script
    assert script
    assert script.run
    if not (isinstance(code, PythonCode) and code.programs):
        return None
    program = next(iter(code.programs))
    positions = octave_flow.positions(script.source, exercise.sources)
    stopped = script.run.stop is not None

    def run(pins: Sequence[pinning.Pin]) -> Runs:
        given = [(*pin.port, pin.array) for pin in pins]
        told = bench.session.narrate(program, lambda place: progress(f"the port is at {place}"), given) or ()
        theirs = octave_flow.flow(script, exercise.sources, {pin.original for pin in pins})
        ours = python_flow.flow(code, program, told, {pin.port for pin in pins})
        failures = list(dict.fromkeys(each.failure for each in told if each.failure))
        compared = Comparison(theirs, ours, positions, exercise.tolerance, stopped)
        return Runs(compared, failures, bench.session.seconds() < _QUICK_SECONDS)

    runs = run(())
    if pins := pinning.pins(runs.compared, bench.session.seconds() < _QUICK_SECONDS / 2):
        bench.log.append(f"The port was run again with Octave's {', '.join(pin.original[1] for pin in pins)}.")
        again = run(pins)
        runs.compared.explained = pinning.agreeing(again.compared)
        runs = again if pinning.shows_faults(again.compared, pins) else runs
    progress("judging the port")
    return runs


def settled(assessed: Sequence[Assessment], runs: Runs | None, bench: Bench) -> list[Assessment]:
    """The functions whose own verdict counts."""
    if runs is None:
        return [each for each in assessed if deciding.has_counterpart(each) and not each.unchecked]
    # One that refuses our call but serves a right function is meant for another, such as a number at a time.
    serving = {each for each in assessed if any(other.right and other.calls(each) for other in assessed)}
    refusing = {each for each in serving if each.evidence and each.evidence.trial and each.evidence.trial.failure()}
    others = (each for each in assessed if each not in refusing)
    return [each for each in others if deciding.is_settled(each, runs.compared, bench.exercise, bench.code)]


def decided(
    of_functions: Result,
    bench: Bench,
    runs: Runs | None,
    assessed: Sequence[Assessment],
    counting: Sequence[Assessment],
    engine: Engine,
    judge: narrowing.Judge,
) -> Result:
    """`judge` serves to find the line of the first fault at the top level."""
    if runs is None:
        reason = finding("unknown-interface", Place(), "Only a Python program can be compared with a whole script.")
        parts = unchecked("", bench.exercise).parts | of_functions.parts
        if of_functions.verdict == "wrong":
            return replace(of_functions, parts=parts)
        return replace(
            of_functions,
            verdict="unchecked",
            parts=parts,
            findings=[*bench.code.problems, reason, *of_functions.findings],
        )
    decision = deciding.Decision(bench.exercise, bench.code, runs.compared, assessed, counting, runs.failures)
    # Several values that one of the port's own functions gave are likely to have one cause.
    causes = {(match.port and match.port.calls) or match: match for match in reversed(decision.roots)}
    told = [decision.told(match) for match in decision.roots if match in causes.values()][:_MOST_FAULTS_TOLD]
    if told:
        faults = list(dict.fromkeys([decision.roots[0], *runs.compared.faults]))
        told[0] = narrowing.narrowed(told[0], faults, bench, engine, judge) if runs.is_quick else told[0]
    return decision.result(of_functions, told)
