"""decisions.csv as text: begun once by pyport, and from then on read as a spreadsheet or an editor saved it."""

import csv
import io
import json
import locale
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pyport.errors import PyportError
from pyport.files import read_limited, write_atomically
from pyport.report import gradebook
from pyport.report.gradebook import Record

NAME = "decisions.csv"
COLUMNS = ("student", "id", "score", "comment")
_MAX_MEGABYTES = 20
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class Row:
    line: int
    student: str
    id: str
    score: str
    comment: str
    surplus: str  # the first value in a column without a label


@dataclass(frozen=True)
class Table:
    rows: list[Row] = field(default_factory=list)
    separator: str = ","
    notes: list[str] = field(default_factory=list)


def begin(folder: Path, records: Sequence[Record]) -> bool:
    """Write the file if there is none, and say so. Once it is there, it is the assistant's."""
    if os.path.lexists(folder / NAME):
        return False
    waiting = [(record["student"], record["id"], "", "") for record in records if record["score"] is None]
    write_atomically(folder / NAME, gradebook.table([COLUMNS, *waiting]))
    return True


def read_table(folder: Path) -> Table:
    path = folder / NAME
    if not os.path.lexists(path):
        return Table()
    text, notes = _decoded(read_limited(path, _MAX_MEGABYTES))
    for workbook in map(path.with_suffix, _WORKBOOKS):
        if workbook.exists() and workbook.stat().st_mtime > path.stat().st_mtime:
            notes.append(f"{workbook.name} is newer than {NAME}, but is not read. Save it as CSV, over {NAME}.")
    try:
        for separator in ",;\t|":
            lines = _lines(text, separator)
            for _, labels in lines if _has_header(text, separator) else ():
                if _is_header(labels):
                    return Table(list(_rows(labels, lines)), separator, notes)
    except ValueError as error:
        raise PyportError(f"{path} cannot be read, so nothing was changed: {error}.") from None
    raise PyportError(
        f"{path} cannot be read, so nothing was changed: no line has the labels {', '.join(COLUMNS)}, once each. "
        "Keep that line, and save as CSV."
    )


def _decoded(content: bytes) -> tuple[str, list[str]]:
    """Excel saves Unicode with a mark in front, and plain "CSV" in Windows's code page."""
    try:
        return content.decode(json.detect_encoding(content)), []
    except UnicodeDecodeError:
        page = locale.getencoding() if sys.platform == "win32" else "cp1252"
        note = f"{NAME} is not UTF-8, so it was read as {page}. If a comment looks wrong, save it as CSV UTF-8."
        return content.decode(page, errors="replace"), [note]


def _label(cell: str) -> str:
    return cell.strip().casefold()


def _is_header(cells: Sequence[str]) -> bool:
    return all(list(map(_label, cells)).count(column) == 1 for column in COLUMNS)


def _has_header(text: str, separator: str) -> bool:
    """Line by line, since quotes make no sense under the wrong separator. A title may stand above the header."""
    lines = [line[:1000].replace("\0", "") for line in text.splitlines()[:20]]
    return any(_is_header(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in lines)


def _lines(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with its number in a spreadsheet. Strictly, or an open quote would swallow the rows below it."""
    number = 0
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        raise ValueError(f"in row {number + 1}, quotation marks must enclose a whole cell ({error})") from None


def _rows(labels: Sequence[str], lines: Iterator[tuple[int, list[str]]]) -> Iterator[Row]:
    """Columns with other labels are the assistant's own."""
    labels = list(map(_label, labels))
    places = [labels.index(column) for column in COLUMNS]
    for number, cells in lines:
        student, id_, score, comment = (cells[k].strip() if k < len(cells) else "" for k in places)
        surplus = next((cell for k, cell in enumerate(cells) if cell.strip() and not any(labels[k : k + 1])), "")
        if score or comment or surplus:
            yield Row(number, student, id_, score, "\n".join(comment.splitlines()), surplus)
