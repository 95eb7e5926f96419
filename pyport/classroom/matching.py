"""Find a download's students among those who are in the output folder already. Doubt is a refusal."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from pyport.classroom.downloads.contents import letters
from pyport.classroom.downloads.roster import Roster
from pyport.classroom.student import Student
from pyport.errors import PyportError
from pyport.handin.files import composed
from pyport.report.gradebook import Book, Label, Record, label_of, shown

_NAMELESS = re.compile(r"anon_\w{5}|submission_\d+")
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Matching:
    system: str
    before: dict[Label, Record] = field(default_factory=dict)  # by the label that the student has now
    absent: list[Record] = field(default_factory=list)  # in the folder, but not in the download


class Unmatched(PyportError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"These hand-ins cannot join the class in the output folder, so nothing was changed: {reason}. "
            "Name them as in the first download, or choose another --out. If they are the whole class, "
            "--drop-absent replaces it."
        )


def match(roster: Roster, earlier: Book | None, drop_absent: bool) -> Matching:
    """A hand-in that is named by hand takes the name, id and lateness that its student had before."""
    if earlier is None:
        return Matching(roster.system)
    if roster.system == "folder" != earlier.system and not drop_absent:
        return _by_hand(roster.students, earlier)
    before, absent = _paired(roster.students, earlier.records, lambda label: (composed(label[0]), label[1]))
    # Names change, as when anonymous grading ends. If every id is here again, it is still the same class.
    renamed, left = _paired([s for s in roster.students if s.label not in before], absent, lambda label: label[1])
    same_system = earlier.system == roster.system or (earlier.system == "unknown" and bool(before))
    if drop_absent or (same_system and not left):
        return Matching(roster.system, before | renamed, left)
    if not same_system:
        raise Unmatched(f"they are from {roster.system}, and the class is from {earlier.system}")
    _refuse_look_alikes(roster, before, absent, earlier)
    return Matching(roster.system, before, absent)


def _grouped(items: Iterable[_Item], key: Callable[[_Item], Hashable]) -> dict[Hashable, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def _paired(
    students: list[Student], records: list[Record], key: Callable[[Label], Hashable]
) -> tuple[dict[Label, Record], list[Record]]:
    """The record of each student whose key leaves no choice, and the other records."""
    if len(students) == len(records) and all(s.label == label_of(r) for s, r in zip(students, records, strict=True)):
        return {label_of(record): record for record in records}, []  # the usual case: the same download again
    theirs = _grouped(records, lambda record: key(label_of(record)))
    pairs = {}
    for shared, alike in _grouped(students, lambda student: key(student.label)).items():
        candidates = theirs.get(shared, []) if shared else []
        if len(alike) == len(candidates) == 1:
            pairs[alike[0].label] = candidates[0]
        elif len(alike) >= len(candidates):
            pairs |= {s.label: record for s in alike for record in candidates if label_of(record) == s.label}
    taken = {label_of(record) for record in pairs.values()}
    return pairs, [record for record in records if label_of(record) not in taken]


def plain(name: str) -> str:
    """A name as anyone might type it: without case, accents or punctuation, and with its words in any order."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return " ".join(sorted(re.findall(r"[^\W_]+", bare)))


def _refuse_look_alikes(roster: Roster, before: dict[Label, Record], absent: list[Record], earlier: Book) -> None:
    """A newcomer is welcome, unless they may be someone who is there already."""
    by_id = {record["id"]: record for record in absent if record["id"]}
    by_name = {plain(record["student"]): record for record in absent}
    # 0.1 took the number in Canvas's team_1 for an id.
    by_start = {f"{record['student']}_{record['id']}": record for record in absent if record["id"]}
    namesakes = Counter(record["student"] for record in earlier.records)
    nameless = {bool(_NAMELESS.fullmatch(name)) for name in namesakes}
    for student in (student for student in roster.students if student.label not in before):
        if bool(_NAMELESS.fullmatch(student.name)) not in nameless:
            raise Unmatched(f"only one of {student.name} and the class is anonymous")
        other = by_id.get(student.id) or by_start.get(student.name)
        # A Canvas id stays with its person, so another id means another person. Other systems' ids do not.
        if not other and roster.system != "canvas":
            other = by_name.get(plain(student.name))
            other = other if other and namesakes[other["student"]] == 1 else None
        if other:
            raise Unmatched(f"{shown(student.label)} may or may not be {shown(label_of(other))}")


def _by_hand(students: list[Student], earlier: Book) -> Matching:
    """Files that someone has named after a student's name or id, for a class that came from a course system."""
    by_name = _grouped(earlier.records, lambda record: letters(composed(record["student"])))
    by_id = _grouped(earlier.records, lambda record: record["id"])
    before: dict[Label, Record] = {}
    for student in students:
        found = {label_of(r): r for r in (*by_name.get(letters(student.name), ()), *by_id.get(student.name, ()))}
        if len(found) != 1:
            count = "more than one" if found else "none"
            raise Unmatched(f"{student.name} is the name or id of {count} of its {len(earlier.records)} students")
        ((label, record),) = found.items()
        if label in before:
            raise Unmatched(f"two of them are for {shown(label)}")
        before[label] = record
        student.name, student.id, student.late = *label, record["late"]
        student.handed_in = datetime.fromisoformat(record["handed_in"]) if "handed_in" in record else None
    return Matching(earlier.system, before, [record for record in earlier.records if label_of(record) not in before])
