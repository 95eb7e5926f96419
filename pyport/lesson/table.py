"""Read a table of numbers as people save it. Whatever is left out is reported, and doubt is an error."""

import contextlib
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from pyport.errors import PyportError
from pyport.files import read_limited
from pyport.lesson.cells import NUMBER, NUMBERLIKE, Layout, Line, complaint, is_data, is_text, layout_of, split
from pyport.lesson.rows import RowReader, decimal_mark
from pyport.port.arguments import Array

_MAX_MEGABYTES = 500
_FILLER = ' \t,;|"\N{NO-BREAK SPACE}\x1a'
_COMMENTS = ("# ", "%")
_HEAD = 1000  # lines, among which the numbers must begin
_MOST_COMMENTS_TOLD = 20
_Lines = Callable[[], Iterator[Line]]  # each call starts afresh


@dataclass(frozen=True)
class Table:
    names: list[str]
    blocks: Iterator[Array]  # the numbers, some rows at a time. A line is parsed only when its turn comes
    notes: list[str]
    left_out: dict[int, str]  # the columns of names or dates, by their places among all the columns


@contextlib.contextmanager
def open_table(path: Path, decimal: str | None = None) -> Iterator[Table]:
    """Take its blocks within the `with`, which turns a damaged line into an error that names the file."""
    content = read_limited(path, _MAX_MEGABYTES)
    if b"\0" in content:
        raise PyportError(f"{path} is not UTF-8 text (a workbook, or UTF-16?). Save it as CSV UTF-8.")
    try:
        yield _parse(content, decimal)
    except (ValueError, csv.Error) as error:
        raise PyportError(f"{path}: {error}") from None


def _lines(content: bytes, first: int = 1, comments: bool = False) -> Iterator[Line]:
    """Those that hold something, from the first on; or else the comments."""
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace")
    for number, line in islice(enumerate(text, 1), first - 1, None):
        if (line := line.rstrip("\n")).strip(_FILLER) and line.startswith(_COMMENTS) == comments:
            yield number, line


def _parse(content: bytes, decimal: str | None) -> Table:
    notes = _on_comments(content)
    head = list(islice(_lines(content), _HEAD))
    layout = layout_of([line for _, line in head[:100] + head[100:][-100:]])
    start = next((k for k, (_, line) in enumerate(head) if is_data(layout.cells(line))), None)
    if start is None:
        raise ValueError(_why_no_data(head, layout))
    first, cells = head[start][0], layout.cells(head[start][1])
    header = _header(head[:start], layout, len(cells), notes)
    body = partial(_lines, content, first)
    if start and layout.separator == "," and len(cells) == 2:
        _refuse_one_column_with_decimal_commas(head[start - 1], body)
    numeric = [k for k, cell in enumerate(cells) if cell]
    columns = sorted([*numeric, *layout.text_columns])
    if header and len(header) <= numeric[-1]:
        raise ValueError(
            f"line {first} has {numeric[-1] + 1} values, but the line above it names {len(header)} columns"
        )
    if lost := [name for k, name in enumerate(header) if name and k not in columns]:
        raise ValueError(f"line {first} has no value under {lost[0]!r}. Fill it in, or remove the row or the column")

    reader = RowReader(layout, numeric, decimal or decimal_mark(body(), layout), first)
    if layout.text_columns and not header and _may_begin_with_years(next(reader.blocks(body()))):
        raise ValueError(f"line {first} may be a row of numbers or a header of years. Give the columns names in words")
    blocks = reader.blocks(body())
    if header and not header[numeric[0]] and len(numeric) > 2 and _numbers_the_rows(reader.blocks(body())):
        notes.append("the first column has no name and only numbers the rows, so it was left out")
        columns.remove(numeric[0])
        blocks = (block[:, 1:] for block in blocks)
    given = dict(enumerate(header))
    names = {k: given.get(k) or f"column {place + 1}" for place, k in enumerate(columns)}
    left_out = {columns.index(k): names[k] for k in sorted(layout.text_columns)}
    notes += [f"{name!r} holds names or dates, so it was left out" for name in left_out.values()]
    return Table([names[k] for k in columns if k in numeric], blocks, notes, left_out)


def _on_comments(content: bytes) -> list[str]:
    if not any(mark.encode() in content for mark in _COMMENTS):
        return []
    comments = list(islice(_lines(content, comments=True), _MOST_COMMENTS_TOLD + 1))
    notes = [f"line {number} is a comment and was skipped" for number, _ in comments[:_MOST_COMMENTS_TOLD]]
    return notes + ["so were the comments after that"] * (len(comments) > _MOST_COMMENTS_TOLD)


def _refuse_one_column_with_decimal_commas(above: Line, body: _Lines) -> None:
    number, name = above
    if re.fullmatch(r"\w+", name.strip()) and all(re.fullmatch(r"-?\d+,\d+", line.strip()) for _, line in body()):
        raise ValueError(f"line {number} names one column; are the commas below it decimal marks?")


def _may_begin_with_years(block: Array) -> bool:
    rows = block[:2]
    are_years = ((rows % 1 == 0) & (rows > 1500) & (rows < 2200)).all(axis=1)
    return list(are_years) == [True, False]


def _numbers_the_rows(blocks: Iterable[Array]) -> bool:
    """Whether the first column counts up by 1."""
    last = np.empty(0)
    for block in blocks:
        if (np.diff(np.append(last, block[:, 0])) != 1).any():
            return False
        last = block[-1:, 0]
    return True


def _damaged(cells: list[str]) -> str | None:
    """The cell to blame. A name is the less likely."""
    return min((cell for cell in cells if cell and not NUMBER.fullmatch(cell)), key=is_text, default=None)


def _why_no_data(lines: list[Line], layout: Layout) -> str:
    if not lines:
        return "it is empty"
    number, line = lines[min(len(lines) // 2, 10)]
    text = _damaged(layout.cells(line))
    cause = complaint(text) if text else "there is only one column"
    return f"there are no two columns of numbers with only names or dates beside them; on line {number}, {cause}"


def _header(above: list[Line], layout: Layout, width: int, notes: list[str]) -> list[str]:
    """The column names, if any, among the lines above the numbers. A damaged first row must not pass for a title."""
    header: list[str] = []
    named, separator = False, layout.separator
    for number, line in above:
        cells = split(line, separator)
        filled = [cell for cell in cells if cell]
        numeric = [bool(NUMBERLIKE.fullmatch(cell)) for cell in filled]
        last, fits = number == above[-1][0], len(cells) == width
        is_rowlike = fits or all(numeric) or (sum(numeric) > 1 and (numeric[0] or separator != " "))
        if any(numeric) and (last or named) and is_rowlike:
            bad = _damaged(layout.cells(line))
            cause = complaint(bad) if bad else "a value is missing"
            raise ValueError(f"line {number} is neither a header nor a whole row of numbers: {cause}")
        names = len(filled) > 1 and not any(numeric) and (fits or separator != " ")
        named |= names and fits
        if names and last:
            header = cells
        else:
            notes.append(f"line {number} was taken as a title: {line.strip(_FILLER)[:60]!r}")
    return header
