"""Find each line that the script printed among the port's, and each of its numbers among the port's values."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from pyport.scripts import likeness
from pyport.scripts.flow import OPTIMISERS, Flow, Value
from pyport.scripts.matching import (
    ABOUT,
    FROM_ZERO,
    NEARLY,
    PER_CENT,
    ROUNDING,
    SHARES,
    Match,
    rounding_floor,
    tolerance_for,
)
from pyport.scripts.printed import Number
from pyport.values.tolerance import Tolerance

_LEAST_DIGITS = 3  # for a number to be known by its value alone
_MOST_ELEMENTS = 2_000  # of an array in which a printed number is looked for


class LineMatcher:
    def __init__(self, original: Flow, port: Flow, positions: Collection[str], tolerance: Tolerance) -> None:
        self.theirs, self.ours, self.positions, self.tolerance = original.lines, port.lines, positions, tolerance
        self.held = [v for v in port.variables if v.numbers and likeness.size(v.numbers) <= _MOST_ELEMENTS]
        self.printed = [(number, value) for value in self.ours for number in _numbers(value)]
        self._values = np.array([number.value for number, _ in self.printed])
        self._slacks = np.array([number.slack for number, _ in self.printed])
        self._labelled: dict[str, list[Value]] = {}
        for value in self.ours:
            self._labelled.setdefault(_label(value), []).append(value)

    def match(self) -> dict[Value, Match]:
        counts, met = Counter(map(_label, self.theirs)), Counter[str]()
        matches = {}
        for value in self.theirs:
            label = _label(value)
            alike = self._labelled.get(label, [])
            twin = (
                alike[met[label]] if len(alike) == counts[label] and (label or len(alike) == len(self.ours)) else None
            )
            met[label] += 1
            matches[value] = self._match(value, twin if twin and _is_as_long(twin, value) else None, alike[:50])
        self._pair_in_order(matches)
        for match in matches.values():
            if match.port is None and not match.original.is_log:
                match.port = self._holder(match.original)
                match.agrees = match.port is not None
        self._pair_by_a_word(matches)
        return matches

    def find_printed(self, matches: Mapping[Value, Match]) -> None:
        """A variable of the script's may be one that the port only prints."""
        for value, match in matches.items():
            held = value.numbers
            if held and not match.port and likeness.size(held) <= 10 and held.array.dtype.kind == "f":
                numbers = [Number(repr(each), each, 0) for each in held.array.ravel().tolist()]
                if likeness.is_telling(held) and (printer := self._printer(value, numbers)):
                    match.port, match.agrees, match.remark = printer, True, "as printed"

    def _match(self, value: Value, twin: Value | None, alike: Sequence[Value]) -> Match:
        """A twin is printed with the same words at the same turn, and so decides."""
        for other in [twin] if twin else [each for each in alike if _label(value) and _is_as_long(each, value)]:
            if (remark := self._remark(value, other)) is not None:
                return Match(value, other, True, remark)
        if value.is_log and all(number.value % 1 == 0 for number in _numbers(value)):
            return Match(value)  # it only counts the steps
        if twin or value.is_log:
            return Match(value, twin)
        printer = self._printer(value, _numbers(value))
        return Match(value, printer, printer is not None)

    def _remark(self, value: Value, other: Value) -> str | None:
        """How two lines agree, number by number; None if they do not."""
        rtol, floor, remarks = tolerance_for(value, self.tolerance).rtol, rounding_floor(value), set()
        names = {name for action in value.actions for name in action.reads}
        has_position = value.is_log or bool(names & {*self.positions, *value.statement.counters})
        for theirs, ours in zip(_numbers(value), _numbers(other), strict=True):
            if theirs.covers(ours.value, ours.slack * (ours.digits > 1 or "." in ours.text), rtol):
                continue
            if has_position and ours.value + 1 == theirs.value and theirs.value % 1 == 0:
                remarks.add(FROM_ZERO)
            elif max(abs(theirs.value), abs(ours.value)) <= 1e3 * floor:
                remarks.add(ROUNDING)
            elif value.words & OPTIMISERS and theirs.covers(ours.value, ours.slack, NEARLY):
                remarks.add(ABOUT)
            elif value.is_solved and any(theirs.covers(ours.value * k, ours.slack * k, NEARLY) for k in SHARES[1:]):
                remarks.add(PER_CENT)
            else:
                return None
        return ", ".join(sorted(remarks))

    def _printer(self, value: Value, numbers: Sequence[Number]) -> Value | None:
        """The line that prints the first of these, if the port prints all that are long enough to be known again."""
        rtol, printers = tolerance_for(value, self.tolerance).rtol, []
        for number in [each for each in numbers if each.digits >= _LEAST_DIGITS] or numbers:
            with np.errstate(all="ignore"):
                near = np.flatnonzero(
                    abs(self._values - number.value) <= self._slacks + number.slack + rtol * abs(number.value)
                )
            found = (self.printed[k] for k in near)
            exact = (v for n, v in found if n.value == number.value or min(n.digits, number.digits) >= _LEAST_DIGITS)
            printers.append(next(exact, None))
        is_telling = any(each.digits >= _LEAST_DIGITS for each in numbers)
        return (
            printers[0]
            if all(printers) and (is_telling or len(set(printers)) == 1 == len(_numbers(printers[0])) / len(numbers))
            else None
        )

    def _pair_in_order(self, matches: Mapping[Value, Match]) -> None:
        """In other words, a line is known by its turn, if the two programs print line for line."""
        if len(self.theirs) != len(self.ours):
            return
        turns = dict(zip(self.theirs, self.ours, strict=True))
        if all(matches[value].port in (None, other) for value, other in turns.items()):
            for value, other in turns.items():
                if matches[value].port is None and _is_as_long(value, other):
                    self._pair(matches[value], other)

    def _pair_by_a_word(self, matches: Mapping[Value, Match]) -> None:
        """What follows from an optimiser cannot be known by its value, but may be by a word such as "accuracy"."""
        counts = Counter(word for value in self.theirs for word in _words(value))
        free = [each for each in self.ours if each.is_computed and not each.is_log]
        for value, match in matches.items():
            if match.port is None and value.is_solved and not value.is_log:
                own = {word for word in _words(value) if counts[word] == 1}
                alike = [each for each in free if own & _words(each) and _is_as_long(value, each)]
                agreeing = [each for each in alike if self._remark(value, each) is not None]
                if agreeing or len(alike) == 1:
                    self._pair(match, (agreeing or alike)[0])

    def _pair(self, match: Match, other: Value) -> None:
        remark = self._remark(match.original, other)
        match.port, match.agrees, match.remark = other, remark is not None, remark or ""

    def _holder(self, value: Value) -> Value | None:
        """The port may compute what it does not print."""
        rtol, holders = tolerance_for(value, self.tolerance).rtol, []
        for number in (each for each in _numbers(value) if each.digits >= _LEAST_DIGITS):
            slack = number.slack + rtol * abs(number.value)
            with np.errstate(all="ignore"):
                near = (v for v in self.held if v.numbers and (abs(v.numbers.array - number.value) <= slack).any())
                holders.append(
                    next((v for v in near if number.digits > 4 or (v.numbers and v.numbers.array.size < 10)), None)
                )
        return holders[0] if holders and all(holders) else None


def _numbers(value: Value | None) -> Sequence[Number]:
    return value.line.numbers if value and value.line else ()


def _words(value: Value) -> set[str]:
    """Those that are long enough to say what a number is."""
    return set(re.findall(r"[^\W\d_]{7,}", value.line.text.lower())) if value.line else set()


def _label(value: Value) -> str:
    return value.line.label if value.line else ""


def _is_as_long(a: Value, b: Value) -> bool:
    return len(_numbers(a)) == len(_numbers(b))
