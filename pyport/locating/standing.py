"""How near a draft comes to Octave."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pyport.values import comparison
from pyport.values.tolerance import Tolerance


class Standing(NamedTuple):
    """A greater one is nearer."""

    cases: int = 0  # that agree, before the first that does not. The rest is about that one
    ran: float = 0  # 1 if it returned; less, the earlier the line on which it failed
    outputs: int = 0  # that agree
    shapes: int = 0  # outputs of the right shape
    elements: int = 0  # that agree
    nearness: float = 0
    agrees: bool = False  # in every case

    def improves_on(self, other: "Standing") -> bool:
        return self[:5] > other[:5]


def of_failure(cases: int, lines: Sequence[int]) -> Standing:
    """`lines` are those of its frames, outermost first."""
    return Standing(cases, sum(min(line, 9999) / 10_000 ** (depth + 1) for depth, line in enumerate(lines[:3])))


def of_outputs(cases: int, pairs: Sequence[tuple[Any, Any]], tolerance: Tolerance, exact: bool) -> Standing | None:
    """`pairs` are each output and Octave's. None if they all agree."""
    outputs = shapes = elements = 0
    nearness = 0.0
    for actual, expected in pairs:
        if not isinstance(expected, np.ndarray):
            outputs += comparison.agrees(actual, expected, tolerance, exact)
        elif (fitted := comparison.aligned(actual, expected, exact)) is not None:
            count = int(comparison.close(fitted, expected, tolerance).sum())
            outputs, shapes, elements = outputs + (count == expected.size), shapes + 1, elements + count
            with np.errstate(all="ignore"):
                error = float(abs(fitted * 1.0 - expected).sum() / (abs(expected * 1.0).sum() or 1))
            nearness += 1 / (1 + error) if error == error else 0
    return None if outputs == len(pairs) else Standing(cases, 1, outputs, shapes, elements, round(nearness, 9))
