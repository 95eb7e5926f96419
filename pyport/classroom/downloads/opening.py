"""Open what the user gave as the class: a folder or a zip."""

import contextlib
import zipfile
from collections.abc import Iterator
from pathlib import Path

from pyport.classroom.downloads.roster import Roster, read_roster
from pyport.classroom.output.store import STATE, WRITTEN
from pyport.classroom.student import Hints
from pyport.errors import PyportError
from pyport.handin.files import CODE_LIMITS, UNREADABLE, folder_entries, is_debris, zip_entries


def zip_stamp(source: Path) -> object:
    """Something that changes whenever the zip is written or replaced. None for a folder."""
    if not source.is_file():
        return None
    about = source.stat()
    return str(source.resolve()), about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns


@contextlib.contextmanager
def opened(source: Path, out: Path, hints: Hints) -> Iterator[Roster]:
    if source.is_dir():
        among = out.resolve().is_relative_to(source.resolve()) and not (out / STATE).is_dir()
        if out.resolve() == source.resolve() or (among and any(file.suffix in CODE_LIMITS for file in out.rglob("*"))):
            raise PyportError("The output folder must not be one that holds hand-ins.")
        outputs = {mark.parent.resolve() for name in (STATE, WRITTEN) for mark in source.glob(f"*/{name}")}
        yield read_roster(folder_entries(source, {out.resolve(), *outputs}, is_debris), hints)
        return
    if not source.exists():
        raise PyportError(f"There is no file or folder {source}.")
    try:
        archive = zipfile.ZipFile(source)
    except UNREADABLE as error:
        raise PyportError(f"{source} is neither a folder nor a whole zip: {error}.") from None
    with archive:
        yield read_roster(zip_entries(archive, is_debris), hints)
