"""The file that carries scores into the course system. It has a row only where the score and the person are sure."""

import html
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from pyport.classroom.uploads.participants import Participants
from pyport.report import gradebook
from pyport.report.gradebook import Book, Label, Record, label_of, score_text, shown
from pyport.report.scores import adjustment
from pyport.report.summary import listed
from pyport.report.text import inert

_ENGLISH_NEEDS = (
    "moodle-import.csv works only if Moodle is in English and students handed in alone: for teams it would grade "
    'the wrong people. Tick "Allow updating records that have been modified more recently", or Moodle skips anyone '
    "who has a grade. --worksheet FILE works in any language, and for teams."
)
_OTHER_LANGUAGE = (
    "Moodle reads the worksheet's dates only in English, so it may skip anyone who has a grade already. If so, tick "
    '"Allow updating records that have been modified more recently"; that also replaces grades given since the export.'
)
_NO_WORKSHEET = "Comments are on the feedback pages. With --worksheet they also go beside the grades in Moodle."
_NO_COLUMN = "The worksheet has no column for feedback comments, so they are only on the feedback pages."
_OUR_COMMENT = re.compile(r'(?s)<p class="pyport">.*?</p>')
_ANONYMOUS = (
    "There is no file to import, since anonymous names hold no user ids. "
    "Enter the scores in SpeedGrader, or download again once the grades are posted."
)
_TEAMS = "There is no file to import, since these are teams. Export Moodle's grading worksheet, and give --worksheet."


@dataclass(frozen=True)
class Import:
    files: dict[str, bytes] = field(default_factory=dict)
    advice: list[str] = field(default_factory=list)


def prepare_import(book: Book, participants: Participants | None, in_doubt: Collection[Label]) -> Import:
    """For a class from Canvas or Moodle."""
    if book.teams and not participants:
        return Import(advice=[_TEAMS])
    ids = Counter(record["id"] for record in book.records)
    if book.system == "canvas" and set(ids) == {""}:
        return Import(advice=[_ANONYMOUS])

    def is_sure(record: Record) -> bool:
        return label_of(record) in participants.ids if participants else bool(record["id"]) and ids[record["id"]] == 1

    name = f"{book.system}-import.csv"
    records = [record for record in book.records if label_of(record) not in in_doubt]
    scored = [record for record in records if record["score"] is not None]
    rows, advice = [record for record in scored if is_sure(record)], []
    if unscored := len(records) - len(scored):
        advice.append(f"{name} leaves out the {unscored} without a score.")
    if unsure := [shown(label_of(record)) for record in scored if not is_sure(record)]:
        why = "whose rows in the worksheet are not clear" if participants else "who have no id of their own"
        advice.append(f"{name} leaves out those {why}: {listed(unsure)}.")
    if book.system == "canvas":
        return Import({name: gradebook.canvas(rows, book.assignment or book.title, book.max_score)}, advice)
    has_comments = any(_comment(record) for record in records)
    if not participants:
        return Import({name: gradebook.moodle(rows)}, [*advice, _ENGLISH_NEEDS, *[_NO_WORKSHEET] * has_comments])
    if participants.sheet.comments is None:
        advice += [_NO_COLUMN] * has_comments
    else:  # Moodle leaves the grade alone where its cell is empty
        rows += [record for record in records if record["score"] is None and _comment(record) and is_sure(record)]
    return Import({name: _filled(participants, rows)}, advice + [_OTHER_LANGUAGE] * (not participants.sheet.is_english))


def _filled(participants: Participants, records: Sequence[Record]) -> bytes:
    """The other rows are left out: sent back as they were, they could undo a grade given since the export."""
    sheet = participants.sheet
    owners = {id_: record for record in records for id_ in participants.ids[label_of(record)]}
    rows = []
    for id_ in (id_ for id_ in sheet.rows if id_ in owners):
        row = list(sheet.rows[id_])
        # Moodle reads a decimal point in every language, but a comma only in some.
        row[sheet.grade] = score_text(owners[id_]["score"])
        if sheet.comments is not None:
            row[sheet.comments] = _OUR_COMMENT.sub("", row[sheet.comments]) + _comment(owners[id_])
        rows.append(row)
    return gradebook.worksheet(sheet.header, rows)


def _comment(record: Record) -> str:
    """As HTML, and marked as ours, so that the next upload replaces it and leaves a teacher's own words alone."""
    lines = [record.get("decision", {}).get("comment"), adjustment(record) if "penalty" in record else ""]
    text = html.escape(inert("\n".join(filter(None, lines)))).replace("\n", "<br>")
    # Where a semicolon separates cells, what follows one could be a formula.
    text = re.sub(r"(?<=;)[-\s=+@]*[-=+@]", lambda signs: "".join(f"&#{ord(sign)};" for sign in signs[0]), text)
    return text and f'<p class="pyport">{text}</p>'
