"""Canvas. Its names are only words and numbers, as people's own often are, so it is believed with care."""

import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations, islice

from pyport.classroom.downloads import contents
from pyport.classroom.downloads.systems.canvas_names import Upload, uploads
from pyport.classroom.student import Hints, Reading, Student
from pyport.handin.files import Entry, composed
from pyport.report.gradebook import Label

# Canvas marks a file that is uploaded again, which would break the imports between files.
_AGAIN = re.compile(r"-(\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")
_DATE = re.compile(r"20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?")
_DATE_IN_PIECES = re.compile(r"20\d\d_(1[0-2]|0?[1-9])_\d\d?(\D.*)?")
_ASSIGNMENT = re.compile(r"(?i)(hw|homework|ex|exercise|assignment|lab|week|ps|pset|task|sheet|project|submission)\d*")


def read(entries: list[Entry], hints: Hints) -> Reading:
    found, doubt = uploads(entries, hints)
    owners: dict[Label, list[Upload]] = defaultdict(list)
    for upload in sorted(found, key=lambda upload: -upload.attachment):
        owners[upload.label].append(upload)
    if not hints.system:
        names = Counter(id_ for _, id_ in owners if id_)
        if sum(count for count in names.values() if count > 1) > len(owners) / 2:
            return Reading([])  # the number is shared, so it is a year or the like, and no id
        if not all(label in hints.known for label in owners) and (oddity := _oddity(owners)):
            doubt = (
                f"They look like Canvas's, but {oddity}. "
                "Pass --system canvas, or --system folder if each file is another student's."
            )
    return Reading([_student(files) for files in owners.values()], doubt)


def _student(latest_first: list[Upload]) -> Student:
    student = Student(*latest_first[0].label)
    counted = []
    for upload in latest_first:
        name, age = _AGAIN.sub("", upload.file), len(student.entries)
        later = next((other for other in student.entries if other.path == name), None)
        if later is None:
            student.take(upload.entry, name, age)
        elif upload.file != name and contents.are_parts([_own(upload)], [later]):  # part-1.py and part-2.py
            student.take(upload.entry, upload.file, age)
        else:
            student.set_aside(upload.entry)
            continue
        counted.append((student.entries[-1], upload.late))
        if upload.attachment and "/" not in upload.file:
            student.uploads[composed(student.entries[-1].path)] = upload.entry.path
    student.late = contents.last_for_code(counted)
    return student


def _own(upload: Upload) -> Entry:
    return replace(upload.entry, path=upload.file)


def _oddity(owners: dict[Label, list[Upload]]) -> str | None:
    """What Canvas would hardly have written, and someone naming files by hand might."""
    every = [upload for files in owners.values() for upload in files]
    example = every[0].entry.origin
    if not every[0].id:
        return None
    if all(_DATE.fullmatch(u.id) or _DATE.fullmatch(str(u.attachment)) for u in every) or all(
        _DATE_IN_PIECES.fullmatch(f"{u.id}_{u.attachment}_{u.file}") for u in every
    ):
        return f"the numbers are dates, as in {example}"
    titled = [files for (name, _), files in owners.items() if _ASSIGNMENT.fullmatch(name)]
    if len(titled) == len(owners) or any(len(files) > 1 for files in titled):
        return f"{titled[0][0].name} in {titled[0][0].entry.origin} is no person's name"
    # In a real class, a few students hand in rival files. If most do, each file is more likely a person's.
    sample = list(islice(owners.values(), 20))
    users = Counter(stem for stem, _ in {(_stem(upload), upload.name) for files in sample for upload in files})
    own_names = ([upload for upload in files if users[_stem(upload)] == 1] for files in sample)
    rivals = [pair for files in own_names if (pair := _rivals(files))]
    if len(rivals) > len(sample) / 2:
        return f"then {rivals[0][0].entry.origin} and {rivals[0][1].entry.origin} would be one student's"
    return None


def _stem(upload: Upload) -> str:
    top = _AGAIN.sub("", upload.file).partition("/")[0]
    return re.sub(r" \(\d+\)$", "", posixpath.splitext(top)[0])


def _rivals(files: list[Upload]) -> tuple[Upload, Upload] | None:
    """Two of an owner's uploads that may each be a whole hand-in, under names that may be people's."""
    stems: dict[str, list[Upload]] = defaultdict(list)
    for upload in files:
        if contents.is_work(upload.file):
            stems[_stem(upload)].append(upload)
    for pair in islice(combinations(stems, 2), 20):
        first, second = ([_own(upload) for upload in stems[stem]] for stem in pair)
        roles = [contents.is_named_as_part(stem, own) for stem, own in zip(pair, (first, second), strict=True)]
        if not any(roles) or (not all(roles) and contents.functions(first) & contents.functions(second)):
            return stems[pair[0]][0], stems[pair[1]][0]
    return None
