"""Join new results to those that are kept, settle the scores, and write every file about the whole class."""

from dataclasses import replace

from pyport.classroom.copies import copies
from pyport.classroom.output.earlier import OWN_COPY
from pyport.classroom.output.store import Store
from pyport.classroom.plan import Plan
from pyport.classroom.run import page_name
from pyport.classroom.scores import decisions_file
from pyport.classroom.scores.settling import settled
from pyport.classroom.uploads import feedback_zip
from pyport.classroom.uploads.import_file import prepare_import
from pyport.report import gradebook, overview, pages
from pyport.report.gradebook import Book, Label, Record, label_of, outdated, score_text, shown
from pyport.report.summary import Grades, listed

_FEEDBACK, _FEEDBACK_OF_SOME = "feedback-upload.zip", "feedback-upload-partial.zip"


def publish(plan: Plan, judged: list[Record], checked: int, store: Store) -> Grades:
    before = plan.before | {label_of(record): record for record in plan.book.records}
    records = [
        _with_current_page(settled(record, before.get(label_of(record)), plan.decisions, plan.late_rule), store)
        for record in (*judged, *plan.book.records)
    ]
    records.sort(key=lambda record: (record["student"].casefold(), record["id"], record["student"]))
    book = replace(plan.book, records=records)
    # First, so that the next run can make the others whole again if this one is stopped among them.
    store.keep(OWN_COPY, gradebook.results(book))
    written, advice = _write_uploads(plan, book, store)
    advice = [*_on_lateness(plan, records), *plan.decisions.notes, *advice]
    page = overview.render(book, plan.decisions.bad_rows, advice, copies(records))
    written = [
        store.write("index.html", page.encode()),
        store.write("grades.csv", gradebook.grades(records)),
        *[decisions_file.NAME] * decisions_file.begin(store.folder, records),
        *written,
        store.write("results.json", gradebook.results(book)),
        store.write("junit.xml", gradebook.junit(records, book.title)),
    ]
    store.remove_except({*written, *(record["feedback"] for record in records)})
    feedback_zip.forget_others(records, store.folder)

    notes = [*plan.notes, *_changes(before, records, plan.dropped), *_on_decisions(records), *advice]
    if store.memory.was_damaged:
        notes.insert(0, f"{store.memory.file} was damaged, so it was made anew and these hand-ins were checked again.")
    return Grades(
        results=records,
        system=book.system,
        unassigned=book.strays,
        checked=checked,
        unchanged=len(judged) - checked,
        absent=len(plan.book.records),
        notes=notes,
        files=[store.folder / name for name in written],
        kept=[(store.folder / theirs, store.folder / ours) for theirs, ours in sorted(set(store.kept))],
        bad_rows=plan.decisions.bad_rows,
    )


def _with_current_page(record: Record, store: Store) -> Record:
    """Only the score and the comment on a page can change without a new check."""
    page = store.read(record["feedback"])
    if page is None or (current := pages.with_score(page, record, for_assistant=True)) == page:
        return record
    return record | {"feedback": store.write(page_name(label_of(record), record), current)}


def _write_uploads(plan: Plan, book: Book, store: Store) -> tuple[list[str], list[str]]:
    """The files for the course system, and what to know before uploading them."""
    if book.system not in ("canvas", "moodle"):
        return [], []
    upload = prepare_import(book, plan.participants, plan.decisions.in_doubt)
    written, advice = [store.write(name, content) for name, content in upload.files.items()], upload.advice
    if doubts := sorted(map(shown, plan.decisions.in_doubt)):
        advice.append(f"The files to upload leave out {listed(doubts)}, until decisions.csv is put right.")
    name, left_out = feedback_zip.write_zip(_FEEDBACK, book, plan.decisions.in_doubt, store)
    written, advice = [*written, *filter(None, [name])], advice + left_out
    if book.system == "canvas" and plan.book.records:
        absent = set(map(label_of, plan.book.records))
        if name := feedback_zip.write_zip(_FEEDBACK_OF_SOME, book, plan.decisions.in_doubt | absent, store)[0]:
            written.append(name)
            advice.append(f"{name} holds only this run's students, since Canvas adds a comment at every upload.")
    return written, advice


def _on_lateness(plan: Plan, records: list[Record]) -> list[str]:
    if not str(plan.late_rule):
        return []
    notes = [f"{plan.late_rule} Late: {sum(record['late'] for record in records)}. A score in decisions.csv is final."]
    if plan.late_rule.deadline and (unknown := [shown(label_of(r)) for r in records if "handed_in" not in r]):
        notes.append(f"Taken as on time, since their times cannot be read: {listed(unknown)}.")
    return notes


def _on_decisions(records: list[Record]) -> list[str]:
    notes = []
    if decided := sum("decision" in record for record in records):
        notes.append(f"Decisions taken from decisions.csv: {decided}.")
    if doubtful := [f"{shown(label_of(record))}: {outdated(record)}" for record in records if outdated(record)]:
        notes.append(f"Look again at these decisions, which still count: {listed(doubtful)}.")
    if waiting := [shown(label_of(record)) for record in records if record["score"] is None]:
        notes.append(f"Need a score in decisions.csv: {listed(waiting)}.")
    return notes


def _changes(before: dict[Label, Record], records: list[Record], dropped: list[Record]) -> list[str]:
    """How the class differs from the last run's."""
    if not (before or dropped):
        return []
    updated, added = [], []
    for record in records:
        name, old = shown(label_of(record)), before.get(label_of(record))
        if old is None:
            added.append(name)
        elif _outcome(old) != _outcome(record):
            updated.append(f"{name} from {_outcome(old)} to {_outcome(record)}")
    groups = {"Updated": updated, "Added": added, "Dropped": [shown(label_of(record)) for record in dropped]}
    return [f"{change}: {listed(names)}." for change, names in groups.items() if names]


def _outcome(record: Record) -> str:
    return f"{record['verdict']} {score_text(record['score'])}".strip()
