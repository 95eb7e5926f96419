"""Reasons not to hold an attempt's failure against the hand-in. Each makes a function `unchecked`."""

from dataclasses import replace

from pyport.exercise.model import Case, Role
from pyport.judge import failures
from pyport.judge.attempt import Attempt
from pyport.judge.ranking import Standing
from pyport.judge.search import Search
from pyport.result import Finding
from pyport.sandbox.calls import Failure, Outcome


def find_obstacle(search: Search, attempt: Attempt, recognised: bool) -> Finding | None:
    definition, deciding = search.definition, search.deciding(attempt.binding)
    if attempt.old_numpy:
        finding = failures.old_numpy(attempt.old_numpy, definition, search.contents)
        hint = " With that imitated here, its numbers are Octave's." * all(attempt.right(deciding))
        return replace(finding, message=finding.message + hint)
    if attempt.mainly_right(deciding):
        return None
    # Unless the mistake is plain, the author's own convention may be one that could not run.
    plausible = search.rank(attempt)[0] <= Standing.PLAUSIBLE
    others = [] if recognised else [other for other in search.attempts if other.is_usual or not plausible]
    for each in (attempt, *others):
        for outcome in (Outcome(failure=each.old_numpy), *each.outcomes.values()):
            if found := failures.obstacle(outcome, definition, search.contents):
                return found
    if failed := attempt.failure(deciding):
        if _is_only_slow(attempt, deciding, *failed):
            message = f"{definition.name} is right on short cases, but too slow for the long one. Raise --timeout."
            return Finding("too-slow", message, definition.place)
        if not attempt.seen(deciding) and _wants_other_arguments(search, failed[1]):
            return unknown_interface(search)
    if definition.is_python2 and {"map", "zip", "filter"} & set(definition.needs):
        return failures.older_python("map, zip and filter gave lists there", definition.place)
    if not recognised and search.is_right_given_its_sizes(attempt):
        message = (
            f"{definition.name} is right if {', '.join(sorted(definition.variables))} fit the data that it is given, "
            "but the top level sets other values."
        )
        return Finding("uses-global", message, definition.place)
    if found := failures.doubt(next(iter(attempt.outcomes.values())), definition):
        return found
    return None if (attempt.binding.sure and not definition.is_nested) or recognised else unknown_interface(search)


def _is_only_slow(attempt: Attempt, deciding: list[Case], case: Case, failure: Failure) -> bool:
    short = [each for each in deciding if each.role is Role.SHORT]
    return "Timeout" in failure.types and case not in short and bool(short) and attempt.mainly_right(short)


def _wants_other_arguments(search: Search, failure: Failure) -> bool:
    """Whether a function that raises under all our conventions may run under one that we do not know."""
    by_name = [error for attempt in search.attempts for error in attempt.failures if "KeyError" in error.types]
    if search.contents.uses_pandas and any(map(failures.is_wrong_container, [failure, *by_name])):
        return True
    return not failures.SHAPE_ERRORS.isdisjoint(failure.types) and search.own_call_works()


def unknown_interface(search: Search) -> Finding:
    function, definition = search.function, search.definition
    theirs = ", ".join(parameter.name for parameter in definition.parameters)
    message = (
        f"{definition.name}({theirs}) could not be matched to {function.name}({', '.join(function.parameters)}): "
        "no way of calling it gave Octave's numbers or a known mistake."
    )
    return Finding("unknown-interface", message, definition.place)
