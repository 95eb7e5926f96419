"""From signs to chances. Each sign adds its weight to the logarithm of a line's odds."""

import math
from collections.abc import Mapping, Sequence

from pyport.result import Place


def chances(signed: Sequence[tuple[Place, Mapping[str, float]]], weights: Mapping[str, float]) -> dict[Place, float]:
    """Likeliest first. A line that is listed more than once counts at its likeliest."""
    odds: dict[Place, float] = {}
    for place, signs in signed:
        odds[place] = max(odds.get(place, 0), math.exp(sum(weights[sign] * amount for sign, amount in signs.items())))
    return shares(odds)


def shares(odds: Mapping[Place, float]) -> dict[Place, float]:
    """Of the whole, the greatest first."""
    total = sum(odds.values())
    return {place: odds[place] / total for place in sorted(odds, key=odds.__getitem__, reverse=True)}
