"""Join new results to those that are kept, and write every file about the whole class."""

from dataclasses import replace

from pyport.classroom.earlier import OWN_COPY
from pyport.classroom.imports import prepare_import
from pyport.classroom.plan import Plan
from pyport.classroom.store import Store
from pyport.files import write_atomically
from pyport.report import gradebook, pages
from pyport.report.gradebook import Record, label_of, score_text, shown
from pyport.report.summary import Grades, listed


def publish(plan: Plan, judged: list[Record], checked: int, store: Store) -> Grades:
    records = sorted([*judged, *plan.book.records], key=lambda r: (r["student"].casefold(), r["id"], r["student"]))
    book = replace(plan.book, records=records)
    upload, results = prepare_import(book, plan.participants), gradebook.results(book)
    files = {
        "index.html": pages.overview(book.title, records, book.strays, upload.advice).encode(),
        "grades.csv": gradebook.grades(records),
        **upload.files,
        "results.json": results,
        "junit.xml": gradebook.junit(records, book.title),
    }
    # First, so that the next run can make the others whole again if this one is stopped among them.
    write_atomically(store.folder / OWN_COPY, results)
    written = [store.write(name, content) for name, content in files.items()]
    store.remove_except({*written, *(record["feedback"] for record in records)})

    notes = [*plan.notes, *_changes(plan, judged), *upload.advice]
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
        kept=[(store.folder / theirs, store.folder / ours) for theirs, ours in sorted(store.kept)],
    )


def _changes(plan: Plan, judged: list[Record]) -> list[str]:
    """How the class differs from the last run's."""
    if not (plan.before or plan.book.records or plan.dropped):
        return []
    updated, added = [], []
    for record in judged:
        name, old = shown(label_of(record)), plan.before.get(label_of(record))
        if old is None:
            added.append(name)
        elif _outcome(old) != _outcome(record):
            updated.append(f"{name} from {_outcome(old)} to {_outcome(record)}")
    groups = {"Updated": updated, "Added": added, "Dropped": [shown(label_of(record)) for record in plan.dropped]}
    return [f"{change}: {listed(names)}." for change, names in groups.items() if names]


def _outcome(record: Record) -> str:
    return f"{record['verdict']} {score_text(record['score'])}".strip()
