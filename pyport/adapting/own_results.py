"""Whether a program takes the results of a right function in another order than the function gives them."""

import re
from itertools import combinations

from pyport.adapting import names
from pyport.adapting.search import Subject
from pyport.adapting.trial import Trial
from pyport.result import Place

_LIST = r"[\[(]?\s*(\w[\w.]*(?:\s*,\s*[\w.~]+)+)\s*[\])]?"
_ASSIGNED, _RETURNED = re.compile(rf"\s*(?:function\s*)?{_LIST}\s*=(?!=)"), re.compile(rf"\s*return\s*{_LIST}")


def mix_up(subject: Subject, trial: Trial) -> tuple[Place, str] | None:
    """The first of the program's calls and how it crosses two results, if all of its calls do."""
    code, definition = subject.bench.code, subject.definition
    last_return = definition.place_of_result(len(definition.facts.result_lines))
    given = _listed(_RETURNED, code.line(last_return)) or _listed(_ASSIGNED, code.line(definition.place))
    callers = [scene.caller for scene in subject.scenes if scene.caller]
    faults = [_crossing(trial, given, _listed(_ASSIGNED, code.line(caller))) for caller in callers]
    return (callers[0], faults[0]) if faults and all(faults) else None


def _listed(pattern: re.Pattern[str], line: str) -> list[str]:
    match = pattern.match(line)
    return [name.strip() for name in match[1].split(",")] if match else []


def _crossing(trial: Trial, given: list[str], taken: list[str]) -> str:
    """The author's own two sets of names must cross, and those taken must not suit what they really get."""
    contents = _contents(trial)
    for a, b in combinations(sorted(k for k in contents if k < min(len(given), len(taken))), 2):
        crossed = _echoes(taken[a], given[b]) and _echoes(taken[b], given[a])
        suited = (
            _echoes(taken[k], given[k]) or names.value_rank(trial.function, contents[k], taken[k]) is not None
            for k in (a, b)
        )
        if crossed and not any(suited):
            return f"it returns {given[a]} before {given[b]}, and the call takes {taken[a]} before {taken[b]}"
    return ""


def _contents(trial: Trial) -> dict[int, str]:
    """What each returned item is, such as theta(2), by its position."""
    found = {}
    for output, pick in zip(trial.function.outputs, trial.picks, strict=False):
        spots = pick.spots if pick and pick.is_returned and not pick.part else ()
        for k, spot in enumerate(spots):
            if spot[1:]:
                found[int(spot[1])] = f"{output}({k + 1})" if len(spots) > 1 else output
    return found


def _echoes(name: str, other: str) -> bool:
    """As w_final does w."""
    return set(re.split(r"[_.]", other.lower())) - {"self"} <= set(re.split(r"[_.]", name.lower()))
