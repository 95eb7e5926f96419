"""Read Moodle's offline grading worksheet. Its labels are in the site's language, so columns are known by content."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pyport.errors import PyportError
from pyport.files import read_limited

_MAX_MEGABYTES = 100
_IDENTIFIER = re.compile(r"(?P<word>[^\d@]+?)\s*(?P<id>[0-9]+)")
_NUMBER = re.compile(r"[0-9]{1,9}([.,][0-9]+)?")
_DATE = re.compile(r"-|.{0,50}\d{4}.{0,50}")  # in any language
_Row = tuple[int, list[str]]  # with the number of its line


@dataclass(frozen=True)
class Worksheet:
    path: Path
    header: list[str]
    rows: dict[str, list[str]]  # by participant id
    word: str  # the site's word for "Participant"
    name: int  # the columns, counted from 0. Under blind marking, this one holds something else
    team: Sequence[int]  # those that may name the team
    grade: int
    maximum: float | None
    comments: int | None  # there is no such column unless feedback comments are turned on
    is_english: bool


def read_worksheet(path: Path) -> Worksheet:
    try:
        text = read_limited(path, _MAX_MEGABYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise PyportError(f"{path} is not UTF-8 text (a workbook, or UTF-16?). Export it again, or save as CSV UTF-8.")
    limit = csv.field_size_limit(_MAX_MEGABYTES * 10**6)  # a cell may hold a student's whole typed answer
    try:
        return _worksheet(path, *_table(text))
    except (ValueError, csv.Error) as error:
        raise PyportError(f"{path} is not a grading worksheet as Moodle exports it: {error}.") from None
    finally:
        csv.field_size_limit(limit)


def _table(text: str) -> tuple[list[str], list[_Row]]:
    """The header and the rows under it, with whichever separator gives the widest table."""
    tables = []
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        rows = [(reader.line_num, cells) for cells in reader if any(map(str.strip, cells))]
        widths = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows[:20]]
        # The header has a label for each column, so no title above it and no row below it is as full.
        start = next((k for k, width in enumerate(widths) if width >= 3 and width >= max(widths[k : k + 3])), None)
        if start is not None:
            tables.append((min(widths[start : start + 2]), rows[start][1], rows[start + 1 :]))
    if not tables:
        raise ValueError("no line names three or more columns")
    _, header, rows = max(tables, key=lambda table: table[0])
    named = [k for k, label in enumerate(header) if label.strip()]
    if not rows:
        raise ValueError("it lists nobody")
    for line, cells in rows:
        if any(cell.strip() for k, cell in enumerate(cells) if k not in named):
            raise ValueError(f"line {line} has a value in a column without a label")
    labels = [header[k].strip() for k in named]
    return labels, [(line, [cells[k] if k < len(cells) else "" for k in named]) for line, cells in rows]


def _worksheet(path: Path, header: list[str], rows: list[_Row]) -> Worksheet:
    labels = [label.casefold() for label in header]
    columns = [[cells[k].strip() for _, cells in rows] for k in range(len(header))]
    identifier = labels.index("identifier") if "identifier" in labels else 0
    if _IDENTIFIER.fullmatch(header[identifier]):
        raise ValueError("the line with the columns' labels is missing")
    by_id: dict[str, list[str]] = {}
    words = set()
    for line, cells in rows:
        cell = cells[identifier] = cells[identifier].strip()
        if not (match := _IDENTIFIER.fullmatch(cell)):
            raise ValueError(
                f"line {line} has {cell[:60]!r} under {header[identifier]!r}, where an identifier such as "
                "'Participant 71' belongs. Keep the rows and the order of the columns as they were"
            )
        if match["id"] in by_id:
            raise ValueError(f"line {line} lists {cell} a second time")
        by_id[match["id"]] = cells
        words.add(match["word"])
    grade = labels.index("grade") if "grade" in labels else _grade_column(columns)
    top = labels.index("maximum grade") if "maximum grade" in labels else grade + 1
    maximum = _constant(columns[top]) if top < len(columns) else None
    if maximum is None and {"scale", "maximum grade"} & set(labels):
        raise ValueError(
            "the maximum grade is not the same plain number in every row, and pyport cannot fill in a scale"
        )
    name = labels.index("full name") if "full name" in labels else (identifier + 1) % len(labels)
    team = [labels.index("group")] if "group" in labels else [k for k in range(identifier + 2, grade) if k != name]
    comments = labels.index("feedback comments") if "feedback comments" in labels else _comments_column(columns)
    is_english = "last modified (grade)" in labels
    return Worksheet(path, header, by_id, min(words), name, team, grade, maximum, comments, is_english)


def _grade_column(columns: list[list[str]]) -> int:
    """The grades stand just before the maximum, which is the same number in every row."""
    for k in reversed(range(2, len(columns))):
        if _constant(columns[k]) and all(not cell or _NUMBER.fullmatch(cell) for cell in columns[k - 1]):
            return k - 1
    raise ValueError("no column of grades stands before one with the maximum grade, and pyport cannot fill in a scale")


def _comments_column(columns: list[list[str]]) -> int | None:
    """The comments come last, just after the dates of the grades."""
    before, last = (all(map(_DATE.fullmatch, column)) for column in columns[-2:])
    return len(columns) - 1 if before and not last else None


def _constant(column: list[str]) -> float | None:
    numbers = {float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None for cell in column}
    return numbers.pop() if len(numbers) == 1 else None
