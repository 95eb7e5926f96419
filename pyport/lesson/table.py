"""Read a table of numbers as people save it. Whatever is left out is reported, and doubt is an error."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pyport.errors import PyportError
from pyport.port.arguments import Array

MAX_BYTES = 500_000_000
_SEPARATORS = ("\t", ";", "|", ",", " ")
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBERLIKE = re.compile(r"(?i)[-+$]?[.,]?\d[\d.,]*(e[-+]?\d+)?|#?n/?a|nan|null|none|[-+]?inf|[-?]|#\w+[!?]")
_FILLER = ' \t,;|"\N{NO-BREAK SPACE}\x1a'

Line = tuple[int, str]


@dataclass(frozen=True)
class Table:
    names: list[str]
    values: Array
    notes: list[str]


def read_table(path: Path, decimal: str | None = None) -> Table:
    if path.stat().st_size > MAX_BYTES:
        raise PyportError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise PyportError(f"{path} is not UTF-8 text (a workbook, or UTF-16?). Save it as CSV UTF-8.")
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip(_FILLER)]
    del text
    try:
        return _parse(lines, decimal)
    except (ValueError, csv.Error) as error:
        raise PyportError(f"{path}: {error}") from None


def _cells(line: str, separator: str) -> list[str]:
    line = " ".join(line.split()) if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _is_data(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and all(_NUMBER.fullmatch(cell) for cell in filled)


def _separator(lines: list[Line]) -> str:
    """The one that makes the most rows into numbers, or failing that comes nearest."""
    sample = [line for _, line in lines[:100] + lines[-100:]]

    def merit(separator: str) -> tuple[int, bool, int]:
        rows = [cells for line in sample if len(cells := _cells(line, separator)) > 1]
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cells in rows for cell in cells)
        return sum(map(_is_data, rows)), separator != " " and len(rows) > len(sample) / 2, numbers

    return max(_SEPARATORS, key=merit)


def _parse(lines: list[Line], decimal: str | None) -> Table:
    notes = [f"line {n} is a comment and was skipped" for n, line in lines if line.startswith(("# ", "%"))]
    lines = [pair for pair in lines if not pair[1].startswith(("# ", "%"))] if notes else lines
    separator = _separator(lines)
    start = next((k for k, (_, line) in enumerate(lines[:1000]) if _is_data(_cells(line, separator))), None)
    if start is None:
        raise ValueError(_why_no_data(lines, separator))
    width = len(_cells(lines[start][1], separator))
    header = _header(lines[:start], separator, width, notes)
    body = lines[start:]
    lone_name = start and separator == "," and width == 2 and re.fullmatch(r"\w+", lines[start - 1][1].strip())
    if lone_name and all(re.fullmatch(r"-?\d+,\d+", line.strip()) for _, line in body):
        raise ValueError(f"line {lines[start - 1][0]} names one column; are the commas below it decimal marks?")
    values, kept = _values(body, separator, width, decimal)

    if header and len(header) <= kept[-1]:
        raise ValueError(
            f"line {body[0][0]} has {kept[-1] + 1} values, but the line above it names {len(header)} columns"
        )
    names = [header[k] if header else "" for k in kept]
    if header and (lost := [name for k, name in enumerate(header) if name and k not in kept]):
        raise ValueError(f"line {body[0][0]} has no value under {lost[0]!r}")
    if header and not names[0] and len(kept) > 2 and (np.diff(values[:, 0]) == 1).all():
        notes.append("the first column has no name and only numbers the rows, so it was left out")
        names, values = names[1:], values[:, 1:]
    return Table([name or f"column {k + 1}" for k, name in enumerate(names)], values, notes)


def _why_no_data(lines: list[Line], separator: str) -> str:
    if not lines:
        return "it is empty"
    number, line = lines[min(len(lines) // 2, 10)]
    cells = [cell for cell in _cells(line, separator) if cell]
    text = next((cell for cell in cells if not _NUMBER.fullmatch(cell)), None)
    cause = f"{text[:60]!r} is not a number (remove columns of text)" if text else "there is only one column"
    return f"no row has two or more numbers and nothing else; on line {number}, {cause}"


def _header(above: list[Line], separator: str, width: int, notes: list[str]) -> list[str] | None:
    """The column names among the lines above the numbers. A damaged first row must not pass for a title."""
    header, named = None, False
    for number, line in above:
        cells = _cells(line, separator)
        filled = [cell for cell in cells if cell]
        numeric = [bool(_NUMBERLIKE.fullmatch(cell)) for cell in filled]
        last, fits = number == above[-1][0], len(cells) == width
        if any(numeric) and (last or named) and (fits or all(numeric) or (numeric[0] and sum(numeric) > 1)):
            bad = next((cell for cell in filled if not _NUMBER.fullmatch(cell)), None)
            cause = f"{bad[:60]!r} is not a number" if bad else "a value is missing"
            raise ValueError(f"line {number} is neither a header nor a whole row of numbers: {cause}")
        names = len(filled) > 1 and not any(numeric) and (fits or separator != " ")
        named |= names and fits
        if names and last:
            header = cells
        else:
            notes.append(f"line {number} was taken as a title: {line.strip(_FILLER)[:60]!r}")
    return header


def _values(body: list[Line], separator: str, width: int, decimal: str | None) -> tuple[Array, list[int]]:
    """The numbers, and which columns they come from: a column that is empty throughout is none."""
    first = _cells(body[0][1], separator)
    mark = decimal or _decimal_mark(body, separator)
    if all(first) and (mark == "." or separator != ","):
        try:  # NumPy is several times faster, but cannot name a line or a cause
            texts = [line if mark == "." else line.replace(".", "?").replace(",", ".") for _, line in body]
            delimiter = None if separator == " " else separator
            values = np.loadtxt(texts, delimiter=delimiter, comments=None, quotechar='"', ndmin=2)
            if np.isfinite(values).all() and len(values) == len(body):
                return values, list(range(width))
        except ValueError:
            pass
    kept = [k for k, cell in enumerate(first) if cell]
    values = np.empty((len(body), len(kept)))
    for row, (number, line) in enumerate(body):
        cells = _cells(line, separator)
        filled = [k for k, cell in enumerate(cells) if cell]
        for k in filled:
            if not _NUMBER.fullmatch(cells[k]):
                raise ValueError(f"line {number}, column {k + 1}: {cells[k][:60]!r} is not a number")
            if ("." if mark == "," else ",") in cells[k]:
                raise ValueError(f"line {number}: {cells[k]!r} does not use the decimal mark {mark!r}")
        if filled != kept:
            raise ValueError(
                f"line {number} has values in columns {_listed(filled)}, "
                f"but line {body[0][0]} has them in {_listed(kept)}"
            )
        values[row] = [float(cells[k].replace(",", ".").replace("\N{MINUS SIGN}", "-")) for k in kept]
        if not np.isfinite(values[row]).all():
            raise ValueError(f"line {number} has a number that is too large")
    return values, kept


def _listed(columns: list[int]) -> str:
    return ", ".join(str(k + 1) for k in columns)


def _decimal_mark(body: list[Line], separator: str) -> str:
    """The first mark that cannot be a thousands separator decides."""
    doubtful = None
    for number, line in body:
        if "." not in line and ("," not in line or (separator == "," and '"' not in line)):
            continue
        for cell in _cells(line, separator):
            mark = next((mark for mark in ".," if mark in cell), None)
            if mark and _NUMBER.fullmatch(cell):
                if not _MAYBE_THOUSANDS.fullmatch(cell) or (mark == "." and separator != ";"):
                    return mark
                doubtful = doubtful or (number, cell)
    if doubtful:
        raise ValueError(
            f"line {doubtful[0]}: {doubtful[1]!r} may hold a decimal mark or a thousands separator. "
            "Remove thousands separators, or name the decimal mark with --decimal"
        )
    return "."
