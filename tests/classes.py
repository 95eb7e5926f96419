"""Pieces from which tests build downloads, and read what `grade` wrote."""

import csv
import io
import zipfile

from support import write, zipped

from pyport.classroom.downloads.opening import opened
from pyport.classroom.student import Hints


def rows(file):
    with open(file, encoding="utf-8-sig", newline="") as text:
        return list(csv.reader(text))


def snapshot(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def zipped_as_bytes(files):
    """A zip whose names are not marked as UTF-8. A name's lone surrogates stand for bytes, as in `os`."""

    class Unmarked(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(errors="surrogateescape"), self.flag_bits

    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(Unmarked(name), data)
    return content.getvalue()


PACKINGS = {
    "folder": lambda files: files,
    "folder in a folder": lambda files: {f"week 2/{name}": data for name, data in files.items()},
    "zip in a folder": lambda files: {"week 2.zip": zipped_as_bytes(files)},
    "zip": zipped_as_bytes,
    "zip in a zip": lambda files: zipped({"week 2.zip": zipped_as_bytes(files), "__MACOSX/._week 2.zip": ""}),
}


def download(folder, files, packing="folder"):
    packed = PACKINGS[packing](files)
    if isinstance(packed, bytes):
        return write(folder, {"download.zip": packed}) / "download.zip"
    return write(folder / "download", packed)


def roster(source, system=None):
    """Each student's name, id and files as {path: text}, and the files that are nobody's. Nothing is judged."""
    with opened(source, source.parent / "out", Hints(system)) as found:
        students = [
            (s.name, s.id, {e.path: e.read().decode() for e in s.entries if not e.path.endswith("/")})
            for s in found.students
        ]
        return students, found.strays
