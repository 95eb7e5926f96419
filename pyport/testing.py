"""For your own test suites: assert that a port gives Octave's values, and learn why when it does not."""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from pyport.bridge import mfile
from pyport.bridge.session import Loaded
from pyport.findings import finding
from pyport.guest import wire
from pyport.report.text import finding_text
from pyport.result import Finding, Place
from pyport.values import comparison, diagnosis
from pyport.values.cases import Case
from pyport.values.tolerance import Tolerance


def assert_parity(
    port: Any, original: Any, *arguments: Any, rtol: float = Tolerance.rtol, atol: float | None = Tolerance.atol
) -> None:
    """Compare two values, or call two functions with the same arguments and compare what they return.

    A tuple stands for several outputs. A flat array stands for a row or a column. Given functions, edits
    of the port are tried, and the failure names the line and the edit that mends it.
    """
    __tracebackhide__ = True
    if callable(port) != callable(original) or (arguments and not callable(port)):
        raise TypeError("assert_parity takes two values, or two functions and their arguments")
    tolerance = Tolerance(rtol, atol)
    expected = _outputs(original(*arguments) if callable(original) else original)
    try:
        actual = _outputs(port(*copy.deepcopy(arguments)) if callable(port) else port)
    except Exception as error:
        for each in _located(port, original, arguments, tolerance, [Finding("raised", "")]):
            if each.located:
                error.add_note(_told(each))
        raise
    if len(actual) != len(expected):
        raise AssertionError(f"The port gives {len(actual)} outputs where Octave gives {len(expected)}.")

    names = [f"output{k + 1}" for k in range(len(expected))] if len(expected) > 1 else ["the result"]
    differences = list(map(partial(comparison.difference, tolerance=tolerance, exact=True), actual, expected))
    lines = [found.describe(name) for name, found in zip(names, differences, strict=True) if found]
    if lines:
        case = Case("", "", arguments=tuple(map(_plain, arguments)), expected=tuple(expected))
        agrees = partial(comparison.agrees, tolerance=tolerance, exact=True)
        rerun = partial(_rerun, port, arguments) if callable(port) else None
        known = diagnosis.diagnose(names, [(case, actual)], agrees, rerun)
        found = [finding(each.code, Place(), *each.details) for each in known] or [Finding("differs", "")]
        wrong = [position for position, difference in enumerate(differences) if difference]
        found = _located(port, original, arguments, tolerance, found, wrong)
        raise AssertionError("\n".join([*lines, *(_told(each) for each in found if each.message)]))


def _told(found: Finding) -> str:
    if found.located:
        return finding_text(found)
    return f"{found.code}: {found.message}" + (f" See {found.guide_path}" if found.guide else "")


def _located(
    port: Any,
    original: Any,
    arguments: Sequence[Any],
    tolerance: Tolerance,
    found: list[Finding],
    wrong: Sequence[int] = (),
) -> list[Finding]:
    if not callable(port):
        return found
    from pyport.locating import in_process

    def run(function: Callable[..., Any], given: Sequence[Any]) -> list[Any]:
        return _outputs(function(*copy.deepcopy(given)))

    runs = partial(run, port), partial(run, original)
    if not isinstance(original, Loaded):
        return in_process.locate(port, runs, arguments, (), tolerance, found)
    sources = list(mfile.needed(original.sources, [original.name]).values())
    trace = partial(in_process.suspicion, port, original, arguments, wrong)
    return in_process.locate(port, runs, arguments, sources, tolerance, found, trace)


def _plain(value: Any) -> Any:
    return wire.unpack(wire.pack(value))


def _outputs(returned: Any) -> list[Any]:
    def settled(value: Any) -> Any:
        plain = _plain(value)
        array = None if isinstance(value, wire.Cell) else comparison.numeric(plain)
        return plain if array is None else array

    return [settled(value) for value in (returned if isinstance(returned, tuple) else [returned])]


def _rerun(port: Callable[..., Any], given: Sequence[Any], case: Case, changed: Sequence[Any]) -> list[Any] | None:
    arguments = [
        old if new is same else new.item() if np.isscalar(old) else new
        for old, same, new in zip(given, case.arguments, changed, strict=True)
    ]
    try:
        outputs = _outputs(port(*copy.deepcopy(arguments)))
    except Exception:  # the changed arguments were only a guess
        return None
    return outputs if len(outputs) == len(case.expected) else None
