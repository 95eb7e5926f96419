"""Read a table of numbers as people save it. Whatever is left out is reported, and doubt is an error."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from pyport.errors import PyportError
from pyport.lesson.cells import NUMBER, NUMBERLIKE, Layout, Line, is_data, is_text, layout_of, split
from pyport.port.arguments import Array

MAX_BYTES = 500_000_000
_MAYBE_THOUSANDS = re.compile(r"[-+\N{MINUS SIGN}]?[1-9]\d{0,2}[.,]\d{3}")
_SUMMARY = re.compile(r"(?i)((grand|sub) ?)?totals?:?|(sum|mean|average|summe|gesamt|suma|somme):?")
_FILLER = ' \t,;|"\N{NO-BREAK SPACE}\x1a'
_COMMENTS = ("# ", "%")
_HEAD = 1000  # lines, among which the numbers must begin
_BLOCK = 20_000  # cells that are held as text at one time
_MOST_COMMENTS_TOLD = 20
Lines = Callable[[], Iterator[Line]]  # each call starts afresh


@dataclass(frozen=True)
class Table:
    names: list[str]
    values: Array
    notes: list[str]
    left_out: dict[int, str]  # the columns of names or dates, by their places among all the columns


def read_table(path: Path, decimal: str | None = None) -> Table:
    if path.stat().st_size > MAX_BYTES:
        raise PyportError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    content = path.read_bytes()
    if b"\0" in content:
        raise PyportError(f"{path} is not UTF-8 text (a workbook, or UTF-16?). Save it as CSV UTF-8.")
    try:
        return _parse(content, decimal)
    except (ValueError, csv.Error) as error:
        raise PyportError(f"{path}: {error}") from None


def _lines(content: bytes, first: int = 1, comments: bool = False) -> Iterator[Line]:
    """Those that hold something, from the first on; or else the comments."""
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace")
    for number, line in islice(enumerate(text, 1), first - 1, None):
        if (line := line.rstrip("\n")).strip(_FILLER) and line.startswith(_COMMENTS) == comments:
            yield number, line


def _parse(content: bytes, decimal: str | None) -> Table:
    has_comments = any(mark.encode() in content for mark in _COMMENTS)
    comments = [n for n, _ in islice(_lines(content, comments=True), _MOST_COMMENTS_TOLD + 1)] if has_comments else []
    notes = [f"line {n} is a comment and was skipped" for n in comments[:_MOST_COMMENTS_TOLD]]
    notes += ["so were the comments after that"] * (len(comments) > _MOST_COMMENTS_TOLD)
    head = list(islice(_lines(content), _HEAD))
    layout = layout_of([line for _, line in head[:100] + head[100:][-100:]])
    start = next((k for k, (_, line) in enumerate(head) if is_data(layout.cells(line))), None)
    if start is None:
        raise ValueError(_why_no_data(head, layout))
    first, width = head[start][0], len(layout.cells(head[start][1]))
    header = _header(head[:start], layout, width, notes)
    body = partial(_lines, content, first)
    lone_name = start and layout.separator == "," and width == 2 and re.fullmatch(r"\w+", head[start - 1][1].strip())
    if lone_name and all(re.fullmatch(r"-?\d+,\d+", line.strip()) for _, line in body()):
        raise ValueError(f"line {head[start - 1][0]} names one column; are the commas below it decimal marks?")
    kept = [k for k, cell in enumerate(layout.cells(head[start][1])) if cell]
    # Rows that are never filled take no memory.
    room = np.empty((min(content.count(b"\n") + content.count(b"\r"), len(content) // len(kept)) + 1, len(kept)))
    values = _values(body, layout, kept, decimal or _decimal_mark(body, layout), room)

    if header and len(header) <= kept[-1]:
        raise ValueError(f"line {first} has {kept[-1] + 1} values, but the line above it names {len(header)} columns")
    columns = sorted([*kept, *layout.text_columns])
    if header and (lost := [name for k, name in enumerate(header) if name and k not in columns]):
        raise ValueError(f"line {first} has no value under {lost[0]!r}")
    if layout.text_columns and not header and _names_years(values):
        raise ValueError(f"line {first} may be a row of numbers or a header of years. Give the columns names in words")
    given = dict(enumerate(header or ()))
    if header and not header[kept[0]] and len(kept) > 2 and (np.diff(values[:, 0]) == 1).all():
        notes.append("the first column has no name and only numbers the rows, so it was left out")
        columns.remove(kept.pop(0))
        values = values[:, 1:]
    names = {k: given.get(k) or f"column {place + 1}" for place, k in enumerate(columns)}
    left_out = {columns.index(k): names[k] for k in sorted(layout.text_columns)}
    notes += [f"{name!r} holds names or dates, so it was left out" for name in left_out.values()]
    return Table([names[k] for k in kept], values, notes, left_out)


def _names_years(values: Array) -> bool:
    are_years = ((values[:2] % 1 == 0) & (values[:2] > 1500) & (values[:2] < 2200)).all(axis=1)
    return list(are_years) == [True, False]


def _damaged(cells: list[str]) -> str | None:
    """The cell to blame. A name is the less likely."""
    return min((cell for cell in cells if cell and not NUMBER.fullmatch(cell)), key=is_text, default=None)


def _why_no_data(lines: list[Line], layout: Layout) -> str:
    if not lines:
        return "it is empty"
    number, line = lines[min(len(lines) // 2, 10)]
    text = _damaged(layout.cells(line))
    cause = f"{text[:60]!r} is not a number" if text else "there is only one column"
    return f"there are no two columns of numbers with only names or dates beside them; on line {number}, {cause}"


def _header(above: list[Line], layout: Layout, width: int, notes: list[str]) -> list[str] | None:
    """The column names among the lines above the numbers. A damaged first row must not pass for a title."""
    header, named, separator = None, False, layout.separator
    for number, line in above:
        cells = split(line, separator)
        filled = [cell for cell in cells if cell]
        numeric = [bool(NUMBERLIKE.fullmatch(cell)) for cell in filled]
        last, fits = number == above[-1][0], len(cells) == width
        is_rowlike = fits or all(numeric) or (sum(numeric) > 1 and (numeric[0] or separator != " "))
        if any(numeric) and (last or named) and is_rowlike:
            bad = _damaged(layout.cells(line))
            cause = f"{bad[:60]!r} is not a number" if bad else "a value is missing"
            raise ValueError(f"line {number} is neither a header nor a whole row of numbers: {cause}")
        names = len(filled) > 1 and not any(numeric) and (fits or separator != " ")
        named |= names and fits
        if names and last:
            header = cells
        else:
            notes.append(f"line {number} was taken as a title: {line.strip(_FILLER)[:60]!r}")
    return header


def _values(body: Lines, layout: Layout, kept: list[int], mark: str, room: Array) -> Array:
    """The numbers of the kept columns. Every other column is text, or empty throughout."""
    lines, first, count = body(), next(body())[0], 0
    while block := list(islice(lines, _BLOCK // len(kept) + 1)):
        values = _quickly(block, layout, kept, mark)
        if values is None:
            values = np.array([_row(line, layout, kept, mark, first) for line in block])
        room[count : count + len(block)] = values
        count += len(block)
    return room[:count]


def _quickly(block: list[Line], layout: Layout, kept: list[int], mark: str) -> Array | None:
    """NumPy is several times faster, but cannot name a line or a cause."""
    if mark == layout.separator:
        return None
    texts = [line if mark == "." else line.replace(".", "?").replace(",", ".") for _, line in block]
    delimiter = None if layout.separator == " " else layout.separator
    converters: dict[int | str, Callable[[str], float]] = dict.fromkeys(layout.text_columns, _unless_summary)
    try:
        values = np.loadtxt(texts, delimiter=delimiter, comments=None, quotechar='"', ndmin=2, converters=converters)
    except ValueError:
        return None
    is_whole = len(values) == len(block) and list(range(values.shape[1])) == sorted([*kept, *layout.text_columns])
    return values[:, kept] if is_whole and np.isfinite(values).all() else None


def _unless_summary(cell: str) -> float:
    return np.nan if _SUMMARY.fullmatch(cell.strip()) else 0.0


def _row(numbered: Line, layout: Layout, kept: list[int], mark: str, first: int) -> list[float]:
    (number, line), filled = numbered, []
    cells = split(line, layout.separator)
    for k, cell in enumerate(cells):
        if k in layout.text_columns:
            if _SUMMARY.fullmatch(cell):
                raise ValueError(
                    f"line {number} is labelled {cell!r}, so it may sum up other rows. Remove or rename it"
                )
        elif cell:
            filled.append(k)
            if not NUMBER.fullmatch(cell):
                raise ValueError(f"line {number}, column {k + 1}: {cell[:60]!r} is not a number")
            if ("." if mark == "," else ",") in cell:
                raise ValueError(f"line {number}: {cell!r} does not use the decimal mark {mark!r}")
    if filled != kept:
        raise ValueError(
            f"line {number} has values in columns {_listed(filled)}, but line {first} has them in {_listed(kept)}"
        )
    row = [float(cells[k].replace(",", ".").replace("\N{MINUS SIGN}", "-")) for k in kept]
    if not np.isfinite(row).all():
        raise ValueError(f"line {number} has a number that is too large")
    return row


def _listed(columns: list[int]) -> str:
    return ", ".join(str(k + 1) for k in columns) or "none"


def _decimal_mark(body: Lines, layout: Layout) -> str:
    """The first mark that cannot be a thousands separator decides. Between commas, a point is always the mark."""
    doubtful = None
    for number, line in body():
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
