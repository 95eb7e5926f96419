"""Lay a chart out as plain coordinates for a small SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pyport.result import Chart

LEFT, RIGHT, TOP, BOTTOM = 70, 418, 12, 206
Points = Sequence[tuple[float, float]]
_OFF_THE_CHART = 1e4
_LARGEST = 1e300
_SAME = 1e-9  # relative; a smaller difference is only rounding


@dataclass(frozen=True)
class Drawing:
    chart: Chart
    octave: str  # empty in the drawing of a difference
    handin: str
    grid: str  # SVG, made of numbers alone
    clipped: bool


def drawings(chart: Chart) -> list[Drawing]:
    """The two curves and, since a fault is often too small to part them to the eye, their difference."""
    charts = [chart, _difference(chart)] if _usable(chart.octave, False) else []
    return [_draw(each) for each in charts if each]


def _difference(chart: Chart) -> Chart | None:
    if chart.dots:  # a path, whose points are paired in order
        pairs = list(zip(chart.handin, chart.octave, strict=False))
        gaps = [(x - their_x, y - their_y) for (x, y), (their_x, their_y) in pairs]
        differs = any(math.dist(ours, theirs) > _SAME * math.hypot(*theirs) for ours, theirs in pairs)
    else:
        theirs = dict(chart.octave)
        gaps = [(x, y - theirs[x]) for x, y in chart.handin if x in theirs]
        differs = any(abs(gap) > _SAME * abs(theirs[x]) for x, gap in gaps)
    if not (differs and _usable(gaps, False)):
        return None
    x_label = f"difference in {chart.x_label}" if chart.dots else chart.x_label
    labels = {"x_label": x_label, "y_label": f"difference in {chart.y_label}"}
    return replace(chart, title=f"{chart.title}: yours minus Octave's", octave=[], handin=gaps, **labels)  # type: ignore[arg-type]


def _usable(points: Points, log_x: bool) -> Points:
    finite = [(x, y) for x, y in points if abs(x) < _LARGEST and abs(y) < _LARGEST]
    return [(math.log10(x), y) for x, y in finite] if log_x else finite


def _range(kept: list[float], others: list[float]) -> tuple[float, float]:
    """That of the values to keep in view, widened for the others only so far that the first keep their shape."""
    low, high = min(kept), max(kept)
    reach = 15 * ((high - low) or abs(high) or 1)
    near = [value for value in others if low - reach <= value <= high + reach]
    low, high = min([low, *near]), max([high, *near])
    margin = max(0.05 * ((high - low) or 1), 1e-9 * abs(high), 1 / _LARGEST)
    return low - margin, high + margin


def _ticks(low: float, high: float) -> list[float]:
    magnitude = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(size * magnitude for size in (1, 2, 5, 10) if (high - low) / (size * magnitude) <= 6)
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    def scaled(value: float) -> float:
        return max(-_OFF_THE_CHART, min(_OFF_THE_CHART, start + (value - low) / (high - low) * (end - start)))

    return scaled


def _draw(chart: Chart) -> Drawing:
    octave, handin = _usable(chart.octave, chart.log_x), _usable(chart.handin, chart.log_x)
    kept = octave or [*handin, (0 if chart.dots else handin[0][0], 0)]  # a difference is seen against zero
    xs, ys = (_range([p[axis] for p in kept], [p[axis] for p in handin]) for axis in (0, 1))
    across, up = _scale(*xs, LEFT, RIGHT), _scale(*ys, BOTTOM, TOP)
    if chart.log_x:
        x_ticks = [(across(k), f"{10**k:,}") for k in range(math.floor(xs[1]) + 1)]
    else:
        x_ticks = [(across(x), f"{x:g}") for x in _ticks(*xs)]
    grid = [
        f'<path d="M{x:.1f} {TOP}V{BOTTOM}" stroke="#e3e6ea"/>'
        f'<text x="{x:.1f}" y="{BOTTOM + 15}" text-anchor="middle">{label}</text>'
        for x, label in x_ticks
    ]
    grid += [
        f'<path d="M{LEFT} {up(y):.1f}H{RIGHT}" stroke="{"#e3e6ea" if y or octave else "#59636e"}"/>'
        f'<text x="{LEFT - 6}" y="{up(y) + 4:.1f}" text-anchor="end">{y:g}</text>'
        for y in _ticks(*ys)
    ]
    outside = any(not (xs[0] <= x <= xs[1] and ys[0] <= y <= ys[1]) for x, y in handin)
    octave_line, handin_line = (" ".join(f"{across(x):.1f},{up(y):.1f}" for x, y in line) for line in (octave, handin))
    return Drawing(chart, octave_line, handin_line, "".join(grid), outside or len(handin) < len(chart.handin))
