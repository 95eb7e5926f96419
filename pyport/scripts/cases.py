"""From the calls that a script made to an exercise's functions and their cases."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pyport.bridge import mfile
from pyport.exercise.answers import passed_on, unsupported_in
from pyport.exercise.model import Absence, Exercise, Function, Part
from pyport.exercise.script import RecordedCall, Run
from pyport.running.octave.stand_ins import draws
from pyport.scripts import octave_flow
from pyport.scripts.flow import OPTIMISERS, RANDOM
from pyport.values.cases import Case

_SLOW = 0.5  # seconds in Octave. The port has made such a call once already, and its variables show the result.


def worth_watching(exercise: Exercise) -> list[str]:
    """The functions whose outputs follow from their arguments alone, helpers before those that call them."""
    assert exercise.script
    found = []
    for name, source in exercise.sources.items():
        signature = mfile.signature(source)
        if signature is None or not signature.outputs or not mfile.functions(source)[0].body:
            continue
        is_named = not {"varargin", "varargout", "~", "!"} & {*signature.parameters, *signature.outputs}
        is_repeatable = not octave_flow.words_behind(name, exercise.sources) & {*RANDOM, "global", "persistent"}
        if is_named and is_repeatable and name.lower() not in OPTIMISERS and exercise.script.only in ("", name):
            found.append(name)
    return sorted(found, key=lambda name: len(mfile.needed(exercise.sources, [name])))


def answered(exercise: Exercise, run: Run, how: str) -> Exercise:
    """The exercise with a function for each that the script called, as far as its calls can be made again."""
    script = exercise.script
    assert script
    every = (_function(exercise, name, run.calls) for name in worth_watching(exercise))
    return replace(
        exercise,
        functions=tuple(function for function in every if function),
        script=replace(script, run=run),
        answered_by=f"Octave {run.version} ({how})",
    )


def _function(exercise: Exercise, name: str, every: Sequence[RecordedCall]) -> Function | None:
    script, signature = exercise.script, mfile.signature(exercise.sources[name])
    assert script
    assert signature
    only_draws = any(map(draws, octave_flow.words_behind(name, exercise.sources)))
    calls = [call for call in every if call.function == name and (call.asked or not only_draws)]
    # A port need give only the outputs that the script takes.
    count = max((max(call.asked, 1) for call in calls), default=0)
    calls = [replace(call, outputs=call.outputs[:count]) for call in calls if len(call.outputs) >= count]
    # Each call of a handle needs a live Octave. In a whole comparison, the port's own run has passed its own.
    given = passed_on if script.only else list
    calls = [call for call in calls if not unsupported_in([*given(call.arguments), *call.outputs])]
    quick = [call for call in calls if call.seconds < _SLOW] or (calls[:1] if script.only else [])
    if not quick:
        return None
    outputs, met = signature.outputs[:count], Counter[int]()
    cases: list[Case] = []
    slow: list[Case] = []
    for call in sorted(calls, key=lambda call: call.line):
        met[call.line] += 1
        which = "the call" if met[call.line] == 1 else f"call {met[call.line]}"
        label = f"{which} {name}({', '.join(map(_brief, call.arguments))}) from line {call.line} of {script.file}"
        case = Case("", label, arguments=tuple(call.arguments), expected=tuple(call.outputs))
        (cases if any(call is each for each in quick) else slow).append(case)
    names = [output if script.only else name if count == 1 else f"{name}.{output}" for output in outputs]
    parts = tuple(Part(part, script.points.get(part, 1 / count)) for part in names)
    absence = Absence.UNFINISHED if script.only else Absence.PARTIAL
    return Function(name, signature.parameters, outputs, parts, tuple(cases), absence, slow=tuple(slow))


def _brief(value: Any) -> str:
    if not hasattr(value, "shape") or isinstance(value, list):
        return repr(value) if isinstance(value, str) and len(value) < 20 else "..."
    return f"{value.item():.6g}" if value.size == 1 else "x".join(map(str, value.shape))
