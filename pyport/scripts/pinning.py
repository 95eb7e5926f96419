"""Where an optimiser stops hides the mistakes that come after it, unless the port goes on from Octave's optimum."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pyport.exercise.script import Numbers
from pyport.scripts import likeness
from pyport.scripts.flow import OPTIMISERS, PINNED, RANDOM, Key
from pyport.scripts.matching import ABOUT, NEARLY, Match
from pyport.scripts.weighing import Comparison
from pyport.values.tolerance import Tolerance


class Pin(NamedTuple):
    """An optimiser's result, which the port has found too."""

    original: Key
    port: Key
    array: Any  # Octave's numbers, as the port lays them out
    is_close: bool  # if not, the port's may be in other units, and what follows can only be excused


def pins(compared: Comparison, is_quick: bool) -> list[Pin]:
    """Those that could settle something. A slow port is not run again for what nearly agrees."""

    def is_open(match: Match) -> bool:
        return match.port is not None and (not match.agrees or (is_quick and ABOUT in match.remark))

    behind = {each for value, match in compared.matches.items() if is_open(match) for each in value.ancestors}
    return [pin for value, match in compared.matches.items() if value in behind for pin in _pin(match, compared)]


def _pin(match: Match, compared: Comparison) -> Iterator[Pin]:
    value, other = match.original, match.port
    if not (other and other.numbers and value.numbers and value.own_words & OPTIMISERS):
        return
    if value.words & RANDOM or likeness.is_sample(value.numbers):
        return
    laid_out = [Numbers(other.numbers.shape, each) for each in likeness.layouts(value.numbers, other.numbers)]
    close = [each for each in laid_out if likeness.same(other.numbers, each, Tolerance(NEARLY, 0))]
    # An optimum that is further off may do as well, if the objective that comes with it agrees.
    beside = (each for each in compared.substance if each.original.statement is value.statement)
    for numbers in (close or (laid_out if any(beside) else []))[:1]:
        yield Pin(value.key, other.key, numbers.array, bool(close))


def agreeing(again: Comparison) -> set[Key]:
    return {value.key for value, match in again.matches.items() if match.agrees and not match.remark}


def shows_faults(again: Comparison, listed: list[Pin]) -> bool:
    """Whether the port took each of Octave's optima for its own, and still gets something else from one."""
    is_pinned = all(pin.is_close and pin.original in agreeing(again) for pin in listed)
    return is_pinned and any(PINNED in match.original.words for match in again.faults)
