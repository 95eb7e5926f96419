"""Lay a chart out as plain coordinates for a small SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pyport.result import Chart

LEFT, RIGHT, TOP, BOTTOM = 58, 412, 12, 206
Points = Sequence[tuple[float, float]]
_OFF_THE_CHART = 1e4


@dataclass(frozen=True)
class Drawing:
    chart: Chart
    octave: str
    handin: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    clipped: bool


def _range(octave: list[float], handin: list[float]) -> tuple[float, float]:
    """Octave's values, widened for the hand-in's only so far that Octave's keep their shape."""
    low, high = min(octave), max(octave)
    reach = 15 * ((high - low) or 1)
    near = [value for value in handin if low - reach <= value <= high + reach]
    low, high = min([low, *near]), max([high, *near])
    margin = 0.05 * ((high - low) or 1)
    return low - margin, high + margin


def _ticks(low: float, high: float) -> list[float]:
    magnitude = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(size * magnitude for size in (1, 2, 5, 10) if (high - low) / (size * magnitude) <= 6)
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    def scaled(value: float) -> float:
        return round(max(-_OFF_THE_CHART, min(_OFF_THE_CHART, start + (value - low) / (high - low) * (end - start))), 1)

    return scaled


def draw(chart: Chart) -> Drawing:
    def usable(points: Points) -> Points:
        finite = [(x, y) for x, y in points if math.isfinite(x) and math.isfinite(y)]
        return [(math.log10(x), y) for x, y in finite] if chart.log_x else finite

    octave, handin = usable(chart.octave), usable(chart.handin)
    xs, ys = (_range([p[axis] for p in octave], [p[axis] for p in handin]) for axis in (0, 1))
    across, up = _scale(*xs, LEFT, RIGHT), _scale(*ys, BOTTOM, TOP)
    if chart.log_x:
        x_ticks = [(across(k), f"{10**k:,}") for k in range(math.floor(xs[1]) + 1)]
    else:
        x_ticks = [(across(x), f"{x:g}") for x in _ticks(*xs)]
    outside = any(not (xs[0] <= x <= xs[1] and ys[0] <= y <= ys[1]) for x, y in handin)
    octave_line, handin_line = (" ".join(f"{across(x)},{up(y)}" for x, y in line) for line in (octave, handin))
    y_ticks = [(up(y), f"{y:g}") for y in _ticks(*ys)]
    return Drawing(chart, octave_line, handin_line, x_ticks, y_ticks, outside or len(handin) < len(chart.handin))
