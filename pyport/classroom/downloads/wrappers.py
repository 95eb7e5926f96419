"""A download that holds a single folder or zip: is that the class, or one student's work?"""

import io
import re
import zipfile
from collections import Counter
from dataclasses import replace
from itertools import islice

from pyport.classroom.downloads import contents
from pyport.classroom.downloads.systems import folder
from pyport.classroom.student import Ambiguous, Hints
from pyport.errors import PyportError
from pyport.handin.files import MB, UNREADABLE, Entry, is_debris, zip_entries

_MAX_INNER_ZIP = 1000 * MB  # it is held in memory
# Names that people give to a folder of many hand-ins.
FOR_MANY = re.compile(r"(?i)((.*[-_ ])?(submissions|hand-?ins|students)|class|section|download|appeals?)[-_ ()\d]*")


def inside(name: str, entries: list[Entry]) -> list[Entry]:
    """What a folder or a zip holds; nothing if it is neither."""
    if folder.is_folder(entries):
        return [replace(entry, path=path) for entry in entries if (path := entry.path[len(name) + 1 :])]
    if not name.lower().endswith(".zip") or len(entries) > 1:
        return []
    if (outer := entries[0]).size > _MAX_INNER_ZIP:
        raise PyportError(f"There is only {outer.origin}, which is too large to open in place. Give that zip itself.")
    try:
        members = list(zip_entries(zipfile.ZipFile(io.BytesIO(outer.read())), is_debris))
    except UNREADABLE:
        return []
    prefix = outer.origin + "/"
    return [replace(m, origin=prefix + m.origin, link=m.link and prefix + m.link) for m in members]


def holds_students(name: str, inner: list[Entry], hints: Hints) -> bool:
    """Whether the names in a plain folder are people's."""
    work = folder.work(inner)
    if not work:
        return len({folder.owner(*top) for top in folder.tops(inner).items()}) > 1 and bool(FOR_MANY.fullmatch(name))
    sample = dict(islice(work.items(), 40))
    roles = {top for top, entries in sample.items() if contents.is_named_as_part(top, entries)}
    people = {folder.owner(top, sample[top]) for top in sample.keys() - roles}
    if len(people) > max(1, len(sample) / 2) or (people and FOR_MANY.fullmatch(name)):
        return True
    # A student's own folder may hold the same function twice, but rarely under two people's names or in a series.
    rivals = _rivals(sample)
    series = Counter(re.sub(r"\d+", "", top) for top in rivals)
    if len({folder.owner(top, sample[top]) for top in rivals - roles}) > 1 or max(series.values(), default=0) > 1:
        if hints.system:
            return True
        first, second = sorted(rivals, key=lambda top: (top in roles, top))[:2]
        raise Ambiguous(
            f"In {name}, {first} and {second} hold the same functions. "
            f"Pass --system folder if they are different students', or --system single if {name} is one student."
        )
    return False


def is_one_handin(work: dict[str, list[Entry]]) -> bool:
    """Whether these are the files of one hand-in, with no name to say whose."""
    return bool(work) and all(contents.is_named_as_part(*top) for top in work.items()) and not _rivals(work)


def _rivals(work: dict[str, list[Entry]]) -> set[str]:
    """Those that define a function which another one defines too."""
    defined = {top: contents.functions(entries) for top, entries in work.items()}
    counts = Counter(function for functions in defined.values() for function in functions)
    return {top for top, functions in defined.items() if any(counts[function] > 1 for function in functions)}
