"""How the lines of a table divide into cells, and what a cell holds: a number, a name or date, or damage."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

Line = tuple[int, str]
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
NUMBERLIKE = re.compile(r"(?i)[-+$]?[.,]?\d[\d.,]*(e[-+]?\d+)?|#?n/?a|nan|null|none|[-+]?inf|[-?]|#\w+[!?]")
_SEPARATORS = ("\t", ";", "|", ",", " ")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}( \d{3})+([.,]\d+)?")
_WITH_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,'\s])\d{3}(\1\d{3})*([.,]\d+)?")
_DATE = re.compile(
    r"(\d{1,4}([-/.]) ?\d\d?\2 ?\d{1,4}|\d{4}[-/](\d\d|[QW]\d\d?)|\d\d?/\d{4}|\d\d?:\d\d"
    r"|\d\d?\.?[- ][^\W\d]{3,}\.?,?[- ]\d{2,4})([ T:.,].*|[-+Z][\d:]*)?"
)
# A name begins with a letter or, like an address, has several words. "12 kg" and "EUR 12" are damaged numbers.
_NAME = re.compile(r"(?!(EUR|USD|GBP|CHF|R\$|kr\.?) ?[-\d])[^\W\d].*|\d+\w? +[^\W\d]{2,}\W+[^\W\d]{2,}.*", re.DOTALL)


def split(line: str, separator: str) -> list[str]:
    line = " ".join(line.split()) if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def is_text(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell) or (_NAME.fullmatch(cell) and not NUMBERLIKE.fullmatch(cell)))


def complaint(cell: str) -> str:
    """About a cell that should have held a number."""
    advice = ". Save the table without thousands separators" if _WITH_THOUSANDS.fullmatch(cell) else ""
    return f"{cell[:60]!r} is not a number{advice}"


def is_data(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and all(NUMBER.fullmatch(cell) for cell in filled)


@dataclass(frozen=True)
class Layout:
    separator: str
    text_columns: frozenset[int]  # of names or dates

    def cells(self, line: str) -> list[str]:
        """With those of the text columns emptied."""
        return ["" if k in self.text_columns else cell for k, cell in enumerate(split(line, self.separator))]


def layout_of(sample: Sequence[str]) -> Layout:
    """The one that makes the most rows into numbers, or failing that comes nearest."""

    def merit(layout: Layout) -> tuple[int, bool, int]:
        rows = [cells for line in sample if len(cells := layout.cells(line)) > 1]
        numbers = sum(bool(NUMBER.fullmatch(cell)) for cells in rows for cell in cells)
        return sum(map(is_data, rows)), layout.separator != " " and len(rows) > len(sample) / 2, numbers

    layouts = [Layout(separator, _text_columns(sample, separator)) for separator in _SEPARATORS]
    if any("\t" in line and any(map(_GROUPED.fullmatch, line.split("\t"))) for line in sample):
        layouts.pop()  # the space in 1 200 parts no cells
    # Split at a space or a comma, "Ann;1,5" would pass for a name and a number.
    sound = [
        layout
        for k, layout in enumerate(layouts)
        if not (layout.text_columns and any(all(other in line for line in sample[-3:]) for other in _SEPARATORS[:k]))
    ]
    return max(sound, key=merit)


def _text_columns(sample: Sequence[str], separator: str) -> frozenset[int]:
    """Those that are mostly text. A few words among numbers are damage."""
    rows = [cells for line in sample if sum(map(bool, map(NUMBER.fullmatch, cells := split(line, separator)))) > 1]
    texts = Counter(k for cells in rows for k, cell in enumerate(cells) if is_text(cell))
    numbers = Counter(k for cells in rows for k, cell in enumerate(cells) if NUMBER.fullmatch(cell))
    return frozenset(k for k, count in texts.items() if count > max(numbers[k], 1))
