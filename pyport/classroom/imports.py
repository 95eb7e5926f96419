"""The file that carries scores into the course system. It has a row only where the score and the person are sure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from pyport.classroom.participants import Participants
from pyport.report import gradebook
from pyport.report.gradebook import Book, Record, label_of, score_text, shown
from pyport.report.summary import listed

_ENGLISH_NEEDS = (
    "moodle-import.csv works only if Moodle is in English and students handed in alone: for teams it would grade "
    'the wrong people. Tick "Allow updating records that have been modified more recently", or Moodle skips anyone '
    "who has a grade. --worksheet FILE needs none of this."
)
_ANONYMOUS = (
    "There is no file to import, since anonymous names hold no user ids. "
    "Enter the scores in SpeedGrader, or download again once the grades are posted."
)
_TEAMS = "There is no file to import, since these are teams. Export Moodle's grading worksheet, and give --worksheet."


@dataclass(frozen=True)
class Import:
    files: dict[str, bytes] = field(default_factory=dict)
    advice: list[str] = field(default_factory=list)


def prepare_import(book: Book, participants: Participants | None) -> Import:
    if book.system not in ("canvas", "moodle"):
        return Import()
    if book.teams and not participants:
        return Import(advice=[_TEAMS])
    ids = Counter(record["id"] for record in book.records)
    if book.system == "canvas" and set(ids) == {""}:
        return Import(advice=[_ANONYMOUS])

    def is_sure(record: Record) -> bool:
        return label_of(record) in participants.ids if participants else bool(record["id"]) and ids[record["id"]] == 1

    name = f"{book.system}-import.csv"
    scored = [record for record in book.records if record["score"] is not None]
    rows, advice = [record for record in scored if is_sure(record)], []
    if unscored := len(book.records) - len(scored):
        advice.append(f"{name} leaves out the {unscored} without a score. Enter theirs in {book.system.title()}.")
    if unsure := [shown(label_of(record)) for record in scored if not is_sure(record)]:
        why = "whose rows in the worksheet are not clear" if participants else "who have no id of their own"
        advice.append(f"{name} leaves out those {why}: {listed(unsure)}.")
    if book.system == "canvas":
        return Import({name: gradebook.canvas(rows, book.assignment or book.title, book.max_score)}, advice)
    if participants:
        return Import({name: _filled(participants, rows)}, advice)
    return Import({name: gradebook.moodle(rows)}, [*advice, _ENGLISH_NEEDS])


def _filled(participants: Participants, records: Sequence[Record]) -> bytes:
    """The other rows are left out: sent back as they were, they could undo a grade given since the export."""
    sheet = participants.sheet
    # Moodle reads a decimal point in every language, but a comma only in some.
    scores = {id_: score_text(record["score"]) for record in records for id_ in participants.ids[label_of(record)]}
    rows = [
        [*row[: sheet.grade], scores[id_], *row[sheet.grade + 1 :]] for id_, row in sheet.rows.items() if id_ in scores
    ]
    return gradebook.worksheet(sheet.header, rows)
