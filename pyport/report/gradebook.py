"""A class's results as files for spreadsheets, course systems and CI servers."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from typing import Any
from xml.etree import ElementTree

from pyport.report.text import inert, one_line
from pyport.result import FORMAT, PASSING

# A result's JSON, with the fields student, id, late and feedback.
Record = dict[str, Any]


def mistakes(record: Record) -> list[str]:
    return list(dict.fromkeys(finding["code"] for finding in record["findings"] if not finding["note"]))


def score_text(score: float | None) -> str:
    return "" if score is None else f"{score:.10g}"


def _cell(text: str) -> str:
    """Text that no spreadsheet runs. Where the list separator is a semicolon, one would start a new cell."""
    text = one_line(text).replace(";", ",")
    return "'" + text if text.lstrip()[:1] in set("=+-@\uff1d\uff0b\uff0d\uff20") else text


def _csv(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([map(_cell, row) for row in rows])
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
        )
        for record in records
    ]
    return _csv([("student", "id", "late", "verdict", "score", "findings"), *rows])


def canvas(records: Sequence[Record], assignment: str) -> bytes:
    rows = [(record["student"], record["id"], "", score_text(record["score"])) for record in records]
    possible = ("Points Possible", "", "", score_text(records[0]["max_score"]))
    return _csv([("Student", "ID", "Section", assignment), possible, *rows])


def moodle(records: Sequence[Record]) -> bytes:
    rows = [(f"Participant {r['id']}", r["student"], score_text(r["score"]), "") for r in records]
    return _csv([("Identifier", "Full name", "Grade", "Last modified (grade)"), *rows])


def results(records: Sequence[Record], strays: Sequence[str]) -> bytes:
    lines = ",\n".join(map(json.dumps, records))
    return f'{{"format": {FORMAT}, "unassigned": {json.dumps(strays)}, "results": [\n{lines}\n]}}\n'.encode()


def junit(records: Sequence[Record], title: str) -> bytes:
    """One test for each student. An unchecked hand-in is an error, which is neither a pass nor a failure."""
    suite = ElementTree.Element("testsuite", name=one_line(title), tests=str(len(records)))
    counts = {"failure": 0, "error": 0}
    for record in records:
        name = f"{record['student']} ({record['id']})" if record["id"] else record["student"]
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
