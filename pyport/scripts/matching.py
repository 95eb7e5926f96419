"""Find each of the script's variables among the port's: by name, and otherwise by value."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

from pyport.adapting.names import plain
from pyport.exercise.script import Numbers
from pyport.guest.narrating import SHOWN
from pyport.scripts import likeness
from pyport.scripts.flow import OPTIMISERS, RANDOM, Flow, Value
from pyport.values.tolerance import Tolerance

# Why a difference, or a missing value, is not held against the port.
Excuse = Literal["", "random", "optimiser", "rounding", "signs", "labels", "setting", "failure"]
NEARLY = 2e-2  # the relative difference within which two optimisers agree
FROM_ZERO, ROUNDING = "counted from 0", "both are rounding error"
RELABELLED, SIGNS, ABOUT = "with other labels", "but for signs or order", "as closely as two optimisers do"
SHARES, PER_CENT = (1, 100, 0.01), "as a share, where the other is per cent"
_MOST_WORDS = 4
_SPECTRAL = {"eig", "eigs", "svd", "svds", "null", "orth", "qr"}
_SOLVING = {"\\", "inv", "pinv", "polyfit", "linsolve", "ols", *_SPECTRAL}


@dataclass(eq=False)
class Match:
    original: Value
    port: Value | None = None
    agrees: bool = False
    remark: str = ""  # on how it agrees
    excuse: Excuse = ""

    @property
    def differs(self) -> bool:
        return self.port is not None and not self.agrees and not self.excuse


def tolerance_for(value: Value, usual: Tolerance) -> Tolerance:
    """Two libraries solve an ill-conditioned system alike only to some of its digits."""
    return Tolerance(max(usual.rtol, 1e-7 if value.words & _SOLVING else 0), usual.atol)


def rounding_floor(value: Value) -> float:
    """A difference of large numbers is known only as well as they are."""
    actions = [
        action for each in (value, *value.parents) for action in each.actions if each.statement is value.statement
    ]
    scale = max((likeness.magnitude(parent.numbers) for parent in value.parents if parent.numbers), default=0)
    return 1e-12 * scale * any(action.subtracts for action in actions)


class Matcher:
    def __init__(self, original: Flow, port: Flow, positions: Collection[str], tolerance: Tolerance) -> None:
        self.theirs, self.ours, self.positions, self.tolerance = (
            original.variables,
            port.variables,
            positions,
            tolerance,
        )
        self.matches = {value: Match(value) for value in self.theirs}
        self._twinned: set[Value] = set()  # of the port's

    def match(self, stopped: bool) -> dict[Value, Match]:
        """`stopped` says that the original did not get to its end."""
        histories = {name: self._namesakes(name) for name in dict.fromkeys(value.name for value in self.theirs)}
        for value in self.theirs:
            self._seek(value, histories[value.name], by_name=True)
        swapped = self._swapped(histories)
        for value in self.theirs:
            if value.numbers and likeness.is_telling(value.numbers) and value not in swapped:
                self._seek(value, self.ours, by_name=False)
        for name, history in histories.items():
            self._pair([value for value in self.theirs if value.name == name], history, stopped)
        for value in self.theirs:
            if self.matches[value].port is None and not value.words & RANDOM:
                self._seek(value, [each for each in self.ours if each not in self._twinned], by_name=False)
        return self.matches

    def _namesakes(self, name: str) -> list[Value]:
        """X is not x, if either program has both."""
        taken = {value.name for value in self.theirs}
        exact = [value for value in self.ours if value.name == name]
        others = [value for value in self.ours if value.name not in taken]
        respelt = [value for value in others if plain(value.name) == plain(name)]
        words = name.lower().split("_")  # X_poly_val may have become Xval_poly
        orders = {"".join(each) for each in permutations(words)} if len(words) <= _MOST_WORDS else ()
        reordered = [value for value in others if plain(value.name) in orders] if len(name) > _MOST_WORDS else []
        return exact or respelt or reordered

    def _swapped(self, histories: dict[str, list[Value]]) -> set[Value]:
        """Two variables that hold each other's values have not been found under other names."""
        lone = {
            v: histories[v.name][0] for v in self.theirs if len(histories[v.name]) == 1 and not self.matches[v].agrees
        }
        return {
            a
            for a in lone
            for b in lone
            if a.name != b.name and self._remark(a, lone[b], False) == self._remark(b, lone[a], False) == ""
        }

    def _seek(self, value: Value, among: Sequence[Value], by_name: bool) -> None:
        match = self.matches[value]
        if match.agrees and (by_name or not match.remark):
            return
        found = [(remark, each) for each in among if (remark := self._remark(value, each, by_name)) is not None]
        if found and not (match.agrees and all(remark for remark, _ in found)):
            match.remark, match.port = min(found, key=lambda f: (bool(f[0]), f[1].name == SHOWN, f[1] in self._twinned))
            match.agrees = True
            self._twinned.update(each for _, each in found if by_name or each.name != value.name or each is match.port)

    def _remark(self, value: Value, other: Value, by_name: bool) -> str | None:
        """How the two agree; None if they do not."""
        theirs, ours = value.numbers, other.numbers
        assert theirs
        assert ours
        if value.is_computed and not other.is_computed and not by_name and not likeness.is_telling(ours):
            return None
        tolerance, floor = tolerance_for(value, self.tolerance), rounding_floor(value)
        if likeness.same(ours, theirs, tolerance):
            return ""
        if not (by_name or likeness.is_telling(theirs) or value.variable in self.positions):
            return None
        if likeness.same(ours, theirs, tolerance, floor) and (by_name or likeness.magnitude(theirs) > 1e3 * floor):
            return ROUNDING if likeness.magnitude(theirs) <= 1e3 * floor else ""
        if value.variable in self.positions and likeness.counts_from_zero(ours, theirs):
            return FROM_ZERO
        is_label = not value.is_computed or (value.variable in self.positions and self._follows(value, RELABELLED))
        if is_label and by_name and likeness.is_relabelled(ours, theirs):
            return RELABELLED
        is_spectral = value.own_words & _SPECTRAL or self._follows(value, SIGNS)
        if is_spectral and likeness.same_but_for_signs(ours, theirs, tolerance):
            return SIGNS
        is_solved = value.words & OPTIMISERS and (by_name or other.words & OPTIMISERS)
        if is_solved and likeness.same(ours, theirs, Tolerance(NEARLY, 0)) and (by_name or likeness.size(theirs) > 1):
            return ABOUT
        if by_name and value.is_solved and likeness.size(theirs) == 1:
            scaled = (Numbers(ours.shape, ours.array * factor) for factor in SHARES[1:])
            return PER_CENT if any(likeness.same(each, theirs, Tolerance(NEARLY, 0)) for each in scaled) else None
        return None

    def _follows(self, value: Value, remark: str) -> bool:
        return any(self.matches[each].remark == remark for each in value.ancestors if each in self.matches)

    def _pair(self, theirs: list[Value], ours: list[Value], stopped: bool) -> None:
        """Values of one name that agree with nothing are counterparts, if their order leaves no doubt of that."""
        ours = ours[: len(theirs)] if stopped else ours
        for a, b in ((_finished(theirs), _finished(ours)), (theirs, ours)):
            left = [value for value in a if self.matches[value].port is None]
            paired = {match.port for match in self.matches.values()}
            right = [value for value in b if value not in self._twinned and value not in paired]
            if len(a) == len(b):
                pairs = [(x, y) for x, y in zip(a, b, strict=True) if x in left and y in right]
            else:
                pairs = [*zip(left, right, strict=True)] if len(left) == len(right) else []
            for value, other in pairs:
                if value.name.lower() == other.name.lower() or _size(value) == _size(other):  # or it is another thing
                    self.matches[value].port = other


def _size(value: Value) -> int:
    return likeness.size(value.numbers) if value.numbers else 0


def _finished(history: Sequence[Value]) -> list[Value]:
    """Without those that are only a step towards the next, such as an array made ready."""
    return [
        value
        for value, after in zip(history, [*history[1:], None], strict=False)
        if not after or value not in after.ancestors
    ]
