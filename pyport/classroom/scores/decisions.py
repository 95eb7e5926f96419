"""What people have decided: a score, a comment or both for some students. A bad row is named and decides nothing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pyport.classroom.scores.decisions_file import NAME, Row, read_table
from pyport.classroom.scores.directory import Directory
from pyport.report.gradebook import Label, score_text, shown

_NUMBER = re.compile(r"\+?(?=[.,]?[0-9])(?P<whole>[0-9]*)(?:[.,](?P<fraction>[0-9]*))?(?:[eE][-+]?[0-9]{1,2})?")


@dataclass(frozen=True)
class Decision:
    score: float | None
    comment: str


@dataclass
class Decisions:
    made: dict[Label, Decision] = field(default_factory=dict)
    in_doubt: set[Label] = field(default_factory=set)  # those whom a bad row may be about
    bad_rows: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_decisions(folder: Path, labels: Iterable[Label], max_score: float) -> Decisions:
    table = read_table(folder)
    decisions, directory = Decisions(notes=table.notes), Directory(labels if table.rows else ())
    first_lines: dict[Label, int] = {}
    for row in table.rows:
        label = None
        try:
            label = directory.find(row.student, row.id)
            decision = _decision(row, table.separator, max_score)
            first_lines.setdefault(label, row.line)
            if decisions.made.setdefault(label, decision) != decision:
                raise ValueError(f"row {first_lines[label]} decides otherwise. Keep one of the two")
        except ValueError as error:
            decisions.in_doubt.update([label] if label else directory.suspects(row.student, row.id))
            whose = f" for {shown(label)}" if label else ""
            decisions.bad_rows.append(f"{NAME}, row {row.line}{whose}, was not used: {error}.")
    return decisions


def _decision(row: Row, separator: str, max_score: float) -> Decision:
    if row.surplus:
        raise ValueError(
            f"{row.surplus[:40]!r} is in a column without a label. Put a cell that holds {separator!r} in quotes"
        )
    if separator == "," and row.score.isdigit() and row.comment.isdigit():
        raise ValueError(
            f"{row.score},{row.comment} may be one score, or a score and a comment. Write {row.score}.{row.comment}"
        )
    if row.comment in ("#NAME?", "#VALUE!", "#REF!"):
        raise ValueError("the spreadsheet took the comment for a formula. Begin it with a word")
    return Decision(_score(row.score, max_score) if row.score else None, row.comment)


def _score(text: str, max_score: float) -> float:
    if not (number := _NUMBER.fullmatch(text)):
        raise ValueError(f"the score {text[:40]!r} is not a number from 0 to {score_text(max_score)}")
    score = round(float(text.replace(",", ".")), 6)
    if score > max_score:
        raise ValueError(f"the score {text[:40]} is above the maximum, {score_text(max_score)}")
    if len(number["fraction"] or "") == 3 and 1000 <= score * 1000 <= max_score:
        raise ValueError(f"the score {text} may mean {score_text(score)} or {round(score * 1000)}. Write one of those")
    return score
