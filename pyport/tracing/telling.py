"""Put into words where a hand-in and the original part."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.result import Chart, Parting, Place, Shown
from pyport.tracing.inquiry import Evidence
from pyport.tracing.steps import Step, Trace
from pyport.tracing.twins import squeezed

_WINDOW = 5  # rows and columns of an array that are shown
_MOST_POINTS = 200
_LONGEST_NAME = 40


def parting(evidence: Evidence, ours: Trace, theirs: Trace, seen_from: Place) -> Parting | None:
    """`seen_from` is the line that is blamed, which may come before the one that shows the fault."""
    step, other = evidence.step, evidence.counterpart
    while other.role == "returned" and other.inputs:  # the line that set it says more than the function's end
        other = other.inputs[0]
    if evidence.counterpart.role == "returned":
        step, other = _earliest(step, other, ours, theirs)
    here, there = step.line.place, other.line.place
    line = f"line {here.line}" if (here.file, here.cell) == (seen_from.file, seen_from.cell) else str(here)
    entry = theirs.steps[0].line.place.file
    original = f"Octave's line {there.line}" + (f" of {there.file}" if there.file != entry else "")
    if evidence.kind == "value":
        return _of_values(step, other, ours, theirs, f"after {line}{_when(step)}; {original} gives")
    if evidence.kind == "alias":
        change = f"{_name(step)} changes at {line}{_when(step)}, which sets only {' and '.join(step.line.sets)}"
        return Parting(here, None, f"{change}: they share their elements.")
    sentences = {
        "passes": f"The loop at {line} makes {_passes(step.count)}{_when(step)}; {original} makes {other.count}.",
        "skipped": f"{original} sets {_name(other)}{_when(other)}, but {line} does not run then.",
        "extra": f"{_name(step)} is set at {line}{_when(step)}, but {original} does not run then.",
    }
    return Parting(here, there, sentences[evidence.kind])


def _earliest(step: Step, other: Step, ours: Trace, theirs: Trace) -> tuple[Step, Step]:
    """A result that both sides set on every pass may have gone wrong long before the last."""
    their_passes = {each.passes: each for each in theirs.sites.get(other.site, ())}
    for each in ours.sites.get(step.site, ()) if step.passes and step.passes == other.passes else ():
        same = their_passes.get(each.passes)
        if same and squeezed(each.shape) == squeezed(same.shape) == squeezed(step.shape):
            actual, expected = ours.value(each), theirs.value(same)
            if actual is not None and expected is not None and _differing(actual, expected).any():
                return each, same
    return step, other


def _differing(actual: NDArray[Any], expected: NDArray[Any]) -> NDArray[np.bool_]:
    noise = 1e-13 * np.nan_to_num(abs(expected)).max(initial=0)
    return np.asarray(~np.isclose(actual.reshape(expected.shape), expected, rtol=1e-9, atol=noise, equal_nan=True))


def _passes(count: int) -> str:
    return f"{count} pass" if count == 1 else f"{count} passes"


def _when(step: Step) -> str:
    if step.late:
        return ", when its loop has ended"
    if not step.passes:
        return ""
    outer = "".join(f" within pass {count}" for count in step.passes[-2::-1][:3])
    return f", in pass {step.passes[-1]}{outer}"


def _name(step: Step) -> str:
    name = " ".join(step.name.split())
    if step.role == "returned" and not name.isidentifier():
        return "the returned value"
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."


def _of_values(step: Step, other: Step, ours: Trace, theirs: Trace, between: str) -> Parting | None:
    subject = "The returned value" if _name(step) == "the returned value" else _name(step)
    opening, places = f"{subject} differs {between}", (step.line.place, other.line.place)
    sizes = step.size, other.size
    (step, actual), (other, expected) = _gathered(step, other, ours), _gathered(other, step, theirs)
    if actual is None or expected is None:
        return Parting(*places, f"{opening} other numbers, of {_size(other)}; yours has {_size(step)}.")
    if squeezed(step.shape) != squeezed(other.shape):
        sentence = f"{opening} {_name(other)} with {_size(other)}, where yours has {_size(step)}."
        return Parting(*places, sentence, _shown(step, actual), _shown(other, expected))
    actual = actual.reshape(expected.shape)
    differing = _differing(actual, expected)
    if not differing.any() and sizes != (step.size, other.size):  # it makes them pass by pass, which is no fault
        return None
    if not differing.any():
        return Parting(*places, f"{opening} the same numbers with {_size(other)}, where yours has {_size(step)}.")
    first = np.unravel_index(np.flatnonzero(differing.ravel("F"))[0], expected.shape, order="F")
    flat = int(np.ravel_multi_index(first, expected.shape))
    digits = next((count for count in (6, 10) if _number(actual[first], count) != _number(expected[first], count)), 17)
    sentence = (
        f"{opening} {_element(other, flat, _number(expected[first], digits))}, "
        f"where yours has {_element(step, flat, _number(actual[first], digits))}"
    )
    if expected.size > 1:
        sentence += (
            f" ({differing.sum()} of {expected.size} elements differ; {_size(other)}, and yours has {_size(step)})"
        )
    yours, octaves = (
        _shown(each, value, differing, flat, digits) for each, value in ((step, actual), (other, expected))
    )
    return Parting(*places, f"{sentence}.", yours, octaves, _chart(subject, actual, expected))


def _gathered(step: Step, other: Step, trace: Trace) -> tuple[Step, NDArray[Any] | None]:
    """A step and its value; or, if it makes pass by pass what the other makes at once, all its passes as one step."""
    numbers = trace.gathered(step, other)
    if numbers.size <= step.size:
        return step, trace.value(step)
    shape = squeezed(other.shape)
    shape = (*shape, 1, 1)[:3] if _is_octave(step) else shape
    return replace(step, name=f"{_name(step)} over its passes", shape=shape, passes=()), numbers.reshape(shape)


def _is_octave(step: Step) -> bool:
    return (step.line.place.file or "").lower().endswith(".m")


def _size(step: Step) -> str:
    if _is_octave(step):
        return "size " + "x".join(map(str, step.shape[:2] if step.shape[2:] == (1,) else step.shape))
    return f"shape {step.shape}"


def _element(step: Step, flat: int, number: str) -> str:
    """One element, as its own language names it."""
    index = [int(k) for k in np.unravel_index(flat, step.shape)] if step.size > 1 else []
    if _is_octave(step):
        index = [flat] if len(squeezed(step.shape)) == 1 else index[: 2 + (step.shape[2] > 1)]
        position = f"({', '.join(str(k + 1) for k in index)})" if index else ""
    else:
        position = str(index) if index else ""
    if step.name.isidentifier():
        return f"{_name(step)}{position} = {number}"
    whole = "" if step.role == "returned" else f" for {_name(step)}"
    return f"{number}{f' at {position}' if position else ''}{whole}"


def _number(number: Any, digits: int = 6) -> str:
    return format(number if number.imag else number.real + 0.0, f".{digits}g")


def _shown(step: Step, value: NDArray[Any], differing: Any = False, flat: int = 0, digits: int = 6) -> Shown:
    """A few rows and columns, around the first element that differs."""
    rows = squeezed(value.shape)[0] if len(squeezed(value.shape)) > 1 else 1
    table = value.reshape(rows, value.size // rows)
    marks = np.broadcast_to(differing, value.shape).reshape(table.shape)
    at = divmod(flat, max(table.shape[1], 1))
    top, left = (max(min(k - 1, length - _WINDOW), 0) for k, length in zip(at, table.shape, strict=True))
    columns = range(left, min(left + _WINDOW, table.shape[1]))
    before, after = [("…", False)] * bool(left), [("…", False)] * (columns.stop < table.shape[1])
    cells = [
        (*before, *((_number(table[row, k], digits), bool(marks[row, k])) for k in columns), *after)
        for row in range(top, min(top + _WINDOW, rows))
    ]
    cells = [(("⋮", False),)] * bool(top) + cells + [(("⋮", False),)] * (top + _WINDOW < rows)
    return Shown(f"{_name(step)}{f', {_size(step)}' * (step.size != 1)}{_when(step)}", tuple(cells))


def _chart(name: str, actual: NDArray[Any], expected: NDArray[Any]) -> Chart | None:
    """For an array that is too large to be shown whole."""
    if max(expected.shape) <= _WINDOW or actual.imag.any() or expected.imag.any():
        return None
    chosen = np.unique(np.linspace(0, expected.size - 1, _MOST_POINTS).round().astype(int))
    points = [[(k + 1.0, float(each.real.ravel("F")[k])) for k in chosen.tolist()] for each in (expected, actual)]
    return Chart(f"{name}, where the two first part", "element", "value", points[0], points[1])
