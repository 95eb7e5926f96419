"""Lay out the code of a page: the original beside the hand-in, with the lines that findings name marked."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from pyport.report.highlighting import highlighted
from pyport.result import Excerpt, Place, Result, Shown

MOST_LINES = 1000  # on a page, for each side; then only those near a mark are shown
LONGEST_LINE = 2000
_AROUND_A_MARK = 3


@dataclass
class Mark:
    anchor: str
    findings: list[int] = field(default_factory=list)  # their numbers
    is_fault: bool = False  # rather than only a note's place
    values: list[Shown] = field(default_factory=list)


@dataclass(frozen=True)
class Listing:
    """An excerpt: runs of plain lines as HTML, and each marked line with its number and its mark."""

    heading: str
    pieces: Sequence[Markup | tuple[int, Markup, Mark]]


class Layout:
    def __init__(self, result: Result) -> None:
        self._labels = {(each.place.file, each.place.cell): each.label for each in result.excerpts}
        self._marks: dict[tuple[bool, Place], Mark] = {}  # by whether the place is in the original
        self._room = {True: MOST_LINES, False: MOST_LINES}
        for number, finding in enumerate(result.findings, 1):
            places: list[tuple[bool, Place | None, Shown | None]] = [(False, finding.place, None)]
            if parting := finding.parting:
                places += [(False, parting.place, parting.yours), (True, parting.original, parting.octaves)]
            for original, place, value in places:
                if place and any(each.holds(place) for each in (result.originals if original else result.excerpts)):
                    self._mark(original, place, number, not finding.note, value)
        faults = [place for (original, place), mark in self._marks.items() if mark.is_fault and not original]
        faulty = [each for place in faults for each in result.excerpts if each.holds(place)]
        functions = dict.fromkeys(each.function for each in (*faulty, *result.excerpts))
        # For each function, those with a fault first, the listings of the original and of the hand-in.
        self.rows = [
            (
                [self._listing(each, True) for each in result.originals if each.function == function],
                [self._listing(each, False) for each in result.excerpts if each.function == function],
            )
            for function in functions
        ]

    def _mark(self, original: bool, place: Place, number: int, is_fault: bool, value: Shown | None) -> None:
        mark = self._marks.setdefault((original, place), Mark(f"line-{len(self._marks) + 1}"))
        mark.findings += [number] * (number not in mark.findings)
        mark.is_fault |= is_fault
        mark.values += [value] if value and value not in mark.values else []

    def anchor(self, place: Place | None, original: bool = False) -> str:
        """That of a line which the page shows, else nothing."""
        mark = self._marks.get((original, place)) if place else None
        return mark.anchor if mark else ""

    def name(self, place: Place) -> str:
        """A place as its author knows it."""
        label = self._labels.get((place.file, place.cell))
        return str(place).replace(f", cell {place.cell}", f", cell {place.cell} ({label})") if label else str(place)

    def _listing(self, excerpt: Excerpt, original: bool) -> Listing:
        first, is_octave = excerpt.place.line or 1, (excerpt.place.file or "").lower().endswith(".m")
        marks = {
            place.line - first: mark
            for (side, place), mark in self._marks.items()
            if side == original and place.line and excerpt.holds(place)
        }
        room, self._room[original] = max(self._room[original], 0), self._room[original] - len(excerpt.lines)
        near = {at + k for at in marks for k in range(-_AROUND_A_MARK, _AROUND_A_MARK + 1)}
        shown = sorted({*range(min(room, len(excerpt.lines))), *(at for at in near if 0 <= at < len(excerpt.lines))})
        lines = [excerpt.lines[at] for at in shown]
        coloured = highlighted([line[:LONGEST_LINE] for line in lines], is_octave)
        pieces: list[Markup | tuple[int, Markup, Mark]] = []
        run: list[str] = []
        for at, before, line, html in zip(shown, [-1, *shown], lines, coloured, strict=False):
            run.append(_left_out(at - before - 1))
            if len(line) > LONGEST_LINE:
                html += Markup(f"<em> … {len(line) - LONGEST_LINE:,} more characters are not shown</em>")
            if at in marks:
                pieces += [Markup("".join(run)), (first + at, html, marks[at])]
                run = []
            else:
                run.append(f'<div class="line"><b>{first + at}</b><code>{html}</code></div>')
        run.append(_left_out(len(excerpt.lines) - 1 - max(shown, default=-1)))
        heading = self.name(Place(excerpt.place.file, excerpt.place.cell))
        return Listing(heading, [*pieces, Markup("".join(run))])


def _left_out(count: int) -> str:
    return f'<div class="gap"><em>{count:,} lines are not shown</em></div>' if count else ""
