"""From the lines below a table's header to numbers, some rows at a time. Doubt is a ValueError that names the line."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pyport.lesson.cells import NUMBER, Layout, Line, complaint, split
from pyport.port.arguments import Array

_MAYBE_THOUSANDS = re.compile(r"[-+\N{MINUS SIGN}]?[1-9]\d{0,2}[.,]\d{3}")
_SUMMARY = re.compile(r"(?i)((grand|sub) ?)?totals?:?|(sum|mean|average|summe|gesamt|suma|somme):?")
_BLOCK = 20_000  # cells that are held as text at one time
_LARGEST = 1e150  # the square of a larger number overflows


@dataclass(frozen=True)
class RowReader:
    layout: Layout
    columns: list[int]  # those that hold numbers. Every other one is text, or empty throughout
    mark: str  # the decimal mark
    first: int  # the number of the line that showed which columns those are

    def blocks(self, lines: Iterator[Line]) -> Iterator[Array]:
        while block := list(islice(lines, _BLOCK // len(self.columns) + 2)):
            values = self._quickly(block)
            yield np.array([self._row(*line) for line in block]) if values is None else values

    def _quickly(self, block: list[Line]) -> Array | None:
        """NumPy is several times faster, but cannot name a line or a cause."""
        separator, text_columns = self.layout.separator, self.layout.text_columns
        if self.mark == separator:
            return None
        texts = [line if self.mark == "." else line.replace(".", "?").replace(",", ".") for _, line in block]
        delimiter = None if separator == " " else separator
        for_text: dict[int | str, Callable[[str], float]] = dict.fromkeys(text_columns, _nan_for_summary)
        try:
            values = np.loadtxt(texts, delimiter=delimiter, comments=None, quotechar='"', ndmin=2, converters=for_text)
        except ValueError:
            return None
        is_whole = len(values) == len(block) and list(range(values.shape[1])) == sorted([*self.columns, *text_columns])
        return values[:, self.columns] if is_whole and (abs(values) <= _LARGEST).all() else None

    def _row(self, number: int, line: str) -> list[float]:
        cells, filled = split(line, self.layout.separator), []
        for k, cell in enumerate(cells):
            if k in self.layout.text_columns:
                if _SUMMARY.fullmatch(cell):
                    raise ValueError(
                        f"line {number} is labelled {cell!r}, so it may sum up other rows. Remove or rename it"
                    )
            elif cell:
                filled.append(k)
                if not NUMBER.fullmatch(cell):
                    raise ValueError(f"line {number}, column {k + 1}: {complaint(cell)}")
                if ("." if self.mark == "," else ",") in cell:
                    raise ValueError(f"line {number}: {cell!r} does not use the decimal mark {self.mark!r}")
        if filled != self.columns:
            raise ValueError(
                f"line {number} has values in columns {_listed(filled)}, "
                f"but line {self.first} has them in {_listed(self.columns)}"
            )
        row = [float(cells[k].replace(",", ".").replace("\N{MINUS SIGN}", "-")) for k in self.columns]
        if max(map(abs, row)) > _LARGEST:
            raise ValueError(f"line {number} has a number above {_LARGEST:g}, whose square overflows. Change its unit")
        return row


def _nan_for_summary(cell: str) -> float:
    return np.nan if _SUMMARY.fullmatch(cell.strip()) else 0.0


def _listed(columns: list[int]) -> str:
    return ", ".join(str(k + 1) for k in columns) or "none"


def decimal_mark(lines: Iterable[Line], layout: Layout) -> str:
    """The first mark that cannot be a thousands separator decides. Between commas, a point is always the mark."""
    doubtful = None
    for number, line in lines:
        if "." not in line and ("," not in line or (layout.separator == "," and '"' not in line)):
            continue
        for cell in layout.cells(line):
            mark = next((mark for mark in ".," if mark in cell), None)
            if mark and NUMBER.fullmatch(cell):
                if not _MAYBE_THOUSANDS.fullmatch(cell) or (mark == "." and layout.separator == ","):
                    return mark
                doubtful = doubtful or (number, cell)
    if doubtful:
        raise ValueError(
            f"line {doubtful[0]}: {doubtful[1]!r} may hold a decimal mark or a thousands separator. "
            "Remove thousands separators, or name the decimal mark with --decimal"
        )
    return "."
