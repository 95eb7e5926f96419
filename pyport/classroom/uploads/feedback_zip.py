"""feedback-upload.zip: each student's feedback, under the name by which their course system knows whose it is."""

import hashlib
import posixpath
import re
import zipfile
from collections.abc import Collection, Sequence
from pathlib import Path

from pyport.classroom.downloads.systems import moodle
from pyport.classroom.output.store import STATE, Store
from pyport.classroom.student import Student
from pyport.handin.files import HandIn
from pyport.report import annotating, pages
from pyport.report.gradebook import Book, Label, Record, label_of, shown
from pyport.report.summary import listed

# Students' own files wait here, since a later run may be given only some of the class.
_OWN_FILES = f"{STATE}/own-files"


def address(student: Student, handin: HandIn, record: Record, before: Record | None, store: Store) -> Record:
    """The fields of a record that say where its feedback goes, and which of the student's files will carry it."""
    uploads = student.uploads
    if not uploads and before and "upload" in before:  # an appeal that was named by hand
        kind = posixpath.splitext(before["upload"])[1]
        uploads = dict.fromkeys([file for file in handin.code if file.endswith(kind)] or [""], str(before["upload"]))
    usable = [file for file in uploads if annotating.can_carry(uploads[file])]
    if not usable:
        return {}
    named = [each["file"] for each in (*record["findings"], *record["functions"])]
    file = next((file for file in (*named, *handin.code) if file in usable), usable[0])
    if file not in handin.code:
        return {"upload": uploads[file]}
    fields = {"upload": uploads[file], "upload_file": file}
    store.keep(_own_file(record | fields), annotating.slimmed(file, handin.code[file]))
    return fields


def _own_file(record: Record) -> str:
    """Named for its content too, so that a stopped run cannot leave one that belongs to another result."""
    about = ascii((record["digest"], record["upload"], record["upload_file"]))
    return f"{_OWN_FILES}/{hashlib.sha256(about.encode()).hexdigest()}"


def write_zip(name: str, book: Book, without: Collection[Label], store: Store) -> tuple[str | None, list[str]]:
    """The name under which it was written, unless nobody is in it, and advice on those who are not."""
    records, system = book.records, book.system
    left_out, added = [], 0
    with store.drafting(name) as draft, zipfile.ZipFile(draft, "w") as archive:
        for record, upload in zip(records, _names(records, system), strict=True):
            if label_of(record) in without:
                continue
            if not (upload and (content := _content(upload, record, store))):
                left_out.append(shown(label_of(record)))
                continue
            # A fixed date, so that the same feedback gives the same zip.
            archive.writestr(zipfile.ZipInfo(upload), content, zipfile.ZIP_DEFLATED, compresslevel=1)
            added += 1
    why = "no file that can carry text" if system == "canvas" else "no id of their own"
    advice = [f"{name} leaves out those with {why}, or no page: {listed(left_out)}. Send them their pages yourself."]
    written = store.adopt(name, draft) if added else None
    draft.unlink(missing_ok=True)
    return written, advice if left_out else []


def _names(records: Sequence[Record], system: str) -> list[str | None]:
    if system == "moodle":
        return moodle.feedback_names(records)
    # Canvas ignores a file whose last piece begins with "link". It shows the student the old name anyway.
    return [re.sub(r"_(link[^_]*)$", r"_my-\1", record.get("upload", "")) or None for record in records]


def _content(upload: str, record: Record, store: Store) -> bytes | None:
    if annotating.carries_page(upload):
        page = store.read(record["feedback"])
        return page and annotating.with_page(upload, pages.with_score(page, record, for_assistant=False))
    own = store.read(_own_file(record)) if "upload_file" in record else None
    return annotating.annotated(upload, own or b"", record)


def forget_others(records: Collection[Record], folder: Path) -> None:
    needed = {posixpath.basename(_own_file(record)) for record in records if "upload_file" in record}
    for file in (folder / _OWN_FILES).glob("*"):
        if file.name not in needed:
            file.unlink()
