"""How a port with Octave's numbers still differs from the original. Any of these makes it `equivalent`."""

import keyword
from collections.abc import Iterator

import numpy as np

from pyport.exercise.model import Case, Role
from pyport.handin import conventions
from pyport.judge.attempt import WHOLE, Attempt
from pyport.judge.search import Search
from pyport.result import Finding


def differences(search: Search, attempt: Attempt) -> list[Finding]:
    place = attempt.definition.place
    notes = [*_of_interface(attempt), *_of_outputs(attempt), *_of_generality(search, attempt)]
    return [Finding(code, message, place, note=True, guide=guide) for code, message, guide in notes]


def _of_interface(attempt: Attempt) -> Iterator[tuple[str, str, str]]:
    function, definition = attempt.function, attempt.definition
    name = definition.name
    if name != function.name:
        yield "other-name", f"Octave's {function.name} is called {name} here.", ""
    theirs = [
        parameter.name
        for parameter in definition.parameters
        if not parameter.optional or parameter.name in attempt.binding.parameters.values()
    ]
    ours = function.parameters[: max(len(theirs), len(attempt.convention))]
    # Python cannot call a parameter lambda.
    same = len(theirs) == len(ours) and all(a == b or keyword.iskeyword(b) for a, b in zip(theirs, ours, strict=True))
    if not same or any(parameter.keyword_only and parameter.name in theirs for parameter in definition.parameters):
        message = f"{name} takes ({', '.join(theirs)}), where Octave takes ({', '.join(function.parameters)})."
        yield "other-parameters", message, ""
    if words := conventions.describe(function, attempt.convention):
        yield "array-convention", f"{name} expects {words}.", "flat-and-column-vectors"
    changed = sorted(
        {name for outcome in attempt.outcomes.values() for name in outcome.changed}
        & set(attempt.binding.parameters.values())
    )
    if changed:
        message = (
            f"{name} changes the caller's {' and '.join(changed)}. Octave passes a copy, but Python passes the "
            "array itself, so a second call would start from where the first one ended."
        )
        yield "mutates-input", message, "passing-by-value"
    if attempt.binding.variables:
        variables = ", ".join(attempt.binding.variables.values())
        yield "uses-global", f"{name} takes {variables} from the top level, where Octave has parameters.", ""


def _of_outputs(attempt: Attempt) -> Iterator[tuple[str, str, str]]:
    name, outputs = attempt.definition.name, attempt.function.outputs
    seen = attempt.seen([case for case in attempt.outcomes if case.role in (Role.SHORT, Role.FULL)])
    right = attempt.right([case for case, _ in seen]) if seen else []
    moved, shapes = [], {}
    for k in (k for k, ok in enumerate(right) if ok):
        pick = attempt.picks[k]
        if pick not in (WHOLE, k):
            moved.append(f"{outputs[k]} as {f'item {pick + 1}' if isinstance(pick, int) else pick}")
        for case, actual in seen:
            ours, theirs = case.expected[k], actual[k]
            if isinstance(ours, np.ndarray):
                shape = theirs.shape if isinstance(theirs, np.ndarray) else (len(theirs),)
                if (shape or (1, 1)) != ours.shape:
                    shapes[k] = f"{outputs[k]} has shape {shape}, where Octave's is {' x '.join(map(str, ours.shape))}"
    value = attempt.outcomes[seen[0][0]].value if seen else None
    if moved:
        yield (
            "output-order",
            f"{name} gives {' and '.join(moved)}; Octave gives [{', '.join(outputs)}].",
            "several-outputs",
        )
    elif (
        WHOLE not in attempt.picks
        and isinstance(value, dict | list)
        and (isinstance(value, dict) or len(value) > len(outputs))
    ):
        yield (
            "other-outputs",
            f"{name} returns more than, or other than, [{', '.join(outputs)}].",
            "several-outputs",
        )
    if shapes:
        yield "return-shape", f"From {name}, {'; '.join(shapes.values())}.", "flat-and-column-vectors"


def _of_generality(search: Search, attempt: Attempt) -> Iterator[tuple[str, str, str]]:
    deciding = search.deciding(attempt.binding)
    if search.long_only:
        yield "fixed-size", f"{attempt.definition.name} raises an error when it is given only a few steps.", ""
        return
    extras = search.cases(attempt.binding, Role.EXTRA)
    if not (extras and attempt.mainly_right(deciding)) or attempt.binding.variables:
        return
    search.complete(attempt, extras)
    name, variables = attempt.definition.name, sorted(attempt.definition.variables)

    def other_rows(case: Case) -> bool:
        return len(case.arguments[0]) != len(deciding[0].arguments[0])

    for case in (case for case in extras if not attempt.mainly_right([case])):
        if variables and other_rows(case):
            message = (
                f"{name} reads {', '.join(variables)} from the top level, so it does not hold for {case.label}. "
                "An Octave function cannot see the script's variables."
            )
            yield "uses-global", message, ""
        else:
            yield case.note, f"{name} does not hold for {case.label}, which the exercise allows.", ""
