"""The class that an output folder holds already. Reading it changes nothing there."""

import json
import re
from datetime import datetime
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from pyport.classroom.output.store import STATE
from pyport.errors import PyportError
from pyport.report.gradebook import GRADES_HEADER, Book, Record
from pyport.result import FORMAT, MEANINGS

# results.json is the user's to edit or delete, and STATE too, so each stands in for the other.
OWN_COPY = f"{STATE}/results.json"
_FIELDS: dict[str, Any] = {
    "student": str,
    "id": str,
    "late": bool,
    "score": int | float | None,
    "max_score": int | float,
    "parts": dict,
}
_LATER_FIELDS: dict[str, Any] = {"checked_score": int | float | None} | dict.fromkeys(
    ("digest", "likeness", "team", "upload", "upload_file"), str
)
_OF_A_DECISION: dict[str, Any] = {
    "score": int | float | None,
    "comment": str,
    "digest": str | None,
    "max_score": int | float,
}


def read_earlier(folder: Path, may_be_lost: bool) -> Book | None:
    if not any(folder.glob("[!.]*")):  # emptied in order to start afresh
        return None
    # The file with the longest name was written last: it went beside one that was edited.
    beside = sorted(folder.glob("results.new*.json"), key=lambda file: (len(file.name), file.name), reverse=True)
    for file in (folder / OWN_COPY, *beside, folder / "results.json"):
        if book := _read(file, folder):
            return book
    grades = folder / "grades.csv"
    if not may_be_lost and grades.is_file() and ",".join(GRADES_HEADER[:6]).encode() in grades.read_bytes()[:100]:
        raise PyportError(
            f"{folder} holds a class, but its results.json is missing or damaged, so nobody in it could be kept. "
            "Restore that file, choose another --out, or give the whole class with --drop-absent."
        )
    return None


def stamp(folder: Path) -> object:
    """Something that changes whenever a run finishes in the folder."""
    file = folder / OWN_COPY
    return (file.stat().st_ino, file.stat().st_mtime_ns) if file.is_file() else None


def _read(file: Path, folder: Path) -> Book | None:
    try:
        saved = json.loads(file.read_bytes())
        records, strays = saved["results"], list(map(str, saved["unassigned"]))
        if saved["format"] != FORMAT or not records or not all(map(_is_sound, records)):
            return None
        if "system" not in saved:  # from pyport 0.1
            return Book(records, strays, _system_of(records, folder), _title_of(folder))
        points = {str(part): float(amount) for part, amount in saved["points"].items()}
        system, title, assignment = (str(saved[key]) for key in ("system", "exercise", "assignment"))
        late_penalty, due = (str(saved.get(key, "")) for key in ("late_penalty", "due"))
        return Book(records, strays, system, title, points, assignment, bool(saved["teams"]), late_penalty, due)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _is_sound(record: Record) -> bool:
    return bool(
        all(isinstance(record[field], kind) for field, kind in _FIELDS.items())
        and all(isinstance(record[field], kind) for field, kind in _LATER_FIELDS.items() if field in record)
        and ("decision" not in record or all(isinstance(record["decision"][f], k) for f, k in _OF_A_DECISION.items()))
        and ("handed_in" not in record or datetime.fromisoformat(record["handed_in"]))
        and record["verdict"] in MEANINGS
        and re.fullmatch(r"feedback/[^/\\\0]+\.html", record["feedback"])
        and all(isinstance(f["code"] + f["message"], str) and "note" in f for f in record["findings"])
    )


def _system_of(records: list[Record], folder: Path) -> str:
    for system in ("canvas", "moodle"):
        if any(folder.glob(f"{system}-import*.csv")) and all(record["id"].isdigit() for record in records):
            return system
    return "unknown" if any(record["id"] for record in records) else "folder"


def _title_of(folder: Path) -> str:
    try:
        return ElementTree.parse(folder / "junit.xml").getroot()[0].attrib["name"]
    except (OSError, ElementTree.ParseError, LookupError):
        return ""
