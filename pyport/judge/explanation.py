"""The findings for a function whose results are not Octave's."""

import re
from functools import partial

import numpy as np

from pyport.exercise.model import Diagnosis, Observation
from pyport.handin.definition import Definition
from pyport.judge import comparison, diagnosis, failures
from pyport.judge.attempt import Attempt
from pyport.judge.search import Search
from pyport.result import Finding, Place


def explain(search: Search, attempt: Attempt, found: list[Diagnosis], seen: list[Observation]) -> list[Finding]:
    """A finding for each root cause."""
    function, definition, deciding = search.function, search.definition, search.deciding(attempt.binding)
    wrong = [k for k, ok in enumerate(attempt.right(deciding)) if not ok]
    # A descent that diverges for a known reason may well overflow, too.
    if (failed := attempt.failure(deciding)) and not (found and "OverflowError" in failed[1].types):
        case, failure = failed
        fault = failures.fault(failure, case.label, definition, search.contents, search.runner.limits)
        known = function.knowledge.diagnose_error(failure.message, case)
        if "IndexError" in failure.types and not function.knowledge.surveyed:
            known = diagnosis.of_index_error(case, function.outputs, attempt.agrees, partial(search.rerun, attempt))
        return [
            Finding(known.code, f"{known.message} {fault.message}", fault.place, guide=known.guide) if known else fault
        ]

    def place(k: int) -> Place:
        pick = attempt.picks[k]
        return definition.place_of_output(pick if isinstance(pick, int) else k)

    findings: dict[str, Finding] = {}
    for each in found:
        sites = {"output": place(each.outputs[0]), "loop": definition.place_of_loop, "function": definition.place}
        findings.setdefault(
            each.code, Finding(each.code, _worded(each, definition), sites[each.site], guide=each.guide)
        )
    unexplained = [k for k in wrong if not any(k in each.outputs for each in found)]
    absent = [k for k in unexplained if all(outputs[k] is None for _, outputs in seen)]
    if absent:
        names = " or ".join(function.outputs[k] for k in absent)
        message = f"{definition.name} does not return {names}. Python returns only what a return statement lists."
        findings["output-missing"] = Finding("output-missing", message, place(absent[0]), guide="several-outputs")
    unexplained = [k for k in unexplained if k not in absent]
    if main := [k for k in unexplained if not function.parts[k].minor]:
        unexplained = main
    if unexplained:
        code = "differs" if main else f"{function.parts[unexplained[0]].name}-differs"
        findings[code] = Finding(code, _first_difference(attempt, unexplained, seen), place(unexplained[0]))
    return list(findings.values())


def _worded(found: Diagnosis, definition: Definition) -> str:
    """An Octave author is spared the sentences on Python."""
    first, *rest = re.split(r"(?<=\.) (?=[A-Z])", found.message)
    return " ".join([first, *(s for s in rest if definition.is_python or not re.search(r"Python|NumPy|np\.", s))])


def _first_difference(attempt: Attempt, outputs: list[int], seen: list[Observation]) -> str:
    """Nothing known fits, so give the facts of the smallest case that shows it."""
    exercise, names = attempt.exercise, attempt.function.outputs

    def size(observation: Observation) -> int:
        return sum(
            np.size(v) for v in (*observation[0].arguments, *observation[0].expected) if isinstance(v, np.ndarray)
        )

    failing = [pair for pair in seen if not all(attempt.agrees(pair[1][k], pair[0].expected[k]) for k in outputs)]
    case, actual = min(failing, key=size)
    differences = (
        (
            names[k],
            comparison.difference(actual[k], case.expected[k], exercise.tolerance, exercise.exact_outputs),
        )
        for k in outputs
    )
    facts = "; ".join(difference.describe(name) for name, difference in differences if difference)
    where = attempt.function.knowledge.locate(seen, attempt.agrees)
    return f"On {case.label}, {facts}. {where + ' ' if where else ''}No known mistake explains it."
