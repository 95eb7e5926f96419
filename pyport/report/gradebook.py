"""A class's results as files for spreadsheets, course systems and CI servers."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

from pyport.report.text import inert, one_line
from pyport.result import FORMAT, PASSING

# A result's JSON, with the fields student, id, late and feedback, and others that docs/grading.md lists.
Record = dict[str, Any]
Label = tuple[str, str]  # a name and an id. No two students of a class have the same pair
GRADES_HEADER = ("student", "id", "late", "verdict", "score", "findings", "checked_score", "late_penalty", "comment")
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


@dataclass(frozen=True)
class Book:
    """A whole class, as results.json holds it."""

    records: list[Record]
    strays: list[str]
    system: str
    title: str  # the exercise's
    points: dict[str, float] = field(default_factory=dict)
    assignment: str = ""  # its name in Canvas, if one was given
    teams: bool = False  # whether Moodle's ids are known to be teams'
    late_penalty: str = ""  # these two as they were given
    due: str = ""

    @property
    def max_score(self) -> float:
        return float(self.records[0]["max_score"])


def label_of(record: Record) -> Label:
    return record["student"], record["id"]


def shown(label: Label) -> str:
    name, id_ = label
    return f"{name} ({id_})" if id_ else name


def mistakes(record: Record) -> list[str]:
    return list(dict.fromkeys(finding["code"] for finding in record["findings"] if not finding["note"]))


def notes(record: Record) -> list[str]:
    return list(dict.fromkeys(finding["code"] for finding in record["findings"] if finding["note"]))


def is_decided(record: Record) -> bool:
    """Whether its score is a person's."""
    return record.get("decision", {}).get("score") is not None


def outdated(record: Record) -> str:
    """Why its decision may no longer hold, if so."""
    return str(record.get("decision", {}).get("outdated", ""))


def score_text(score: float | None) -> str:
    return "" if score is None else f"{score:.10g}"


def cell(text: str) -> str:
    """Text that no spreadsheet runs. Where the list separator is a semicolon, one would start a new cell."""
    text = one_line(text).replace(";", ",")
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text


def table(rows: Iterable[Iterable[str]]) -> bytes:
    return _verbatim_csv(map(cell, row) for row in rows)


def _verbatim_csv(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")  # without the BOM, Excel misreads names


def grades(records: Sequence[Record]) -> bytes:
    rows = [
        (
            record["student"],
            record["id"],
            "yes" if record["late"] else "no",
            record["verdict"],
            score_text(record["score"]),
            " ".join(dict.fromkeys(finding["code"] for finding in record["findings"])),
            score_text(record.get("checked_score", record["score"])),
            score_text(record.get("penalty")),
            " ".join(record.get("decision", {}).get("comment", "").split()),
        )
        for record in records
    ]
    return table([GRADES_HEADER, *rows])


def canvas(records: Sequence[Record], assignment: str, max_score: float) -> bytes:
    rows = [(record["student"], record["id"], "", score_text(record["score"])) for record in records]
    possible = ("Points Possible", "", "", score_text(max_score))
    return table([("Student", "ID", "Section", assignment), possible, *rows])


def moodle(records: Sequence[Record]) -> bytes:
    rows = [(f"Participant {r['id']}", r["student"], score_text(r["score"]), "") for r in records]
    return table([("Identifier", "Full name", "Grade", "Last modified (grade)"), *rows])


def worksheet(header: Sequence[str], rows: Sequence[Sequence[str]]) -> bytes:
    """Moodle's own cells, changed only where one could run as a formula.

    The last column stays as it is: it holds the teacher's comments, which Moodle reads back.
    """
    formula = re.compile(rf"(^|[;\r\n])\s*[{re.escape(''.join(_FORMULA_STARTS))}].")
    safe = ([*(cell(text) if formula.search(text) else text for text in row[:-1]), row[-1]] for row in rows)
    return _verbatim_csv([header, *safe])


def results(book: Book) -> bytes:
    about = {
        "format": FORMAT,
        "system": book.system,
        "exercise": book.title,
        "points": book.points,
        "assignment": book.assignment,
        "teams": book.teams,
        "late_penalty": book.late_penalty,
        "due": book.due,
        "unassigned": book.strays,
    }
    lines = ",\n".join(map(json.dumps, book.records))
    return f'{json.dumps(about)[:-1]}, "results": [\n{lines}\n]}}\n'.encode()


def junit(records: Sequence[Record], title: str) -> bytes:
    """One test for each student. An unchecked hand-in is an error, which is neither a pass nor a failure."""
    suite = ElementTree.Element("testsuite", name=one_line(title), tests=str(len(records)))
    counts = {"failure": 0, "error": 0}
    for record in records:
        name = shown(label_of(record))
        case = ElementTree.SubElement(suite, "testcase", classname=one_line(title), name=one_line(name))
        if record["verdict"] not in PASSING:
            kind = "error" if record["verdict"] == "unchecked" else "failure"
            counts[kind] += 1
            problem = ElementTree.SubElement(case, kind, type=record["verdict"], message=" ".join(mistakes(record)))
            problem.text = inert("\n".join(f["message"] for f in record["findings"] if not f["note"]))
    suite.attrib.update(failures=str(counts["failure"]), errors=str(counts["error"]), skipped="0")
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
