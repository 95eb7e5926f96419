"""The findings on Python's own conventions, and on the cases that nobody wrote."""

import re
from collections.abc import Iterator

import numpy as np

from pyport.adapting.adapter import CallAdapter
from pyport.adapting.evidence import Evidence
from pyport.adapting.trial import Trial
from pyport.findings import finding
from pyport.handin.code import Code
from pyport.result import Finding
from pyport.values import comparison

_OF_CUTS = {"from 0": "zero-based", "by rows": "unrolled-by-rows", "diagonal": "diagonal-as-vector"}
_MOST_LINES = 12


def notes(evidence: Evidence, trial: Trial) -> Iterator[Finding]:
    function, adapter, place, name = evidence.function, trial.adapter, evidence.block.place, evidence.name
    if any(trial.right()):
        used: dict[str, list[str]] = {}
        for portion in (slot.portion for slot in adapter.slots if slot.portion.cut in _OF_CUTS):
            used.setdefault(_OF_CUTS[portion.cut], []).append(function.parameters[portion.argument])
        for reading, k in sorted(trial.readings):
            used.setdefault(reading, []).append(function.outputs[k])
        yield from (finding(code, place, name=name, values=" and ".join(values)) for code, values in used.items())
    for k, partner in adapter.partners.items() if isinstance(adapter, CallAdapter) else ():
        yield finding("split-function", partner.block.place, output=function.outputs[k], name=partner.name)
    if other := evidence.with_integers:
        case = next(case for case in other.cases if not all(other.right([case])))
        failed = other.failure([case])
        facts = [f"it fails ({failed[1].text or failed[1].cause})"] if failed else []
        for _, outputs in other.seen([case]):
            found = (
                comparison.difference(a, b, other.tolerance(case)) for a, b in zip(outputs, case.expected, strict=True)
            )
            facts += [each.describe(output) for each, output in zip(found, function.outputs, strict=True) if each]
        yield finding("integer-arrays", place, name=name, case=case.label, facts=facts[0])
    if evidence.varied:
        yield finding("varied-input", place, name=name, case=evidence.varied.label)
    if evidence.doubtful:
        yield finding(
            "doubtful-input", place, name=name, case=evidence.doubtful.case.label, why=evidence.doubtful.doubt
        )
    if function.never_ran and all(trial.right()):
        lines = [f"{each.file}:{each.line}" for each in function.never_ran]
        more = f" and {len(lines) - _MOST_LINES} more" * (len(lines) > _MOST_LINES)
        yield finding("never-ran", lines=", ".join(lines[:_MOST_LINES]) + more)


def doubt(evidence: Evidence, trial: Trial, code: Code) -> Finding | None:
    place, failed = evidence.block.place, trial.failure()
    if evidence.optimum_in_doubt:
        outputs = [name for name, ok in zip(evidence.function.outputs, trial.right(), strict=True) if not ok]
        return finding("optimiser-differs", place, name=evidence.name, outputs=" and ".join(outputs))
    if evidence.left_to_nobody and any(trial.right()):
        why = (
            f"{evidence.name} is right only if its caller {evidence.left_to_nobody}, which the original does itself, "
            "and no caller here does."
        )
        return finding("unknown-interface", place, why)
    if evidence.function.meaning and _returns_other_things(trial):
        why = f"{evidence.name} returns more values than the original, in other shapes, and none of them is Octave's."
        return finding("unknown-interface", place, why)
    if failed and failed[1].cause == "timeout" and evidence.function.meaning and _must_end(evidence, code):
        return finding("slow-loop", failed[1].frames[-1] if failed[1].frames else place, name=evidence.name)
    return None


def _returns_other_things(trial: Trial) -> bool:
    seen, count = trial.seen(), len(trial.function.outputs)
    if not seen or count < 2 or any(trial.right()):
        return False
    (case, outputs), value = seen[0], trial.outcomes[seen[0][0]].value
    sizes = [
        (np.size(a), b.size) for a, b in zip(outputs, case.expected, strict=True) if type(a) is type(b) is np.ndarray
    ]
    return isinstance(value, list) and len(value) > count and any(a != b for a, b in sizes)


def _must_end(evidence: Evidence, code: Code) -> bool:
    """Whether each of its loops is a `for`, or a `while` that steps a variable of its condition."""
    blocks = (evidence.block, *evidence.helpers)
    for loop in (loop for loop in code.loops if any(block.holds(loop.place) for block in blocks)):
        head, *body = code.excerpt(loop).lines
        words = "|".join(re.findall(r"[^\W\d]\w*", head.partition("#")[0]))
        steps = re.search(rf"\b({words})\s*([-+]=|=\s*\1\s*[-+])", "\n".join(body))
        if not (re.match(r"\s*for\b", head) or steps):
            return False
    return True
