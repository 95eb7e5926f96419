"""What the hidden cases change in a result. Every word here is the same whatever the hand-in did in them."""

from collections.abc import Mapping
from dataclasses import replace

from pyport.adapting.evidence import Evidence
from pyport.findings import finding
from pyport.result import Result, Status


def passed_outputs(result: Result, evidence: Evidence) -> list[int]:
    """Those that have anything to lose, if this is what was judged."""
    function = evidence.function
    is_judged = any((each.function, each.place) == (function.name, evidence.block.place) for each in result.used)
    if result.verdict == "unchecked" or not is_judged:
        return []
    if not function.scored:
        return list(range(len(function.parts))) if result.extras.get(function.name) == "pass" else []
    return [k for k, part in enumerate(function.parts) if result.parts[part.name] == "pass"]


def amended(result: Result, evidence: Evidence, statuses: Mapping[int, Status]) -> Result:
    function = evidence.function
    failed = [k for k, status in statuses.items() if status == "fail"]
    if failed:
        outputs = " and ".join(function.outputs[k] for k in failed)
        found = finding("hidden-case", evidence.block.place, name=evidence.name, outputs=outputs)
    elif "unchecked" in statuses.values():
        found = finding("hidden-unchecked", evidence.block.place, name=evidence.name)
    else:
        return result
    findings = sorted([*result.findings, replace(found, note=not function.scored)], key=lambda each: each.note)
    if not function.scored:
        extras: dict[str, Status] = result.extras | {function.name: "fail" if failed else "unchecked"}
        return replace(result, findings=findings, extras=extras)
    verdict = result.verdict
    if "unchecked" in statuses.values():
        verdict = "unchecked"
    elif result.passed or verdict == "partial":
        verdict = "partial" if all(function.parts[k].minor for k in failed) else "wrong"
    parts = result.parts | {function.parts[k].name: status for k, status in statuses.items()}
    return replace(result, verdict=verdict, parts=parts, findings=findings)
