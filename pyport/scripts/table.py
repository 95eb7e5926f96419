"""The one table: a row for each function, variable and printing statement of the script."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from pyport.result import Place, Row
from pyport.scripts import likeness
from pyport.scripts.flow import Value
from pyport.scripts.matching import Excuse, Match, tolerance_for
from pyport.scripts.weighing import Comparison
from pyport.values import comparison
from pyport.values.tolerance import Tolerance

_EXCUSES: dict[Excuse, str] = {
    "random": "it rests on random draws or the clock",
    "optimiser": "it rests on where an optimiser stops",
    "rounding": "it rests on rounding error",
    "signs": "it rests on the signs of eigenvectors",
    "labels": "the labels are numbered otherwise",
    "setting": "the port tries another setting",
    "failure": "a statement that it needs failed",
}
_MOST_OF_THE_PORT = 5


def rows(compared: Comparison, tolerance: Tolerance, missing: Collection[Match]) -> Iterator[Row]:
    """Of the lines that one statement prints, and of the values that it gives one name, the worst stands for all."""
    grouped: dict[tuple[object, ...], list[Match]] = {}
    for value, match in compared.matches.items():
        is_minor = value.is_log or (not value.is_computed and (value.line or "." in value.name))
        if match.agrees or match.differs or not is_minor:
            grouped.setdefault((value.name or value.statement.place,), []).append(match)
    for matches in grouped.values():
        lasting = [m for m in matches if m.agrees or m.differs or m in compared.results or m is matches[-1]]
        worst = max(reversed(lasting), key=lambda m: (m in compared.faults, m.differs, m in missing, m.agrees))
        worst = next((match for match in lasting if match in compared.faults), worst)
        yield _row(worst, tolerance, _count(worst, matches))
    for value in list({value.variable: value for value in compared.spare}.values())[:_MOST_OF_THE_PORT]:
        yield Row("no counterpart", "variable", "", Place(), value.name, value.place)


def _count(worst: Match, matches: Sequence[Match]) -> str:
    agreeing = sum(match.agrees for match in matches)
    what = "lines" if worst.original.line else "values"
    return f"{agreeing} of its {len(matches)} {what} agree" if 0 < agreeing < len(matches) else ""


def _row(match: Match, tolerance: Tolerance, count: str) -> Row:
    value, other = match.original, match.port
    row = Row("no counterpart", "printed" if value.line else "variable", text_of(value), value.place)
    if other:
        row = replace(row, port=text_of(other), port_place=other.place)
    if match.agrees:
        row = replace(row, status="agrees", detail=match.remark)
    elif match.excuse:
        row = replace(row, status="not compared", detail=_EXCUSES[match.excuse])
    elif other:
        found = difference(match, tolerance)
        detail = _side_by_side(found.actual, found.expected) if found else ""
        row = replace(row, status="differs", detail=f"{found.where} is {detail}" if found and found.where else detail)
    return replace(row, detail="; ".join(filter(None, [row.detail, count])))


def text_of(value: Value) -> str:
    return value.line.text if value.line else value.name


def difference(match: Match, tolerance: Tolerance) -> comparison.Difference | None:
    theirs, ours = match.original.numbers, match.port and match.port.numbers
    if not (theirs and ours):
        return None
    laid_out = next(likeness.layouts(ours, theirs), None)
    if laid_out is None:
        actual, expected = (_of_size(each.shape) for each in (ours, theirs))
        return comparison.Difference("", actual, expected)
    rtol = tolerance_for(match.original, tolerance).rtol
    near = Tolerance(rtol, rtol / 10 * likeness.magnitude(theirs))
    found = comparison.difference(np.asarray(laid_out), theirs.array, near)
    if found and likeness.is_sample(theirs):
        return comparison.Difference("(...)", found.actual, found.expected)
    return found


def _of_size(shape: tuple[int, ...]) -> str:
    return f"an array of size {'x'.join(map(str, shape))}" if np.prod(shape) != 1 else "one number"


def _side_by_side(ours: str, theirs: str) -> str:
    """With as many digits as it takes to tell them apart."""
    with contextlib.suppress(ValueError):
        pairs = ((f"{float(ours):.{digits}g}", f"{float(theirs):.{digits}g}") for digits in range(6, 18))
        ours, theirs = next((pair for pair in pairs if pair[0] != pair[1]), (ours, theirs))
    return f"{ours}, not {theirs}".replace("an array of ", "")
